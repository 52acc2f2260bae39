"""Dominance, extended dominance, and incremental cost-effectiveness ratios (ICERs)."""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from bayesdec_cli.core.arrays import Number
from bayesdec_cli.core.result import CostAndEffect, Status

_ROUNDING = 1e-13  # of the largest cost, or of the largest effect


class _Point(NamedTuple):
    cost: Number
    effect: Number


def frontier(costs: Mapping[str, Number], effects: Mapping[str, Number]) -> list[CostAndEffect]:
    """By rising cost. Actions with the same cost and effect share their status and their ICER."""
    slack = _Point(_rounding_in(costs), _rounding_in(effects))
    cost, effect = _merged(costs, slack.cost), _merged(effects, slack.effect)
    points = {action: _Point(cost[action], effect[action]) for action in costs}
    actions = sorted(points, key=lambda action: (cost[action], -effect[action]))

    status: dict[_Point, Status] = {}
    efficient: list[_Point] = []
    for point in dict.fromkeys(points[action] for action in actions):
        if efficient and point.effect <= efficient[-1].effect:
            status[point] = "dominated"
            continue
        while len(efficient) > 1 and _is_above(efficient[-1], efficient[-2], point, slack):
            status[efficient.pop()] = "extendedly dominated"
        status[point] = "efficient"
        efficient.append(point)

    icers = {b: (b.cost - a.cost) / (b.effect - a.effect) for a, b in pairwise(efficient)}
    return [
        CostAndEffect(
            action=action,
            cost=cost[action],
            effect=effect[action],
            status=status[points[action]],
            icer=icers.get(points[action]),
        )
        for action in actions
    ]


def _is_above(point: _Point, cheaper: _Point, dearer: _Point, slack: _Point) -> bool:
    """Whether a mix of the other two gives the same effect for less."""
    icer = (dearer.cost - cheaper.cost) / (dearer.effect - cheaper.effect)
    mixed_cost = cheaper.cost + icer * (point.effect - cheaper.effect)
    return point.cost - mixed_cost > slack.cost + icer * slack.effect


def _rounding_in(values: Mapping[str, Number]) -> Number:
    floats = (abs(value) for value in values.values() if isinstance(value, float))
    return _ROUNDING * max(floats, default=0) or 0  # A whole 0 leaves fractions as they are.


def _merged(values: Mapping[str, Number], slack: Number) -> dict[str, Number]:
    """Values that differ only by rounding are made equal."""
    merged = dict(values)
    for lower, higher in pairwise(sorted(values, key=values.__getitem__)):
        if values[higher] - merged[lower] <= slack:
            merged[higher] = merged[lower]
    return merged
