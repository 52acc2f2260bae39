"""The expected loss along an input, acceptability curves, and tornadoes."""

import math
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.names import fold
from bayesdec_cli.output import phrases
from bayesdec_cli.output.numbers import DIGITS, MoneyAxis
from bayesdec_cli.output.panels import (
    Band,
    Chart,
    Curve,
    Leeway,
    LeewayRow,
    Mark,
    Panel,
    PercentAxis,
    Swing,
    Tornado,
    figures,
)
from bayesdec_cli.output.phrases import if_some, some
from bayesdec_cli.sensitivity_analysis.one_way import CurvePoint, OneWayAnalysis, Sweep
from bayesdec_cli.sensitivity_analysis.report import describe, labels
from bayesdec_cli.sensitivity_analysis.thresholds import ThresholdAnalysis, Thresholds

_MOST_BARS = 15
_MOST_LINES = 7
_MOST_WINNERS = 23  # after these, two curves would look alike
_MOST_INPUTS = 2
_BEYOND = 1.25  # times the least change that turns the decision: how far its axis must reach
_NEAR = 3  # times the widest gap of a runner-up
_CROWDED = 0.2  # of the swing: gaps below this are too small to see beside it


def thresholds(result: ThresholdAnalysis) -> Leeway:
    shown = result.inputs[:_MOST_BARS]
    least = shown[0].relative_change
    reach = float(np.ceil(_BEYOND * least)) if 1 < _BEYOND * least < np.inf else 1
    title = f"How near the decision ({describe(result, result.decision)}) is to changing"
    title += if_some(shown, len(result.inputs), "input")
    rows = [_leeway(result, each, reach) for each in shown]
    return Leeway(title, PercentAxis("relative change"), reach, rows)


def _leeway(result: ThresholdAnalysis, each: Thresholds, reach: float) -> LeewayRow:
    def change(value: float) -> float:
        return (value - each.value) / each.scale

    axis = PercentAxis() if each.is_probability else ""
    now, *texts = figures(axis, [each.value, *each.switches], 3 if each.is_probability else DIGITS)
    stays, changes, switches = [], [], []
    ways = "below", "from" if each.whole else "above"
    for way, side, bound in zip(ways, (each.below, each.above), each.bounds, strict=True):
        end = float(np.clip(change(bound), -reach, reach))
        if side:
            switches.append((f"{way} {texts.pop(0)}", describe(result, side.decision)))
        if side and abs(change(side.value)) <= reach:
            changes.append((change(side.value), end))
            end = change(side.value)
        stays.append(end)
    return LeewayRow(each.name, f"now {now}", (stays[0], stays[1]), changes, switches)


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
    shown, swings = result.ranked[:_MOST_BARS], []
    for sweep in shown:
        low, high, now = labels(sweep, [sweep.edges[0], sweep.edges[-1], sweep.value])
        bars = [_bar(sweep, {point.value: point.optimum for point in sweep.points})]
        if sweep.held:
            bars.append(_bar(sweep, {point.value: point.held for point in sweep.points}))
        swings.append(Swing(sweep.name, f"{low} to {high}, now {now}", bars))
    title = f"How far {some(swings, len(result.inputs), 'input')} can move the answer"
    today = Mark(f"now: {phrases.money(result.measure, result.optimum)}", result.optimum)
    series = ["re-decided", "today's policy held"][: max(len(each.bars) for each in swings)]
    return Tornado(title, phrases.axis(result.measure), today, series, swings)


def _bar(sweep: Sweep, amounts: dict[float, float]) -> tuple[Mark, Mark]:
    """From the least amount to the most, each labelled with the input's value that gives it."""
    least, most = np.nanmin([*amounts.values()]), np.nanmax([*amounts.values()])
    if math.isclose(least, most):
        return Mark("", least), Mark("any", most)
    # Where an amount holds over a stretch, the end of the range stands for that stretch.
    values = [sweep.edges[0], sweep.edges[-1], *amounts]
    low, high = labels(
        sweep, [next(x for x in values if math.isclose(amounts[x], end)) for end in (least, most)]
    )
    return Mark(low, least), Mark(high, most)


def _charts(result: OneWayAnalysis, sweep: Sweep) -> Iterator[Chart]:
    if np.isfinite(result.optimum):
        yield _losses(result, sweep)
    if sweep.curve[0].probability_best:
        yield _acceptability(result, sweep)
        evpi = _curve(sweep, "EVPI", [point.evpi for point in sweep.points])
        title = "The value of perfect information"
        yield _chart(result, sweep, title, phrases.axis(sweep.measure, "EVPI"), [evpi])
    places = [_place(point) for point in sweep.points]
    if names := list(places[0])[:_MOST_LINES]:
        curves = [_curve(sweep, name, [each[name] for each in places]) for name in names]
        title = "The answer" + if_some(names, len(places[0]), "estimate")
        yield _chart(result, sweep, title, "estimate or point", curves)


def _place(point: CurvePoint) -> dict[str, float]:
    """An answer that is continuous: where to search, or the estimates."""
    return point.point or {name: each.estimate for name, each in (point.estimates or {}).items()}


def _curve(sweep: Sweep, label: str, values: Any) -> Curve:
    x = np.array([point.value for point in sweep.points])
    y = np.array(values, dtype=float)
    # At a tie, a solver may leave out the choice that it did not take. Its line goes on.
    kept = ~(np.isnan(y) & np.isin(x, sweep.switches))
    return Curve(label, x[kept], y[kept])


def _chart(
    result: OneWayAnalysis, sweep: Sweep, title: str, label: str, curves: list[Curve]
) -> Chart:
    """Today's value is marked, and so are the switches unless there are too many to read."""
    switches = sweep.switches if len(sweep.intervals) <= _MOST_LINES else []
    name, digits = (PercentAxis(sweep.name), 3) if sweep.is_probability else (sweep.name, DIGITS)
    if _is_price(result, sweep):
        name = MoneyAxis(sweep.name)
        name.currency = phrases.currency(result.measure)
    now, *texts = figures(name, [sweep.value, *switches], digits)
    marks = [Mark(text, switch) for text, switch in zip(texts, switches, strict=True)]
    if sweep.edges[0] <= sweep.value <= sweep.edges[-1]:
        marks.append(Mark(f"now {now}", sweep.value, "now"))
    return Chart(title, name, label, curves, marks=marks)


def _losses(result: OneWayAnalysis, sweep: Sweep) -> Chart:
    sign, count = result.measure.sign, len(sweep.alternatives)
    names = _shown(result, sweep)
    by_name = [[point.alternatives.get(name) for point in sweep.points] for name in names]
    losses = np.array(by_name, dtype=float).reshape(len(names), len(sweep.points))
    title, label = phrases.sentence(phrases.expected(result.measure)), phrases.axis(result.measure)
    # The axis ends where a rival is so far behind that following it would hide the crossings.
    if relative := _are_crowded(result, sweep, losses):
        losses, title = losses - sweep.optima, f"{title}, less that of the best"
        label = phrases.axis(result.measure, "difference from the best")
        runner_up, nearest = np.sort(abs(losses), axis=0)[1], np.nanmin(abs(losses), axis=1)
        worst = _NEAR * np.nanmax([*runner_up, *nearest])
    else:
        worst = (sign * sweep.optima).max() + (np.ptp(sweep.optima) or np.inf)
    rows = zip(names, losses, strict=True)
    lines = [_curve(sweep, name, row) for name, row in rows if (sign * row <= worst).any()]
    title += if_some(lines, count, "choice")
    if not relative and (not lines or sweep.curve[0].evsi is not None or count > _MOST_LINES):
        lines.append(_curve(sweep, "optimal", sweep.optima))
    chart, heights = (
        _chart(result, sweep, title, label, lines),
        sign * np.hstack([c.y for c in lines]),
    )
    chart = chart._replace(marks=[*chart.marks, *_best(sweep)])
    if np.nanmax(heights) > worst > np.nanmin(heights):
        low, high = sorted([sign * np.nanmin(heights), sign * worst])
        chart = chart._replace(y_range=(low, high))
    if len(sweep.intervals) > _MOST_LINES:
        return chart._replace(title=f"{title}; its {len(sweep.switches):,} switches are not marked")
    spans = zip(sweep.intervals, pairwise(sweep.edges), strict=False)
    bands = [Band(describe(result, interval.decision), *ends) for interval, ends in spans]
    return chart._replace(bands=bands)


def _best(sweep: Sweep) -> list[Mark]:
    """Only where it is better than both ends of the range, as a bid or a sample size can be."""
    best = sweep.best
    if not (best and sweep.is_best_inside):
        return []
    return [Mark(f"best {labels(sweep, [best.value])[0]}", best.value, "best")]


def _are_crowded(result: OneWayAnalysis, sweep: Sweep, losses: Array) -> bool:
    """Whether the choices' lines would lie on top of each other, so that their gaps show more."""
    if len(losses) < 2 or sweep.curve[0].evsi is not None:
        return False
    widest = np.nanmax(abs(losses - sweep.optima))
    return _is_price(result, sweep) or bool(widest < _CROWDED * sweep.swing)


def _is_price(result: OneWayAnalysis, sweep: Sweep) -> bool:
    return fold(sweep.name).removeprefix("parameters.") == fold(result.problem.price or "")


def _shown(result: OneWayAnalysis, sweep: Sweep) -> list[str]:
    """Along the price of effect, every action that can win. Every chart has the same ones."""
    chances = (point.probability_best or {} for point in sweep.points)
    winners = {name for each in chances for name, chance in each.items() if chance}
    winners |= {str(interval.decision) for interval in sweep.intervals}
    wanted = min(len(winners), _MOST_WINNERS) if _is_price(result, sweep) else 0
    return sweep.contenders(max(_MOST_LINES, wanted))


def _acceptability(result: OneWayAnalysis, sweep: Sweep) -> Chart:
    """The actions that are left out share one curve, so that the chances still sum to 1."""
    chances = [point.probability_best or {} for point in sweep.points]
    shown = _shown(result, sweep)
    curves = [_curve(sweep, name, [each[name] for each in chances]) for name in shown]
    if others := [name for name in sweep.alternatives if name not in shown]:
        together = [sum(each[name] for name in others) for each in chances]
        label = f"any of the other {len(others):,}" if len(others) > 1 else others[0]
        curves.append(_curve(sweep, label, together)._replace(style="dashed"))
    if _is_price(result, sweep):
        curves.append(_acceptability_frontier(sweep))
    title = "The chance that each action is best"
    return _chart(result, sweep, title, PercentAxis("probability"), curves)


def _acceptability_frontier(sweep: Sweep) -> Curve:
    """The chance of the action that is best on average. It jumps at each switch."""
    pieces: list[tuple[float, float]] = []
    for interval, (low, high) in zip(sweep.intervals, pairwise(sweep.edges), strict=True):
        inside = (point for point in sweep.points if low <= point.value <= high)
        pieces += [(p.value, (p.probability_best or {})[interval.decision]) for p in inside]
    x, y = np.array(pieces).T
    return Curve("frontier (best on average)", x, y, "highlight")
