"""Where to search, how firm that is, and the working."""

from collections.abc import Iterable, Iterator
from typing import cast

import numpy as np

from bayesdec_cli.core.names import counted, listing
from bayesdec_cli.output import phrases
from bayesdec_cli.output.blocks import (
    MOST_ROWS,
    Answer,
    Aside,
    Block,
    Chosen,
    Lines,
    Sheet,
    Table,
    left_out,
)
from bayesdec_cli.output.numbers import distinct, number, percent, probability
from bayesdec_cli.output.panels import Panel
from bayesdec_cli.output.phrases import figure
from bayesdec_cli.output.risks import RisksView
from bayesdec_cli.output.view import View
from bayesdec_cli.quantity.report import SummariesView
from bayesdec_cli.search.plot import belief_map, solution_maps
from bayesdec_cli.search.problem import SearchProblem, place
from bayesdec_cli.search.solve import Candidate, SearchSolution, whole_if_so

_FORMULAS = {
    "absolute": "the mean of |dx| + |dy|",
    "squared": "the mean of dx^2 + dy^2",
    "zero-one": "1 - p(this cell)",
}
_DISTANCES = {"absolute": "Manhattan", "squared": "squared"}


class SearchView(View[SearchSolution]):
    def report(self) -> Iterator[Block]:
        solution, surface = self.result, self.result.grid.surface
        answer = f"Search at {place(*solution.at)}. {self._outcome()}{self._firmness()}"
        yield Answer(phrases.caution(solution) + answer)
        ranked: list[Candidate] = [solution, *solution.runners_up]
        values = (each.density if surface.by_density else each.expected_loss for each in ranked)
        best, *others = distinct(values)
        columns = {
            "point": [place(*each.at) for each in ranked],
            "density" if surface.by_density else "expected loss": [Chosen(best), *others],
        }
        if solution.problem.budget:
            columns["cost"] = [number(each.cost) for each in ranked]
        if surface.is_sampled:
            close = ("yes" if each.too_close_to_call else "no" for each in solution.runners_up)
            columns["within sampling error"] = ["-", *close]
        rows = list(zip(*columns.values(), strict=True))
        yield Table("The best point (*), and the runners-up", list(columns), rows)
        yield Aside(self.method())

    def sheet(self) -> Sheet:
        problem, grid = self.result.problem, self.result.grid
        x, y = np.meshgrid(problem.x.points, problem.y.points)
        columns = {"x": x, "y": y, "expected_loss": grid.values}
        columns |= {"cost": grid.costs, "allowed": grid.allowed}
        if (densities := grid.densities) is not None:
            columns |= {"expected_loss": np.full(x.shape, np.nan), "density": densities}
        return Sheet(list(columns), columns=[whole_if_so(c.ravel()) for c in columns.values()])

    def working(self) -> Iterable[Block]:
        solution, allowed = self.result, self.result.grid.allowed
        loss, sweep = solution.expected_loss, solution.problem.sweep
        if loss is None:
            reason = f"the density is greatest: {figure(solution.density)}"
        elif sweep:
            inside = figure((1 - loss) / (sweep.detection or 1))
            terms = f"1 - detection × p(inside) = 1 - {figure(sweep.detection)} × {inside}"
            reason = f"the loss is least: {terms} = {figure(loss)}"
        else:
            reason = f"the loss is least: {_FORMULAS[self._loss_name()]} = {figure(loss)}"
        return _working(
            solution.problem,
            f"  Of {allowed.size:,} grid points, {allowed.sum():,} are allowed.",
            f"  At {place(*solution.at)} {reason}.",
        )

    def panels(self) -> Iterable[Panel]:
        return solution_maps(self.result)

    def method(self) -> str:
        solution, belief = self.result, self.result.problem.belief
        noun = "raster cell" if belief.source == "raster" else "quasi-random point"
        text = f"From {phrases.draws(solution) if solution.draws else counted(len(belief.x), noun)}"
        if solution.problem.searched:
            text += f", reweighted by {counted(len(solution.problem.searched), 'failed sweep')}"
        if solution.bandwidth:
            text += f", with a kernel of bandwidth {number(solution.bandwidth)}"
        elif belief.source == "simulation" and not solution.grid.surface.is_sampled:
            text = "From the distribution itself, in closed form"
        if error := solution.standard_error:
            text += f"; the expected loss has a standard error of {number(error, 2)}"
        return f"{text}."

    def _loss_name(self) -> str:
        assert self.result.problem.loss
        return self.result.problem.loss.name

    def _outcome(self) -> str:
        solution, loss = self.result, self.result.expected_loss
        if loss is None:
            text = "The density is highest there"
        elif distance := _DISTANCES.get(self._loss_name()):
            text = f"The mean {distance} distance from there is "
            text += phrases.amount(solution.measure, loss)
        else:
            text = f"The chance of finding it is {percent(1 - loss)}"
        if budget := solution.problem.budget:
            text += f", for a cost of {number(solution.cost)} out of {number(budget.limit)}"
        return f"{text}."

    def _firmness(self) -> str:
        solution = self.result
        if solution.tie_count > 1:
            return f" It ties with {counted(solution.tie_count - 1, 'other point')}."
        if close := [place(*each.at) for each in solution.runners_up if each.too_close_to_call]:
            return f" Another sample could as well favour {listing(close, 'or', 3)}."
        return ""


class StepsView(SearchView):
    def report(self) -> Iterator[Block]:
        solution, steps = self.result, self.result.steps or []
        route = listing((place(*step.at) for step in steps), "and then", 5)
        chance = percent(steps[-1].probability_found)
        answer = f"Search at {route}. The chance of finding it is {chance}."
        yield Answer(phrases.caution(solution) + answer)
        costs = ["cost"] if solution.problem.budget else []
        rows = [
            [
                str(count),
                place(*step.at),
                probability(1 - (step.expected_loss or 0)),
                probability(step.probability_found),
                *(number(step.cost) for _ in costs),
            ]
            for count, step in enumerate(steps[:MOST_ROWS], 1)
        ]
        header = ["step", "point", "chance if it comes to this", "found by now", *costs]
        yield Table("Each search is the best if all before it fail", header, rows, (0, 1))
        yield from left_out(len(steps), "steps")
        yield Aside(self.method())

    def sheet(self) -> Sheet:
        costs = self.result.grid.costs
        rows = (
            [count, *step.at, step.probability_found, float(costs.flat[step.cell])]
            for count, step in enumerate(self.result.steps or (), 1)
        )
        return Sheet(["step", "x", "y", "probability_found", "cost"], rows)


class PosteriorView(SummariesView):
    def working(self) -> Iterable[Block]:
        return _working(cast(SearchProblem, self.result.problem))

    def panels(self) -> Iterable[Panel]:
        return [belief_map(cast(SearchProblem, self.result.problem))]


class PointsView(RisksView):
    def working(self) -> Iterable[Block]:
        return _working(cast(SearchProblem, self.result.problem))


def _working(problem: SearchProblem, *conclusion: str) -> Iterator[Block]:
    belief = f"  The belief is {len(problem.location.x):,} weighted points."
    searches = [
        f"  Within the {area.shape} at ({x:g}, {y:g}), weights are multiplied by 1 - "
        f"{figure(detection)}."
        for x, y, (area, detection) in problem.searched[:MOST_ROWS]
    ]
    yield Lines("The working", [belief, *searches, *conclusion])
    yield from left_out(len(problem.searched), "failed searches")
