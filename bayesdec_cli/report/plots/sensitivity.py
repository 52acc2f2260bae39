"""The expected loss along an input, acceptability curves, and tornadoes."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from bayesdec_cli.analysis.fragility import Fragility
from bayesdec_cli.analysis.sensitivity import Profile, Sensitivity
from bayesdec_cli.report import phrases
from bayesdec_cli.report.drawing.panels import Band, Chart, Curve, Mark, Panel, Swing, Tornado
from bayesdec_cli.report.views.sensitivity import flattened, labels, words

_MOST_BARS = 15
_MOST_LINES = 7


def panels(result: Sensitivity | Fragility) -> Iterator[Panel]:
    if isinstance(result, Fragility):
        yield _margins(result)
        return
    ranked = result.ranked
    if len(ranked) > 1 and np.isfinite(result.least):
        losses = [result.signed(np.array([p.least for p in s.curve])) for s in ranked[:_MOST_BARS]]
        swings = [
            Swing(s.name, each.min(), each.max()) for s, each in zip(ranked, losses, strict=False)
        ]
        yield Tornado(
            "How far each input moves the answer",
            phrases.axis(result),
            result.signed(result.least),
            swings,
        )
    for profile in ranked[:2]:
        yield from list(_charts(result, profile))[: 1 if len(ranked) > 1 else None]


def _margins(result: Fragility) -> Tornado:
    def change(side: Any, value: float, scale: float, limit: float) -> float:
        return float(np.clip(100 * ((side.start if side else limit) - value) / scale, -100, 100))

    swings = [
        Swing(
            varied.name,
            change(below, varied.value, scale, varied.low),
            change(above, varied.value, scale, varied.high),
        )
        for varied, scale, below, above in result.inputs[:_MOST_BARS]
    ]
    return Tornado(
        "The changes that leave the decision as it is",
        "change in the input (%, up to 100)",
        0,
        swings,
    )


def _charts(result: Sensitivity, profile: Profile) -> Iterator[Chart]:
    x = np.array([point.value for point in profile.curve])
    flat = [flattened(point.fields) for point in profile.curve]
    few = len(profile.intervals) <= _MOST_LINES
    bands = [Band(words(result, d), a, b) for a, b, d in profile.intervals if few]
    marks = [
        Mark(*pair)
        for pair in zip(labels(profile, profile.switches), profile.switches, strict=True)
        if few
    ]

    def curve(label: str, values: Any) -> Curve:
        return Curve(label, x, np.array(values, dtype=float))

    def curves(prefix: str, suffix: str = "") -> list[Curve]:
        keys = [key for key in flat[0] if key.startswith(prefix) and key.endswith(suffix)]
        return [
            curve(k.removeprefix(prefix).removesuffix(suffix), [row[k] for row in flat])
            for k in keys[:_MOST_LINES]
        ]

    if np.isfinite(result.least):
        names = list(dict.fromkeys(name for point in profile.curve for name in point.rivals))[
            :_MOST_LINES
        ]
        least = np.array([point.least for point in profile.curve])
        rivals = np.array(
            [[p.rivals.get(name) for p in profile.curve] for name in names], dtype=float
        )
        # A rival is followed only while it is near enough to leave the crossings visible.
        shown = np.where(rivals <= least.max() + (np.ptp(least) or np.inf), rivals, np.nan)
        lines = [
            curve(name, result.signed(row))
            for name, row in zip(names, shown, strict=True)
            if np.isfinite(row).any()
        ]
        if not lines or "evsi" in flat[0]:
            lines.append(curve("optimal", result.signed(least)))
        yield Chart(
            phrases.sentence(phrases.expected(result)),
            profile.name,
            phrases.axis(result),
            lines,
            bands,
            marks,
        )
    if chances := curves("probability_best."):
        yield Chart(
            "The chance that each action is best", profile.name, "probability", chances, marks=marks
        )
        evpi = curve("EVPI", [row["evpi"] for row in flat])
        yield Chart("The value of perfect information", profile.name, "EVPI", [evpi], marks=marks)
    if places := curves("estimates.", ".estimate") or curves("point."):
        yield Chart("The answer", profile.name, "estimate or point", places)
