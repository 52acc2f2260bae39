"""The risk of policies in a states problem."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.bayes import regret, risk_by_state
from bayesdec_cli.core.names import fold
from bayesdec_cli.core.scores import Risks, Score
from bayesdec_cli.solver.dispatch import solve_states
from bayesdec_cli.states.problem import (
    Blind,
    CutPoints,
    LikelihoodTable,
    Policy,
    Rule,
    StatesProblem,
)
from bayesdec_cli.states.read_policies import parse_policy


def score_policies(problem: StatesProblem, policies: Sequence[str]) -> Risks:
    always = (f"always-{action}" for action in problem.actions)
    asked = policies or ["optimal", *always, *problem.policies]
    optimum = solve_states(problem)

    def score(name: str, policy: Policy, **extras: Any) -> Score:
        confusion, spend = outcomes(problem, policy)
        risk = risk_by_state(confusion, problem.loss, spend)
        bayes_risk = (problem.prior * risk).sum()
        magnitude = risk_by_state(confusion + optimum.confusion, abs(problem.loss), spend) / 2
        regret = regret(bayes_risk, optimum.bayes_risk, (problem.prior * magnitude).sum())
        return Score(name, bayes_risk, regret, risk, confusion, **extras)

    def scores(text: str) -> Iterator[Score]:
        if fold(text) == "optimal":
            least = optimum.bayes_risk
            yield Score(text, least, least * 0, optimum.risk_by_state, optimum.confusion)
        elif fold(text) in ("all", "minimax"):
            from bayesdec_cli.states.rules import all_rules, minimax

            for name, policy, extras in (all_rules if fold(text) == "all" else minimax)(problem):
                yield score(name, policy, **extras)
        else:
            yield score(text, parse_policy(text, problem))

    return Risks(problem, [each for text in asked for each in scores(text)], optimum.bayes_risk)


def outcomes(problem: StatesProblem, policy: Policy) -> tuple[Array, Array | int]:
    """p(action | state), of shape (actions, states), and the mean spend on tests in each state."""
    if isinstance(policy, Blind):
        return np.broadcast_to(policy.probabilities[:, None], problem.loss.shape), 0
    if isinstance(policy, Rule):
        assert isinstance(problem.likelihood, LikelihoodTable)
        return policy.probabilities.T @ problem.likelihood.probabilities, 0
    if isinstance(policy, CutPoints):
        from bayesdec_cli.states.densities.likelihood import Densities
        from bayesdec_cli.states.densities.regions import confusion_of

        assert isinstance(problem.likelihood, Densities)
        return confusion_of(policy, problem.likelihood, len(problem.actions)), 0
    from bayesdec_cli.states.plans.solve import follow

    return follow(problem, policy)[:2]
