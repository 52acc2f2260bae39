"""One-way analysis: how the answer moves over a range of each input."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Protocol, Self

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.problem import Input
from bayesdec_cli.core.progress import tracked
from bayesdec_cli.core.ranges import Range
from bayesdec_cli.core.record import Detail, Loss, Measure, Record
from bayesdec_cli.core.result import Result, Solution
from bayesdec_cli.sensitivity_analysis.envelope import Switch
from bayesdec_cli.sensitivity_analysis.switches import decisions_along, switch_error
from bayesdec_cli.sensitivity_analysis.thresholds import Interval, nearest_switches
from bayesdec_cli.sensitivity_analysis.variation import Variation

_CURVE_POINTS = 41
_COARSE_POINTS = 5
_SCAN_POINTS = 201
# A rate or a probability may matter most when it is small, so a scan adds these shares of a range.
_SMALL_SHARES = np.geomspace(1e-9, 0.05, 60)
_LEAST_ROOM = 1e-4  # of an input's size


class Estimated(Protocol):
    @property
    def estimate(self) -> float: ...

    @property
    def expected_loss(self) -> float | None: ...


class CurvePoint(Record):
    """The solution at one value of an input. Of the optional fields, it has its `headlines`."""

    value: float
    action: str | None = None
    next: dict[str, str] | None = None
    point: dict[str, float] | None = None
    estimates: dict[str, Estimated] | None = None
    boundaries: list[float] | None = None
    bayes_risk: Loss[float | None] = None
    expected_loss: Loss[dict[str, float] | float | None] = None
    evsi: float | None = None
    evpi: float | None = None
    error_probability: float | None = None
    probability_best: dict[str, float] | None = None
    optimum: Detail[Loss[float]]
    held: Detail[Loss[float]]  # of today's whole policy; NaN if that cannot be followed here
    alternatives: Detail[Loss[dict[str, float]]]

    @classmethod
    def of(cls, value: float, solution: Solution, held: float) -> "CurvePoint":
        headlines: dict[str, Any] = {name: getattr(solution, name) for name in solution.headlines}
        if headlines.get("expected_loss", 0) is None:  # as at a mode: null, and not left out
            headlines["expected_loss"] = math.nan
        optimum = float(solution.bayes_risk)
        alternatives = {name: float(loss) for name, loss in solution.alternatives.items()}
        return cls(value=value, optimum=optimum, held=held, alternatives=alternatives, **headlines)


class Held(Record):
    """The least and the most that today's whole policy is worth over a range."""

    low: Loss[float]
    high: Loss[float]
    swing: float

    def in_terms_of(self, measure: Measure) -> Self:
        turned = super().in_terms_of(measure)
        return replace(turned, low=turned.high, high=turned.low) if measure.sign < 0 else turned


class Sweep(Record):
    """One input over its range."""

    name: str
    value: float
    switches: list[float]
    switch_errors: list[float]
    intervals: list[Interval]
    resolution: float | None  # the step of the scan; None where no switch can have been missed
    swing: float  # of the optimum, with the decision made afresh at each value
    held: Held | None  # None where there is no expected loss, or the policy cannot be followed
    best: CurvePoint | None  # None where there is no expected loss
    curve: list[CurvePoint]
    points: Detail[list[CurvePoint]]  # the curve's, and also those at switches and extremes
    rank: int = 1
    is_probability: Detail[bool]
    whole: Detail[bool]

    long_fields: ClassVar = ("curve",)

    @property
    def edges(self) -> list[float]:
        """The ends of the range, and the switches between them."""
        return [self.curve[0].value, *self.switches, self.curve[-1].value]

    @property
    def optima(self) -> Array:
        return np.array([point.optimum for point in self.points])

    @property
    def alternatives(self) -> list[str]:
        return list(dict.fromkeys(name for point in self.curve for name in point.alternatives))

    def contenders(self, most: int) -> list[str]:
        """The alternatives that matter most, in the file's order.

        Those that are ever the best come first, then those likeliest to be, then the nearest.
        """
        gap = dict.fromkeys(self.alternatives, math.inf)
        chance = dict.fromkeys(gap, 0.0)
        best_of = min if self.measure.sign > 0 else max
        for point in self.curve:
            best = best_of(point.alternatives.values(), default=0)
            for name, loss in point.alternatives.items():
                gap[name] = min(gap[name], abs(loss - best))
                chance[name] = max(chance[name], (point.probability_best or {}).get(name, 0))
        ranked = sorted(gap, key=lambda name: (gap[name] > 0, -chance[name], gap[name]))
        return [name for name in gap if name in ranked[:most]]


class OneWayAnalysis(Result):
    """`inputs` are in the order in which they were given."""

    inputs: list[Sweep]
    optimum: Detail[Loss[float]]  # today's

    @property
    def ranked(self) -> list[Sweep]:
        return sorted(self.inputs, key=lambda sweep: sweep.rank)


def over_ranges(solution: Solution, ranges: Mapping[str, Range | None]) -> OneWayAnalysis:
    problem, sweeps, notes = solution.problem, [], list[str]()
    for name, span in ranges.items():
        variation = Variation(solution, problem.origin.input(problem, name))
        sweeps.append(_sweep(variation, span))
        notes += variation.notes
    return _ranked(solution, sweeps, notes)


def over_default_ranges(solution: Solution, inputs: Sequence[Input]) -> OneWayAnalysis:
    """An input that cannot move alone, such as a covariance, is left out with a note."""
    sweeps, notes = [], []
    for varied in inputs:
        variation = Variation(solution, varied)
        try:
            sweeps.append(_sweep(variation, None, coarse=variation.is_coarse))
        except BayesdecError as error:
            notes.append(f"not tried: {error.message}")
    return _ranked(solution, sweeps, notes)


def _ranked(solution: Solution, sweeps: Sequence[Sweep], notes: Sequence[str]) -> OneWayAnalysis:
    order = sorted(sweeps, key=lambda sweep: -np.nan_to_num(sweep.swing))
    return OneWayAnalysis(
        problem=solution.problem,
        notes=tuple(notes),
        inputs=[replace(sweep, rank=order.index(sweep) + 1) for sweep in sweeps],
        optimum=float(solution.bayes_risk),
    )


def _sweep(variation: Variation, span: Range | None, *, coarse: bool = False) -> Sweep:
    name, value = variation.input.name, variation.input.value
    low, high = _checked_range(variation, span)
    found, resolution = list[Switch](), None
    if variation.solution.decision is not None:
        found, resolution = _decisions(variation, _spaced(variation, low, high, _SCAN_POINTS))
    switches = [switch.value for switch in found[1:]]
    if coarse:  # So few points might all lie to one side of today's answer.
        values = np.union1d(_spaced(variation, low, high, _COARSE_POINTS), [value])
    else:
        values = _spaced(variation, low, high, _CURVE_POINTS)
    values = np.union1d(values, switches[: _CURVE_POINTS - 1])
    shown = span.values(_CURVE_POINTS) if span and span.step else values
    points = _curve(variation, np.union1d(values, shown))
    held = np.array([point.held for point in points])
    best = min(points, key=lambda point: point.optimum)
    return Sweep(
        name=name,
        value=value,
        switches=switches,
        switch_errors=[switch_error(variation, switch) for switch in switches],
        intervals=[
            Interval(from_=start, to=end, decision=decision)
            for (start, decision), end in zip(found, [*switches, high], strict=False)
        ],
        resolution=resolution,
        swing=float(np.ptp([point.optimum for point in points])),
        held=None
        if np.isnan(held).any()
        else Held(low=held.min(), high=held.max(), swing=np.ptp(held)),
        best=None if math.isnan(best.optimum) else best,
        curve=[point for point in points if point.value in shown],
        points=points,
        whole=variation.whole,
        is_probability=variation.input.is_probability,
    )


def _checked_range(variation: Variation, span: Range | None) -> tuple[float, float]:
    name = variation.input.name
    low, high = span[:2] if span else _default_range(variation)
    if not high - low > (0 if span else _LEAST_ROOM * variation.scale):
        advice = f"; give --vary {name}=LOW:HIGH, the lower first"
        reason = f"from {low:g} to {high:g}{advice}" if span else "alone; make it a parameter"
        raise variation.problem.error(f"{name} has no room to vary {reason}")
    for end in (low, high):
        variation.at(end)
    return low, high


def _default_range(variation: Variation) -> tuple[float, float]:
    """A probability's whole range, or else from 0 to twice the value, and any near switch."""
    value, scale = variation.input.value, variation.scale
    low, high = (0.0, 1.0) if variation.input.is_probability else (value - scale, value + scale)
    if variation.solution.decision is not None and not variation.input.is_probability:
        for switch in (side.value for side in nearest_switches(variation) if side):
            beyond = switch + (switch - value) / 2
            low, high = min(low, beyond if switch < 0 or value < 0 else low), max(high, beyond)

    def reachable(end: float) -> float:
        limit = variation.limit(end)
        # A limit that is only just valid, such as an sd of next to 0, makes a poor end.
        is_poor = limit != end and not variation.whole and abs(limit) <= _LEAST_ROOM * scale
        return variation.limit(value / 10 if is_poor else limit, solved=True)

    return reachable(low), reachable(high)


def _spaced(variation: Variation, low: float, high: float, count: int) -> Array:
    inner = [float(f"{x:.15g}") for x in np.linspace(low, high, count)[1:-1]]
    if variation.whole:  # Some must be odd, too.
        inner = list(filter(variation.is_valid, np.unique(np.round(inner)).tolist()))
    return np.unique([low, *inner, high])


def _decisions(variation: Variation, scan: Array) -> tuple[list[Switch], float | None]:
    """Where each decision starts, and the step of the scan if any could be missed."""
    low, high = scan[[0, -1]]
    exhaustive = variation.input.linear or (variation.whole and len(scan) > high - low)
    if not (exhaustive or variation.whole):
        scan = np.union1d(scan, low + (high - low) * _SMALL_SHARES)
    found = []
    for switch in decisions_along(variation, scan):
        found.append(switch)
        what = f"{variation.input.name} has {{}} switches or more in this range"
        limits.refuse_above(limits.INPUTS, len(found), what)
    return found, None if exhaustive else float(f"{np.diff(scan).max():.12g}")


def _held(variation: Variation, value: float) -> float:
    try:
        return float(variation.kind.held(variation.solution, variation.at(value)))
    except (BayesdecError, KeyError):
        return math.nan


def _curve(variation: Variation, values: Array) -> list[CurvePoint]:
    # The ends go first, while their solutions are still at hand.
    each = tracked(np.roll(values, 1).tolist(), f"Varying {variation.input.name}", len(values))
    points = (
        CurvePoint.of(value, variation.solve(value), _held(variation, value)) for value in each
    )
    return sorted(points, key=lambda point: point.value)
