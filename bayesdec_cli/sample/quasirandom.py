"""Seeded quasi-random points: Richtmyer's sequence, shifted at random for each replicate."""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import count, islice

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.sample.standard_error import independent_error

REPLICATES = 16  # independent shifts of the sequence, whose scatter is the standard error
TARGET_ERROR = 2.5e-5  # of a probability, which is then good to 1e-4
RARE_ERROR = 4e-3  # relative, of what rests on rare events
_MOST_KEPT = 1 << 17  # numbers in a stretch


def normal_points(start: int, stop: int, dimension: int, seed: int) -> Array:
    """A stretch of one replicate: standard normal, of shape (dimension, points)."""
    is_first = start == 0 and stop * dimension <= _MOST_KEPT
    return (_kept_points if is_first else _points)(start, stop, dimension, seed).copy()


def _points(start: int, stop: int, dimension: int, seed: int) -> Array:
    points = np.outer(_steps(dimension), np.arange(start, stop, dtype=float))
    points += np.random.default_rng(seed).random((dimension, 1))
    points -= np.floor(points)
    if dimension == 2:  # Box and Muller's transform does as well, and spares a search scipy.
        radius, angle = np.sqrt(-2 * np.log1p(-points[0])), math.tau * points[1]
        return np.array([radius * np.cos(angle), radius * np.sin(angle)])
    from scipy.special import ndtri

    return np.asarray(ndtri(np.maximum(points, math.ulp(1) / 16, out=points), out=points))


# Every simulation starts with the same points, and sensitivity runs many.
_kept_points = lru_cache(maxsize=4 * REPLICATES)(_points)


@lru_cache
def _steps(dimension: int) -> Array:
    primes = (n for n in count(2) if all(n % k for k in range(2, math.isqrt(n) + 1)))
    return np.asarray(np.sqrt(list(islice(primes, dimension))) % 1)


def doubling(sums: Callable[[int, int, int], Array], block: int) -> Iterator[tuple[int, Array]]:
    """Ever larger samples, for as long as the caller wants: their size, and their totals.

    `sums(start, stop, seed)` sums over a block of one replicate. Totals gain a last axis, which
    is the replicate.
    """
    totals, done = np.zeros(()), 0
    while True:
        for start in range(done, goal := max(block, 2 * done), block):
            each = [sums(start, start + block, seed) for seed in range(REPLICATES)]
            totals = totals + np.stack(each, axis=-1)
        done = goal
        yield done * REPLICATES, totals


def replicate_error(estimates: Array) -> Array:
    """The standard error of the mean along the last axis."""
    return independent_error(estimates, np.ones(estimates.shape[-1]))
