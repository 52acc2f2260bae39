"""The peaks of a Gaussian kernel density on a line: located on bins, then made exact."""

import numpy as np

from bayesdec_cli.model.arrays import Array

_BINS = 8  # to a bandwidth
_MOST_PEAKS = 40


def kernel_peaks(values: Array, weights: Array, bandwidth: float) -> tuple[Array, Array]:
    """The places and heights of every peak that could be the highest. `values` are ascending."""
    starts = np.flatnonzero(
        np.diff(np.floor((values - values[0]) * (_BINS / bandwidth)), prepend=-1)
    )
    masses = np.add.reduceat(weights, starts)
    offsets = np.add.reduceat(weights * (values - values[0]), starts)
    places = values[0] + offsets / np.maximum(masses, 1e-300)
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
            *np.searchsorted(values, [x - 8 * bandwidth, x + 8 * bandwidth]) + np.arange(2)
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
