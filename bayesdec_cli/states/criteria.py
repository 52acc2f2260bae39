"""With no prior there is no expected loss, and each classical criterion makes its own choice."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import ClassVar

import numpy as np

from bayesdec_cli.core.arrays import Array, Number
from bayesdec_cli.core.bayes import risk_by_state
from bayesdec_cli.core.names import fold
from bayesdec_cli.core.record import Detail, Loss, Record, by_name, computed
from bayesdec_cli.core.result import Risks, Score, Solution, Verdict
from bayesdec_cli.states.policies import Found, all_rules, minimax, outcomes
from bayesdec_cli.states.problem import NoPriorProblem, Policy, StatesProblem
from bayesdec_cli.states.solve import verdict


class Criterion(Record):
    """The action that one criterion chooses, and the score that it has there."""

    action: str
    ties: list[str]
    value: Loss[Number]
    scores: Detail[Loss[Array]]  # of every action
    best: Detail[Array]

    @classmethod
    def of(cls, found: Verdict) -> "Criterion":
        value, scores = found.optimum, found.losses
        return cls(
            action=found.action, ties=found.ties, value=value, scores=scores, best=found.best
        )


class RegretCriterion(Criterion):
    """A regret is never negative, whatever the sign of the file."""

    value: Number
    scores: Detail[Array]


class CriteriaSolution(Solution):
    """The choice of each criterion, among pure actions."""

    problem: Detail[NoPriorProblem]
    criteria: dict[str, Criterion]
    regrets: Detail[Array]  # (actions, states)

    long_fields: ClassVar = ("regret",)

    @computed
    def regret(self) -> dict[str, dict[str, Number]]:
        """How far each action falls short, in each state, of the best action there."""
        rows = zip(self.problem.actions, self.regrets, strict=True)
        return {action: by_name(self.problem.states, row) for action, row in rows}


class WorstCase(Score):
    """A policy that is judged by its worst state, and so has no Bayes risk and no regret."""

    worst: Loss[Number]


class WorstCases(Risks):
    """What `risk` gives with no prior."""

    problem: Detail[NoPriorProblem]
    policies: list[WorstCase]  # type: ignore[assignment]


def solve_criteria(problem: NoPriorProblem) -> CriteriaSolution:
    actions, loss = problem.actions, problem.loss
    regrets = loss - loss.min(axis=0)
    # A regret is a difference, so its rounding error is that of the losses behind it.
    magnitude = (abs(loss) + regrets)[np.arange(len(actions)), regrets.argmax(axis=1)]
    criteria = {
        "optimistic": Criterion.of(Verdict.of(actions, loss.min(axis=1))),
        "pessimistic": Criterion.of(Verdict.of(actions, loss.max(axis=1))),
        "minimax_regret": RegretCriterion.of(Verdict.of(actions, regrets.max(axis=1), magnitude)),
        "equally_likely": Criterion.of(verdict(problem, problem.prior)),
    }
    return CriteriaSolution(
        problem=problem, bayes_risk=math.nan, alternatives={}, criteria=criteria, regrets=regrets
    )


def worst_cases(
    problem: NoPriorProblem, policies: Sequence[str], parse: Callable[[str, StatesProblem], Policy]
) -> WorstCases:
    """The risk function of a policy needs no prior, and nor does the minimax rule."""

    def find(text: str) -> Iterator[Found]:
        if search := {"all": all_rules, "minimax": minimax}.get(fold(text)):
            yield from search(problem)
        else:
            yield text, parse(text, problem), {}

    usual = ["minimax", *(f"always-{action}" for action in problem.actions), *problem.policies]
    scores = []
    for name, policy, extras in (each for text in policies or usual for each in find(text)):
        confusion = outcomes(problem, policy).confusion
        risks = risk_by_state(confusion, problem.loss)
        scores.append(
            WorstCase(
                policy=name,
                bayes_risk=math.nan,
                regret=math.nan,
                worst=risks.max(),
                risk_by_state=by_name(problem.states, risks),
                confusion=confusion,
                **extras,
            )
        )
    return WorstCases(problem=problem, policies=scores, optimum=math.nan)
