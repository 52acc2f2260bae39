"""What it costs to search the square of cells around each grid point."""

import math

import numpy as np

from bayesdec_cli.core.arrays import Array


def square_costs(terrain: Array, square: int) -> Array:
    # In one running sum, a vast cost that marks a cell as impassable would swamp the others.
    terrain = np.where(terrain < 1e-200, 0, terrain)
    vast = terrain > 1e6 * terrain.min(initial=math.inf, where=terrain > 0)
    if vast.any():
        touched = _sums(vast.astype(float), square) > 0
        return square_costs(terrain * ~vast, square) + touched * square_costs(
            terrain * vast, square
        )
    # Digits that only the running sums put there are dropped, so that ten times 0.1 is within 1.
    digits = 14 - math.ceil(
        math.log10(terrain.max() * max(terrain.shape) * min(square, max(terrain.shape)) or 1)
    )
    return np.round(_sums(terrain, square), digits)


def _sums(values: Array, square: int) -> Array:
    """A summed-area table, taken an axis at a time. The square is clipped at the map's edges."""
    for _ in range(2):
        running = np.vstack([np.zeros(values.shape[1]), values.cumsum(axis=0)])
        centres = np.arange(len(values))
        first, last = (
            np.clip(centres + offset, 0, len(values))
            for offset in (-(square // 2), square // 2 + 1)
        )
        values = (running[last] - running[first]).T
    return values
