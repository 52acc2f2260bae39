"""`location`: draws, a raster or a distribution, each as weighted points."""

import math

import numpy as np

from bayesdec_cli import limits
from bayesdec_cli.model import quasirandom
from bayesdec_cli.model.arrays import Array
from bayesdec_cli.model.families import Normal
from bayesdec_cli.model.gaussians import Blend, Gaussians
from bayesdec_cli.model.mixture import Mixture
from bayesdec_cli.model.search import Axis, Positions
from bayesdec_cli.reading.distributions import read_distribution
from bayesdec_cli.reading.draws import JoinedDraws
from bayesdec_cli.reading.matrix_files import resolve
from bayesdec_cli.reading.nodes import Mapping, Matrix, Node, Scalar
from bayesdec_cli.reading.rasters import read_raster, read_span
from bayesdec_cli.reading.scope import Scope

# The keys that may stand beside each source.
SOURCES = {
    "draws": ("weights", "within"),
    "grid": ("first_row", "within"),
    "normal": ("within", "samples", "seed"),
    "mixture": ("within", "samples", "seed"),
}
_SAMPLES = 1 << 19


class _Within:
    def __init__(self, node: Node | None, scope: Scope) -> None:
        fields = node.fields("'within'", (), ["x", "y"]) if node else {}
        self.x, self.y = (read_span(fields.get(name), scope) for name in "xy")

    def __call__(self, x: Array, y: Array) -> Array:
        return np.asarray((self.x[0] <= x) & (x <= self.x[1]) & (self.y[0] <= y) & (y <= self.y[1]))


def read_location(node: Node, scope: Scope, x: Axis, y: Axis) -> Positions:
    every_key = dict.fromkeys(key for source, keys in SOURCES.items() for key in (source, *keys))
    source = node.one_of("'location'", node.fields("'location'", (), every_key), *SOURCES)
    fields = node.fields("'location'", [source], SOURCES[source])
    within = _Within(fields.get("within"), scope)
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
        kept = within(found.x, found.y)
        masses = None if found.weights is None else found.weights[kept]
        found = found._replace(x=found.x[kept], y=found.y[kept], weights=masses)
    if not found.masses.any():
        raise fields["within"].error("no draws fall inside 'within'; widen it, or move the belief")
    on_map = x.holds(found.x) & y.holds(found.y)
    if (share := np.average(on_map, weights=found.weights)) < 0.5:
        scope.note(
            node, f"{1 - share:.0%} of this belief lies off the map; check the units and axes"
        )
    return found


def _read_draws(node: Node, weights: Node | None, scope: Scope) -> Positions:
    array = (
        resolve(node, scope) if isinstance(node, Scalar) and node.text.endswith(".npy") else node
    )
    if isinstance(array, Matrix):
        if array.values.shape[1:] != (2,):
            raise node.error(f"an array of draws needs two columns, not shape {array.values.shape}")
        pairs = zip("xy", array.values.T, strict=True)
        node = Mapping(
            [(Scalar(k, node.place), Matrix(v, node.place)) for k, v in pairs], node.place
        )
    source = JoinedDraws(node, weights, scope, wanted=("x", "y"))
    names = [source.column(Scalar(name, node.place)) for name in "xy"]
    columns, masses = source.fetch(names)
    return Positions("draws", columns[names[0]], columns[names[1]], masses)


def _read_simulation(
    node: Node, fields: dict[str, Node], scope: Scope, within: _Within
) -> Positions:
    blend = read_distribution(node, scope, SOURCES["normal"])
    if not isinstance(blend, list) or len(blend[0][1].mean) != 2:
        raise node.error("a location's distribution needs a 'mean' of two numbers: [x, y]")
    samples = (
        scope.whole(fields["samples"], "'samples'", least=1, most=limits.SAMPLES)
        if "samples" in fields
        else _SAMPLES
    )
    seed = scope.whole(fields["seed"], "'seed'", most=limits.COUNT) if "seed" in fields else 0
    parts = [(weight, part.mean.tolist(), part.covariance.tolist()) for weight, part in blend]
    numbers = parts, within.x, within.y, samples, seed
    return scope.files.once("location", lambda: _simulate(blend, within, samples, seed), numbers)


def _simulate(blend: Blend, within: _Within, samples: int, seed: int) -> Positions:
    seeds = range(seed * quasirandom.REPLICATES, (seed + 1) * quasirandom.REPLICATES)
    size = samples / len(seeds)
    # Where `within` cuts much away, more are drawn, so that about as many are kept.
    kept = _replicate(blend, 4096, 0, within)[2].sum()
    size = min(size / max(kept, 1 / 64), limits.SAMPLES / len(seeds))
    replicates = [_replicate(blend, size, each, within) for each in seeds]
    x, y, weights = np.concatenate(replicates, axis=1)
    starts = np.cumsum([0, *(each.shape[1] for each in replicates[:-1])])

    def log_density(x: Array, y: Array) -> Array:
        found = Gaussians([blend]).log_density(np.column_stack([x, y]))[:, 0]
        return np.where(within(x, y), found, -np.inf)

    weights /= len(seeds)
    across, down = (
        Mixture([(w, Normal(float(n.mean[i]), math.sqrt(n.covariance[i, i]))) for w, n in blend])
        for i in (0, 1)
    )
    marginals = None if np.isfinite([within.x, within.y]).any() else (across, down)
    return Positions(
        "simulation", x, y, weights, np.unique(starts[starts < len(x)]), log_density, marginals
    )


def _replicate(blend: Blend, size: float, seed: int, within: _Within) -> Array:
    """Rows of x, y and weight. Each part of the blend gets its share of the points."""
    parts, start = [], 0
    for weight, normal in blend:
        count = math.ceil(size * weight)
        x, y = normal.from_standard(quasirandom.normal_points(start, start + count, 2, seed))
        parts.append(np.array([x, y, np.full(count, weight / count)])[:, within(x, y)])
        start += count
    return np.concatenate(parts, axis=1)
