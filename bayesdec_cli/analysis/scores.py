"""What `risk` gives: the Bayes risk and the regret of each policy."""

from collections.abc import Sequence
from typing import NamedTuple

from bayesdec_cli.model.arrays import Array, Number
from bayesdec_cli.model.problem import Problem
from bayesdec_cli.model.states import StatesProblem
from bayesdec_cli.solver.result import Json, Result, by_name, plain


class Score(NamedTuple):
    policy: str
    bayes_risk: Number
    regret: Number
    risk_by_state: Array | None = None
    confusion: Array | None = None  # p(action | state)
    rule: dict[str, str] | None = None  # the action after each observation
    mixes: dict[str, Array] | None = None  # or, in a randomised rule, the chance of each action
    admissible: bool | None = None
    least_favourable_prior: Array | None = None
    allowed: bool | None = None  # whether a search point is within the budget


class Risks(Result):
    kind = "risks"

    def __init__(self, problem: Problem, policies: Sequence[Score], optimum: Number) -> None:
        self.problem, self.policies, self.optimum = problem, policies, optimum
        self.states = problem.states if isinstance(problem, StatesProblem) else ()
        self.actions = problem.actions if isinstance(problem, StatesProblem) else ()

    def fields(self, brief: bool) -> Json:
        return {"policies": [self._entry(score) for score in self.policies]}

    def _entry(self, score: Score) -> Json:
        entry = {
            "policy": score.policy,
            **self.loss_field("bayes_risk", score.bayes_risk),
            "regret": plain(score.regret),
        }
        if score.risk_by_state is not None:
            entry |= self.loss_field("risk_by_state", score.risk_by_state, self.states)
        if score.least_favourable_prior is not None:
            entry["least_favourable_prior"] = by_name(self.states, score.least_favourable_prior)
        if score.mixes:
            entry["rule"] = {seen: by_name(self.actions, mix) for seen, mix in score.mixes.items()}
        extras = {"rule": score.rule, "admissible": score.admissible, "allowed": score.allowed}
        return entry | {key: value for key, value in extras.items() if value is not None}
