"""What every distribution of one number has, and what can be worked out from that alone."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.roots import first_true, peaks
from bayesdec_cli.distributions.belief import Belief, Mode

TINY = 1e-300
LARGEST_COUNT = 1e15
ROUNDING = 1e-14  # relative, of a value or a short sum
SAME_HEIGHT = 1e-11  # relative: peaks that differ by less are both the mode
_WHOLE = 1e-9  # a number this near to a whole one is whole
_SAME_MODE = 1e-4  # of the width of the density: peaks nearer than this are one
_EMPTY_POLE = 1e-9  # the probability near a pole, below which it is no mode
_QUANTILE_ERROR = 1e-9  # relative to the probability in the nearer tail
_FEW_PARTS = 16
# Distances from a centre, in units of its spread: close together at first, then ever wider.
LADDER = np.sinh(
    np.concatenate([np.arange(-9, -3, 0.4), np.arange(-24, 25) / 8, np.arange(3.4, 9.2, 0.4)])
)
_MAGNITUDES = 10 ** np.concatenate(
    [np.arange(-300.0, -16), np.arange(-16, 16, 0.125), np.arange(16.0, 301)]
)


class Distribution(Belief):
    """log density = log_base(x) - (precision (x - centre))^2 / 2 - decay |x - centre|.

    The terms that grow fast are kept apart, so that the ratio of two densities keeps its digits
    however far out it is taken.
    """

    low, high = -math.inf, math.inf
    centre = precision = decay = 0.0
    # A discrete distribution takes the counts from 0 if it is `counted`, and any `listed` values.
    counted = False
    listed: Array = np.empty(0)
    spelling: tuple[str, ...] = ()  # the keys that the file used, where it had a choice

    @abstractmethod
    def _log_base(self, x: Array) -> Array:
        """As `log_base`, where only the support matters."""

    @abstractmethod
    def cdf(self, x: Any) -> Array: ...

    @abstractmethod
    def sf(self, x: Any) -> Array:
        """1 - cdf, with all its digits in the upper tail."""

    @property
    @abstractmethod
    def notation(self) -> dict[str, Any] | None:
        """As a problem file would give it, if it could."""

    @property
    def components(self) -> Sequence[tuple[float, "Distribution"]]:
        """Weights and distributions, none of them a mixture."""
        return [(1.0, self)]

    def components_at(self, x: Array) -> Sequence[tuple[float, "Distribution"]]:
        """As `components`, but it may leave out those that add nothing to the density at `x`."""
        return self.components

    @property
    def breaks(self) -> list[float]:
        """Where the density jumps or has a corner."""
        return [end for end in (self.low, self.high) if math.isfinite(end)]

    def landmarks(self) -> Array:
        """Points close enough together to show the shape of the density's bulk."""
        return np.asarray(self.mean + self.sd * LADDER)

    def log_base(self, x: Array) -> Array:
        """The log of the base measure: the log density, less its `precision` and `decay` terms."""
        inside = (self.low <= x) & (x <= self.high)
        with np.errstate(all="ignore"):
            return np.where(inside, self._log_base(x), -np.inf)

    def log_density(self, x: Array) -> Array:
        offset = abs(x - self.centre)
        with np.errstate(over="ignore"):
            return np.asarray(
                self.log_base(x) - (self.precision * offset) ** 2 / 2 - self.decay * offset
            )

    def between(self, low: Any, high: Any) -> Array:
        """P(low < X <= high), from whichever tail is nearer."""
        below = self.cdf(low)
        return np.where(below < 0.5, self.cdf(high) - below, self.sf(low) - self.sf(high))

    def grid(self) -> Array:
        """The points of `survey` that lie in the support."""
        points = survey([self])
        return np.asarray(points[(self.low <= points) & (points <= self.high)])

    def quantile(self, p: Any) -> Array:
        grid, p = self.grid(), np.asarray(p, dtype=float)
        # A sum of probabilities that should just reach p may fall short of it by rounding.
        target = p * (1 - ROUNDING) if self.discrete else p
        below = np.maximum.accumulate(self.cdf(grid))
        above = np.minimum(np.searchsorted(below, target), len(grid) - 1)
        low, high = grid[np.maximum(above - 1, 0)], grid[above]
        return first_true(lambda x: self.cdf(x) >= target, low, high, whole=self.discrete)

    def checked_quantile(self, p: Any, guess: Any) -> Array:
        """A library's quantiles if the cdf bears them out; scipy's can be far off."""
        p, guess = np.asarray(p), np.asarray(guess)
        slack = _QUANTILE_ERROR * np.minimum(p, 1 - p) + ROUNDING / 10
        # Near a pole, the cdf can leap from one float to the next.
        below, above = (self.cdf(guess + side * ROUNDING * abs(guess)) for side in (-1, 1))
        right = (below - slack <= p) & (p <= above + slack)
        return guess if right.all() else np.where(right, guess, Distribution.quantile(self, p))

    @cached_property
    def mode(self) -> Mode:
        grid = self.grid()
        if self.discrete:
            near = np.round(peaks(lambda x: self.log_density(np.round(x)), grid))
            found, blur = np.union1d(near[:, None] + [-1, 0, 1], self.listed), 0.0
        else:
            found = peaks(self.log_density, grid)
            blur = _SAME_MODE * float(np.ptp(self.interval(0.99)))
            # A pole at an end with no probability near it is an artefact of the prior.
            held = self.between(found - 1e3 * blur, found + 1e3 * blur) > _EMPTY_POLE
            found = found[held] if held.any() else found
        heights = self.log_density(found)
        top = heights.max()
        tops = found[heights >= top - SAME_HEIGHT]
        value = float(tops[0])
        if not self.discrete:
            tops = np.concatenate([tops, grid[abs(self.log_density(grid) - top) < ROUNDING]])
            # Floats lie far closer together near 0 than near 1.
            ends = (x for x in self.breaks if abs(value - x) <= _WHOLE * (blur + 0.1 * (x == 1)))
            value = next(ends, value)
        return Mode(value, bool((abs(tops - value) <= blur).all()), value in (self.low, self.high))

    def within(self, centre: float, radius: float) -> float:
        return float(self.between(*self._edges(np.asarray(centre), radius)))

    def _edges(self, centre: Array, radius: float) -> tuple[Array, Array]:
        """Of the interval (low, high] that holds what is within `radius` of `centre`."""
        if self.discrete:
            # A value on an edge is inside, even where rounding puts it just outside.
            reach = radius + _WHOLE * min(radius, 1) + 2 * np.spacing(abs(centre) + radius)
            return centre - reach, centre + reach
        return centre - radius, centre + radius

    def likeliest_centre(self, radius: float) -> float:
        centres = self._count_centres(radius) if self.discrete else self._level_centres(radius)
        centres = np.concatenate([centres, self.listed, self.listed + radius, self.listed - radius])
        low, high = self._edges(centres, radius)
        missed = self.cdf(low) + self.sf(high)
        return float(centres[np.argmax(missed <= missed.min() * (1 + 100 * ROUNDING))])

    def _count_centres(self, radius: float) -> Array:
        """The interval holds as many whole numbers as fit, so its centre may be a half."""
        half, grid = math.floor(2 * radius + _WHOLE) / 2, self.grid()
        starts = np.union1d(grid, np.maximum(grid - 2 * half, 0))
        near = np.round(
            peaks(lambda x: self.between(*self._edges(np.round(x) + half, half)), starts)
        )
        return np.asarray(np.unique(np.maximum(near[:, None] + [-1, 0, 1], 0)) + half)

    def _level_centres(self, radius: float) -> Array:
        """Centres at which moving right stops gaining more density than it loses."""

        def losing(centre: Array) -> Array:
            gained, lost = self.log_density(centre + radius), self.log_density(centre - radius)
            return np.asarray((gained <= lost) & (self.cdf(centre + radius) > 0))

        grid = np.unique(self.grid()[:, None] + [-radius, radius])
        grid = np.union1d(grid, np.nextafter(grid[[0, -1]], [-np.inf, np.inf]))
        turns = np.flatnonzero(np.diff(losing(grid).astype(int)) > 0)
        found = first_true(losing, grid[turns], grid[turns + 1], whole=False)
        # The ends of the support come first, since a tie goes to the first and they are exact.
        ends = [end + side * radius for end in self.breaks for side in (1, -1)]
        return np.concatenate([ends, found, self.quantile([0.5])])


def _thinned(landmarks: Sequence[Array]) -> Array:
    """The landmarks of many parts. Where parts overlap at one scale, they share them."""
    each = [np.unique(x) for x in landmarks]
    gaps = [np.diff(x, prepend=-np.inf, append=np.inf) for x in each]
    spacing = np.concatenate([np.minimum(gap[:-1], gap[1:]) for gap in gaps])
    points = np.concatenate(each)
    # Each falls in a cell of a lattice that is no coarser than its own part's landmarks are there.
    step = 2 ** np.floor(np.log2(np.where(np.isfinite(spacing), spacing, np.spacing(abs(points)))))
    cells = np.floor(points / step) + 1j * step
    return np.asarray(points[np.unique(cells, return_index=True)[1]])


def survey(distributions: Sequence[Distribution]) -> Array:
    """Ascending points that show the shape of every density, out to the largest numbers."""
    parts = [part for each in distributions for _, part in each.components]
    breaks = np.unique([point for part in parts for point in part.breaks])
    each = [x[np.isfinite(x)] for x in (part.landmarks() for part in parts)]
    landmarks = _thinned(each) if len(parts) > _FEW_PARTS else np.concatenate(each)
    if parts[0].discrete:
        points = np.concatenate([landmarks, _MAGNITUDES, breaks, breaks + 1, np.arange(64)])
        points = np.unique(np.clip(np.round(points), 0, LARGEST_COUNT))
        if len(listed := np.concatenate([part.listed for part in parts])):
            # The cdf leaps at a listed value, so points on both sides of it are needed.
            leaps = np.append(listed, 0)
            before, after = np.nextafter(leaps, -np.inf), np.floor(leaps) + 1
            points = np.unique(np.concatenate([points, leaps, before, np.floor(before), after]))
        return points
    # Densities can change at any scale far out, and next to the ends that 0 and 1 give them.
    origins = [float(np.median(landmarks)), *np.intersect1d(breaks, [0, 1])]
    tails = []
    for origin in origins:
        nearest = 0 if origin in breaks else np.ptp(landmarks) / 1e4
        tails += [origin + side * _MAGNITUDES[nearest < _MAGNITUDES] for side in (-1, 1)]
    beside = [np.nextafter(breaks[breaks != 0], side) for side in (-np.inf, np.inf)]
    points = np.concatenate([landmarks, breaks, *tails, *beside])
    return np.unique(points[(abs(points) <= 1 / TINY) & ((points == 0) | (abs(points) >= TINY))])
