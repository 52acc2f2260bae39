"""Values over a map's grid: its axes, rasters, and patches of terrain."""

import math
from contextlib import suppress
from fractions import Fraction

import numpy as np

from bayesdec_cli import limits
from bayesdec_cli.errors import BayesdecError
from bayesdec_cli.model.arrays import Array
from bayesdec_cli.model.search import Axis
from bayesdec_cli.reading.layout import matrix_cells
from bayesdec_cli.reading.matrix_files import resolve
from bayesdec_cli.reading.nodes import Mapping, Matrix, Node, Scalar
from bayesdec_cli.reading.scope import Scope


def read_map(node: Node, scope: Scope) -> tuple[Axis, Axis]:
    fields = node.fields("'map'", ["x", "y"])
    x, y = (_read_range(fields[name], name, scope) for name in "xy")
    with node.blamed():
        what = "this grid, for want of a larger 'step', has {} points"
        limits.refuse_above(limits.GRID_POINTS, x[2] * y[2], what)
    return _axis(*x), _axis(*y)


def _read_range(node: Node, name: str, scope: Scope) -> tuple[Fraction, Fraction, int]:
    fields = node.fields(f"the map's {name}", ["from", "to"], ["step"])
    start, stop = (Fraction(repr(coordinate(fields[key], scope))) for key in ("from", "to"))
    step = (
        Fraction(repr(scope.positive(fields["step"], "'step'")))
        if "step" in fields
        else Fraction(1)
    )
    if stop < start:
        raise fields["to"].error(f"'to' cannot be below 'from', which is {float(start):.12g}")
    if step * 10**12 < max(abs(start), abs(stop)):
        raise node.error("this 'step' is too small to tell points so far from 0 apart")
    steps = math.floor((stop - start) / step + Fraction(1, 10**9))
    if stop - start - steps * step > step / 10**9:
        scope.note(
            node,
            f"the steps do not land on 'to', so the last {name} is "
            f"{float(start + steps * step):.12g}",
        )
    return start, step, steps + 1


def _axis(start: Fraction, step: Fraction, count: int) -> Axis:
    # Whole numbers over one denominator, so that three steps of 0.1 are 0.3.
    scale = math.lcm(start.denominator, step.denominator)
    scale = scale if scale < 10**15 else 1
    return Axis(
        (float(start * scale) + float(step * scale) * np.arange(count)) / scale, float(step)
    )


def coordinate(node: Node, scope: Scope) -> float:
    return scope.real(node, "a coordinate", least=-limits.MAGNITUDE, most=limits.MAGNITUDE)


def read_pair(node: Node, what: str, scope: Scope) -> tuple[float, float]:
    items = node.as_list(what)
    if len(items) != 2:
        raise node.error(f"{what} must be two numbers, not {len(items)}")
    return coordinate(items[0], scope), coordinate(items[1], scope)


def read_span(node: Node | None, scope: Scope) -> tuple[float, float]:
    """`[low, high]`, or everything if it is left out."""
    if node is None:
        return -math.inf, math.inf
    low, high = read_pair(node, "a range", scope)
    if low > high:
        raise node.error(f"a range runs from low to high, so write [{high:g}, {low:g}]")
    return low, high


def read_raster(node: Node, fields: dict[str, Node], scope: Scope, x: Axis, y: Axis) -> Array:
    if "first_row" not in fields:
        raise node.error(
            "a raster needs 'first_row: top' if its first row is the highest y, as in a picture, "
            "or 'first_row: bottom' if it is the lowest"
        )
    top = fields["first_row"].choice("side", ("top", "bottom")) == "top"
    grid = resolve(fields["grid"], scope)
    if isinstance(grid, Scalar):
        raise grid.error("'grid' must name a .csv or .npy file, or be a list of rows")
    if not isinstance(grid, Matrix):
        rows = [row.as_list("a row") for row in grid.as_list("'grid'")]
        if len(set(map(len, rows))) > 1:
            raise grid.error("the rows of this raster are not all of one length")
        grid = Matrix(
            np.array([[scope.real(c, "a cell") for c in row] for row in rows]), grid.place
        )
    height, width = np.atleast_2d(grid.values).shape
    if (height, width) != (len(y.points), len(x.points)):
        hint = "; it would fit transposed" * ((width, height) == (len(y.points), len(x.points)))
        for part, names in (("row", grid.column_names), ("column", grid.row_names)):
            hint += f"; its first {part} is not all numbers, so was taken for names" * bool(names)
        raise fields["grid"].error(
            f"this raster has shape {height} by {width}, but the map needs {len(y.points)} rows, "
            f"one for each y, by {len(x.points)} columns{hint}"
        )
    _check_labels(grid.row_names, y.points[::-1] if top else y.points, "change 'first_row'")
    _check_labels(grid.column_names, x.points, "put the lowest x first")
    values = matrix_cells(grid, scope, [*range(height)], [*range(width)], probability=False)[0]
    if values.min() < 0 or values.max() > limits.MAGNITUDE:
        row, column = np.argwhere((values < 0) | (values > limits.MAGNITUDE))[0]
        raise BayesdecError(
            f"row {row + 1}, column {column + 1} is {values[row, column]:g}, but a raster's values "
            f"must be from 0 to {limits.MAGNITUDE:g}",
            grid.location._replace(line=None if grid.lines is None else int(grid.lines[row])),
        )
    return values[::-1] if top else values


def _check_labels(labels: list[Scalar] | None, points: Array, mend: str) -> None:
    """Labels that are the map's coordinates backwards would give a mirror image."""
    with suppress(ValueError):
        values = [float(label.text.replace(",", ".")) for label in labels or ()]
        if labels and len(values) > 1 and np.allclose(values, points[::-1], rtol=1e-12, atol=0):
            raise labels[0].error(
                f"these labels start at {values[0]:g}, but the raster is read as starting at "
                f"{points[0]:g}; {mend}, or remove the labels"
            )


def read_terrain(node: Node | None, scope: Scope, x: Axis, y: Axis) -> Array:
    if isinstance(node, Mapping):
        return read_raster(node, node.fields("a raster", ["grid"], ["first_row"]), scope, x, y)
    terrain = np.ones((len(y.points), len(x.points)))
    for patch in node.as_list("'terrain'") if node else ():
        fields = patch.fields("a patch of terrain", ["cost"], ["name", "x", "y"])
        spans = ((axis, *read_span(fields.get(name), scope)) for name, axis in (("y", y), ("x", x)))
        inside = [
            (low - a.step / 1e9 <= a.points) & (a.points <= high + a.step / 1e9)
            for a, low, high in spans
        ]
        terrain[np.ix_(*inside)] = scope.real(
            fields["cost"], "'cost'", least=0, most=limits.MAGNITUDE
        )
        if not all(each.any() for each in inside):
            scope.note(patch, "this patch covers no point of the grid")
    return terrain
