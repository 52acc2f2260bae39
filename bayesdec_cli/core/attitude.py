"""Risk attitude: what a gamble is worth to someone who does not go by its average.

The certain equivalent of a gamble is the sure loss that is just as bad. Gambles may be nested: the
certain equivalent of their certain equivalents is that of the whole. Every loss here is a total,
with all costs in it, unless the attitude has the delta property.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import count
from typing import ClassVar

import numpy as np

from bayesdec_cli.core.arrays import Array, from_logs, normalised
from bayesdec_cli.core.bayes import best_actions
from bayesdec_cli.core.errors import BayesdecError, Location
from bayesdec_cli.core.formula import Formula

_CHECKED_POINTS = 257  # between the least and the greatest total
_SAME_TOTAL = 1e-6  # of the largest: totals this close may round to one utility
_ROUNDING = 1e-14
_PRICE_TOLERANCE = 1e-12  # relative
_SECANT_STEPS = 10  # after which a search for a price falls back on bisection
_CELLS = 1 << 18  # weighed at a time
_TRIALS = 256  # of an inverse, at a time: numpy takes about as long over these as over one
_SLOPE_STEP = 1e-4  # of the range of the losses
_LARGEST_EXPONENT = 300


class Attitude(ABC):
    """A utility for money. A problem that is neutral to risk has None in its place."""

    key: ClassVar[str]  # in the file
    # Whether adding an amount to every outcome adds just that to the certain equivalent.
    has_delta_property: ClassVar[bool] = False

    @property
    @abstractmethod
    def text(self) -> str:
        """u(x), as a formula to show."""

    @abstractmethod
    def utility(self, losses: Array) -> Array:
        """u(x) as the file states it, where x is minus the loss. It may overflow."""

    @abstractmethod
    def _equivalent(self, probabilities: Array, losses: Array) -> Array:
        """As `certain_equivalent`, for finite losses and probabilities that sum to 1."""

    @abstractmethod
    def regrets(self, loss: Array, possible: Array) -> tuple[Array, Array]:
        """Each action's shortfall in utility from the best in each state, in two factors.

        Shapes (..., actions, states) and (..., states) give a table, and the log of a factor for
        each state, which may be far beyond floats. It is -inf where a state has no bearing.
        """

    @abstractmethod
    def linearised(self, losses: Array, equivalent: float) -> Array:
        """Utilities put back in units of loss, by the tangent at their certain equivalent.

        Their mean is the certain equivalent, and the error of their mean is its error.
        """

    def check(self, losses: Array) -> None:
        """Refuse totals at which the utility is undefined, or between which it does not rise."""
        return

    def having_spent(self, amount: float) -> "Attitude":
        """The attitude to further losses, once an amount is sunk."""
        return self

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

    def of_actions(self, belief: Array, loss: Array) -> Array:
        """The certain equivalent of each action. The shapes are those of `expected_loss`."""
        if belief.ndim == 1:
            return self.certain_equivalent(belief, loss)
        tables = np.broadcast_to(loss, (len(belief), *loss.shape[-2:]))
        step = max(1, _CELLS // tables[:1].size) if len(belief) else 1
        parts = (slice(start, start + step) for start in range(0, len(belief) or 1, step))
        return np.vstack([self.certain_equivalent(belief[at, None], tables[at]) for at in parts])

    def weigh(self, belief: Array, loss: Array) -> tuple[Array, Array]:
        """The certain equivalent of each action, and which are best.

        An outcome that two actions share may swamp all that tells them apart, so those that seem
        to tie are weighed again by their regrets, in which what they share has no part.
        """
        beliefs = np.atleast_2d(normalised(belief))
        tables = np.broadcast_to(loss, (len(beliefs), *loss.shape[-2:]))
        found = self.of_actions(beliefs, loss)
        best = best_actions(found, abs(found) + np.einsum("rs,ras->ra", beliefs, abs(tables)))
        rows = np.flatnonzero((best.sum(axis=1) > 1) & beliefs.any(axis=1))
        while len(rows):
            tied, chances = best[rows], beliefs[rows]
            first = tables[rows, tied.argmax(axis=1), None]  # stands in for those already beaten
            regret, log_factor = self.regrets(
                np.where(tied[..., None], tables[rows], first), chances > 0
            )
            with np.errstate(divide="ignore"):
                weights = from_logs(np.log(chances) + log_factor)
            best[rows] = tied & best_actions(np.einsum("rs,ras->ra", weights, regret))
            left = best[rows].sum(axis=1)
            rows = rows[(left > 1) & (left < tied.sum(axis=1))]
        return (found, best) if belief.ndim == 2 else (found[0], best[0])

    def highest_price(
        self, informed: Callable[[float], float], uninformed: float, most: float, error: float = 0
    ) -> float:
        """The value of information: the highest price at which it would still be bought.

        `informed(price)` is the certain equivalent of paying for it and then acting for the best,
        and `uninformed` that of doing without. No price above `most` could be worth paying: the
        range of the losses will do, or infinity. `error` is how near they need be brought.
        """
        gain = uninformed - informed(0.0)
        if gain <= _ROUNDING * abs(uninformed):
            return 0.0
        if self.has_delta_property:
            return gain
        low, high, price, last = 0.0, most, min(gain, most / 2), (0.0, gain)
        for step in count():
            left = uninformed - informed(price)
            if abs(left) <= error + _PRICE_TOLERANCE * gain + _ROUNDING * abs(uninformed):
                return price
            low, high = (price, high) if left > 0 else (low, price)
            if high - low <= _PRICE_TOLERANCE * max(low, gain):
                break
            # The gain falls almost in a straight line, so the secant needs few solves.
            slope = (left - last[1]) / (price - last[0])
            last, price = (price, left), price - left / slope if slope else high
            if step >= _SECANT_STEPS or not low < price < high:
                price = low / 2 + high / 2 if high < np.inf else 2 * low
        return low


@dataclass(frozen=True)
class Exponential(Attitude):
    """u(x) = 1 - exp(-x / tolerance). A negative tolerance seeks risk, and turns the sign of u."""

    key = "risk_tolerance"
    has_delta_property = True
    tolerance: float

    @property
    def text(self) -> str:
        size = f"{abs(self.tolerance):.6g}"
        return f"1 - exp(-x / {size})" if self.tolerance > 0 else f"exp(x / {size}) - 1"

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

    def regrets(self, loss: Array, possible: Array) -> tuple[Array, Array]:
        least, most = loss.min(axis=-2, keepdims=True), loss.max(axis=-2, keepdims=True)
        bears, size = possible & (least < most)[..., 0, :], abs(self.tolerance)
        heaviest = np.where(bears, (most if self.tolerance > 0 else -least)[..., 0, :], -np.inf)
        with np.errstate(over="ignore", invalid="ignore"):
            regret = -np.expm1((least - loss) / size)
            if self.tolerance > 0:
                regret *= np.exp((loss - most) / size)
            log_factor = (heaviest - heaviest.max(axis=-1, keepdims=True)) / size
        return regret, np.where(bears, log_factor, -np.inf)

    def linearised(self, losses: Array, equivalent: float) -> Array:
        with np.errstate(over="ignore"):  # Only a loss that has no weight can be so far out.
            exponents = np.minimum((losses - equivalent) / self.tolerance, _LARGEST_EXPONENT)
        return np.asarray(equivalent + self.tolerance * np.expm1(exponents))


@dataclass(frozen=True)
class UtilityFunction(Attitude):
    """Any rising formula of x alone, the total payoff."""

    key = "utility_function"
    formula: Formula
    location: Location

    @property
    def text(self) -> str:
        return self.formula.text

    def utility(self, losses: Array) -> Array:
        return self.formula.array({"x": 0.0 - np.asarray(losses, float)})

    def disutility(self, losses: Array) -> Array:
        """Minus the utility, less any constant: the 1 of 1 - exp(-x) would swamp the rest."""
        return -self.varying.array({"x": 0.0 - np.asarray(losses, float)})

    def disutility_of(self, loss: Formula) -> Formula:
        """The same, as a formula of whatever the loss is a formula of."""
        return Formula.of("negate", self.varying.expand({"x": Formula.of("negate", loss)}))

    def having_spent(self, amount: float) -> Attitude:
        left = Formula.of("-", Formula("x", ("x",)), amount)
        text = re.sub(r"\bx\b", f"(x - {amount:.12g})", self.formula.text)
        formula = self.formula.expand({"x": left})._replace(text=text)
        return UtilityFunction(formula, self.location) if amount else self

    @cached_property
    def varying(self) -> Formula:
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
        target, low, high = (np.reshape(each, (-1, 1)) for each in (disutility, least, most))
        shares = np.linspace(0, 1, max(3, _TRIALS // len(target)))[1:-1]
        floor = _ROUNDING**2 * (high - low)  # for a loss of 0, which has no last digit
        while (high - low > np.maximum(np.spacing(np.maximum(abs(low), abs(high))), floor)).any():
            trials = low + (high - low) * shares
            below = self.disutility(trials) < target
            low = np.where(below, trials, low).max(axis=1, keepdims=True)
            high = np.where(below, high, trials).min(axis=1, keepdims=True)
        return np.where(abs(high) > floor, high, 0.0).reshape(np.shape(disutility))

    def regrets(self, loss: Array, possible: Array) -> tuple[Array, Array]:
        values = np.where(possible[..., None, :], self.disutility(loss), 0)
        regret = values - values.min(axis=-2, keepdims=True)
        return regret, np.where(regret.any(axis=-2), 0, -np.inf)

    def linearised(self, losses: Array, equivalent: float) -> Array:
        step = _SLOPE_STEP * np.ptp(losses)
        ends = np.clip([equivalent - step, equivalent + step], losses.min(), losses.max())
        if not (rise := np.diff(self.disutility(ends))[0]) > 0:
            return losses
        above = self.disutility(losses) - self.disutility(np.array(equivalent))
        return np.asarray(equivalent + above * (ends[1] - ends[0]) / rise)

    def _error(self, fault: str) -> BayesdecError:
        meaning = "x is the total payoff, or minus the total loss, after any costs"
        message = f"the utility function '{self.formula.text}' {fault}; {meaning}"
        return BayesdecError(message, self.location)
