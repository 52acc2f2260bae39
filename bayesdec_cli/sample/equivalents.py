"""The certain equivalent of a formula of independent unknowns."""

import math
from collections.abc import Callable
from functools import reduce

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.attitude import Attitude, Exponential, UtilityFunction
from bayesdec_cli.core.formula import Formula
from bayesdec_cli.core.roots import peaks
from bayesdec_cli.distributions.distribution import LARGEST_COUNT, Distribution
from bayesdec_cli.sample.corners import singular_parts
from bayesdec_cli.sample.existence import UndefinedError, defined
from bayesdec_cli.sample.expectations import Expectation, expect, landmarks
from bayesdec_cli.sample.importance import BLOCK
from bayesdec_cli.sample.quasirandom import REPLICATES, normal_points
from bayesdec_cli.sample.subsets import Function
from bayesdec_cli.sample.unknowns import Beliefs, Unknowns

_NO_WEIGHT = 60  # in the log: this far below its peak, an integrand adds nothing
_MOST_COUNTS = 4_000_000
_FAR = 10 ** np.arange(0, 140, 0.25)  # widths of a belief, out to where a loss is still a number
_AROUND = np.outer([-1, 1], 0.7 ** np.arange(100)).ravel()
_LEAST_LOG = -600  # of a probability that floats hold with room to spare
_AT_AN_END = 1e-11  # relative
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(12)


def certain_equivalent(attitude: Attitude, loss: Formula, beliefs: Beliefs) -> Expectation:
    """With its error carried over from that of the expected utility. Raises `UndefinedError`."""
    beliefs = {name: belief for name, belief in beliefs.items() if name in loss.names}
    if not beliefs:
        sure = expect(loss, beliefs)
        attitude.check(sure.replicates)
        return sure
    if isinstance(attitude, UtilityFunction):
        return _by_expected_utility(attitude, loss, beliefs)
    assert isinstance(attitude, Exponential)
    if len(parts := _independent_terms(loss)) == 1:
        return _exponential(attitude, loss, beliefs)
    # By the delta property, the certain equivalents of independent gambles add up.
    replicates, errors, sizes = zip(
        *(certain_equivalent(attitude, part, beliefs) for part in parts), strict=True
    )
    return Expectation(np.sum(replicates, axis=0), math.hypot(*errors), sum(sizes))


def _independent_terms(formula: Formula) -> list[Formula]:
    groups: list[Formula] = []
    for term in _terms(formula):
        linked = [each for each in groups if {*each.names} & {*term.names}]
        groups = [each for each in groups if each not in linked]
        groups.append(reduce(lambda left, right: Formula.of("+", left, right), linked, term))
    return groups


def _terms(formula: Formula) -> list[Formula]:
    """As `Formula.terms`, but with signs and constant factors taken inside brackets."""
    found = []
    for term in formula.terms():
        symbol, operands = term.symbol or "", term.operands
        varying = [index for index, operand in enumerate(operands) if operand.names]
        if (symbol in ("negate", "*") and len(varying) == 1) or (symbol == "/" and varying == [0]):
            before, after = operands[: varying[0]], operands[varying[0] + 1 :]
            found += [
                Formula.of(symbol, *before, each, *after) for each in _terms(operands[varying[0]])
            ]
        else:
            found.append(term)
    return found


def _usual_losses(loss: Formula, beliefs: Beliefs) -> Array:
    unknowns = Unknowns(beliefs)
    columns = unknowns.values(normal_points(0, BLOCK, unknowns.dimension, 0))
    return defined(loss.array(columns), np.full(BLOCK, 1 / BLOCK), columns)


def _by_expected_utility(attitude: UtilityFunction, loss: Formula, beliefs: Beliefs) -> Expectation:
    usual = _usual_losses(loss, beliefs)
    attitude.check(usual)
    found = expect(attitude.disutility_of(loss), beliefs)
    least, most, step = usual.min(), usual.max(), np.ptp(usual) or abs(usual[0]) or 1.0
    # A rare event can put the answer beyond all the usual losses.
    while attitude.disutility(most) < found.mean and math.isfinite(step := 2 * step):
        most += step
    while attitude.disutility(least) > found.mean and math.isfinite(step := 2 * step):
        least -= step
    return _carried_over(found, lambda mean: float(attitude.inverse(np.array(mean), least, most)))


def _exponential(attitude: Exponential, loss: Formula, beliefs: Beliefs) -> Expectation:
    (name, belief), *others = beliefs.items()
    if not others and isinstance(belief, Distribution):
        return _exact(_over_one(attitude, loss, name, belief))
    endless = any(
        isinstance(each, Distribution) and each.high == np.inf for each in beliefs.values()
    )
    if not endless and (every := Unknowns(beliefs).every_combination()):
        assert every.weights is not None
        losses = defined(loss.array(every.columns), every.weights, every.columns)
        return _exact(float(attitude.certain_equivalent(every.weights, losses)))
    # Measured from near the answer, the expected utility neither overflows nor vanishes.
    near = float(attitude.certain_equivalent(np.ones(BLOCK), _usual_losses(loss, beliefs)))
    exponent = Formula.of("/", Formula.of("-", loss, near), attitude.tolerance)
    try:
        found = expect(Formula.of("expm1", exponent), beliefs)
    except UndefinedError:
        expect(loss, beliefs)  # which may have a fault of its own to tell of
        raise UndefinedError(
            "with this risk tolerance it is infinite, or rests on outcomes too rare to simulate; "
            "bound the formula with min or max, or raise the tolerance"
        ) from None
    return _carried_over(found, lambda mean: near + attitude.tolerance * math.log1p(mean))


def _exact(value: float) -> Expectation:
    return Expectation(np.full(REPLICATES, value), 0.0, abs(value))


def _carried_over(found: Expectation, inverse: Callable[[float], float]) -> Expectation:
    """By the delta method."""
    value = inverse(found.mean)
    if not (error := found.least_error):
        return _exact(value)
    slope = (inverse(found.mean + error) - value) / error
    replicates = value + slope * (found.replicates - found.mean)
    return Expectation(replicates, max(abs(slope) * error, math.ulp(value)), abs(value))


def _over_one(attitude: Exponential, loss: Formula, name: str, belief: Distribution) -> float:
    """In logarithms, since a small tolerance moves the weight to where the density underflows."""

    def of(part: Formula) -> Function:
        return lambda x: part.array({name: x})

    def log_integrand(x: Array) -> Array:
        x = np.where(np.isin(x, belief.listed), x, np.round(x)) if belief.discrete else x
        with np.errstate(all="ignore"):
            found = of(loss)(x) / attitude.tolerance + belief.log_density(x)
        return np.where(np.isfinite(found), found, -np.inf)

    corners = [landmarks(of(part), belief.grid()) for part in singular_parts(loss)]
    knots = np.unique(np.concatenate([_knots(name, belief, log_integrand), *corners]))
    if belief.discrete:
        counts = _counts(belief, knots, log_integrand) if belief.counted else np.empty(0)
        log_weights = belief.log_density(x := np.union1d(counts, belief.listed))
    else:
        x, log_weights = _nodes(belief, knots)
    losses = of(loss)(x)
    defined(losses, np.exp(log_weights), {name: x})
    heights = log_integrand(x)
    kept = np.isfinite(losses) & (log_weights > -np.inf)
    kept &= (log_weights > _LEAST_LOG) | (heights >= heights.max() + _LEAST_LOG)
    # Weight that is too small for a float is moved into the loss, which comes to the same.
    moved = np.minimum(log_weights[kept] - _LEAST_LOG, 0)
    weights = np.exp(np.maximum(log_weights[kept], _LEAST_LOG))
    return float(attitude.certain_equivalent(weights, losses[kept] + attitude.tolerance * moved))


def _knots(name: str, belief: Distribution, log_integrand: Function) -> Array:
    """Points that show the shape of the density, and crowd in on each peak of the integrand."""
    low, middle, high = belief.quantile([0.01, 0.5, 0.99])
    width = high - low or 1
    far = middle + np.outer([-1, 1], width * _FAR).ravel()
    grid = np.union1d(belief.grid(), far.clip(belief.low, belief.high))
    heights = log_integrand(grid)
    held = np.flatnonzero(heights > -np.inf)
    for end, edge in ((belief.low, held[:1]), (belief.high, held[-1:])):
        in_tail = belief.log_density(grid[edge]) < -_NO_WEIGHT
        if math.isinf(end) and (in_tail & (heights[edge] >= heights.max() - _NO_WEIGHT)).any():
            raise UndefinedError(
                f"with a risk tolerance it is infinite, since the density of {name} falls away too "
                "slowly; bound the formula with min or max"
            )
    tops = peaks(log_integrand, grid)
    tops = tops[log_integrand(tops) >= heights.max() - _NO_WEIGHT, None]
    around = tops + np.maximum(abs(tops), width) * _AROUND
    return np.union1d(grid, around.clip(grid[0], grid[-1]))


def _nodes(belief: Distribution, knots: Array) -> tuple[Array, Array]:
    """Gauss-Legendre points between the knots, and the log of the probability of each."""
    starts, stops = knots[:-1], knots[1:]
    half = (stops - starts)[:, None] / 2
    x = starts[:, None] + half * (1 + _NODES)
    with np.errstate(all="ignore"):
        logs = belief.log_density(x) + np.log(half * _WEIGHTS)
    # At an end the density may have a pole, too steep for floats, so the cdf speaks for it there.
    for end in filter(math.isfinite, (belief.low, belief.high)):
        gaps = np.minimum(abs(starts - end), abs(stops - end))
        cells = np.flatnonzero(gaps <= _AT_AN_END * abs(end))
        mass = belief.between(starts[cells], stops[cells])
        logs[cells[mass > 0]] = np.log(mass[mass > 0, None]) + np.log(_WEIGHTS / 2)
    return x.ravel(), np.where(np.isfinite(logs), logs, -np.inf).ravel()


def _counts(belief: Distribution, knots: Array, log_integrand: Function) -> Array:
    """Every count that is likely, or bears on the answer."""
    spans = []
    for heights in (log_integrand(knots), belief.log_density(np.round(knots))):
        held = np.flatnonzero(heights >= heights.max() - _NO_WEIGHT)
        low, high = np.round(knots[np.clip(held[[0, -1]] + [-1, 1], 0, len(knots) - 1)])
        if high - low > _MOST_COUNTS or high > LARGEST_COUNT:
            raise UndefinedError("with this risk tolerance it rests on too many counts to add up")
        spans.append(np.arange(low, high + 1))
    return np.union1d(*spans)
