"""How the answer moves over a range of each input."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.problem import Input, Problem
from bayesdec_cli.core.progress import tracked
from bayesdec_cli.core.record import Json, plain
from bayesdec_cli.core.result import Result
from bayesdec_cli.quantity.actions import ActionsSolution
from bayesdec_cli.quantity.estimates import Estimates
from bayesdec_cli.quantity.problem import NamedActions, QuantityProblem
from bayesdec_cli.sensitivity.margins import Fragility, margin_of
from bayesdec_cli.sensitivity.switches import Stretch, stretches
from bayesdec_cli.sensitivity.variation import Variation, decision_of
from bayesdec_cli.solver.dispatch import solve_problem
from bayesdec_cli.states.plans.solve import PlanSolution
from bayesdec_cli.states.problem import StatesProblem
from bayesdec_cli.states.solve import StatesSolution

Range = tuple[float, float] | None

_CURVE_POINTS = 41
_SKETCH_POINTS = 5
_SCAN_POINTS = 201
_NO_ROOM = 1e-4  # of an input's size
_HEADLINES = (
    *("action", "next", "point", "estimates", "boundaries"),
    *("bayes_risk", "bayes_utility", "expected_loss", "expected_utility"),
    *("evsi", "evpi", "error_probability", "probability_best"),
)


class Point(NamedTuple):
    """`least` is the loss of the best choice, and `rivals` those of the choices on offer."""

    value: float
    least: float
    rivals: dict[str, float]
    fields: Json


class Profile(NamedTuple):
    """One input over its range. `resolution` is None where no switch can have been missed."""

    name: str
    value: float
    is_probability: bool
    intervals: list[Stretch]
    resolution: float | None
    curve: list[Point]
    switch_errors: list[float]

    @property
    def switches(self) -> list[float]:
        return [interval.start for interval in self.intervals[1:]]

    @property
    def swing(self) -> float:
        return float(np.ptp([point.least for point in self.curve]))

    def contenders(self, most: int) -> list[str]:
        """The rivals that matter most, in the file's order.

        Those that are ever the best come first, then those likeliest to be, then the nearest.
        """
        gaps: dict[str, list[float]] = {}
        chance: dict[str, float] = {}
        for point in self.curve:
            least = min(point.rivals.values(), default=0)
            for name, loss in point.rivals.items():
                gaps.setdefault(name, []).append(loss - least)
                best = point.fields.get("probability_best", {}).get(name, 0)
                chance[name] = max(chance.get(name, 0), best)
        ranked = sorted(
            gaps, key=lambda name: (0 not in gaps[name], -chance[name], min(gaps[name]))
        )
        return [name for name in gaps if name in ranked[:most]]

    @property
    def rivals(self) -> set[str]:
        return {name for point in self.curve for name in point.rivals}


class Sensitivity(Result):
    kind = "sensitivity"

    def __init__(self, solution: Result, inputs: Sequence[Profile]) -> None:
        self.problem, self.solution, self.inputs = solution.problem, solution, inputs
        self.least = _losses(solution)[0]

    @property
    def ranked(self) -> list[Profile]:
        return sorted(self.inputs, key=lambda profile: -np.nan_to_num(profile.swing))

    def fields(self, brief: bool) -> Json:
        ranks = {profile.name: rank for rank, profile in enumerate(self.ranked, 1)}
        return {
            "inputs": [
                _entry(profile, brief) | {"rank": ranks[profile.name]} for profile in self.inputs
            ]
        }


def _profile(variation: Variation, span: Range, points: int = _CURVE_POINTS) -> Profile:
    name, value = variation.input.name, variation.input.value
    low, high = span or _usual_range(variation)
    if not high - low > (0 if span else _NO_ROOM * variation.scale):
        advice = f"; give --vary {name}=LOW:HIGH, the lower first"
        reason = f"from {low:g} to {high:g}{advice}" if span else "alone; make it a parameter"
        raise variation.problem.error(f"{name} has no room to vary {reason}")
    for end in (low, high):
        variation.at(end)

    def spaced(count: int) -> Array:
        inner = np.array([float(f"{x:.15g}") for x in np.linspace(low, high, count)[1:-1]])
        if variation.whole:  # Some must be odd, too.
            inner = np.array([*filter(variation.is_valid, np.unique(inner.round()).tolist())])
        return np.unique([low, *inner, high])

    intervals, resolution = list[Stretch](), None
    if decision_of(variation.solution) is not None:
        intervals, resolution = _intervals(variation, spaced(_SCAN_POINTS))
    values = np.union1d(spaced(points), [each.start for each in intervals[:_CURVE_POINTS]])
    if points == _SKETCH_POINTS:  # So few might all lie to one side of today's answer.
        values = np.union1d(values, [value])
    # The ends go first, while their solutions are still at hand.
    each = tracked(np.roll(values, 1).tolist(), f"Varying {name}", len(values))
    curve = sorted((_point(x, variation.solve(x)) for x in each), key=lambda point: point.value)
    errors = [variation.switch_error(each.start) for each in intervals[1:]]
    is_probability = variation.input.is_probability
    return Profile(name, value, is_probability, intervals, resolution, curve, errors)


def _usual_range(variation: Variation) -> tuple[float, float]:
    """A probability's whole range, or else from 0 to twice the value, and any near switch."""
    value, scale = variation.input.value, variation.scale
    low, high = (0.0, 1.0) if variation.input.is_probability else (value - scale, value + scale)
    decision = decision_of(variation.solution)
    if decision is not None and not variation.input.is_probability:
        for switch in margin_of(variation, decision).switches:
            beyond = switch + (switch - value) / 2
            low, high = min(low, beyond if switch < 0 or value < 0 else low), max(high, beyond)

    def reachable(end: float) -> float:
        limit = variation.limit(end)
        # A limit that is only just valid, such as an sd of next to 0, makes a poor end.
        is_poor = limit != end and not variation.whole and abs(limit) <= _NO_ROOM * scale
        return variation.limit(value / 10 if is_poor else limit, solved=True)

    return reachable(low), reachable(high)


def _profiles(solution: Result, inputs: Sequence[Input]) -> Iterator[Profile]:
    """Over their usual ranges. One that cannot move alone, such as a covariance, is noted."""
    for varied in inputs:
        variation = Variation(solution, varied)
        try:
            yield _profile(
                variation, None, _SKETCH_POINTS if variation.is_sketched else _CURVE_POINTS
            )
        except BayesdecError as error:
            solution.problem.notes.append(f"not tried: {error.message}")


def _intervals(variation: Variation, scan: Array) -> tuple[list[Stretch], float | None]:
    """The stretches of one decision each, and the step of the scan if any could be missed."""
    low, high = scan[[0, -1]]
    exhaustive = variation.input.linear or (variation.whole and len(scan) > high - low)
    if not (exhaustive or variation.whole):
        # A rate or a probability may matter most when it is small.
        scan = np.union1d(scan, low + (high - low) * np.geomspace(1e-9, 0.05, 60))
    intervals = []
    for decision, group in groupby(stretches(variation, scan), key=lambda each: each.decision):
        run = list(group)
        intervals.append(Stretch(run[0].start, run[-1].end, decision))
        what = f"{variation.input.name} has {{}} switches or more in this range"
        limits.refuse_above(limits.INPUTS, len(intervals), what)
    return intervals, None if exhaustive else float(f"{np.diff(scan).max():.12g}")


def analyse(problem: Problem, ranges: Mapping[str, Range]) -> Sensitivity | Fragility:
    if (
        isinstance(problem, QuantityProblem)
        and problem.draws
        and isinstance(problem.loss, NamedActions)
    ):
        problem.draws.fetch(list(problem.loss.variables.values()))  # kept, and so read only once
    if isinstance(problem, StatesProblem) and problem.exact:
        raise problem.error("sensitivity works in floats; load the problem without exact")
    solution = solve_problem(problem)
    if ranges:
        asked = ((problem.origin.input(problem, name), span) for name, span in ranges.items())
        return Sensitivity(solution, [_profile(Variation(solution, x), span) for x, span in asked])
    inputs = problem.origin.inputs(problem)
    if inputs and decision_of(solution) is not None:
        return Fragility(solution, inputs)
    if profiles := list(_profiles(solution, inputs)):
        return Sensitivity(solution, profiles)
    raise problem.error("this problem has no number to vary; name some under 'parameters'")


def _losses(solution: Result) -> tuple[float, dict[str, float]]:
    if isinstance(solution, ActionsSolution | StatesSolution):
        verdict = (
            solution.verdict if isinstance(solution, ActionsSolution) else solution.without_data
        )
        rivals = dict(zip(verdict.actions, verdict.expected_loss.tolist(), strict=True))
        if isinstance(solution, PlanSolution):
            starts = zip(solution.problem.tests, solution.first_steps[1:].tolist(), strict=True)
            rivals |= {
                f"run {test.name}": risk for test, risk in starts if risk != solution.first_steps[0]
            }
        return float(
            solution.bayes_risk if isinstance(solution, StatesSolution) else verdict.least
        ), rivals
    if isinstance(solution, Estimates):
        losses = [each.expected_loss for each in solution.estimates.values()]
    else:
        losses = [solution.fields(brief=True)["expected_loss"]]
    return float(np.array(losses, dtype=float).sum()), {}


def _point(value: float, solution: Result) -> Point:
    fields = solution.fields(brief=True)
    if type(solution) is StatesSolution:
        fields |= solution.without_data.fields(solution)
    return Point(
        value, *_losses(solution), {key: fields[key] for key in _HEADLINES if key in fields}
    )


def _entry(profile: Profile, brief: bool) -> Json:
    return {
        "name": profile.name,
        "value": profile.value,
        "switches": plain(profile.switches),
        "switch_errors": plain(profile.switch_errors),
        "intervals": [
            {"from": plain(a), "to": plain(b), "decision": d} for a, b, d in profile.intervals
        ],
        "resolution": profile.resolution,
        "swing": plain(profile.swing),
        **({} if brief else {"curve": [{"value": p.value, **p.fields} for p in profile.curve]}),
    }
