"""The expectation of a formula, where that needs no simulation."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bayesdec_cli.errors import BayesdecError
from bayesdec_cli.model.arrays import Array
from bayesdec_cli.model.distribution import Distribution
from bayesdec_cli.model.formula import Formula
from bayesdec_cli.model.peaks import first_true
from bayesdec_cli.model.points import Points
from bayesdec_cli.solver.existence import heavy_tail, why_undefined


def direct_expectation(
    formula: Formula, beliefs: Mapping[str, Distribution | Points], sample: Mapping[str, Any]
) -> float:
    """NaN if it must be simulated. `beliefs` and `sample` go by the formula's own names."""
    beliefs = {name: beliefs[name] for name in formula.names if name in beliefs}
    if reason := why_undefined(formula, beliefs, sample):
        raise BayesdecError(f"does not exist: {reason}")
    # Two names may spell one unknown, as theta[1] and theta.1 do.
    spellings = (
        {name: 1 for name in beliefs if beliefs[name] is each} for each in beliefs.values()
    )
    if all(formula.degree(each) <= 1 for each in spellings):
        # Linear in each of some independent unknowns, so it is the value at their means.
        means = {name: np.float64(belief.mean) for name, belief in beliefs.items()}
        return float(formula.array({**sample, **means}))
    (name, belief), *others = beliefs.items()
    if not others and isinstance(belief, Distribution) and not belief.discrete:
        return sum(
            weight * _integral(formula, name, part, sample) for weight, part in belief.components
        )
    if heavy := heavy_tail(formula, beliefs, sample, power=1.5):
        raise BayesdecError(
            f"rests on values of {heavy} too rare to simulate; bound the formula with min or max, "
            f"or give {heavy} lighter tails"
        )
    return np.nan


def _integral(
    formula: Formula, name: str, belief: Distribution, values: Mapping[str, Any]
) -> float:
    from bayesdec_cli.model.quadrature import expectation

    def of(each: Formula, x: Array) -> Array:
        return np.broadcast_to(each.array({**values, name: x}), x.shape)

    def roots(each: Formula) -> Array:
        positive = of(each, grid) > 0
        at = np.flatnonzero(np.diff(positive))
        return first_true(
            lambda x: (of(each, x) > 0) == positive[at + 1], grid[at], grid[at + 1], whole=False
        )

    grid = belief.grid()
    corners = np.concatenate([[], *map(roots, formula.corners())])
    return expectation(belief, lambda x: of(formula, x), corners)
