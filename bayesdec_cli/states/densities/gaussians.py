"""The Bayes rule for multivariate normals: its discriminants, and its risk."""

import math
from functools import cached_property

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.record import Json, plain
from bayesdec_cli.distributions.families import Normal
from bayesdec_cli.distributions.multinormal import Discriminant, Gaussians, MultiNormal
from bayesdec_cli.states.densities.likelihood import Densities
from bayesdec_cli.states.densities.regions import RegionSolution
from bayesdec_cli.states.problem import StatesProblem
from bayesdec_cli.states.solve import StatesSolution


class GaussianSolution(StatesSolution):
    """`standard_error` is None where the risk has a closed form."""

    kind = "gaussians"

    def __init__(self, problem: StatesProblem, gaussians: Gaussians) -> None:
        super().__init__(problem)
        self.gaussians = gaussians
        self.standard_error: float | None = None
        reduced = _sufficient(gaussians)
        if isinstance(reduced, Densities):
            self.confusion = RegionSolution(problem, reduced).confusion
        else:
            from bayesdec_cli.states.densities.gaussian_risk import simulate_confusion

            self.confusion, self.standard_error = simulate_confusion(problem, reduced)

    @cached_property
    def discriminants(self) -> dict[str, Discriminant]:
        """Empty if any state has a mixture, whose log density is not a polynomial."""
        if not self.gaussians.unmixed:
            return {}
        triples = zip(self.problem.states, self.gaussians.normals, self.problem.prior, strict=True)
        return {state: normal.discriminant(prior) for state, normal, prior in triples}

    @cached_property
    def boundary(self) -> tuple[Discriminant, int, int] | None:
        """For two states and two actions: a polynomial, its action if above 0, and the other."""
        used = np.flatnonzero(self.action_probability)
        if len(self.discriminants) != 2 or len(used) != 2:
            return None
        first, second = self.discriminants.values()
        above, below = used[np.argsort(self.problem.loss[used, 0])].tolist()
        gain = abs(self.problem.loss[above] - self.problem.loss[below])
        if not gain.all():
            return None
        constant = first.constant - second.constant + math.log(gain[0] / gain[1])
        difference = Discriminant(
            _less(first.quadratic, second.quadratic), _less(first.linear, second.linear), constant
        )
        return difference, above, below

    def fields(self, brief: bool) -> Json:
        fields = super().fields(brief)
        if self.discriminants:
            fields["discriminants"] = {name: _terms(d) for name, d in self.discriminants.items()}
        if self.boundary:
            polynomial, above, below = self.boundary
            actions = self.problem.actions
            fields["boundary"] = _terms(polynomial) | {
                "positive": actions[above],
                "negative": actions[below],
            }
        if self.standard_error is not None:
            fields["standard_error"] = self.standard_error
        return fields


def _less(first: Array, second: Array) -> Array:
    """A difference, with terms that cancel but for rounding made exactly 0."""
    return np.where(abs(first - second) > 1e-13 * abs(first), first - second, 0)


def _terms(polynomial: Discriminant) -> Json:
    return {name: plain(value) for name, value in polynomial._asdict().items()}


def _sufficient(gaussians: Gaussians) -> Gaussians | Densities:
    """With one covariance for all, only the directions between the means tell states apart."""
    first = gaussians.normals[0]
    if not gaussians.unmixed or any(
        (n.covariance != first.covariance).any() for n in gaussians.normals
    ):
        return gaussians
    offsets = (
        np.array([normal.mean - first.mean for normal in gaussians.normals]) @ first.whitener.T
    )
    _, lengths, directions = np.linalg.svd(offsets, full_matrices=False)
    rank = max(1, int((lengths > 1e-12 * lengths[0]).sum()))
    means = offsets @ directions[:rank].T
    if rank == 1:
        return Densities([Normal(float(mean), 1) for mean in means[:, 0]])
    return Gaussians([[(1.0, MultiNormal(mean, np.eye(rank)))] for mean in means])
