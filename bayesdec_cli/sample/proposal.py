"""A mixture of normals to draw from in place of a standard normal, and the weights that undo it."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bayesdec_cli.core.arrays import Array, from_logs
from bayesdec_cli.sample.quasirandom import normal_points

_WIDENING = 1.2  # of a fitted sd, since too narrow a proposal costs more than too wide a one
_THIN = 0.02
_POINTS_PER_DIMENSION = 3  # the fewest from which a covariance is fitted


class Component(NamedTuple):
    """A normal with sd `scale`, but with `sds` along some orthonormal `directions`."""

    mean: Array
    scale: float
    directions: Array  # (directions, dimension)
    sds: Array

    @classmethod
    def spherical(cls, dimension: int, scale: float) -> "Component":
        return cls(np.zeros(dimension), scale, np.zeros((0, dimension)), np.zeros(0))

    def from_standard(self, z: Array) -> Array:
        points = self.mean[:, None] + self.scale * z
        if len(self.sds):
            points += (self.directions.T * (self.sds - self.scale)) @ (self.directions @ z)
        return np.asarray(points)

    def marginal(self, axes: list[int]) -> "Component":
        along = self.directions[:, axes]
        extra, directions = np.linalg.eigh(along.T * (self.sds**2 - self.scale**2) @ along)
        sds = np.sqrt(np.maximum(self.scale**2 + extra, math.ulp(1)))
        return Component(self.mean[axes], self.scale, directions.T, sds)

    def log_ratio(self, points: Array, squares: Array) -> Array:
        """The log of its density over the standard normal's. `squares` is each |point|^2."""
        distances = (squares - 2 * self.mean @ points + self.mean @ self.mean) / self.scale**2
        if len(self.sds):
            along = self.directions @ points - (self.directions @ self.mean)[:, None]
            distances += (self.sds**-2 - self.scale**-2) @ along**2
        volume = len(self.mean) * math.log(self.scale) + np.log(self.sds / self.scale).sum()
        return np.asarray((squares - distances) / 2 - volume)


class Proposal(NamedTuple):
    """Each block of points takes `counts` of them from the components."""

    components: Sequence[Component]
    counts: Array

    @classmethod
    def of(cls, components: Sequence[Component], shares: Array, block: int) -> "Proposal":
        ends = np.rint(shares.cumsum() / shares.sum() * block).astype(int)
        counts = np.diff(ends, prepend=0)
        return cls([c for c, n in zip(components, counts, strict=True) if n], counts[counts > 0])

    def marginal(self, axes: list[int]) -> "Proposal":
        return Proposal([each.marginal(axes) for each in self.components], self.counts)

    def draw(self, start: int, seed: int) -> tuple[Array, Array]:
        """A block of quasi-random points, and weights whose expectation is 1."""
        z = normal_points(start, start + self.counts.sum(), len(self.components[0].mean), seed)
        parts = np.split(z, self.counts.cumsum()[:-1], axis=1)
        points = np.hstack(list(map(Component.from_standard, self.components, parts)))
        return points, self.weights(points)

    def weights(self, points: Array) -> Array:
        with np.errstate(over="ignore", divide="ignore"):
            return np.asarray(1 / np.exp(self._log_ratios(points)).sum(axis=0))

    def responsibilities(self, points: Array) -> Array:
        """The chance that each point came from each component, of shape (points, components)."""
        return from_logs(self._log_ratios(points).T)

    def _log_ratios(self, points: Array) -> Array:
        squares = np.einsum("dn,dn->n", points, points)
        ratios = np.array([each.log_ratio(points, squares) for each in self.components])
        return np.asarray(ratios + np.log(self.counts / self.counts.sum())[:, None])


def fit(clusters: Iterable[Array], axes: Sequence[int], dimension: int) -> Iterator[Component]:
    """Normals that cover each cluster of points, which lie along `axes` of the whole space."""
    embedding = np.eye(dimension)[list(axes)]
    for cluster in clusters:
        mean, (variances, directions) = cluster.mean(axis=1) @ embedding, _spread(cluster)
        sds = _WIDENING * np.maximum(np.sqrt(variances), math.ulp(1))
        directions = directions @ embedding
        # The tails of an event are a standard normal's, which a narrow fit alone would starve.
        yield Component(mean, 1.0, directions[sds > 1], sds[sds > 1])
        if (sds < 1).any():
            yield Component(mean, 1.0, directions, sds)
        if (thin := sds < _THIN).any():  # a slab, along which the points could hardly move
            across = directions[thin]
            yield Component(across.T @ across @ mean, 1.0, across, sds[thin])


def _spread(points: Array) -> tuple[Array, Array]:
    """The principal variances that differ from 1 by more than chance, and their directions."""
    dimension, size = points.shape
    if size < _POINTS_PER_DIMENSION * dimension + 2:
        return np.zeros(0), np.zeros((0, dimension))
    centred = points - points.mean(axis=1, keepdims=True)
    _, lengths, directions = np.linalg.svd(centred.T, full_matrices=False)
    sds = lengths / math.sqrt(size - 1)
    real = abs(sds - 1) > math.sqrt(dimension / size) + 0.15  # by Marchenko and Pastur's law
    return sds[real] ** 2, directions[real]


def split(points: Array) -> Iterator[Array]:
    """Clusters, each no wider than a standard normal, as one cut to a convex region is."""
    dimension, size = points.shape
    centres = np.array([points.mean(axis=1), points.mean(axis=1)])
    distances = np.linalg.norm(points - centres[0][:, None], axis=0)
    wide = (_spread(points)[0] > 1).any() and size >= max(48, 8 * dimension)
    if not (wide or distances.max() > math.sqrt(dimension) + 4):
        yield points
        return
    centres[1] = points[:, distances.argmax()]
    for _ in range(6):  # k-means, with k = 2
        second = (centres[1] - centres[0]) @ (points - centres.mean(axis=0)[:, None]) > 0
        centres = np.array([points[:, ~second].mean(axis=1), points[:, second].mean(axis=1)])
    yield from split(points[:, ~second])
    yield from split(points[:, second])
