"""The Bayes rule for one observed number: the region in which each action is best."""

from functools import partial
from itertools import pairwise

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.record import Detail, Record
from bayesdec_cli.states.densities.boundaries import Interval, find_regions
from bayesdec_cli.states.densities.likelihood import Densities
from bayesdec_cli.states.problem import CutPoints, Outcomes, StatesProblem
from bayesdec_cli.states.solve import StatesSolution, from_confusion


class Region(Record):
    """An end is None where there is none. For counts, both ends are included."""

    from_: float | None
    to: float | None
    action: str
    probability: float


class RegionSolution(StatesSolution):
    """`boundaries` are where regions meet: none for counts, or across a stretch with no density."""

    boundaries: list[float] | None = None
    regions: list[Region]
    densities: Detail[Densities]
    intervals: Detail[list[Interval]]  # the regions as the solver has them
    region_by_state: Detail[Array]  # p(region | state), of shape (regions, states)

    headlines = ("boundaries", *StatesSolution.headlines)

    def outcomes(self, problem: StatesProblem) -> Outcomes:
        return cut_outcomes(problem, cut_points(self.intervals))


def solve_regions(problem: StatesProblem, densities: Densities) -> RegionSolution:
    intervals = find_regions(problem.prior, densities, problem.loss, problem.measure.attitude)
    lows, highs, _ = map(np.array, zip(*intervals, strict=True))
    by_state = densities.between(np.nextafter(lows, -np.inf) if densities.discrete else lows, highs)

    def end(x: float) -> float | None:
        if not np.isfinite(x):
            return None
        return int(x) if densities.discrete and x == int(x) else float(x) + 0.0

    regions = [
        Region(from_=end(low), to=end(high), action=problem.actions[action], probability=chance)
        for (low, high, action), chance in zip(intervals, by_state @ problem.prior, strict=True)
    ]
    boundaries = [left.high for left, right in pairwise(intervals) if left.high == right.low]
    confusion = cut_outcomes(problem, cut_points(intervals)).confusion
    return RegionSolution(
        **from_confusion(problem, confusion, partial(best_confusion, problem, densities)),
        boundaries=None if densities.discrete else boundaries,
        regions=regions,
        densities=densities,
        intervals=intervals,
        region_by_state=by_state,
    )


def cut_points(intervals: list[Interval]) -> CutPoints:
    _, highs, actions = map(np.array, zip(*intervals, strict=True))
    return CutPoints(highs[:-1], actions)


def cut_outcomes(problem: StatesProblem, rule: CutPoints) -> Outcomes:
    assert isinstance(problem.likelihood, Densities)
    return Outcomes(_confusion(problem.likelihood, rule, problem.loss.shape))


def best_confusion(problem: StatesProblem, densities: Densities, loss: Array) -> Array:
    """p(action | state) under the Bayes rule for any table of losses."""
    intervals = find_regions(problem.prior, densities, loss, problem.measure.attitude)
    return _confusion(densities, cut_points(intervals), loss.shape)


def _confusion(densities: Densities, rule: CutPoints, shape: tuple[int, ...]) -> Array:
    edges = np.concatenate([[-np.inf], rule.cuts, [np.inf]])
    confusion = np.zeros(shape)
    np.add.at(confusion, rule.actions, densities.between(edges[:-1], edges[1:]))
    return confusion
