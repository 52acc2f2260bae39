"""A weighted blend of distributions.

Each part is worked out only where it has any probability, so that many parts side by side take
no longer than they would one by one.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.distributions.distribution import TINY, Distribution

_FAINT = -400  # a log density so low that parts may add to it from beyond their reach


class Mixture(Distribution):
    def __init__(self, blend: Sequence[tuple[float, Distribution]]) -> None:
        """The weights are relative, and a part may be a mixture itself."""
        total = sum(weight for weight, _ in blend)
        self._components = [
            (weight / total * inner, part)
            for weight, each in blend
            for inner, part in each.components
            if weight > 0
        ]
        self.weights = np.array([weight for weight, _ in self._components])
        self.parts = [part for _, part in self._components]
        self.discrete = self.parts[0].discrete
        self.counted = any(part.counted for part in self.parts)
        self.listed = np.unique(np.concatenate([part.listed for part in self.parts]))
        self.low = min(part.low for part in self.parts)
        self.high = max(part.high for part in self.parts)

    @property
    def components(self) -> Sequence[tuple[float, Distribution]]:
        return self._components

    @property
    def breaks(self) -> list[float]:
        return [point for part in self.parts for point in part.breaks]

    @property
    def notation(self) -> dict[str, Any] | None:
        if not all(part.notation for part in self.parts):
            return None
        blend = [{"weight": weight, **(part.notation or {})} for weight, part in self.components]
        return {"mixture": blend}

    @property
    def mean(self) -> float:
        return sum(weight * part.mean for weight, part in self.components)

    @property
    def variance(self) -> float:
        mean = self.mean
        return sum(w * (part.variance + (part.mean - mean) ** 2) for w, part in self.components)

    def _log_base(self, x: Array) -> Array:
        order = np.argsort(x, axis=None)
        points, logs = np.ravel(x)[order], np.full(len(order), -np.inf)
        for weight, part, run in self._within_reach(points):
            logs[run] = np.logaddexp(logs[run], np.log(weight) + part.log_density(points[run]))
        if (faint := logs < _FAINT).any():
            far, sums = points[faint], np.full(faint.sum(), -np.inf)
            for weight, part in self.components:
                sums = np.logaddexp(sums, np.log(weight) + part.log_density(far))
            logs[faint] = sums
        return _unsorted(logs, order, x)

    def components_at(self, x: Array) -> Sequence[tuple[float, Distribution]]:
        if (self.log_density(x) < _FAINT).any():
            return self.components
        return [(weight, part) for weight, part, _ in self._within_reach(np.sort(x))]

    def cdf(self, x: Any) -> Array:
        order = np.argsort(x, axis=None)
        points = np.ravel(x)[order].astype(float)
        passed = np.bincount(self._runs(points)[1], self.weights, len(points) + 1)
        found = passed.cumsum()[:-1]
        for weight, part, run in self._within_reach(points):
            found[run] += weight * part.cdf(points[run])
        return _unsorted(found, order, x)

    def sf(self, x: Any) -> Array:
        order = np.argsort(x, axis=None)
        points = np.ravel(x)[order].astype(float)
        ahead = np.bincount(self._runs(points)[0], self.weights, len(points) + 1)
        found = ahead[::-1].cumsum()[-2::-1]
        for weight, part, run in self._within_reach(points):
            found[run] += weight * part.sf(points[run])
        return _unsorted(found, order, x)

    @cached_property
    def _reaches(self) -> Array:
        return np.array([_reach(part) for part in self.parts]).T

    def _runs(self, points: Array) -> tuple[Array, Array]:
        """For each part, where the ascending points within its reach start and stop."""
        low, high = self._reaches
        return np.searchsorted(points, low), np.searchsorted(points, high, side="right")

    def _within_reach(self, points: Array) -> Iterator[tuple[float, Distribution, slice]]:
        starts, stops = self._runs(points)
        for index in np.flatnonzero(starts < stops):
            yield *self._components[index], slice(starts[index], stops[index])

    def lower_partial_moment(self, guess: float) -> float:
        return sum(weight * part.lower_partial_moment(guess) for weight, part in self.components)

    def log_mgf(self, t: float) -> float:
        return float(np.logaddexp.reduce(np.log(self.weights) + [p.log_mgf(t) for p in self.parts]))


def _reach(part: Distribution) -> tuple[float, float]:
    """Two values, beyond which there is less probability than a float can hold."""
    x = part.landmarks()
    x = x[np.isfinite(x)]
    low, high = x[part.cdf(x) < TINY], x[part.sf(x) < TINY]
    return low.max(initial=-np.inf), high.min(initial=np.inf)


def _unsorted(values: Array, order: Array, x: Any) -> Array:
    """What was worked out for `x` in ascending `order`, in the places that `x` has."""
    found = np.empty(len(order))
    found[order] = values
    return np.where(np.isnan(x), np.nan, found.reshape(np.shape(x)))
