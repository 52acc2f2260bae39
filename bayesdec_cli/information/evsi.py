"""The expected value of sample information, as a function of a study's size.

It is the expected gain of the action that is best after the study. A gain is the loss of the
action that is best now, less that of another.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.formula import Formula
from bayesdec_cli.core.learnable import Valuation
from bayesdec_cli.distributions.distribution import Distribution
from bayesdec_cli.information.regression import fitted
from bayesdec_cli.information.sampling import CELLS, REACH, Experiment, Grid
from bayesdec_cli.quantity.learnable import Model
from bayesdec_cli.quantity.study import Observation
from bayesdec_cli.sample.draws import Draws
from bayesdec_cli.sample.expectations import conditional_mean
from bayesdec_cli.sample.quasirandom import REPLICATES, normal_points, replicate_error
from bayesdec_cli.sample.standard_error import standard_error
from bayesdec_cli.sample.unknowns import Beliefs, Unknowns

_SUMMED = 2  # the most unknowns whose outcomes are summed over together
_OUTCOMES = 400  # of each unknown; one that is observed alone has four times as many
_FINE_POINTS = 200_001  # along one unknown, to find where a loss or a prior has a step
_PAIR_POINTS = 1_601  # along each of two
_COARSE_POINTS = (700, 1_051)  # two counts, since one may agree with the finer by chance
_SUMMED_POINTS, _SIMULATED_POINTS = 1 << 17, 1 << 15  # in a sample of the unknowns
_REPLICATE_POINTS = 1 << 12
_SUPPORTS = {"binomial": (0, 1, "from 0 to 1"), "poisson": (0, math.inf, "never negative")}


class Observed(NamedTuple):
    """What the study of this name observes."""

    model: Model
    study: str
    observations: Mapping[str, Observation]

    def experiments(self, grids: Sequence[Grid], size: float) -> list[Experiment]:
        outcomes = _OUTCOMES * (4 if len(grids) == 1 else 1)
        pairs = zip(grids, self.observations.values(), strict=True)
        return [Experiment.of(grid, how, size, outcomes) for grid, how in pairs]

    def require_support(self, name: str, low: float, high: float) -> None:
        kind = self.observations[name].kind
        least, most, words = _SUPPORTS.get(kind, (-math.inf, math.inf, "a finite number"))
        if not least <= low <= high <= most:
            found = f"above {most:g}" if low >= least else f"below {least:g}"
            raise self.model.quantity.error(
                f"a {kind} study is of something that is {words}, but {name} can be "
                + ("undefined" if math.isnan(low) else found),
                *("studies", self.study, "observe", name),
            )


def evsi_by_size(observed: Observed) -> Callable[[float], Valuation]:
    """By sums where the gains have a formula in what is observed, and otherwise from a sample."""
    now, names = observed.model.now, list(observed.observations)
    losses = list(map(now.loss.definitions.expand, now.loss.formulas))
    best = now.choice
    is_independent = observed.model.quantity.unknowns.keys() >= {*names}
    if isinstance(beliefs := now.belief, Mapping):
        for name in names:
            if isinstance(belief := beliefs.get(name), Distribution) and not belief.discrete:
                observed.require_support(name, belief.low, belief.high)
        if is_independent:
            losses = [conditional_mean(each, beliefs, names) for each in losses]
    gains = [Formula.of("-", losses[best], each) for each in losses[:best] + losses[best + 1 :]]
    gains = gains or [Formula.number(0.0)]
    is_closed = all({*gain.names} <= {*names} for gain in gains)
    if isinstance(beliefs, Mapping) and is_independent and is_closed:
        if all(gain.degree({name: 1}) <= 1 for gain in gains for name in names):
            grids = [Grid.of(*_nodes(observed, beliefs, name)) for name in names]
            return partial(_at_posterior_means, observed, gains, grids)
        if len(names) <= _SUMMED:
            return _on_a_grid(observed, gains, beliefs)
    return _from_a_sample(observed, gains)


def _nodes(observed: Observed, beliefs: Beliefs, name: str, count: int = 0) -> tuple[Array, Array]:
    """Points and weights for integrating over one unknown: by default, enough for its moments."""
    belief = beliefs[name]
    unknown = Unknowns({name: belief})
    if every := unknown.every_combination():
        points, weights = every.columns[name], np.asarray(every.weights)
    else:
        is_smooth = isinstance(belief, Distribution) and len(belief.components) == 1
        z = np.linspace(-REACH, REACH, count or (CELLS if is_smooth else _FINE_POINTS))
        points, weights = unknown.values(z[None])[name], np.exp(-z * z / 2)
    observed.require_support(name, points.min(), points.max())
    kept = weights > weights.max() * math.exp(-(REACH**2))
    return points[kept], weights[kept] / weights.sum()


def _at_posterior_means(
    observed: Observed, gains: Sequence[Formula], grids: Sequence[Grid], size: float
) -> Valuation:
    """The mean of a gain that is linear in each independent unknown is its value at their means."""
    experiments = observed.experiments(grids, size)

    def best_gain(means: Iterable[Array]) -> Array:
        values = dict(zip(observed.observations, means, strict=True))
        return reduce(np.maximum, (gain.array(values) for gain in gains), np.zeros(()))

    if len(grids) <= _SUMMED:
        chances = reduce(np.multiply.outer, (each.predictive for each in experiments))
        best = best_gain(np.ix_(*(each.posterior_means for each in experiments)))
        return Valuation(float((chances * best).sum()))
    # The points are spread wider than the outcomes are, so that rare ones are seen.
    spread = 1 + 2 / len(grids)
    points = [normal_points(0, _REPLICATE_POINTS, len(grids), seed) for seed in range(REPLICATES)]
    z = np.stack(points, axis=1)
    weights = spread ** len(grids) * np.exp((1 - spread**2) / 2 * (z * z).sum(axis=0))
    means = (
        each.posterior_means[np.searchsorted(each.predictive.cumsum()[:-1], ndtr(spread * row))]
        for each, row in zip(experiments, z, strict=True)
    )
    estimates = (weights * best_gain(means)).mean(axis=1)
    return Valuation(float(estimates.mean()), float(replicate_error(estimates)))


def _on_a_grid(
    observed: Observed, gains: Sequence[Formula], beliefs: Beliefs
) -> Callable[[float], Valuation]:
    names = list(observed.observations)

    def on_nodes(count: int) -> Callable[[float], float] | None:
        nodes = [_nodes(observed, beliefs, name, count) for name in names]
        if math.prod(len(points) for points, _ in nodes) > _PAIR_POINTS**2:
            return None
        grids = [Grid.of(*each) for each in nodes]
        values = dict(zip(names, np.ix_(*(points for points, _ in nodes)), strict=True))
        weights = reduce(np.multiply.outer, (weights for _, weights in nodes))
        cells = np.ix_(*(grid.cell for grid in grids))
        totals = _totals((gain.array(values) * weights for gain in gains), grids, cells)
        return lambda size: _preposterior(totals, observed.experiments(grids, size))[0]

    fine = on_nodes(_FINE_POINTS if len(names) == 1 else _PAIR_POINTS)
    if fine is None:
        return _from_a_sample(observed, gains)
    # A pair's nodes are too few to place a step exactly. Coarser ones show how much that matters.
    coarse = [each for count in _COARSE_POINTS if len(names) > 1 and (each := on_nodes(count))]

    def valuation(size: float) -> Valuation:
        value = fine(size)
        return Valuation(value, max((abs(each(size) - value) for each in coarse), default=0.0))

    return valuation


def _from_a_sample(observed: Observed, gains: Sequence[Formula]) -> Callable[[float], Valuation]:
    """The gains are first regressed on what is observed, which is all that a study can tell of."""
    definitions = observed.model.now.loss.definitions
    formulas = [definitions.expand(Formula.name(name)) for name in observed.observations]
    draws = _sample(observed, [*gains, *formulas])
    weights = np.ones(draws.size) if draws.weights is None else draws.weights
    kept = weights > 0
    weights, chain = (
        weights[kept] / weights.sum(),
        None if draws.chain is None else draws.chain[kept],
    )
    inputs, raw = (
        np.array([np.broadcast_to(each.array(draws.columns), draws.size)[kept] for each in some])
        for some in (formulas, gains)
    )
    for name, row in zip(observed.observations, inputs, strict=True):
        observed.require_support(name, row.min(), row.max())
    grids = [Grid.of(row, weights) for row in inputs]
    smooth = fitted(inputs, raw, weights).values
    cells = tuple(grid.cell for grid in grids)

    # What rare events add to the EVPI may be missing from the sample, and so from the EVSI.
    unseen = np.nan_to_num(raw.max(axis=0).clip(0) @ weights - observed.model.evpi.value)
    least_error = math.hypot(unseen, raw.std(axis=1).max() * (weights @ weights))

    def checked(value: float, won: Array) -> Valuation:
        """`won` is what the choices really gain at each point, which shows any misfit."""
        sampling = standard_error(won * weights, weights, chain)
        return Valuation(value, math.hypot(sampling, won @ weights - value, least_error))

    def summed(size: float) -> Valuation:
        experiments = observed.experiments(grids, size)
        value, chosen = _preposterior(totals, experiments)
        back = [each.likelihood.T for each in experiments]
        won = np.zeros(len(weights))
        for action in np.unique(chosen[chosen >= 0]):
            won += raw[action] * _through((chosen == action).astype(float), back)[cells]
        return checked(value, won)

    def simulated(size: float) -> Valuation:
        pairs = zip(observed.experiments(grids, size), noise, strict=True)
        means = np.array([each.posterior_means[each.simulate(z)] for each, z in pairs])
        after = fitted(means, smooth, weights).values
        best = after.max(axis=0).clip(0)
        won = np.where(best > 0, raw[after.argmax(axis=0), np.arange(len(best))], 0)
        value = best @ weights - (after @ weights).max(initial=0)
        return checked(float(value), won)

    if len(grids) <= _SUMMED:
        totals = _totals(smooth * weights, grids, cells)
        return summed
    noise = np.random.default_rng(0).standard_normal(inputs.shape)  # the same for every size
    return simulated


def _sample(observed: Observed, formulas: Sequence[Formula]) -> Draws:
    names = list(dict.fromkeys(name for each in formulas for name in each.names))
    if not isinstance(belief := observed.model.now.belief, Mapping):
        return belief.fetch(names)
    count = _SUMMED_POINTS if len(observed.observations) <= _SUMMED else _SIMULATED_POINTS
    unknowns = Unknowns({name: belief[name] for name in names})
    return Draws(unknowns.values(normal_points(0, count, len(names), 0)), None)


def _totals(weighted: Iterable[Array], grids: Sequence[Grid], cells: tuple[Array, ...]) -> Array:
    """Each action's weighted gains, summed within the cells. Shape (actions, *cells)."""
    shape = [len(grid.values) for grid in grids]
    flat = np.ravel_multi_index(cells, shape).ravel()
    sums = [np.bincount(flat, each.ravel(), math.prod(shape)) for each in weighted]
    return np.reshape(sums, (-1, *shape))


def _through(table: Array, matrices: Sequence[Array]) -> Array:
    """Each axis of the table, multiplied by its own matrix."""
    return reduce(lambda table, matrix: np.tensordot(table, matrix, (0, 0)), matrices, table)


def _preposterior(totals: Array, experiments: Sequence[Experiment]) -> tuple[float, Array]:
    """The EVSI, and the action after each outcome, which is -1 where it stays as it is."""
    likelihoods = [each.likelihood for each in experiments]
    best, chosen = np.zeros(()), np.array(-1)
    for action, table in enumerate(totals):
        gain = _through(table, likelihoods)
        best, chosen = np.maximum(best, gain), np.where(gain > best, action, chosen)
    return float(best.sum() - max(0, *(table.sum() for table in totals))), chosen
