"""Exact switches, for an input in which the risk of every policy is a straight line."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from bayesdec_cli.core.progress import listener
from bayesdec_cli.core.result import Solution
from bayesdec_cli.sensitivity_analysis.variation import Variation

ROUNDING = 2e-13  # relative: how far rounding may move a loss or a switch


class Switch(NamedTuple):
    """`decision` holds from `value` onwards, in the direction of the search."""

    value: float
    decision: Any


def between_corners(variation: Variation, scan: list[float]) -> Iterator[Switch]:
    """Each policy's loss is a straight line, so a switch is a corner of their lower envelope."""
    start, end = scan[0], scan[-1]
    corners = _parametric_corners if variation.solution.lines is None else _corners
    last = start
    for x in chain(corners(variation, start, end), [end]):
        noise = ROUNDING * max(abs(x), abs(variation.input.value))
        if (abs(x - last) > noise and abs(x - end) > noise) or x == end != last:
            yield Switch(last, variation.decision(last / 2 + x / 2))
            last = x


def _corners(variation: Variation, start: float, end: float) -> Iterable[float]:
    """Where all the lines are known: follow the lowest, in each row, until another overtakes it."""
    low, high = sorted((start, end))
    # Measured from the present value, so that a vast range costs no digits near it.
    near = min(max(variation.input.value, low), high)
    here, found = np.asarray(variation.choose(near).lines), list[float]()
    for far in {low, high} - {near}:
        there, rows = np.asarray(variation.choose(far).lines), np.arange(len(here))
        current = here.argmin(axis=1)
        for _ in range(here.shape[1]):
            behind, ahead = here - here[rows, current, None], there[rows, current, None] - there
            overtakes = ahead > ROUNDING * np.maximum(abs(there), abs(there[rows, current, None]))
            overtakes &= behind + ahead > 0
            share = np.divide(
                behind, behind + ahead, out=np.full(here.shape, np.inf), where=overtakes
            )
            if not (moving := overtakes.any(axis=1)).any():
                break
            found += (near + (far - near) * np.maximum(share.min(axis=1)[moving], 0)).tolist()
            current = np.where(moving, share.argmin(axis=1), current)
    return sorted({near, *found}, reverse=end < start)


class _Probe(NamedTuple):
    x: float
    solution: Solution

    @property
    def risk(self) -> float:
        return float(self.solution.bayes_risk)

    @property
    def noise(self) -> float:
        return ROUNDING * abs(self.risk)


def _parametric_corners(variation: Variation, start: float, end: float) -> Iterator[float]:
    """Eisner and Severance's method, for policies that are too many to list.

    Where the lines of two best policies cross, either a better one turns up, or that is a corner.
    """

    def probe(x: float) -> _Probe:
        return _Probe(x, variation.choose(x))

    def regret(policy: _Probe, at: _Probe) -> float:
        return float(variation.kind.held(policy.solution, at.solution.problem)) - at.risk

    left, pending, was_settled = probe(start), [probe(end)], False
    while pending:
        right, corner, settled = pending[-1], None, False
        behind, ahead = regret(right, left), regret(left, right)
        if behind > left.noise and ahead > right.noise:
            share = behind / (behind + ahead)
            x = left.x + (right.x - left.x) * share
            ceiling = left.risk + share * (right.risk + ahead - left.risk)
            settled = _is_settled(left.solution, right.solution, share, ceiling)
            if x not in (left.x, right.x) and not settled:
                middle, corner = probe(x), x
                # A policy may be silent on results that its own end rules out, so both are tried.
                if any(regret(end, middle) > middle.noise for end in (left, right)):
                    pending.append(middle)
                    continue
        if not (settled and was_settled):
            yield left.x
        if corner is not None:
            yield corner
        left, was_settled = pending.pop(), settled
        listener.get()("Finding switches", abs(left.x - start), abs(end - start))


def _is_settled(left: Solution, right: Solution, share: float, ceiling: float) -> bool:
    """Whether one first step is sure to be best throughout, whatever follows it.

    Its risk is at most `ceiling` where the lines cross. Each step's risk is concave, and so never
    below its chord: it is enough that no other step's chord comes under the ceiling.
    """
    if left.decision != right.decision or left.alternatives.keys() != right.alternatives.keys():
        return False
    ends = zip(left.alternatives.values(), right.alternatives.values(), strict=True)
    return sum((1 - share) * first + share * last <= ceiling for first, last in ends) <= 1
