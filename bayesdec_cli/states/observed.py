"""The answer once something has been seen."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from bayesdec_cli.core.arrays import Array, Number
from bayesdec_cli.core.bayes import posterior, posterior_from_logs
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.names import listing
from bayesdec_cli.core.record import Json, by_name, plain
from bayesdec_cli.core.result import Result
from bayesdec_cli.states.problem import Evidence, LikelihoodTable, StatesProblem
from bayesdec_cli.states.solve import verdict

if TYPE_CHECKING:
    from bayesdec_cli.states.plans.solve import PlanSolution


class ObservedPosterior(Result):
    """The belief after some evidence."""

    kind = "posterior"
    problem: StatesProblem

    def __init__(self, problem: StatesProblem, evidence: Evidence) -> None:
        self.problem, self.evidence = problem, evidence
        self.posterior: Array
        if problem.likelihood is None or isinstance(problem.likelihood, LikelihoodTable):
            self.posterior = posterior(problem.prior, evidence.values, evidence.counts)
        else:
            log_likelihood = problem.likelihood.log_likelihood(evidence.values, problem.prior > 0)
            self.posterior = posterior_from_logs(problem.prior, evidence.counts @ log_likelihood)
        if not self.posterior.any():
            raise BayesdecError(
                f"observing {listing(evidence.labels)} is impossible in every state that the "
                "prior allows, so there is no posterior; check it against the likelihood",
                problem.origin.locate("tests" if problem.tests else "likelihood"),
            )

    def fields(self, brief: bool) -> Json:
        return {
            "observed": by_name(self.evidence.labels, self.evidence.counts),
            "posterior": by_name(self.problem.states, self.posterior),
        }


class ObservedSolution(ObservedPosterior):
    """The best action after some evidence and, with tests, the best plan from there."""

    kind = "observed"

    def __init__(self, problem: StatesProblem, evidence: Evidence) -> None:
        super().__init__(problem, evidence)
        self.verdict = verdict(problem, self.posterior)
        self.without_data = verdict(problem, problem.prior)

    @property
    def action(self) -> str:
        return self.verdict.action

    @property
    def error_probability(self) -> Number | None:
        mistakes = self.problem.mistakes
        return None if mistakes is None else (self.posterior * mistakes[self.verdict.choice]).sum()

    @cached_property
    def remaining(self) -> "PlanSolution | None":
        """The problem that is left: today's posterior for its prior, and the unused tests."""
        if not self.problem.tests:
            return None
        from bayesdec_cli.states.plans.solve import PlanSolution

        used = zip(self.problem.tests, self.evidence.runs, strict=True)
        tests = tuple(t._replace(repeat=t.repeat - runs) for t, runs in used if runs < t.repeat)
        return PlanSolution(replace(self.problem, prior=self.posterior, tests=tests))

    def fields(self, brief: bool) -> Json:
        fields = self.remaining.fields(brief) if self.remaining else {}
        fields = super().fields(brief) | self.verdict.fields(self) | fields
        if (error := self.error_probability) is not None:
            fields["error_probability"] = plain(error)
        return fields | {"without_data": self.without_data.fields(self)}
