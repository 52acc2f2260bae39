"""Independent unknowns as functions of standard normals, and averages over them."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.effort import Effort, effort
from bayesdec_cli.core.formula import Formula
from bayesdec_cli.distributions.distribution import Distribution
from bayesdec_cli.distributions.normal_scores import FURTHEST, from_normal
from bayesdec_cli.distributions.points import Points
from bayesdec_cli.sample.draws import Draws
from bayesdec_cli.sample.importance import BLOCK, Event, Sampler, survey
from bayesdec_cli.sample.quasirandom import RARE_ERROR, TARGET_ERROR, doubling, replicate_error
from bayesdec_cli.sample.subsets import Function

Beliefs: TypeAlias = Mapping[str, Distribution | Points]

_MOST_COMBINATIONS = 2_000_000
_LEAST_PROBABILITIES = (1e-300, 1e-100, 1e-40, 1e-20)  # of a count that is summed over
_USUAL_WORK, _MOST_WORK = 1 << 26, 1 << 28  # points x their cost
_PROCEDURE_COST = 40
_TABLE_ERROR = 1e-6  # of interpolating a distribution, relative to the spread


def auxiliary_name(owner: str, index: int) -> str:
    """For an unknown that holds some of what is left to chance in `owner`. No file can use it."""
    return f"{owner}\0{index}"


def as_typed(text: str) -> str:
    """With each auxiliary unknown called by its owner's name."""
    return re.sub("\0[0-9]+", "", text)


class Unknowns:
    """Point z of the standard normals has a coordinate for each unknown, in order."""

    def __init__(self, beliefs: Beliefs) -> None:
        self.beliefs = beliefs
        self.dimension = len(beliefs)

    def values(self, z: Array, names: Sequence[str] | None = None) -> dict[str, Array]:
        names = list(self.beliefs) if names is None else names
        rows = zip(names, z.clip(-FURTHEST, FURTHEST), strict=True)
        return {name: from_normal(self.beliefs[name])(row) for name, row in rows}

    def function(self, formula: Formula, names: Sequence[str] | None = None) -> Function:
        """A formula as a function of the coordinates of some unknowns, or of all."""
        return lambda z: formula.array(self.values(z, names)) + np.zeros(z.shape[1])

    def event(self, margin: Formula) -> Event:
        order = list(self.beliefs)
        return Event(list(map(order.index, margin.names)), self.function(margin, margin.names))

    def every_combination(self) -> Draws | None:
        """All that can happen, with its probability, if there are only counts and not too many."""
        if not all(belief.discrete for belief in self.beliefs.values()):
            return None
        for least in _LEAST_PROBABILITIES:
            ranges = [_range(belief, least) for belief in self.beliefs.values()]
            sizes = (len(counts) + len(listed) for counts, listed in ranges)
            if math.prod(sizes) <= _MOST_COMBINATIONS:
                break
        else:
            return None
        counts = [np.union1d(np.arange(each.start, each.stop), listed) for each, listed in ranges]
        masses = np.meshgrid(*map(_probabilities, self.beliefs.values(), counts))
        values = (each.ravel() for each in np.meshgrid(*counts))
        weights = np.prod(masses, axis=0).ravel() if masses else np.ones(1)
        columns = {name: x[weights > 0] for name, x in zip(self.beliefs, values, strict=True)}
        return Draws(columns, weights[weights > 0] / weights.sum())


@lru_cache(maxsize=64)
def surveyed_values(belief: Distribution | Points, axis: int, dimension: int) -> Array:
    """Of one unknown, at the points of the survey."""
    return from_normal(belief)(survey(dimension)[0][axis].clip(-FURTHEST, FURTHEST))


class Averages(NamedTuple):
    """Figures in each replicate, of shape (figures, replicates), from `size` points in all."""

    replicates: Array
    least_error: Array  # what the scatter of the replicates cannot show
    size: int

    @property
    def mean(self) -> Array:
        return np.asarray(self.replicates.mean(axis=1))

    @property
    def error(self) -> Array:
        return np.asarray(np.hypot(replicate_error(self.replicates), self.least_error))


def average(
    figures: Callable[[Array, Array], Array], sampler: Sampler, centre: float, procedures: int = 0
) -> Averages:
    """Of `figures(points, weights)`, of shape (figures, points), with points added until firm.

    The first figure is the one that the sampler was made for, and is measured from `centre`. Any
    others are probabilities. `procedures` is how many slow functions a point calls.
    """

    def sums(start: int, stop: int, seed: int) -> Array:
        points, weights = sampler.draw(start, seed)
        values = figures(points, weights)
        offsets = values[0] - centre
        weighted = offsets * weights
        moments = [weights.sum(), abs(weighted).sum(), weighted @ offsets, weighted.sum()]
        return np.append(moments, values[1:] @ weights)

    for size, totals in doubling(sums, BLOCK):
        distance, square, *_ = (replicates := totals[1:] / totals[0]).mean(axis=1)
        error, *others = replicate_error(replicates[2:])
        work = size * (sampler.cost + len(totals) + _PROCEDURE_COST * procedures)
        steady = error <= RARE_ERROR * distance
        firm = max([error / (math.sqrt(square) or 1), *others]) <= TARGET_ERROR
        firm |= effort.get() is not Effort.FULL
        if (steady and (firm or 2 * work > _USUAL_WORK)) or 2 * work > _MOST_WORK:
            break
    replicates[2] += centre
    scales = np.array([distance, *[1] * len(others)])
    return Averages(replicates[2:], scales * (_TABLE_ERROR + 1 / size), size)


def _range(belief: Distribution | Points, least: float) -> tuple[range, Array]:
    """The counts whose probability is above `least`, and a few more; and any other values."""
    if isinstance(belief, Points):
        return range(0), belief.values[_probabilities(belief, belief.values) > least]
    ends = []
    for part in (part for _, part in belief.components if part.counted):
        held = np.flatnonzero(_probabilities(part, x := part.grid()) > least)
        ends += x[np.clip(held[[0, -1]] + [-1, 1], 0, len(x) - 1)].astype(int).tolist()
    return range(min(ends, default=0), max(ends, default=-1) + 1), belief.listed


def _probabilities(belief: Distribution | Points, counts: Array) -> Array:
    if isinstance(belief, Distribution):
        return np.asarray(np.exp(belief.log_density(counts)))
    assert belief.weights is not None
    at = np.minimum(np.searchsorted(belief.values, counts), len(belief.values) - 1)
    return np.where(belief.values[at] == counts, belief.weights[at], 0)
