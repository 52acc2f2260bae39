"""The named distributions of whole numbers."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.distributions.belief import Mode
from bayesdec_cli.distributions.distribution import LARGEST_COUNT, ROUNDING
from bayesdec_cli.distributions.family import Domain, Family, Parameter, special


class Counts(Family):
    discrete = counted = True
    low = 0.0

    def log_base(self, x: Array) -> Array:
        return np.where(x == np.floor(x), super().log_base(x), -np.inf)

    def mode_near(self, peak: float) -> Mode:
        """The probabilities rise as far as `peak`; if it is whole, the count below it ties."""
        whole = round(peak)
        if math.isclose(peak, whole, rel_tol=ROUNDING) and 0 < whole <= self.high:
            return Mode(whole - 1.0, unique=False)
        value = float(min(math.floor(peak), self.high))
        return Mode(value, on_boundary=value in (self.low, self.high))


@dataclass(eq=False)
class Poisson(Counts):
    name = "poisson"
    parameters = (Parameter("mean", Domain.MEAN_COUNT),)

    rate: float

    @property
    def mean(self) -> float:
        return self.rate

    @property
    def variance(self) -> float:
        return self.rate

    def _log_base(self, x: Array) -> Array:
        return np.asarray(special().xlogy(x, self.rate) - self.rate - special().gammaln(x + 1))

    def cdf(self, x: Any) -> Array:
        count = np.floor(np.clip(x, 0, LARGEST_COUNT))
        return np.where(np.less(x, 0), 0.0, special().pdtr(count, self.rate))

    def sf(self, x: Any) -> Array:
        count = np.floor(np.clip(x, 0, LARGEST_COUNT))
        return np.where(np.less(x, 0), 1.0, special().pdtrc(count, self.rate))

    def lower_partial_moment(self, guess: float) -> float:
        return float(guess * self.cdf(guess) - self.rate * self.cdf(guess - 1))

    def log_mgf(self, t: float) -> float:
        return self.rate * math.expm1(t) if t < 700 else math.inf

    @cached_property
    def mode(self) -> Mode:
        return self.mode_near(self.rate)


@dataclass(eq=False)
class Binomial(Counts):
    name = "binomial"
    parameters = Parameter("trials", Domain.COUNT), Parameter("p", Domain.PROBABILITY)

    trials: int
    p: float

    def __post_init__(self) -> None:
        self.high = float(self.trials)

    @property
    def mean(self) -> float:
        return self.trials * self.p

    @property
    def variance(self) -> float:
        return self.mean * (1 - self.p)

    def _log_base(self, x: Array) -> Array:
        rest = self.trials - x
        ways = -special().betaln(x + 1, rest + 1) - math.log(self.trials + 1)
        return np.asarray(ways + special().xlogy(x, self.p) + special().xlog1py(rest, -self.p))

    def _tail(self, x: Any, incomplete_beta: Any, below: float) -> Array:
        count = np.floor(np.clip(x, 0, self.trials))
        inside = incomplete_beta(count + 1, np.maximum(self.trials - count, 1), self.p)
        return np.select([np.less(x, 0), count == self.trials], [below, 1 - below], inside)

    def cdf(self, x: Any) -> Array:
        return self._tail(x, special().betaincc, 0.0)

    def sf(self, x: Any) -> Array:
        return self._tail(x, special().betainc, 1.0)

    def lower_partial_moment(self, guess: float) -> float:
        others = Binomial(max(self.trials - 1, 0), self.p)
        return float(guess * self.cdf(guess) - self.mean * others.cdf(guess - 1))

    def log_mgf(self, t: float) -> float:
        with np.errstate(divide="ignore"):
            return self.trials * float(np.logaddexp(np.log1p(-self.p), np.log(self.p) + t))

    @cached_property
    def mode(self) -> Mode:
        return self.mode_near((self.trials + 1) * self.p)


@dataclass(eq=False)
class NegativeBinomial(Counts):
    """A Poisson count whose rate is gamma with shape `size`."""

    name = "negative-binomial"
    parameters = Parameter("mean", Domain.MEAN_COUNT), Parameter("size", Domain.SHAPE)

    rate: float
    size: float

    def __post_init__(self) -> None:
        self.p, self.q = self.size / (self.size + self.rate), self.rate / (self.size + self.rate)

    @property
    def mean(self) -> float:
        return self.rate

    @property
    def variance(self) -> float:
        return self.rate / self.p

    def _log_base(self, x: Array) -> Array:
        ways = -special().betaln(x + 1, self.size) - np.log(x + self.size)
        odds = self.rate / self.size
        failures = special().xlogy(x, self.q) if odds < 1 else -x * math.log1p(1 / odds)
        return np.asarray(ways + failures - self.size * math.log1p(odds))

    def _tail(self, x: Any, of_p: Any, of_q: Any, below: float) -> Array:
        """From the smaller of p and q, since the other is near 1 and has lost digits."""
        beyond = np.floor(np.clip(x, 0, LARGEST_COUNT)) + 1
        tail = of_p(self.size, beyond, self.p) if self.p < 0.5 else of_q(beyond, self.size, self.q)
        return np.where(np.less(x, 0), below, tail)

    def cdf(self, x: Any) -> Array:
        return self._tail(x, special().betainc, special().betaincc, 0.0)

    def sf(self, x: Any) -> Array:
        return self._tail(x, special().betaincc, special().betainc, 1.0)

    def lower_partial_moment(self, guess: float) -> float:
        weighted = NegativeBinomial(self.rate + self.rate / self.size, self.size + 1)
        return float(guess * self.cdf(guess) - self.rate * weighted.cdf(guess - 1))

    def log_mgf(self, t: float) -> float:
        growth = Poisson(self.rate).log_mgf(t) / self.size
        return -self.size * math.log1p(-growth) if growth < 1 else math.inf

    @cached_property
    def mode(self) -> Mode:
        return self.mode_near(max(self.rate - self.rate / self.size, 0))
