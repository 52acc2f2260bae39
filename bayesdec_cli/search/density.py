"""A Gaussian kernel density on a grid: good to about 1e-8 everywhere, and exact at its top."""

import math
from typing import NamedTuple

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.distributions.kernel import Window, boundaries, has_commonest, peak_radius
from bayesdec_cli.distributions.points import effective_size
from bayesdec_cli.search.problem import Axis, Positions, SearchProblem

_REACH = 6.5  # in kernel sds
_TILE = 8  # lattice steps
_CHUNK = 2048
_ERROR = 1e-7  # relative to the greatest density near the map
_LEAST_ERROR = 1e-9  # of the mean kernel, from cutting it off at its reach
_MOST_EXACT = 2e8  # draws x points
_SUBSAMPLE = 4096
_CENTRES = 512
_ON_A_POINT = 1e-6  # grid steps


class Kernel(NamedTuple):
    """One sd for both axes, since a map's distances are the same in every direction."""

    bandwidth: float
    x_boundaries: tuple[float, float] = (-math.inf, math.inf)
    y_boundaries: tuple[float, float] = (-math.inf, math.inf)

    def log_values(self, belief: Positions, x: float, y: float) -> Array:
        """What each draw adds at a point, leaving out the normal density's constant."""
        with np.errstate(over="ignore"):
            logs = -((belief.x - x) ** 2 + (belief.y - y) ** 2) / (2 * self.bandwidth**2)
        return np.asarray(logs + np.log(self.gains(np.array([x]), np.array([y]))[0]))

    def gains(self, x: Array, y: Array) -> Array:
        """Factors of shape (y, x), which make up for what spills over the boundaries."""
        down, across = self._inside(y, self.y_boundaries), self._inside(x, self.x_boundaries)
        return np.outer(1 / down, 1 / across)

    def _inside(self, points: Array, ends: tuple[float, float]) -> Array:
        depths = np.maximum([points - ends[0], ends[1] - points], 0) / self.bandwidth
        return np.asarray(np.vectorize(math.erfc)(-depths / math.sqrt(2)).prod(axis=0) / 4)


def fitted_kernel(problem: SearchProblem) -> Kernel:
    """As wide as the highest peak calls for, but not so narrow that the grid could miss it."""
    belief, x, y = problem.belief, problem.x, problem.y
    size = effective_size(belief.weights, len(belief.x))
    if _on_points(belief.x, x) and _on_points(belief.y, y):
        masses = belief.by_cell(x, y)
        if masses.any() and has_commonest(masses[masses > 0], size):
            return Kernel(min(x.step, y.step) / 10)  # which reaches no other point
    radius = peak_radius(_Discs(belief).smallest, size, dimensions=2)
    bandwidth = max(radius, x.step, y.step) / 2
    ends = (boundaries(values, belief.masses, bandwidth) for values in (belief.x, belief.y))
    return Kernel(bandwidth, *ends)


def _on_points(values: Array, axis: Axis) -> bool:
    steps = axis.in_steps(values)
    return bool((abs(steps - np.rint(steps)) < _ON_A_POINT).all())


class _Discs:
    """Discs around some of the draws, among a subsample in which all count alike."""

    def __init__(self, belief: Positions) -> None:
        order = np.argsort(belief.x)
        below = belief.masses[order].cumsum()
        levels = (np.arange(_SUBSAMPLE) + 0.5) / _SUBSAMPLE * below[-1]
        picked = order[np.searchsorted(below, levels)]
        self.places = belief.x[picked] + 1j * belief.y[picked]
        self.centres = np.unique(self.places[:: _SUBSAMPLE // _CENTRES])
        self.radii = np.sort(abs(self.places - self.centres[:, None]), axis=1)

    def smallest(self, share: float) -> Window:
        radii = self.radii[:, min(math.ceil(share * _SUBSAMPLE), _SUBSAMPLE) - 1]
        held = self.places[abs(self.places - self.centres[radii.argmin()]) <= radii.min()]
        return Window(float(radii.min()), len(np.unique(held)))


def log_density(belief: Positions, kernel: Kernel, x: Axis, y: Axis, allowed: Array) -> Array:
    """Exact at every allowed point that could be the highest."""
    shares, bandwidth = belief.shares, kernel.bandwidth
    sums, top = _approximate(belief, bandwidth, x, y)
    gains = kernel.gains(x.points, y.points)
    sums, top = sums * gains, top * gains.max()
    with np.errstate(divide="ignore"):
        logs, log_shares = np.log(sums), np.log(shares)
    best = sums[allowed].max()
    error = _ERROR * top + _LEAST_ERROR
    rivals, remote = allowed & (sums >= best - error), best <= 2 * error
    if remote:
        # Every allowed point is far from the draws, so the nearest draw bounds its density.
        from scipy.spatial import KDTree

        held = shares > 0
        tree = KDTree(np.column_stack([belief.x[held], belief.y[held]]))
        distances, nearest = tree.query(np.stack(np.meshgrid(x.points, y.points), axis=-1))
        bound = -((np.asarray(distances) / bandwidth) ** 2) / 2 + np.log(gains)
        logs = bound + log_shares[held][nearest]
        rivals = allowed & (bound >= logs[allowed].max())
    rows, columns = np.nonzero(rivals)
    if len(rows) * len(shares) > _MOST_EXACT and not remote:
        logs[rivals] = math.log(best)  # a plateau: so many points so level are tied
    else:
        for row, column in zip(rows, columns, strict=True):
            terms = log_shares + kernel.log_values(belief, x.points[column], y.points[row])
            logs[row, column] = terms.max() + math.log(np.exp(terms - terms.max()).sum())
    return np.asarray(logs - math.log(math.tau * bandwidth**2))


def _approximate(belief: Positions, bandwidth: float, x: Axis, y: Axis) -> tuple[Array, float]:
    """The mean kernel at each grid point, and its greatest value on the way."""
    (across, x_sd, to_x), (down, y_sd, to_y) = (_lattice(axis, bandwidth) for axis in (x, y))
    u, v = across.in_steps(belief.x), down.in_steps(belief.y)
    width, height = len(across.points), len(down.points)
    x_reach, y_reach = math.ceil(_REACH * x_sd), math.ceil(_REACH * y_sd)
    near = (-x_reach < u) & (u < width - 1 + x_reach) & (-y_reach < v) & (v < height - 1 + y_reach)
    tiles = (v[near] + y_reach) // _TILE * (width + 2 * x_reach) + (u[near] + x_reach) // _TILE
    order = np.argsort(tiles.astype(np.intp))
    picked = np.flatnonzero(near)[order]
    u, v, shares = u[picked], v[picked], belief.shares[picked]
    new_tiles = np.flatnonzero(np.diff(tiles[order], prepend=-1))
    starts = np.union1d(new_tiles, np.arange(0, len(u), _CHUNK))
    sums = np.zeros((height, width))
    for part in map(slice, starts, [*starts[1:], len(u)]):
        columns, x_kernel = _kernel(u[part], x_sd, x_reach, width)
        rows, y_kernel = _kernel(v[part], y_sd, y_reach, height)
        sums[rows, columns] += (y_kernel * shares[part]) @ x_kernel.T
    top = float(sums.max())
    sums = sums if to_y is None else to_y @ sums
    return (sums if to_x is None else sums @ to_x.T), top


def _lattice(axis: Axis, bandwidth: float) -> tuple[Axis, float, Array | None]:
    """Where to spread the draws, the kernel's sd there in steps, and the way back to the axis.

    A wide kernel is two narrower ones in turn, and the first can go to a coarser lattice.
    """
    if bandwidth < 2.2 * axis.step:
        return axis, bandwidth / axis.step, None
    step, sd = bandwidth / 2.2, bandwidth / math.sqrt(2)
    points = np.arange(axis.points[0] - _REACH * sd, axis.points[-1] + _REACH * sd + step, step)
    second = np.exp(-(((axis.points[:, None] - points) / sd) ** 2) / 2)
    return Axis(points, step), sd / step, second * step / (sd * math.sqrt(math.pi))


def _kernel(places: Array, sd: float, reach: int, count: int) -> tuple[slice, Array]:
    """The lattice points that some draws reach, and the kernel from each draw to each."""
    first = max(0, math.floor(places.min()) - reach + 1)
    last = min(count, math.ceil(places.max()) + reach)
    z = np.square(np.arange(first, last)[:, None] - places)
    z *= -0.5 / sd**2
    return slice(first, last), np.exp(z, out=z)
