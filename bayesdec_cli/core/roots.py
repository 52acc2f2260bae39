"""Where a function of one number peaks, and where a test of one number starts to pass."""

import math
from collections.abc import Callable

import numpy as np

from bayesdec_cli.core.arrays import Array

_SECTIONS = np.linspace(0, 1, 9)
_ROUNDING = 4e-16
_MOST_PEAKS = 200
_FIRST_SHARE = 0.01  # of a bracket: the least that the first step takes


def peaks(function: Callable[[Array], Array], grid: Array) -> Array:
    """Where each of the highest local maxima lies, ascending. The grid's ends count."""
    heights = function(grid)
    padded = np.concatenate([[-np.inf], heights, [-np.inf]])
    tops = np.flatnonzero((heights > padded[:-2]) & (heights >= padded[2:]))
    tops = np.sort(tops[np.argsort(-heights[tops], kind="stable")[:_MOST_PEAKS]])
    low, best, high = (grid[np.clip(tops + step, 0, len(grid) - 1)] for step in (-1, 0, 1))
    rows = np.arange(len(tops))
    for _ in range(24):
        left = best[:, None] + (low - best)[:, None] * _SECTIONS[:0:-1]
        trial = np.hstack([left, best[:, None] + (high - best)[:, None] * _SECTIONS])
        found = function(trial.ravel()).reshape(trial.shape)
        # Only a gain beyond rounding moves a peak, so that one on a grid point stays exactly there.
        found[:, 8] += _ROUNDING * abs(np.nan_to_num(found[:, 8], posinf=0, neginf=0)) + math.ulp(0)
        top = found.argmax(axis=1)
        low, best, high = (trial[rows, np.clip(top + step, 0, 16)] for step in (-1, 0, 1))
    return np.asarray(best)


def first_true(test: Callable[[Array], Array], low: Array, high: Array, *, whole: bool) -> Array:
    """By bisection, the least value above `low` that passes a test which `high` passes."""
    for _ in range(200):
        middle = np.floor(low / 2 + high / 2) if whole else low / 2 + high / 2
        if not (open_ := (low < middle) & (middle < high)).any():
            break
        passed = test(middle)
        low, high = np.where(open_ & ~passed, middle, low), np.where(open_ & passed, middle, high)
    return high


def root(function: Callable[[float], float], a: float, b: float, tolerance: float) -> float:
    """A zero between two values at which the signs differ, by Chandrupatla's method.

    It interpolates where the last three points allow that, and otherwise bisects.
    """
    at_a, at_b = function(a), function(b)
    share = min(max(at_a / (at_a - at_b), _FIRST_SHARE), 1 - _FIRST_SHARE)
    while True:
        x = a + share * (b - a)
        if ((at_x := function(x)) > 0) == (at_a > 0):
            c, at_c = a, at_a
        else:
            c, at_c, b, at_b = b, at_b, a, at_a
        a, at_a = x, at_x
        least = tolerance + 2 * math.ulp(a)
        if not at_a or abs(b - a) <= 2 * least:
            return a + (b - a) * (at_a / (at_a - at_b))
        along, rise, share = (a - b) / (c - b), (at_a - at_b) / (at_c - at_b), 0.5
        if rise * rise < along and (1 - rise) * (1 - rise) < 1 - along:
            share = at_a / (at_b - at_a) * at_c / (at_b - at_c)
            share += (c - a) / (b - a) * at_a / (at_c - at_a) * at_b / (at_c - at_b)
        share = min(max(share, least / abs(b - a)), 1 - least / abs(b - a))


def bisect(
    test: Callable[[float], bool],
    passes: float,
    fails: float,
    *,
    whole: bool,
    tolerance: float,
    scale: float,
) -> tuple[float, float]:
    """A value that passes a test and one that fails, in either order, brought close together.

    `tolerance` is relative to the value or, where that is smaller, to `scale`.
    """
    while abs(passes - fails) > max(whole, tolerance * max(scale, abs(passes))):
        middle = (passes + fails) // 2 if whole else passes / 2 + fails / 2
        passes, fails = (middle, fails) if test(middle) else (passes, middle)
    return passes, fails
