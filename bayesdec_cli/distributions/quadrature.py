"""Numerical integration of a density that is known only up to a constant, in logs."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.roots import peaks
from bayesdec_cli.distributions.distribution import TINY, Distribution, survey

LogDensity = Callable[[Array], Array]

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(16)
_MOST_KNOTS = 8_000
_NEGLIGIBLE = 80  # in logs
_PANEL_ERROR = 1e-13  # of the whole integral
_POLE_RISE = 1e-3  # in the log density, across a sliver
_SLIVERS = 1e-280, 1 - 2.0**-34


def bounded(distribution: Distribution) -> LogDensity:
    """The log density, but level in the last sliver before a pole, with the same probability.

    Floats cannot get near enough to a pole for any rule to integrate it.
    """
    slivers = []
    for end, edge in ((0.0, _SLIVERS[0]), (1.0, _SLIVERS[1])):
        low, high = sorted((end, edge))
        heights = distribution.log_density(np.array([end, edge]))
        if end in (distribution.low, distribution.high) and heights[0] > heights[1] + _POLE_RISE:
            level = math.log(distribution.between(low, high) / (high - low) or TINY)
            slivers.append((low, high, level))

    def log_density(x: Array) -> Array:
        found = distribution.log_density(x)
        for low, high, level in slivers:
            found = np.where((low <= x) & (x <= high), level, found)
        return found

    return log_density


def log_mgf(distribution: Distribution, t: float) -> float:
    """Infinite if the integrand has not died away by the largest numbers."""
    middle = float(distribution.quantile(0.5))
    log_density, grid = bounded(distribution), _grid(distribution)

    def log_f(x: Array) -> Array:
        return np.asarray(log_density(x) + t * (x - middle))

    with np.errstate(all="ignore"):
        far = abs(grid) > 1e290
        if (np.nan_to_num(log_f(grid[far]), nan=-np.inf) > -800).any():
            return math.inf
        knots = _halved(log_f, _around_peaks(log_f, grid[~far]))
    return t * middle + float(np.logaddexp.reduce(_log_masses(log_f, knots[:-1], knots[1:])))


def expectation(
    distribution: Distribution, function: Callable[[Array], Array], corners: Array
) -> tuple[float, float]:
    """The positive and the negative part of E[function(X)]. It is smooth between `corners`."""
    log_density = bounded(distribution)

    def log_f(x: Array) -> Array:
        # Far out the function may overflow, but by then the density has more than made up for it.
        logs = np.log(abs(function(x))) + log_density(x)
        return np.where(np.isfinite(logs), logs, -np.inf)

    with np.errstate(all="ignore"):
        knots, last = _closing_in(_grid(distribution), corners), _near_one(distribution, function)
        knots = _halved(log_f, knots[knots <= _SLIVERS[1]] if last else knots)
        x, weights = _points(knots[:-1], knots[1:])
        terms, values = np.exp(log_f(x) + np.log(weights)), function(x)
    terms, values = np.append(terms, abs(last)), np.append(values, last)
    return float(terms[values > 0].sum()), float(terms[values < 0].sum())


def _near_one(distribution: Distribution, function: Callable[[Array], Array]) -> float:
    """What the last sliver below 1 adds, if the function follows a power or a log of 1 - x there.

    Floats are too far apart there to integrate it, so it is extrapolated. Otherwise this is 0.
    """
    if distribution.high != 1:
        return 0.0
    x = 1 - (1 - _SLIVERS[1]) / 64.0 ** np.arange(3)
    values, tails = function(x), distribution.sf(x)
    first, second = np.diff(values)
    growth, decay = np.log(second / first), np.log(tails[0] / tails[1])
    if not -np.inf < growth < decay < np.inf:
        return 0.0
    slope = first * (growth / np.expm1(growth) if growth else 1)
    return float(tails[0] * (values[0] + slope / (decay - growth)))


def _grid(*factors: Distribution) -> Array:
    grid = np.union1d(survey(factors), _SLIVERS)
    low, high = max(each.low for each in factors), min(each.high for each in factors)
    return np.asarray(grid[(low <= grid) & (grid <= high)])


def _points(low: Array, high: Array) -> tuple[Array, Array]:
    """Gauss-Legendre points and weights for each panel, along a new last axis."""
    half = (high - low)[..., None] / 2
    return low[..., None] + half * (1 + _NODES), half * _WEIGHTS


def _log_masses(log_f: LogDensity, low: Array, high: Array) -> Array:
    x, weights = _points(low, high)
    with np.errstate(all="ignore"):
        logs = log_f(x) + np.log(weights)
        top = np.nan_to_num(logs.max(axis=-1))
        return np.asarray(top + np.log(np.exp(logs - top[..., None]).sum(axis=-1)))


def _around_peaks(log_f: LogDensity, grid: Array) -> Array:
    """The grid, with knots that close in on every peak, however thin."""
    tops = peaks(log_f, grid)
    if not len(tops):
        return grid
    return _closing_in(grid, tops[log_f(tops) >= log_f(tops).max() - 1500])


def _closing_in(grid: Array, points: Array) -> Array:
    """The grid, with knots that halve the distance to each point again and again."""
    beside = grid[np.clip(np.searchsorted(grid, points)[:, None] + [-1, 1], 0, len(grid) - 1)]
    ladder = points[:, None, None] + (beside - points[:, None])[..., None] * 0.5 ** np.arange(50)
    return np.unique(np.concatenate([grid, points, ladder.ravel()]))


def _halved(log_f: LogDensity, knots: Array) -> Array:
    """The ends of panels that are halved until halving adds nothing."""
    for _ in range(30):
        low, high = knots[:-1], knots[1:]
        middle, whole = low / 2 + high / 2, _log_masses(log_f, low, high)
        halves = np.logaddexp(_log_masses(log_f, low, middle), _log_masses(log_f, middle, high))
        total = np.logaddexp.reduce(halves)
        if total == -np.inf:
            return knots
        rough = abs(np.exp(np.minimum(whole - total, 1)) - np.exp(halves - total)) > _PANEL_ERROR
        kept = np.flatnonzero(halves >= total - _NEGLIGIBLE)
        knots = np.union1d(knots[kept[0] : kept[-1] + 2], middle[rough])
        if not rough.any() or len(knots) > _MOST_KNOTS:
            break
    return knots


class Product(Distribution):
    """A prior times a likelihood, normalised. `log_evidence` is -inf if they never meet."""

    def __init__(self, prior: Distribution, likelihood: Distribution) -> None:
        self.factors = prior, likelihood
        self.low, self.high = max(prior.low, likelihood.low), min(prior.high, likelihood.high)
        self.log_evidence = -math.inf
        if self.low < self.high:
            self._prior = bounded(prior)
            grid = _around_peaks(self._log_product, _grid(*self.factors))
            self.knots = _halved(self._log_product, grid)
            masses = _log_masses(self._log_product, self.knots[:-1], self.knots[1:])
            self.log_evidence = float(np.logaddexp.reduce(masses))

    def _log_product(self, x: Array) -> Array:
        with np.errstate(over="ignore"):
            return np.asarray(self._prior(x) + self.factors[1].log_density(x))

    def _log_base(self, x: Array) -> Array:
        return self._log_product(x) - self.log_evidence

    @property
    def notation(self) -> None:
        return None

    @property
    def breaks(self) -> list[float]:
        return [x for each in self.factors for x in each.breaks if self.low <= x <= self.high]

    def landmarks(self) -> Array:
        return self.knots

    def _masses(self, low: Array, high: Array) -> tuple[Array, Array]:
        x, weights = _points(low, high)
        return x, np.exp(np.minimum(self._log_base(x), 700)) * weights

    @cached_property
    def _panels(self) -> tuple[Array, Array]:
        x, masses = self._masses(self.knots[:-1], self.knots[1:])
        return x, masses / masses.sum()

    @cached_property
    def _below(self) -> Array:
        return np.concatenate([[0], self._panels[1].sum(axis=1).cumsum()])

    def _locate(self, x: Any) -> tuple[Array, Array]:
        x = np.clip(x, self.knots[0], self.knots[-1])
        return np.asarray(x), np.asarray(np.maximum(np.searchsorted(self.knots, x) - 1, 0))

    def cdf(self, x: Any) -> Array:
        x, panel = self._locate(x)
        part = self._masses(np.asarray(self.knots[panel]), x)[1].sum(axis=-1)
        return np.asarray(np.minimum(self._below[panel] + part, 1))

    def sf(self, x: Any) -> Array:
        x, panel = self._locate(x)
        part = self._masses(x, np.asarray(self.knots[panel + 1]))[1].sum(axis=-1)
        above = np.append(self._panels[1].sum(axis=1)[::-1].cumsum()[::-1], 0)
        return np.asarray(np.minimum(above[panel + 1] + part, 1))

    @cached_property
    def mean(self) -> float:
        x, masses = self._panels
        middle = x.flat[masses.argmax()]
        return float(middle + ((x - middle) * masses).sum())

    @property
    def variance(self) -> float:
        x, masses = self._panels
        return float(((x - self.mean) ** 2 * masses).sum())

    def log_mgf(self, t: float) -> float:
        return log_mgf(self, t)

    def lower_partial_moment(self, guess: float) -> float:
        edges = np.append(self.knots[self.knots < guess], min(guess, self.knots[-1]))
        x, masses = self._masses(edges[:-1], edges[1:])
        return float(((guess - x) * masses).sum())
