"""The distribution of a formula that only rises, or only falls, with one continuous unknown."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.formula import Formula
from bayesdec_cli.core.roots import first_true
from bayesdec_cli.distributions.distribution import TINY, Distribution
from bayesdec_cli.distributions.families import Beta, Gamma
from bayesdec_cli.sample.unknowns import Beliefs

_SMOOTH = {None, "+", "-", "*", "/", "^", "negate", "exp", "log", "sqrt"}
_LONG_RUN = 2.0**200  # over which a line's slope is not lost in rounding its intercept
_LARGEST_SHAPE = 1e8  # beyond which a density has too few digits to integrate
_BULK = 3  # standard deviations, roughly
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(8)


class Monotone(NamedTuple):
    belief: Distribution
    inverse: Callable[[Array], Array]
    rises: bool
    knots: Array  # values of the formula that span its distribution and show its shape
    size: float  # of its values in the bulk

    def tails(self, values: Array) -> Array:
        """The chances that the formula is below and above each value, along a new first axis."""
        with np.errstate(over="ignore"):
            found = _tails(self.belief, self.inverse(values).clip(-1 / TINY, 1 / TINY))
        return found if self.rises else found[::-1]


def monotone(formula: Formula, beliefs: Beliefs) -> Monotone | None:
    """None unless it is sure to be such a formula."""
    name, *others = formula.names
    belief, linear = beliefs[name], formula.degree({name: 1}) <= 1
    if others or not isinstance(belief, Distribution) or belief.discrete:
        return None
    # A chain of these operations on one mention of the unknown can hide no bump between points.
    chain = formula.steps.count(name) == 1 and all(
        part.symbol in _SMOOTH for part in formula.parts() if part.names
    )
    if not (linear or chain):
        return None

    def function(x: Array | float) -> Array:
        return formula.array({name: x})

    x, scores = _landmarks(belief)
    values = function(x)
    held = ~(abs(values) >= limits.LOSS)
    x, scores, values = x[held], scores[held], values[held]
    if len(x) < 2 or not abs(values[-1] - values[0]) > 0:
        return None
    sign = np.sign(values[-1] - values[0])
    if not (linear or (sign * np.diff(values) >= 0).all()):
        return None

    def inverse(t: Array) -> Array:
        if linear:
            return np.asarray((t - function(0.0)) / slope(formula, name))
        after = np.searchsorted(sign * values, sign * t).clip(1, len(x) - 1)
        low, high = x[after - 1], x[after]
        return first_true(lambda at: sign * function(at) >= sign * t, low, high, whole=False)

    breaks = values[np.isin(x, belief.breaks)]
    knots = np.concatenate([_rounded(np.unique(values)), breaks])
    size = abs(values[abs(scores) <= max(_BULK, abs(scores).min())]).max()
    return Monotone(belief, inverse, bool(sign > 0), knots, float(size))


def slope(line: Formula, name: str) -> float:
    """The coefficient of a name in a linear formula."""
    zeros = dict.fromkeys(line.names, 0.0)
    return float(line.array(zeros | {name: _LONG_RUN}) - line.array(zeros)) / _LONG_RUN


def _landmarks(belief: Distribution) -> tuple[Array, Array]:
    """Points about a standard deviation apart, as far as floats reach, and rough normal scores."""
    x = belief.grid()
    below, above = np.sqrt(-2 * np.log(_tails(belief, x).clip(TINY, 1)))
    scores = above - below
    steps = np.diff(np.trunc(scores)) != 0
    kept = np.append(steps, False) | np.append(False, steps) | np.isin(x, belief.breaks)
    return x[kept], scores[kept]


def _rounded(knots: Array) -> Array:
    """The inner ones move by less than their spacing, so that like distributions share knots."""
    gaps = np.diff(knots)
    unit = 2 ** np.floor(np.log2(np.minimum(gaps[:-1], gaps[1:])))
    return np.append(np.round(knots[1:-1] / unit) * unit, knots[[0, -1]])


def _tails(belief: Distribution, x: Array) -> Array:
    """The cdf and the sf, at points that are close together wherever either matters.

    A beta's or a gamma's are running integrals of its density, unless a pole is too sharp for
    that. They take far less time than scipy takes to import.
    """
    if isinstance(belief, Beta):
        tame = belief.alpha >= 0.5 and 1 <= belief.beta <= _LARGEST_SHAPE - belief.alpha
    else:
        tame = isinstance(belief, Gamma) and 0.5 <= belief.shape <= _LARGEST_SHAPE
    if not tame:
        return np.array([belief.cdf(x), belief.sf(x)]).clip(0, 1)
    x = x.clip(belief.low, belief.high)
    knots = np.union1d(x, belief.grid())
    half = np.diff(knots) / 2
    with np.errstate(over="ignore", under="ignore"):
        density = np.exp(belief.log_density(knots[:-1, None] + half[:, None] * (1 + _NODES)))
    masses = density @ _WEIGHTS * half
    below, above = np.append(0, masses.cumsum()), np.append(masses[::-1].cumsum()[::-1], 0)
    return np.array([below / below[-1], above / above[0]])[:, np.searchsorted(knots, x)]
