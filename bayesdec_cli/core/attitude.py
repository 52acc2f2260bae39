"""Risk attitude: what a gamble is worth to someone who does not go by its average.

The certain equivalent of a gamble is the sure loss that is just as bad. Gambles may be nested: the
certain equivalent of their certain equivalents is that of the whole. Every loss here is a total,
with all costs in it, unless the attitude has the delta property.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import ClassVar

import numpy as np

from bayesdec_cli.core.arrays import Array, normalised
from bayesdec_cli.core.errors import BayesdecError, Location
from bayesdec_cli.core.formula import Formula
from bayesdec_cli.core.roots import bisect, first_true

_CHECKED_POINTS = 257  # between the least and the greatest total
_SAME_TOTAL = 1e-6  # of the largest: totals this close may round to one utility
_ROUNDING = 1e-14
_PRICE_TOLERANCE = 1e-13


class Attitude(ABC):
    """A utility for money. A problem that is neutral to risk has None in its place."""

    key: ClassVar[str]  # in the file
    # Whether adding an amount to every outcome adds just that to the certain equivalent.
    has_delta_property: ClassVar[bool] = False

    @abstractmethod
    def utility(self, losses: Array) -> Array:
        """u(x) as the file states it, where x is minus the loss. It may overflow."""

    @abstractmethod
    def _equivalent(self, probabilities: Array, losses: Array) -> Array:
        """As `certain_equivalent`, for finite losses and probabilities that sum to 1."""

    def check(self, losses: Array) -> None:
        """Refuse totals at which the utility is undefined, or between which it does not rise."""
        return

    def after_paying(self, losses: Array, price: float) -> Array:
        """The totals, which are infinite where the price is more than can be paid."""
        return losses + price

    def certain_equivalent(self, probabilities: Array, losses: Array) -> Array:
        """Along the last axis. The shapes broadcast, and the probabilities need only be weights.

        An outcome of probability 0 has no bearing, and a gamble that has no other is worth 0.
        """
        chances, losses = np.broadcast_arrays(
            normalised(np.asarray(probabilities, float)), np.asarray(losses, float)
        )
        ruinous = (chances > 0) & (losses == np.inf)
        counts = (chances > 0) & ~ruinous
        if not counts.any():
            return np.where(ruinous.any(axis=-1), np.inf, 0.0)
        # An outcome that does not count takes the loss of one that does, which can do no harm.
        worst = np.where(counts, losses, -np.inf).max(axis=-1, keepdims=True)
        harmless = np.where(worst > -np.inf, worst, worst.max())
        found = self._equivalent(chances, np.where(counts, losses, harmless))
        return np.where(ruinous.any(axis=-1), np.inf, np.where(counts.any(axis=-1), found, 0.0))

    def highest_price(
        self, informed: Callable[[float], float], uninformed: float, most: float
    ) -> float:
        """The value of information: the highest price at which it would still be bought.

        `informed(price)` is the certain equivalent of paying for it and then acting for the best,
        and `uninformed` that of doing without. No price above `most` could be worth paying: the
        range of the losses will do.
        """
        gain = uninformed - informed(0.0)
        if gain <= _ROUNDING * abs(uninformed):
            return 0.0
        if self.has_delta_property:
            return gain

        def is_bought(price: float) -> bool:
            return informed(price) <= uninformed

        tolerance = _PRICE_TOLERANCE
        return bisect(is_bought, 0.0, most, whole=False, tolerance=tolerance, scale=gain)[0]


@dataclass(frozen=True)
class Exponential(Attitude):
    """u(x) = 1 - exp(-x / tolerance). A negative tolerance seeks risk, and turns the sign of u."""

    key = "risk_tolerance"
    has_delta_property = True
    tolerance: float

    def utility(self, losses: Array) -> Array:
        with np.errstate(over="ignore"):
            return np.asarray(-np.sign(self.tolerance) * np.expm1(losses / self.tolerance))

    def _equivalent(self, probabilities: Array, losses: Array) -> Array:
        """R log E exp(loss / R), measured from the loss that weighs most so as not to overflow."""
        extreme = losses.max(axis=-1) if self.tolerance > 0 else losses.min(axis=-1)
        with np.errstate(over="ignore", divide="ignore", invalid="ignore"):
            exponents = (losses - extreme[..., None]) / self.tolerance
            mean = (probabilities * np.exp(exponents)).sum(axis=-1)
            # With a large tolerance, the whole answer lies in how far the mean is from 1.
            near_one = np.log1p((probabilities * np.expm1(exponents)).sum(axis=-1))
            logarithm = np.where(mean > 0.5, near_one, np.log(mean))
        return np.asarray(extreme + self.tolerance * logarithm)


@dataclass(frozen=True)
class UtilityFunction(Attitude):
    """Any rising formula of x alone, the total payoff."""

    key = "utility_function"
    formula: Formula
    location: Location

    def utility(self, losses: Array) -> Array:
        return self.formula.array({"x": 0.0 - np.asarray(losses, float)})

    def disutility(self, losses: Array) -> Array:
        """Minus the utility, less any constant: the 1 of 1 - exp(-x) would swamp the rest."""
        return -self._varying.array({"x": 0.0 - np.asarray(losses, float)})

    @cached_property
    def _varying(self) -> Formula:
        terms = [term for term in self.formula.terms() if term.names]
        return reduce(lambda left, right: Formula.of("+", left, right), terms)

    def check(self, losses: Array) -> None:
        totals = np.unique(losses)
        between = np.linspace(totals[0], totals[-1], _CHECKED_POINTS)
        for points, where in ((totals, "that can occur"), (between, "among those that can occur")):
            if len(undefined := points[~np.isfinite(self.disutility(points))]):
                x = 0.0 - undefined[-1]
                raise self._error(f"is undefined at x = {x:,.10g}, a total {where}")
        for points in (totals, between):
            values = self.disutility(points)
            apart = np.diff(points) > _SAME_TOTAL * abs(totals).max()
            falls = np.diff(values) < -_ROUNDING * abs(values[1:])
            for fault, steps in (("falls", falls), ("is level", np.diff(values) == 0)):
                if len(at := np.flatnonzero(steps & apart)):
                    high, low = 0.0 - points[at[0] : at[0] + 2]
                    span = f"from x = {low:,.6g} to {high:,.6g}"
                    raise self._error(f"must rise with x, but {fault} {span}")

    def after_paying(self, losses: Array, price: float) -> Array:
        """A price cannot be paid if it leads to where the function is undefined, or turns back."""
        totals = losses + price
        values = self.disutility(totals)
        nearer = [self.disutility(losses + share * price) for share in (0, 1 - _SAME_TOTAL)]
        rises = values + _ROUNDING * abs(values) >= np.maximum(*nearer)
        return np.where(np.isfinite(values) & rises, totals, np.inf)

    def _equivalent(self, probabilities: Array, losses: Array) -> Array:
        self.check(losses)
        mean = (probabilities * self.disutility(losses)).sum(axis=-1)
        return self.inverse(mean, losses.min(axis=-1), losses.max(axis=-1))

    def inverse(self, disutility: Array, least: Array, most: Array) -> Array:
        """The loss, between these, that has a given disutility."""
        return first_true(
            lambda loss: self.disutility(loss) >= disutility, least, most, whole=False
        )

    def _error(self, fault: str) -> BayesdecError:
        meaning = "x is the total payoff, or minus the total loss, after any costs"
        message = f"the utility function '{self.formula.text}' {fault}; {meaning}"
        return BayesdecError(message, self.location)
