"""The Bayes rule for multivariate normals: its discriminants, and its risk."""

import math
from typing import Self

import numpy as np

from bayesdec_cli.core.arrays import Array, Number, from_logs
from bayesdec_cli.core.bayes import first_of
from bayesdec_cli.core.record import Detail, Record
from bayesdec_cli.distributions.families import Normal
from bayesdec_cli.distributions.multinormal import Blend, Discriminant, Gaussians, MultiNormal
from bayesdec_cli.sample.quasirandom import normal_points
from bayesdec_cli.states.densities.likelihood import Densities
from bayesdec_cli.states.densities.regions import best_confusion
from bayesdec_cli.states.problem import Outcomes, StatesProblem
from bayesdec_cli.states.solve import StatesSolution, from_confusion

_CANCELLED = 1e-13  # a difference this small, beside its terms, is rounding error
_RANK_TOLERANCE = 1e-12  # of the largest singular value
_HELD_POINTS = 1 << 15  # from each normal, to score a rule that was made for others


class Polynomial(Record):
    """x' quadratic x + linear' x + constant."""

    quadratic: list[list[float]]
    linear: list[float]
    constant: float


class Boundary(Polynomial):
    """With the action to take on each side of it."""

    positive: str
    negative: str


class GaussianSolution(StatesSolution):
    """There are no discriminants if any state has a mixture, whose log density is no polynomial."""

    discriminants: dict[str, Polynomial] | None = None
    boundary: Boundary | None = None  # for two states and two actions
    standard_error: float | None = None  # None where the risk has a closed form
    gaussians: Detail[Gaussians]
    confusion: Detail[Array]

    @property
    def is_slow(self) -> bool:
        return self.standard_error is not None

    @property
    def risk_error(self) -> float:
        return self.standard_error or 0.0

    def outcomes(self, problem: StatesProblem) -> Outcomes:
        assert isinstance(problem.likelihood, Gaussians)
        return Outcomes(_confusion_under(self, problem.likelihood))

    def held(self, today: Self) -> Number:
        """Only the error of a simulation could make it seem to beat the Bayes rule."""
        return max(super().held(today), self.bayes_risk)


def solve_gaussians(problem: StatesProblem, gaussians: Gaussians) -> GaussianSolution:
    reduced = _sufficient(gaussians)

    def under(loss: Array) -> tuple[Array, float | None, tuple[str, ...]]:
        if isinstance(reduced, Densities):
            return best_confusion(problem, reduced, loss), None, ()
        from bayesdec_cli.states.densities.gaussian_risk import simulate_confusion

        return simulate_confusion(problem, reduced, loss)

    confusion, error, notes = under(problem.loss)
    terms = {}
    if gaussians.unmixed:
        triples = zip(problem.states, gaussians.normals, problem.prior, strict=True)
        terms = {state: normal.discriminant(prior) for state, normal, prior in triples}
    discriminants = {
        state: Polynomial(quadratic=quadratic.tolist(), linear=linear.tolist(), constant=constant)
        for state, (quadratic, linear, constant) in terms.items()
    }
    return GaussianSolution(
        **from_confusion(problem, confusion, lambda loss: under(loss)[0]),
        notes=notes,
        discriminants=discriminants or None,
        boundary=_boundary(problem, list(terms.values()), confusion),
        standard_error=error,
        gaussians=gaussians,
        confusion=confusion,
    )


def _confusion_under(rule: GaussianSolution, gaussians: Gaussians) -> Array:
    """p(action | state). Only the states whose normals have changed are worked out again."""
    confusion = rule.confusion.copy()
    for state, (old, new) in enumerate(zip(rule.gaussians.blends, gaussians.blends, strict=True)):
        if _numbers(old) != _numbers(new):
            confusion[:, state] = sum(weight * _chances(rule, normal) for weight, normal in new)
    return confusion


def _numbers(blend: Blend) -> list[object]:
    return [(weight, each.mean.tolist(), each.covariance.tolist()) for weight, each in blend]


def _chances(rule: GaussianSolution, normal: MultiNormal) -> Array:
    """Of each action, for a point from one normal: exact if the boundary is a plane."""
    problem, boundary = rule.problem, rule.boundary
    if boundary and not np.any(boundary.quadratic):
        linear, chances = np.array(boundary.linear), np.zeros(len(problem.actions))
        spread = math.sqrt(2 * linear @ normal.covariance @ linear)
        lead = (linear @ normal.mean + boundary.constant) / spread
        chances[problem.actions.index(boundary.positive)] = math.erfc(-lead) / 2
        chances[problem.actions.index(boundary.negative)] = math.erfc(lead) / 2
        return chances
    points = normal.from_standard(normal_points(0, _HELD_POINTS, len(normal.mean), seed=0))
    with np.errstate(divide="ignore"):
        beliefs = from_logs(rule.gaussians.log_density(points.T) + np.log(problem.prior))
    taken = first_of(problem.weigh(beliefs)[1])
    return np.bincount(taken, minlength=len(problem.actions)) / _HELD_POINTS


def _boundary(
    problem: StatesProblem, discriminants: list[Discriminant], confusion: Array
) -> Boundary | None:
    used = np.flatnonzero(confusion @ problem.prior)
    if len(discriminants) != 2 or len(used) != 2:
        return None
    first, second = discriminants
    above, below = used[np.argsort(problem.loss[used, 0])].tolist()
    gain = abs(problem.loss[above] - problem.loss[below])
    if not gain.all():
        return None
    log_ratio = math.log(gain[0] / gain[1])
    if attitude := problem.measure.attitude:
        regret, log_factor = attitude.regrets(problem.loss[used], problem.prior > 0)
        log_ratio = float(np.subtract(*(np.log(regret.max(axis=0)) + log_factor)))
    return Boundary(
        quadratic=_less(first.quadratic, second.quadratic).tolist(),
        linear=_less(first.linear, second.linear).tolist(),
        constant=first.constant - second.constant + log_ratio,
        positive=problem.actions[above],
        negative=problem.actions[below],
    )


def _less(first: Array, second: Array) -> Array:
    """A difference, with terms that cancel but for rounding made exactly 0."""
    return np.where(abs(first - second) > _CANCELLED * abs(first), first - second, 0)


def _sufficient(gaussians: Gaussians) -> Gaussians | Densities:
    """With one covariance for all, only the directions between the means tell states apart."""
    normals, first = gaussians.normals, gaussians.normals[0]
    if not gaussians.unmixed or any((n.covariance != first.covariance).any() for n in normals):
        return gaussians
    offsets = np.array([normal.mean - first.mean for normal in normals]) @ first.whitener.T
    _, lengths, directions = np.linalg.svd(offsets, full_matrices=False)
    rank = max(1, int((lengths > _RANK_TOLERANCE * lengths[0]).sum()))
    means = offsets @ directions[:rank].T
    if rank == 1:
        return Densities([Normal(float(mean), 1) for mean in means[:, 0]])
    return Gaussians([[(1.0, MultiNormal(mean, np.eye(rank)))] for mean in means])
