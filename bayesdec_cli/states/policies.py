"""The risk of policies in a states problem."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from bayesdec_cli.core.arrays import Number
from bayesdec_cli.core.bayes import average_risk, regret, risk_by_state
from bayesdec_cli.core.names import fold
from bayesdec_cli.core.record import by_name
from bayesdec_cli.core.result import Risks, Score
from bayesdec_cli.states.problem import CutPoints, NoDataRule, Outcomes, Policy, Rule, StatesProblem
from bayesdec_cli.states.solve import StatesSolution


def score_policies(
    optimum: StatesSolution, policies: Sequence[str], parse: Callable[[str, StatesProblem], Policy]
) -> Risks:
    """`parse` reads a policy that needs no solving for."""
    problem, least = optimum.problem, optimum.bayes_risk
    always = (f"always-{action}" for action in problem.actions)
    asked = policies or ["optimal", *always, *problem.policies]
    best = optimum.outcomes(problem)

    def score(name: str, found: Outcomes, known: Number | None = None, **extras: Any) -> Score:
        confusion, spend = found
        risks = risk_by_state(confusion, problem.loss, spend)
        risk = average_risk(problem.prior, risks) if known is None else known
        magnitude = risk_by_state(confusion + best.confusion, abs(problem.loss), spend) / 2
        return Score(
            policy=name,
            bayes_risk=risk,
            regret=regret(risk, least, average_risk(problem.prior, magnitude)),
            risk_by_state=by_name(problem.states, risks),
            confusion=confusion,
            **extras,
        )

    def scores(text: str) -> Iterator[Score]:
        if fold(text) == "optimal":
            yield score(text, best, least)
        elif fold(text) in ("all", "minimax"):
            from bayesdec_cli.states.rules import all_rules, minimax

            for name, policy, extras in (all_rules if fold(text) == "all" else minimax)(problem):
                yield score(name, outcomes(problem, policy), **extras)
        else:
            yield score(text, outcomes(problem, parse(text, problem)))

    found = [each for text in asked for each in scores(text)]
    return Risks(problem=problem, notes=optimum.notes, policies=found, optimum=least)


def outcomes(problem: StatesProblem, policy: Policy) -> Outcomes:
    if isinstance(policy, NoDataRule):
        return Outcomes(np.broadcast_to(policy.probabilities[:, None], problem.loss.shape))
    if isinstance(policy, Rule):
        assert problem.table
        return Outcomes(policy.probabilities.T @ problem.table.probabilities)
    if isinstance(policy, CutPoints):
        from bayesdec_cli.states.densities.regions import cut_outcomes

        return cut_outcomes(problem, policy)
    from bayesdec_cli.states.plans.solve import follow

    return follow(problem, policy)[0]
