"""The area that one search covers."""

import math
from typing import Literal, NamedTuple

import numpy as np

from bayesdec_cli.model.arrays import Array


class Area(NamedTuple):
    """All within `radius` of a point, edge included. A square's radius is half its side."""

    shape: Literal["circle", "diamond", "square"]
    radius: float

    def padded(self, magnitude: float) -> "Area":
        """A hair larger, so that rounding in coordinates of this size cannot lose the edge."""
        return self._replace(radius=self.radius + 2e-15 * (magnitude + self.radius))

    def distance(self, dx: Array, dy: Array) -> Array:
        if self.shape == "circle":
            return np.asarray(np.sqrt(dx * dx + dy * dy))
        return np.asarray(
            abs(dx) + abs(dy) if self.shape == "diamond" else np.maximum(abs(dx), abs(dy))
        )

    def outline(self, x: float, y: float) -> Array:
        """Points around the edge, of shape (2, points)."""
        angles = np.linspace(0, math.tau, 97)
        rays = np.array([np.cos(angles), np.sin(angles)])
        return np.asarray(np.array([[x], [y]]) + rays * self.radius / self.distance(*rays))


class Sweep(NamedTuple):
    """An area, and the chance of finding what is inside it."""

    area: Area
    detection: float
