"""Each loss of a search, over the whole grid and at one point."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.distributions.point_losses import Linear, PointLoss, Squared
from bayesdec_cli.search.coverage import coverage
from bayesdec_cli.search.density import Kernel, fitted_kernel, log_density
from bayesdec_cli.search.problem import Axis, SearchProblem, Sweep


class Surface(ABC):
    """What is least at the best point: the expected loss or, `by_density`, minus the log density.

    A continuous position is never hit exactly, so under zero-one loss only its density can decide.
    """

    by_density = False
    bandwidth: float | None = None
    least_magnitude = 1.0  # of the terms that were summed, however small the sum

    def __init__(self, problem: SearchProblem) -> None:
        self.problem, self.belief = problem, problem.belief

    @property
    def is_sampled(self) -> bool:
        return self.belief.source != "raster"

    @abstractmethod
    def over_grid(self, allowed: Array) -> Array: ...

    @abstractmethod
    def by_draw(self, x: float, y: float) -> Array:
        """What each draw adds at a point; the less, the better."""

    def at(self, x: float, y: float) -> float:
        return float(np.average(self.by_draw(x, y), weights=self.belief.weights))


class Missed(Surface):
    def __init__(self, problem: SearchProblem, sweep: Sweep) -> None:
        super().__init__(problem)
        self.area, self.detection = sweep

    def over_grid(self, allowed: Array) -> Array:
        area = self.area.padded(self.problem.magnitude)
        return 1 - self.detection * coverage(area, self.belief, self.problem.x, self.problem.y)

    def by_draw(self, x: float, y: float) -> Array:
        inside = self.problem.covers(self.area, (x, y), self.belief.x, self.belief.y)
        return 1 - self.detection * inside


class MeanDistance(Surface):
    """Manhattan distance for a `power` of 1, and squared distance for 2."""

    least_magnitude = 0.0

    def __init__(self, problem: SearchProblem, power: int) -> None:
        super().__init__(problem)
        self.power = power

    def over_grid(self, allowed: Array) -> Array:
        belief, problem = self.belief, self.problem
        along = _mean_squared if self.power == 2 else _mean_absolute
        shares = belief.shares
        across, down = along(belief.x, shares, problem.x), along(belief.y, shares, problem.y)
        return np.asarray(across + down[:, None])

    def by_draw(self, x: float, y: float) -> Array:
        dx, dy = abs(self.belief.x - x), abs(self.belief.y - y)
        return np.asarray(dx**self.power + dy**self.power)


class ExactDistance(MeanDistance):
    """From the distributions of x and y, where the belief still has them."""

    is_sampled = False

    def _along(self, axis: int, points: Iterable[float]) -> Array:
        assert self.belief.marginals
        loss: PointLoss = Squared() if self.power == 2 else Linear()
        return np.array([loss.expected(self.belief.marginals[axis], x) for x in points])

    def over_grid(self, allowed: Array) -> Array:
        across, down = self._along(0, self.problem.x.points), self._along(1, self.problem.y.points)
        return np.asarray(across + down[:, None])

    def at(self, x: float, y: float) -> float:
        return float((self._along(0, [x]) + self._along(1, [y]))[0])


class WrongCell(Surface):
    """Zero-one loss on a raster."""

    def over_grid(self, allowed: Array) -> Array:
        return 1 - self.belief.by_cell(self.problem.x, self.problem.y)

    def by_draw(self, x: float, y: float) -> Array:
        return np.asarray((self.belief.x != x) | (self.belief.y != y), dtype=float)


class OwnDensity(WrongCell):
    """Zero-one loss for a distribution."""

    by_density = True
    is_sampled = False

    def over_grid(self, allowed: Array) -> Array:
        problem, belief = self.problem, self.belief
        assert belief.distribution
        x, y = (each.ravel() for each in np.meshgrid(problem.x.points, problem.y.points))
        remaining = belief.masses.sum() * belief.scale
        unfound = problem.unfound(problem.searched, x, y)
        with np.errstate(divide="ignore"):
            logs = belief.distribution.log_density(x, y) + np.log(unfound / remaining)
        return np.asarray(-logs.reshape(allowed.shape))


class KernelDensity(Surface):
    """Zero-one loss for draws."""

    by_density = True
    bandwidth: float

    def __init__(self, problem: SearchProblem, bandwidth: float | None) -> None:
        super().__init__(problem)
        self.kernel = Kernel(bandwidth) if bandwidth else fitted_kernel(problem)
        self.bandwidth = self.kernel.bandwidth

    def over_grid(self, allowed: Array) -> Array:
        return -log_density(self.belief, self.kernel, self.problem.x, self.problem.y, allowed)

    def by_draw(self, x: float, y: float) -> Array:
        return np.asarray(-np.exp(self.kernel.log_values(self.belief, x, y)))


def surface_for(problem: SearchProblem) -> Surface:
    belief, loss = problem.belief, problem.loss
    if loss is None:
        raise problem.missing_loss()
    if loss.sweep:
        return Missed(problem, loss.sweep)
    if loss.name != "zero-one":
        power = 2 if loss.name == "squared" else 1
        return ExactDistance(problem, power) if belief.marginals else MeanDistance(problem, power)
    if loss.bandwidth or belief.source == "draws":
        return KernelDensity(problem, loss.bandwidth)
    return WrongCell(problem) if belief.source == "raster" else OwnDensity(problem)


def _mean_squared(values: Array, shares: Array, axis: Axis) -> Array:
    offsets = values - axis.points[0]
    mean = (shares * offsets).sum()
    variance = (shares * (offsets - mean) ** 2).sum()
    return np.asarray(variance + (axis.points - axis.points[0] - mean) ** 2)


def _mean_absolute(values: Array, shares: Array, axis: Axis) -> Array:
    """From the weight and the weighted sum of the draws below each point."""
    offsets, points = values - axis.points[0], axis.points - axis.points[0]
    gaps = np.clip(np.ceil(axis.in_steps(values)), 0, len(points)).astype(np.intp)
    below = np.bincount(gaps, shares, len(points) + 1).cumsum()
    moment = np.bincount(gaps, shares * offsets, len(points) + 1).cumsum()
    distances = points * (2 * below[:-1] - below[-1]) - 2 * moment[:-1] + moment[-1]
    return np.asarray(np.maximum(distances, 0))
