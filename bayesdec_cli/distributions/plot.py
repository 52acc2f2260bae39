"""Which stretch of a line to plot, and at which points."""

from collections.abc import Sequence

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.distributions.distribution import Distribution, survey


def bulk(distributions: Sequence[Distribution]) -> tuple[float, float]:
    """The stretch that shows every part of some distributions, short of their long tails."""
    ends = []
    for part in (part for each in distributions for _, part in each.components):
        least, lower, upper, most = part.quantile([0.0005, 0.25, 0.75, 0.9995])
        reach = 5 * (upper - lower) + 3 * part.discrete
        ends += [max(least, lower - reach), min(most, upper + reach), *part.listed]
    return float(min(ends)), float(max(ends))


def abscissas(distributions: Sequence[Distribution], low: float, high: float) -> Array:
    """Points from `low` to `high` that miss no narrow peak, and stay off any pole."""
    if distributions[0].discrete:
        counts = np.linspace(max(low, 0), high, 300).round()
        shown = [each.listed for each in distributions]
        shown += [counts for each in distributions if each.counted]
        return np.unique(np.concatenate(shown))
    near = survey(distributions)
    off_poles = np.minimum(abs(near), abs(near - 1)) > (high - low) / 1e3
    near = near[(low < near) & (near < high) & off_poles]
    return np.union1d(near, low + (high - low) * (np.arange(500) + 0.5) / 500)
