"""The distributions in which people state a judgement: ranges, percentiles and listed values."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.distributions.belief import Mode
from bayesdec_cli.distributions.distribution import LADDER, ROUNDING
from bayesdec_cli.distributions.families import Beta, Normal, numerical_log_mgf
from bayesdec_cli.distributions.family import Domain, Family, Parameter, special
from bayesdec_cli.distributions.points import Points

_PERT_WEIGHT = 4  # of the mode in the mean, where each end has 1
_STANDARD = Normal(0, 1)


class ThreePoint(Family):
    """A range, and the likeliest value in it."""

    parameters = (
        Parameter("min", Domain.REAL, attribute="low"),
        Parameter("mode", Domain.REAL, attribute="peak", between=("min", "max")),
        Parameter("max", Domain.REAL, attribute="high", above="min"),
    )

    def __init__(self, low: float, peak: float, high: float) -> None:
        self.low, self.peak, self.high = low, peak, high
        self.left, self.right, self.width = peak - low, high - peak, high - low

    @cached_property
    def mode(self) -> Mode:
        return Mode(self.peak, on_boundary=self.peak in (self.low, self.high))


class Triangular(ThreePoint):
    name = "triangular"

    @property
    def breaks(self) -> list[float]:
        return [self.low, self.peak, self.high]

    @property
    def mean(self) -> float:
        return self.peak + (self.right - self.left) / 3

    @property
    def variance(self) -> float:
        return (self.width**2 - self.left * self.right) / 18

    def _log_base(self, x: Array) -> Array:
        height = np.where(x < self.peak, (x - self.low) / self.left, (self.high - x) / self.right)
        return np.asarray(np.log(np.where(x == self.peak, 1, height) * 2 / self.width))

    def cdf(self, x: Any) -> Array:
        rise = np.clip(x, self.low, self.peak) - self.low
        fall = np.clip(x, self.peak, self.high) - self.peak
        area = rise * rise / (self.left or 1) + fall * (2 - fall / (self.right or 1))
        return np.asarray(np.minimum(area / self.width, 1))

    def sf(self, x: Any) -> Array:
        return Triangular(-self.high, -self.peak, -self.low).cdf(np.negative(x))

    def quantile(self, p: Any) -> Array:
        area = np.asarray(p) * self.width
        rising = self.low + np.sqrt(area * self.left)
        falling = self.high - np.sqrt((self.width - area) * self.right)
        return np.asarray(np.where(area < self.left, rising, falling))

    def lower_partial_moment(self, guess: float) -> float:
        rise = min(max(guess, self.low), self.peak) - self.low
        fall = min(max(guess, self.peak), self.high) - self.peak
        before = rise * rise * (rise / (self.left or 1)) / 3
        after = fall * (self.left + fall * (1 - fall / (self.right or 1) / 3))
        return (before + after) / self.width + max(guess - self.high, 0)

    def log_mgf(self, t: float) -> float:
        # Each side of the mode is a stretched beta.
        sides = [
            math.log(length / self.width) + Beta(1, 2).log_mgf(sign * t * length)
            for sign, length in ((-1, self.left), (1, self.right))
            if length
        ]
        return t * self.peak + float(np.logaddexp.reduce(sides))


class Pert(ThreePoint):
    """A beta, stretched over the range."""

    name = "pert"

    def __init__(self, low: float, peak: float, high: float) -> None:
        super().__init__(low, peak, high)
        alpha, beta = (1 + _PERT_WEIGHT * side / self.width for side in (self.left, self.right))
        self.from_low, self.from_high = Beta(alpha, beta), Beta(beta, alpha)

    def _share(self, distance: Any) -> Array:
        return np.asarray(np.clip(distance, 0, self.width) / self.width)

    @property
    def mean(self) -> float:
        return self.peak + (self.right - self.left) / (_PERT_WEIGHT + 2)

    @property
    def variance(self) -> float:
        return self.width**2 * self.from_low.variance

    def _log_base(self, x: Array) -> Array:
        above, below = self._share(x - self.low), self._share(self.high - x)
        # From the nearer end, where the distance has all its digits.
        logs = self.from_low.log_density(above), self.from_high.log_density(below)
        return np.where(above < below, *logs) - math.log(self.width)

    def cdf(self, x: Any) -> Array:
        return self.from_low.cdf(self._share(np.subtract(x, self.low)))

    def sf(self, x: Any) -> Array:
        return self.from_high.cdf(self._share(np.subtract(self.high, x)))

    def quantile(self, p: Any) -> Array:
        return np.asarray(self.low + self.width * self.from_low.quantile(p))

    def lower_partial_moment(self, guess: float) -> float:
        return self.width * self.from_low.lower_partial_moment((guess - self.low) / self.width)

    def log_mgf(self, t: float) -> float:
        return t * self.low + self.from_low.log_mgf(t * self.width)


class Percentiles(Family):
    """shift + scale exp(sigma Z), for a standard normal Z: a lognormal through three percentiles.

    `scale` and `sigma` are negative if the longer tail is the lower one. The outer percentiles are
    a symmetric pair whose values lie at unequal distances from the median.
    """

    name = "percentiles"
    example = "{10: 28, 50: 32, 90: 40}"

    def __init__(self, percentiles: Mapping[float, float]) -> None:
        self.percentiles = dict(sorted(percentiles.items()))
        lower, self.median, upper = self.percentiles.values()
        left, right = self.median - lower, upper - self.median
        self.sigma = math.log(left / right) / float(special().ndtri(min(percentiles) / 100))
        self.scale = left * (right / (right - left))
        # Values in a fixed ratio give the plain lognormal, which rounding must not move off 0.
        is_plain = math.isclose(self.scale, self.median, rel_tol=10 * ROUNDING)
        self.shift = 0.0 if is_plain else self.median - self.scale
        self.low, self.high = sorted((self.shift, math.copysign(math.inf, self.scale)))

    @property
    def notation(self) -> dict[str, Any]:
        return {self.name: _with_text_keys(self.percentiles)}

    def _at(self, exponent: Any) -> Array:
        """From the median or the shift, whichever is nearer, since the other may be far off."""
        with np.errstate(over="ignore"):
            near_shift = self.shift + self.scale * np.exp(exponent)
            near_median = self.median + self.scale * np.expm1(exponent)
        return np.asarray(np.where(exponent < -1, near_shift, near_median))

    def _exponent(self, x: Any) -> Array:
        """The inverse of `_at`."""
        with np.errstate(all="ignore"):
            ratio = np.maximum(np.subtract(x, self.shift) / self.scale, 0)
            near_median = np.log1p(np.subtract(x, self.median) / self.scale)
            return np.asarray(np.where(ratio < 0.5, np.log(ratio), near_median))

    @property
    def mean(self) -> float:
        return float(self._at(self.sigma**2 / 2))

    @property
    def variance(self) -> float:
        with np.errstate(over="ignore"):
            return float(self.scale**2 * np.exp(self.sigma**2) * np.expm1(self.sigma**2))

    def _log_base(self, x: Array) -> Array:
        exponent = self._exponent(x)
        log_slope = exponent + math.log(self.scale * self.sigma)
        logs = _STANDARD.log_density(exponent / self.sigma) - log_slope
        return np.where(np.isfinite(exponent), logs, -np.inf)

    def landmarks(self) -> Array:
        return self.from_normal(LADDER)

    def cdf(self, x: Any) -> Array:
        return _STANDARD.cdf(self._exponent(x) / self.sigma)

    def sf(self, x: Any) -> Array:
        return _STANDARD.sf(self._exponent(x) / self.sigma)

    def quantile(self, p: Any) -> Array:
        return self.from_normal(_STANDARD.quantile(p))

    def from_normal(self, z: Array) -> Array:
        return self._at(self.sigma * z)

    def lower_partial_moment(self, guess: float) -> float:
        z = self._exponent(guess) / self.sigma
        below, weighted = float(_STANDARD.cdf(z)), float(_STANDARD.cdf(z - self.sigma))
        return (guess - self.shift) * below - (self.mean - self.shift) * weighted

    def log_mgf(self, t: float) -> float:
        return math.inf if t * self.scale > 0 else numerical_log_mgf(self, t)

    @cached_property
    def mode(self) -> Mode:
        return Mode(float(self._at(-(self.sigma**2))))


class Discrete(Family):
    """Any numbers, each with its probability."""

    name = "discrete"
    example = "{650: 0.25, 800: 0.5, 900: rest}"
    discrete = True

    def __init__(self, probabilities: Mapping[float, float]) -> None:
        self.probabilities = dict(sorted(probabilities.items()))
        self.listed, self.masses = np.array([e for e in self.probabilities.items() if e[1]]).T
        self.low, self.high = self.listed[[0, -1]].tolist()
        self.points = Points(self.listed, self.masses, discrete=True)

    @property
    def notation(self) -> dict[str, Any]:
        return {self.name: _with_text_keys(self.probabilities)}

    @property
    def mean(self) -> float:
        return self.points.mean

    @property
    def variance(self) -> float:
        return self.points.variance

    def _log_base(self, x: Array) -> Array:
        at = np.searchsorted(self.listed[:-1], x)
        return np.where(self.listed[at] == x, np.log(self.masses[at]), -np.inf)

    def cdf(self, x: Any) -> Array:
        below = np.concatenate([[0], self.masses[:-1].cumsum(), [1]])
        return np.asarray(below[np.searchsorted(self.listed, x, side="right")])

    def sf(self, x: Any) -> Array:
        above = np.concatenate([[1], self.masses[:0:-1].cumsum()[::-1], [0]])
        return np.asarray(above[np.searchsorted(self.listed, x, side="right")])

    def quantile(self, p: Any) -> Array:
        return self.points.quantile(p)

    def lower_partial_moment(self, guess: float) -> float:
        return self.points.lower_partial_moment(guess)

    def log_mgf(self, t: float) -> float:
        return self.points.log_mgf(t)

    @cached_property
    def mode(self) -> Mode:
        return self.points.mode

    def likeliest_centre(self, radius: float) -> float:
        return self.points.likeliest_centre(radius)


def _with_text_keys(entries: Mapping[float, float]) -> dict[str, float]:
    return {repr(key).removesuffix(".0"): value for key, value in entries.items()}
