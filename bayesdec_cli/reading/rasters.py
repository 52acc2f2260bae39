"""Values over a map's grid: rasters, and patches of terrain."""

from contextlib import suppress

import numpy as np

from bayesdec_cli import limits
from bayesdec_cli.errors import BayesdecError
from bayesdec_cli.model.arrays import Array
from bayesdec_cli.model.search import Axis
from bayesdec_cli.reading.coordinates import read_span
from bayesdec_cli.reading.layout import matrix_cells
from bayesdec_cli.reading.matrix_files import resolve
from bayesdec_cli.reading.nodes import Mapping, Matrix, Node, Scalar
from bayesdec_cli.reading.scope import Scope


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
        hint = (
            "; it would fit transposed" if (width, height) == (len(y.points), len(x.points)) else ""
        )
        for part, names in (("row", grid.column_names), ("column", grid.row_names)):
            if names:
                hint += f"; its first {part} is not all numbers, so was taken for names"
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
