"""How the answer moves over a range of each input."""

from collections.abc import Mapping
from itertools import groupby
from typing import NamedTuple

import numpy as np

from bayesdec_cli import limits
from bayesdec_cli.analysis.fragility import Fragility, margin_of
from bayesdec_cli.analysis.switches import Stretch, stretches
from bayesdec_cli.analysis.variation import Variation, decision_of
from bayesdec_cli.model.arrays import Array
from bayesdec_cli.model.problem import Problem
from bayesdec_cli.model.quantities import NamedActions, QuantityProblem
from bayesdec_cli.model.states import StatesProblem
from bayesdec_cli.progress import tracked
from bayesdec_cli.solver.actions import ActionsSolution
from bayesdec_cli.solver.dispatch import solve_problem
from bayesdec_cli.solver.estimates import Estimates
from bayesdec_cli.solver.plan import PlanSolution
from bayesdec_cli.solver.result import Json, Result, plain
from bayesdec_cli.solver.states import StatesSolution

Range = tuple[float, float] | None

_CURVE_POINTS = 41
_SCAN_POINTS = 201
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

    @property
    def switches(self) -> list[float]:
        return [interval.start for interval in self.intervals[1:]]

    @property
    def swing(self) -> float:
        return float(np.ptp([point.least for point in self.curve]))


class Sensitivity(Result):
    kind = "sensitivity"

    def __init__(self, solution: Result, ranges: Mapping[str, Range]) -> None:
        self.problem, self.solution = solution.problem, solution
        self.least = _losses(solution)[0]
        self.inputs = [self._profile(name, span) for name, span in ranges.items()]

    @property
    def ranked(self) -> list[Profile]:
        return sorted(self.inputs, key=lambda profile: -profile.swing)

    def _profile(self, name: str, span: Range) -> Profile:
        variation = Variation(self.solution, self.problem.origin.input(self.problem, name))
        low, high = span or self._usual_range(variation)
        if not low < high:
            raise self.problem.error(
                f"{name} has no room to vary from {low:g} to {high:g}; give --vary "
                f"{name}=LOW:HIGH, the lower first"
            )
        for end in (low, high):
            variation.at(end)

        def spaced(count: int) -> Array:
            points = np.array([float(f"{x:.15g}") for x in np.linspace(low, high, count)[1:-1]])
            return np.unique([low, *(points.round() if variation.whole else points), high])

        intervals, resolution = list[Stretch](), None
        if decision_of(self.solution) is not None:
            intervals, resolution = _intervals(variation, spaced(_SCAN_POINTS))
        values = np.union1d(
            spaced(_CURVE_POINTS), [each.start for each in intervals[:_CURVE_POINTS]]
        )
        curve = [
            _point(x, variation.solve(x)) for x in tracked(values.tolist(), "Varying", len(values))
        ]
        return Profile(
            name,
            variation.input.value,
            variation.input.is_probability,
            intervals,
            resolution,
            curve,
        )

    def _usual_range(self, variation: Variation) -> tuple[float, float]:
        """A probability's whole range, or else from 0 to twice the value, and any near switch."""
        value, scale = variation.input.value, variation.scale
        low, high = (0.0, 1.0) if variation.input.is_probability else (value - scale, value + scale)
        if (
            not variation.input.is_probability
            and (decision := decision_of(self.solution)) is not None
        ):
            for switch in margin_of(variation, decision).switches:
                beyond = switch + (switch - value) / 2
                low, high = min(low, beyond if switch < 0 or value < 0 else low), max(high, beyond)
        # A limit that is only just valid, such as an sd of next to 0, makes a poor end.
        ends = [(variation.limit(end), end) for end in (low, high)]
        low, high = (
            x if x == end or variation.whole or abs(x) > 1e-4 * scale else value / 10
            for x, end in ends
        )
        return low, high

    def fields(self, brief: bool) -> Json:
        ranks = {profile.name: rank for rank, profile in enumerate(self.ranked, 1)}
        return {
            "inputs": [
                _entry(profile, brief) | {"rank": ranks[profile.name]} for profile in self.inputs
            ]
        }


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
        return Sensitivity(solution, ranges)
    if not (inputs := problem.origin.inputs(problem)):
        raise problem.error(
            "this problem has no parameters; name a number in it, with --vary PATH=LOW:HIGH"
        )
    if decision_of(solution) is None:
        return Sensitivity(solution, dict.fromkeys(each.name for each in inputs))
    return Fragility(solution, inputs)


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
        "intervals": [
            {"from": plain(a), "to": plain(b), "decision": d} for a, b, d in profile.intervals
        ],
        "resolution": profile.resolution,
        "swing": plain(profile.swing),
        **({} if brief else {"curve": [{"value": p.value, **p.fields} for p in profile.curve]}),
    }
