"""The cost-effectiveness plane. Its origin is the baseline, which is the cheapest action."""

from collections.abc import Iterator

import numpy as np

from bayesdec_cli.core.result import CostAndEffect, Solution
from bayesdec_cli.output import phrases
from bayesdec_cli.output.panels import Curve, Place, Plane
from bayesdec_cli.quantity.actions import Choice
from bayesdec_cli.quantity.solve import sample

_MOST_LABELS = 25
_MOST_CLOUDS = 6
_CLOUD_POINTS = 1000


def plane(solution: Solution, rows: list[CostAndEffect]) -> Plane:
    """The line of the price goes through the best action, so no action lies below it."""
    baseline, chosen = rows[0], solution.as_actions.decision
    ranked = sorted(rows, key=lambda row: (row.action != chosen, row.status != "efficient"))
    places = [
        Place(
            row.action + "*" * (row.action == chosen) if rank < _MOST_LABELS else "",
            float(row.effect - baseline.effect),
            float(row.cost - baseline.cost),
            row.status,
        )
        for rank, row in enumerate(ranked)
    ]
    x, y = np.array(sorted((p.x, p.y) for p in places if p.group == "efficient")).T
    name = solution.problem.price or ""
    price = float(solution.problem.parameters.values[name])
    return Plane(
        "The cost-effectiveness plane (* marks the best)",
        f"extra effect over {baseline.action}",
        phrases.axis(solution.measure, f"extra cost over {baseline.action}"),
        places,
        line=Place(f"{name} = {phrases.money(solution.measure, price)}", *places[0][1:3]),
        slope=price,
        path=Curve("frontier", x, y),
    )


def clouds(
    means: Plane, rows: list[CostAndEffect], free: Solution, far: Solution, price: int
) -> Iterator[Plane]:
    """A panel of its own, since the draws often spread far wider than the means do.

    Each draw is measured from the baseline in the same draw, which takes out what they share.
    """
    if not (isinstance(free, Choice) and isinstance(far, Choice)) or len(rows) < 2:
        return
    if not far.loss.variables:
        return
    points = sample(far.loss, far.belief)
    # One from each equal slice of the weight, so that all count alike. Where it falls in its slice
    # is random, since a fixed stride through quasi-random points draws patterns.
    total = np.cumsum(np.ones(points.size) if points.weights is None else points.weights)
    count = min(points.size, _CLOUD_POINTS)
    shares = (np.arange(count) + np.random.default_rng(0).random(count)) / count
    picked = np.searchsorted(total, shares * total[-1])
    points = points._replace(columns={name: x[picked] for name, x in points.columns.items()})
    costs = free.loss.at(points)
    effects = (costs - far.loss.at(points)) / price

    def net_cost(row: CostAndEffect) -> float:
        return float(row.cost - means.slope * row.effect)

    baseline, shown = free.actions.index(rows[0].action), []
    for row in sorted(rows[1:], key=lambda row: (row.status != "efficient", net_cost(row))):
        action = free.actions.index(row.action)
        extras = effects[action] - effects[baseline], costs[action] - costs[baseline]
        mean = float(row.effect - rows[0].effect), float(row.cost - rows[0].cost)
        shown.append((Curve(row.action, *extras, "points"), Place("", *mean, "mean")))
    curves, places = zip(*shown[:_MOST_CLOUDS], strict=True)
    which = phrases.if_some(curves, len(rows) - 1, "other action")
    yield means._replace(
        title=f"Draws, as differences from {rows[0].action}{which}",
        places=places,
        line=means.line._replace(x=0, y=0),
        path=None,
        clouds=curves,
    )
