"""Where the decision changes, in words and tables."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from bayesdec_cli.core.names import counted, listing
from bayesdec_cli.core.result import Result
from bayesdec_cli.kinds import kind_of
from bayesdec_cli.output import phrases
from bayesdec_cli.output.blocks import (
    MOST_COLUMNS,
    MOST_ROWS,
    Answer,
    Aside,
    Block,
    Sheet,
    Table,
    left_out,
)
from bayesdec_cli.output.numbers import distinct, number, percent
from bayesdec_cli.sensitivity_analysis.one_way import CurvePoint, OneWayAnalysis, Sweep
from bayesdec_cli.sensitivity_analysis.thresholds import ThresholdAnalysis, Thresholds

_CURVE_ROWS = 11
_MOST_DETAILED = 3
_MOST_LISTED = 4
_MOST_ESTIMATES = MOST_COLUMNS // 2  # each has a column for its loss


def describe(result: Result, decision: Any) -> str:
    return kind_of(result.problem).describe(result.problem, decision)


def labels(sweep: Sweep, values: Sequence[float]) -> list[str]:
    """Values of the input, for reading."""
    if sweep.is_probability:
        return [f"{text}%" for text in distinct((100 * x for x in values), 3)]
    return distinct(values)


def thresholds(result: ThresholdAnalysis) -> Iterator[Block]:
    first, now = result.inputs[0], describe(result, result.decision)
    if sides := [side for side in (first.below, first.above) if side]:
        near = min(sides, key=lambda side: abs(side.value - first.value))
        value, switch = distinct([first.value, near.value])
        way = "below" if near is first.below else "at" if first.whole else "above"
        yield Answer(
            f"The decision ({now}) is most sensitive to {first.name}, now {value}: "
            f"{way} {switch} it changes ({describe(result, near.decision)})."
        )
    else:
        yield Answer(f"No input, changed alone, changes the decision ({now}).")
    rows = []
    for each in result.inputs[:MOST_ROWS]:
        change = percent(each.relative_change) if each.switches else "-"
        rows.append([each.name, *distinct(_value_and_switches(each)), change])
    header = ["input", "now", "switch below", "switch above", "least change"]
    yield Table("How far each input can move alone, the most fragile first", header, rows)
    yield from left_out(len(result.inputs), "inputs")
    yield from _switch_errors(first)
    scanned = [each for each in result.inputs if not each.exhaustive]
    for tried in sorted({each.tried for each in scanned}):
        names = listing([each.name for each in scanned if each.tried == tried], most=_MOST_LISTED)
        yield Aside(
            f"For {names}, up to {tried} values were tried each way, so a narrow or distant "
            "interval could be missed."
        )


def thresholds_sheet(result: ThresholdAnalysis) -> Sheet:
    rows = ([each.name, *_value_and_switches(each), each.relative_change] for each in result.inputs)
    return Sheet(["input", "value", "below", "above", "relative_change"], rows)


def _value_and_switches(each: Thresholds) -> list[float | None]:
    return [each.value, *(side.value if side else None for side in (each.below, each.above))]


def _switch_errors(each: Sweep | Thresholds) -> Iterator[Block]:
    if any(each.switch_errors):
        pairs = zip(each.switches, each.switch_errors, strict=True)
        errors = listing(f"{number(error, 2)} at {number(x)}" for x, error in pairs)
        yield Aside(
            f"The switches of {each.name} rest on a sample; the standard error is {errors}."
        )


def one_way(result: OneWayAnalysis) -> Iterator[Block]:
    first, *others = ranked = result.ranked
    expected = phrases.expected(result.measure)
    lead = f"Of the {len(ranked)} inputs, {first.name} moves the {expected} most. "
    answer = _answer(result, first) + _best(first)
    yield Answer((lead if others and first.swing > 0 else "") + answer)
    if others:
        yield from _inputs(result)
        yield from _swings(result)
    for sweep in ranked[:_MOST_DETAILED]:
        if sweep is not first and sweep.is_best_inside:
            yield _best(sweep).strip()
        if sweep.intervals:
            yield from _intervals(result, sweep)
        if not others:
            yield from _swings(result)
        if not (others and sweep.intervals):
            yield from _curve(sweep)
    if len(ranked) > _MOST_DETAILED:
        yield Aside(
            f"Only the first {_MOST_DETAILED} inputs have tables of their own; --vary picks "
            "another, and --json has them all."
        )


def _inputs(result: OneWayAnalysis) -> Iterator[Block]:
    rows = [
        [
            sweep.name,
            *map(number, (sweep.value, sweep.edges[0], sweep.edges[-1])),
            listing(labels(sweep, sweep.switches), most=_MOST_LISTED) or "none",
        ]
        for sweep in result.ranked[:MOST_ROWS]
    ]
    header = ["input", "now", "from", "to", "switches"]
    shown = len(header) - (not result.inputs[0].intervals)  # Only a decision can switch.
    yield Table("The ranges", header[:shown], [row[:shown] for row in rows], (0, 4))
    yield from left_out(len(result.inputs), "inputs")


def _swings(result: OneWayAnalysis) -> Iterator[Block]:
    rows = []
    for sweep in result.ranked[:MOST_ROWS]:
        if held := sweep.held:
            amounts = sweep.swing, held.swing, held.high if sweep.measure.sign > 0 else held.low
            rows.append([sweep.name, *(phrases.money(sweep.measure, each) for each in amounts)])
    if rows:
        header = ["input", "swing if re-decided", "swing if held", "worst if held"]
        yield Table(f"How far the {phrases.expected(result.measure)} moves", header, rows)
        yield Aside(
            "Re-decided is the best choice at each value, as if you knew it in time. Held is "
            "today's choice, kept whatever the value."
        )
        if coarse := [sweep.name for sweep in result.ranked if sweep.coarse]:
            yield Aside(
                f"Each solve is slow, so only a few values were tried for "
                f"{listing(coarse, most=_MOST_LISTED)}; --vary searches an input's whole range."
            )


def _best(sweep: Sweep) -> str:
    """A sentence to append, unless the best is at an end of the range, which is no news."""
    if not (sweep.best and sweep.is_best_inside):
        return ""
    at, worth = labels(sweep, [sweep.best.value])[0], number(sweep.best.optimum)
    most = "least" if sweep.measure.sign > 0 else "greatest"
    worth = phrases.with_unit(sweep.measure, worth)
    return f" The {phrases.expected(sweep.measure)} is {most}, {worth}, where {sweep.name} is {at}."


def _answer(result: OneWayAnalysis, sweep: Sweep) -> str:
    low, *cuts, high = labels(sweep, sweep.edges)
    opening = f"As {sweep.name} goes from {low} to {high}"
    if not sweep.intervals:
        if np.isnan(sweep.optima).any():
            return f"{opening}, the answer moves as below."
        ends = listing(distinct([sweep.optima.min(), sweep.optima.max()]))
        tried = f" at the {len(sweep.curve)} values tried" if sweep.coarse else ""
        return f"{opening}, the {phrases.expected(result.measure)} lies between {ends}{tried}."
    choices = [describe(result, interval.decision) for interval in sweep.intervals]
    if not cuts:
        return f"{opening}, the decision stays the same: {choices[0]}."
    if len(cuts) > _MOST_LISTED or any(";" in choice for choice in choices):
        return f"{opening}, the decision changes {counted(len(cuts), 'time')}: at {listing(cuts)}."
    spans = [f"below {cuts[0]}", *(f"from {a} to {b}" for a, b in pairwise(cuts)), "above"]
    clauses = (f"{choice} {span}" for choice, span in zip(choices, spans, strict=True))
    return f"{opening}: {', '.join(clauses)}."


def _intervals(result: OneWayAnalysis, sweep: Sweep) -> Iterator[Block]:
    edges, texts, rows = sweep.edges, labels(sweep, sweep.edges), []
    for index, interval in enumerate(sweep.intervals[:MOST_ROWS]):
        now = " (now)" if edges[index] <= sweep.value < edges[index + 1] else ""
        span = f"{texts[index]} to {texts[index + 1]}{now}"
        rows.append([span, describe(result, interval.decision)])
    title = f"The decision by {sweep.name}, which is now {labels(sweep, [sweep.value])[0]}"
    yield Table(title, [sweep.name, "decision"], rows, (0, 1))
    yield from left_out(len(sweep.intervals), "intervals")
    yield from _switch_errors(sweep)
    if sweep.resolution:
        step = number(sweep.resolution)
        yield Aside(f"Scanned in steps of {step}; a narrower interval could be missed.")


def _curve(sweep: Sweep) -> Iterator[Block]:
    """A table for each figure that comes by action, and one for the rest."""
    even = [p for p in sweep.curve if p.value not in sweep.switches or p.value.is_integer()]
    spaced = np.linspace(0, len(even) - 1, _CURVE_ROWS).round().astype(int)
    points = [even[row] for row in np.unique(spaced)]
    if sweep.step and len(sweep.curve) <= MOST_ROWS:  # Each was asked for.
        points = sweep.curve
    values, first = labels(sweep, [point.value for point in points]), points[0]

    def table(title: str, header: Sequence[str], rows: Sequence[Mapping[str, Any]]) -> Table:
        cells = [
            [value, *(number(row.get(key)) for key in header)]
            for value, row in zip(values, rows, strict=True)
        ]
        return Table(f"{title} along {sweep.name}", [sweep.name, *header], cells, ())

    if isinstance(first.expected_loss, dict):
        shown, title = sweep.contenders(MOST_COLUMNS), phrases.expected(sweep.measure)
        yield table(f"Each action's {title}", shown, [point.alternatives for point in points])
        if first.probability_best:
            chances = [point.probability_best or {} for point in points]
            yield table("The chance that each action is best", shown, chances)
        if others := [name for name in first.alternatives if name not in shown]:
            yield Aside(
                f"{len(others):,} of the {len(first.alternatives):,} actions "
                f"{'is' if len(others) == 1 else 'are'} left out "
                f"({listing(others)}); --json has them all."
            )
    figures = [_figures(point) for point in points]
    header = [key for key in figures[0] if any(_is_number(row.get(key)) for row in figures)]
    yield table("The figures", header, figures)
    yield from left_out(len(first.estimates or ()), "estimates", _MOST_ESTIMATES)


def _is_number(figure: object) -> bool:
    return isinstance(figure, int | float) and not np.isnan(figure)


def _figures(point: CurvePoint) -> dict[str, object]:
    """Each under its heading."""
    found: dict[str, object] = dict(point.point or {})
    for name, each in list((point.estimates or {}).items())[:_MOST_ESTIMATES]:
        found |= {name: each.estimate, f"{name} loss": each.expected_loss}
    return found | {
        phrases.bayes_risk(point.measure): point.bayes_risk,
        phrases.expected(point.measure): point.expected_loss,
        "EVSI": point.evsi,
        "EVPI": point.evpi,
        "error probability": point.error_probability,
    }


def one_way_sheet(result: OneWayAnalysis) -> Sheet:
    """The columns are named as the fields of a curve's points are in the JSON."""
    rows = [
        {"input": sweep.name, **_flattened(point.to_dict())}
        for sweep in result.inputs
        for point in sweep.curve
    ]
    header = list(dict.fromkeys(key for row in rows for key in row))
    return Sheet(header, ([row.get(key) for key in header] for row in rows))


def _flattened(fields: Mapping[str, Any]) -> dict[str, Any]:
    """`{a: {b: 1}}` as `{a.b: 1}`."""
    flat: dict[str, Any] = {}
    for key, value in fields.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{inner}": each for inner, each in _flattened(value).items()}
        else:
            flat[key] = " ".join(map(repr, value)) if isinstance(value, list) else value
    return flat
