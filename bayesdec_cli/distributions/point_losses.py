"""Losses for estimating one number: each knows its best estimate, and the cost of any."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

from bayesdec_cli.distributions.belief import Belief


class PointLoss(ABC):
    name: str
    summary: str  # what its estimate is called

    @abstractmethod
    def estimate(self, belief: Belief) -> float: ...

    @abstractmethod
    def expected(self, belief: Belief, guess: float) -> float | None:
        """Not finite if the expectation does not exist, and None if it says nothing."""


@dataclass
class ZeroOne(PointLoss):
    bandwidth: float | None = None
    name, summary = "zero-one", "the mode"

    def estimate(self, belief: Belief) -> float:
        return belief.mode.value

    def expected(self, belief: Belief, guess: float) -> float | None:
        return 1 - belief.within(guess, 0) if belief.discrete else None


class Squared(PointLoss):
    name, summary = "squared", "the mean"

    def estimate(self, belief: Belief) -> float:
        return belief.mean

    def expected(self, belief: Belief, guess: float) -> float:
        return belief.variance + (guess - belief.mean) * (guess - belief.mean)


class Linear(PointLoss):
    """`under` is the cost for each unit of guessing too low, and `over` of too high."""

    def __init__(self, under: float = 1, over: float = 1) -> None:
        self.under, self.over = under, over
        self.level = under / (under + over)
        self.name = "absolute" if under == over == 1 else "linear"
        self.summary = "the median" if under == over else f"the {self.level:.4g} quantile"

    def estimate(self, belief: Belief) -> float:
        return float(belief.quantile(self.level))

    def expected(self, belief: Belief, guess: float) -> float:
        overage = belief.lower_partial_moment(guess)
        return self.over * overage + self.under * max(overage - (guess - belief.mean), 0)


@dataclass
class Linex(PointLoss):
    a: float
    name, summary = "linex", "the linex estimate"

    def estimate(self, belief: Belief) -> float:
        return -belief.log_mgf(-self.a) / self.a

    def expected(self, belief: Belief, guess: float) -> float:
        exponent = self.a * (guess - self.estimate(belief))
        if not exponent < 700:
            return math.inf
        return max(math.expm1(exponent) - self.a * (guess - belief.mean), 0)


@dataclass
class Miss(PointLoss):
    radius: float
    name, summary = "miss", "the centre of the likeliest interval"

    def estimate(self, belief: Belief) -> float:
        return belief.likeliest_centre(self.radius)

    def expected(self, belief: Belief, guess: float) -> float:
        return max(1 - belief.within(guess, self.radius), 0)
