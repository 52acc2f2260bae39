"""Searches one after another, each the best if all before it fail."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from bayesdec_cli import limits
from bayesdec_cli.errors import BayesdecError
from bayesdec_cli.model.problem import Problem
from bayesdec_cli.model.search import LITTLE_LEFT, FailedSearch, SearchProblem
from bayesdec_cli.progress import tracked
from bayesdec_cli.solver.result import Json
from bayesdec_cli.solver.search import Candidate, SearchSolution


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
