"""A belief held as weighted points: draws, or every value that a count can take."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.distributions import kernel
from bayesdec_cli.distributions.belief import Belief, Mode
from bayesdec_cli.distributions.distribution import SAME_HEIGHT

_NARROWEST = 1e-100  # of the largest draw, so that squared distances do not overflow
_SUM_ERROR = 1e-13  # relative, of a running sum of weights
_SAME_MODE = 1e-3  # bandwidths
_WINDOW_STEPS = 16  # places at which a window is tried, along its own length


def effective_size(weights: Array | None, count: int) -> float:
    """Kish's effective number of draws."""
    return count if weights is None else float(weights.sum() ** 2 / (weights @ weights))


class Points(Belief):
    """If `discrete`, the points are all the values there are, and not a sample of them."""

    def __init__(
        self,
        values: Array,
        weights: Array | None = None,
        *,
        discrete: bool = False,
        bandwidth: float | None = None,
    ) -> None:
        if weights is not None and not weights.all():
            values, weights = values[weights > 0], weights[weights > 0]
        self.values, self.weights, self.discrete = values, weights, discrete
        self._bandwidth = bandwidth

    def _average(self, values: Array) -> float:
        return float(np.average(values, weights=self.weights))

    @cached_property
    def mean(self) -> float:
        # Clipped, so that a constant is its own mean, to the last digit.
        return float(np.clip(self._average(self.values), self.values.min(), self.values.max()))

    @cached_property
    def variance(self) -> float:
        return self._average((self.values - self.mean) ** 2)

    @property
    def sd(self) -> float:
        """For a sample, with Bessel's correction."""
        size = effective_size(self.weights, len(self.values))
        return math.sqrt(self.variance * (1 if self.discrete or size < 1.01 else size / (size - 1)))

    @cached_property
    def bandwidth(self) -> float:
        """The sd of the kernel that finds the mode, or 0 if the mode is the commonest value."""
        if self._bandwidth or self.discrete:
            return self._bandwidth or 0.0
        size = effective_size(self.weights, len(self.values))
        if self._whole and kernel.has_commonest(self._tally[1], size):
            return 0.0
        radius = kernel.peak_radius(self._shortest, size, dimensions=1)
        return radius and max(radius, _NARROWEST * float(abs(self.values).max()))

    @cached_property
    def _whole(self) -> bool:
        return bool((self.values == np.floor(self.values)).all())

    def _shortest(self, share: float) -> kernel.Window:
        values, below = self._sorted
        starts = np.arange(0, 1 - share + 10 * _SUM_ERROR, share / _WINDOW_STEPS) * below[-1]
        first = np.searchsorted(below[1:-1], starts, side="right")
        last = np.searchsorted(below[1:-1], starts + share * below[-1])
        best = np.argmin(values[last] - values[first])
        held = values[first[best] : last[best] + 1]
        distinct = 1 + int(np.count_nonzero(np.diff(held)))
        return kernel.Window(float(held[-1] - held[0]) / 2, distinct)

    @cached_property
    def _tally(self) -> tuple[Array, Array]:
        """The different values, and the weight of each."""
        values, below = self._sorted
        starts = np.flatnonzero(np.diff(values, prepend=-np.inf))
        return values[starts], np.diff(below[np.append(starts, -1)])

    @cached_property
    def _sorted(self) -> tuple[Array, Array]:
        """The values in order, and the weight up to each, from 0 to the total."""
        if self.weights is None:
            return np.sort(self.values), np.arange(len(self.values) + 1.0)
        order = np.argsort(self.values)
        return self.values[order], np.concatenate([[0], self.weights[order].cumsum()])

    def quantile(self, p: Any) -> Array:
        values, below = self._sorted
        targets = np.multiply.outer([1 - _SUM_ERROR, 1 + _SUM_ERROR], np.multiply(p, below[-1]))
        low, high = values[np.clip(np.searchsorted(below, targets) - 1, 0, len(values) - 1)]
        # Where p falls just between two draws, every value between them is as good.
        return np.asarray(low if self.discrete else low / 2 + high / 2)

    def interval(self, level: float) -> Array:
        if self.weights is None:  # interpolated, as R and numpy do
            return np.asarray(np.quantile(self._sorted[0], [(1 - level) / 2, (1 + level) / 2]))
        return super().interval(level)

    def lower_partial_moment(self, guess: float) -> float:
        return self._average(np.maximum(guess - self.values, 0))

    def log_mgf(self, t: float) -> float:
        top = float((t * self.values).max())
        return top + math.log(self._average(np.exp(t * self.values - top)))

    def _reach(self, radius: float) -> float:
        """An edge is inside, even where rounding puts it just outside."""
        return radius * (1 + 10 * _SUM_ERROR) + 2 * math.ulp(1) * float(abs(self.values).max())

    def within(self, centre: float, radius: float) -> float:
        return self._average(abs(self.values - centre) <= self._reach(radius))

    def likeliest_centre(self, radius: float) -> float:
        values, below = self._sorted
        ends = np.searchsorted(values, values + radius + self._reach(radius), side="right")
        held = below[ends] - below[:-1]
        first = np.argmax(held >= held.max() * (1 - 10 * _SUM_ERROR))
        return float(values[first] / 2 + values[ends[first] - 1] / 2)

    @cached_property
    def mode(self) -> Mode:
        values, below = self._sorted
        if values[0] == values[-1]:
            return Mode(float(values[0]))
        if self.bandwidth and not self.discrete:
            find = kernel.kernel_peaks if self._bandwidth else kernel.reflected_peaks
            places, heights = find(values, np.diff(below), self.bandwidth)
        else:
            places, heights = self._tally
        tops = places[heights >= heights.max() * (1 - SAME_HEIGHT)]
        mode = float(tops.min())
        return Mode(
            float(round(mode)) if self._whole and not self._bandwidth else mode,
            unique=bool(np.ptp(tops) <= _SAME_MODE * self.bandwidth),
        )
