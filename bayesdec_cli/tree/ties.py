"""Gambles whose certain equivalents seem to tie, weighed again as the actions of a table."""

from collections.abc import Mapping, Sequence

import numpy as np

from bayesdec_cli.core.arrays import Array, Number
from bayesdec_cli.core.attitude import Attitude

_SAME_CHANCE = 1e-12  # relative; the same chances, added in another order, may differ by this


def best_gambles(attitude: Attitude, gambles: Sequence[Mapping[Number, Number]]) -> Array:
    """Each gamble gives the probability of each total loss.

    The states are ranges of quantiles, so outcomes that the gambles share fall in the same state.
    They run from the worst down, so that the small chance of a disaster keeps its digits.
    """
    tables = [np.array(sorted(each.items(), reverse=True), dtype=float).T for each in gambles]
    tails = [chances.cumsum() / chances.sum() for _, chances in tables]
    cuts = np.unique(np.concatenate(tails))
    cuts = cuts[np.diff(cuts, prepend=0) > _SAME_CHANCE * cuts]
    losses = [
        totals[np.searchsorted(tail, cuts).clip(max=len(tail) - 1)]
        for (totals, _), tail in zip(tables, tails, strict=True)
    ]
    return attitude.weigh(np.diff(cuts, prepend=0), np.array(losses))[1]
