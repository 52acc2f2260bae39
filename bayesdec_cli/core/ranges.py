"""The values over which an input is varied."""

import math
from typing import NamedTuple

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.errors import BayesdecError

_ROUNDING = 1e-9  # of a step
_DIGITS = 14  # below the first digit of the larger end, so that 0.1 + 0.2 is 0.3


class Range(NamedTuple):
    low: float
    high: float
    step: float | None = None

    def checked(self, name: str) -> "Range":
        low, high, step = self
        what = f"the range of {name}, from {low:.12g} to {high:.12g},"
        if low == high:
            raise BayesdecError(f"{what} is empty; give two different ends, the lower first")
        if low > high:
            raise BayesdecError(f"{what} is backwards; give the lower first")
        if max(-low, high) > limits.MAGNITUDE:
            raise BayesdecError(f"{what} goes too far; the limit is {limits.MAGNITUDE:g}")
        if step is not None:
            if step <= 0:
                raise BayesdecError(f"the step of {name} must be above 0, not {step:.12g}")
            if step * (1 - _ROUNDING) > high - low:
                raise BayesdecError(f"{what} is shorter than its step, {step:.12g}")
            too_many = f"a step of {step:.12g} gives {name} {{}} points"
            limits.refuse_above(limits.RANGE_POINTS, self._steps(step) + 1, too_many)
        return self

    def values(self, count: int) -> Array:
        """Each step from `low` or, with no step, `count` even values. Both ends are included."""
        step = self.step or (self.high - self.low) / (count - 1)
        places = _DIGITS - math.floor(math.log10(max(-self.low, self.high)))
        inner = [round(self.low + k * step, places) + 0.0 for k in range(1, self._steps(step))]
        return np.unique(np.clip([self.low, *inner, self.high], self.low, self.high))

    def _steps(self, step: float) -> int:
        """How many it takes to reach `high`. The last may be short."""
        return math.ceil(min((self.high - self.low) / step, limits.MAGNITUDE) - _ROUNDING)
