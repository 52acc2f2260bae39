"""A first estimate of an expectation, from one wide sample, with an error that is ample."""

import math

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.formula import Formula
from bayesdec_cli.sample.corners import corners, divisors
from bayesdec_cli.sample.importance import BLOCK, SCALES, survey
from bayesdec_cli.sample.unknowns import Beliefs, surveyed_values

_ENOUGH = 30  # effective points, for the scatter among them to be trusted
_SEEN = 2.5  # standard deviations: each part of the survey has many points beyond, in any direction
_GROWTH = 1e3  # beyond the point that adds most, which marks a heavy tail
_USUAL = 256  # of the first points, which lie in the bulk


def surveyed(formula: Formula, beliefs: Beliefs) -> tuple[float, float] | None:
    """The mean and its error. None if there is a pole or a heavy tail, which needs more care."""
    weights = survey(len(beliefs))[1]
    weights = weights / weights.sum()
    columns = {
        name: surveyed_values(belief, axis, len(beliefs))
        for axis, (name, belief) in enumerate(beliefs.items())
    }
    values = formula.array(columns)
    if not (abs(values) < limits.LOSS).all():
        return None
    if any(np.ptp(np.sign(divisor.array(columns))) for divisor in divisors(formula)):
        return None
    mean = float(values @ weights)
    parts = abs(values - mean) * weights
    keeps_growing = np.ptp(values) > _GROWTH * abs(values[parts.argmax()] - mean)
    if keeps_growing and _effective_size(parts) < _ENOUGH:
        return None
    usual = {name: column[:_USUAL] for name, column in columns.items()}
    error = float(np.linalg.norm(parts)) + math.ulp(mean)
    for side in corners(formula):
        inside = side.margin.array(columns) > 0
        if _effective_size(weights[inside]) < _ENOUGH:
            error += _unseen(side.margin, inside) * side.jump(formula, usual)
    return mean, error


def _effective_size(weights: Array) -> float:
    if not weights.any():
        return 0.0
    weights = weights / weights.max()
    return float(weights.sum() ** 2 / (weights @ weights))


def _unseen(margin: Formula, inside: Array) -> float:
    """About the most probability that an event can have, which few points or none fell in.

    A narrow one could hide anywhere. One with a flat side lies beyond the parts that missed it.
    """
    plain = len(SCALES) / BLOCK
    if any(margin.degree({name: 1}) > 1 for name in margin.names):
        return plain
    parts = zip(SCALES, np.array_split(inside, len(SCALES)), strict=True)
    widest = max((scale for scale, part in parts if not part.any()), default=0)
    return min(plain, math.exp(-((_SEEN * widest) ** 2) / 2))
