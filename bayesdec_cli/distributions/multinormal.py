"""Multivariate normals, and a likelihood that gives each state one, or a blend of them."""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from bayesdec_cli.core.arrays import Array


class Discriminant(NamedTuple):
    """x' quadratic x + linear' x + constant."""

    quadratic: Array
    linear: Array
    constant: float


class MultiNormal:
    def __init__(self, mean: Array, covariance: Array) -> None:
        self.mean, self.covariance = mean, covariance
        self.root = np.linalg.cholesky(covariance)
        self.whitener = np.linalg.inv(self.root)
        self.is_diagonal = np.count_nonzero(covariance) == len(mean)
        log_volume = np.log(self.root.diagonal()).sum()
        self.log_peak = float(-log_volume - len(mean) * math.log(math.tau) / 2)

    def log_density(self, points: Array) -> Array:
        """Shape (dimension, points) gives (points,)."""
        z = self._times(self.whitener, points - self.mean[:, None])
        return np.asarray(self.log_peak - np.minimum(np.einsum("dn,dn->n", z, z), 1e300) / 2)

    def from_standard(self, z: Array) -> Array:
        return np.asarray(self.mean[:, None] + self._times(self.root, z))

    def _times(self, matrix: Array, points: Array) -> Array:
        return matrix.diagonal()[:, None] * points if self.is_diagonal else matrix @ points

    def discriminant(self, prior: float) -> Discriminant:
        """log prior + log density, as a polynomial."""
        precision = np.linalg.inv(self.covariance)
        linear = precision @ self.mean
        log_prior = math.log(prior) if prior else -math.inf
        constant = log_prior + self.log_peak - float(linear @ self.mean) / 2
        return Discriminant(-precision / 2, linear, constant)


Blend: TypeAlias = list[tuple[float, MultiNormal]]  # with weights that sum to 1


class Gaussians:
    def __init__(self, blends: Sequence[Blend]) -> None:
        self.blends = blends
        self.dimension = len(blends[0][0][1].mean)
        self.normals = [normal for blend in blends for _, normal in blend]
        self.unmixed = len(self.normals) == len(blends)

    def log_density(self, points: Array) -> Array:
        """log p(x | state). Shape (points, dimension) gives (points, states)."""
        logs = (
            [math.log(weight) + normal.log_density(points.T) for weight, normal in blend]
            for blend in self.blends
        )
        return np.array([np.logaddexp.reduce(each) if each[1:] else each[0] for each in logs]).T

    def density(self, points: Array) -> Array:
        return np.asarray(np.exp(self.log_density(points)))

    def log_likelihood(self, points: Array, states: Array) -> Array:
        """As `log_density`, but -inf unless `states` is true."""
        return np.where(states, self.log_density(points), -np.inf)
