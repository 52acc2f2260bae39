"""The expected loss along an input, acceptability curves, and tornadoes."""

from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any

import numpy as np

from bayesdec_cli.core.names import fold
from bayesdec_cli.output import phrases
from bayesdec_cli.output.panels import Band, Chart, Curve, Mark, Panel, Swing, Tornado
from bayesdec_cli.output.phrases import if_some, some
from bayesdec_cli.sensitivity_analysis.one_way import CurvePoint, OneWayAnalysis, Sweep
from bayesdec_cli.sensitivity_analysis.report import describe, labels
from bayesdec_cli.sensitivity_analysis.thresholds import Threshold, ThresholdAnalysis, Thresholds

_MOST_BARS = 15
_MOST_LINES = 7
_MOST_WINNERS = 23  # after these, two curves would look alike
_MOST_INPUTS = 2
_NEAR = 3  # times the widest gap of a runner-up
_CROWDED = 0.2  # of the swing: gaps below this are too small to see beside it


def thresholds(result: ThresholdAnalysis) -> Tornado:
    def change(each: Thresholds, side: Threshold | None, bound: float) -> float:
        reach = (side.value if side else bound) - each.value
        return float(np.clip(100 * reach / each.scale, -100, 100))

    swings = []
    for each in result.inputs[:_MOST_BARS]:
        low, high = each.bounds
        down, up = change(each, each.below, low), change(each, each.above, high)
        swings.append(Swing(each.name, down, up))
    which = if_some(swings, len(result.inputs), "input")
    title = f"The changes that leave the decision as it is{which}"
    return Tornado(title, "change in the input (%, up to 100)", 0, swings)


def one_way(result: OneWayAnalysis) -> Iterator[Panel]:
    ranked = result.ranked
    if len(ranked) == 1:
        yield from _charts(result, ranked[0])
        return
    if np.isfinite(result.optimum):
        yield _tornado(result)
    shown = ranked[:_MOST_INPUTS]
    which = if_some(shown, len(ranked), "input")
    for sweep in shown:
        for chart in islice(_charts(result, sweep), 1):
            yield chart._replace(title=f"{chart.title}, along {sweep.name}{which}")


def _tornado(result: OneWayAnalysis) -> Tornado:
    swings = [
        Swing(sweep.name, sweep.optima.min(), sweep.optima.max())
        for sweep in result.ranked[:_MOST_BARS]
    ]
    title = f"How far {some(swings, len(result.inputs), 'input')} can move the answer"
    return Tornado(title, phrases.axis(result.measure), result.optimum, swings)


def _charts(result: OneWayAnalysis, sweep: Sweep) -> Iterator[Chart]:
    if np.isfinite(result.optimum):
        yield _losses(result, sweep)
    if sweep.curve[0].probability_best:
        yield _acceptability(result, sweep)
        evpi = _curve(sweep, "EVPI", [point.evpi for point in sweep.curve])
        title = "The value of perfect information"
        yield Chart(
            title, sweep.name, phrases.axis(sweep.measure, "EVPI"), [evpi], marks=_marks(sweep)
        )
    places = [_place(point) for point in sweep.curve]
    if names := list(places[0])[:_MOST_LINES]:
        curves = [_curve(sweep, name, [each[name] for each in places]) for name in names]
        title = "The answer" + if_some(names, len(places[0]), "estimate")
        yield Chart(title, sweep.name, "estimate or point", curves)


def _place(point: CurvePoint) -> dict[str, float]:
    """An answer that is continuous: where to search, or the estimates."""
    return point.point or {name: each.estimate for name, each in (point.estimates or {}).items()}


def _curve(sweep: Sweep, label: str, values: Any) -> Curve:
    x = np.array([point.value for point in sweep.curve])
    return Curve(label, x, np.array(values, dtype=float))


def _marks(sweep: Sweep) -> list[Mark]:
    """The switches, unless there are too many to read."""
    pairs = zip(labels(sweep, sweep.switches), sweep.switches, strict=True)
    return [Mark(*pair) for pair in pairs] if len(sweep.intervals) <= _MOST_LINES else []


def _losses(result: OneWayAnalysis, sweep: Sweep) -> Chart:
    sign, count = result.measure.sign, len(sweep.alternatives)
    # A rival is followed only while it is near enough to leave the crossings visible.
    worst_shown = (sign * sweep.optima).max() + (sweep.swing or np.inf)
    lines = []
    for name in (shown := _shown(result, sweep)):
        losses = np.array([point.alternatives.get(name) for point in sweep.curve], dtype=float)
        if (near := sign * losses <= worst_shown).any():
            lines.append(_curve(sweep, name, np.where(near, losses, np.nan)))
    title = phrases.sentence(phrases.expected(result.measure)) + if_some(lines, count, "choice")
    label = phrases.axis(result.measure)
    if shortfalls := _shortfalls(result, sweep, shown):
        lines, label = shortfalls, phrases.axis(result.measure, "difference from the best")
        title = phrases.sentence(f"{phrases.expected(result.measure)}, less that of the best")
        title += if_some(lines, count, "choice")
    elif not lines or sweep.curve[0].evsi is not None or count > _MOST_LINES:
        lines.append(_curve(sweep, "optimal", sweep.optima))
    bands, marks = [], _marks(sweep)
    if len(marks) == len(sweep.switches):
        spans = zip(sweep.intervals, pairwise(sweep.edges), strict=False)
        bands = [Band(describe(result, interval.decision), *ends) for interval, ends in spans]
    else:
        title += f"; its {len(sweep.switches):,} switches are not marked"
    return Chart(title, sweep.name, label, lines, bands, marks)


def _shortfalls(result: OneWayAnalysis, sweep: Sweep, names: list[str]) -> list[Curve]:
    """How far each is behind the best; none unless their levels would lie on top of each other."""
    losses = [[point.alternatives.get(name) for point in sweep.curve] for name in names]
    if len(names) < 2 or sweep.curve[0].evsi is not None:
        return []
    gaps = np.array(losses, dtype=float) - sweep.optima
    if not (_is_price(result, sweep) or abs(gaps).max() < _CROWDED * sweep.swing):
        return []
    # Each is followed only while it is near enough to leave the runner-up's gap visible.
    runner_up, nearest = np.sort(abs(gaps), axis=0)[1], abs(gaps).min(axis=1)
    near = np.where(abs(gaps) > _NEAR * max(*runner_up, *nearest), np.nan, gaps)
    return [_curve(sweep, name, gap) for name, gap in zip(names, near, strict=True)]


def _is_price(result: OneWayAnalysis, sweep: Sweep) -> bool:
    return fold(sweep.name).removeprefix("parameters.") == fold(result.problem.price or "")


def _shown(result: OneWayAnalysis, sweep: Sweep) -> list[str]:
    """Along the price of effect, every action that can win. Every chart has the same ones."""
    chances = (point.probability_best or {} for point in sweep.curve)
    winners = {name for each in chances for name, chance in each.items() if chance}
    winners |= {str(interval.decision) for interval in sweep.intervals}
    wanted = min(len(winners), _MOST_WINNERS) if _is_price(result, sweep) else 0
    return sweep.contenders(max(_MOST_LINES, wanted))


def _acceptability(result: OneWayAnalysis, sweep: Sweep) -> Chart:
    """The actions that are left out share one curve, so that the chances still sum to 1."""
    chances = [point.probability_best or {} for point in sweep.curve]
    shown = _shown(result, sweep)
    curves = [_curve(sweep, name, [each[name] for each in chances]) for name in shown]
    if others := [name for name in sweep.alternatives if name not in shown]:
        together = [sum(each[name] for name in others) for each in chances]
        label = f"any of the other {len(others):,}" if len(others) > 1 else others[0]
        curves.append(_curve(sweep, label, together)._replace(style="dashed"))
    if _is_price(result, sweep):
        curves.append(_acceptability_frontier(sweep))
    title = "The chance that each action is best"
    return Chart(title, sweep.name, "probability", curves, marks=_marks(sweep))


def _acceptability_frontier(sweep: Sweep) -> Curve:
    """The chance of the action that is best on average. It breaks at each switch."""
    pieces: list[tuple[float, float]] = []
    for interval, (low, high) in zip(sweep.intervals, pairwise(sweep.edges), strict=True):
        inside = (point for point in sweep.curve if low <= point.value <= high)
        pieces += [(p.value, (p.probability_best or {})[interval.decision]) for p in inside]
        pieces.append((high, np.nan))
    x, y = np.array(pieces).T
    return Curve("frontier (best on average)", x, y, "highlight")
