"""The EVPPI of a known model whose conditional means have no formula.

Points come from an importance sampler, so they reach rare, costly events. What they still miss
shows as a wrong mean advantage, and is added to the error.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.formula import Formula
from bayesdec_cli.core.learnable import Valuation
from bayesdec_cli.information.regression import fitted
from bayesdec_cli.sample.corners import corners
from bayesdec_cli.sample.importance import adapt
from bayesdec_cli.sample.proposal import Proposal
from bayesdec_cli.sample.quasirandom import REPLICATES, replicate_error
from bayesdec_cli.sample.unknowns import Beliefs, Unknowns

_TARGET_ERROR = 1e-3  # of the EVPI
_FIRST_SIZE = 64  # of each rule, in each replicate
_MOST_WORK = 1 << 28  # pairs of points x their cost
_QUANTILE_COST = 150  # in steps of arithmetic
_ROUGH_ERROR, _ROUGH_WORK = 0.03, 1 << 31  # so rough a figure is worth a longer wait
_CHANCE = 3  # standard errors by which a mean may be out through chance alone
_REGRESSION_POINTS = 4096  # in each replicate, divided among the inputs
_POINTS_PER_CELL = (64, 256)


class Advantages(NamedTuple):
    """Each rival's advantage over today's choice, with its known mean and that mean's error."""

    formulas: Sequence[Formula]
    beliefs: Beliefs
    means: Array
    errors: Array
    evpi: float

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for formula in self.formulas for name in formula.names))

    def at(self, columns: Mapping[str, Array], weights: Array | None = None) -> Array:
        """Shape (1 + rivals, points), with today's choice first. `weights` average a last axis."""
        rows = []
        for formula in self.formulas:
            values = formula.array(columns)
            values = np.where(abs(values) < limits.LOSS, values, 0)  # too rare to count
            if weights is not None and values.ndim:
                values = values @ weights if values.shape[1] > 1 else values[:, 0]
            rows.append(values)
        size = len(next(iter(columns.values())))
        return np.array(np.broadcast_arrays(np.zeros(size), *rows))

    def proposal(self, unknowns: Unknowns) -> Proposal:
        margins = [side.margin for formula in self.formulas for side in corners(formula)]
        events = [unknowns.event(m) for m in dict.fromkeys([*self.formulas, *margins]) if m.names]

        def size(z: Array) -> Array:
            return np.asarray(abs(self.at(unknowns.values(z))).sum(axis=0))

        return adapt(size, events, unknowns.dimension).proposal

    def missed(self, means: Array) -> float:
        """By how much the simulated `means`, (1 + rivals, replicates), are out beyond chance."""
        chance = _CHANCE * np.hypot(replicate_error(means[1:]), self.errors)
        return float((abs(means[1:].mean(axis=1) - self.means) - chance).max(initial=0))


class _Rule:
    """Weighted points for some of the unknowns: all that can happen, if there is room for that."""

    def __init__(self, names: Sequence[str], joint: Unknowns, proposal: Proposal) -> None:
        self.unknowns = Unknowns({name: joint.beliefs[name] for name in names})
        self.proposal = proposal.marginal(list(map(list(joint.beliefs).index, names)))
        self.every = self.unknowns.every_combination()

    def is_exact(self, size: int) -> bool:
        return bool(self.every and self.every.size <= size)

    def draw(self, size: int, seed: int) -> tuple[Mapping[str, Array], Array]:
        if self.every and self.every.weights is not None and self.is_exact(size):
            return self.every.columns, self.every.weights
        components, counts = self.proposal
        # Rounded up, so that every rare event keeps some points.
        points, weights = Proposal(components, -(-counts * size // counts.sum())).draw(0, seed)
        return self.unknowns.values(points), weights / weights.sum()


def by_nesting(advantages: Advantages, known: Collection[str]) -> Valuation:
    """At each point of the `known` unknowns, an inner rule averages over the others.

    Its noise flatters the best action. So the inner rule has two halves, and an action that one
    half picks is also valued by the other, which errs the other way, and twice as far.
    """
    names = advantages.names
    joint = Unknowns({name: advantages.beliefs[name] for name in names})
    proposal = advantages.proposal(joint)
    outer = _Rule([name for name in names if name in known], joint, proposal)
    inner = _Rule([name for name in names if name not in known], joint, proposal)

    def replicate(outer_size: int, inner_size: int, seed: int) -> Array:
        part, weights = outer.draw(outer_size, 3 * seed)
        part = {name: values[:, None] for name, values in part.items()}
        first, second = (
            advantages.at({**part, **{name: x[None] for name, x in rest.items()}}, shares)
            for rest, shares in (inner.draw(inner_size, 3 * seed + half) for half in (1, 2))
        )
        both = (first + second) / 2
        crossed = (_taken(first, by=second) + _taken(second, by=first)) / 2
        return np.asarray(np.vstack([both.max(axis=0), crossed, both]) @ weights)

    cost = sum(len(each.steps) + _QUANTILE_COST * each.procedures for each in advantages.formulas)
    outer_size = inner_size = _FIRST_SIZE
    while True:
        found = np.transpose([replicate(outer_size, inner_size, s) for s in range(REPLICATES)])
        high, low = found[:2]
        estimates = (2 * high + low) / 3
        bias = float(np.mean(estimates - low))  # at most, as when the actions tie everywhere
        if outer.is_exact(outer_size) and inner.is_exact(inner_size):
            return Valuation(float(high[0]))
        scatter, missed = float(replicate_error(estimates)), advantages.missed(found[2:])
        unseen = advantages.evpi / (REPLICATES * outer_size)
        error = math.hypot(scatter, bias, missed, unseen, math.ulp(0))
        work = 2 * REPLICATES * outer_size * inner_size * cost
        most = _ROUGH_WORK if error > _ROUGH_ERROR * advantages.evpi else _MOST_WORK
        if error <= _TARGET_ERROR * advantages.evpi or 4 * work > most:
            return Valuation(float(estimates.mean()), error)
        if outer.is_exact(outer_size) or bias > 2 * max(scatter, unseen):
            inner_size *= 4
        elif inner.is_exact(inner_size):
            outer_size *= 4
        else:
            outer_size, inner_size = 2 * outer_size, 2 * inner_size


def by_regression(advantages: Advantages, part: Sequence[Formula]) -> Valuation:
    """For a part that tells only something of the unknowns that it is made of.

    Any rule for choosing from the part is worth at most the EVPPI, so the best of several is
    taken: by splines, and by the means in small cells, which follow jumps and far tails better.
    """
    names = dict.fromkeys([*advantages.names, *(name for each in part for name in each.names)])
    joint = Unknowns({name: advantages.beliefs[name] for name in names})
    rule, size = _Rule(list(names), joint, advantages.proposal(joint)), _REGRESSION_POINTS
    drawn = [rule.draw(size // len(part), seed) for seed in range(REPLICATES)]
    columns = {name: np.concatenate([each[name] for each, _ in drawn]) for name in names}
    weights = np.concatenate([shares for _, shares in drawn])
    inputs = np.nan_to_num([each.array(columns) + 0 * weights for each in part])
    values = advantages.at(columns)

    def replicates(figures: Array) -> Array:
        return np.asarray((figures * weights).reshape(*figures.shape[:-1], REPLICATES, -1).sum(-1))

    if rule.is_exact(size // len(part)):
        _, cells = np.unique(inputs, axis=1, return_inverse=True)
        totals = np.array([np.bincount(cells.ravel(), row * weights) for row in values])
        return Valuation(float(totals.max(axis=0).sum()) / REPLICATES)
    smooth = np.vstack([values[:1], fitted(inputs, values[1:], weights).values])
    rules = [smooth, *(_cell_totals(inputs, values * weights, n) for n in _POINTS_PER_CELL)]
    worths = np.array([replicates(_taken(values, by=each)) for each in rules])
    means = worths.mean(axis=1)
    best = int(means.argmax())
    # Splines that fit well promise what they deliver. Cells that are fine enough agree.
    check = np.sort(means)[-2] if best else replicates(smooth.max(axis=0)).mean()
    errors = replicate_error(worths[best]), means[best] - check, _TARGET_ERROR * advantages.evpi
    return Valuation(float(means[best]), math.hypot(*errors, advantages.missed(replicates(values))))


def _cell_totals(inputs: Array, values: Array, points_per_cell: int) -> Array:
    """At each point, the total of `values` over the other replicates' points in its cell."""
    count, size = inputs.shape
    slices = max(int((size / points_per_cell) ** (1 / count)), 2)
    ranks = [np.searchsorted(np.sort(row), row) * slices // size for row in inputs]
    cells = np.ravel_multi_index(ranks, [slices] * count)
    own = cells * REPLICATES + np.arange(size) * REPLICATES // size
    return np.array([np.bincount(cells, row)[cells] - np.bincount(own, row)[own] for row in values])


def _taken(advantages: Array, by: Array) -> Array:
    """At each point, the advantage of the action that `by` says is best."""
    return np.asarray(advantages[by.argmax(axis=0), np.arange(by.shape[1])])
