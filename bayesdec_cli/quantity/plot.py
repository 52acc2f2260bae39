"""Plots for quantity problems."""

from collections.abc import Iterator, Mapping

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.distributions.belief import Belief
from bayesdec_cli.distributions.distribution import Distribution
from bayesdec_cli.distributions.plot import abscissas, bulk
from bayesdec_cli.distributions.points import Points
from bayesdec_cli.output import phrases
from bayesdec_cli.output.numbers import DIGITS, position
from bayesdec_cli.output.panels import Chart, Curve, Mark, PercentAxis, Style, figures
from bayesdec_cli.output.phrases import some
from bayesdec_cli.quantity.actions import ActionsSolution
from bayesdec_cli.quantity.data import Flat
from bayesdec_cli.quantity.problem import Unknown
from bayesdec_cli.quantity.solve import sample
from bayesdec_cli.quantity.summaries import spread

_MOST_PANELS = 4
_MOST_ACTIONS = 8
_MOST_MEANS = 4
_MOST_DRAWS = 200_000


def belief_charts(
    beliefs: Mapping[str, Belief],
    unknowns: Mapping[str, Unknown],
    estimates: Mapping[str, float] = {},
) -> Iterator[Chart]:
    shown = list(beliefs)[:_MOST_PANELS]
    for name in shown:
        belief = beliefs[name]
        median = float(belief.quantile(0.5))
        places = {"mode": belief.mode.value, "median": median, "mean": belief.mean}
        if name in estimates:
            places["estimate"] = estimates[name]
        curves = list(_curves(belief, unknowns.get(name)))
        title = f"The belief about {name}"
        if name == shown[0] and len(beliefs) > len(shown):
            title += f" ({some(shown, len(beliefs), 'unknown')}; 'estimate' picks others)"
        label = "probability" if belief.discrete else "density"
        yield Chart(title, name, label, curves, marks=_marks(places, belief, curves[0].x))


def _marks(places: dict[str, float], belief: Belief, x: Array) -> list[Mark]:
    """Those that coincide share a mark."""
    shared: dict[str, list[str]] = {}
    for label, place in places.items():
        if x[0] - np.ptp(x) / 100 <= place <= x[-1] + np.ptp(x) / 100:
            shared.setdefault(position(place, spread(belief)), []).append(label)
    return [
        Mark(f"{' = '.join(labels)} {text}", places[labels[0]]) for text, labels in shared.items()
    ]


def _curves(belief: Belief, unknown: Unknown | None) -> Iterator[Curve]:
    if unknown is None and isinstance(belief, Distribution):
        unknown = Unknown(belief, None)
    if unknown is None:
        assert isinstance(belief, Points)
        low, high = belief.quantile([0.001, 0.999])
        held = (low <= belief.values) & (belief.values <= high)
        if belief.discrete and belief.weights is not None:
            yield Curve("belief", belief.values[held], belief.weights[held], "points")
        else:
            yield _histogram("draws", belief, low, high)
        return
    prior, data = unknown
    distribution = belief if isinstance(belief, Distribution) else None
    low, high = bulk([distribution]) if distribution else belief.quantile([1e-4, 1 - 1e-4])
    others = [prior, data.likelihood] if data and not isinstance(prior, Flat) else []
    # A vague prior is cut short, or the posterior would be a sliver.
    wide, reach = bulk(others or [distribution or prior]), 3 * (high - low)
    low, high = max(min(low, wide[0]), low - reach), min(max(high, wide[1]), high + reach)
    x = abscissas([distribution or prior], low, high)
    style: Style = "points" if belief.discrete else "line"
    if isinstance(belief, Distribution):
        yield Curve("posterior" if data else "belief", x, np.exp(belief.log_density(x)), style)
    else:
        yield Curve("posterior", x, np.array([belief.within(each, 0) for each in x]), style)
    # Dashed, since under a vague prior the likelihood lies on top of the posterior.
    for label, each in zip(("prior", "likelihood"), others, strict=False):
        yield Curve(label, x, np.exp(each.log_density(x)), "dashed")


def _histogram(label: str, points: Points, low: float, high: float) -> Curve:
    pad = (high - low) / 20 or max(abs(low) / 20, 0.5)
    bins = int(np.clip(2 * len(points.values) ** (1 / 3), 8, 80))
    ends = low - pad, high + pad
    heights, edges = np.histogram(points.values, bins, ends, weights=points.weights)
    total = len(points.values) if points.weights is None else points.weights.sum()
    return Curve(label, edges[:-1] + np.diff(edges) / 2, heights / total / np.diff(edges))


def losses_chart(solution: ActionsSolution) -> Chart:
    """As cumulative curves, since an action whose loss is certain has no density."""
    actions, points = solution.actions, sample(solution.loss, solution.belief)
    points = points.rows(slice(None, None, 1 + points.size // _MOST_DRAWS))
    losses = solution.measure.sign * solution.loss.at(points)
    shown = phrases.leading(solution.gaps, _MOST_ACTIONS)
    levels = np.linspace(0.002, 0.998, 400)
    curves = [
        Curve(actions[a], Points(losses[a], points.weights).quantile(levels), levels) for a in shown
    ]
    marked = phrases.leading(solution.gaps, _MOST_MEANS)
    means, key = solution.losses[marked], solution.measure.word
    axis = phrases.axis(solution.measure, key)
    marks = [
        Mark(f"mean of {actions[a]}: {text}", mean)
        for a, mean, text in zip(marked, means, figures(axis, means, DIGITS), strict=True)
    ]
    title = f"The {key} of {some(shown, len(actions), 'action')}"
    title += f", with the means of the best {len(marked)}" * (len(marked) < len(actions))
    return Chart(title, axis, PercentAxis("chance of this or less"), curves, marks=marks)
