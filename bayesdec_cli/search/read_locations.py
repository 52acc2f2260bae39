"""What has coordinates: the `map`, its `terrain`, and the `location` as weighted points."""

import math
from contextlib import suppress
from fractions import Fraction
from functools import partial

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.effort import Effort, effort
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.distributions.read import read_distribution
from bayesdec_cli.files.layout import matrix_cells
from bayesdec_cli.files.matrix_files import resolve, resolve_array
from bayesdec_cli.files.nodes import Mapping, Matrix, Node, Scalar
from bayesdec_cli.files.scope import Scope
from bayesdec_cli.search.problem import Axis, Positions
from bayesdec_cli.search.simulation import Rectangle, Simulation

# The keys that may stand beside each source.
SOURCES = {
    "draws": ("weights", "within"),
    "grid": ("first_row", "within"),
    "normal": ("within", "samples", "seed"),
    "mixture": ("within", "samples", "seed"),
}
_SAMPLES = 1 << 19
_ROUGH_CUT = 8
_STEP_SLACK = Fraction(1, 10**9)  # of a step, by which a range may miss a grid point


def read_map(node: Node, scope: Scope) -> tuple[Axis, Axis]:
    fields = node.fields("'map'", ["x", "y"])
    x, y = (_read_range(fields[name], name, scope) for name in "xy")
    (*_, width), (*_, height) = x, y
    with node.blamed():
        what = "this grid, for want of a larger 'step', has {} points"
        limits.refuse_above(limits.GRID_POINTS, width * height, what)
    return _axis(*x), _axis(*y)


def _read_range(node: Node, name: str, scope: Scope) -> tuple[Fraction, Fraction, int]:
    fields = node.fields(f"the map's {name}", ["from", "to"], ["step"])
    start, stop = (Fraction(repr(_coordinate(fields[key], scope))) for key in ("from", "to"))
    step = Fraction(repr(scope.positive(fields["step"], "'step'")) if "step" in fields else 1)
    if stop < start:
        raise fields["to"].error(f"'to' cannot be below 'from', which is {float(start):.12g}")
    if step * 10**12 < max(abs(start), abs(stop)):
        raise node.error("this 'step' is too small to tell points so far from 0 apart")
    steps = math.floor((stop - start) / step + _STEP_SLACK)
    last = start + steps * step
    if stop - last > step * _STEP_SLACK:
        scope.note(node, f"the steps do not land on 'to', so the last {name} is {float(last):.12g}")
    return start, step, steps + 1


def _axis(start: Fraction, step: Fraction, count: int) -> Axis:
    # Whole numbers over one denominator, so that three steps of 0.1 are 0.3.
    scale = math.lcm(start.denominator, step.denominator)
    scale = scale if scale < 10**15 else 1
    points = (float(start * scale) + float(step * scale) * np.arange(count)) / scale
    return Axis(points, float(step))


def _coordinate(node: Node, scope: Scope) -> float:
    return scope.real(node, "a coordinate", least=-limits.MAGNITUDE, most=limits.MAGNITUDE)


def read_pair(node: Node, what: str, scope: Scope) -> tuple[float, float]:
    items = node.as_list(what)
    if len(items) != 2:
        raise node.error(f"{what} must be two numbers, not {len(items)}")
    return _coordinate(items[0], scope), _coordinate(items[1], scope)


def _read_span(node: Node | None, scope: Scope) -> tuple[float, float]:
    """`[low, high]`, or everything if it is left out."""
    if node is None:
        return -math.inf, math.inf
    low, high = read_pair(node, "a range", scope)
    if low > high:
        raise node.error(f"a range runs from low to high, so write [{high:g}, {low:g}]")
    return low, high


def read_location(node: Node, scope: Scope, x: Axis, y: Axis) -> Positions:
    every_key = dict.fromkeys(key for source, keys in SOURCES.items() for key in (source, *keys))
    source = node.one_of("'location'", node.fields("'location'", (), every_key), *SOURCES)
    fields = node.fields("'location'", [source], SOURCES[source])
    spans = fields["within"].fields("'within'", (), ["x", "y"]) if "within" in fields else {}
    within = Rectangle(_read_span(spans.get("x"), scope), _read_span(spans.get("y"), scope))
    if source == "draws":
        found = _read_draws(fields["draws"], fields.get("weights"), scope)
    elif source == "grid":
        weights = _read_raster(node, fields, scope, x, y)
        if not weights.any():
            raise fields["grid"].error("every value of this raster is 0")
        rows, columns = np.nonzero(weights)
        heights = weights[rows, columns] / weights.max()
        found = Positions("raster", x.points[columns], y.points[rows], heights)
    else:
        found = _read_simulation(node, fields, scope, within)
    if "within" in fields and source in ("draws", "grid"):
        kept = within.holds(found.x, found.y)
        masses = None if found.weights is None else found.weights[kept]
        chains = None if found.chains is None else found.chains[kept]
        found = found._replace(x=found.x[kept], y=found.y[kept], weights=masses, chains=chains)
    if not found.masses.any():
        raise fields["within"].error("no draws fall inside 'within'; widen it, or move the belief")
    on_map = x.holds(found.x) & y.holds(found.y)
    if (off := np.average(~on_map, weights=found.weights)) > 0.5:
        scope.note(node, f"{off:.0%} of this belief lies off the map; check the units and axes")
    return found


def _read_draws(node: Node, weights: Node | None, scope: Scope) -> Positions:
    from bayesdec_cli.draws.joined import JoinedDraws

    if isinstance(array := resolve_array(node, scope), Matrix):
        if array.values.shape[1:] != (2,):
            raise node.error(f"an array of draws needs two columns, not shape {array.values.shape}")
        pairs = zip("xy", array.values.T, strict=True)
        place = node.place
        node = Mapping([(Scalar(name, place), Matrix(each, place)) for name, each in pairs], place)
    source = JoinedDraws(node, weights, scope, wanted=("x", "y"))
    names = [source.column(Scalar(name, node.place)) for name in "xy"]
    draws = source.fetch(names)
    x, y = (draws.columns[name] for name in names)
    return Positions("draws", x, y, draws.weights, draws.chain, draws.divergent)


def _read_simulation(
    node: Node, fields: dict[str, Node], scope: Scope, within: Rectangle
) -> Positions:
    blend = read_distribution(node, scope, SOURCES["normal"])
    if not isinstance(blend, list) or len(blend[0][1].mean) != 2:
        raise node.error("a location's distribution needs a 'mean' of two numbers: [x, y]")
    samples = _SAMPLES
    if "samples" in fields:
        samples = scope.whole(fields["samples"], "'samples'", least=1, most=limits.SAMPLES)
    seed = scope.whole(fields["seed"], "'seed'", most=limits.COUNT) if "seed" in fields else 0
    parts = [(weight, part.mean.tolist(), part.covariance.tolist()) for weight, part in blend]
    # The first sample serves while it can. One that sensitivity must draw afresh is smaller.
    numbers = parts, within, samples, seed
    is_moved = numbers != scope.files.once("first location", lambda: numbers)
    is_rough = is_moved and effort.get() is not Effort.FULL and "samples" not in fields
    samples //= _ROUGH_CUT if is_rough else 1
    simulate = partial(Positions.simulated, Simulation(blend, within, samples, seed))
    return scope.files.once(("location", is_rough), simulate, numbers)


def _read_raster(node: Node, fields: dict[str, Node], scope: Scope, x: Axis, y: Axis) -> Array:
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
        cells = [[scope.real(cell, "a cell") for cell in row] for row in rows]
        grid = Matrix(np.array(cells), grid.place)
    height, width = np.atleast_2d(grid.values).shape
    if (height, width) != (needed := (len(y.points), len(x.points))):
        hint = "; it would fit transposed" if (width, height) == needed else ""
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
        return _read_raster(node, node.fields("a raster", ["grid"], ["first_row"]), scope, x, y)
    terrain = np.ones((len(y.points), len(x.points)))
    for patch in node.as_list("'terrain'") if node else ():
        fields = patch.fields("a patch of terrain", ["cost"], ["name", "x", "y"])
        inside = []
        for name, axis in (("y", y), ("x", x)):
            low, high = _read_span(fields.get(name), scope)
            slack = axis.step * float(_STEP_SLACK)
            inside.append((low - slack <= axis.points) & (axis.points <= high + slack))
        cost = scope.real(fields["cost"], "'cost'", least=0, most=limits.MAGNITUDE)
        terrain[np.ix_(*inside)] = cost
        if not all(each.any() for each in inside):
            scope.note(patch, "this patch covers no point of the grid")
    return terrain
