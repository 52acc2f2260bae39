"""The decision curve: how the decisions do at each value of one input, in one pass."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.names import listing
from bayesdec_cli.core.problem import Input
from bayesdec_cli.core.ranges import Range
from bayesdec_cli.core.record import SIGNS, Detail
from bayesdec_cli.files.ranges import parse_range
from bayesdec_cli.rows.beliefs import RowBeliefs, Rows
from bayesdec_cli.rows.decisions import Decided, Decider
from bayesdec_cli.rows.tally import Performance, Tally
from bayesdec_cli.states.problem import StatesProblem

_MOST_STEPS = 100  # of a range that is given none


class DecisionCurvePoint(Performance):
    """What a summary would give with the input set to `value`."""

    value: float
    problem: Detail[StatesProblem]


class CurveTally:
    """A `Tally` for each value of an input. `span` is (low, high[, step]), or else the file's."""

    def __init__(self, decider: Decider, name: str, span: Iterable[Any] | None) -> None:
        problem, columns = decider.problem, decider.columns
        self.input: Input = problem.origin.input(problem, name)
        columns.refuse_idle([name], "--vary")
        if not (found := parse_range(problem, name, span)):
            raise BayesdecError(f"{name} needs a range; give --vary {name}=LOW:HIGH[:STEP]")
        self.values: list[float] = _with_step(found).values(_MOST_STEPS + 1).tolist()
        cells = len(self.values) * problem.loss.size
        limits.refuse_above(limits.VALUES, cells, "the curve's tables of losses have {} cells")
        self.tallies = [Tally(self._decider_at(decider, value)) for value in self.values]
        # Most inputs are in the loss alone, and then each row's belief is worked out just once.
        in_evidence = columns.observations and columns.sections_of(name) - {*SIGNS, "policies"}
        corrections = (tally.decider.columns.correction for tally in self.tallies)
        self.same_beliefs = not in_evidence and all(
            np.all(each == columns.correction) for each in corrections
        )
        self.can_pool = self.same_beliefs and not (
            len(problem.states) != 2 or columns.parameters or problem.measure.attitude
        )

    def _decider_at(self, today: Decider, value: float) -> Decider:
        name = self.input.name
        try:
            return Decider(today.problem.origin.vary(name, value), today.columns.options)
        except BayesdecError as error:
            raise BayesdecError(
                f"the range of {name} takes in {value:.12g}, where {error.message}; "
                f"narrow it, with --vary {name}=LOW:HIGH",
                error.location,
            ) from None

    def add(self, decided: Decided, *, keep_errors: bool) -> None:
        batch, shared = decided.batch, decided.rows
        counts: Array | int = 1
        if self.can_pool and shared.good.any():
            shared, counts = pooled(shared, [tally.decider for tally in self.tallies])
        for value, tally in zip(self.values, self.tallies, strict=True):
            if self.same_beliefs:
                rows = shared._replace(faults=dict(shared.faults))
            else:
                rows = RowBeliefs(tally.decider.columns, batch.table).read(batch)
            decisions = tally.decider.weigh(rows)
            if rows.faults and not keep_errors:
                row, fault = min(rows.faults.items())
                raise batch.error(row, f"with {self.input.name} at {value:.12g}, {fault}")
            tally.add(rows, decisions, counts)

    def points(self) -> list[DecisionCurvePoint]:
        return [
            DecisionCurvePoint(**vars(tally.performance()), value=value, problem=tally.problem)
            for value, tally in zip(self.values, self.tallies, strict=True)
        ]


def curve_for(decider: Decider, vary: Mapping[str, Iterable[Any] | None]) -> CurveTally | None:
    if len(vary) > 1:
        raise BayesdecError(f"a curve varies one input, but --vary names {listing(vary)}")
    return next((CurveTally(decider, name, span) for name, span in vary.items()), None)


def _with_step(span: Range) -> Range:
    """Its own or else a round one, so that thresholds from 0.01 to 0.99 go by 0.01."""
    least = float(f"{(span.high - span.low) / _MOST_STEPS:.6g}")
    steps = (float(f"{digit}e{math.floor(math.log10(least))}") for digit in (1, 2, 5, 10))
    return span._replace(step=span.step or next(step for step in steps if step >= least))


def pooled(rows: Rows, deciders: Sequence[Decider]) -> tuple[Rows, Array]:
    """One row for each run of two-state rows that every decider treats alike, and its length.

    In order of their odds, the rows that get one action lie together. So a stretch whose ends get
    the same action gets it throughout, and only the few other stretches are decided row by row.
    Expected losses are linear in the belief, so a run's mean belief can stand for it.
    """
    good = np.flatnonzero(rows.good)
    with np.errstate(divide="ignore", over="ignore"):
        order = good[np.argsort(rows.belief[good, 0] / rows.belief[good, 1])]
    belief, last = rows.belief.T.take(order, axis=1), len(order) - 1

    def changes(decider: Decider, at: Array) -> Array:
        choice = decider.weigh(Rows(belief[:, at].T, {}, None, {})).choice
        return np.asarray(np.flatnonzero(choice[1:] != choice[:-1]))

    ends = np.append(np.arange(0, last, math.isqrt(last) + 1), last)
    starts = {0, *(1 + np.flatnonzero(np.diff(Rows(belief.T, {}, None, {}).likeliest)))}
    for decider in deciders:
        for stretch in changes(decider, ends):
            within = np.arange(ends[stretch], ends[stretch + 1] + 1)
            starts.update(within[1 + changes(decider, within)])
    first = np.array(sorted(starts))
    run = np.repeat(np.arange(len(first)), np.diff(first, append=len(order)))

    # Each run is split by the true state. A group's mean is measured from one of its rows, so that
    # rows that are all the same, as those on a threshold are, keep their belief to the last bit.
    group = 2 * run + (0 if rows.truth is None else rows.truth[order])
    counts = np.bincount(group)
    found, member = np.flatnonzero(counts), np.zeros(len(counts), int)
    member[group] = np.arange(len(group))
    offsets = np.array([np.bincount(group, p - p[member][group])[found] for p in belief])
    means = belief[:, member[found]] + offsets / counts[found]
    return Rows(means.T, {}, None if rows.truth is None else found % 2, {}), counts[found]
