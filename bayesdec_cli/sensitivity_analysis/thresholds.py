"""Threshold analysis: how far each input can move, alone, before the decision changes."""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.problem import Input
from bayesdec_cli.core.progress import tracked
from bayesdec_cli.core.record import Detail, Record
from bayesdec_cli.core.result import Result, Solution
from bayesdec_cli.core.roots import bisect
from bayesdec_cli.sensitivity_analysis.switches import decisions_along, switch_error
from bayesdec_cli.sensitivity_analysis.variation import Variation

# How far a search goes, in multiples of the input's own size.
_LINEAR_REACH, _SCANNED_REACH, _WHOLE_REACH = 1e9, 100, 2
_LEAST_ROOM = 1e-5  # in the same measure
_NEAR_FAULT = 0.01  # relative: how near a scan goes to a value that has no answer
# The shares of that reach that are tried.
_SCAN = np.union1d(np.linspace(0, 1, 21), np.geomspace(1e-4, 1, 60))
_COARSE_SCAN = np.array([0, 0.003, 0.01, 0.03, 0.1, 0.3, 0.6, 1])


class Interval(Record):
    """Values of an input that share a decision. An end is None where none was found."""

    from_: float | None
    to: float | None
    decision: Any


class Threshold(Record):
    """A switch, and the decision beyond it."""

    value: float
    decision: Any


class Thresholds(Record):
    """The nearest switch on each side of one input."""

    name: str
    value: float
    switches: list[float]
    switch_errors: list[float]
    intervals: list[Interval]
    below: Threshold | None
    above: Threshold | None
    relative_change: float  # the least that turns the decision; infinite if none does
    exhaustive: bool
    scale: Detail[float]  # what that change is relative to
    bounds: Detail[tuple[float, float]]  # within which the input makes sense
    whole: Detail[bool]
    is_probability: Detail[bool]
    tried: Detail[int]  # about how many values each way, unless the search was exhaustive


class ThresholdAnalysis(Result):
    """`inputs` has the one that needs the least change first."""

    decision: Any
    inputs: list[Thresholds]


def threshold_analysis(solution: Solution, inputs: Sequence[Input]) -> ThresholdAnalysis:
    found, notes = [], list[str]()
    for varied in tracked(inputs, "Trying each input", len(inputs)):
        variation = Variation(solution, varied)
        found.append(_thresholds(variation))
        notes += variation.notes
    # Changes that differ only by rounding keep the file's order.
    found.sort(key=lambda each: float(f"{each.relative_change:.9g}"))
    return ThresholdAnalysis(
        problem=solution.problem, notes=tuple(notes), decision=solution.decision, inputs=found
    )


def _thresholds(variation: Variation) -> Thresholds:
    varied, value = variation.input, variation.input.value
    below, above = nearest_switches(variation)
    switches = [side.value for side in (below, above) if side]
    interval = Interval(
        from_=below.value if below else None,
        to=above.value if above else None,
        decision=variation.solution.decision,
    )
    # A probability near 1 is as far from certain as its complement is from impossible.
    scale = (min(value, 1 - value) or 1) if varied.is_probability else variation.scale
    return Thresholds(
        name=varied.name,
        value=value,
        switches=switches,
        switch_errors=[switch_error(variation, switch) for switch in switches],
        intervals=[interval],
        below=below,
        above=above,
        relative_change=min((abs(x - value) / scale for x in switches), default=math.inf),
        exhaustive=varied.linear,
        scale=scale,
        bounds=(varied.low, varied.high),
        whole=variation.whole,
        is_probability=varied.is_probability,
        tried=len(_COARSE_SCAN if variation.is_coarse else _SCAN),
    )


def nearest_switches(variation: Variation) -> tuple[Threshold | None, Threshold | None]:
    """Below today's value, and above it."""
    varied, value = variation.input, variation.input.value
    if varied.is_probability:
        reach = 1.0
    elif varied.linear:
        reach = _LINEAR_REACH * variation.scale
    else:
        reach = (_WHOLE_REACH if variation.whole else _SCANNED_REACH) * variation.scale
    low, high = variation.limit(value - reach), variation.limit(value + reach)
    if varied.linear and not varied.is_probability and high - low < _LEAST_ROOM * variation.scale:
        variation.at(value + variation.scale)  # It cannot move at all, and the error says why.
    return _first_switch(variation, low), _first_switch(variation, high)


def _first_switch(variation: Variation, end: float) -> Threshold | None:
    value = variation.input.value
    if end == value:
        return None
    shares = _COARSE_SCAN if variation.is_coarse else _SCAN
    scan = np.append(value + (end - value) * shares[:-1], end)
    scan = np.array([*dict.fromkeys(scan.round())]) if variation.whole else scan
    try:
        return _first_along(variation, scan)
    except BayesdecError as error:
        if variation.input.linear:
            raise
        # The file may be valid there and still have no answer, as where a mean stops existing.
        with suppress(BayesdecError):
            if found := _first_along(variation, _last_stretch(variation, scan)):
                return found
        variation.notes.append(f"a scan stopped early: {error.message}")
    return None


def _first_along(variation: Variation, scan: Array) -> Threshold | None:
    for switch in decisions_along(variation, scan):
        if switch.decision != variation.solution.decision:
            return Threshold(value=switch.value, decision=switch.decision)
    return None


def _last_stretch(variation: Variation, scan: Array) -> Array:
    """From the last value of a scan that has an answer, most of the way to where there is none."""
    has_answer = partial(variation.is_valid, solved=True)
    for start, end in pairwise(scan.tolist()):
        if not has_answer(end):
            last, _ = bisect(
                has_answer,
                start,
                end,
                whole=variation.whole,
                tolerance=_NEAR_FAULT,
                scale=variation.scale,
            )
            return np.array([start, last])
    return scan[:1]
