"""What a rule for multivariate normals does when the normals are not those it was made for."""

import math
from typing import TYPE_CHECKING

import numpy as np

from bayesdec_cli.core.arrays import Array, from_logs
from bayesdec_cli.core.bayes import first_of
from bayesdec_cli.distributions.multinormal import Blend, Gaussians, MultiNormal
from bayesdec_cli.sample.quasirandom import normal_points

if TYPE_CHECKING:
    from bayesdec_cli.states.densities.gaussians import GaussianSolution

_POINTS = 1 << 15


def confusion_under(rule: "GaussianSolution", gaussians: Gaussians) -> Array:
    """p(action | state). Only the states whose normals have changed are worked out again."""
    confusion = rule.confusion.copy()
    for state, (old, new) in enumerate(zip(rule.gaussians.blends, gaussians.blends, strict=True)):
        if _numbers(old) != _numbers(new):
            confusion[:, state] = sum(weight * _chances(rule, normal) for weight, normal in new)
    return confusion


def _numbers(blend: Blend) -> list[object]:
    return [(weight, each.mean.tolist(), each.covariance.tolist()) for weight, each in blend]


def _chances(rule: "GaussianSolution", normal: MultiNormal) -> Array:
    """Of each action, for a point from one normal: exact if the boundary is a plane."""
    problem, boundary = rule.problem, rule.boundary
    if boundary and not np.any(boundary.quadratic):
        linear, chances = np.array(boundary.linear), np.zeros(len(problem.actions))
        spread = math.sqrt(2 * linear @ normal.covariance @ linear)
        lead = (linear @ normal.mean + boundary.constant) / spread
        chances[problem.actions.index(boundary.positive)] = math.erfc(-lead) / 2
        chances[problem.actions.index(boundary.negative)] = math.erfc(lead) / 2
        return chances
    points = normal.from_standard(normal_points(0, _POINTS, len(normal.mean), seed=0))
    with np.errstate(divide="ignore"):
        beliefs = from_logs(rule.gaussians.log_density(points.T) + np.log(problem.prior))
    taken = first_of(problem.weigh(beliefs)[1])
    return np.bincount(taken, minlength=len(problem.actions)) / _POINTS
