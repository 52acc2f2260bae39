"""The risk profile of a tree's policy, as bars."""

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.output import phrases
from bayesdec_cli.output.numbers import distinct, with_currency
from bayesdec_cli.output.panels import Bars
from bayesdec_cli.output.trees import Tree

_MOST_BARS = 12
_TAIL = 1e-3


def profile_bars(tree: Tree) -> Bars:
    """A bar for each total or, where there are many, for each stretch of them."""
    totals, chances = np.array(sorted(tree.profile), dtype=float).T
    firsts = np.arange(len(totals))
    if len(totals) > _MOST_BARS:
        firsts = _stretches(totals, chances)
    lasts = np.append(firsts[1:], len(totals)) - 1
    sign = phrases.currency(tree.measure)
    ends = [with_currency(text, sign) for text in distinct(totals[np.append(firsts, lasts)])]
    names = [
        low if low == high else f"{low} to {high}"
        for low, high in zip(ends, ends[len(firsts) :], strict=False)
    ]
    heights = np.add.reduceat(chances, firsts)[:, None]
    title = f"Risk profile: the probability of each total {tree.measure.word}"
    return Bars(title, "probability", names, [""], heights, np.zeros(heights.shape, dtype=bool))


def _stretches(totals: Array, chances: Array) -> Array:
    """Where each bar starts. A long, thin tail gets one bar, and the rest are of equal width."""
    low, high = np.searchsorted(np.cumsum(chances), [_TAIL, 1 - _TAIL])
    inner = np.arange(low, high + 1)
    if len(inner) > _MOST_BARS - 2:
        edges = np.linspace(totals[low], totals[high], _MOST_BARS - 2, endpoint=False)
        inner = np.searchsorted(totals, edges)
    firsts = np.unique([0, *inner, high + 1])
    return firsts[firsts < len(totals)]
