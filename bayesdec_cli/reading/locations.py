"""`location`: draws, a raster or a distribution, each as weighted points."""

import numpy as np

from bayesdec_cli import limits
from bayesdec_cli.model.search import Axis, Positions
from bayesdec_cli.model.simulation import Rectangle, Simulation
from bayesdec_cli.reading.coordinates import read_span
from bayesdec_cli.reading.distributions import read_distribution
from bayesdec_cli.reading.matrix_files import resolve_array
from bayesdec_cli.reading.nodes import Mapping, Matrix, Node, Scalar
from bayesdec_cli.reading.rasters import read_raster
from bayesdec_cli.reading.scope import Scope

# The keys that may stand beside each source.
SOURCES = {
    "draws": ("weights", "within"),
    "grid": ("first_row", "within"),
    "normal": ("within", "samples", "seed"),
    "mixture": ("within", "samples", "seed"),
}
_SAMPLES = 1 << 19


def read_location(node: Node, scope: Scope, x: Axis, y: Axis) -> Positions:
    every_key = dict.fromkeys(key for source, keys in SOURCES.items() for key in (source, *keys))
    source = node.one_of("'location'", node.fields("'location'", (), every_key), *SOURCES)
    fields = node.fields("'location'", [source], SOURCES[source])
    spans = fields["within"].fields("'within'", (), ["x", "y"]) if "within" in fields else {}
    within = Rectangle(read_span(spans.get("x"), scope), read_span(spans.get("y"), scope))
    if source == "draws":
        found = _read_draws(fields["draws"], fields.get("weights"), scope)
    elif source == "grid":
        weights = read_raster(node, fields, scope, x, y)
        if not weights.any():
            raise fields["grid"].error("every value of this raster is 0")
        rows, columns = np.nonzero(weights)
        found = Positions(
            "raster", x.points[columns], y.points[rows], weights[rows, columns] / weights.max()
        )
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
    if (share := np.average(on_map, weights=found.weights)) < 0.5:
        scope.note(
            node, f"{1 - share:.0%} of this belief lies off the map; check the units and axes"
        )
    return found


def _read_draws(node: Node, weights: Node | None, scope: Scope) -> Positions:
    from bayesdec_cli.reading.draws import JoinedDraws

    if isinstance(array := resolve_array(node, scope), Matrix):
        if array.values.shape[1:] != (2,):
            raise node.error(f"an array of draws needs two columns, not shape {array.values.shape}")
        pairs = zip("xy", array.values.T, strict=True)
        node = Mapping(
            [(Scalar(k, node.place), Matrix(v, node.place)) for k, v in pairs], node.place
        )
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
    numbers = parts, within, samples, seed
    return scope.files.once("location", Simulation(blend, within, samples, seed).positions, numbers)
