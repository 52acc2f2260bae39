"""Risk attitude in a tree with uncertain numbers: the utility is of the total on each path."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.attitude import Attitude, Exponential, UtilityFunction
from bayesdec_cli.core.record import by_name
from bayesdec_cli.quantity.actions import Choice, wins
from bayesdec_cli.sample.draws import Draws, batches
from bayesdec_cli.tree.rollback import add
from bayesdec_cli.tree.strategies import Path, Strategy
from bayesdec_cli.tree.terms import Term, Uncertain, apply, formula_of

_SLOPE_STEP = 1e-6  # of the way from a certain equivalent to each of the extreme totals


def disutility(attitude: Attitude, loss: Term, near: float) -> Term:
    """It rises with the loss. An exponential is measured from `near`, so as not to overflow."""
    if isinstance(attitude, Exponential):
        return attitude.tolerance * apply("exp", (loss - near) / attitude.tolerance)
    assert isinstance(attitude, UtilityFunction)
    if not isinstance(loss, Uncertain):
        return float(attitude.disutility(np.array(loss)))
    return Uncertain(attitude.disutility_of(loss.formula))


def inverse(attitude: Attitude, mean: float, near: float, losses: Array) -> float:
    """The sure loss that has this mean disutility. `losses` are a sample of the uncertain one."""
    if isinstance(attitude, Exponential):
        return float(add(near, attitude.tolerance * float(np.log(mean / attitude.tolerance))))
    assert isinstance(attitude, UtilityFunction)
    attitude.check(losses)
    return float(attitude.inverse(np.array(mean), np.array(losses.min()), np.array(losses.max())))


def in_money(
    attitude: Attitude,
    strategies: Sequence[Strategy],
    reach: Mapping[Path, float],
    totals: Mapping[Path, float],
) -> list[Term]:
    """For each strategy, a term whose mean is its certain equivalent.

    It is the disutility, scaled to rise as the loss does just there. So its standard error is that
    of the certain equivalent too, by the delta method.
    """
    terms: list[Term] = []
    for strategy in strategies:
        ends = [end for end in strategy.ends if reach[end] > 0]
        losses = np.array([totals[end] for end in ends])
        sure = float(attitude.certain_equivalent(np.array([reach[end] for end in ends]), losses))
        level, slope = disutility(attitude, sure, sure), 1.0
        if isinstance(attitude, UtilityFunction):
            step = _SLOPE_STEP * (np.ptp(losses) or abs(sure) or 1.0)
            slope = float(np.diff(attitude.disutility(np.array([sure - step, sure])))[0] / step)
        excess = sum(e.probability * (disutility(attitude, e.total, sure) - level) for e in ends)
        terms.append(sure + excess / slope if isinstance(excess, Uncertain) else sure)
    return terms


def if_informed(
    attitude: Attitude, strategies: Sequence[Strategy], points: Draws, chosen: Choice
) -> dict[str, Any]:
    """Each strategy's chance of being best, and the highest price for knowing the unknowns."""
    weights = np.ones(points.size) if points.weights is None else points.weights

    def at_points(terms: Sequence[Term]) -> Array:
        """Shape (points, terms)."""
        return np.array([formula_of(t).array(points.columns) + 0 * weights for t in terms]).T

    ends = list(dict.fromkeys(end for strategy in strategies for end in strategy.ends))
    chances = at_points([end.probability for end in ends]).clip(min=0)
    totals = at_points([end.total for end in ends])
    columns = [list(map(ends.index, strategy.ends)) for strategy in strategies]

    def harms(price: float) -> Array:
        """Shape (strategies, points): the disutility or, lest that overflow, the equivalent."""
        if not isinstance(attitude, UtilityFunction):
            each = (attitude.certain_equivalent(chances[:, c], totals[:, c]) for c in columns)
            return np.array(list(each))
        paid = attitude.after_paying(totals, price)
        harm = np.where(paid < np.inf, attitude.disutility(paid), np.inf)
        parts = chances * np.where(chances > 0, harm, 0)
        return np.array([parts[:, c].sum(axis=1) for c in columns])

    def overall(harm: Array) -> float:
        if attitude.has_delta_property:
            return float(attitude.certain_equivalent(weights, harm))
        return float(np.average(harm, weights=weights))

    free = harms(0.0)
    evpi = attitude.highest_price(
        lambda price: overall(harms(price).min(axis=0)),
        overall(free[chosen.choice]),
        float(np.ptp(totals)),
    )
    rows = np.vstack([free[chosen.choice] - free.min(axis=0), wins(free)])
    found = batches([points], lambda block, first: rows[:, first : first + block.size], 1)
    return {
        "probability_best": by_name(chosen.actions, found.mean[1:]),
        "probability_best_error": None if chosen.draws else max(map(found.error, found.sums[1:])),
        "evpi": evpi,
        "evpi_error": evpi and evpi * found.error(found.sums[0]) / float(found.mean[0]),
        "points": None if chosen.draws else points.size,
    }
