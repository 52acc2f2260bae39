"""Subset simulation: reaching a rare event through a series of ever smaller, likelier ones.

Points are standard normal, of shape (dimension, points). The method is Au and Beck's.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from bayesdec_cli.core.arrays import Array

Function: TypeAlias = Callable[[Array], Array]  # of points, with a value for each

LEAST_PROBABILITY = 1e-40  # what is rarer is not looked for
_CHAIN = 8  # each level keeps one point in this many, and grows a chain from it
_ACCEPTANCE = 0.4
_HOPELESS = 50  # a gap of this many steps, when the steps are shrinking


class Level(NamedTuple):
    """Points that are spread evenly over a region of that probability."""

    probability: float
    points: Array
    margins: Array


def levels(margin: Function, dimension: int, size: int, seed: int) -> Iterator[Level]:
    """Regions where the margin is ever higher, until it can rise no further."""
    rng = np.random.default_rng(seed)
    points = rng.standard_normal((dimension, size))
    margins, probability, step = _defined(margin(points)), 1.0, 0.7
    while True:
        yield Level(probability, points, margins)
        threshold = np.partition(margins, rank := size - size // _CHAIN - 1)[rank]
        if threshold == margins.max():  # a plateau, as counts make
            threshold = np.nextafter(threshold, -np.inf)
        kept = np.flatnonzero(margins > threshold)
        if len(kept) in (0, size) or probability < LEAST_PROBABILITY:
            return
        probability *= len(kept) / size
        kept = np.resize(rng.permutation(kept), size // _CHAIN)
        z, m, chain = points[:, kept], margins[kept], []
        for _ in range(_CHAIN):
            moved = _propose(z, step, rng)
            found = margin(moved)
            accepted = found > threshold
            z, m = np.where(accepted, moved, z), np.where(accepted, found, m)
            step = min(step * math.exp(2 * (accepted.mean() - _ACCEPTANCE)), 1)
            chain.append((z, m))
        points, margins = (np.concatenate(each, axis=-1) for each in zip(*chain, strict=True))


def reach(margin: Function, dimension: int, size: int, seed: int) -> Level:
    """Points where the margin is above 0, and the probability of that.

    If none is found, the probability is about the most that could have been missed.
    """
    medians = []
    for level in levels(margin, dimension, size, seed):
        probability, inside = level.probability, level.margins > 0
        if inside.sum() >= size // _CHAIN:
            break
        medians.append(float(np.median(level.margins)))
        if len(medians) > 5 and not inside.any():
            before, last = medians[-2] - medians[-3], medians[-1] - medians[-2]
            if last < before and -medians[-1] > _HOPELESS * before:
                probability = LEAST_PROBABILITY
                break
    probability *= max(inside.sum(), 1) / size
    return Level(probability, level.points[:, inside], level.margins[inside])


def settle(weight: Function, points: Array, steps: int, seed: int) -> Array:
    """Points moved towards where the weight times the normal density is greatest."""
    rng = np.random.default_rng(seed)
    weights, step = weight(points), np.full(points.shape[1], 0.5)
    for _ in range(steps):
        moved = _propose(points, step, rng)
        found = weight(moved)
        accepted = found > weights * rng.random(len(step))
        points, weights = np.where(accepted, moved, points), np.where(accepted, found, weights)
        step = np.minimum(step * np.where(accepted, 1.4, 0.85), 1)
    return points


def _propose(points: Array, step: float | Array, rng: "np.random.Generator") -> Array:
    """The preconditioned Crank-Nicolson move, which leaves a standard normal as it is."""
    return np.asarray(np.sqrt(1 - step**2) * points + step * rng.standard_normal(points.shape))


def _defined(margins: Array) -> Array:
    return np.where(np.isnan(margins), -np.inf, margins)
