"""Seeded quasi-random points: Richtmyer's sequence, shifted at random for each replicate."""

import math
from itertools import count, islice

import numpy as np

from bayesdec_cli.model.arrays import Array

# Independent shifts of the sequence. Their scatter is the standard error.
REPLICATES = 16
TARGET_ERROR = 2.5e-5  # of a probability, which is then good to 1e-4


def unit_points(start: int, stop: int, dimension: int, seed: int) -> Array:
    """A stretch of one replicate, of shape (dimension, points), in [0, 1)."""
    primes = (n for n in count(2) if all(n % k for k in range(2, math.isqrt(n) + 1)))
    steps = np.sqrt(list(islice(primes, dimension))) % 1
    shift = np.random.default_rng(seed).random(dimension)
    if dimension == 1:  # On a line, nothing beats even spacing.
        return np.asarray(
            (np.arange(stop - start) + (shift + start * steps)[:, None] % 1) / (stop - start)
        )
    points = np.outer(steps, np.arange(start, stop)) + shift[:, None]
    return np.asarray(points - np.floor(points))


def normal_points(start: int, stop: int, dimension: int, seed: int) -> Array:
    """As `unit_points`, but standard normal, by the Box-Muller transform."""
    unit = unit_points(start, stop, dimension + dimension % 2, seed)
    radius, angle = np.sqrt(-2 * np.log1p(-unit[::2])), math.tau * unit[1::2]
    return np.vstack([radius * np.cos(angle), radius * np.sin(angle)])[:dimension]


def standard_error(replicates: Array) -> Array:
    """Of the mean along the first axis."""
    return np.asarray(replicates.std(axis=0, ddof=1) / math.sqrt(len(replicates)))
