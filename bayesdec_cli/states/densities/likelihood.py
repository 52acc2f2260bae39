"""A likelihood that gives each state a distribution of one number."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.distributions.distribution import Distribution

_HUGE = 1e300


class Densities:
    dimension = 1

    def __init__(self, distributions: Sequence[Distribution]) -> None:
        self.distributions = distributions
        self.discrete = distributions[0].discrete
        self.counted = any(each.counted for each in distributions)
        self.listed = np.unique(np.concatenate([each.listed for each in distributions]))

    def density(self, points: Array) -> Array:
        """p(x | state). Shape (points, 1) gives (points, states)."""
        return np.exp([each.log_density(points[:, 0]) for each in self.distributions]).T

    def between(self, low: Array, high: Array) -> Array:
        """P(low < x <= high | state), of shape (intervals, states)."""
        return np.array([each.between(low, high) for each in self.distributions]).T

    def log_likelihood(self, points: Array, states: Array) -> Array:
        """log p(x | state), less a constant for each point; -inf unless `states` is true."""
        return self.log_ratios(points[:, 0], states)[0]

    def log_ratios(self, x: Array, states: Array) -> tuple[Array, Array]:
        """As `log_likelihood`, with the size of the terms that cancelled at each point."""
        blends = [each.components_at(x) for each in compress(self.distributions, states)]
        weights, parts = zip(*(pair for blend in blends for pair in blend), strict=True)
        base = np.array([part.log_base(x) for part in parts]) + np.log(weights)[:, None]
        shape = np.array([[part.centre, part.precision, part.decay] for part in parts]).T
        # Each pass measures from the densest part yet found, which leaves less to rounding.
        densest = np.argmax(base > -np.inf, axis=0)
        ratios = _against(densest, x, base, *shape)
        for _ in parts:
            if not len(rough := np.flatnonzero(ratios.max(axis=0) > 16)):
                break
            densest[rough] = ratios[:, rough].argmax(axis=0)
            ratios[:, rough] = _against(densest[rough], x[rough], base[:, rough], *shape)
        if len(parts) > len(blends):
            ratios = np.logaddexp.reduceat(ratios, np.cumsum([0, *map(len, blends[:-1])]))
        found = np.full((len(states), len(x)), -np.inf)
        found[states] = ratios
        size = abs(np.nan_to_num(base[densest, np.arange(len(x))], neginf=0))
        return found.T, size + 4 * abs(x) * self.counted


def _against(
    reference: Array, x: Array, base: Array, centre: Array, precision: Array, decay: Array
) -> Array:
    """The log density of each part less that of a reference part, of shape (parts, points)."""
    c, p, d = centre[:, None], precision[:, None], decay[:, None]
    c0, p0, d0 = centre[reference], precision[reference], decay[reference]
    with np.errstate(all="ignore"):
        ratios = base - base[reference, np.arange(len(x))]
        if precision.any():
            z, z0 = p * (x - c), p0 * (x - c0)
            alike = (p < 2 * p0) & (p0 < 2 * p)
            gap = np.where(alike, (p - p0) * (x - c0) + p * (c0 - c), z - z0)
            ratios -= np.nan_to_num(gap * (z + z0) / 2, posinf=_HUGE * 1e4, neginf=-_HUGE * 1e4)
        if decay.any():
            # Past both centres the difference of the two distances no longer changes.
            inner = np.clip(x, np.minimum(c, c0), np.maximum(c, c0))
            slope = d * abs(inner - c) - d0 * abs(inner - c0) + (d - d0) * abs(x - inner)
            ratios -= np.clip(slope, -_HUGE, _HUGE)
    return np.where(base > -np.inf, ratios, -np.inf)
