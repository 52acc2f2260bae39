"""The expected loss along an input, acceptability curves, and tornadoes."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from bayesdec_cli.output import phrases
from bayesdec_cli.output.panels import Band, Chart, Curve, Mark, Panel, Swing, Tornado
from bayesdec_cli.output.phrases import if_some, some
from bayesdec_cli.sensitivity.margins import Fragility, Margin
from bayesdec_cli.sensitivity.profiles import Profile, Sensitivity
from bayesdec_cli.sensitivity.report import labels, words
from bayesdec_cli.sensitivity.switches import Stretch

_MOST_BARS = 15
_MOST_LINES = 7
_MOST_INPUTS = 2


def panels(result: Sensitivity | Fragility) -> Iterator[Panel]:
    if isinstance(result, Fragility):
        yield _margins(result)
        return
    ranked = result.ranked
    if len(ranked) == 1:
        yield from _charts(result, ranked[0])
        return
    if np.isfinite(result.least):
        yield _swings(result)
    shown = ranked[:_MOST_INPUTS]
    for profile in shown:
        for chart in islice(_charts(result, profile), 1):
            which = if_some(shown, len(ranked), "input")
            yield chart._replace(title=f"{chart.title}, along {profile.name}{which}")


def _swings(result: Sensitivity) -> Tornado:
    swings = []
    for profile in result.ranked[:_MOST_BARS]:
        losses = result.signed(np.array([point.least for point in profile.curve]))
        swings.append(Swing(profile.name, losses.min(), losses.max()))
    title = f"How far {some(swings, len(result.inputs), 'input')} can move the answer"
    return Tornado(title, phrases.axis(result), result.signed(result.least), swings)


def _margins(result: Fragility) -> Tornado:
    def change(margin: Margin, side: Stretch | None, limit: float) -> float:
        reach = (side.start if side else limit) - margin.input.value
        return float(np.clip(100 * reach / margin.scale, -100, 100))

    swings = [
        Swing(m.input.name, change(m, m.below, m.input.low), change(m, m.above, m.input.high))
        for m in result.inputs[:_MOST_BARS]
    ]
    which = if_some(swings, len(result.inputs), "input")
    title = f"The changes that leave the decision as it is{which}"
    return Tornado(title, "change in the input (%, up to 100)", 0, swings)


def _charts(result: Sensitivity, profile: Profile) -> Iterator[Chart]:
    fields = [point.fields for point in profile.curve]
    if np.isfinite(result.least):
        yield _losses(result, profile)
    if "probability_best" in fields[0]:
        yield _acceptability(profile)
        evpi = _curve(profile, "EVPI", [each["evpi"] for each in fields])
        title = "The value of perfect information"
        yield Chart(title, profile.name, "EVPI", [evpi], marks=_switches(profile))
    places = [
        each.get("point") or {name: x["estimate"] for name, x in each.get("estimates", {}).items()}
        for each in fields
    ]
    if names := list(places[0])[:_MOST_LINES]:
        curves = [_curve(profile, name, [each[name] for each in places]) for name in names]
        title = "The answer" + if_some(names, len(places[0]), "estimate")
        yield Chart(title, profile.name, "estimate or point", curves)


def _curve(profile: Profile, label: str, values: Any) -> Curve:
    x = np.array([point.value for point in profile.curve])
    return Curve(label, x, np.array(values, dtype=float))


def _switches(profile: Profile) -> list[Mark]:
    """None, where there are too many to read."""
    pairs = zip(labels(profile, profile.switches), profile.switches, strict=True)
    return [Mark(*pair) for pair in pairs] if len(profile.intervals) <= _MOST_LINES else []


def _losses(result: Sensitivity, profile: Profile) -> Chart:
    least = np.array([point.least for point in profile.curve])
    # A rival is followed only while it is near enough to leave the crossings visible.
    ceiling = least.max() + (np.ptp(least) or np.inf)
    lines = []
    for name in profile.contenders(_MOST_LINES):
        losses = np.array([point.rivals.get(name) for point in profile.curve], dtype=float)
        if (near := losses <= ceiling).any():
            lines.append(_curve(profile, name, result.signed(np.where(near, losses, np.nan))))
    title = phrases.sentence(phrases.expected(result))
    title += if_some(lines, len(profile.rivals), "choice")
    if not lines or "evsi" in profile.curve[0].fields or len(profile.rivals) > _MOST_LINES:
        lines.append(_curve(profile, "optimal", result.signed(least)))
    bands, marks = [], _switches(profile)
    if len(marks) == len(profile.switches):
        bands = [Band(words(result, decision), a, b) for a, b, decision in profile.intervals]
    else:
        title += f"; its {len(profile.switches):,} switches are not marked"
    return Chart(title, profile.name, phrases.axis(result), lines, bands, marks)


def _acceptability(profile: Profile) -> Chart:
    """The actions that are left out share one curve, so that the chances still sum to 1."""
    chances = [point.fields["probability_best"] for point in profile.curve]
    shown = profile.contenders(_MOST_LINES)
    curves = [_curve(profile, name, [each[name] for each in chances]) for name in shown]
    if others := profile.rivals.difference(shown):
        together = [sum(each[name] for name in sorted(others)) for each in chances]
        label = f"any of the other {len(others):,}" if len(others) > 1 else min(others)
        curves.append(_curve(profile, label, together)._replace(style="dashed"))
    title = "The chance that each action is best"
    return Chart(title, profile.name, "probability", curves, marks=_switches(profile))
