"""The values of an input at which the decision changes."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.progress import listener
from bayesdec_cli.core.result import Solution
from bayesdec_cli.core.roots import bisect
from bayesdec_cli.sensitivity_analysis.variation import Variation

# These three are relative.
_ROUNDING = 2e-13  # how far rounding may move a loss or a switch
_NARROWEST = 1e-11  # of the intervals that a scan reports
_SLOPE_STEP = 0.01


class Switch(NamedTuple):
    """`decision` holds from `value` onwards, in the direction of the search."""

    value: float
    decision: Any


def decisions_along(variation: Variation, scan: Array) -> Iterator[Switch]:
    """The decision at the start of `scan`, which may run either way, and then each change, lazily.

    Only the ends of `scan` matter where the input is linear.
    """
    pieces = _between_corners if variation.input.linear else _scanned
    decision = None
    for piece in pieces(variation, scan.tolist()):
        if piece.decision != decision:
            decision = piece.decision
            yield piece


def switch_error(variation: Variation, switch: float) -> float:
    """The standard error of a switch: that of the lead there, over the lead's slope."""
    if not any((variation.solution.difference_errors or {}).values()):
        return 0.0
    step = variation.whole or _SLOPE_STEP * (abs(switch) or variation.scale)
    low, high = (
        x if variation.is_valid(x, solved=True) else switch for x in (switch - step, switch + step)
    )
    below, above = variation.choose(low), variation.choose(high)
    change = error = 0.0
    for here, there in ((below, above), (above, below)):
        change += float(here.alternatives[there.decision] - here.alternatives[here.decision])
        error = max(error, (here.difference_errors or {}).get(there.decision, 0.0))
    return float(error * (high - low) / change if change > 0 else step)


def _scanned(variation: Variation, scan: list[float]) -> Iterator[Switch]:
    current = Switch(scan[0], variation.decision(scan[0]))
    changes = (change for ends in pairwise(scan) for change in _changes(variation, *ends))
    for value, decision in changes:
        # A tie at a single point, or at an end of the range, is no interval.
        narrowest = -1 if variation.whole else _NARROWEST * max(abs(value), variation.scale / 10)
        if abs(value - scan[-1]) <= narrowest:
            break
        if abs(value - current.value) > narrowest:
            yield current
            current = Switch(value, decision)
        else:
            current = Switch(current.value, decision)
    yield current


def _changes(variation: Variation, start: float, end: float) -> Iterator[Switch]:
    """Between two neighbours of a scan. A switch of whole numbers is the higher of the two."""
    before, last = variation.decision(start), variation.decision(end)
    while before != last:
        if (crossing := _crossing(variation, start, end)) is not None:
            if variation.decision(crossing) in (before, last):
                yield Switch(_tidied(crossing), last)
            else:  # A third action comes between the two.
                yield from _changes(variation, start, crossing)
                yield from _changes(variation, crossing, end)
            return
        inside, start = _edge(variation, before, start, end)
        before = variation.decision(start)
        yield Switch(max(inside, start) if variation.whole else _tidied(inside), before)


def _edge(variation: Variation, decision: Any, start: float, end: float) -> tuple[float, float]:
    """The values on either side of where the decision at `start` stops being the best."""
    return bisect(
        lambda x: bool(variation.decision(x) == decision),
        start,
        end,
        whole=variation.whole,
        tolerance=_ROUNDING,
        scale=variation.scale / 100,
    )


def _tidied(switch: float) -> float:
    """Without the digits that a search leaves unsettled."""
    return float(f"{switch:.12g}")


def _crossing(variation: Variation, start: float, end: float) -> float | None:
    """Where the best actions at `start` and at `end` have the same loss.

    Brent's method needs a fifth of the solves that bisection does, but is slow to import.
    """
    if not variation.solution.is_slow or variation.whole:
        return None
    from scipy.optimize import brentq

    before, after = variation.decision(start), variation.decision(end)

    @cache
    def lead(x: float) -> float:
        losses = variation.choose(x).alternatives
        return float(losses[after] - losses[before])

    if not lead(start) > 0 > lead(end):
        return None
    root = float(brentq(lead, start, end, xtol=_NARROWEST * variation.scale, disp=False))
    return None if root in (start, end) else root


def _between_corners(variation: Variation, scan: list[float]) -> Iterator[Switch]:
    """Each policy's loss is a straight line, so a switch is a corner of their lower envelope."""
    start, end = scan[0], scan[-1]
    corners = _parametric_corners if variation.solution.lines is None else _corners
    last = start
    for x in chain(corners(variation, start, end), [end]):
        noise = _ROUNDING * max(abs(x), abs(variation.input.value))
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
            overtakes = ahead > _ROUNDING * np.maximum(abs(there), abs(there[rows, current, None]))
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
        return _ROUNDING * abs(self.risk)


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
