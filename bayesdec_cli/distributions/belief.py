"""A belief about one number, in the terms that estimates under a loss are made of."""

import math
from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from bayesdec_cli.core.arrays import Array


class Mode(NamedTuple):
    """The likeliest value. Of several it is the lowest, and of a flat top the middle."""

    value: float
    unique: bool = True
    on_boundary: bool = False

    @property
    def remark(self) -> str:
        remarks = ["not unique"] * (not self.unique) + ["at the boundary"] * self.on_boundary
        return ", and ".join(remarks)


class Belief(ABC):
    """A moment that does not exist is infinite or NaN."""

    discrete = False

    @property
    @abstractmethod
    def mean(self) -> float: ...

    @property
    @abstractmethod
    def variance(self) -> float: ...

    @property
    def sd(self) -> float:
        return math.sqrt(self.variance)

    @abstractmethod
    def quantile(self, p: Any) -> Array: ...

    def interval(self, level: float) -> Array:
        """The central interval that holds `level` of the probability."""
        return self.quantile([(1 - level) / 2, (1 + level) / 2])

    @abstractmethod
    def lower_partial_moment(self, guess: float) -> float:
        """E[max(guess - X, 0)]."""

    @abstractmethod
    def log_mgf(self, t: float) -> float:
        """log E[exp(t X)]."""

    @property
    @abstractmethod
    def mode(self) -> Mode: ...

    @abstractmethod
    def within(self, centre: float, radius: float) -> float:
        """P(|X - centre| <= radius)."""

    @abstractmethod
    def likeliest_centre(self, radius: float) -> float:
        """The centre that makes `within` greatest."""
