"""The Bayes rule for multivariate normals: its discriminants, and its risk."""

import math
from functools import cached_property

import numpy as np

from bayesdec_cli.model import quasirandom
from bayesdec_cli.model.arrays import Array, from_logs, normalised
from bayesdec_cli.model.densities import Densities
from bayesdec_cli.model.families import Normal
from bayesdec_cli.model.gaussians import Discriminant, Gaussians, MultiNormal
from bayesdec_cli.model.states import StatesProblem
from bayesdec_cli.solver.regions import RegionSolution
from bayesdec_cli.solver.result import Json, plain
from bayesdec_cli.solver.states import StatesSolution
from bayesdec_cli.solver.verdict import first_of, weigh

_MOST_WORK = 3e9  # points x normals x the cost of one density
_BLOCK = 1 << 13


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
            replicates = _simulate(problem, reduced)
            self.confusion = replicates.mean(axis=0)
            risks = (replicates * problem.loss).sum(axis=1) @ problem.prior
            self.standard_error = float(quasirandom.standard_error(risks))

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


def _simulate(problem: StatesProblem, gaussians: Gaussians) -> Array:
    """The confusion matrix in each replicate, with points added until it is firm.

    Every normal gives the same number of points, and each point counts for every state by its
    share of the density there, which is far steadier than counting it for one state alone.
    """
    normals, dimension = gaussians.normals, gaussians.dimension
    weights = np.zeros((len(problem.states), len(normals)))
    owners = [state for state, blend in enumerate(gaussians.blends) for _ in blend]
    weights[owners, np.arange(len(normals))] = [w for blend in gaussians.blends for w, _ in blend]
    weighted_loss = problem.loss * problem.prior
    totals = np.zeros((quasirandom.REPLICATES, len(problem.states), len(problem.loss)))
    cost = quasirandom.REPLICATES * len(normals) ** 2 * (12 + dimension)
    done, goal = 0, min(_BLOCK, max(256, int(_MOST_WORK / cost)))
    while True:
        for seed, total in enumerate(totals):
            for start in range(done, goal, _BLOCK):
                z = quasirandom.normal_points(start, min(start + _BLOCK, goal), dimension, seed)
                for points in (source.from_standard(z) for source in normals):
                    shares = (
                        weights @ from_logs(np.array([n.log_density(points) for n in normals]).T).T
                    )
                    choice = first_of(weigh(shares.T, weighted_loss)[1])
                    total += [np.bincount(choice, each, len(problem.loss)) for each in shares]
        replicates = normalised(totals).transpose(0, 2, 1)
        error = quasirandom.standard_error(replicates @ problem.prior).max()
        if error < quasirandom.TARGET_ERROR or 2 * goal * cost > _MOST_WORK:
            break
        done, goal = goal, 2 * goal
    if error > 2 * quasirandom.TARGET_ERROR:
        problem.notes.append(
            f"the chance of each action is simulated, to within about {2 * error:.1g}"
        )
    return replicates
