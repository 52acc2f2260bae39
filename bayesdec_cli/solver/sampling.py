"""Weighted points that stand for independent unknowns."""

import math
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from bayesdec_cli.model.arrays import Array
from bayesdec_cli.model.distribution import TINY, Distribution
from bayesdec_cli.model.points import Points
from bayesdec_cli.model.quantities import Draws
from bayesdec_cli.model.quasirandom import unit_points

_MOST_COMBINATIONS = 2_000_000
_MOST_KEPT = 1 << 19  # values in each replicate


@lru_cache(maxsize=1)
def sampler_for(*beliefs: tuple[str, Distribution | Points]) -> "Sampler":
    """The last one is kept with its points, since `sensitivity` asks for it again and again."""
    return Sampler(dict(beliefs))


class Sampler:
    def __init__(self, beliefs: Mapping[str, Distribution | Points]) -> None:
        self.beliefs = beliefs
        self._kept: dict[tuple[int, int, int], Draws] = {}
        self.tables = {name: _cdf_table(belief) for name, belief in beliefs.items()}

    def every_combination(self) -> Draws | None:
        """All that can happen, with its probability, if there are only counts and not too many."""
        size = math.prod(len(x) for x, _ in self.tables.values())
        if size > _MOST_COMBINATIONS or not all(each.discrete for each in self.beliefs.values()):
            return None
        values = np.meshgrid(*(x for x, _ in self.tables.values()))
        masses = np.meshgrid(*(np.diff(cdf, prepend=0) for _, cdf in self.tables.values()))
        columns = {name: each.ravel() for name, each in zip(self.tables, values, strict=True)}
        return Draws(columns, np.prod(masses, axis=0).ravel() if masses else np.ones(1))

    def sample(self, start: int, stop: int, seed: int) -> Draws:
        """A stretch of one quasi-random replicate."""
        if (start, stop, seed) in self._kept:
            return self._kept[start, stop, seed]
        unit, weights = unit_points(start, stop, len(self.tables), seed), None
        if len(unit) <= 2:
            # More points go to the tails, with less weight. In more dimensions that costs too much.
            total = unit**2 + (1 - unit) ** 2
            unit, weights = unit**2 / total, (2 * unit * (1 - unit) / total**2).prod(axis=0)
        columns = {
            name: x[np.searchsorted(cdf[:-1], u)]
            if self.beliefs[name].discrete
            else np.interp(u, cdf, x)
            for (name, (x, cdf)), u in zip(self.tables.items(), unit, strict=True)
        }
        if stop * len(unit) <= _MOST_KEPT:
            self._kept[start, stop, seed] = Draws(columns, weights)
        return Draws(columns, weights)


def _cdf_table(belief: Distribution | Points) -> tuple[Array, Array]:
    """Values and their cdf, close enough together to interpolate between."""
    if isinstance(belief, Points):
        assert belief.weights is not None
        return belief.values, belief.weights.cumsum()
    x = np.unique(np.concatenate([part.nodes() for _, part in belief.components]))
    x = x[np.isfinite(x)]
    if not belief.discrete:  # An end has no probability, and a formula may have no value there.
        x = x.clip(belief.low + TINY, np.nextafter(belief.high, -np.inf))
    cdf = np.maximum.accumulate(belief.cdf(x))
    kept = np.diff(cdf, prepend=0) > 0 if belief.discrete else slice(None)
    return x[kept], cdf[kept]
