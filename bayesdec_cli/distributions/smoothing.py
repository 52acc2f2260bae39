"""How draws are smoothed to find their mode, on a line or on a map."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bayesdec_cli.core.arrays import Array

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
