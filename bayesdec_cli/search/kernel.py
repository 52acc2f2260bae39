"""The Gaussian kernel that smooths draws on a map."""

import math
from typing import NamedTuple

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.distributions.points import effective_size
from bayesdec_cli.distributions.kernel import Window, boundaries, has_commonest, peak_radius
from bayesdec_cli.search.problem import Axis, Positions, SearchProblem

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
        return np.outer(
            1 / self._inside(y, self.y_boundaries), 1 / self._inside(x, self.x_boundaries)
        )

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
    return Kernel(
        bandwidth,
        boundaries(belief.x, belief.masses, bandwidth),
        boundaries(belief.y, belief.masses, bandwidth),
    )


def _on_points(values: Array, axis: Axis) -> bool:
    steps = axis.in_steps(values)
    return bool((abs(steps - np.rint(steps)) < _ON_A_POINT).all())


class _Discs:
    """Discs around some of the draws, among a subsample in which all count alike."""

    def __init__(self, belief: Positions) -> None:
        order = np.argsort(belief.x)
        below = belief.masses[order].cumsum()
        picked = order[
            np.searchsorted(below, (np.arange(_SUBSAMPLE) + 0.5) / _SUBSAMPLE * below[-1])
        ]
        self.places = belief.x[picked] + 1j * belief.y[picked]
        self.centres = np.unique(self.places[:: _SUBSAMPLE // _CENTRES])
        self.radii = np.sort(abs(self.places - self.centres[:, None]), axis=1)

    def smallest(self, share: float) -> Window:
        radii = self.radii[:, min(math.ceil(share * _SUBSAMPLE), _SUBSAMPLE) - 1]
        held = self.places[abs(self.places - self.centres[radii.argmin()]) <= radii.min()]
        return Window(float(radii.min()), len(np.unique(held)))
