"""Problems whose belief is over a position on a map."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal, NamedTuple

import numpy as np

from bayesdec_cli.core.arrays import Array, normalised
from bayesdec_cli.core.problem import Problem
from bayesdec_cli.distributions.distribution import Distribution
from bayesdec_cli.search.simulation import LITTLE_LEFT, Chance, Simulation

_ROUNDING = 2e-15  # relative, of a distance between two coordinates


def place(x: float, y: float) -> str:
    return f"({x:.12g}, {y:.12g})"


class Area(NamedTuple):
    """All within `radius` of a point, edge included. A square's radius is half its side."""

    shape: Literal["circle", "diamond", "square"]
    radius: float

    def padded(self, magnitude: float) -> "Area":
        """A hair larger, so that rounding in coordinates of this size cannot lose the edge."""
        return self._replace(radius=self.radius + _ROUNDING * (magnitude + self.radius))

    def distance(self, dx: Array, dy: Array) -> Array:
        if self.shape == "circle":
            return np.asarray(np.sqrt(dx * dx + dy * dy))
        if self.shape == "diamond":
            return np.asarray(abs(dx) + abs(dy))
        return np.asarray(np.maximum(abs(dx), abs(dy)))

    def outline(self, x: float, y: float) -> Array:
        """Points around the edge, of shape (2, points)."""
        angles = np.linspace(0, math.tau, 97)
        rays = np.array([np.cos(angles), np.sin(angles)])
        return np.asarray(np.array([[x], [y]]) + rays * self.radius / self.distance(*rays))


class Sweep(NamedTuple):
    """An area, and the chance of finding what is inside it."""

    area: Area
    detection: float


class Axis(NamedTuple):
    points: Array
    step: float

    def in_steps(self, values: Array | float) -> Array:
        """From the first point, not rounded."""
        return np.asarray((values - self.points[0]) / self.step)

    def holds(self, values: Array | float) -> Array:
        """Whether each value is on the map, or within a step of it."""
        low, high = self.points[0] - self.step, self.points[-1] + self.step
        return np.asarray((low <= values) & (values <= high))

    def nearest(self, value: float) -> int:
        return int(np.clip(np.rint(self.in_steps(value)), 0, len(self.points) - 1))


class Positions(NamedTuple):
    """Weighted points. Without `weights`, all count alike.

    A simulation keeps its `distribution`, and its replicates serve as `chains`. Unless it is
    truncated or reweighted, it keeps the distributions of x and y as well.
    """

    source: Literal["draws", "simulation", "raster"]
    x: Array
    y: Array
    weights: Array | None = None
    chains: Array | None = None
    divergences: int | None = None
    distribution: Simulation | None = None
    marginals: tuple[Distribution, Distribution] | None = None
    scale: float = 1.0  # what the weights have been divided by, so as not to underflow

    @classmethod
    def simulated(cls, distribution: Simulation, unfound: Chance | None = None) -> "Positions":
        """`unfound` is the chance that the failed searches missed a thing at each position."""
        x, y, weights, chains = distribution.sample(unfound)
        known = None if unfound else distribution.marginals()
        return cls("simulation", x, y, weights, chains, distribution=distribution, marginals=known)

    def by_cell(self, x: Axis, y: Axis) -> Array:
        """The share of the weight in the cell around each grid point."""
        edges = [np.append(a.points - a.step / 2, a.points[-1] + a.step / 2) for a in (y, x)]
        totals = np.histogram2d(self.y, self.x, edges, weights=self.masses)[0]
        return np.asarray(totals / self.masses.sum())

    def reweighted(self, weights: Array) -> "Positions":
        top = weights.max()
        return self._replace(weights=weights / top, marginals=None, scale=self.scale * top)

    @property
    def masses(self) -> Array:
        return np.ones(len(self.x)) if self.weights is None else self.weights

    @property
    def shares(self) -> Array:
        return normalised(self.masses)


class SearchLoss(NamedTuple):
    name: str  # zero-one, absolute, squared or miss
    bandwidth: float | None = None
    sweep: Sweep | None = None


class FailedSearch(NamedTuple):
    x: float
    y: float
    sweep: Sweep


class Budget(NamedTuple):
    limit: float
    square: int


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class SearchProblem(Problem):
    """Arrays over the grid have shape (y, x), with the lowest y first."""

    kind = "search"
    x: Axis
    y: Axis
    location: Positions
    loss: SearchLoss | None
    terrain: Array
    budget: Budget | None
    searched: Sequence[FailedSearch]

    @property
    def sweep(self) -> Sweep | None:
        """What a search covers, where the loss is a miss."""
        return self.loss.sweep if self.loss else None

    @cached_property
    def magnitude(self) -> float:
        return float(abs(np.concatenate([self.x.points, self.y.points])).max())

    def grid_point(self, cell: int) -> tuple[float, float]:
        """The x and y at an index into a flattened grid."""
        row, column = divmod(cell, len(self.x.points))
        return float(self.x.points[column]), float(self.y.points[row])

    def covers(self, area: Area, at: tuple[float, float], x: Array, y: Array) -> Array:
        """Whether each position is inside an area."""
        area = area.padded(max(self.magnitude, *map(abs, at)))
        return np.asarray(area.distance(x - at[0], y - at[1]) <= area.radius)

    def unfound(self, searches: Sequence[FailedSearch], x: Array, y: Array) -> Array:
        """The chance that some searches all miss a thing at each position."""
        chance = np.ones(np.broadcast(x, y).shape)
        for search in searches:
            chance[self.covers(search.sweep.area, search[:2], x, y)] *= 1 - search.sweep.detection
        return chance

    @cached_property
    def belief(self) -> Positions:
        """The location, reweighted by the searches that found nothing."""
        prior, unfound = self.location, partial(self.unfound, self.searched)
        if not self.searched:
            return prior
        weights = prior.masses * unfound(prior.x, prior.y)
        if prior.distribution and weights.sum() < LITTLE_LEFT * prior.masses.sum():
            found = Positions.simulated(prior.distribution, unfound)
            if found.masses.any():
                return found
        if not weights.any():
            raise self.error(
                "these searches rule out every place where it could be; lower their 'detection', "
                "or widen the 'location'",
                "searched",
            )
        return prior.reweighted(weights)
