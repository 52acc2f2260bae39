"""The terms that a regression adds up: a cubic spline in each input, steps, and their products.

A term is a few functions, scaled so that a ridge penalty on their coefficients measures roughness.
"""

from collections.abc import Sequence
from functools import cache
from itertools import combinations

import numpy as np

from bayesdec_cli.core.arrays import Array

_LEVELS = 4096  # at which the splines are tabulated
_MOST_SEGMENTS, _GROUP_SEGMENTS = 48, 120  # for one input, and for all those of a group
_GROUP_CATEGORIES = 256
_COMMON = 0.02  # a value with this share of the points may be unlike its neighbours
_EXTREMES = 5  # points at each end, which are pulled in so that none sets a slope alone
_PAIR_FUNCTIONS, _PAIR_SIDE, _PAIR_STEPS = 200, 10, 2
_WINDOWS = (8, 32, 128, 512, 2048)  # values on each side of a possible jump
_JUMP = 6  # standard errors
_JUMPS_AT_A_TIME = 8
_SLIGHT = 1e-3  # of a target's spread: a jump that would be lost in such noise does not matter


class Spline:
    """One input of a group. Its knots are at quantiles, so its skew and scale do not matter."""

    def __init__(self, x: Array, weights: Array, group_size: int) -> None:
        self.x, self.order = x, np.argsort(x)
        ordered = x[self.order]
        self.starts = np.flatnonzero(np.append(True, ordered[1:] > ordered[:-1]))
        self.values = ordered[self.starts]
        segments = int(min(1.5 * len(x) ** (1 / 3), _MOST_SEGMENTS, _GROUP_SEGMENTS / group_size))
        self.table = _smooth_functions(max(segments, _PAIR_SIDE))
        if len(self.values) <= min(_GROUP_CATEGORIES / group_size, len(x) / 4):
            knots = self.categories = self.values
        else:
            self.categories = self.values[np.diff(self.starts, append=len(x)) > _COMMON * len(x)]
            # The knots are closer in the tails, where a decision often turns.
            shares = (1 - np.cos(np.linspace(0, np.pi, segments + 1)[1:-1])) / 2
            inner = ordered[np.searchsorted(weights[self.order].cumsum(), shares)]
            knots = np.array(sorted({ordered[0], *inner, ordered[-1]}))
        self.level = np.interp(x, knots, np.linspace(0, _LEVELS - 1, len(knots))).astype(np.int16)
        extremes = min(_EXTREMES, len(x) // 4)
        self.line = standardised(x.clip(ordered[extremes], ordered[-1 - extremes]), weights)[0]
        self.jumps: list[float] = []

    def find_jumps(self, residuals: Array) -> bool:
        """Add a step wherever the residuals differ on its two sides by far more than chance.

        They are weighted, of shape (targets, points), and from targets with a spread of 1.
        """
        if len(self.categories) == len(self.values):
            return False
        found = set[float]()
        for row in filter(np.any, residuals):
            # A chain that stays put repeats a value, which is one piece of evidence.
            sums = np.add.reduceat(row[self.order], self.starts)
            found.update(self.values[_jumps(sums, _SLIGHT / len(sums))])
        new = sorted(found - set(self.jumps))[: 2 * _JUMPS_AT_A_TIME]
        self.jumps += new
        return bool(new)


def terms(splines: Sequence[Spline], rows: Array) -> list[Array]:
    """Each has shape (functions, rows)."""
    pairs = max(len(splines) * (len(splines) - 1) // 2, 1)
    side = min(max(int((_PAIR_FUNCTIONS / pairs) ** 0.5), 2), _PAIR_SIDE)
    found, lines, factors = [], [], []
    for spline in splines:
        x, smooth = spline.x[rows], spline.table.take(spline.level[rows], axis=1)
        steps = x >= np.array(spline.jumps)[:, None]
        lines.append(spline.line[None, rows])
        found += [lines[-1], smooth, x == spline.categories[:, None], *steps[:, None]]
        factors.append(np.vstack([smooth[:side], steps[: _PAIR_STEPS * (side > 3)]]))
    found += [(a[:, None] * b).reshape(-1, a.shape[1]) for a, b in combinations(factors, 2)]
    # Models multiply chances by amounts, so products of two and three inputs stand alone too.
    found += [a * b for a, b in combinations(lines, 2)]
    found += [a * b * c for a, b, c in combinations(lines, 3)]
    return [term for term in found if len(term)]


def standardised(values: Array, weights: Array) -> tuple[Array, Array, Array]:
    """With a mean of 0 and a spread of 1 along the last axis; then the mean and spread."""
    first = values[..., :1]  # taken off first, so that a constant leaves no rounding behind
    mean = first + ((values - first) @ weights)[..., None]
    spread = np.sqrt((values - mean) ** 2 @ weights)[..., None]
    return (values - mean) / np.where(spread > 0, spread, 1), mean, spread


@cache
def _smooth_functions(segments: int) -> Array:
    """Eilers and Marx's P-splines, recombined from smoothest to roughest: (functions, levels)."""
    grid = np.linspace(0, segments, _LEVELS)
    distance = abs(grid - np.arange(-1, segments + 2)[:, None])
    wide, narrow = np.maximum(2 - distance, 0), np.maximum(1 - distance, 0)
    b_splines = (wide * wide * wide - 4 * narrow * narrow * narrow) / 6
    differences = np.diff(np.eye(segments + 3), 2, axis=0)
    roughness, shapes = np.linalg.eigh(differences.T @ differences)
    # The first two are straight, and so have no roughness.
    curves = (shapes[:, 2:] / np.sqrt(roughness[2:])).T @ b_splines
    return np.vstack([(grid - grid.mean()) / grid.std(), curves / curves[0].std()])


def _jumps(residuals: Array, least_noise: float) -> list[int]:
    """Where the level changes abruptly, by the narrowest window that shows any such place."""
    size, margin = len(residuals), _WINDOWS[-1]
    # Differences between neighbours measure the noise, whatever the fit has missed.
    noise = np.diff(residuals, prepend=residuals[0]) ** 2 / 2
    usual = max(noise.mean(), least_noise**2)
    sums, noises = (np.pad(each, (margin + 1, margin)).cumsum() for each in (residuals, noise))
    for width in (each for each in _WINDOWS if 8 * each < size):
        before, at, after = (slice(margin + by, margin + by + size) for by in (-width, 0, width))
        contrast = (sums[after] - 2 * sums[at] + sums[before]) ** 2
        variance = np.maximum(noises[after] - noises[before], 2 * width * usual)
        contrast[contrast < _JUMP**2 * variance] = 0
        found = list[int]()
        while contrast.any() and len(found) < _JUMPS_AT_A_TIME:
            found.append(place := int(contrast.argmax()))
            contrast[max(place - width, 0) : place + width] = 0
        if found:
            return found
    return []
