"""The belief about a formula of independent unknowns."""

import math
from functools import cached_property, lru_cache

import numpy as np

from bayesdec_cli.core.effort import Effort, effort
from bayesdec_cli.core.formula import Formula
from bayesdec_cli.distributions.points import Points
from bayesdec_cli.sample.draws import Draws
from bayesdec_cli.sample.existence import UndefinedError, defined
from bayesdec_cli.sample.expectations import Pairs, expect
from bayesdec_cli.sample.importance import BLOCK
from bayesdec_cli.sample.quasirandom import normal_points
from bayesdec_cli.sample.unknowns import Beliefs, Unknowns

_POINTS, _ROUGH_POINTS = 1 << 20, 1 << 17
_RAREST_REPEAT = 1e-2  # a formula is discrete if less than this share of its values come just once


class Marginal(Points):
    """Its shape is that of a sample. Its moments are not, since they may rest on rare events.

    One that does not exist is NaN.
    """

    def __init__(self, sample: Points, formula: Formula, beliefs: Beliefs) -> None:
        super().__init__(sample.values, sample.weights, discrete=sample.discrete)
        self.formula, self.beliefs = formula, beliefs

    def _expect(self, formula: Formula) -> float:
        try:
            return expect(formula, self.beliefs).mean
        except UndefinedError:
            return math.nan

    @cached_property
    def mean(self) -> float:
        return self._expect(self.formula)

    @cached_property
    def variance(self) -> float:
        if math.isnan(self.mean):
            return math.nan
        return self._expect(Formula.of("^", Formula.of("-", self.formula, self.mean), 2.0))

    @property
    def sd(self) -> float:
        return math.sqrt(self.variance)

    def lower_partial_moment(self, guess: float) -> float:
        return self._expect(Formula.of("max", Formula.of("-", guess, self.formula), 0.0))

    def log_mgf(self, t: float) -> float:
        near = super().log_mgf(t)  # measured from which, nothing overflows
        exponent = Formula.of("-", Formula.of("*", t, self.formula), near)
        return near + math.log(self._expect(Formula.of("exp", exponent)))


def marginal(formula: Formula, beliefs: Beliefs) -> Marginal:
    """Raises `UndefinedError` if the formula may have no value."""
    size = _POINTS if effort.get() is Effort.FULL else _ROUGH_POINTS
    return _marginal(formula, tuple((name, beliefs[name]) for name in formula.names), size)


@lru_cache(maxsize=8)
def _marginal(formula: Formula, beliefs: Pairs, size: int) -> Marginal:
    unknowns = Unknowns(dict(beliefs))
    if every := unknowns.every_combination():
        blocks = iter([every])
    else:
        starts = range(0, size, BLOCK)
        scores = (normal_points(at, at + BLOCK, unknowns.dimension, 0) for at in starts)
        blocks = (Draws(unknowns.values(z), np.full(BLOCK, 1 / size)) for z in scores)
    found = []
    for columns, weights, *_ in blocks:
        assert weights is not None
        found.append(defined(formula.array(columns) + 0 * weights, weights, columns))
    values, counts = np.unique(sample := np.concatenate(found), return_counts=True)
    if every:
        counts = np.bincount(np.searchsorted(values, sample), every.weights)
    elif (counts == 1).sum() > _RAREST_REPEAT * size and (values % 1).any():
        return Marginal(Points(np.repeat(values, counts)), formula, unknowns.beliefs)
    return Marginal(Points(values, counts / counts.sum(), discrete=True), formula, unknowns.beliefs)
