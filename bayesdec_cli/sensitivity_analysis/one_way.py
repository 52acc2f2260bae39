"""One-way analysis: how the answer moves over a range of each input."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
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
from bayesdec_cli.sensitivity_analysis.default_ranges import checked_range
from bayesdec_cli.sensitivity_analysis.envelope import Switch
from bayesdec_cli.sensitivity_analysis.extremes import ROUNDING, least
from bayesdec_cli.sensitivity_analysis.switches import decisions_along, switch_error
from bayesdec_cli.sensitivity_analysis.thresholds import Interval
from bayesdec_cli.sensitivity_analysis.variation import Variation

_CURVE_POINTS = 41
_COARSE_POINTS = 5
_SCAN_POINTS = 201
# A rate or a probability may matter most when it is small, so a scan adds these shares of a range.
_SMALL_SHARES = np.geomspace(1e-9, 0.05, 60)
_MOST_SLOW_COUNTS = 201  # whole numbers that are all tried, where each solve is slow
# How closely an extreme is placed, as a share of the range. The last is for inputs not asked for.
_TOLERANCE, _SLOW_TOLERANCE, _DEFAULT_TOLERANCE = 1e-10, 1e-5, 1e-3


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
    held: Detail[Loss[float]]  # of today's whole policy
    alternatives: Detail[Loss[dict[str, float]]]

    @classmethod
    def of(cls, value: float, solution: Solution, today: Solution) -> "CurvePoint":
        headlines: dict[str, Any] = {name: getattr(solution, name) for name in solution.headlines}
        if headlines.get("expected_loss", 0) is None:  # as at a mode: null, and not left out
            headlines["expected_loss"] = math.nan
        optimum, held = float(solution.bayes_risk), float(solution.held(today))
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
    held: Held | None  # None, like `best`, where there is no expected loss
    best: CurvePoint | None
    curve: list[CurvePoint]
    points: Detail[list[CurvePoint]]  # the curve's, and also those at switches and extremes
    rank: int = 1
    is_probability: Detail[bool]
    whole: Detail[bool]
    step: Detail[float | None]
    coarse: bool  # whether only the curve's few points were tried

    long_fields: ClassVar = ("curve",)

    @property
    def edges(self) -> list[float]:
        """The ends of the range, and the switches between them."""
        return [self.curve[0].value, *self.switches, self.curve[-1].value]

    @property
    def is_best_inside(self) -> bool:
        """Whether the answer is better somewhere between the ends than at either."""
        if self.best is None or self.coarse:
            return False
        gaps = (abs(self.points[end].optimum - self.best.optimum) for end in (0, -1))
        return bool(min(gaps) > ROUNDING * abs(self.optima).max())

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
        sweeps.append(_sweep(variation, checked_range(variation, span), asked=True))
        notes += variation.notes
    return _ranked(solution, sweeps, notes)


def over_default_ranges(solution: Solution, inputs: Sequence[Input]) -> OneWayAnalysis:
    """An input that cannot move alone, such as a covariance, is left out with a note."""
    sweeps, notes = [], []
    for varied in inputs:
        variation = Variation(solution, varied)
        try:
            sweeps.append(_sweep(variation, checked_range(variation, None), asked=False))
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


def _sweep(variation: Variation, span: Range, *, asked: bool) -> Sweep:
    """An input that was `asked` for by name is tried at more values."""
    name, value, (low, high, step) = variation.input.name, variation.input.value, span
    found, resolution = list[Switch](), None
    if variation.solution.decision is not None:
        found, resolution = _decisions(variation, _spaced(variation, low, high, _SCAN_POINTS))
    switches = [switch.value for switch in found[1:]]
    landmarks = [*switches[: _CURVE_POINTS - 1], *[value] * (low <= value <= high)]
    is_coarse = variation.is_coarse and not asked
    if step:
        shown = span.values(_CURVE_POINTS)
    elif is_coarse:  # So few might all lie to one side of today's answer.
        shown = np.union1d(_spaced(variation, low, high, _COARSE_POINTS), landmarks)
    else:
        shown = _spaced(variation, low, high, _CURVE_POINTS)
        shown = np.union1d(shown, switches[: _CURVE_POINTS - 1])
    solved = _curve(variation, np.union1d(shown, landmarks))
    if not is_coarse:
        extremes = _extremes(variation, solved, *_search(variation, span, switches, asked=asked))
        solved |= _curve(variation, np.array([x for x in extremes if x not in solved]))
    points = [solved[x] for x in sorted(solved)]
    optima, held = np.array([(point.optimum, point.held) for point in points]).T
    best = points[np.argmax(optima <= optima.min() + ROUNDING * abs(optima).max())]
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
        swing=float(np.ptp(optima)),
        held=None
        if np.isnan(held).any()
        else Held(low=held.min(), high=held.max(), swing=np.ptp(held)),
        best=None if np.isnan(optima).any() else best,
        curve=[solved[x] for x in shown.tolist()],
        points=points,
        whole=variation.whole,
        step=step,
        coarse=is_coarse,
        is_probability=variation.input.is_probability,
    )


def _spaced(variation: Variation, low: float, high: float, count: int) -> Array:
    inner = Range(low, high).values(count)[1:-1].tolist()
    return np.unique([low, *_usable(variation, inner), high])


def _usable(variation: Variation, values: list[float]) -> list[float]:
    if not variation.whole:
        return values
    # Some must be odd, too.
    return list(filter(variation.is_valid, np.unique(np.round(values)).tolist()))


def _search(
    variation: Variation, span: Range, switches: list[float], *, asked: bool
) -> tuple[list[float], float]:
    """Where to look for extremes, beside the points of the curve, and how closely to place them."""
    if not asked:
        return [], _DEFAULT_TOLERANCE
    # A decision that is best only in a narrow interval may have the best value of all there.
    middles = [(a + b) / 2 for a, b in pairwise(switches) if not variation.input.linear]
    values = _sought(variation, span) + _usable(variation, middles[:_CURVE_POINTS])
    return values, _SLOW_TOLERANCE if variation.solution.is_slow else _TOLERANCE


def _sought(variation: Variation, span: Range) -> list[float]:
    """Every whole number, for a count, and otherwise even steps."""
    (low, high, _), is_slow = span, variation.solution.is_slow
    if variation.whole:
        if high - low < (most := _MOST_SLOW_COUNTS if is_slow else limits.RANGE_POINTS):
            return [low + k for k in range(int(high - low) + 1)]
        variation.notes.append(
            f"{variation.input.name} has more than {most:,} whole values in its range, so the "
            "best was closed in on without trying each"
        )
    count = _CURVE_POINTS if is_slow or variation.input.linear else _SCAN_POINTS
    return list(_spaced(variation, low, high, count).tolist())


def _extremes(
    variation: Variation, solved: Mapping[float, CurvePoint], others: list[float], tolerance: float
) -> set[float]:
    """Where the optimum is least and greatest, and where the worth of today's policy is."""

    @cache
    def figures(x: float) -> tuple[float, float]:
        if point := solved.get(x):
            return point.optimum, point.held
        try:
            there = variation.choose(x)
        except BayesdecError:  # as at an even number, where only odd ones will do
            return math.nan, math.nan
        return float(there.bayes_risk), float(there.held(variation.solution))

    if any(math.isnan(point.optimum) for point in solved.values()):
        return set()
    values = sorted({*solved, *others})
    for x in tracked(values, f"Finding the best {variation.input.name}", len(values)):
        figures(x)

    def extreme(figure: int, sign: int) -> float:
        return least(
            lambda x: sign * figures(x)[figure], values, tolerance=tolerance, whole=variation.whole
        )

    return {extreme(figure, sign) for figure in (0, 1) for sign in (1, -1)}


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


def _curve(variation: Variation, values: Array) -> dict[float, CurvePoint]:
    # The ends go first, while their solutions are still at hand.
    each = tracked(np.roll(values, 1).tolist(), f"Varying {variation.input.name}", len(values))
    return {x: CurvePoint.of(x, variation.solve(x), variation.solution) for x in each}
