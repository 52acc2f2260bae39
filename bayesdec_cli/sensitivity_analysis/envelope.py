"""Exact switches, for an input in which the risk of every policy is a straight line.

The Bayes risk is the lower envelope of those lines, so a switch is one of its corners.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.bayes import best_actions
from bayesdec_cli.core.progress import listener
from bayesdec_cli.core.result import Solution
from bayesdec_cli.sensitivity_analysis.variation import Variation

ROUNDING = 2e-13  # relative: how far rounding may move a loss or a switch
_REGRETS_KEPT = 8  # Each is used again within a step or two.


class Switch(NamedTuple):
    """`decision` holds from `value` onwards, in the direction of the search."""

    value: float
    decision: Any


def between_corners(variation: Variation, scan: list[float]) -> Iterator[Switch]:
    """Each piece of the envelope between the ends of `scan`, lazily."""
    start, end = scan[0], scan[-1]
    pieces = _parametric_pieces if variation.solution.lines is None else _pieces
    last, decision, likely = start, variation.solution.decision, None
    for x, onward in chain(pieces(variation, start, end), [Switch(end, None)]):
        noise = ROUNDING * max(abs(x), abs(variation.input.value))
        if (abs(x - last) > noise and abs(x - end) > noise) or x == end != last:
            # Ties at a piece's ends may fall either way, so a change is confirmed in its middle.
            if likely != decision:
                decision = variation.decision(last / 2 + x / 2)
            yield Switch(last, decision)
            last = x
        if abs(x - last) <= noise:
            likely = onward


def _pieces(variation: Variation, start: float, end: float) -> list[Switch]:
    """Where all the lines are known. A decision is None unless it is plainly that at `start`."""
    low, high = sorted((start, end))
    # Measured from the present value, so that a vast range costs no digits near it.
    near = min(max(variation.input.value, low), high)
    solution, found = variation.choose(near), {near}
    here = np.asarray(solution.lines)
    for far in {low, high} - {near}:
        shares = _corners(here, np.asarray(variation.choose(far).lines))
        found.update(near + (far - near) * share for share in shares)
    is_tied = np.count_nonzero(best_actions(here, abs(here).max())) > len(here)
    return [
        Switch(x, solution.decision if x == near == start and not is_tied else None)
        for x in sorted(found, reverse=end < start)
    ]


def _corners(here: Array, there: Array) -> Iterator[float]:
    """As shares of the way: follow the lowest line, in each row, until another overtakes it."""
    rows, current = np.arange(len(here)), here.argmin(axis=1)
    for _ in range(here.shape[1]):
        lowest = there[rows, current, None]
        behind, ahead = here - here[rows, current, None], lowest - there
        overtakes = ahead > ROUNDING * np.maximum(abs(there), abs(lowest))
        overtakes &= behind + ahead > 0
        if not overtakes.any():
            break
        share = np.divide(behind, behind + ahead, out=np.full(here.shape, np.inf), where=overtakes)
        moving = overtakes.any(axis=1)
        yield from np.maximum(share.min(axis=1)[moving], 0).tolist()
        current = np.where(moving, share.argmin(axis=1), current)


class _Probe(NamedTuple):
    x: float
    solution: Solution

    @property
    def decision(self) -> Any:
        """None at 0, where ties fall differently: a test that is free is run first."""
        return self.solution.decision if self.x else None

    @property
    def risk(self) -> float:
        return float(self.solution.bayes_risk)

    @property
    def noise(self) -> float:
        return ROUNDING * abs(self.risk)


def _parametric_pieces(variation: Variation, start: float, end: float) -> Iterator[Switch]:
    """Eisner and Severance's method, for policies that are too many to list.

    Where the lines of two best policies cross, either a better one turns up, or that is a corner.
    """

    def probe(x: float) -> _Probe:
        return _Probe(x, variation.choose(x))

    @lru_cache(_REGRETS_KEPT)
    def regret(policy: _Probe, at: _Probe) -> float:
        return float(variation.kind.held(policy.solution, at.solution.problem)) - at.risk

    left, pending = probe(start), [probe(end)]
    while pending:
        right = pending[-1]
        pieces = [Switch(left.x, left.decision)]
        ahead = regret(left, right)
        if ahead > right.noise and not _is_settled(left, right, 1, right.risk + ahead):
            behind = regret(right, left)
            share = behind / (behind + ahead) if behind > left.noise else 0
            x = left.x + (right.x - left.x) * share
            ceiling = left.risk + share * (right.risk + ahead - left.risk)
            if x in (left.x, right.x):
                pieces = [Switch(left.x, None)]
            elif not _is_settled(left, right, share, ceiling):
                middle = probe(x)
                # A policy may be silent on results that its own end rules out, so both are tried.
                if any(regret(end, middle) > middle.noise for end in (left, right)):
                    pending.append(middle)
                    continue
                pieces.append(Switch(x, right.decision))
        elif left.solution.decision != right.solution.decision:
            pieces = [Switch(left.x, None)]
        yield from pieces
        left = pending.pop()
        listener.get()("Finding switches", abs(left.x - start), abs(end - start))


def _is_settled(left: _Probe, right: _Probe, share: float, ceiling: float) -> bool:
    """Whether one first step is sure to be best throughout, whatever follows it.

    Its risk is at most `ceiling` a `share` of the way along. Each step's risk is concave, and so
    never below its chord: it is enough that no rival's chord comes under the ceiling.
    """
    here, there = left.solution, right.solution
    if here.decision != there.decision or here.rivals.keys() != there.rivals.keys():
        return False
    ends = ((loss, there.rivals[name]) for name, loss in here.rivals.items())
    return all((1 - share) * first + share * last > ceiling for first, last in ends)
