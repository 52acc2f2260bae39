"""Quantile functions whose parameters differ from point to point, as operations in a formula.

Each takes a standard normal z in place of a probability, and so keeps its digits in both tails.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.formula import Procedure
from bayesdec_cli.distributions.distribution import LARGEST_COUNT
from bayesdec_cli.distributions.family import special
from bayesdec_cli.distributions.normal_scores import FURTHEST


class Quantile(Procedure):
    """Its text is a family's name, and its operands are z and then the parameters."""

    __slots__ = ()

    def __call__(self, *operands: Array) -> Array:
        rows = np.array(np.broadcast_arrays(*operands), dtype=float)
        return _quantiles(str(self), rows.tobytes(), len(rows)).reshape(rows.shape[1:]).copy()


@lru_cache(maxsize=16)
def _quantiles(family: str, operands: bytes, count: int) -> Array:
    """Kept, since an unknown often stands several times in the formulas for the same points."""
    rows = np.frombuffer(operands).reshape(count, -1)
    found, finite = np.full(rows.shape[1], np.nan), np.isfinite(rows).all(axis=0)
    z, *parameters = rows[:, finite]
    found[finite] = _FUNCTIONS[family](z.clip(-FURTHEST, FURTHEST), *parameters)
    return found


def _tail(z: Array) -> Array:
    return np.asarray(special().ndtr(-abs(z)))


def _by_tail(
    z: Array, lower: Callable[..., Array], upper: Callable[..., Array], *x: Array
) -> Array:
    """`lower(*x)` where z is below 0, and `upper(*x)` elsewhere."""
    found = np.empty(len(z))
    for function, at in ((lower, z < 0), (upper, z >= 0)):
        found[at] = function(*(each[at] for each in x))
    return found


def _gamma(z: Array, shape: Array) -> Array:
    return _by_tail(z, special().gammaincinv, special().gammainccinv, shape, _tail(z))


def _beta(z: Array, alpha: Array, beta: Array) -> Array:
    return _by_tail(z, special().betaincinv, special().betainccinv, alpha, beta, _tail(z))


def _student_t(z: Array, df: Array) -> Array:
    return np.asarray(np.copysign(special().stdtrit(df, _tail(z)), z))


def _triangular(z: Array, mode: Array) -> Array:
    """From 0 to 1."""
    below, above = special().ndtr(z), special().ndtr(-z)
    rising, falling = np.sqrt(below * mode), 1 - np.sqrt(above * (1 - mode))
    return np.asarray(np.where(below < mode, rising, falling))


def _shifted_lognormal(z: Array, below: Array, above: Array) -> Array:
    """It is -`below`, 0 and `above` where z is -1, 0 and 1."""
    skew = np.log(above / below)
    return np.asarray(above * z * special().exprel(skew * z) / special().exprel(skew))


def _poisson(z: Array, mean: Array) -> Array:
    guess = _cornish_fisher(z, mean, mean, 1.0)
    return _count(z, guess, special().pdtr, special().pdtrc, mean)


def _binomial(z: Array, trials: Array, p: Array) -> Array:
    def cdf(k: Array, n: Array, p: Array) -> Array:
        return np.where(k < n, special().betainc(n - k, k + 1, 1 - p), 1.0)

    def sf(k: Array, n: Array, p: Array) -> Array:
        return np.where(k < n, special().betainc(k + 1, n - k, p), 0.0)

    guess = _cornish_fisher(z, trials * p, trials * p * (1 - p), 1 - 2 * p)
    return _count(z, np.minimum(guess, trials), cdf, sf, trials, p)


def _negative_binomial(z: Array, mean: Array, size: Array) -> Array:
    def cdf(k: Array, mean: Array, size: Array) -> Array:
        return np.asarray(special().betainc(size, k + 1, size / (size + mean)))

    def sf(k: Array, mean: Array, size: Array) -> Array:
        return np.asarray(special().betainc(k + 1, size, mean / (size + mean)))

    guess = _cornish_fisher(z, mean, mean + mean**2 / size, 1 + 2 * mean / size)
    return _count(z, guess, cdf, sf, mean, size)


def _cornish_fisher(z: Array, mean: Array, variance: Array, skew: Array | float) -> Array:
    """A first guess at a count. `skew` is the third central moment over the variance."""
    return np.asarray(np.round(mean + np.sqrt(variance) * z + skew * (z * z - 1) / 6).clip(min=0))


def _count(
    z: Array, guess: Array, cdf: Callable[..., Array], sf: Callable[..., Array], *parameters: Array
) -> Array:
    """The least count whose cdf reaches that of z: by doubling steps from a guess, then halving."""
    tail, count, step = _tail(z), guess.copy(), 1.0
    short, enough = np.full(len(z), -1.0), np.full(len(z), np.inf)
    at = np.flatnonzero(guess < LARGEST_COUNT)
    while len(at):
        chance = _by_tail(z[at], cdf, sf, count[at], *(each[at] for each in parameters))
        reached = np.where(z[at] < 0, chance >= tail[at], chance <= tail[at])
        enough[at[reached]], short[at[~reached]] = count[at[reached]], count[at[~reached]]
        middle = np.floor((short[at] + enough[at]) / 2)
        up, down = np.minimum(short[at] + step, middle), np.maximum(enough[at] - step, middle)
        settled = enough[at] - short[at] <= 1
        count[at] = np.where(settled, enough[at], np.where(reached, down, up))
        count[at[np.isnan(chance)]] = np.nan
        at, step = at[~settled & (count[at] < LARGEST_COUNT)], 2 * step
    return count


_FUNCTIONS: dict[str, Callable[..., Array]] = {
    "gamma": _gamma,
    "beta": _beta,
    "student-t": _student_t,
    "triangular": _triangular,
    "percentiles": _shifted_lognormal,
    "poisson": _poisson,
    "binomial": _binomial,
    "negative-binomial": _negative_binomial,
}
