"""Where a figure is least over a range, when each value of it takes a solve."""

import math
from collections.abc import Callable, Sequence

import numpy as np

ROUNDING = 1e-12  # relative: figures closer than this are tied
_GOLDEN = (3 - math.sqrt(5)) / 2
_MOST_DIPS = 5
_INSIDE = 1e-3  # how far inside an end to look, as a share of the gap to its neighbour


def least(
    figure: Callable[[float], float], values: Sequence[float], *, tolerance: float, whole: bool
) -> float:
    """Each dip among the ascending `values` that might hide the least is closed in on.

    `figure` should remember its results, and be NaN where it has none. `tolerance` is a share of
    the range.
    """

    def height(x: float) -> float:
        return math.inf if math.isnan(y := figure(x)) else y

    known = [x for x in values if height(x) < math.inf]
    heights = np.array([height(x) for x in known])
    noise = ROUNDING * abs(heights).max()
    before, after = np.append(heights[0], heights[:-1]), np.append(heights[1:], heights[-1])
    rise = np.maximum(before, after) - heights
    dips = (heights <= np.minimum(before, after)) & (rise > noise)
    # Between its neighbours, a dip is taken to fall by no more than it rises to the higher one.
    dips = np.flatnonzero(dips & (heights - rise <= heights.min()))
    found = [known[heights.argmin()]]
    width = max(tolerance * (values[-1] - values[0]), 2 * whole)
    for dip in dips[np.argsort(heights[dips] - rise[dips])][:_MOST_DIPS]:
        low, x, high = known[max(dip - 1, 0)], known[dip], known[min(dip + 1, len(known) - 1)]
        if x in (low, high):  # Most figures fall all the way to an end, which one more value shows.
            step = max(_INSIDE * (high - low), whole)
            inside = x + math.copysign(round(step) if whole else step, low + high - 2 * x)
            if height(inside) >= height(x) - noise:
                continue
            x = inside
        x = _golden_section(height, (low, x, high), width, noise, whole=whole)
        if not whole:  # The fewest digits that do as well, such as 11500 for 11499.9998.
            digits = range(-math.floor(math.log10(high - low)), 1 - math.floor(math.log10(width)))
            rounded = (r for places in digits if low <= (r := round(x, places) + 0.0) <= high)
            x = next((r for r in rounded if height(r) <= height(x) + noise), x)
        found.append(x)
    return min(found, key=height)


def _golden_section(
    height: Callable[[float], float],
    bracket: tuple[float, float, float],
    width: float,
    noise: float,
    *,
    whole: bool,
) -> float:
    """It needs no smoothness, which matters since an optimum is often at a corner or a jump."""
    low, x, high = bracket
    while high - low > width:
        step = _GOLDEN * (high - x if high - x > x - low else low - x)
        trial = x + (round(step) if whole else step)
        if trial == x:
            break
        if height(trial) < height(x) - noise:
            low, x, high = (x, trial, high) if trial > x else (low, trial, x)
        else:
            low, high = (low, trial) if trial > x else (trial, high)
    return x
