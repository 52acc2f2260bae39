"""A distribution of positions as quasi-random weighted points."""

import math
from typing import NamedTuple

import numpy as np

from bayesdec_cli import limits
from bayesdec_cli.model.arrays import Array
from bayesdec_cli.model.families import Normal
from bayesdec_cli.model.gaussians import Blend, Gaussians
from bayesdec_cli.model.mixture import Mixture
from bayesdec_cli.model.quasirandom import REPLICATES, normal_points
from bayesdec_cli.model.search import Positions

_MOST_OVERSAMPLING = 64


class Rectangle(NamedTuple):
    x: tuple[float, float]
    y: tuple[float, float]

    def holds(self, x: Array, y: Array) -> Array:
        return np.asarray((self.x[0] <= x) & (x <= self.x[1]) & (self.y[0] <= y) & (y <= self.y[1]))


def simulate(blend: Blend, within: Rectangle, samples: int, seed: int) -> Positions:
    # Where `within` cuts much away, more are drawn, so that about as many are kept.
    kept = _replicate(blend, 4096, 0, within)[2].sum()
    size = min(samples / max(kept, 1 / _MOST_OVERSAMPLING), limits.SAMPLES) / REPLICATES
    replicates = [
        _replicate(blend, size, seed * REPLICATES + index, within) for index in range(REPLICATES)
    ]
    x, y, weights = np.concatenate(replicates, axis=1)
    starts = np.cumsum([0, *(each.shape[1] for each in replicates[:-1])])

    def log_density(x: Array, y: Array) -> Array:
        found = Gaussians([blend]).log_density(np.column_stack([x, y]))[:, 0]
        return np.where(within.holds(x, y), found, -np.inf)

    marginals = None if np.isfinite(within).any() else (_marginal(blend, 0), _marginal(blend, 1))
    return Positions(
        "simulation",
        x,
        y,
        weights / REPLICATES,
        np.unique(starts[starts < len(x)]),
        log_density,
        marginals,
    )


def _marginal(blend: Blend, axis: int) -> Mixture:
    return Mixture(
        [(w, Normal(float(n.mean[axis]), math.sqrt(n.covariance[axis, axis]))) for w, n in blend]
    )


def _replicate(blend: Blend, size: float, seed: int, within: Rectangle) -> Array:
    """Rows of x, y and weight. Each part of the blend gets its share of the points."""
    parts, start = [], 0
    for weight, normal in blend:
        count = math.ceil(size * weight)
        x, y = normal.from_standard(normal_points(start, start + count, 2, seed))
        parts.append(np.array([x, y, np.full(count, weight / count)])[:, within.holds(x, y)])
        start += count
    return np.concatenate(parts, axis=1)
