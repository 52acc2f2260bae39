"""What is said of every states problem, and the answer when there is only the prior."""

from functools import cached_property

from bayesdec_cli.core.arrays import Array, Number, as_numbers
from bayesdec_cli.core.bayes import regret, risk_by_state, weigh
from bayesdec_cli.core.record import Json, by_name, plain
from bayesdec_cli.core.result import Result, Verdict
from bayesdec_cli.states.problem import StatesProblem


def verdict(problem: StatesProblem, belief: Array) -> Verdict:
    return Verdict(problem.actions, *weigh(belief, problem.loss))


class StatesSolution(Result):
    """The best that can be done. Each kind of evidence has a subclass that gives `confusion`."""

    kind = "states"
    problem: StatesProblem

    def __init__(self, problem: StatesProblem) -> None:
        self.problem = problem
        self.without_data = verdict(problem, problem.prior)

    @cached_property
    def confusion(self) -> Array:
        """p(action | state) under the Bayes rule, of shape (actions, states)."""
        taken = as_numbers(self.problem.loss * 0, exact=self.problem.exact)
        taken[self.without_data.choice] += 1
        return taken

    @cached_property
    def risk_by_state(self) -> Array:
        return risk_by_state(self.confusion, self.problem.loss)

    @cached_property
    def bayes_risk(self) -> Number:
        risk: Number = (self.problem.prior * self.risk_by_state).sum()
        return risk

    @cached_property
    def action_probability(self) -> Array:
        return self.confusion @ self.problem.prior

    @property
    def magnitude(self) -> Number:
        """The size of the terms in the prior's expected loss, to tell a gain from noise."""
        size: Number = self.problem.prior @ abs(self.problem.loss[self.without_data.choice])
        return size

    @property
    def evpi(self) -> Number:
        """The expected value of perfect information: of learning the state before acting."""
        loss = self.problem.loss
        regret: Number = self.problem.prior @ (loss[self.without_data.choice] - loss.min(axis=0))
        return regret

    @property
    def evsi(self) -> Number:
        """The expected value of sample information: what the observation saves."""
        return min(regret(self.without_data.least, self.bayes_risk, self.magnitude), self.evpi)

    @property
    def error_probability(self) -> Number | None:
        if (mistakes := self.problem.mistakes) is None:
            return None
        error: Number = (self.confusion * mistakes).sum(axis=0) @ self.problem.prior
        return error

    def fields(self, brief: bool) -> Json:
        fields = {
            "without_data": self.without_data.fields(self),
            **self.loss_field("bayes_risk", self.bayes_risk),
            "evpi": plain(self.evpi),
        }
        if (error := self.error_probability) is not None:
            fields["error_probability"] = plain(error)
        if self.problem.likelihood:
            fields["evsi"] = plain(self.evsi)
            fields["action_probability"] = by_name(self.problem.actions, self.action_probability)
        return fields
