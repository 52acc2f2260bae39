"""A distribution of positions as quasi-random weighted points."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array
from bayesdec_cli.distributions.families import Normal
from bayesdec_cli.distributions.mixture import Mixture
from bayesdec_cli.distributions.multinormal import Blend, Gaussians, MultiNormal
from bayesdec_cli.sample.importance import BLOCK, Event, adapt
from bayesdec_cli.sample.proposal import Component, Proposal
from bayesdec_cli.sample.quasirandom import REPLICATES

Chance = Callable[[Array, Array], Array]  # of x and y

LITTLE_LEFT = 0.1  # of a simulation's weight, below which what is left is simulated afresh
_MOST_OVERSAMPLING = 16


class Rectangle(NamedTuple):
    x: tuple[float, float]
    y: tuple[float, float]

    def margin(self, x: Array, y: Array) -> Array:
        """How far inside each point is."""
        return np.asarray(np.min([x - self.x[0], self.x[1] - x, y - self.y[0], self.y[1] - y], 0))

    def holds(self, x: Array, y: Array) -> Array:
        return self.margin(x, y) >= 0


class _Pilot(NamedTuple):
    proposal: Proposal
    mass: float  # the probability that is kept
    hit_rate: float  # the share of the points that are


class Simulation(NamedTuple):
    """A blend of normals, cut to a rectangle."""

    blend: Blend
    within: Rectangle
    samples: int
    seed: int

    def log_density(self, x: Array, y: Array) -> Array:
        found = Gaussians([self.blend]).log_density(np.column_stack([x, y]))[:, 0]
        return np.where(self.within.holds(x, y), found, -np.inf)

    def sample(self, unfound: Chance | None) -> tuple[Array, Array, Array, Array]:
        """The x, y, weight and replicate of each point.

        The weights sum to the probability that is left inside, after any failed searches.
        """

        def kept(x: Array, y: Array) -> Array:
            return self.within.holds(x, y) * (unfound(x, y) if unfound else 1.0)

        pilots = [self._pilot(normal, kept) for _, normal in self.blend]
        masses = np.array([w * each.mass for (w, _), each in zip(self.blend, pilots, strict=True)])
        parts: list[list[Array]] = [[] for _ in range(REPLICATES)]
        for index, ((weight, normal), pilot) in enumerate(zip(self.blend, pilots, strict=True)):
            # Where many points are lost, more are drawn, so that about as many are kept.
            size = min(self.samples / max(pilot.hit_rate, 1 / _MOST_OVERSAMPLING), limits.SAMPLES)
            count = math.ceil(size / REPLICATES * masses[index] / (masses.sum() or 1))
            proposal = Proposal.of(*pilot.proposal, max(count, 1))
            for replicate, part in enumerate(parts):
                z, weights = proposal.draw(index << 24, self.seed * REPLICATES + replicate)
                x, y = normal.from_standard(z)
                weights *= kept(x, y) * weight / (len(x) * REPLICATES)
                part.append(np.array([x, y, weights])[:, weights > 0])
        replicates = [np.hstack(part) for part in parts]
        x, y, weights = np.hstack(replicates)
        chains = np.repeat(np.arange(REPLICATES), [each.shape[1] for each in replicates])
        return x, y, weights, chains

    def marginals(self) -> tuple[Mixture, Mixture] | None:
        """The distributions of x and y, which are known unless the blend is cut."""
        return None if np.isfinite(self.within).any() else (self._marginal(0), self._marginal(1))

    def _pilot(self, normal: MultiNormal, kept: Chance) -> _Pilot:
        """Plain points will do unless little of the normal is kept."""

        def size(z: Array) -> Array:
            return kept(*normal.from_standard(z))

        def trial(proposal: Proposal) -> _Pilot:
            z, weights = proposal.draw(0, 0)
            chances = size(z)
            return _Pilot(proposal, float(np.mean(chances * weights)), float(np.mean(chances > 0)))

        plain = trial(Proposal([Component.spherical(2, 1)], np.array([BLOCK])))
        if plain.mass >= LITTLE_LEFT / 4:
            return plain
        inside = Event([0, 1], lambda z: self.within.margin(*normal.from_standard(z)))
        return trial(adapt(size, [inside], 2).proposal)

    def _marginal(self, axis: int) -> Mixture:
        parts = ((w, n.mean[axis], n.covariance[axis, axis]) for w, n in self.blend)
        return Mixture([(w, Normal(float(mean), math.sqrt(v))) for w, mean, v in parts])
