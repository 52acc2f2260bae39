"""The peaks of a Gaussian kernel density on a line: located on bins, then made exact."""

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.distributions.smoothing import boundaries

_BINS = 8  # to a bandwidth
_REACH = 8  # bandwidths
_MOST_PEAKS = 40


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
    places = values[starts] + np.add.reduceat(weights * offsets, starts) / np.maximum(
        masses, 1e-300
    )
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
    tops = np.flatnonzero(
        np.append(True, rising) & np.append(falling, True) & (heights > 0.8 * heights.max())
    )
    tops = tops[np.argsort(-heights[tops], kind="stable")[:_MOST_PEAKS]]
    found = np.array([_climb(values, weights, bandwidth, start) for start in places[tops]])
    return found[:, 0], found[:, 1]


def _climb(values: Array, weights: Array, bandwidth: float, x: float) -> tuple[float, float]:
    """Newton's method near a peak, and the mean shift, which cannot go downhill, elsewhere."""
    for _ in range(200):
        near = slice(
            *np.searchsorted(values, [x - _REACH * bandwidth, x + _REACH * bandwidth])
            + np.arange(2)
        )
        z = (values[near] - x) / bandwidth
        kernel = weights[near] * np.exp(-z * z / 2)
        height, slope = kernel.sum(), kernel @ z
        bend = height - kernel @ (z * z)
        step = slope / bend if abs(slope) < bend / 4 else slope / (height or 1)
        x += float(step) * bandwidth
        if abs(step) < 1e-8:
            break
    return x, float(height)
