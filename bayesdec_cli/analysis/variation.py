"""A problem as a function of one of its numbers."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from bayesdec_cli.errors import BayesdecError
from bayesdec_cli.model.problem import Input, Problem
from bayesdec_cli.model.states import StatesProblem
from bayesdec_cli.solver.actions import ActionsSolution
from bayesdec_cli.solver.dispatch import solve_problem
from bayesdec_cli.solver.plan import PlanSolution
from bayesdec_cli.solver.result import Result
from bayesdec_cli.solver.states import StatesSolution
from bayesdec_cli.solver.table import TableSolution


def decision_of(solution: Result) -> Any:
    """A policy, a first step or an action; None where the answer is continuous."""
    if isinstance(solution, TableSolution):
        return solution.policy
    if isinstance(solution, PlanSolution):
        return solution.next
    if isinstance(solution, ActionsSolution):
        return solution.verdict.action
    return solution.without_data.action if type(solution) is StatesSolution else None


class Variation:
    def __init__(self, solution: Result, varied: Input) -> None:
        self.solution, self.problem, self.input = solution, solution.problem, varied
        self._latest: tuple[float, Problem] = varied.value, self.problem

    def at(self, value: float) -> Problem:
        if value != self._latest[0]:
            try:
                self._latest = value, self.problem.origin.vary(self.input.name, value)
            except BayesdecError as error:
                raise self._invalid(value, error) from None
        return self._latest[1]

    def solve(self, value: float) -> Result:
        if value == self.input.value:
            return self.solution
        problem = self.at(value)
        try:
            return solve_problem(problem)
        except BayesdecError as error:
            raise self._invalid(value, error) from None

    def _invalid(self, value: float, error: BayesdecError) -> BayesdecError:
        where = error.location if error.location and error.location.line else None
        return BayesdecError(
            f"the range of {self.input.name} takes in {value:.12g}, where {error.message}; "
            f"narrow it, with --vary {self.input.name}=LOW:HIGH",
            where or self.problem.origin.locate(*self.input.name.split(".")),
        )

    def decision(self, value: float) -> Any:
        return decision_of(self.solve(value))

    def is_valid(self, value: float) -> bool:
        try:
            # Some faults of a search, such as a budget that allows nothing, show only in solving.
            (self.solve if self.problem.kind == "search" else self.at)(value)
        except BayesdecError:
            return False
        return True

    @cached_property
    def scale(self) -> float:
        """What counts as a large change: the value itself or, for a 0, the spread of the losses."""
        if self.input.value or self.input.is_probability:
            return abs(self.input.value) or 1.0
        if isinstance(self.solution, ActionsSolution):
            return float(np.ptp(self.solution.verdict.expected_loss)) or 1.0
        if isinstance(self.problem, StatesProblem):
            return float(np.ptp(self.problem.loss)) or 1.0
        return 1.0

    @cached_property
    def whole(self) -> bool:
        """Whether only whole numbers will do, as for a count of trials."""
        value = self.input.value
        if self.input.linear or not value.is_integer():
            return False
        return not any(self.is_valid(value + step) for step in (-0.001, 0.001))

    def limit(self, towards: float) -> float:
        """As far as the input can go that way while the problem stays valid."""
        good, bad = self.input.value, min(max(towards, self.input.low), self.input.high)
        bad = float(round(bad)) if self.whole else bad
        if self.is_valid(bad):
            return bad
        for _ in range(70):
            middle = float(math.floor((good + bad) / 2)) if self.whole else (good + bad) / 2
            if abs(good - bad) <= max(self.whole, 1e-7 * max(self.scale, abs(good))):
                break
            good, bad = (middle, bad) if self.is_valid(middle) else (good, middle)
        # Sums of probabilities are allowed a little slack, which is not worth reporting.
        slack = 2e-6 * (1 if self.input.is_probability else self.scale)
        near = (round(good, digits) for digits in range(12))
        return next(
            (x for x in near if abs(x - good) < slack and self.is_valid(x)),
            good,
        )
