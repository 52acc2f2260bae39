"""Where along a line the best action changes.

A survey of the densities gives the first points. More are put in wherever the action changes,
and wherever another action comes close to winning, until nothing new is learnt.
"""

from itertools import compress
from typing import NamedTuple

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.attitude import Attitude
from bayesdec_cli.core.bayes import best_actions, expected_loss, first_of, posterior_from_logs
from bayesdec_cli.core.effort import Effort, effort
from bayesdec_cli.distributions.distribution import survey
from bayesdec_cli.states.densities.likelihood import Densities

_SECTIONS = np.arange(1, 16) / 16
_BESIDE = np.outer([-1, 1], 0.25 ** np.arange(2, 22)).ravel()
_CLOSE_ENOUGH = 1e-10  # relative: a gap that a rough solve interpolates across
_MOST_DIPS = 1_000  # more than this are rounding's doing
_BLOCK_CELLS = 1 << 20
# Regrets below this are near underflow. They tie, and are then weighed again on their own.
_FLOOR = 1e-280
_NO_DENSITY = -1
_MOST_REFINEMENTS = 60
_NEAR_UNDERFLOW = 1e-300
_FLAT = 1e-11  # a dip in a margin that is shallower than this is rounding's doing


class Interval(NamedTuple):
    low: float
    high: float
    action: int


class _Comparison(NamedTuple):
    """Points, and at each of them which actions are best and how far behind the others are."""

    x: Array
    best: Array
    margin: Array  # the log of each action's expected regret over the least

    @property
    def choice(self) -> Array:
        return np.where(self.best.any(axis=1), first_of(self.best), _NO_DENSITY)

    def at(self, rows: Array) -> "_Comparison":
        return _Comparison(*(part[rows] for part in self))


def find_regions(
    prior: Array, densities: Densities, loss: Array, attitude: Attitude | None = None
) -> list[Interval]:
    """Ascending. They cover all that has any density; for counts, both ends are included."""
    return _Line(prior, densities, loss, attitude).regions()


class _Line:
    def __init__(
        self, prior: Array, densities: Densities, loss: Array, attitude: Attitude | None
    ) -> None:
        self.attitude = attitude
        self.prior, self.densities, self.loss = prior, densities, loss
        self.discrete = densities.discrete
        self.live = list(compress(densities.distributions, prior))
        self.breaks = np.unique([point for each in self.live for point in each.breaks])
        self.actions = np.sort(np.unique(loss[:, prior > 0], axis=0, return_index=True)[1])

    def regions(self) -> list[Interval]:
        x = survey(self.live)
        # What happens at a break itself has no probability; what matters is on either side.
        known = self.judge(x if self.discrete else np.setdiff1d(x, self.breaks))
        for _ in range(_MOST_REFINEMENTS):
            clear = known.at(self.unambiguous(known))
            open_ = np.flatnonzero((np.diff(clear.choice) != 0) | _near_misses(clear))
            if effort.get() is not Effort.FULL and not self.discrete:
                open_ = open_[np.diff(clear.x)[open_] > _CLOSE_ENOUGH * abs(clear.x[open_])]
            inner = clear.x[open_, None] + np.diff(clear.x)[open_, None] * _shares(clear, open_)
            fresh = np.setdiff1d(np.round(inner) if self.discrete else inner, known.x)
            if not self.discrete:
                fresh = fresh[~np.isin(fresh, self.breaks) & (abs(fresh) >= _NEAR_UNDERFLOW)]
            if not len(fresh):
                break
            known = _Comparison(*map(np.concatenate, zip(known, self.judge(fresh), strict=True)))
            known = known.at(np.argsort(known.x))
        return self.join(clear)

    def judge(self, x: Array) -> _Comparison:
        best = np.zeros((len(x), len(self.loss)), dtype=bool)
        margin = np.full(best.shape, np.inf)
        parts = sum(len(each.components) for each in self.densities.distributions)
        blocks = 1 + len(x) * parts // _BLOCK_CELLS
        for rows in np.array_split(np.arange(len(x)), blocks):
            possible = np.any([each.log_base(x[rows]) > -np.inf for each in self.live], axis=0)
            cells = np.ix_(rows[possible], self.actions)
            best[cells], margin[cells] = self.compare(x[rows[possible]], self.actions)
        return _Comparison(x, best, margin)

    def compare(self, x: Array, actions: Array) -> tuple[Array, Array]:
        """Which of some actions are best, judged only by the states in which they differ."""
        regret = (self.loss[actions] - self.loss[actions].min(axis=0)) * (self.prior > 0)
        if not regret.any() or not len(x):
            return np.ones((len(x), len(actions)), dtype=bool), np.zeros((len(x), len(actions)))
        log_likelihood, size = self.densities.log_ratios(x, regret.any(axis=0))
        if self.attitude:
            regret, log_factor = self.attitude.regrets(self.loss[actions], self.prior > 0)
            log_likelihood = log_likelihood + log_factor
        belief = posterior_from_logs(self.prior, log_likelihood)
        log_regret = np.log(expected_loss(belief, regret / regret.max()) + _FLOOR)
        margin = log_regret - log_regret.min(axis=1, keepdims=True)
        best = best_actions(margin, 1 + size[:, None] / 20)
        tied = np.flatnonzero((best.sum(axis=1) > 1) & ~best.all(axis=1))
        groups, which = np.unique(best[tied], axis=0, return_inverse=True)
        for index, group in enumerate(groups):
            rows = tied[which.ravel() == index]
            cells = np.ix_(rows, group)
            best[cells], margin[cells] = self.compare(x[rows], actions[group])
        return best, margin

    def unambiguous(self, known: _Comparison) -> Array:
        """All points but those where a tie is only rounding's doing.

        Between two breaks a true tie holds throughout, so neither action ever wins there alone.
        """
        if self.discrete:
            return np.arange(len(known.x))
        tied = known.best.sum(axis=1) > 1
        piece = np.searchsorted(self.breaks, known.x)
        wins = np.zeros((len(self.breaks) + 1, len(self.loss)), dtype=bool)
        alone = ~tied & (known.choice != _NO_DENSITY)
        wins[piece[alone], known.choice[alone]] = True
        return np.flatnonzero(~(tied & (known.best & wins[piece]).any(axis=1)))

    def join(self, clear: _Comparison) -> list[Interval]:
        choice = clear.choice
        changes = np.flatnonzero(np.diff(choice))
        if self.discrete:
            ends, starts = clear.x[changes].tolist(), clear.x[changes + 1].tolist()
        else:
            ends = starts = [self.crossing(clear.at(np.array([i, i + 1]))) for i in changes]
        lows = [float(clear.x[0]) if self.discrete else -np.inf, *starts]
        regions: list[Interval] = []
        for region in map(Interval, lows, [*ends, np.inf], choice[[*changes, -1]].tolist()):
            if regions and regions[-1].action == region.action:
                regions[-1] = regions[-1]._replace(high=region.high)
            elif region.action != _NO_DENSITY:
                regions.append(region)
        return regions

    def crossing(self, pair: _Comparison) -> float:
        """The boundary between two points that have nothing but ties between them."""
        (low, high), (left, right) = pair.x.tolist(), pair.choice
        if len(inside := self.breaks[(low <= self.breaks) & (self.breaks <= high)]):
            return float(inside[0])
        before, after = pair.margin[0, right], pair.margin[1, left]
        share = before / (before + after) if 0 < before + after < np.inf else 0.5
        x = float(low + (high - low) * share)
        # Digits that rounding alone put there are dropped, so that 0 is not shown as 1e-17.
        shorter = [0.0, *(float(f"{x:.{digits}g}") for digits in range(1, 18))]
        return next(each for each in shorter if abs(each - x) <= (high - low) / 200)


def _shares(clear: _Comparison, gaps: Array) -> Array:
    """How far across each gap to look: evenly, and close to where the margins would cross."""
    choice = clear.choice
    before, after = clear.margin[gaps, choice[gaps + 1]], clear.margin[gaps + 1, choice[gaps]]
    with np.errstate(invalid="ignore"):
        crossing = np.nan_to_num(before / (before + after), nan=0.5)
    beside = crossing[:, None] + _BESIDE
    beside[(beside <= 0) | (beside >= 1)] = 0.5
    return np.hstack([np.tile(_SECTIONS, (len(gaps), 1)), beside])


def _near_misses(clear: _Comparison) -> Array:
    """True for the gaps beside a point where an action's margin dips as if it might reach 0."""
    before, here, after = clear.margin[:-2], clear.margin[1:-1], clear.margin[2:]
    with np.errstate(invalid="ignore"):
        rise = np.maximum(before, after) - here
        is_lowest = (here < before) & (here <= after)
        is_near_zero = (here > 0) & (here < 8 * rise)
        dips = is_lowest & is_near_zero & (rise > _FLAT) & (rise < np.inf)
    steady = np.diff(clear.choice) == 0
    found = dips.any(axis=1) & steady[:-1] & steady[1:]
    found &= found.cumsum() <= _MOST_DIPS
    return np.asarray(np.append(found, False) | np.insert(found, 0, False))
