"""The standard error of a weighted mean, from its sums over batches of points."""

import math

import numpy as np

from bayesdec_cli.core.arrays import Array

_ROUNDING = 1e-14  # relative: batches that differ by less are alike
_ONE_PERCENT = 2.33  # the normal quantile that a test at that level uses


def independent_error(sums: Array, weights: Array) -> Array:
    """Of sums.sum() / weights.sum(), for independent batches along the last axis.

    This is the jackknife, which stays honest where a few batches hold most of the weight.
    """
    if (size := np.count_nonzero(weights)) < 2:
        return np.full(sums.shape[:-1], np.nan)
    total = weights.sum()
    residuals = sums - weights * (sums.sum(axis=-1, keepdims=True) / total)
    shifts = residuals / np.maximum(total - weights, _ROUNDING * total)
    largest = abs(shifts).max(axis=-1)  # Dividing by it keeps the squares within a float's range.
    shifts /= np.where(largest > 0, largest, 1)[..., None]
    return np.asarray(largest * np.sqrt((shifts * shifts).sum(axis=-1) * (size - 1) / size))


def standard_error(sums: Array, weights: Array, chains: Array | None = None) -> float:
    """As `independent_error`, for batches in the order drawn, with the chain of each."""
    error = _autocorrelated_error(sums, weights)
    if chains is None or not error > 0:
        return error
    starts = np.flatnonzero(np.diff(chains, prepend=np.nan))
    if len(starts) < 2:
        return error
    chain_sums, chain_weights = np.add.reduceat(sums, starts), np.add.reduceat(weights, starts)
    between = float(independent_error(chain_sums, chain_weights))
    means = np.divide(chain_sums, chain_weights, out=chain_sums * 0, where=chain_weights > 0)
    centred = sums - weights * np.repeat(means, np.diff(starts, append=len(sums)))
    # The scatter of a few chains is a rough guide, so it counts only if chance cannot explain it.
    within = _autocorrelated_error(centred, weights)
    return max(error, between) if between > within * _chi_bound(len(starts) - 1) else error


def _chi_bound(freedom: int) -> float:
    """The 99th percentile of sqrt(chi-square / freedom), by Wilson and Hilferty's formula."""
    variance = 2 / (9 * freedom)
    return math.pow(1 - variance + _ONE_PERCENT * math.sqrt(variance), 1.5)


def _autocorrelated_error(sums: Array, weights: Array) -> float:
    """Chains are laid end to end and measured from their common mean, as in Stan."""
    if np.count_nonzero(weights) < 2:
        return math.nan
    residuals = sums - weights * (sums.sum() / weights.sum())
    if (scale := abs(residuals).max()) <= _ROUNDING * abs(sums).max():
        return 0.0
    residuals /= scale
    error = float(independent_error(sums, weights))
    # A lag-1 correlation that chance explains would only add noise.
    if abs(residuals[1:] @ residuals[:-1]) > 2.5 * (residuals @ residuals) / math.sqrt(len(sums)):
        return error * math.sqrt(_autocorrelation_time(residuals))
    return error


def _autocorrelation_time(residuals: Array) -> float:
    """By Geyer's initial monotone sequence."""
    size = len(residuals)
    spectrum = abs(np.fft.rfft(residuals, 1 << (2 * size).bit_length())) ** 2
    covariance = np.fft.irfft(spectrum)[: size - size % 2]
    pairs = np.minimum.accumulate(covariance[::2] + covariance[1::2]) / covariance[0]
    return max(float(2 * pairs[pairs > 0].sum() - 1), 1 / math.log10(max(size, 10)))
