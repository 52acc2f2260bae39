"""The share of the weight that lies inside an area around each grid point, exactly.

Each draw is inside the area of every grid point in the same area around itself. So it adds its
weight where that patch begins and takes it away where it ends, and running sums do the rest.
"""

import math
import os
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.progress import tracked
from bayesdec_cli.search.problem import Area, Axis, Positions

Run = tuple[Array, Array]

_CHUNK = 1 << 17  # long enough for threads to seldom wait on each other
_MOST_TURNED_CELLS = 16_000_000
_CAPS = 1 - math.sqrt(0.5)  # of a circle's rows: those that miss the largest square inside it
_SQUARE_COST = 12  # in rows
_ROUNDING = 4e-16  # relative, of the ratio of two steps


def coverage(area: Area, belief: Positions, x: Axis, y: Axis) -> Array:
    # Whole-number weights add and cancel without rounding, so that what is covered in full is 1.
    weights = None if belief.weights is None else np.rint(belief.shares * 2.0**50)
    total = len(belief.x) if weights is None else weights.sum()
    dx, dy = belief.x - x.points[0], belief.y - y.points[0]
    width, height, reach = len(x.points), len(y.points), area.radius
    if area.shape == "square":
        return _squares(reach, dx, dy, weights, x, y) / total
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
    if area.shape == "circle" and _CAPS * (rows + columns) + _SQUARE_COST < min(rows, columns):
        # A circle is a square and four caps, which are shallow if each is swept from its flat side.
        inner = reach * math.sqrt(0.5)
        found = _squares(inner, dx, dy, weights, x, y) + _spans(area, dx, dy, weights, x, y, inner)
        return np.asarray((found + _spans(area, dy, dx, weights, y, x, inner).T) / total)
    if columns < rows:
        return _spans(area, dy, dx, weights, y, x).T / total
    return _spans(area, dx, dy, weights, x, y) / total


def _run(centres: Array, reach: float, step: float, count: int) -> Run:
    """The first grid index within reach of each centre, and the one past the last."""
    first, last = np.ceil((centres - reach) / step), np.floor((centres + reach) / step) + 1
    return np.clip(first, 0, count).astype(np.intp), np.clip(last, 0, count).astype(np.intp)


def _squares(reach: float, dx: Array, dy: Array, weights: Array | None, x: Axis, y: Axis) -> Array:
    width, height = len(x.points), len(y.points)
    down, across = _run(dy, reach, y.step, height), _run(dx, reach, x.step, width)
    return _boxes(down, across, weights, height, width)


def _boxes(rows: Run, columns: Run, weights: Array | None, height: int, width: int) -> Array:
    masses = 1 if weights is None else weights
    changes = np.zeros((height + 1) * (width + 1))
    for down, row in zip((1.0, -1.0), rows, strict=True):
        for across, column in zip((1.0, -1.0), columns, strict=True):
            np.add.at(changes, row * (width + 1) + column, down * across * masses)
    table = changes.reshape(height + 1, width + 1)
    return np.asarray(table.cumsum(axis=0, out=table).cumsum(axis=1, out=table)[:-1, :-1])


def _spans(
    area: Area, dx: Array, dy: Array, weights: Array | None, x: Axis, y: Axis, inner: float = 0
) -> Array:
    """Row by row: in each, a draw's patch is one run of columns.

    Rows within `inner` of a draw, if that is given, are left out.
    """
    width, reach = len(x.points), area.radius / x.step
    order = np.argsort(dy)
    # In columns, and one more, so that truncation gives the column past the one at or before.
    across, dy = dx[order] / x.step + 1, dy[order]
    down = dy / x.step
    # By the same rounding as a square's, so that no row is counted twice or not at all.
    begins, ends = _run(dy, inner, y.step, len(y.points))
    weights = None if weights is None else weights[order]

    def row(index: int, level: float) -> Array:
        changes = np.zeros(width + 1)
        first = np.searchsorted(down, level - reach)
        last = np.searchsorted(down, level + reach, "right")
        runs = [(first, last)]
        if inner:
            below, above = (np.searchsorted(each, index, "right") for each in (ends, begins))
            runs = [(first, below), (above, last)]
        for part in (slice(i, min(i + _CHUNK, b)) for a, b in runs for i in range(a, b, _CHUNK)):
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
        rows = pool.map(row, range(len(levels)), levels)
        return np.array(list(tracked(rows, "Sweeping the map", len(levels))))
    finally:
        pool.shutdown(cancel_futures=True)
