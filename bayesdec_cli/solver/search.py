"""The best point of a map to search."""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bayesdec_cli.model.arrays import Array
from bayesdec_cli.model.belief import Belief
from bayesdec_cli.model.point_losses import Linear, Squared
from bayesdec_cli.model.points import Points
from bayesdec_cli.model.problem import Problem
from bayesdec_cli.model.search import Axis, Positions, SearchProblem
from bayesdec_cli.solver.maps import density, distances
from bayesdec_cli.solver.maps.costs import square_costs
from bayesdec_cli.solver.maps.coverage import coverage
from bayesdec_cli.solver.result import Json, Result, plain
from bayesdec_cli.solver.verdict import best_actions, first_of

_RUNNERS_UP = 5
# Running sums over a whole map gather more rounding than one short sum does.
_ROUNDING = 20


class Candidate(NamedTuple):
    point: tuple[float, float]
    expected_loss: float | None
    cost: float
    density: float | None


class SearchSolution(Result):
    """`surface` is least at the best point: the expected loss, or else minus the log density."""

    kind = "search"
    problem: SearchProblem

    def __init__(self, problem: SearchProblem) -> None:
        assert problem.loss is not None
        self.problem, self.loss, self.belief = problem, problem.loss, problem.belief
        budget = problem.budget
        self.costs = square_costs(problem.terrain, budget.square) if budget else problem.terrain
        self.allowed: Array = self.costs <= (budget.limit * (1 + 1e-12) if budget else math.inf)
        if budget and not self.allowed.any():
            x, y = self._point(int(self.costs.argmin()))
            raise problem.error(
                f"no point is within the budget of {budget.limit:.12g}; the cheapest, at "
                f"({x:.12g}, {y:.12g}), costs {self.costs.min():.12g}",
                *("budget", "limit"),
            )
        self.bandwidth = self.loss.bandwidth
        if self.loss.name == "zero-one" and self.belief.source == "draws" and not self.bandwidth:
            self.bandwidth = density.scott_bandwidth(self.belief) or min(
                problem.x.step, problem.y.step
            )
        # A continuous position is never hit exactly, so zero-one loss goes by the density.
        self.by_density = self.loss.name == "zero-one" and bool(
            self.bandwidth or self.belief.source != "raster"
        )
        # A distance is a sum over the axes, which a whole distribution has in closed form.
        self._by_axis = (
            {"squared": Squared(), "absolute": Linear()}.get(self.loss.name)
            if self.belief.marginals
            else None
        )
        self.surface = self._surface()
        self._ranked = np.where(self.allowed, np.minimum(self.surface, 1e300), np.inf).ravel()
        floor = 0 if self.loss.name in ("absolute", "squared") else 1
        self.tied = best_actions(self._ranked, _ROUNDING * max(abs(self._ranked.min()), floor))
        self.best = self._candidate(int(first_of(self.tied)))
        self.point, self.expected_loss = self.best[:2]
        self.tie_count = int(self.tied.sum())

    def _surface(self) -> Array:
        problem, belief, name = self.problem, self.belief, self.loss.name
        x, y = problem.x, problem.y
        if sweep := self.loss.sweep:
            return 1 - sweep.detection * coverage(
                sweep.area.padded(problem.magnitude), belief, x, y
            )
        if self._by_axis:
            return np.asarray(self._along(0, x.points) + self._along(1, y.points)[:, None])
        shares = belief.masses / belief.masses.sum()
        if name != "zero-one":
            along = distances.mean_squared if name == "squared" else distances.mean_absolute
            return np.asarray(along(belief.x, shares, x) + along(belief.y, shares, y)[:, None])
        if self.bandwidth:
            return -density.log_density(belief, self.bandwidth, x, y, self.allowed)
        if belief.log_density:
            across, down = (each.ravel() for each in np.meshgrid(x.points, y.points))
            remaining = problem.location.masses @ problem.unfound(
                problem.searched, belief.x, belief.y
            )
            with np.errstate(divide="ignore"):
                logs = belief.log_density(across, down) + np.log(
                    problem.unfound(problem.searched, across, down) / remaining
                )
            return np.asarray(-logs.reshape(self.allowed.shape))
        return 1 - cell_probabilities(belief, x, y)

    def _along(self, axis: int, points: Iterable[float]) -> Array:
        assert self._by_axis
        assert self.belief.marginals
        return np.array([self._by_axis.expected(self.belief.marginals[axis], x) for x in points])

    @property
    def is_sampled(self) -> bool:
        return (
            self.belief.source != "raster"
            and not self._by_axis
            and not (self.by_density and not self.bandwidth)
        )

    def _point(self, index: int) -> tuple[float, float]:
        row, column = divmod(index, len(self.problem.x.points))
        return float(self.problem.x.points[column]), float(self.problem.y.points[row])

    def _candidate(self, index: int) -> Candidate:
        value, cost = float(self.surface.flat[index]), float(self.costs.flat[index])
        if self.by_density:
            return Candidate(self._point(index), None, cost, math.exp(-value))
        return Candidate(self._point(index), value, cost, None)

    def losses_at(self, x: float, y: float) -> Array:
        """The loss for each draw; for a kernel density, minus the kernel."""
        belief = self.belief
        if sweep := self.loss.sweep:
            return 1 - sweep.detection * self.problem.covers(sweep.area, (x, y), belief.x, belief.y)
        if self.bandwidth:
            return np.asarray(-np.exp(density.log_kernels(belief, self.bandwidth, x, y)))
        if self.loss.name == "squared":
            return np.asarray((belief.x - x) ** 2 + (belief.y - y) ** 2)
        distance = abs(belief.x - x) + abs(belief.y - y)
        return np.asarray(distance if self.loss.name == "absolute" else 1.0 * (distance > 0))

    def _error_of_mean(self, values: Array) -> float:
        """Draws are taken to be independent."""
        if not self.is_sampled:
            return 0.0
        weights = self.belief.masses
        residuals = weights * (values - np.average(values, weights=weights))
        if self.belief.starts is not None:
            residuals = np.add.reduceat(residuals, self.belief.starts)
        size = len(residuals)
        return (
            float(np.sqrt((residuals**2).sum() * size / (size - 1)) / weights.sum())
            if size > 1
            else math.nan
        )

    @cached_property
    def standard_error(self) -> float | None:
        return None if self.by_density else self._error_of_mean(self.losses_at(*self.point))

    @cached_property
    def runners_up(self) -> list[tuple[Candidate, bool]]:
        """The best points that do not tie, and whether each is behind by only sampling error."""
        others = np.where(self.tied, np.inf, self._ranked)
        last = np.partition(others, rank := min(_RUNNERS_UP, len(others)) - 1)[rank]
        close = np.flatnonzero((others <= last) & (others < np.inf))
        least, found = self.losses_at(*self.point), []
        for index in close[np.argsort(others[close], kind="stable")[:_RUNNERS_UP]].tolist():
            gaps = self.losses_at(*self._point(index)) - least
            # An error judged from a few replicates is itself uncertain, so it is given more room.
            room = self._error_of_mean(gaps) * (2 if self.belief.starts is None else 3.5)
            doubtful = self.is_sampled and np.average(gaps, weights=self.belief.weights) < room
            found.append((self._candidate(index), bool(doubtful)))
        return found

    def score(self, x: float, y: float) -> tuple[float, bool | None]:
        """The expected loss at any point, and whether the nearest grid point is within budget."""
        problem = self.problem
        if self.by_density:
            raise problem.error(
                "under zero-one loss every point misses a continuous position, so none can be "
                "scored; try --set 'loss={miss: {radius: R}}'",
                "loss",
            )
        allowed = bool(self.allowed[problem.y.nearest(np.array(y)), problem.x.nearest(np.array(x))])
        risk = float(np.average(self.losses_at(x, y), weights=self.belief.weights))
        if self._by_axis:
            risk = float((self._along(0, [x]) + self._along(1, [y]))[0])
        on_map = problem.x.holds(x) and problem.y.holds(y)
        return risk, allowed if problem.budget and on_map else None

    def entry(self, candidate: Candidate) -> Json:
        x, y = (
            int(each) if each.is_integer() and abs(each) < 1e15 else each
            for each in candidate.point
        )
        entry = {"point": {"x": x, "y": y}, "expected_loss": candidate.expected_loss}
        entry |= {"density": plain(candidate.density)} if self.by_density else {}
        return entry | ({"cost": candidate.cost} if self.problem.budget else {})

    def fields(self, brief: bool) -> Json:
        return self.entry(self.best) | {
            **({"bandwidth": self.bandwidth} if self.bandwidth else {}),
            "standard_error": plain(self.standard_error),
            "tie_count": self.tie_count,
            "runners_up": [
                self.entry(each) | {"too_close_to_call": close} for each, close in self.runners_up
            ],
        }


def cell_probabilities(belief: Positions, x: Axis, y: Axis) -> Array:
    """The belief's share in the cell around each grid point."""
    edges = [np.append(a.points - a.step / 2, a.points[-1] + a.step / 2) for a in (y, x)]
    return np.asarray(
        np.histogram2d(belief.y, belief.x, edges, weights=belief.masses)[0] / belief.masses.sum()
    )


def marginals(problem: Problem) -> tuple[dict[str, Belief], int | None]:
    """The belief about each coordinate, and the number of draws if it is made of draws."""
    assert isinstance(problem, SearchProblem)
    if exact := problem.belief.marginals:
        return dict(zip("xy", exact, strict=True)), None
    source, x, y, weights, *_ = problem.belief
    bandwidth = problem.loss.bandwidth if problem.loss else None
    found: dict[str, Belief] = {
        name: Points(values, weights, discrete=source == "raster", bandwidth=bandwidth)
        for name, values in (("x", x), ("y", y))
    }
    return found, len(x) if source == "draws" else None
