"""What a study might find: the likelihood of each outcome, on a grid of what it observes."""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, ndtr, ndtri

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.quantity.study import Observation

REACH = 8.5  # normal scores, beyond which lies a probability of 1e-17
CELLS = 401
_CUTS = 32
_BULK = 4.0  # normal scores
_NOISE = np.linspace(-REACH, REACH, 25)  # in standard errors
_LEAST = 1e-300
_LEAST_LOG = -300.0  # so that no product of two likelihoods is subnormal, which is slow


class Grid(NamedTuple):
    """The belief about one number, gathered into cells."""

    values: Array  # the mean in each cell, ascending
    probabilities: Array
    cell: Array  # of each point that it was made from

    @classmethod
    def of(cls, points: Array, weights: Array) -> "Grid":
        """The cells are even in normal scores, so that the tails have their share of them."""
        distinct, cell = np.unique(points, return_inverse=True)
        if len(distinct) > CELLS:
            scores = _scores(np.bincount(cell, weights)).clip(-REACH, REACH)
            steps = np.round((scores - scores[0]) / np.ptp(scores) * (CELLS - 1))
            # They are cut at even values too, so that none spans the gap between two modes.
            start, stop = np.interp([-_BULK, _BULK], scores, distinct)
            steps += np.searchsorted(np.linspace(start, stop, _CUTS), distinct)
            cell = np.unique(steps, return_inverse=True)[1][cell]
        mass = np.bincount(cell, weights)
        return cls(np.bincount(cell, weights * points) / mass, mass / mass.sum(), cell)


class Experiment(NamedTuple):
    """`likelihood` has shape (cells, outcomes), and each row sums to 1."""

    grid: Grid
    likelihood: Array

    @classmethod
    def of(cls, grid: Grid, observation: Observation, size: float, outcomes: int) -> "Experiment":
        """An outcome is a count or a mean. Where there are too many, each stands for those near."""
        x, theta = _outcomes(grid, observation, size, outcomes), grid.values[:, None]
        if observation.kind == "normal":
            logs = (x - theta) ** 2 * (-size / 2 / observation.sd**2)
        elif observation.kind == "poisson":
            logs = x * np.log((size * theta).clip(_LEAST)) - gammaln(x + 1)
        else:
            theta = theta.clip(_LEAST, np.nextafter(1, 0))
            logs = x * (np.log(theta) - np.log1p(-theta)) - (gammaln(x + 1) + gammaln(size - x + 1))
        logs -= logs.max(axis=1, keepdims=True)
        likelihood = np.exp(logs.clip(_LEAST_LOG, out=logs), out=logs)
        likelihood *= np.gradient(x) if len(x) > 1 else 1
        likelihood /= likelihood.sum(axis=1, keepdims=True)
        return cls(grid, likelihood)

    @property
    def predictive(self) -> Array:
        """The probability of each outcome."""
        return np.asarray(self.grid.probabilities @ self.likelihood)

    @property
    def posterior_means(self) -> Array:
        """After each outcome."""
        values, probabilities, _ = self.grid
        return np.asarray((probabilities * values) @ self.likelihood / self.predictive)

    def simulate(self, z: Array) -> Array:
        """An outcome for each of the grid's points, which rises with a standard normal `z`."""
        cells, outcomes = self.likelihood.shape
        cell = self.grid.cell
        # Each cell's cdf starts where the last one ended, so that one search serves them all.
        stacked = self.likelihood.cumsum(axis=1) + np.arange(cells)[:, None]
        found = np.searchsorted(stacked.ravel(), cell + ndtr(z)) - cell * outcomes
        return np.asarray(found.clip(0, outcomes - 1))


def _outcomes(grid: Grid, observation: Observation, size: float, count: int) -> Array:
    """About `count` of them, placed by a rough predictive distribution."""
    theta = grid.values[:, None]
    # Counts are near to normal once their variance is stabilised.
    if observation.kind == "normal":
        rough = theta + _NOISE * observation.sd / np.sqrt(size)
    elif observation.kind == "poisson":
        rough = (np.sqrt(size * theta) + _NOISE / 2).clip(0) ** 2
    else:
        angle = np.arcsin(np.sqrt(theta.clip(0, 1))) + _NOISE / 2 / np.sqrt(size)
        rough = size * np.sin(angle.clip(0, np.pi / 2)) ** 2
    order = np.argsort(rough, axis=None)
    weights = np.outer(grid.probabilities, np.exp(-(_NOISE**2) / 2)).ravel()[order]
    rough, scores = rough.ravel()[order], _scores(weights)
    low, start, stop, high = np.interp([-REACH, -_BULK, _BULK, REACH], scores, rough)
    if observation.kind != "normal" and high - low <= count:
        return np.arange(np.floor(low), np.ceil(high) + 1)
    # Steps are even in the score plus the outcome, or a gap between modes would get none.
    along = scores + _BULK * (rough.clip(start, stop) - start) / (stop - start or 1)
    x = np.interp(np.linspace(-REACH, REACH + _BULK, count), along, rough)
    return np.unique(x if observation.kind == "normal" else x.round())


def _scores(weights: Array) -> Array:
    """The normal score of each of some ascending points, from whichever tail is nearer."""
    share = weights / weights.sum()
    below, above = share.cumsum() - share / 2, share[::-1].cumsum()[::-1] - share / 2
    return np.asarray(np.sign(above - below) * ndtri(np.minimum(below, above).clip(_LEAST)))
