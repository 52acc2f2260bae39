"""The risk of the Bayes rule for multivariate normals, by importance sampling."""

import math
from collections.abc import Iterator
from itertools import islice, pairwise

import numpy as np

from bayesdec_cli.core.arrays import Array, from_logs, normalised
from bayesdec_cli.core.bayes import first_of, weigh
from bayesdec_cli.core.effort import Effort, effort
from bayesdec_cli.distributions.multinormal import Gaussians, MultiNormal
from bayesdec_cli.sample.quasirandom import (
    RARE_ERROR,
    REPLICATES,
    TARGET_ERROR,
    doubling,
    normal_points,
    replicate_error,
)
from bayesdec_cli.states.problem import StatesProblem

_MOST_WORK = 3e9  # points x normals x the cost of one density
_BLOCK, _ROUGH_BLOCK = 1 << 13, 1 << 10
_MOST_CELLS = 1 << 21  # points x normals, at a time
_MOST_COORDINATES = 1 << 18  # points x dimensions, at a time
_COORDINATE_COST = 20  # of drawing one, beside that of its share in one density
_PRODUCT_COST = 1 / 16  # likewise, of one cell of a matrix
_NEIGHBOURS = 4  # parts of another state's mixture, with which a normal may be confused
_RARE = 0.02
_LEAST_REGRET = 1e-250  # beside the largest
_NEGLIGIBLE = 1e-4  # beside the largest part of the regret
_LOG_ODDS = np.linspace(-700, 700, 2801)
_TILTS = np.linspace(0, 1, 201)[:, None]


def simulate_confusion(
    problem: StatesProblem, gaussians: Gaussians, loss: Array
) -> tuple[Array, float, tuple[str, ...]]:
    """p(action | state), the standard error of the Bayes risk, and any notes.

    Every normal gives the same number of points, and each point counts for every state by its
    share of the density there, which is far steadier than counting it for one state alone.
    """
    owners = [state for state, blend in enumerate(gaussians.blends) for _ in blend]
    weights = np.zeros((len(problem.states), len(owners)))
    weights[owners, np.arange(len(owners))] = [w for blend in gaussians.blends for w, _ in blend]
    regret = _regret(problem, loss) * problem.prior
    pair_regret = regret[:, owners] * weights.sum(axis=0)
    sources = [*gaussians.normals, *_on_boundaries(gaussians, pair_regret)]
    dimension = gaussians.dimension
    cost = _cost(sources, dimension)
    is_rough = effort.get() is not Effort.FULL
    affordable = max(1, int(_MOST_WORK / cost / REPLICATES))
    most_points = min(_BLOCK, _MOST_COORDINATES // dimension)
    block = min(_ROUGH_BLOCK if is_rough else _BLOCK, affordable, most_points)
    batch = max(1, min(most_points, _MOST_CELLS // len(sources)) // block)

    def draw(start: int, stop: int, seed: int) -> Iterator[Array]:
        """The normals share their standard points, unless those are too few to be typical."""
        z = normal_points(start, stop, dimension, seed)
        for index, source in enumerate(sources):
            if affordable < _ROUGH_BLOCK:
                z = normal_points(start, stop, dimension, seed + index * REPLICATES)
            yield source.from_standard(z)

    def sums(start: int, stop: int, seed: int) -> Array:
        total, drawn = np.zeros(regret.T.shape), draw(start, stop, seed)
        while some := list(islice(drawn, batch)):
            points = np.hstack(some)
            shares = from_logs(np.array([each.log_density(points) for each in sources]).T)
            shares = weights @ shares.T[: len(owners)]
            choice = first_of(weigh(shares.T, regret)[1])
            total += np.array([np.bincount(choice, each, len(regret)) for each in shares])
        return total

    for size, totals in doubling(sums, block):
        replicates = normalised(totals.transpose(2, 0, 1)).T  # (actions, states, replicates)
        chance_error = replicate_error(problem.prior @ replicates).max()
        regrets = np.einsum("asr,as->r", replicates, regret)
        error = float(replicate_error(regrets))
        firm = (is_rough or chance_error < TARGET_ERROR) and error <= RARE_ERROR * regrets.mean()
        if firm or 2 * size * cost > _MOST_WORK:
            break
    note = f"the chance of each action is simulated, to within about {2 * chance_error:.1g}"
    notes = (note,) if chance_error > 2 * TARGET_ERROR else ()
    if attitude := problem.measure.attitude:
        joint = (replicates.T * problem.prior[:, None]).reshape(REPLICATES, -1)
        perfect = attitude.certain_equivalent(problem.prior, loss.min(axis=0))
        regrets = attitude.certain_equivalent(joint, loss.T.ravel()) - perfect
        error = float(replicate_error(regrets))
    return replicates.mean(axis=2), math.hypot(error, regrets.mean() / size, math.ulp(0)), notes


def _cost(sources: list[MultiNormal], dimension: int) -> float:
    """Of one point from each normal, with the density of every normal there."""
    products = sum(not each.is_diagonal for each in sources) * dimension**2 * _PRODUCT_COST
    densities = len(sources) * max(len(sources) * (12 + dimension), products)
    return max(densities, _COORDINATE_COST * dimension)


def _regret(problem: StatesProblem, loss: Array) -> Array:
    """In utility, if the problem has a risk attitude."""
    if not (attitude := problem.measure.attitude):
        return np.asarray(loss - loss.min(axis=0))
    regret, log_factor = attitude.regrets(loss, problem.prior > 0)
    regret = regret * np.exp(log_factor)
    has_regret = (loss > loss.min(axis=0)) & (problem.prior > 0)
    if (regret[has_regret] < _LEAST_REGRET * regret.max()).any():
        raise problem.error(
            "beside these stakes, the attitude to risk is so strong that the answer rests on "
            "mistakes too rare to simulate; soften it, or observe one number",
            attitude.key,
        )
    return np.asarray(regret)


def _on_boundaries(gaussians: Gaussians, regret: Array) -> list[MultiNormal]:
    """Normals that lie where mistakes are made between normals that are far apart.

    `regret` is that of each action, times the prior of each normal.
    """
    normals = gaussians.normals
    found = [
        each
        for i, j in _neighbours(gaussians)
        for each in _tilts(normals[i], normals[j], regret[:, [i, j]])
    ]
    found.sort(key=lambda each: -each[0])
    least = found[0][0] + math.log(_NEGLIGIBLE) if found else 0
    needed = [normal for bound, normal in found if normal and bound > least]
    return needed[: 2 * len(normals)]


def _neighbours(gaussians: Gaussians) -> list[tuple[int, int]]:
    """Each normal, paired with those of every other state that are densest at its mean."""
    means = np.array([each.mean for each in gaussians.normals]).T
    spans = pairwise(np.cumsum([0, *map(len, gaussians.blends)]).tolist())
    pairs = set()
    for blend, (start, stop) in zip(gaussians.blends, spans, strict=True):
        logs = np.array([math.log(weight) + each.log_density(means) for weight, each in blend])
        for i, nearest in enumerate((start + np.argsort(-logs.T)[:, :_NEIGHBOURS]).tolist()):
            if not start <= i < stop:
                pairs |= {(min(i, j), max(i, j)) for j in nearest}
    return sorted(pairs)


def _tilts(
    first: MultiNormal, second: MultiNormal, regret: Array
) -> Iterator[tuple[float, MultiNormal | None]]:
    """At each boundary between two normals: the log of Chernoff's bound on the regret there and,
    if either seldom reaches it, the product first^(1 - t) second^t that is centred on it."""
    shares = from_logs(np.column_stack([0 * _LOG_ODDS, _LOG_ODDS]))
    best = (shares @ regret.T).argmin(axis=1)
    if not len(changes := np.flatnonzero(np.diff(best))):
        return
    # In these axes the first is a standard normal, and the second has independent coordinates.
    root = first.whitener @ second.root
    variances, axes = np.linalg.eigh(root @ root.T)
    mean = axes.T @ first.whitener @ (second.mean - first.mean)
    precision = 1 - _TILTS + _TILTS / variances
    centre = _TILTS * mean / variances / precision
    squares = precision * centre**2 - _TILTS * (mean**2 / variances + np.log(variances))
    log_overlap = (squares - np.log(precision)).sum(axis=1) / 2
    for change in changes:
        gain = abs(regret[best[change]] - regret[best[change + 1]])
        if not gain.all():
            continue
        bounds = log_overlap + np.hstack([1 - _TILTS, _TILTS]) @ np.log(gain)
        t, back = bounds.argmin(), first.root @ axes
        rare = bounds[t] < math.log(_RARE * gain.max())
        covariance = (back / precision[t]) @ back.T
        yield bounds[t], MultiNormal(first.mean + back @ centre[t], covariance) if rare else None
