"""The posterior, and the decision after what was observed."""

from collections.abc import Iterable, Iterator

import numpy as np

from bayesdec_cli.core.bayes import posterior
from bayesdec_cli.output import phrases
from bayesdec_cli.output.blocks import Answer, Block, Sheet, Table, left_out
from bayesdec_cli.output.numbers import probability
from bayesdec_cli.output.panels import Panel
from bayesdec_cli.output.view import View
from bayesdec_cli.states.explain import observed_working, posteriors_working
from bayesdec_cli.states.observed import ObservedPosterior, ObservedSolution, TablePosterior
from bayesdec_cli.states.plot import belief_bars, posterior_bars, verdict_bars
from bayesdec_cli.states.report import (
    posterior_sheet,
    posterior_table,
    threshold_in_words,
    verdict_sheet,
)


class TablePosteriorView(View[TablePosterior]):
    def report(self) -> Iterator[Block]:
        problem, chances = self.result.problem, self.result.probability
        observations, likelihood = self.result.table
        state = int(np.argmin(problem.prior))
        possible = np.flatnonzero(chances)
        ratios = likelihood[possible, state] / chances[possible]
        high, low = (
            f"{probability(posterior(problem.prior, likelihood[row])[state])} after "
            f"{observations.label(row)}"
            for row in possible[[np.argmax(ratios), np.argmin(ratios)]]
        )
        name, prior = problem.states.label(state), probability(problem.prior[state])
        yield Answer(f"The probability of {name} goes from {prior} to {high}, or {low}.")
        yield from posterior_table(problem, self.result.table, chances)

    def sheet(self) -> Sheet:
        return posterior_sheet(self.result.problem, self.result.table, self.result.probability)

    def working(self) -> Iterable[Block]:
        return posteriors_working(self.result)

    def panels(self) -> Iterator[Panel]:
        yield posterior_bars(self.result)


class ObservedPosteriorView(View[ObservedPosterior]):
    def report(self) -> Iterator[Block]:
        result = self.result
        states, prior, belief = result.problem.states, result.problem.prior, result.belief
        # Of two states, the news is the one that gained: the rare disease, not its absence.
        state = int(np.argmax(belief - prior if len(states) == 2 else belief))
        yield Answer(
            f"After {result.evidence}, the probability of {states.label(state)} is "
            f"{probability(belief[state])}; before, it was {probability(prior[state])}."
        )
        yield from _before_and_after(result)

    def sheet(self) -> Sheet:
        problem = self.result.problem
        rows = zip(problem.states, problem.prior, self.result.belief, strict=True)
        return Sheet(["state", "prior", "posterior"], rows)

    def working(self) -> Iterable[Block]:
        return observed_working(self.result)

    def panels(self) -> Iterator[Panel]:
        yield belief_bars(self.result.problem, {"posterior": self.result.belief})


class ObservedView(View[ObservedSolution]):
    def report(self) -> Iterator[Block]:
        yield Answer(f"After {self.result.evidence}, {act_now(self.result)}")
        yield from observed_tables(self.result)

    def sheet(self) -> Sheet:
        return verdict_sheet(self.result)

    def working(self) -> Iterable[Block]:
        return observed_working(self.result, self.result)

    def panels(self) -> Iterator[Panel]:
        yield verdict_bars(f"After {self.result.evidence}", self.result)


def act_now(solution: ObservedSolution) -> str:
    if (error := solution.error_probability) is None:
        return phrases.choose(solution)
    return f"{phrases.choose(solution)} The probability of error is {probability(error)}."


def observed_tables(solution: ObservedSolution) -> Iterator[Block]:
    yield from phrases.actions_table("Each action, taken now", solution)
    yield from _before_and_after(solution)
    yield from threshold_in_words(solution.problem, solution.threshold_probability)


def _before_and_after(result: ObservedPosterior) -> Iterator[Block]:
    states, prior = result.problem.states, result.problem.prior
    rows = [
        [states.label(state), probability(prior[state]), probability(result.belief[state])]
        for state in phrases.leading(-result.belief)
    ]
    yield Table("Probability of each state", ["state", "prior", "posterior"], rows)
    yield from left_out(len(states), "states")
