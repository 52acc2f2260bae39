"""The values of an input at which the decision changes."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.bayes import risk_by_state
from bayesdec_cli.core.progress import listener
from bayesdec_cli.core.result import Result
from bayesdec_cli.quantity.actions import ActionsSolution
from bayesdec_cli.sensitivity.variation import Variation
from bayesdec_cli.states.plans.solve import PlanSolution, follow
from bayesdec_cli.states.problem import StatesProblem
from bayesdec_cli.states.solve import StatesSolution
from bayesdec_cli.states.table import TableSolution

_NOISE = 2e-13
_SLIVER = 1e-11


class Stretch(NamedTuple):
    start: float
    end: float
    decision: Any


def stretches(variation: Variation, scan: Array) -> Iterator[Stretch]:
    """Along `scan`, which may run either way, lazily. Neighbours may have the same decision.

    Only the ends of `scan` matter where the input is linear.
    """
    start, end = float(scan[0]), float(scan[-1])
    if not variation.input.linear:
        yield from _scanned(variation, scan.tolist())
        return
    has_tests = isinstance(variation.problem, StatesProblem) and variation.problem.tests
    corners = _plan_corners(variation, start, end) if has_tests else _corners(variation, start, end)
    last = start
    for x in chain(corners, [end]):
        noise = _NOISE * max(abs(x), abs(variation.input.value))
        if (abs(x - last) > noise and abs(x - end) > noise) or x == end != last:
            yield Stretch(last, x, variation.decision(last / 2 + x / 2))
            last = x


def _scanned(variation: Variation, scan: list[float]) -> Iterator[Stretch]:
    start, end = scan[0], scan[-1]
    decision = variation.decision(start)
    for switch, after in _changes(variation, scan, decision):
        # A tie at a single point, or at an end of the range, is no interval.
        sliver = -1 if variation.whole else _SLIVER * max(abs(switch), variation.scale / 10)
        if abs(switch - end) <= sliver:
            break
        if abs(switch - start) > sliver:
            yield Stretch(start, switch, decision)
            start = switch
        decision = after
    yield Stretch(start, end, decision)


def _changes(variation: Variation, scan: list[float], decision: Any) -> Iterator[tuple[float, Any]]:
    """By bisection between neighbours that differ. A whole-number switch is the higher of two."""
    left = scan[0]
    for point in scan[1:]:
        pending = [(point, variation.decision(point))]
        while pending:
            right, after = pending[-1]
            finest = 1 if variation.whole else _NOISE * max(abs(left), variation.scale / 100)
            if after != decision and (switch := _crossing(variation, left, right)) is not None:
                yield switch, after
                left, decision = pending.pop()
                continue
            if after != decision and abs(right - left) > finest:
                middle = (left + right) // 2 if variation.whole else left / 2 + right / 2
                pending.append((middle, variation.decision(middle)))
                continue
            if after != decision:
                yield max(left, right) if variation.whole else float(f"{left:.12g}"), after
            left, decision = pending.pop()


def _crossing(variation: Variation, left: float, right: float) -> float | None:
    """Where the best action at `left` gives way to that at `right`, if no third comes between.

    Brent's method needs a fifth of the solves that bisection does, which counts where each is slow.
    """
    if not variation.is_slow or variation.whole:
        return None
    from scipy.optimize import brentq

    losses = cache(lambda x: _lines(variation.solve(x))[0])
    before, after = losses(left).argmin(), losses(right).argmin()

    def lead(x: float) -> float:
        return float(losses(x)[after] - losses(x)[before])

    if not lead(left) > 0 > lead(right):
        return None
    switch = float(brentq(lead, left, right, xtol=_SLIVER * variation.scale, disp=False))
    return float(f"{switch:.12g}") if losses(switch).argmin() in (before, after) else None


def _lines(solution: Result) -> Array:
    """The loss of each action, with a row for each choice that has to be made."""
    if isinstance(solution, TableSolution):
        return solution.joint_loss
    assert isinstance(solution, StatesSolution | ActionsSolution)
    verdict = solution.without_data if isinstance(solution, StatesSolution) else solution.verdict
    return verdict.expected_loss[None]


def _corners(variation: Variation, start: float, end: float) -> Iterable[float]:
    """Each action's loss is a straight line, so a switch is a corner of their lower envelope."""
    low, high = sorted((start, end))
    # Measured from the present value, so that a vast range costs no digits near it.
    near = min(max(variation.input.value, low), high)
    here, found = _lines(variation.solve(near)), list[float]()
    for far in {low, high} - {near}:
        there, rows = _lines(variation.solve(far)), np.arange(len(here))
        current = here.argmin(axis=1)
        for _ in range(here.shape[1]):
            behind, ahead = here - here[rows, current, None], there[rows, current, None] - there
            overtakes = ahead > _NOISE * np.maximum(abs(there), abs(there[rows, current, None]))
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
    solution: PlanSolution


def _plan_corners(variation: Variation, start: float, end: float) -> Iterator[float]:
    """The least risk is concave, and each plan's is a line: where two plans' lines cross, either
    a better plan turns up, or that is a corner. This is Eisner and Severance's method."""

    def probe(x: float) -> _Probe:
        solution = variation.solve(x)
        assert isinstance(solution, PlanSolution)
        return _Probe(x, solution)

    def risk(plan: _Probe, at: _Probe) -> float:
        problem = at.solution.problem
        confusion, spend, _ = follow(problem, plan.solution.plan)
        return float(risk_by_state(confusion, problem.loss, spend) @ problem.prior)

    left, pending, was_settled = probe(start), [probe(end)], False
    while pending:
        right, corner, settled = pending[-1], None, False
        least_left, least_right = left.solution.bayes_risk, right.solution.bayes_risk
        behind, ahead = risk(right, left) - least_left, risk(left, right) - least_right
        noises = [
            _NOISE * (abs(p.solution.risk_by_state) @ p.solution.problem.prior)
            for p in (left, right)
        ]
        if behind > noises[0] and ahead > noises[1]:
            share = behind / (behind + ahead)
            x = float(left.x + (right.x - left.x) * share)
            ceiling = least_left + share * (least_right + ahead - least_left)
            settled = _settled(left, right, share, ceiling)
            if x not in (left.x, right.x) and not settled:
                middle, corner = probe(x), x
                if middle.solution.bayes_risk < risk(left, middle) - min(noises):
                    pending.append(middle)
                    continue
        if not (settled and was_settled):
            yield left.x
        if corner is not None:
            yield corner
        left, was_settled = pending.pop(), settled
        listener.get()("Finding switches", abs(left.x - start), abs(end - start))


def _settled(left: _Probe, right: _Probe, share: float, ceiling: float) -> bool:
    """Whether one first step is sure to be best throughout, whatever plans follow it.

    Its risk is at most `ceiling` where the lines cross, and no rival's is below its own chord.
    """
    if left.solution.next != right.solution.next:
        return False
    chords = (1 - share) * left.solution.first_steps + share * right.solution.first_steps
    return bool((np.delete(chords, left.solution.plan.test[0] + 1) > ceiling).all())
