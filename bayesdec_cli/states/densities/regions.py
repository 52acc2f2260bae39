"""The Bayes rule for one observed number: the region in which each action is best."""

from functools import cached_property
from itertools import pairwise

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.record import Json, plain
from bayesdec_cli.states.densities.boundaries import find_regions
from bayesdec_cli.states.densities.likelihood import Densities
from bayesdec_cli.states.problem import CutPoints, StatesProblem
from bayesdec_cli.states.solve import StatesSolution


def confusion_of(rule: CutPoints, densities: Densities, actions: int) -> Array:
    """p(action | state), of shape (actions, states)."""
    edges = np.concatenate([[-np.inf], rule.cuts, [np.inf]])
    confusion = np.zeros((actions, len(densities.distributions)))
    np.add.at(confusion, rule.actions, densities.between(edges[:-1], edges[1:]))
    return confusion


class RegionSolution(StatesSolution):
    kind = "regions"

    def __init__(self, problem: StatesProblem, densities: Densities) -> None:
        super().__init__(problem)
        self.densities = densities
        self.regions = find_regions(problem.prior, densities, problem.loss)

    @property
    def boundaries(self) -> list[float]:
        """Where one region meets the next. Across a stretch with no density there is none."""
        return [left.high for left, right in pairwise(self.regions) if left.high == right.low]

    @cached_property
    def confusion(self) -> Array:
        _, highs, actions = map(np.array, zip(*self.regions, strict=True))
        return confusion_of(CutPoints(highs[:-1], actions), self.densities, len(self.problem.loss))

    @cached_property
    def region_by_state(self) -> Array:
        """p(region | state), of shape (regions, states)."""
        lows, highs, _ = map(np.array, zip(*self.regions, strict=True))
        return self.densities.between(lows - self.densities.discrete, highs)

    @property
    def region_probability(self) -> Array:
        return np.asarray(self.region_by_state @ self.problem.prior)

    def end(self, x: float) -> float | None:
        """The end of a region as JSON gives it."""
        if not np.isfinite(x):
            return None
        return int(x) if self.densities.discrete else float(x) + 0.0

    def fields(self, brief: bool) -> Json:
        chances = plain(self.region_probability)
        regions = [
            {
                "from": self.end(low),
                "to": self.end(high),
                "action": self.problem.actions[action],
                "probability": p,
            }
            for (low, high, action), p in zip(self.regions, chances, strict=True)
        ]
        boundaries = {} if self.densities.discrete else {"boundaries": plain(self.boundaries)}
        return super().fields(brief) | boundaries | {"regions": regions}
