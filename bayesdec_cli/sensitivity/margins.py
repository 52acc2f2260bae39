"""How far each input can move, alone, before the decision changes."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.problem import Input
from bayesdec_cli.core.progress import tracked
from bayesdec_cli.core.record import Json, plain
from bayesdec_cli.core.result import Result
from bayesdec_cli.sensitivity.switches import Stretch, stretches
from bayesdec_cli.sensitivity.variation import Variation, decision_of

# How far a search goes, in multiples of the input's own size.
_LINEAR_REACH, _SCANNED_REACH, _WHOLE_REACH = 1e9, 100, 2
# The shares of that reach that are tried.
_SCAN = np.union1d(np.linspace(0, 1, 21), np.geomspace(1e-4, 1, 60))
_SKETCH = np.array([0, 0.003, 0.01, 0.03, 0.1, 0.3, 0.6, 1])


class Margin(NamedTuple):
    """`below` and `above` start at the nearest switch on that side, if there is one."""

    input: Input
    scale: float
    below: Stretch | None
    above: Stretch | None
    whole: bool
    tried: int | None  # about how many values each way, or None where no switch can be missed
    switch_errors: list[float]

    @property
    def switches(self) -> list[float]:
        return [side.start for side in (self.below, self.above) if side]

    @property
    def change(self) -> float:
        """The least relative change that turns the decision."""
        return min(
            (abs(x - self.input.value) / self.scale for x in self.switches), default=math.inf
        )


def margin_of(variation: Variation, decision: Any) -> Margin:
    value, sides = variation.input.value, []
    if variation.input.is_probability:
        reach = 1.0
    elif variation.input.linear:
        reach = _LINEAR_REACH * variation.scale
    else:
        reach = (_WHOLE_REACH if variation.whole else _SCANNED_REACH) * variation.scale
    ends = variation.limit(value - reach), variation.limit(value + reach)
    if (
        variation.input.linear
        and not variation.input.is_probability
        and np.ptp(ends) < 1e-5 * variation.scale
    ):
        variation.at(value + variation.scale)  # It cannot move at all, and the error says why.
    shares = _SKETCH if variation.is_sketched else _SCAN
    for end in ends:
        scan = np.append(value + (end - value) * shares[:-1], end)
        scan = np.array([*dict.fromkeys(scan.round())]) if variation.whole else scan
        sides.append(_first_change(variation, scan, decision) if end != value else None)
    # A probability near 1 is as far from certain as its complement is from impossible.
    scale = (min(value, 1 - value) or 1) if variation.input.is_probability else variation.scale
    tried = None if variation.input.linear else len(shares)
    errors = [variation.switch_error(side.start) for side in sides if side]
    return Margin(variation.input, scale, sides[0], sides[1], variation.whole, tried, errors)


def _first_change(variation: Variation, scan: Array, decision: Any) -> Stretch | None:
    try:
        return next(
            (each for each in stretches(variation, scan) if each.decision != decision), None
        )
    except BayesdecError as error:
        if variation.input.linear:
            raise
        # The file may be valid there and still have no answer, as where a mean stops existing.
        variation.problem.notes.append(f"a scan stopped early: {error.message}")
        return None


class Fragility(Result):
    """`inputs` has the most fragile first."""

    kind = "fragility"

    def __init__(self, solution: Result, inputs: Sequence[Input]) -> None:
        self.problem, self.decision = solution.problem, decision_of(solution)
        each = tracked(inputs, "Trying each input", len(inputs))
        margins = (margin_of(Variation(solution, varied), self.decision) for varied in each)
        self.inputs = sorted(margins, key=lambda margin: float(f"{margin.change:.9g}"))

    def fields(self, brief: bool) -> Json:
        return {"decision": self.decision, "inputs": list(map(self._entry, self.inputs))}

    def _entry(self, margin: Margin) -> Json:
        below, above = (
            side and {"value": plain(side.start), "decision": side.decision}
            for side in (margin.below, margin.above)
        )
        held = {"from": below and below["value"], "to": above and above["value"]}
        return {
            "name": margin.input.name,
            "value": margin.input.value,
            "switches": plain(margin.switches),
            "switch_errors": plain(margin.switch_errors),
            "intervals": [held | {"decision": self.decision}],
            "below": below,
            "above": above,
            "relative_change": plain(margin.change),
            "exhaustive": margin.input.linear,
        }
