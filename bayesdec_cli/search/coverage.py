"""The share of the weight that lies inside an area around each grid point, exactly.

Each draw is inside the area of every grid point in the same area around itself. So it adds its
weight where that patch begins and takes it away where it ends, and running sums do the rest.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.progress import tracked
from bayesdec_cli.search.problem import Area, Axis, Positions

Run = tuple[Array, Array]

_CHUNK = 1 << 15
_MOST_TURNED_CELLS = 16_000_000
_ROUNDING = 4e-16  # relative, of the ratio of two steps


def coverage(area: Area, belief: Positions, x: Axis, y: Axis) -> Array:
    # Whole-number weights add and cancel without rounding, so that what is covered in full is 1.
    weights = None if belief.weights is None else np.rint(belief.shares * 2.0**50)
    total = len(belief.x) if weights is None else weights.sum()
    dx, dy = belief.x - x.points[0], belief.y - y.points[0]
    width, height, reach = len(x.points), len(y.points), area.radius
    if area.shape == "square":
        down, across = _run(dy, reach, y.step, height), _run(dx, reach, x.step, width)
        return _boxes(down, across, weights, height, width) / total
    rows, columns = min(height, 2 * reach / y.step + 1), min(width, 2 * reach / x.step + 1)
    if area.shape == "diamond":
        ratio = Fraction(x.step / y.step).limit_denominator(64)
        side = (width - 1) * ratio.numerator + (height - 1) * ratio.denominator + 1
        cheap = side**2 < min(_MOST_TURNED_CELLS, len(dx) * min(rows, columns))
        if cheap and abs(ratio * y.step / x.step - 1) < _ROUNDING:
            # Turned by 45 degrees, a diamond is a square, on a lattice that holds both steps.
            i = np.arange(width) * ratio.numerator
            j = np.arange(height)[:, None] * ratio.denominator
            unit, top = x.step / ratio.numerator, j.max()
            down = _run(dx + dy, reach, unit, side)
            across = _run(dx - dy + top * unit, reach, unit, side)
            turned = _boxes(down, across, weights, side, side)
            return np.asarray(turned[i + j, i - j + top] / total)
    if columns < rows:
        return _spans(area, dy, dx, weights, y, x).T / total
    return _spans(area, dx, dy, weights, x, y) / total


def _run(centres: Array, reach: float, step: float, count: int) -> Run:
    """The first grid index within reach of each centre, and the one past the last."""
    first, last = np.ceil((centres - reach) / step), np.floor((centres + reach) / step) + 1
    return np.clip(first, 0, count).astype(np.intp), np.clip(last, 0, count).astype(np.intp)


def _boxes(rows: Run, columns: Run, weights: Array | None, height: int, width: int) -> Array:
    masses = 1 if weights is None else weights
    changes = np.zeros((height + 1) * (width + 1))
    for down, row in zip((1.0, -1.0), rows, strict=True):
        for across, column in zip((1.0, -1.0), columns, strict=True):
            np.add.at(changes, row * (width + 1) + column, down * across * masses)
    table = changes.reshape(height + 1, width + 1)
    return np.asarray(table.cumsum(axis=0, out=table).cumsum(axis=1, out=table)[:-1, :-1])


def _spans(area: Area, dx: Array, dy: Array, weights: Array | None, x: Axis, y: Axis) -> Array:
    """Row by row: in each, a draw's patch is one run of columns."""
    width, reach = len(x.points), area.radius / x.step
    order = np.argsort(dy)
    # In columns, and one more, so that truncation gives the column past the one at or before.
    across, down = dx[order] / x.step + 1, dy[order] / x.step
    weights = None if weights is None else weights[order]

    def row(level: float) -> Array:
        changes = np.zeros(width + 1)
        first = np.searchsorted(down, level - reach)
        last = np.searchsorted(down, level + reach, "right")
        for start in range(first, last, _CHUNK):
            part = slice(start, min(start + _CHUNK, last))
            half = down[part] - level
            if area.shape == "circle":
                np.subtract(reach * reach, np.square(half, out=half), out=half)
                np.sqrt(np.abs(half, out=half), out=half)
            else:
                half = np.maximum(reach - abs(half), 0)
            masses = None if weights is None else weights[part]
            for sign, edge in ((1, across[part] - half), (-1, across[part] + half)):
                columns = edge.clip(0, width, out=edge).astype(np.intp)
                changes += sign * np.bincount(columns, masses, width + 1)
        return changes.cumsum()[:-1]

    levels = (y.points - y.points[0]) / x.step
    pool = ThreadPoolExecutor(min(4, os.cpu_count() or 1) if len(dx) > _CHUNK else 1)
    try:
        return np.array(list(tracked(pool.map(row, levels), "Sweeping the map", len(levels))))
    finally:
        pool.shutdown(cancel_futures=True)
