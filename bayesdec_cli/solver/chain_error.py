"""The standard error of a mean, allowing for autocorrelation."""

import math

import numpy as np

from bayesdec_cli.model.arrays import Array


def standard_error(sums: Array, weights: Array) -> float:
    """Of sums.sum() / weights.sum(), where each item is a batch of draws and they are in order.

    Chains are laid end to end and measured from the common mean, so chains that disagree with
    each other count as autocorrelation too.
    """
    if (size := len(sums)) < 2:
        return math.nan
    residuals = sums - weights * (sums.sum() / weights.sum())
    if (scale := abs(residuals).max()) <= 1e-14 * abs(sums).max():
        return 0.0
    residuals /= scale
    squares = residuals @ residuals
    # A lag-1 correlation that chance explains would only add noise.
    if abs(residuals[1:] @ residuals[:-1]) > 2.5 * squares / math.sqrt(size):
        squares *= _autocorrelation_time(residuals)
    return float(scale * math.sqrt(squares * size / (size - 1)) / weights.sum())


def _autocorrelation_time(residuals: Array) -> float:
    """By Geyer's initial monotone sequence."""
    size = len(residuals)
    spectrum = abs(np.fft.rfft(residuals, 1 << (2 * size).bit_length())) ** 2
    covariance = np.fft.irfft(spectrum)[: size - size % 2]
    pairs = np.minimum.accumulate(covariance[::2] + covariance[1::2]) / covariance[0]
    return max(float(2 * pairs[pairs > 0].sum() - 1), 1 / math.log10(max(size, 10)))
