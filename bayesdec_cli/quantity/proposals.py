"""The risk of proposed actions, estimates and search points."""

from collections.abc import Sequence

import numpy as np

from bayesdec_cli.core.bayes import regret
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.names import fold, listing, suggestion
from bayesdec_cli.core.problem import Problem
from bayesdec_cli.core.result import Result
from bayesdec_cli.core.scores import Risks, Score
from bayesdec_cli.files.formulas import parse_numbers
from bayesdec_cli.quantity.actions import ActionsSolution
from bayesdec_cli.quantity.estimates import Estimates
from bayesdec_cli.solver.dispatch import solve_problem
from bayesdec_cli.states.read_policies import KEYWORDS, always


def score_proposals(problem: Problem, policies: Sequence[str]) -> Risks:
    solution = solve_problem(problem)
    defaults = ["optimal"]
    if isinstance(solution, ActionsSolution):
        defaults += [f"always-{action}" for action in solution.named.actions]
    least = _risk(solution, "optimal")[0]
    scores = []
    for text in policies or defaults:
        risk, allowed = _risk(solution, text)
        scores.append(Score(text, risk, regret(risk, least, abs(least)), allowed=allowed))
    return Risks(problem, scores, least)


def _risk(solution: Result, text: str) -> tuple[float, bool | None]:
    """The expected loss of a proposal, and whether it is within the budget if there is one."""
    if isinstance(solution, ActionsSolution):
        return _risk_of_action(solution, text), None
    if isinstance(solution, Estimates):
        return _risk_of_estimate(solution, text), None
    from bayesdec_cli.search.solve import SearchSolution

    assert isinstance(solution, SearchSolution)
    if fold(text) == "optimal":
        return solution.score(*solution.point)
    return solution.score(*_numbers(solution, text, ["x", "y"]))


def _risk_of_action(solution: ActionsSolution, text: str) -> float:
    actions, expected, _ = solution.verdict
    if fold(text) == "optimal":
        return float(solution.verdict.least)
    if fold(text) == "random":
        return float(np.mean(expected))
    if action := always(text):
        return float(expected[actions.index(action)])
    known = ["optimal", "random", *(f"always-{name}" for name in actions)]
    raise BayesdecError(f"there is no policy '{text}' for named actions{suggestion(text, known)}")


def _risk_of_estimate(solution: Estimates, text: str) -> float:
    """The losses of several unknowns are added."""
    names = list(solution.estimates)
    guesses = [each.estimate for each in solution.estimates.values()]
    if fold(text) != "optimal":
        guesses = _numbers(solution, text, names)
    losses = list(map(solution.expected_loss, names, guesses))
    if None in losses:
        raise solution.problem.error(
            "under zero-one loss every estimate of a continuous unknown misses, so none can be "
            "scored; try --set 'loss={miss: {radius: R}}'",
            "loss",
        )
    return sum(filter(None, losses), 0.0)


def _numbers(solution: Result, text: str, names: list[str]) -> list[float]:
    if fold(text) in KEYWORDS or always(text) or text.count(",") + 1 != len(names):
        raise BayesdecError(
            f"'{text}' is not a policy for this problem; use optimal, or propose a value for "
            f"{listing(names)}" + ", with commas between them" * (len(names) > 1)
        )
    return parse_numbers(text, solution.problem.parameters.values, len(names))
