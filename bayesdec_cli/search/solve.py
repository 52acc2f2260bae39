"""The best point of a map to search."""

import math
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.bayes import best_actions, first_of
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.problem import Problem
from bayesdec_cli.core.progress import tracked
from bayesdec_cli.core.record import Json, plain
from bayesdec_cli.core.result import Diagnostics, Result
from bayesdec_cli.distributions.points import effective_size
from bayesdec_cli.sample.draws import Draws, diagnose
from bayesdec_cli.sample.standard_error import independent_error, standard_error
from bayesdec_cli.search.costs import square_costs
from bayesdec_cli.search.problem import LITTLE_LEFT, FailedSearch, Positions, SearchProblem
from bayesdec_cli.search.surfaces import surface_for

_RUNNERS_UP = 5
# Running sums over a whole map gather more rounding than one short sum does.
_LONG_SUMS = 20


class Candidate(NamedTuple):
    point: tuple[float, float]
    expected_loss: float | None
    cost: float
    density: float | None


class SearchSolution(Result):
    """`values` is the `surface` over the grid."""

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
        self.surface = surface_for(problem, self.loss)
        self.values = self.surface.over_grid(self.allowed)
        self._ranked = np.where(self.allowed, np.minimum(self.values, 1e300), np.inf).ravel()
        magnitude = max(abs(self._ranked.min()), self.surface.least_magnitude)
        self.tied = best_actions(self._ranked, _LONG_SUMS * magnitude)
        self.best = self._candidate(int(first_of(self.tied)))
        self.point, self.expected_loss = self.best.point, self.best.expected_loss
        self.tie_count = int(self.tied.sum())

    @property
    def densities(self) -> Array | None:
        """Over the grid, where they stand in for the expected loss."""
        return np.exp(-self.values) if self.surface.by_density else None

    def _point(self, index: int) -> tuple[float, float]:
        row, column = divmod(index, len(self.problem.x.points))
        return float(self.problem.x.points[column]), float(self.problem.y.points[row])

    def _candidate(self, index: int) -> Candidate:
        value, cost = float(self.values.flat[index]), float(self.costs.flat[index])
        if self.surface.by_density:
            return Candidate(self._point(index), None, cost, math.exp(-value))
        return Candidate(self._point(index), value, cost, None)

    def _error_of_mean(self, values: Array) -> float:
        weights, chains = self.belief.masses, self.belief.chains
        if self.belief.source == "draws" or chains is None:
            return standard_error(values * weights, weights, chains)
        return float(
            independent_error(*(np.bincount(chains, x) for x in (values * weights, weights)))
        )

    @cached_property
    def diagnostics(self) -> Diagnostics | None:
        return position_diagnostics(self.belief)

    @cached_property
    def _least_by_draw(self) -> Array:
        return self.surface.by_draw(*self.point)

    @cached_property
    def standard_error(self) -> float | None:
        if self.surface.by_density:
            return None
        if not self.surface.is_sampled:
            return 0.0
        # Where every draw is found, or none, the next might yet differ.
        one_draw = self.loss.sweep.detection if self.loss.sweep else 0
        one_draw /= effective_size(self.belief.weights, len(self.belief.x))
        return self._error_of_mean(self._least_by_draw) if np.ptp(self._least_by_draw) else one_draw

    @cached_property
    def runners_up(self) -> list[tuple[Candidate, bool]]:
        """The best points that do not tie, and whether each is behind by only sampling error."""
        others = np.where(self.tied, np.inf, self._ranked)
        last = np.partition(others, rank := min(_RUNNERS_UP, len(others)) - 1)[rank]
        close = np.flatnonzero((others <= last) & (others < np.inf))
        nearest = close[np.argsort(others[close], kind="stable")[:_RUNNERS_UP]].tolist()
        return [(each, self._too_close_to_call(each)) for each in map(self._candidate, nearest)]

    def _too_close_to_call(self, rival: Candidate) -> bool:
        if not self.surface.is_sampled:
            return False
        if self.diagnostics and not self.diagnostics.sound:
            return True
        gaps = self.surface.by_draw(*rival.point) - self._least_by_draw
        # An error judged from a few replicates is itself uncertain, so it is given more room.
        room = self._error_of_mean(gaps) * (2 if self.belief.source == "draws" else 3.5)
        return bool(np.average(gaps, weights=self.belief.weights) < room)

    def score(self, x: float, y: float) -> tuple[float, bool | None]:
        """The expected loss at any point, and whether the nearest grid point is within budget."""
        problem = self.problem
        if self.surface.by_density:
            raise problem.error(
                "under zero-one loss every point misses a continuous position, so none can be "
                "scored; try --set 'loss={miss: {radius: R}}'",
                "loss",
            )
        if not (problem.budget and problem.x.holds(x) and problem.y.holds(y)):
            return self.surface.at(x, y), None
        cell = problem.y.nearest(np.array(y)), problem.x.nearest(np.array(x))
        return self.surface.at(x, y), bool(self.allowed[cell])

    def entry(self, candidate: Candidate) -> Json:
        x, y = (
            int(each) if each.is_integer() and abs(each) < 1e15 else each
            for each in candidate.point
        )
        entry = {"point": {"x": x, "y": y}, "expected_loss": candidate.expected_loss}
        entry |= {"density": plain(candidate.density)} if self.surface.by_density else {}
        return entry | ({"cost": candidate.cost} if self.problem.budget else {})

    def fields(self, brief: bool) -> Json:
        return self.entry(self.best) | {
            **diagnostic_fields(self.diagnostics),
            **({"bandwidth": self.surface.bandwidth} if self.surface.bandwidth else {}),
            "standard_error": plain(self.standard_error),
            "tie_count": self.tie_count,
            "runners_up": [
                self.entry(each) | {"too_close_to_call": close} for each, close in self.runners_up
            ],
        }


def position_diagnostics(belief: Positions) -> Diagnostics | None:
    if belief.source != "draws":
        return None
    columns = {"x": belief.x, "y": belief.y}
    return diagnose(Draws(columns, belief.weights, belief.chains, belief.divergences), "xy")


class Step(NamedTuple):
    search: Candidate
    probability_found: float  # by this step or an earlier one


class SearchSteps(SearchSolution):
    """It stops early once nothing more can be found."""

    kind = "steps"

    def __init__(self, problem: Problem, count: int) -> None:
        if not (isinstance(problem, SearchProblem) and problem.loss and problem.loss.sweep):
            raise problem.error(
                "--steps is for a search whose loss is 'miss', such as {miss: {radius: 5}}", "loss"
            )
        if count < 1:
            raise BayesdecError(f"there must be at least one step, not {count}")
        limits.refuse_above(limits.STEPS, count, "--steps asks for {} searches")
        super().__init__(problem)
        self.steps: list[Step] = []
        belief, best, unfound = problem.belief, self.best, 1.0
        searched, simulated_at = list(problem.searched), 1.0
        for number in tracked(range(1, count + 1), "Planning searches", count):
            unfound *= best.expected_loss or 0
            self.steps.append(Step(best, 1 - unfound))
            if number == count:
                break
            failed = FailedSearch(*best.point, problem.loss.sweep)
            searched.append(failed)
            weights = belief.masses * problem.unfound([failed], belief.x, belief.y)
            belief = (
                belief.reweighted(weights) if weights.any() else belief._replace(weights=weights)
            )
            if belief.distribution and unfound < LITTLE_LEFT * simulated_at:
                belief = belief.distribution.positions(partial(problem.unfound, searched))
                simulated_at = unfound
            if belief.masses.any():
                best = SearchSolution(replace(problem, location=belief, searched=())).best
            if not belief.masses.any() or best.expected_loss == 1:
                problem.notes.append(f"after search {number}, no other could find anything more")
                break

    def fields(self, brief: bool) -> Json:
        steps = [self.entry(search) | {"probability_found": found} for search, found in self.steps]
        return super().fields(brief) | {"steps": steps}
