"""A problem as a function of one of its numbers."""

import math
import re
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np

from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.problem import Input, Problem
from bayesdec_cli.core.result import Result
from bayesdec_cli.quantity.actions import ActionsSolution
from bayesdec_cli.solver.dispatch import solve_problem
from bayesdec_cli.states.plans.solve import PlanSolution
from bayesdec_cli.states.problem import StatesProblem
from bayesdec_cli.states.solve import StatesSolution
from bayesdec_cli.states.table import TableSolution

_REMEMBERED = 3
_SLOPE_STEP = 0.01  # relative
_LIMIT_PRECISION = 1e-7  # relative, of where a problem becomes invalid
_MOST_HALVINGS = 70
# The keys that give a distribution its width, each with the power that makes it a length.
_WIDTHS = {"sd": 1, "variance": 0.5, "scale": 1, "sdlog": 1, "to": 1, "from": 1}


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
        # The ends of a range are visited several times over.
        self.at = lru_cache(_REMEMBERED)(self._bind)
        self.solve = lru_cache(_REMEMBERED)(self._solve)

    def _bind(self, value: float) -> Problem:
        if value == self.input.value:
            return self.problem
        try:
            return self.problem.origin.vary(self.input.name, value)
        except BayesdecError as error:
            raise self._invalid(value, error) from None

    def _solve(self, value: float) -> Result:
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

    def switch_error(self, switch: float) -> float:
        """The standard error of a switch: that of the lead there, over the lead's slope."""
        if not (isinstance(self.solution, ActionsSolution) and self.solution.standard_error.any()):
            return 0.0
        step = self.whole or _SLOPE_STEP * (abs(switch) or self.scale)
        ends = [
            x if self.is_valid(x, solved=True) else switch for x in (switch - step, switch + step)
        ]
        below, above = map(self.solve, ends)
        assert isinstance(below, ActionsSolution)
        assert isinstance(above, ActionsSolution)
        before, after = below.verdict.choice, above.verdict.choice
        change = below.behind[after] + above.behind[before]
        error = max(below.difference_error[after], above.difference_error[before])
        return float(error * (ends[1] - ends[0]) / change if change else step)

    def is_valid(self, value: float, *, solved: bool = False) -> bool:
        """Some faults, such as a budget that allows nothing, show only once it is `solved`."""
        try:
            (self.solve if solved else self.at)(value)
        except BayesdecError:
            return False
        return True

    @cached_property
    def is_slow(self) -> bool:
        """Whether each value tried takes an integral, a simulation or a whole map."""
        if isinstance(self.solution, ActionsSolution):
            formulas = self.solution.formulas
            curved = any(f.degree({name: 1}) > 1 for f in formulas for name in f.names)
            return curved and not self.solution.problem.draws
        return self.problem.kind == "search" or bool(getattr(self.solution, "standard_error", 0))

    @property
    def is_sketched(self) -> bool:
        """Whether few values are tried unless --vary asks: a slow problem has many such inputs."""
        return self.is_slow and self.input.name not in self.problem.parameters.values

    @cached_property
    def scale(self) -> float:
        """What counts as a large change: the value itself or, for a 0, the spread of its like."""
        if self.input.value or self.input.is_probability:
            return abs(self.input.value) or 1.0
        if not self.input.linear and self.input.name not in self.problem.parameters.values:
            return self._width()
        if isinstance(self.solution, ActionsSolution):
            return float(np.ptp(self.solution.verdict.expected_loss)) or 1.0
        if isinstance(self.problem, StatesProblem):
            return float(np.ptp(self.problem.loss)) or 1.0
        return 1.0

    def _width(self) -> float:
        """Of the distribution or the range that the input gives a place to, or else 1."""
        holder = re.sub(r"\.(mean|meanlog|from|to)(\.\d+)?$", "", self.input.name)
        for key, power in _WIDTHS.items():
            with suppress(BayesdecError):
                if width := self.problem.origin.input(self.problem, f"{holder}.{key}").value:
                    return float(abs(width) ** power)
        return 1.0

    @cached_property
    def whole(self) -> bool:
        """Whether only whole numbers will do, as for a count of trials."""
        value = self.input.value
        if self.input.linear or not value.is_integer():
            return False
        return not any(self.is_valid(value + step) for step in (-0.001, 0.001))

    def limit(self, towards: float, *, solved: bool = False) -> float:
        """As far as the input can go that way while the problem stays valid."""
        is_valid = partial(self.is_valid, solved=solved)
        good, bad = self.input.value, min(max(towards, self.input.low), self.input.high)
        bad = float(round(bad)) if self.whole else bad
        if is_valid(bad):
            return bad
        # Often it is only the end itself that is invalid, as with an sd of 0.
        nearly = bad + math.copysign(self.whole or _LIMIT_PRECISION * self.scale, good - bad)
        if (bad == 0 or self.whole) and is_valid(nearly):
            return nearly
        for _ in range(_MOST_HALVINGS):
            if abs(good - bad) <= max(self.whole, _LIMIT_PRECISION * max(self.scale, abs(good))):
                break
            middle = float(math.floor((good + bad) / 2)) if self.whole else good / 2 + bad / 2
            good, bad = (middle, bad) if is_valid(middle) else (good, middle)
        # Sums of probabilities are allowed a little slack, which is not worth reporting.
        slack = 2e-6 * (1 if self.input.is_probability else self.scale)
        near = (round(good, digits) for digits in range(12))
        return next((x for x in near if abs(x - good) < slack and is_valid(x)), good)
