"""Where the decision changes over a range of each input."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from bayesdec_cli.core.names import counted, listing
from bayesdec_cli.core.record import Json
from bayesdec_cli.core.result import Result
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
from bayesdec_cli.output.numbers import distinct, number
from bayesdec_cli.sensitivity.profiles import Profile, Sensitivity
from bayesdec_cli.states.problem import StatesProblem

_CURVE_ROWS = 11
_MOST_DETAILED = 3
_MOST_ESTIMATES = MOST_COLUMNS // 2  # each has a column for its loss
_HEADINGS = {
    "bayes_risk": "Bayes risk",
    "bayes_utility": "Bayes utility",
    "evpi": "EVPI",
    "evsi": "EVSI",
}


def report(result: Sensitivity) -> Iterator[Block]:
    first, *others = ranked = result.ranked
    lead = f"Of the {len(ranked)} inputs, {first.name} moves the {phrases.expected(result)} most. "
    yield Answer(lead * bool(others and first.swing > 0) + _answer(result, first))
    if others:
        rows = [
            [
                s.name,
                number(s.value),
                *(number(p.value) for p in (s.curve[0], s.curve[-1])),
                number(s.swing),
                listing(labels(s, s.switches), most=4) or "none",
            ]
            for s in ranked[:MOST_ROWS]
        ]
        title = f"The inputs, by the swing that they give the {phrases.expected(result)}"
        yield Table(title, ["input", "now", "from", "to", "swing", "switches"], rows, (0, 5))
        yield from left_out(len(ranked), "inputs")
    for profile in ranked[:_MOST_DETAILED]:
        if profile.intervals:
            yield from _intervals(result, profile)
        if not (others and profile.intervals):
            yield from _curve(result, profile)
    if len(ranked) > _MOST_DETAILED:
        yield Aside(
            f"Only the first {_MOST_DETAILED} inputs have tables of their own; --vary picks "
            "another, and --json has them all."
        )


def words(result: Result, decision: Any) -> str:
    """An action, a first step, or a policy with its commonest action last."""
    if isinstance(decision, str):
        return decision
    if isinstance(result.problem, StatesProblem) and result.problem.tests:
        return f"run {decision['test']}" if "test" in decision else str(decision["action"])
    after: dict[str, list[str]] = {}
    for seen, action in decision.items():
        if action is not None:
            after.setdefault(action, []).append(seen)
    *some, usual = sorted(after, key=lambda action: (len(after[action]), action))
    clauses = [f"{action} after {listing(after[action], 'or', 4)}" for action in some[:4]]
    return (
        "; ".join([*clauses, f"else {usual}" if len(some) <= 4 else "…"])
        if some
        else f"always {usual}"
    )


def labels(profile: Profile, values: list[float]) -> list[str]:
    if profile.is_probability:
        return [f"{text}%" for text in distinct((100 * x for x in values), 3)]
    return distinct(values)


def _answer(result: Sensitivity, profile: Profile) -> str:
    low, *cuts, high = labels(
        profile, [profile.curve[0].value, *profile.switches, profile.curve[-1].value]
    )
    opening = f"As {profile.name} goes from {low} to {high}"
    if not profile.intervals:
        ends = np.sort([result.signed(point.least) for point in profile.curve])[[0, -1]]
        if np.isnan(ends).any():
            return f"{opening}, the answer moves as below."
        return f"{opening}, the {phrases.expected(result)} lies between {listing(distinct(ends))}."
    choices = [words(result, interval.decision) for interval in profile.intervals]
    if not cuts:
        return f"{opening}, the decision stays the same: {choices[0]}."
    if len(cuts) > 4 or any(";" in choice for choice in choices):
        return f"{opening}, the decision changes {counted(len(cuts), 'time')}: at {listing(cuts)}."
    spans = [f"below {cuts[0]}", *(f"from {a} to {b}" for a, b in pairwise(cuts)), "above"]
    clauses = (f"{choice} {span}" for choice, span in zip(choices, spans, strict=True))
    return f"{opening}: {', '.join(clauses)}."


def _intervals(result: Sensitivity, profile: Profile) -> Iterator[Block]:
    ends = labels(profile, [profile.intervals[0].start, *(each.end for each in profile.intervals)])
    rows = [
        [f"{low} to {high}" + " (now)" * (start <= profile.value < end), words(result, decision)]
        for low, high, (start, end, decision) in zip(
            ends, ends[1:], profile.intervals, strict=False
        )
    ]
    yield Table(
        f"The decision by {profile.name}, which is now {labels(profile, [profile.value])[0]}",
        [profile.name, "decision"],
        rows[:MOST_ROWS],
        (0, 1),
    )
    yield from left_out(len(rows), "intervals")
    yield from switch_errors(profile.name, profile.switches, profile.switch_errors)
    if profile.resolution:
        yield Aside(
            f"Scanned in steps of {number(profile.resolution)}; a narrower interval could "
            f"be missed."
        )


def switch_errors(name: str, switches: list[float], errors: list[float]) -> Iterator[Block]:
    if any(errors):
        pairs = zip(switches, errors, strict=True)
        figures = listing(f"{number(error, 2)} at {number(x)}" for x, error in pairs)
        yield Aside(f"The switches of {name} rest on a sample; the standard error is {figures}.")


def flattened(fields: Json) -> Json:
    """`{a: {b: 1}}` as `{a.b: 1}`."""
    flat: Json = {}
    for key, value in fields.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{inner}": each for inner, each in flattened(value).items()}
        else:
            flat[key] = " ".join(map(repr, value)) if isinstance(value, list) else value
    return flat


def _curve(result: Sensitivity, profile: Profile) -> Iterator[Block]:
    """A table for each figure that comes by name, and one for the rest."""
    even = [
        point
        for point in profile.curve
        if point.value not in profile.switches or point.value % 1 == 0
    ]
    spaced = np.linspace(0, len(even) - 1, _CURVE_ROWS).round().astype(int)
    points = [even[row] for row in np.unique(spaced)]
    values, fields = labels(profile, [p.value for p in points]), [p.fields for p in points]

    def table(title: str, rows: list[Json]) -> Table:
        header = [
            key for key in rows[0] if any(isinstance(row.get(key), int | float) for row in rows)
        ]
        cells = [
            [value, *(number(row.get(key)) for key in header)]
            for value, row in zip(values, rows, strict=True)
        ]
        return Table(f"{title} along {profile.name}", [profile.name, *header], cells, ())

    shown = profile.contenders(MOST_COLUMNS)
    by_action = {
        result.key("expected_loss"): f"Each action's {phrases.expected(result)}",
        "probability_best": "The chance that each action is best",
    }
    for key, title in by_action.items():
        if isinstance(fields[0].get(key), dict):
            yield table(title, [{name: each[key][name] for name in shown} for each in fields])
    losses = fields[0].get(result.key("expected_loss"))
    if isinstance(losses, dict) and (others := [name for name in losses if name not in shown]):
        yield Aside(
            f"{len(others):,} of the {len(losses):,} actions are left out ({listing(others)}); "
            "--json has them all."
        )
    yield table("The figures", list(map(_figures, fields)))
    yield from left_out(len(fields[0].get("estimates", ())), "estimates", _MOST_ESTIMATES)


def _figures(fields: Json) -> Json:
    """What does not come by action, under its heading."""
    found = dict(fields.get("point", {}))
    for name, each in list(fields.get("estimates", {}).items())[:_MOST_ESTIMATES]:
        found |= {name: each["estimate"], f"{name} loss": each["expected_loss"]}
    return found | {
        _HEADINGS.get(key, key.replace("_", " ")): value
        for key, value in fields.items()
        if not isinstance(value, dict)
    }


def sheet(result: Sensitivity) -> Sheet:
    rows = [
        {"input": s.name, "value": p.value, **flattened(p.fields)}
        for s in result.inputs
        for p in s.curve
    ]
    header = list(dict.fromkeys(key for row in rows for key in row))
    return Sheet(header, ([row.get(key) for key in header] for row in rows))
