"""A problem as a function of one of its numbers."""

import math
import re
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, lru_cache, partial
from typing import Any

from bayesdec_cli.core.effort import Effort, working_at
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.problem import Input, Problem
from bayesdec_cli.core.result import Solution
from bayesdec_cli.core.roots import bisect
from bayesdec_cli.kind import Options
from bayesdec_cli.kinds import kind_of

_CACHE_SIZE = 3  # The ends of a range are visited several times over.
_FIRM_LEAD = 6  # standard errors
_LIMIT_TOLERANCE = 1e-7  # relative, of where a problem becomes invalid
_LIMIT_ROUNDING = 2e-6  # relative: more than the slack that a sum of probabilities is allowed
_FRACTIONAL_STEP = 0.001  # off a whole number
# The keys that give a distribution its width, each with the power that makes it a length.
_WIDTHS = {"sd": 1, "variance": 0.5, "scale": 1, "sdlog": 1, "to": 1, "from": 1}


class Variation:
    """`at` gives the problem at any value of the input, and `choose` its best decision there.

    `solution` is today's. It must be a full one if it has no decision.
    """

    def __init__(self, solution: Solution, varied: Input) -> None:
        self.solution, self.problem, self.input = solution, solution.problem, varied
        self._is_amount = varied.linear
        if self.problem.measure.attitude:  # A certain equivalent is linear in nothing.
            self.input = varied._replace(linear=False)
        self.kind = kind_of(self.problem)
        self.notes: list[str] = []
        # Held weakly, so that what the caches hold is freed as soon as the input is done with.
        this = weakref.proxy(self)
        self.at = lru_cache(_CACHE_SIZE)(partial(Variation._bind, this))
        self.choose = lru_cache(_CACHE_SIZE)(partial(Variation._choose, this))
        self.glance = lru_cache(2 * _CACHE_SIZE)(partial(Variation._glance, this))

    def _bind(self, value: float) -> Problem:
        if value == self.input.value:
            return self.problem
        with self._blaming(value):
            # Where an edit fails, reading the file again says why.
            edited = self.input.edit and self.input.edit(value)
            return edited or self.problem.origin.vary(self.input.name, value)

    def _choose(self, value: float) -> Solution:
        if value == self.input.value:
            return self.solution
        if self.solution.decision is None:  # Only curves are drawn, and they need every figure.
            return self._solve(value)
        problem = self.at(value)
        with self._blaming(value):
            return self.kind.choose(problem)

    def _glance(self, value: float) -> Solution:
        """As `choose`, but a simulation stops at its survey if that shows a firm lead."""
        today = self.solution
        is_simulated = today.is_slow and today.difference_errors
        if is_simulated and value != self.input.value and not self.problem.measure.attitude:
            with suppress(BayesdecError), working_at(Effort.SURVEY):
                if _is_firm(first := self._choose(value)):
                    return first
        return self.choose(value)

    def _solve(self, value: float) -> Solution:
        problem = self.at(value)
        with self._blaming(value):
            return self.kind.solve(problem, Options())

    def solve(self, value: float) -> Solution:
        """The full solution, with its headline figures."""
        return self.choose(value) if self.solution.decision is None else self._solve(value)

    def decision(self, value: float) -> Any:
        return self.glance(value).decision

    @contextmanager
    def _blaming(self, value: float) -> Iterator[None]:
        try:
            yield
        except BayesdecError as error:
            where = error.location if error.location and error.location.line else None
            raise BayesdecError(
                f"the range of {self.input.name} takes in {value:.12g}, where {error.message}; "
                f"narrow it, with --vary {self.input.name}=LOW:HIGH",
                where or self.problem.origin.locate(*self.input.name.split(".")),
            ) from None

    def is_valid(self, value: float, *, solved: bool = False) -> bool:
        """Some faults, such as a budget that allows nothing, show only once it is `solved`."""
        try:
            if self.input.edit and not solved:
                return self.input.edit(value) is not None
            (self.glance if solved else self.at)(value)
        except BayesdecError:
            return False
        return True

    @property
    def is_coarse(self) -> bool:
        """Whether few values are tried unless --vary asks: a slow problem has many such inputs."""
        return self.solution.is_slow and self.input.name not in self.problem.parameters.values

    @cached_property
    def scale(self) -> float:
        """What counts as a large change: the value itself or, for a 0, the spread of its like."""
        if self.input.value or self.input.is_probability:
            return abs(self.input.value) or 1.0
        if not self._is_amount and self.input.name not in self.problem.parameters.values:
            return self._width()
        return self.solution.loss_spread or 1.0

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
        return not any(map(self.is_valid, (value - _FRACTIONAL_STEP, value + _FRACTIONAL_STEP)))

    def limit(self, towards: float, *, solved: bool = False) -> float:
        """As far as the input can go that way while the problem stays valid."""
        is_valid = partial(self.is_valid, solved=solved)
        value, end = self.input.value, min(max(towards, self.input.low), self.input.high)
        end = float(round(end)) if self.whole else end
        if is_valid(end):
            return end
        # Often it is only the end itself that is invalid, as with an sd of 0.
        nearly = end + math.copysign(self.whole or _LIMIT_TOLERANCE * self.scale, value - end)
        if (end == 0 or self.whole) and is_valid(nearly):
            return nearly
        last, _ = bisect(
            is_valid, value, end, whole=self.whole, tolerance=_LIMIT_TOLERANCE, scale=self.scale
        )
        slack = _LIMIT_ROUNDING * (1 if self.input.is_probability else self.scale)
        rounded = (round(last, digits) for digits in range(12))
        return next((x for x in rounded if abs(x - last) < slack and is_valid(x)), last)


def _is_firm(solution: Solution) -> bool:
    least = solution.alternatives[solution.decision]
    return all(
        solution.alternatives[rival] - least >= _FIRM_LEAD * error
        for rival, error in (solution.difference_errors or {}).items()
    )
