"""What the commands do with a search problem."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from bayesdec_cli.core.names import fold
from bayesdec_cli.core.problem import Common
from bayesdec_cli.core.result import Result, Risks, Solution
from bayesdec_cli.files.formulas import parse_numbers
from bayesdec_cli.files.nodes import Node
from bayesdec_cli.files.template import Binding
from bayesdec_cli.kind import Kind, Options

if TYPE_CHECKING:
    from bayesdec_cli.search.problem import SearchProblem


class Search(Kind["SearchProblem"]):
    name = "search"
    marks = ("map",)
    keys = ("map", "location", "terrain", "budget", "searched")
    refusals: ClassVar = {
        "observed": "--observed is for states and trees; in a search problem, what was seen goes "
        "under 'searched'"
    }

    def solve(self, problem: "SearchProblem", options: Options) -> Solution:
        from bayesdec_cli.search.report import SearchView, StepsView
        from bayesdec_cli.search.solve import plan_searches, solve_search

        if options.steps is None:
            return SearchView.of(solve_search(problem))
        return StepsView.of(plan_searches(problem, options.steps))

    def choose(self, problem: "SearchProblem") -> Solution:
        from bayesdec_cli.search.solve import best_point

        return best_point(problem)

    def posterior(self, problem: "SearchProblem", options: Options) -> Result:
        from bayesdec_cli.quantity.summaries import summarise
        from bayesdec_cli.search.report import PosteriorView
        from bayesdec_cli.search.solve import diagnose_positions, marginals

        diagnostics = diagnose_positions(problem.belief)
        return PosteriorView.of(summarise(problem, marginals(problem), options.level, diagnostics))

    def risk(self, problem: "SearchProblem", policies: Sequence[str]) -> Risks:
        from bayesdec_cli.core.policies import require_numbers
        from bayesdec_cli.search.report import PointsView
        from bayesdec_cli.search.solve import score_points

        def point(text: str) -> list[float] | None:
            if fold(text) == "optimal":
                return None
            require_numbers(text, ["x", "y"])
            return parse_numbers(text, problem.parameters.values, 2)

        proposals = [(text, point(text)) for text in policies or ["optimal"]]
        return PointsView.of(score_points(problem, proposals))

    def read(self, binding: Binding, fields: dict[str, Node], common: Common) -> "SearchProblem":
        from bayesdec_cli.search.read import read_search_problem

        problem = read_search_problem(fields, binding.scope, common)
        problem.refuse_attitude(
            "a search's loss is a distance or a miss, and not an amount at risk"
        )
        return problem
