"""The decision alone, without the figures of a report, for what must decide many times over."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Self

import numpy as np

from bayesdec_cli.core.arrays import Array, Number
from bayesdec_cli.core.bayes import first_of
from bayesdec_cli.core.record import Detail, Loss
from bayesdec_cli.core.result import Solution
from bayesdec_cli.states.problem import Outcomes, StatesProblem
from bayesdec_cli.states.solve import best_rule, by_action, policy_of, risk_of, verdict


class Choice(Solution, ABC):
    problem: Detail[StatesProblem]

    @property
    def loss_spread(self) -> float:
        return float(np.ptp(self.problem.loss))

    @abstractmethod
    def outcomes(self, problem: StatesProblem) -> Outcomes:
        """Of following the whole policy, in a problem that may have other numbers."""


class RuleChoice(Choice):
    """An action for each observation. Where there is nothing to observe, there is one row."""

    joint_loss: Detail[Loss[Array]]
    rule: Detail[Array]

    @property
    def probability(self) -> Array:
        return np.asarray(_likelihood(self.problem) @ self.problem.prior)

    @property
    def lines(self) -> Array:
        return self.joint_loss

    def outcomes(self, problem: StatesProblem) -> Outcomes:
        return Outcomes(by_action(problem, self.rule, _likelihood(problem)))

    def held(self, today: Self) -> Number:
        completed = replace(today, rule=np.where(today.probability > 0, today.rule, self.rule))
        return risk_of(self.problem, completed.outcomes(self.problem))


def _likelihood(problem: StatesProblem) -> Array:
    return problem.table.probabilities if problem.table else np.ones_like(problem.prior)[None]


def choose_rule(problem: StatesProblem) -> RuleChoice:
    now = verdict(problem, problem.prior)
    joint_loss, best, risk = now.losses[None], now.best[None], now.optimum
    if table := problem.table:
        joint_loss, best, risk = best_rule(problem, table.probabilities)
    rule = first_of(best)
    return RuleChoice(
        problem=problem,
        decision=policy_of(problem, table, rule) if table else now.action,
        bayes_risk=risk,
        alternatives=now.expected_loss,
        joint_loss=joint_loss,
        rule=rule,
    )
