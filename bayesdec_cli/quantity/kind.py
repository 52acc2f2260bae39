"""What the commands do with a quantity problem."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from bayesdec_cli.core.problem import Common
from bayesdec_cli.core.result import Check, Result, Risks, Solution
from bayesdec_cli.files.nodes import Node
from bayesdec_cli.files.template import Binding
from bayesdec_cli.kind import NO_STEPS, Kind, Options

if TYPE_CHECKING:
    from bayesdec_cli.core.learnable import Learnable
    from bayesdec_cli.quantity.estimates import Estimates
    from bayesdec_cli.quantity.problem import QuantityProblem


class Quantity(Kind["QuantityProblem"]):
    name = "quantity"
    marks = ("unknowns", "draws")
    keys = ("unknowns", "draws", "weights", "derived", "estimate", "studies")
    refusals: ClassVar = {
        "observed": "--observed is for states and trees; in a quantity problem, what was seen "
        "goes under 'data'",
        **NO_STEPS,
    }

    def solve(self, problem: "QuantityProblem", options: Options) -> Solution:
        from bayesdec_cli.quantity.estimates import solve_estimates
        from bayesdec_cli.quantity.report import ActionsView, EstimatesView
        from bayesdec_cli.quantity.solve import named_actions, solve_actions

        if named := named_actions(problem):
            return ActionsView.of(solve_actions(*named))
        return EstimatesView.of(solve_estimates(problem))

    def posterior(self, problem: "QuantityProblem", options: Options) -> Result:
        from bayesdec_cli.quantity.beliefs import beliefs_of, diagnostics_of
        from bayesdec_cli.quantity.report import SummariesView
        from bayesdec_cli.quantity.summaries import summarise

        beliefs, diagnostics = beliefs_of(problem), diagnostics_of(problem)
        found = summarise(
            problem, beliefs, options.level, diagnostics, problem.unknowns, problem.definitions
        )
        return SummariesView.of(found)

    def choose(self, problem: "QuantityProblem") -> Solution:
        from bayesdec_cli.quantity.solve import choose

        return choose(problem, keep_draws=True)  # Sensitivity asks again, hundreds of times.

    def risk(self, problem: "QuantityProblem", policies: Sequence[str]) -> Risks:
        from bayesdec_cli.core.policies import score_alternatives
        from bayesdec_cli.quantity.estimates import Estimates
        from bayesdec_cli.quantity.report import QuantityRisksView
        from bayesdec_cli.quantity.solve import choose

        if isinstance(solution := choose(problem), Estimates):
            return QuantityRisksView.of(_score_guesses(solution, policies))
        return QuantityRisksView.of(score_alternatives(solution, policies))

    def learnable(self, problem: "QuantityProblem") -> "Learnable":
        from bayesdec_cli.quantity.learnable import model_of
        from bayesdec_cli.quantity.solve import named_actions

        if named := named_actions(problem):
            return model_of(problem, *named)
        raise problem.error(
            "'value' compares named actions, but this problem asks for an estimate; give each "
            "action a formula, such as {go: 10 - x, stop: 0}",
            problem.measure.word,
        )

    def has_studies(self, problem: "QuantityProblem") -> bool:
        return bool(problem.studies)

    def check(self, problem: "QuantityProblem") -> Check:
        from bayesdec_cli.quantity.solve import choose

        if not problem.has_loss:
            return super().check(problem)
        choose(problem)  # A loss may turn out to have no expectation.
        return self.blank_check(problem)

    def read(self, binding: Binding, fields: dict[str, Node], common: Common) -> "QuantityProblem":
        from bayesdec_cli.quantity.read import read_quantity_problem

        return read_quantity_problem(binding.root, fields, binding.scope, common)


def _score_guesses(solution: "Estimates", policies: Sequence[str]) -> Risks:
    """A policy is a value for each unknown."""
    from bayesdec_cli.core.policies import require_numbers, score
    from bayesdec_cli.files.formulas import parse_numbers
    from bayesdec_cli.quantity.estimates import require_risk, risk_of

    names, parameters = list(solution.estimates), solution.problem.parameters.values

    def risk(text: str) -> float:
        require_numbers(text, names)
        return risk_of(solution, parse_numbers(text, parameters, len(names)))

    require_risk(solution)
    return score(solution, policies, risk)
