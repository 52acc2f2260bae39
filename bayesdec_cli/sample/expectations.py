"""The expectation of a formula of independent unknowns: exact as far as may be, else simulated."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.effort import Effort, effort
from bayesdec_cli.core.formula import Formula
from bayesdec_cli.core.roots import first_true, peaks
from bayesdec_cli.distributions.distribution import Distribution
from bayesdec_cli.distributions.points import Points
from bayesdec_cli.distributions.quadrature import expectation
from bayesdec_cli.sample import existence
from bayesdec_cli.sample.corners import corners, singular_parts
from bayesdec_cli.sample.existence import NEGLIGIBLE, UndefinedError, defined
from bayesdec_cli.sample.importance import adapt, survey
from bayesdec_cli.sample.quasirandom import REPLICATES
from bayesdec_cli.sample.surveyed import surveyed
from bayesdec_cli.sample.unknowns import Beliefs, Unknowns, average

Pairs = tuple[tuple[str, Distribution | Points], ...]


class Expectation(NamedTuple):
    """Its estimate in each replicate. They are all alike if it is exact."""

    replicates: Array
    least_error: float  # what their scatter cannot show; 0 only if it is exact
    magnitude: float  # of the terms that were summed

    @property
    def mean(self) -> float:
        return float(self.replicates.mean() if self.least_error else self.replicates[0])


def expect(formula: Formula, beliefs: Beliefs) -> Expectation:
    """Every name in the formula is one of the unknowns. Raises `UndefinedError`."""
    simpler = conditional_mean(formula, beliefs)
    terms = simpler.terms()
    constants = [float(term.array({})) for term in terms if not term.names]
    total, magnitude = sum(constants), sum(map(abs, constants))
    defined(np.array([total]), np.ones(1), {})
    if not simpler.names:
        return Expectation(np.full(REPLICATES, total), 0.0, magnitude)
    rest = _joined("+", [term for term in terms if term.names])
    pairs = _pairs(rest, beliefs)
    if effort.get() is Effort.SURVEY and (found := surveyed(rest, dict(pairs))):
        mean, error = found
        return Expectation(np.full(REPLICATES, total + mean), error, magnitude + abs(mean))
    replicates, error, size = _simulate(rest, pairs, effort.get() is Effort.FULL)
    return Expectation(replicates + total, error, magnitude + size)


def conditional_mean(formula: Formula, beliefs: Beliefs, known: Collection[str] = ()) -> Formula:
    """A formula with the same expectation given the `known`, and as few other unknowns as can be.

    If it has no others, it is the conditional mean itself. Raises `UndefinedError`.
    """
    try:
        return _integrate_out(formula, beliefs, {*known})
    except UndefinedError:
        if len(formula.names) == 1:
            raise
        return formula  # Terms that have no expectation may have a sum that does.


def _integrate_out(formula: Formula, beliefs: Beliefs, known: set[str]) -> Formula:
    others = [name for name in formula.names if name not in known]
    if all(formula.degree({name: 1}) <= 1 for name in others):
        # Linear in each of some independent unknowns, so it is the value at their means.
        means = {name: beliefs[name].mean for name in others}
        if heavy := [name for name, mean in means.items() if not math.isfinite(mean)]:
            raise UndefinedError(f"it grows faster than the density of {heavy[0]} falls away")
        return formula.substitute(means)
    if len(formula.names) == 1 and formula.degree({others[0]: 1}) == 2:
        # A quadratic depends on the mean and the variance alone, so two points can stand for all.
        belief = beliefs[others[0]]
        if isinstance(belief, Distribution) and math.isfinite(belief.high - belief.low):
            points = belief.mean + math.sqrt(belief.variance) * np.array([-1, 1])
            halves = formula.array({others[0]: points}) / 2
            return Formula.of("+", *halves.tolist())
    if others == formula.names and (parts := _exactly(formula, _pairs(formula, beliefs))):
        return Formula.of("-", *parts)
    if formula.symbol == "negate":
        return Formula.of("negate", _integrate_out(formula.operands[0], beliefs, known))
    for symbol, split in (("+", _like_terms), ("*", _independent_factors)):
        if len(groups := split(formula, known)) > 1:
            return _joined(symbol, [_integrate_out(each, beliefs, known) for each in groups])
    return formula


def _like_terms(formula: Formula, known: set[str]) -> list[Formula]:
    """Its terms, with those of one and the same unknown kept together, since they may cancel."""
    groups: dict[object, list[Formula]] = {}
    for index, term in enumerate(formula.terms()):
        alone = len(term.names) == 1 and term.names[0] not in known
        groups.setdefault(term.names[0] if alone else index, []).append(term)
    return [_joined("+", terms) for terms in groups.values()]


def _independent_factors(formula: Formula, known: set[str]) -> list[Formula]:
    groups: list[Formula] = []
    for factor in formula.factors():
        linked = [each for each in groups if {*each.names} & {*factor.names} - known]
        groups = [each for each in groups if each not in linked]
        groups.append(_joined("*", [*linked, factor]))
    return groups


def _joined(symbol: str, parts: Sequence[Formula]) -> Formula:
    return reduce(lambda left, right: Formula.of(symbol, left, right), parts)


def _pairs(formula: Formula, beliefs: Beliefs) -> Pairs:
    """The formula's unknowns in the file's order, as a key for what sensitivity reuses."""
    return tuple((name, belief) for name, belief in beliefs.items() if name in formula.names)


@lru_cache(maxsize=256)
def _exactly(formula: Formula, beliefs: Pairs) -> tuple[float, float] | None:
    """The positive and the negative part, by a sum over counts or an integral over one unknown."""
    unknowns = Unknowns(dict(beliefs))
    if every := unknowns.every_combination():
        assert every.weights is not None
        values = formula.array(every.columns)
        terms = defined(values, every.weights, every.columns) * every.weights
        # Where the last counts that floats can hold still matter, there may be no limit at all.
        held = abs(values) < limits.LOSS
        last = held & (every.weights <= 1e3 * every.weights[held].min())
        whole = held.sum() >= math.prod(_support_size(belief) for _, belief in beliefs)
        if not whole and abs(terms[last]).sum() > NEGLIGIBLE * abs(terms).sum():
            return None
        return float(terms[terms > 0].sum()), float(-terms[terms < 0].sum())
    (name, belief), *others = beliefs
    if others or not isinstance(belief, Distribution) or belief.discrete:
        return None
    existence.require_expectation(formula, unknowns)

    def of(part: Formula) -> Callable[[Array], Array]:
        return lambda x: part.array({name: x})

    grid = belief.grid()
    middles = (grid[:-1] / 2 + grid[1:] / 2).clip(max=np.nextafter(belief.high, -np.inf))
    if not np.isfinite(values := of(formula)(middles)).all():
        missing = np.where(np.isfinite(values), 0, np.nan)
        defined(missing, belief.between(grid[:-1], grid[1:]), {name: middles})
    found = (
        (_zero_of_line if part.degree({name: 1}) <= 1 else landmarks)(of(part), grid)
        for part in singular_parts(formula)
    )
    knots = np.concatenate([[], *found])
    parts = (w * np.array(expectation(each, of(formula), knots)) for w, each in belief.components)
    positive, negative = np.sum(list(parts), axis=0)
    return float(positive), float(negative)


def _support_size(belief: Distribution | Points) -> float:
    if isinstance(belief, Distribution):
        size = belief.high + 1 if belief.counted else len(belief.listed)
        return size if belief.variance else 1
    return len(belief.values)


def _zero_of_line(line: Callable[[Array], Array], grid: Array) -> Array:
    heights = line(grid)
    at = np.flatnonzero(np.diff(heights > 0))
    return np.asarray(
        grid[at] + np.diff(grid)[at] * (heights[at] / (heights[at] - heights[at + 1]))
    )


def landmarks(function: Callable[[Array], Array], grid: Array) -> Array:
    """Its zeros, and the turning points between which a pair of zeros could hide."""

    def nearness(x: Array) -> Array:
        return np.asarray(np.nan_to_num(-abs(function(x)), nan=-np.inf))

    turns = peaks(nearness, grid)
    turns = turns[(grid[0] < turns) & (turns < grid[-1])]
    # A window that is entered from one side only may still have a far side close by.
    beside = turns[:, None] + abs(turns[:, None]) * np.outer([-1, 1], 0.25 ** np.arange(26)).ravel()
    grid = np.union1d(grid, np.append(turns, beside).clip(grid[0], grid[-1]))
    positive = function(grid) > 0
    at = np.flatnonzero(np.diff(positive))
    low, high, after = grid[at], grid[at + 1], positive[at + 1]
    zeros = first_true(lambda x: (function(x) > 0) == after, low, high, whole=False)
    return np.union1d(turns, zeros)


def _rounding_near_one(
    formula: Formula, name: str, belief: Distribution | Points, usual: Mapping[str, Array]
) -> float:
    """About what is lost where a probability is nearer to 1 than floats can tell."""
    if not isinstance(belief, Distribution) or belief.high != 1 or belief.discrete:
        return 0.0
    far, near = 1 - 2.0**-23, 1 - 2.0**-53
    with np.errstate(invalid="ignore"):
        change = abs(formula.array({**usual, name: near}) - formula.array({**usual, name: far}))
    return float(belief.sf(near) * np.nan_to_num(change, posinf=0).mean())


@lru_cache(maxsize=256)
def _simulate(formula: Formula, beliefs: Pairs, _in_full: bool) -> Expectation:
    """The last argument keeps a rough result from being reused as a full one."""
    unknowns = Unknowns(dict(beliefs))
    function = unknowns.function(formula)
    points, weights = survey(unknowns.dimension)
    values = defined(function(points), weights, unknowns.values(points))
    near_poles = existence.require_expectation(formula, unknowns)
    centre = float(Points(values, weights).quantile(0.5))

    def size(z: Array) -> Array:
        return np.asarray(np.nan_to_num(abs(function(z) - centre), posinf=0))

    def figures(z: Array, weights: Array) -> Array:
        columns = unknowns.values(z)
        return defined(formula.array(columns), weights, columns)[None]

    existence.require_light_tails(formula, unknowns, float(abs(values) @ weights) or 1.0)
    sides = corners(formula)
    margins = [*(side.margin for side in sides), *near_poles]
    sampler = adapt(size, list(map(unknowns.event, margins)), unknowns.dimension)
    found = average(figures, sampler, centre, formula.procedures)
    usual = unknowns.values(points[:, :256])
    missed = zip(sides, sampler.missed, strict=False)
    unseen = [p * side.jump(formula, usual) for side, p in missed if p]
    unseen += [_rounding_near_one(formula, name, belief, usual) for name, belief in beliefs]
    magnitude = abs(centre) + abs(float(found.mean[0]) - centre)
    error = math.hypot(found.least_error[0], *unseen, 4 * math.ulp(magnitude))
    return Expectation(found.replicates[0], error, magnitude)
