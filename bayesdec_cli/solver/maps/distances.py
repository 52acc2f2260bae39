"""Mean distances from each grid point, which are a sum of one term for each axis."""

import numpy as np

from bayesdec_cli.model.arrays import Array
from bayesdec_cli.model.search import Axis


def mean_squared(values: Array, shares: Array, axis: Axis) -> Array:
    offsets = values - axis.points[0]
    mean = (shares * offsets).sum()
    return np.asarray(
        (shares * (offsets - mean) ** 2).sum() + (axis.points - axis.points[0] - mean) ** 2
    )


def mean_absolute(values: Array, shares: Array, axis: Axis) -> Array:
    """From the weight and the weighted sum of the draws below each point."""
    offsets, points = values - axis.points[0], axis.points - axis.points[0]
    gaps = np.clip(np.ceil(axis.in_steps(values)), 0, len(points)).astype(np.intp)
    below, moment = (
        np.bincount(gaps, each, len(points) + 1).cumsum() for each in (shares, shares * offsets)
    )
    return np.asarray(
        np.maximum(points * (2 * below[:-1] - below[-1]) - 2 * moment[:-1] + moment[-1], 0)
    )
