"""The named continuous distributions. scipy is imported only by the methods that need it."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.distributions.belief import Mode
from bayesdec_cli.distributions.distribution import LADDER, TINY, Distribution
from bayesdec_cli.distributions.family import Domain, Family, Parameter, special

_LOG_ROOT_TAU = math.log(math.tau) / 2
_CANCELLING = 1e8  # shapes whose log gammas leave too few digits in their difference
_erfc = np.vectorize(math.erfc, otypes=[float])
_CENTRE = Parameter("mean", Domain.REAL, attribute="centre")
_MOMENTS = Parameter("mean"), Parameter("sd")


def numerical_log_mgf(distribution: Distribution, t: float) -> float:
    from bayesdec_cli.distributions.quadrature import log_mgf

    return log_mgf(distribution, t)


def log_beta(a: float, b: float) -> float:
    if a + b > _CANCELLING:
        return float(special().betaln(a, b))
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)


def log_power(base: Array, exponent: float) -> Array:
    """log(base^exponent). A pole at 0 is taken from just beside it, so that poles compare."""
    if exponent == 0:
        return np.zeros_like(base)
    return np.asarray(exponent * np.log(np.maximum(base, TINY) if exponent < 0 else base))


class Symmetric(Family):
    """A standard shape, moved to `centre` and stretched by `scale`."""

    def __init__(self, mean: float, scale: float) -> None:
        self.centre, self.scale = mean, scale

    def standard(self, x: Any) -> Array:
        with np.errstate(over="ignore"):
            return np.asarray((np.asarray(x) - self.centre) / self.scale)

    @abstractmethod
    def standard_cdf(self, z: Array) -> Array: ...

    def cdf(self, x: Any) -> Array:
        return self.standard_cdf(self.standard(x))

    def sf(self, x: Any) -> Array:
        return self.standard_cdf(-self.standard(x))

    @property
    def mean(self) -> float:
        return self.centre

    def landmarks(self) -> Array:
        return np.asarray(self.centre + self.scale * LADDER)

    @cached_property
    def mode(self) -> Mode:
        return Mode(self.centre)

    def likeliest_centre(self, radius: float) -> float:
        return self.centre


class Normal(Symmetric):
    name = "normal"
    parameters = (
        _CENTRE._replace(shape="numbers"),
        Parameter("variance", instead_of="sd", convert=math.sqrt, shape="numbers"),
        Parameter("sd", attribute="scale", shape="numbers"),
        Parameter("covariance", instead_of="sd", shape="matrix"),
    )

    def __init__(self, mean: float, sd: float) -> None:
        super().__init__(mean, sd)
        self.precision = 1 / sd

    @property
    def variance(self) -> float:
        return self.scale**2

    def _log_base(self, x: Array) -> Array:
        return np.full_like(x, -math.log(self.scale) - _LOG_ROOT_TAU)

    def standard_cdf(self, z: Array) -> Array:
        with np.errstate(all="ignore"):
            return np.asarray(_erfc(-z / math.sqrt(2)) / 2)

    def quantile(self, p: Any) -> Array:
        return np.asarray(self.centre + self.scale * special().ndtri(p))

    def from_normal(self, z: Array) -> Array:
        return self.centre + self.scale * z

    def lower_partial_moment(self, guess: float) -> float:
        z = float(self.standard(guess))
        return self.scale * (z * float(self.cdf(guess)) + math.exp(-z * z / 2 - _LOG_ROOT_TAU))

    def log_mgf(self, t: float) -> float:
        return t * self.centre + t * t * self.variance / 2


class Laplace(Symmetric):
    name = "laplace"
    parameters = _CENTRE, Parameter("scale")

    def __init__(self, mean: float, scale: float) -> None:
        super().__init__(mean, scale)
        self.decay = 1 / scale

    @property
    def breaks(self) -> list[float]:
        return [self.centre]

    @property
    def variance(self) -> float:
        return 2 * self.scale**2

    def _log_base(self, x: Array) -> Array:
        return np.full_like(x, -math.log(2 * self.scale))

    def standard_cdf(self, z: Array) -> Array:
        tail: Array = np.exp(-abs(z)) / 2
        return np.where(z < 0, tail, 1 - tail)

    def quantile(self, p: Any) -> Array:
        p = np.asarray(p)
        z = np.sign(0.5 - p) * np.log(2 * np.minimum(p, 1 - p))
        return np.asarray(self.centre + self.scale * z)

    def lower_partial_moment(self, guess: float) -> float:
        z = float(self.standard(guess))
        return self.scale * (max(z, 0) + math.exp(-abs(z)) / 2)

    def log_mgf(self, t: float) -> float:
        reach = abs(t * self.scale)
        return t * self.centre - math.log1p(-reach * reach) if reach < 1 else math.inf


class StudentT(Symmetric):
    name = "student-t"
    parameters = Parameter("df"), _CENTRE, Parameter("scale")

    def __init__(self, df: float, mean: float, scale: float) -> None:
        super().__init__(mean, scale)
        self.df = df

    @property
    def mean(self) -> float:
        return self.centre if self.df > 1 else math.nan

    @property
    def variance(self) -> float:
        return self.scale**2 * self.df / (self.df - 2) if self.df > 2 else math.inf

    def _log_base(self, x: Array) -> Array:
        width = self.scale * math.sqrt(self.df)
        # log(1 + z^2 / df), without squaring a number that would overflow.
        growth = np.logaddexp(0, 2 * (np.log(abs(x - self.centre)) - math.log(width)))
        constant = special().betaln(self.df / 2, 0.5) + math.log(width)
        return np.asarray(-(self.df + 1) / 2 * growth - constant)

    def standard_cdf(self, z: Array) -> Array:
        return np.asarray(special().stdtr(self.df, z))

    def quantile(self, p: Any) -> Array:
        return self.checked_quantile(p, self.centre + self.scale * special().stdtrit(self.df, p))

    def lower_partial_moment(self, guess: float) -> float:
        if self.df <= 1:
            return math.inf
        z, density = float(self.standard(guess)), math.exp(self.log_density(np.asarray(guess)))
        tail = (self.df + z * z) / (self.df - 1) * density * self.scale
        return self.scale * (z * float(self.cdf(guess)) + tail)

    def log_mgf(self, t: float) -> float:
        return math.inf


@dataclass(eq=False)
class Gamma(Family):
    name = "gamma"
    parameters: ClassVar[tuple[Parameter, ...]] = (
        Parameter("shape", Domain.SHAPE),
        Parameter("rate"),
        Parameter("scale", instead_of="rate", convert=lambda scale: 1 / scale),
    )
    moments: ClassVar[tuple[Parameter, ...]] = _MOMENTS

    shape: float
    rate: float

    def __post_init__(self) -> None:
        self.low, self.decay, self.scale = 0.0, self.rate, 1 / self.rate

    @staticmethod
    def from_moments(mean: Any, sd: Any) -> tuple[Any, ...]:
        return mean / sd * (mean / sd), mean / sd / sd

    @property
    def mean(self) -> float:
        return self.shape / self.rate

    @property
    def variance(self) -> float:
        return self.mean / self.rate

    def _log_base(self, x: Array) -> Array:
        constant = self.shape * math.log(self.rate) - math.lgamma(self.shape)
        return log_power(x, self.shape - 1) + constant

    def _scaled(self, x: Any) -> Array:
        with np.errstate(over="ignore"):
            return np.asarray(self.rate * np.maximum(x, 0))

    def cdf(self, x: Any) -> Array:
        return np.asarray(special().gammainc(self.shape, self._scaled(x)))

    def sf(self, x: Any) -> Array:
        return np.asarray(special().gammaincc(self.shape, self._scaled(x)))

    def quantile(self, p: Any) -> Array:
        return self.checked_quantile(p, special().gammaincinv(self.shape, p) / self.rate)

    def lower_partial_moment(self, guess: float) -> float:
        weighted = Gamma(self.shape + 1, self.rate)
        return float(guess * self.cdf(guess) - self.mean * weighted.cdf(guess))

    def log_mgf(self, t: float) -> float:
        return -self.shape * math.log1p(-t / self.rate) if t < self.rate else math.inf

    @cached_property
    def mode(self) -> Mode:
        return Mode(max(self.shape - 1, 0) / self.rate, on_boundary=self.shape <= 1)


class Exponential(Gamma):
    name = "exponential"
    parameters = (Parameter("rate"),)
    moments = ()

    def __init__(self, rate: float) -> None:
        super().__init__(1.0, rate)


@dataclass(eq=False)
class Beta(Family):
    name = "beta"
    parameters = Parameter("alpha", Domain.SHAPE), Parameter("beta", Domain.SHAPE)
    moments = Parameter("mean", Domain.PROPORTION), Parameter("sd")

    alpha: float
    beta: float
    low, high = 0.0, 1.0

    @staticmethod
    def from_moments(mean: Any, sd: Any) -> tuple[Any, ...]:
        total = mean * (1 - mean) / sd**2 - 1
        return mean * total, (1 - mean) * total

    @staticmethod
    def largest_sd(mean: float) -> float:
        return math.sqrt(mean * (1 - mean))

    @property
    def mean(self) -> float:
        return self.alpha / (self.alpha + self.beta)

    @property
    def variance(self) -> float:
        total = self.alpha + self.beta
        return self.mean * (self.beta / total) / (total + 1)

    def _log_base(self, x: Array) -> Array:
        constant = log_beta(self.alpha, self.beta)
        return np.asarray(log_power(x, self.alpha - 1) + log_power(1 - x, self.beta - 1) - constant)

    def cdf(self, x: Any) -> Array:
        return np.asarray(special().betainc(self.alpha, self.beta, np.clip(x, 0, 1)))

    def sf(self, x: Any) -> Array:
        return np.asarray(special().betaincc(self.alpha, self.beta, np.clip(x, 0, 1)))

    def quantile(self, p: Any) -> Array:
        return self.checked_quantile(p, special().betaincinv(self.alpha, self.beta, p))

    def lower_partial_moment(self, guess: float) -> float:
        weighted = Beta(self.alpha + 1, self.beta)
        return float(guess * self.cdf(guess) - self.mean * weighted.cdf(guess))

    def log_mgf(self, t: float) -> float:
        # Kummer's transformation keeps every term of the series positive.
        shape = self.alpha if t > 0 else self.beta
        series = special().hyp1f1(shape, self.alpha + self.beta, abs(t))
        return min(t, 0) + math.log(series) if 0 < series < math.inf else numerical_log_mgf(self, t)

    @cached_property
    def mode(self) -> Mode:
        alpha, beta = self.alpha, self.beta
        if alpha > 1 and beta > 1:
            return Mode((alpha - 1) / (alpha + beta - 2))
        if alpha == beta == 1:
            return Mode(0.5, unique=False)
        return Mode(float(alpha > beta), unique=max(alpha, beta) >= 1, on_boundary=True)


class Uniform(Family):
    name = "uniform"
    parameters = (
        Parameter("from", Domain.REAL, attribute="low"),
        Parameter("to", Domain.REAL, attribute="high", above="from"),
    )

    def __init__(self, low: float, high: float) -> None:
        self.low, self.high, self.width = low, high, high - low

    @property
    def mean(self) -> float:
        return self.low + self.width / 2

    @property
    def variance(self) -> float:
        return self.width**2 / 12

    def _log_base(self, x: Array) -> Array:
        return np.full_like(x, -math.log(self.width))

    def cdf(self, x: Any) -> Array:
        return np.asarray((np.clip(x, self.low, self.high) - self.low) / self.width)

    def sf(self, x: Any) -> Array:
        return np.asarray((self.high - np.clip(x, self.low, self.high)) / self.width)

    def quantile(self, p: Any) -> Array:
        return np.asarray(self.low + self.width * np.asarray(p))

    def lower_partial_moment(self, guess: float) -> float:
        return float(self.width * self.cdf(guess) ** 2 / 2 + max(guess - self.high, 0))

    def log_mgf(self, t: float) -> float:
        reach = abs(t) * self.width
        return max(t * self.low, t * self.high) + math.log(-math.expm1(-reach) / reach)

    @cached_property
    def mode(self) -> Mode:
        return Mode(self.mean, unique=False)

    def likeliest_centre(self, radius: float) -> float:
        return self.mean


class Lognormal(Family):
    name = "lognormal"
    parameters = Parameter("meanlog", Domain.LOG), Parameter("sdlog")
    moments = _MOMENTS
    low = 0.0

    def __init__(self, meanlog: float, sdlog: float) -> None:
        self.meanlog, self.sdlog, self.log = meanlog, sdlog, Normal(meanlog, sdlog)

    @staticmethod
    def from_moments(mean: Any, sd: Any) -> tuple[Any, ...]:
        variance = np.logaddexp(0, 2 * np.log(sd / mean))  # log(1 + (sd / mean)^2)
        return np.log(mean) - variance / 2, np.sqrt(variance)

    @property
    def mean(self) -> float:
        return float(_exp(self.log.log_mgf(1)))

    @property
    def variance(self) -> float:
        return float(_exp(self.log.log_mgf(2))) * -math.expm1(-self.log.variance)

    def _log_base(self, x: Array) -> Array:
        return np.where(x > 0, self.log.log_density(np.log(x)) - np.log(x), -np.inf)

    def landmarks(self) -> Array:
        return _exp(self.log.landmarks())

    def cdf(self, x: Any) -> Array:
        return self.log.cdf(_log(x))

    def sf(self, x: Any) -> Array:
        return self.log.sf(_log(x))

    def quantile(self, p: Any) -> Array:
        return _exp(self.log.quantile(p))

    def from_normal(self, z: Array) -> Array:
        return _exp(self.log.from_normal(z))

    def lower_partial_moment(self, guess: float) -> float:
        weighted = Lognormal(self.log.centre + self.log.variance, self.log.scale)
        return float(guess * self.cdf(guess) - self.mean * weighted.cdf(guess))

    def log_mgf(self, t: float) -> float:
        return math.inf if t > 0 else numerical_log_mgf(self, t)

    @cached_property
    def mode(self) -> Mode:
        return Mode(float(_exp(self.log.centre - self.log.variance)))


def _exp(x: Any) -> Array:
    with np.errstate(over="ignore"):
        return np.asarray(np.exp(x))


def _log(x: Any) -> Array:
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(np.maximum(x, 0)))
