"""A distribution as a function of a standard normal, which keeps its digits in both tails."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.distributions.distribution import TINY, Distribution
from bayesdec_cli.distributions.elicited import Percentiles
from bayesdec_cli.distributions.families import Lognormal, Normal
from bayesdec_cli.distributions.points import Points

FURTHEST = 26.0  # standard deviations, beyond which lies a probability of 1e-149
_BEND = 3e-7  # the most that interpolation may be out in the bulk, in standard deviations
_FLAT = 1e-13  # a rise in the score that is only rounding
_HALVINGS = 30


class NormalScores(NamedTuple):
    """Ascending values, and for each the z at which a standard normal has the same cdf."""

    values: Array
    scores: Array
    discrete: bool

    def values_at(self, z: Array) -> Array:
        # Each search starts where the last ended, so sorting first more than pays for itself.
        order, values = np.argsort(z, axis=None), np.empty(np.shape(z))
        values.reshape(-1)[order] = np.interp(np.ravel(z)[order], self.scores, self.values)
        if not self.discrete:
            return np.asarray(values)
        # The next count, unless a listed value comes first.
        following = self.values[np.searchsorted(self.scores[:-1], z, side="right")]
        return np.asarray(np.minimum(np.ceil(values), following))


def from_normal(belief: Distribution | Points) -> Callable[[Array], Array]:
    """What turns standard normal values into those with the same tail probabilities."""
    if isinstance(belief, Normal | Lognormal | Percentiles):
        return belief.from_normal
    return _scores(belief).values_at


@lru_cache(maxsize=256)
def _scores(belief: Distribution | Points) -> NormalScores:
    if isinstance(belief, Distribution):
        return _tabulate(belief)
    assert belief.weights is not None
    above = np.append(belief.weights[::-1].cumsum()[-2::-1], 0)
    # Each value comes twice, with the scores at which it starts and stops.
    scores = np.append(-FURTHEST - 1, _score(belief.weights.cumsum(), above)).repeat(2)[1:-1]
    return NormalScores(belief.values.repeat(2), scores, discrete=False)


def _tabulate(distribution: Distribution) -> NormalScores:
    """Gaps between values are halved until the score is all but straight across each."""

    def score(x: Array) -> Array:
        below = distribution.cdf(x)
        above = 1 - below
        above[below > 0.999] = distribution.sf(x[below > 0.999])
        return _score(below, above)

    x = distribution.grid()
    if not distribution.discrete:  # An end has no probability, and a formula may fail there.
        x = np.unique(x.clip(distribution.low + TINY, np.nextafter(distribution.high, -np.inf)))
    z = score(x)
    values, scores = [x], [z]
    low, high = np.array([x[:-1], z[:-1]]), np.array([x[1:], z[1:]])
    for _ in range(_HALVINGS):
        x = low[0] / 2 + high[0] / 2
        x = np.floor(x) if distribution.discrete else x
        room = (low[0] < x) & (x < high[0]) & (high[1] - low[1] > _FLAT)
        low, high, x = low[:, room], high[:, room], x[room]
        z = score(x)
        values.append(x)
        scores.append(z)
        rise = high[1] - low[1]
        bend = abs(z - low[1] - rise * ((x - low[0]) / (high[0] - low[0])))
        rough = (bend > np.minimum(_BEND * (1 + (z / 3) ** 8), rise / 100)) | (rise > 0.25)
        if not rough.any():
            break
        middle = np.array([x, z])[:, rough]
        low, high = np.hstack([low[:, rough], middle]), np.hstack([middle, high[:, rough]])
    order = np.argsort(x := np.concatenate(values))
    z = np.maximum.accumulate(np.concatenate(scores)[order])
    return NormalScores(x[order], z, distribution.discrete)


def _score(below: Array, above: Array) -> Array:
    """From whichever tail is the smaller. Scores out of reach are all alike."""
    from scipy.special import ndtri

    z = np.where(below < 0.5, 1, -1) * ndtri(np.minimum(below, above).clip(0, 1))
    return np.asarray(z.clip(-FURTHEST - 1, FURTHEST + 1))
