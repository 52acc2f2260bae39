"""The risk profile of a tree's policy, as bars."""

import numpy as np

from bayesdec_cli.output import phrases
from bayesdec_cli.output.numbers import distinct, with_currency
from bayesdec_cli.output.panels import Bars
from bayesdec_cli.output.trees import Tree

_MOST_BARS = 12


def profile_bars(tree: Tree) -> Bars:
    """A bar for each total or, where there are many, for those in each stretch of equal width."""
    totals, chances = np.array(sorted(tree.profile), dtype=float).T
    firsts = np.arange(len(totals))
    if len(totals) > _MOST_BARS:
        edges = np.linspace(totals[0], totals[-1], _MOST_BARS, endpoint=False)
        firsts = np.unique(np.searchsorted(totals, edges))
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
