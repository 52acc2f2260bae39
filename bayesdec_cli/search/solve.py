"""The best point of a map to search, and the best sequence of them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, Self

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.bayes import best_actions, first_of, regret
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.progress import tracked
from bayesdec_cli.core.record import Detail, Loss, Record
from bayesdec_cli.core.result import Diagnostics, Risks, Score, Solution
from bayesdec_cli.distributions.belief import Belief
from bayesdec_cli.distributions.points import Points, effective_size
from bayesdec_cli.sample.draws import Draws, diagnose
from bayesdec_cli.sample.standard_error import independent_error, standard_error
from bayesdec_cli.search.costs import search_costs
from bayesdec_cli.search.problem import FailedSearch, Positions, SearchProblem, Sweep
from bayesdec_cli.search.simulation import LITTLE_LEFT
from bayesdec_cli.search.surfaces import Surface, surface_for

_RUNNERS_UP = 5
_LONG_SUMS = 20  # Running sums over a whole map gather this much more rounding than a short sum.
_WORST_ALLOWED = 1e300  # so that a point with no density still beats one that is over the budget
_EXACT = 1e15  # below which a float holds every whole number
# In standard errors. An error judged from a few replicates is itself uncertain, so it gets more.
_CLEAR_LEAD = {"draws": 2, "simulation": 3.5}


class Grid(NamedTuple):
    """A `surface` at every grid point. The arrays have shape (y, x)."""

    surface: Surface
    values: Array
    costs: Array
    allowed: Array
    tied: Array  # with the best of the allowed points

    @property
    def densities(self) -> Array | None:
        """Where they stand in for the expected loss."""
        return np.exp(-self.values) if self.surface.by_density else None


class Candidate(Record):
    """A grid point. It has a `density` in place of an expected loss if only that can decide."""

    cell: Detail[int]  # its index in the flattened grid
    point: dict[str, float]
    expected_loss: Loss[float | None]
    density: float | None = None
    cost: float | None = None  # where there is a budget

    @property
    def at(self) -> tuple[float, float]:
        return float(self.point["x"]), float(self.point["y"])


class RunnerUp(Candidate):
    too_close_to_call: bool  # whether it is behind by only sampling error


class Step(Candidate):
    probability_found: float  # by this step or an earlier one


class BestPoint(Solution, Candidate):
    problem: Detail[SearchProblem]
    grid: Detail[Grid]

    headlines = ("point", "expected_loss")

    def held(self, today: Self) -> float:
        """Today's point, even where it would now be over the budget."""
        if self.grid.surface.by_density or self.at == today.at:
            return float(self.bayes_risk)
        return self.grid.surface.at(*today.at)

    @property
    def is_slow(self) -> bool:
        return True


class SearchSolution(BestPoint, Diagnostics):
    """The best point, how firm that is and, if `steps` were asked for, where to go after it."""

    bandwidth: float | None = None
    standard_error: float | None
    tie_count: int
    runners_up: list[RunnerUp]
    steps: list[Step] | None = None


def best_point(problem: SearchProblem) -> BestPoint:
    """The allowed grid point with the least expected loss."""
    costs, allowed = search_costs(problem)
    surface = surface_for(problem)
    values = surface.over_grid(allowed)
    ranked = _ranked(values, allowed)
    tied = best_actions(ranked, _LONG_SUMS * max(abs(ranked.min()), surface.least_magnitude))
    grid = Grid(surface, values, costs, allowed, tied.reshape(values.shape))
    cell = int(first_of(tied))
    risk = math.nan if surface.by_density else float(values.flat[cell])
    figures = _figures(grid, cell)
    return BestPoint(problem=problem, grid=grid, bayes_risk=risk, alternatives={}, **figures)


def solve_search(problem: SearchProblem) -> SearchSolution:
    best, diagnostics = best_point(problem), diagnose_positions(problem.belief)
    grid, surface = best.grid, best.grid.surface
    losses = surface.by_draw(*best.at) if surface.is_sampled else None

    def too_close_to_call(cell: int) -> bool:
        if losses is None:
            return False
        if not diagnostics.sound:
            return True
        belief, gaps = problem.belief, surface.by_draw(*problem.grid_point(cell)) - losses
        room = _CLEAR_LEAD[belief.source] * _error_of_mean(gaps, belief)
        return bool(np.average(gaps, weights=belief.weights) < room)

    return SearchSolution(
        **vars(best),
        **diagnostics.to_dict(),
        bandwidth=surface.bandwidth,
        standard_error=None if surface.by_density else _error_of_loss(losses, problem),
        tie_count=int(grid.tied.sum()),
        runners_up=[
            RunnerUp(**_figures(grid, cell), too_close_to_call=too_close_to_call(cell))
            for cell in _next_best(grid)
        ],
    )


def plan_searches(problem: SearchProblem, count: int) -> SearchSolution:
    """Each search is the best if all before it fail. They stop once nothing more can be found."""
    if not (sweep := problem.sweep):
        raise problem.error(
            "--steps is for a search whose loss is 'miss', such as {miss: {radius: 5}}", "loss"
        )
    if count < 1:
        raise BayesdecError(f"there must be at least one step, not {count}")
    limits.refuse_above(limits.STEPS, count, "--steps asks for {} searches")
    solution = solve_search(problem)
    steps = list(tracked(islice(_steps(solution, sweep), count), "Planning searches", count))
    early = f"after search {len(steps)}, no other could find anything more"
    return replace(solution, steps=steps, notes=(early,) if len(steps) < count else ())


def _steps(best: BestPoint, sweep: Sweep) -> Iterator[Step]:
    problem = best.problem
    belief, searched = problem.belief, list(problem.searched)
    unfound = simulated_at = 1.0
    while True:
        unfound *= best.bayes_risk
        yield Step(**_figures(best.grid, best.cell), probability_found=1 - unfound)
        searched.append(FailedSearch(*best.at, sweep))
        weights = belief.masses * problem.unfound(searched[-1:], belief.x, belief.y)
        belief = belief.reweighted(weights) if weights.any() else belief._replace(weights=weights)
        if belief.distribution and unfound < LITTLE_LEFT * simulated_at:
            belief = Positions.simulated(belief.distribution, partial(problem.unfound, searched))
            simulated_at = unfound
        if not belief.masses.any():
            return
        best = best_point(replace(problem, location=belief, searched=()))
        if best.bayes_risk == 1:
            return


def score_points(
    problem: SearchProblem, proposals: Sequence[tuple[str, Sequence[float] | None]]
) -> Risks:
    """Each proposal is a policy as typed, and its x and y, or None for the best point."""
    best = best_point(problem)
    if (surface := best.grid.surface).by_density:
        raise problem.error(
            "under zero-one loss every point misses a continuous position, so none can be "
            "scored; try --set 'loss={miss: {radius: R}}'",
            "loss",
        )
    least, scores = surface.at(*best.at), []
    for policy, point in proposals:
        x, y = point or best.at
        risk, allowed = surface.at(x, y), None
        if problem.budget and problem.x.holds(x) and problem.y.holds(y):
            allowed = bool(best.grid.allowed[problem.y.nearest(y), problem.x.nearest(x)])
        behind = regret(risk, least, abs(least))
        scores.append(Score(policy=policy, bayes_risk=risk, regret=behind, allowed=allowed))
    return Risks(problem=problem, policies=scores, optimum=least)


def marginals(problem: SearchProblem) -> dict[str, Belief]:
    """The posterior of x, and that of y."""
    belief, bandwidth = problem.belief, problem.loss.bandwidth if problem.loss else None
    if belief.marginals:
        return dict(zip("xy", belief.marginals, strict=True))
    discrete = belief.source == "raster"
    return {
        name: Points(values, belief.weights, discrete=discrete, bandwidth=bandwidth)
        for name, values in (("x", belief.x), ("y", belief.y))
    }


def diagnose_positions(belief: Positions) -> Diagnostics:
    if belief.source != "draws":
        return Diagnostics()
    columns = {"x": belief.x, "y": belief.y}
    return diagnose(Draws(columns, belief.weights, belief.chains, belief.divergences), "xy")


def _figures(grid: Grid, cell: int) -> dict[str, Any]:
    """The fields of the `Candidate` at a cell."""
    problem, by_density = grid.surface.problem, grid.surface.by_density
    x, y = (whole_if_so(np.array(each)).item() for each in problem.grid_point(cell))
    value = float(grid.values.flat[cell])
    return {
        "cell": cell,
        "point": {"x": x, "y": y},
        "expected_loss": None if by_density else value,
        "density": math.exp(-value) if by_density else None,
        "cost": float(grid.costs.flat[cell]) if problem.budget else None,
    }


def whole_if_so(values: Array) -> Array:
    """As integers if they all are, so that a grid point prints as it was typed."""
    whole = values.dtype == float and ((values == values.round()) & (abs(values) < _EXACT)).all()
    return values.astype(int) if whole else values


def _ranked(values: Array, allowed: Array) -> Array:
    return np.where(allowed, np.minimum(values, _WORST_ALLOWED), np.inf).ravel()


def _next_best(grid: Grid) -> list[int]:
    """The cells of the best points that do not tie, in order."""
    others = _ranked(grid.values, grid.allowed & ~grid.tied)
    rank = min(_RUNNERS_UP, len(others)) - 1
    close = np.flatnonzero((others <= np.partition(others, rank)[rank]) & (others < np.inf))
    return [int(cell) for cell in close[np.argsort(others[close], kind="stable")[:_RUNNERS_UP]]]


def _error_of_loss(losses: Array | None, problem: SearchProblem) -> float:
    """`losses` are those of each draw, or None where the expected loss is exact."""
    if losses is None:
        return 0.0
    belief, sweep = problem.belief, problem.sweep
    # Even where all replicates agree, one more point might differ: by a find, or by a typical gap.
    gaps = abs(losses - np.average(losses, weights=belief.weights))
    change = sweep.detection if sweep else float(np.average(gaps, weights=belief.weights))
    one_point = change / effective_size(belief.weights, len(belief.x))
    return max(_error_of_mean(losses, belief), one_point) if np.ptp(losses) else one_point


def _error_of_mean(values: Array, belief: Positions) -> float:
    weights, chains = belief.masses, belief.chains
    if belief.source == "draws" or chains is None:
        return standard_error(values * weights, weights, chains)
    return float(independent_error(*(np.bincount(chains, x) for x in (values * weights, weights))))
