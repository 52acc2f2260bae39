"""Two-way analysis: the best decision over a grid of two inputs."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.effort import Effort, working_at
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.problem import Problem
from bayesdec_cli.core.ranges import Range
from bayesdec_cli.core.record import Detail, Record, computed
from bayesdec_cli.core.result import Result
from bayesdec_cli.kinds import kind_of
from bayesdec_cli.sensitivity_analysis.default_ranges import default_range
from bayesdec_cli.sensitivity_analysis.regions import INVALID, Regions
from bayesdec_cli.sensitivity_analysis.variation import Variation

# Along an axis with no step: where the grid is found at once, point by point, and slowly so.
_POINTS, _FEWER_POINTS, _FEWEST_POINTS = 101, 41, 21


class Axis(Record):
    name: str
    value: float  # today's
    values: list[float]
    is_probability: Detail[bool]


class Grid(Record):
    """`labels` has shape (y, x), and holds positions in `decisions`, or INVALID."""

    x: Axis
    y: Axis
    labels: Detail[Array]
    decisions: Detail[tuple[Any, ...]]

    @computed
    def decision(self) -> list[list[Any]]:
        """A row for each y, with None where the two values together are invalid."""
        decisions = dict(enumerate(self.decisions))
        return [list(map(decisions.get, row)) for row in self.labels.tolist()]


class TwoWayAnalysis(Result):
    decision: Any  # today's
    grid: Grid
    fault: Detail[str | None]  # why one of the invalid points is so


@working_at(Effort.ROUGH)
def two_way(
    problem: Problem, vary: Mapping[str, Range | None], against: Mapping[str, Range | None]
) -> TwoWayAnalysis:
    if len(vary) != 1 or len(against) != 1:
        raise BayesdecError(
            "a two-way analysis takes one --vary and one --against, not "
            f"{len(vary)} and {len(against)}"
        )
    solution = kind_of(problem).choose(problem)
    if isinstance(solution.bayes_risk, Fraction):
        raise problem.error("sensitivity works in floats; load the problem without exact")
    if solution.decision is None:
        raise problem.error(
            "--against maps which choice is best, but this answer is not one of some named "
            "choices; give each input a --vary of its own to see how the answer moves"
        )
    x, y = (Variation(solution, problem.origin.input(problem, name)) for name in (*vary, *against))
    if _follows(x, y) and _follows(y, x):
        raise BayesdecError(
            f"--vary {x.input.name} and --against {y.input.name} are the same input; give two "
            "different ones"
        )
    given = [*vary.values(), *against.values()]
    found = _regions(x, y, given, widened=False)
    # The search for an input's nearest switch takes many solves, so it is made only if need be.
    if None in given and len(np.setdiff1d(found.labels, INVALID)) == 1:
        found = _regions(x, y, given, widened=True)
    if (found.labels == INVALID).all():
        raise problem.error(f"no point of this grid is valid: {found.fault}")
    across, up = (
        Axis(
            name=name,
            value=each.input.value,
            values=values.tolist(),
            is_probability=each.input.is_probability,
        )
        for each, (name, values) in ((x, found.x), (y, found.y))
    )
    return TwoWayAnalysis(
        problem=problem,
        notes=solution.notes,
        decision=solution.decision,
        grid=Grid(x=across, y=up, labels=found.labels, decisions=tuple(found.decisions)),
        fault=found.fault,
    )


def _regions(x: Variation, y: Variation, given: list[Range | None], *, widened: bool) -> Regions:
    across, up = (
        _checked(each, span or default_range(each, widened=widened))
        for each, span in zip((x, y), given, strict=True)
    )

    def blank(count: int) -> Regions:
        xs, ys = _values(x, across, count), _values(y, up, count)
        what = f"a grid of {len(xs):,} by {len(ys):,} has {{}} points"
        limits.refuse_above(limits.TWO_WAY_POINTS, len(xs) * len(ys), what)
        return Regions(x.problem, (x.input.name, xs), (y.input.name, ys))

    if not (found := blank(_POINTS)).find_at_once():
        found = blank(_FEWEST_POINTS if x.solution.is_slow else _FEWER_POINTS)
        found.find_by_halving()
    return found


def _follows(leader: Variation, other: Variation) -> bool:
    """Whether one input takes any value that is given to another, as two spellings of it do."""
    name, value = other.input.name, leader.input.value
    if other.input.value != value:
        return False
    for step in (leader.scale / 64, -leader.scale / 64, 1, -1):
        if leader.is_valid(value + step):
            # The file is read again, since a problem that was only edited keeps its old origin.
            moved = leader.problem.origin.vary(leader.input.name, value + step)
            try:
                return math.isclose(moved.origin.input(moved, name).value - value, step)
            except BayesdecError:  # It was a parameter of the very number that was replaced.
                return False
    return name == leader.input.name


def _checked(variation: Variation, span: Range) -> Range:
    """An end may be valid only with some values of the other input, and is not tried alone."""
    varied = variation.input
    if span.low < varied.low or span.high > varied.high:
        raise BayesdecError(
            f"the range of {varied.name}, from {span.low:.12g} to {span.high:.12g}, must stay "
            f"within {varied.low:g} and {varied.high:g}"
        )
    return span


def _values(variation: Variation, span: Range, count: int) -> Array:
    if span.step is None and variation.whole and math.ceil(span.low) < math.floor(span.high):
        low, high = math.ceil(span.low), math.floor(span.high)
        span = Range(low, high, math.ceil((high - low) / (count - 1)))
    return np.asarray(span.values(count), dtype=float)
