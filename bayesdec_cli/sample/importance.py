"""Adaptive importance sampling: points that go where an integrand's value comes from.

Everything is a function of independent standard normals. Each rare event is found, a mixture of
normals is fitted to it, and each normal gets points by what it contributes.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.sample import subsets
from bayesdec_cli.sample.proposal import Component, Proposal, fit, split
from bayesdec_cli.sample.subsets import Function

BLOCK = 1 << 14  # points at a time: few enough to stay in the processor's cache

_RARE = 0.02
SCALES = (1, 1.6, 2.5, 4, 7)  # of the survey, which sees every event that is not narrow
_PARTICLES = 1024
_SETTLING_STEPS = 25  # for each dimension
_INEFFICIENT = 60  # a relative variance at which the proposal is worth mending
_NARROW = 3000  # and one at which subset simulation does better than any proposal
_NEGLIGIBLE = 1e-7  # of the integral
_PILOT_SEED = 1 << 30  # apart from those of the replicates


class Event(NamedTuple):
    """That `margin`, a function of some of the coordinates, is above 0."""

    axes: list[int]
    margin: Function

    def at(self, points: Array) -> Array:
        return self.margin(points[self.axes])


class Sampler(NamedTuple):
    """`narrow` events suit no mixture of normals, and are drawn by subset simulation.

    `missed` has, for each event that was never found, about the most that its probability can be.
    """

    proposal: Proposal
    narrow: Sequence[Event] = ()
    missed: Sequence[float] = ()

    @property
    def cost(self) -> float:
        """Of a point, in evaluations of one coordinate."""
        dimension = len(self.proposal.components[0].mean)
        return dimension * (1 + 25 * len(self.narrow)) + len(self.proposal.components)

    def draw(self, start: int, seed: int) -> tuple[Array, Array]:
        """Points of shape (dimension, points), and weights that sum to about 1."""
        points, weights = self.proposal.draw(start, seed)
        weights /= len(weights)
        for index, event in enumerate(self.narrow):
            chain_seed = np.random.SeedSequence([start, seed, index]).generate_state(1)[0]
            probability, inside, _ = subsets.reach(event.at, len(points), BLOCK, int(chain_seed))
            outside = ~(event.at(points) > 0)
            points = np.hstack([points[:, outside], inside])
            share = np.full(inside.shape[1], probability / max(inside.shape[1], 1))
            weights = np.append(weights[outside], share)
        return points, weights


@lru_cache(maxsize=8)
def survey(dimension: int) -> tuple[Array, Array]:
    """Points near and very far, in that order, and weights that sum to about 1."""
    components = [Component.spherical(dimension, scale) for scale in SCALES]
    return Sampler(Proposal.of(components, np.ones(len(SCALES)), BLOCK)).draw(0, _PILOT_SEED)


def adapt(size: Function, events: Sequence[Event], dimension: int) -> Sampler:
    """A sampler for an integrand whose distance from its usual value is `size`."""
    # A little wider than the belief, since quasi-random points need weighted tails to die away.
    base = Component.spherical(dimension, 1 + 1 / max(dimension, 2))
    points, _ = survey(dimension)
    fitted, narrow, missed = list[Component](), list[Event](), list[float]()
    for event in events:
        hits = points[event.axes][:, event.at(points) > 0]
        missed.append(0.0)
        if (event.at(points[:, : BLOCK // len(SCALES)]) > 0).mean() > _RARE:
            continue
        for particles in (_PARTICLES, BLOCK):  # Few may all end up in one part of a thin region.
            probability, inside = _find(event, hits, particles)
            if not inside.size or (components := _cover(event, inside, dimension, particles)):
                break
        if not inside.size:
            missed[-1] = probability
        elif components:
            fitted += components
        elif _matters(event, size, points):
            narrow.append(event)

    def rest(z: Array) -> Array:
        sizes = size(z)
        for event in narrow:
            sizes = np.where(event.at(z) > 0, 0, sizes)
        return sizes

    proposal = _allot(base, fitted, rest)
    for _ in range(2):
        if not (more := list(_mend(proposal, rest))):
            break
        fitted += more
        proposal = _allot(base, fitted, rest)
    return Sampler(proposal, narrow, missed)


def _find(event: Event, hits: Array, particles: int) -> tuple[float, Array]:
    """The probability of a rare event, and points in it."""
    probability, found, _ = subsets.reach(event.margin, len(event.axes), particles, 0)
    # Subset simulation follows the margin, which may lead to only one region of several.
    starts = np.hstack([found[:, : particles // 2], hits[:, :_PARTICLES]])
    if not starts.size:
        return probability, starts
    starts = starts[:, np.resize(np.arange(starts.shape[1]), max(starts.shape[1], _PARTICLES))]
    steps = _SETTLING_STEPS * min(len(event.axes), 10) * _PARTICLES // particles
    return probability, subsets.settle(lambda z: event.margin(z) > 0, starts, steps, 0)


def _cover(event: Event, inside: Array, dimension: int, particles: int) -> list[Component]:
    """Normals that suit an event, judged on points that they were not fitted to; or none."""
    probability, others, _ = subsets.reach(event.margin, len(event.axes), particles, 1)
    trial = np.zeros((dimension, others.shape[1] + _PARTICLES // 4))
    trial[event.axes] = np.hstack([others, inside[:, -_PARTICLES // 4 :]])
    # One normal suits a ring, and several suit regions that lie apart.
    fits = [list(fit(each, event.axes, dimension)) for each in ([inside], split(inside))]
    proposals = (Proposal.of(each, np.ones(len(each)), BLOCK) for each in fits)
    whole, parts = (each.weights(trial).mean() / probability for each in proposals)
    if others.size and min(whole, parts) > _NARROW:  # These are relative variances.
        return []
    return fits[0] if 2 * whole < parts else fits[1]


def _matters(event: Event, size: Function, points: Array) -> bool:
    probability, inside, _ = subsets.reach(event.at, len(points), _PARTICLES, 0)
    usual = size(points[:, : BLOCK // len(SCALES)]).mean()
    return bool(inside.size and probability * size(inside).mean() > _NEGLIGIBLE * usual)


def _allot(base: Component, fitted: list[Component], size: Function) -> Proposal:
    """Half of the points or more stay with the base. The rest go by what each normal adds."""
    if not fitted:
        return Proposal([base], np.array([BLOCK]))
    components = [base, Component.spherical(len(base.mean), SCALES[2]), *fitted]
    shares = np.array([len(fitted) / 2, len(fitted) / 8, *[1] * len(fitted)])
    trial = Proposal.of(components, shares, max(BLOCK, 64 * len(components)))
    points, weights = trial.draw(0, _PILOT_SEED)
    added = (weights * size(points)) @ trial.responsibilities(points)
    if not (useful := added[2:] > _NEGLIGIBLE * added.sum()).any():
        return Proposal([base], np.array([BLOCK]))
    # The square root leaves room for a part that is small beside the others, but not steady.
    shares = np.sqrt(added / added.sum()) * [1, 1, *useful]
    shares[1:] = np.maximum(shares[1:], np.append(1 / 32, useful / 256) * shares.sum())
    shares[0] = max(shares[0], shares[1:].sum())
    return Proposal.of(components, shares, BLOCK)


def _mend(proposal: Proposal, size: Function) -> Iterator[Component]:
    """Normals for where the variance still comes from, such as a heavy tail."""
    dimension = len(proposal.components[0].mean)
    wide = [Component.spherical(dimension, scale) for scale in SCALES[1:]]
    counts = np.append(proposal.counts, [BLOCK // len(wide)] * len(wide))
    points, weights = Proposal([*proposal.components, *wide], counts).draw(0, _PILOT_SEED)
    sizes = size(points)
    if not (mean := np.mean(sizes * weights)):
        return
    with np.errstate(all="ignore"):
        squares = np.nan_to_num(sizes * weights / mean * (sizes * proposal.weights(points) / mean))
    if not _INEFFICIENT < squares.mean() < np.inf:
        return
    chosen = np.random.default_rng(0).choice(len(sizes), _PARTICLES, p=squares / squares.sum())
    settled = subsets.settle(size, points[:, chosen], _SETTLING_STEPS * min(dimension, 10), 0)
    yield from fit(split(settled), range(dimension), dimension)
