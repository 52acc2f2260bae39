"""The values of an input at which the decision changes."""

import math
from collections.abc import Iterator
from functools import cache, partial
from itertools import count, pairwise
from typing import Any

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.result import Solution
from bayesdec_cli.core.roots import bisect, root
from bayesdec_cli.sensitivity_analysis.envelope import ROUNDING, Switch, between_corners
from bayesdec_cli.sensitivity_analysis.variation import Variation

# These two are relative.
_NARROWEST = 1e-11  # of the intervals that a scan reports
_SLOPE_STEP = 0.01
_BESIDE = 1e-6  # of the way from a root to the end of its bracket

_PATIENCE = 20  # solves, after which a lead within one standard error counts as 0


def decisions_along(variation: Variation, scan: Array) -> Iterator[Switch]:
    """The decision at the start of `scan`, which may run either way, and then each change, lazily.

    Only the ends of `scan` matter where the input is linear, or decisions cross once.
    """
    pieces = between_corners if variation.input.linear else _scanned
    scan, decision = scan[[0, -1]] if variation.input.crosses_once else scan, None
    for piece in pieces(variation, scan.tolist()):
        if piece.decision != decision:
            decision = piece.decision
            yield piece


def switch_error(variation: Variation, switch: float) -> float:
    """The standard error of a switch: that of the lead there, over the lead's slope."""
    if not any((variation.solution.difference_errors or {}).values()):
        return 0.0
    there = variation.choose(switch)  # first, while it is still at hand
    step = variation.whole or _SLOPE_STEP * (abs(switch) or variation.scale)
    low, high = (
        x if variation.is_valid(x, solved=True) else switch for x in (switch - step, switch + step)
    )
    below, above = variation.choose(low), variation.choose(high)
    best = there.decision

    def lead(solution: Solution, rival: Any) -> float:
        return float(solution.alternatives[rival] - solution.alternatives[best])

    changes = {each: abs(lead(above, each) - lead(below, each)) for each in there.alternatives}
    if not (rivals := [each for each, change in changes.items() if change]):
        return float(step)
    rival = min(rivals, key=lambda each: lead(there, each) / changes[each])
    left_over = 0.0 if variation.whole else lead(there, rival)
    return math.hypot(_gap_error(there, rival), left_over) * (high - low) / changes[rival]


def _scanned(variation: Variation, scan: list[float]) -> Iterator[Switch]:
    """Each switch is given as soon as it is sure, and may be given again."""

    def are_apart(a: float, b: float) -> bool:
        """A tie at a single point, or at an end of the range, is no interval."""
        return variation.whole or abs(a - b) > _NARROWEST * max(abs(a), variation.scale / 10)

    current = Switch(scan[0], variation.decision(scan[0]))
    for start, end in pairwise(scan):
        for value, decision in _changes(variation, start, end):
            if not are_apart(value, scan[-1]):
                break
            if are_apart(value, current.value):
                yield current
                current = Switch(value, decision)
            else:
                current = Switch(current.value, decision)
        if are_apart(end, current.value):
            yield current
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
        tolerance=ROUNDING,
        scale=variation.scale / 100,
    )


def _tidied(switch: float) -> float:
    """Without the digits that a search leaves unsettled."""
    return float(f"{switch:.12g}")


def _crossing(variation: Variation, start: float, end: float) -> float | None:
    """Where the best actions at `start` and at `end` have the same loss, if that is costly to ask.

    The root of the lead takes a fifth of the solves that bisection does.
    """
    today = variation.solution
    is_costly = today.is_slow or today.difference_errors or today.problem.measure.attitude
    if not is_costly or variation.whole:
        return None
    describe = partial(variation.kind.describe, today.problem)  # as the alternatives are named
    before, after = describe(variation.decision(start)), describe(variation.decision(end))
    if not {before, after} <= today.alternatives.keys():  # They are policies.
        return None
    tries = count()

    @cache
    def lead(x: float) -> float:
        solution = variation.glance(x)
        losses = solution.alternatives
        worst = max(losses.values())  # for a test that is left out, since it can no longer help
        gap = float(losses.get(after, worst) - losses.get(before, worst))
        # A simulated lead is not quite smooth, and the longer a search runs, the more that is why.
        noise = _gap_error(solution, before, after) * next(tries) / _PATIENCE
        return 0.0 if today.is_slow and abs(gap) < noise and x not in (start, end) else gap

    if not lead(start) > 0 > lead(end):
        return None
    found = root(lead, start, end, ROUNDING * variation.scale)
    # Two that tie all along a stretch part at one of its ends, which only bisection finds.
    beside = (found + _BESIDE * (edge - found) for edge in (start, end))
    tie = ROUNDING * abs(float(today.bayes_risk))
    is_tied = not today.difference_errors and any(abs(lead(x)) <= tie for x in beside)
    return None if is_tied or found in (start, end) else found


def _gap_error(solution: Solution, *decisions: Any) -> float:
    """The standard error of the gap between some decisions, one of which is the best."""
    errors = solution.difference_errors or {}
    return max(errors.get(decision, 0.0) for decision in decisions)
