"""A likelihood table: the posterior after each observation, and the Bayes rule."""

from functools import cached_property

import numpy as np

from bayesdec_cli.core.arrays import Array, Number, normalised
from bayesdec_cli.core.bayes import first_of, weigh
from bayesdec_cli.core.record import Json, by_name, plain
from bayesdec_cli.core.result import Result, Verdict
from bayesdec_cli.states.problem import LikelihoodTable, StatesProblem
from bayesdec_cli.states.solve import StatesSolution


class TablePosterior(Result):
    """Bayes' rule for every observation. Arrays have a row for each."""

    kind = "posteriors"
    problem: StatesProblem

    def __init__(self, problem: StatesProblem, likelihood: LikelihoodTable) -> None:
        self.problem = problem
        self.observations, self.likelihood = likelihood
        self.probability: Array = self.likelihood @ problem.prior

    def joint(self, rows: int | slice = slice(None)) -> Array:
        return np.asarray(self.likelihood[rows] * self.problem.prior)

    def posterior(self, rows: int | slice = slice(None)) -> Array:
        return normalised(self.joint(rows))

    def fields(self, brief: bool) -> Json:
        states = self.problem.states
        rows = zip(self.observations, self.probability, self.posterior(), strict=True)
        observations = [
            {
                "observation": name,
                "probability": plain(probability),
                "posterior": by_name(states, posterior) if probability else None,
            }
            for name, probability, posterior in rows
        ]
        return {"observations": observations}


class TableSolution(StatesSolution):
    """The Bayes rule: after each observation, the action of least posterior expected loss."""

    kind = "table"

    def __init__(self, problem: StatesProblem, likelihood: LikelihoodTable) -> None:
        super().__init__(problem)
        self.inference = TablePosterior(problem, likelihood)
        self.observations = likelihood.observations
        self.probability = self.inference.probability
        # p(x) times the posterior expected loss. With the prior folded into the loss it is one
        # product, and no table of posteriors is built.
        self.joint_loss, self.best = weigh(likelihood.probabilities, problem.loss * problem.prior)
        self.choice = first_of(self.best)

    @cached_property
    def bayes_risk(self) -> Number:
        risk: Number = self.joint_loss[np.arange(len(self.choice)), self.choice].sum()
        return risk

    @cached_property
    def confusion(self) -> Array:
        return self._total_by_action(self.inference.likelihood)

    @cached_property
    def action_probability(self) -> Array:
        return self._total_by_action(self.probability)

    def _total_by_action(self, rows: Array) -> Array:
        totals = np.repeat(rows[:1] * 0, len(self.problem.actions), axis=0)
        for action in np.flatnonzero(np.bincount(self.choice)):
            totals[action] = rows[self.choice == action].sum(axis=0)
        return totals

    @property
    def policy(self) -> dict[str, str | None]:
        """The action for each observation, or None for one that cannot happen."""
        actions = self.problem.actions.names
        rows = zip(self.observations, self.choice.tolist(), self.probability.tolist(), strict=True)
        return {name: actions[choice] if possible else None for name, choice, possible in rows}

    def verdict(self, row: int) -> Verdict | None:
        if not (probability := self.probability[row]):
            return None
        return Verdict(self.problem.actions, self.joint_loss[row] / probability, self.best[row])

    def fields(self, brief: bool) -> Json:
        fields = super().fields(brief) | {"policy": self.policy}
        if brief:
            return fields
        impossible: Json = {"action": None, "ties": [], self.key("expected_loss"): None}
        observations = self.inference.fields(brief)["observations"]
        for row, entry in enumerate(observations):
            entry |= verdict.fields(self) if (verdict := self.verdict(row)) else impossible
        return fields | {"observations": observations}
