"""What it costs to search at each grid point, and which points the budget allows."""

import math

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.search.problem import SearchProblem, place

_BUDGET_SLACK = 1e-12  # relative
_NEGLIGIBLE_COST = 1e-200
_VAST_COST = 1e6  # times the least


def search_costs(problem: SearchProblem) -> tuple[Array, Array]:
    """The cost at each grid point, and whether it is allowed."""
    if not (budget := problem.budget):
        return problem.terrain, np.ones(problem.terrain.shape, dtype=bool)
    costs = _square_costs(problem.terrain, budget.square)
    allowed = costs <= budget.limit * (1 + _BUDGET_SLACK)
    if not allowed.any():
        cheapest = place(*problem.grid_point(int(costs.argmin())))
        raise problem.error(
            f"no point is within the budget of {budget.limit:.12g}; the cheapest, at {cheapest}, "
            f"costs {costs.min():.12g}",
            *("budget", "limit"),
        )
    return costs, allowed


def _square_costs(terrain: Array, square: int) -> Array:
    """The total of the square of cells around each grid point."""
    # In one running sum, a vast cost that marks a cell as impassable would swamp the others.
    terrain = np.where(terrain < _NEGLIGIBLE_COST, 0, terrain)
    vast = terrain > _VAST_COST * terrain.min(initial=math.inf, where=terrain > 0)
    if vast.any():
        touched = _sums(vast.astype(float), square) > 0
        ordinary = _square_costs(terrain * ~vast, square)
        return ordinary + touched * _square_costs(terrain * vast, square)
    # Digits that only the running sums put there are dropped, so that ten times 0.1 is within 1.
    greatest_sum = terrain.max() * max(terrain.shape) * min(square, max(terrain.shape))
    return np.round(_sums(terrain, square), 14 - math.ceil(math.log10(greatest_sum or 1)))


def _sums(values: Array, square: int) -> Array:
    """A summed-area table, taken an axis at a time. The square is clipped at the map's edges."""
    for _ in range(2):
        running = np.vstack([np.zeros(values.shape[1]), values.cumsum(axis=0)])
        centres = np.arange(len(values))
        first = np.maximum(centres - square // 2, 0)
        last = np.minimum(centres + square // 2 + 1, len(values))
        values = (running[last] - running[first]).T
    return values
