"""The belief after an observation, and the action once something has been seen."""

from dataclasses import replace

from bayesdec_cli.core.arrays import Array, Number
from bayesdec_cli.core.bayes import posterior, posterior_from_counts, posterior_from_logs
from bayesdec_cli.core.names import listing
from bayesdec_cli.core.record import Detail, Record, by_name, computed
from bayesdec_cli.core.result import Result, Solution, Verdict
from bayesdec_cli.states.problem import Evidence, LikelihoodTable, StatesProblem
from bayesdec_cli.states.solve import verdict, verdict_fields
from bayesdec_cli.states.threshold import ThresholdProbability, threshold_probability


class ObservationPosterior(Record):
    """`posterior` is None if the observation cannot happen."""

    observation: str
    probability: Number
    posterior: dict[str, Number] | None


class TablePosterior(Result):
    """Bayes' rule for every observation of a table."""

    problem: Detail[StatesProblem]
    table: Detail[LikelihoodTable]
    probability: Detail[Array]

    @computed
    def observations(self) -> list[ObservationPosterior]:
        beliefs = posterior(self.problem.prior, self.table.probabilities)
        rows = zip(self.table.observations, self.probability.tolist(), beliefs, strict=True)
        return [
            ObservationPosterior(
                observation=name,
                probability=chance,
                posterior=by_name(self.problem.states, belief) if chance else None,
            )
            for name, chance, belief in rows
        ]


class ObservedPosterior(Result):
    """The belief after some evidence."""

    problem: Detail[StatesProblem]
    evidence: Detail[Evidence]
    belief: Detail[Array]

    @computed
    def observed(self) -> dict[str, int]:
        return by_name(self.evidence.labels, self.evidence.counts)

    @computed
    def posterior(self) -> dict[str, Number]:
        return by_name(self.problem.states, self.belief)


class ObservedSolution(ObservedPosterior, Solution, Verdict):
    """The best action after some evidence."""

    without_data: Verdict
    error_probability: Number | None = None
    threshold_probability: ThresholdProbability | None = None


def table_posterior(problem: StatesProblem, table: LikelihoodTable) -> TablePosterior:
    probability = table.probabilities @ problem.prior
    return TablePosterior(problem=problem, table=table, probability=probability)


def observed_posterior(problem: StatesProblem, evidence: Evidence) -> ObservedPosterior:
    if problem.densities:
        log_likelihood = problem.densities.log_likelihood(evidence.values, problem.prior > 0)
        belief = posterior_from_logs(problem.prior, evidence.counts @ log_likelihood)
    else:
        belief = posterior_from_counts(problem.prior, evidence.values, evidence.counts)
    if not belief.any():
        raise problem.error(
            f"observing {listing(evidence.labels)} is impossible in every state that the "
            "prior allows, so there is no posterior; check it against the likelihood",
            "tests" if problem.tests else "likelihood",
        )
    return ObservedPosterior(problem=problem, evidence=evidence, belief=belief)


def solve_observed(problem: StatesProblem, evidence: Evidence) -> ObservedSolution:
    belief = observed_posterior(problem, evidence).belief
    without_data = verdict(problem, problem.prior)
    if attitude := problem.measure.attitude:  # What is sunk has left one poorer, which may matter.
        spent = sum(test.cost * n for test, n in zip(problem.tests, evidence.runs, strict=False))
        measure = problem.measure._replace(attitude=attitude.having_spent(float(spent)))
        problem = replace(problem, measure=measure)
    now, mistakes = verdict(problem, belief), problem.mistakes
    return ObservedSolution(
        problem=problem,
        evidence=evidence,
        belief=belief,
        **verdict_fields(now),
        bayes_risk=now.optimum,
        alternatives=now.expected_loss,
        threshold_probability=threshold_probability(problem),
        without_data=without_data,
        error_probability=None if mistakes is None else (belief * mistakes[now.choice]).sum(),
    )
