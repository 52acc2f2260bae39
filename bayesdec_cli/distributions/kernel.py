"""The kernel density that gives draws a mode: its bandwidth, its boundaries, and its peaks."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bayesdec_cli.core.arrays import Array

_BINS = 8  # to a bandwidth
_REACH = 8  # bandwidths
_MOST_PEAKS = 40
_CONVERGED = 1e-8  # bandwidths
_FEWEST_IN_A_PEAK = 15  # different draws
_LEAST_SHARE = 0.002  # of the weight, in a peak
_FEWEST_AT_A_BOUNDARY = 10  # draws within a bandwidth of it
_LEAST_BEYOND = 0.2  # of the weight in the strip along an edge, for the next strip


class Window(NamedTuple):
    """The smallest interval or disc that holds some share of the weight."""

    radius: float
    distinct: int  # how many different draws are in it


def peak_radius(smallest: Callable[[float], Window], size: float, dimensions: int) -> float:
    """The scale of the highest peak, which tails and strays cannot stretch as they do an sd.

    It is that of the smallest window with size^0.75 of the draws, unless a window with fewer is
    denser by more than chance explains. A chain that stuck repeats a draw, which counts once.
    """
    share = size**-0.25
    radius, held = smallest(share).radius, share
    while (share := share / 2) >= max(_FEWEST_IN_A_PEAK / size, _LEAST_SHARE):
        window = smallest(share)
        margin = 2 + 12 / math.sqrt(window.distinct)
        denser = share * radius**dimensions > margin * held * window.radius**dimensions
        if denser and window.distinct >= _FEWEST_IN_A_PEAK:
            radius, held = window.radius, share
    return radius


def has_commonest(masses: Array, size: float) -> bool:
    """Whether whole numbers with these masses repeat enough for the commonest to mean much.

    Costs in whole dollars do not: which of them came up most often is chance.
    """
    if len(masses) == 1:
        return True
    second, first = np.partition(masses, -2)[-2:] / masses.sum()
    if len(masses) >= size and masses.min() == masses.max():
        return False
    return bool(first >= 0.01 or first * size >= 100 or (first * size >= 10 and first > 2 * second))


def boundaries(values: Array, weights: Array, bandwidth: float) -> tuple[float, float]:
    """Where the draws are cut off, below and above; infinite where they thin out or end in a clump.

    A kernel spills over a boundary, which would halve the density there.
    """
    values, weights = values[weights > 0], weights[weights > 0]

    def lower(values: Array) -> float:
        inward = values - values.min()
        near, first = weights[inward <= bandwidth], weights[inward <= bandwidth / 2].sum()
        if len(near) < _FEWEST_AT_A_BOUNDARY or near.sum() - first < _LEAST_BEYOND * first:
            return -math.inf
        # A rounded value stands for half the gap on either side of it.
        return float(values.min() - inward[inward > 0].min() / 2)

    return lower(values), -lower(-values)


def reflected_peaks(values: Array, weights: Array, bandwidth: float) -> tuple[Array, Array]:
    """As `kernel_peaks`, with what spills over a boundary folded back."""
    low, high = boundaries(values, weights, bandwidth)
    below = np.flatnonzero(values < low + _REACH * bandwidth)[::-1]
    above = np.flatnonzero(values > high - _REACH * bandwidth)[::-1]
    mirrored = np.concatenate([2 * low - values[below], values, 2 * high - values[above]])
    masses = np.concatenate([weights[below], weights, weights[above]])
    places, heights = kernel_peaks(mirrored, masses, bandwidth)
    places = np.minimum(np.maximum(places, 2 * low - places), 2 * high - places)
    return np.clip(places, values[0], values[-1]), heights


def kernel_peaks(values: Array, weights: Array, bandwidth: float) -> tuple[Array, Array]:
    """The places and heights of every peak that could be the highest. `values` are ascending."""
    bins = np.floor((values - values[len(values) // 2]) * (_BINS / bandwidth))
    starts = np.flatnonzero(np.diff(bins, prepend=-np.inf))
    masses = np.add.reduceat(weights, starts)
    # Measured within each bin, so that a far stray costs the others no digits.
    offsets = values - np.repeat(values[starts], np.diff(starts, append=len(values)))
    moments = np.add.reduceat(weights * offsets, starts)
    places = values[starts] + moments / np.maximum(masses, 1e-300)
    heights = masses.copy()
    for shift in range(1, min(5 * _BINS, len(places))):
        gaps = (places[shift:] - places[:-shift]) / bandwidth
        if gaps.min() > 5:
            break
        kernel = np.exp(-(np.minimum(gaps, 40) ** 2) / 2)
        heights[shift:] += kernel * masses[:-shift]
        heights[:-shift] += kernel * masses[shift:]
    apart = np.diff(places) > bandwidth
    rising, falling = apart | (np.diff(heights) >= 0), apart | (np.diff(heights) <= 0)
    # Between two lone draws the density can rise about a tenth above its height at either.
    tall = heights > 0.8 * heights.max()
    tops = np.flatnonzero(np.append(True, rising) & np.append(falling, True) & tall)
    tops = tops[np.argsort(-heights[tops], kind="stable")[:_MOST_PEAKS]]
    found = np.array([_climb(values, weights, bandwidth, start) for start in places[tops]])
    return found[:, 0], found[:, 1]


def _climb(values: Array, weights: Array, bandwidth: float, x: float) -> tuple[float, float]:
    """Newton's method near a peak, and the mean shift, which cannot go downhill, elsewhere."""
    for _ in range(200):
        first, last = np.searchsorted(values, [x - _REACH * bandwidth, x + _REACH * bandwidth])
        near = slice(first, last + 1)
        z = (values[near] - x) / bandwidth
        kernel = weights[near] * np.exp(-z * z / 2)
        height, slope = kernel.sum(), kernel @ z
        bend = height - kernel @ (z * z)
        step = slope / bend if abs(slope) < bend / 4 else slope / (height or 1)
        x += float(step) * bandwidth
        if abs(step) < _CONVERGED:
            break
    return x, float(height)
