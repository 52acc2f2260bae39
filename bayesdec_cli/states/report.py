"""The decision from the prior alone or from a table, and what every states report ends with."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.bayes import posterior
from bayesdec_cli.core.names import listing
from bayesdec_cli.core.result import Verdict
from bayesdec_cli.output import phrases
from bayesdec_cli.output.blocks import (
    MOST_COLUMNS,
    MOST_ROWS,
    Answer,
    Aside,
    Block,
    Sheet,
    Table,
    left_out,
)
from bayesdec_cli.output.numbers import probability
from bayesdec_cli.output.view import View
from bayesdec_cli.states.problem import LikelihoodTable, StatesProblem
from bayesdec_cli.states.solve import PriorSolution, StatesSolution, TableSolution
from bayesdec_cli.states.threshold import ThresholdProbability

if TYPE_CHECKING:
    from bayesdec_cli.output.panels import Panel


class PriorView(View[PriorSolution]):
    def report(self) -> Iterator[Block]:
        yield Answer(phrases.sentence(phrases.choose(self.result)))
        yield from phrases.actions_table("On the prior alone", self.result)
        yield _figures(self.result)
        yield from threshold_in_words(self.result.problem, self.result.threshold_probability)

    def sheet(self) -> Sheet:
        return verdict_sheet(self.result)

    def working(self) -> Iterable[Block]:
        from bayesdec_cli.states.explain import solution_working

        return solution_working(self.result)

    def panels(self) -> "Iterator[Panel]":
        from bayesdec_cli.states.plot import verdict_bars

        yield verdict_bars("On the prior alone", self.result)


class TableView(View[TableSolution]):
    def report(self) -> Iterator[Block]:
        solution = self.result
        yield Answer(f"{_rule(solution)} {gain_from_observing(solution)}")
        yield _policy_table(solution)
        yield from posterior_table(solution.problem, solution.table, solution.probability)
        yield from closing(solution)

    def sheet(self) -> Sheet:
        solution, actions = self.result, self.result.problem.actions
        inference = posterior_sheet(solution.problem, solution.table, solution.probability)
        key = solution.measure.key("expected_loss")

        def decision(row: int) -> list[Any]:
            if verdict := solution.verdict(row):
                return [verdict.action, " ".join(verdict.ties), *verdict.losses]
            return [None] * (2 + len(actions))

        return Sheet(
            [*inference.header, "action", "ties", *(f"{key}_{action}" for action in actions)],
            ([*cells, *decision(row)] for row, cells in enumerate(inference.rows)),
        )

    def working(self) -> Iterable[Block]:
        from bayesdec_cli.states.explain import table_working

        return table_working(self.result)

    def panels(self) -> "Iterator[Panel]":
        from bayesdec_cli.states.plot import rule_bars

        yield rule_bars(self.result)


def policy_in_words(policy: dict[str, str | None]) -> str:
    """`treat after positive; else wait`."""
    after: dict[str, list[str]] = {}
    for seen, action in policy.items():
        if action is not None:
            after.setdefault(action, []).append(seen)
    *some, usual = sorted(after, key=lambda action: (len(after[action]), action))
    if not some:
        return f"always {usual}"
    clauses = [f"{action} after {listing(after[action], 'or', 4)}" for action in some[:4]]
    return "; ".join([*clauses, f"else {usual}" if len(some) <= 4 else "…"])


def verdict_sheet(verdict: Verdict) -> Sheet:
    rows = zip(verdict.actions, verdict.losses, verdict.best, strict=True)
    return Sheet(["action", verdict.measure.key("expected_loss"), "best"], rows)


def gain_from_observing(solution: StatesSolution) -> str:
    """The second sentence of an answer that uses an observation."""
    opening = f"The {phrases.expected(solution.measure)} is"
    if not solution.evsi:
        amount = phrases.amount(solution.measure, solution.bayes_risk)
        return f"{opening} {amount}; observing adds nothing."
    figures = phrases.against(solution.measure, solution.bayes_risk, solution.without_data.optimum)
    return f"{opening} {figures} without the observation."


def closing(solution: StatesSolution, *more: list[str]) -> Iterator[Block]:
    """What follows the policy in the report of a problem with a likelihood."""
    chances = {"chance that the policy takes it": list(map(probability, solution.chances))}
    title = "Each action, taken without observing"
    yield from phrases.actions_table(title, solution.without_data, **chances)
    yield _figures(solution, *more)
    yield from threshold_in_words(solution.problem, solution.threshold_probability)


def threshold_in_words(
    problem: StatesProblem, threshold: ThresholdProbability | None
) -> Iterator[Block]:
    if threshold:
        actions = problem.actions
        above, below = (actions.label(actions.index(a)) for a in (threshold.above, threshold.below))
        belief = "posterior probability" if problem.likelihood else "probability"
        yield (
            f"The threshold probability is {probability(threshold.probability)}: choose {above} "
            f"where the {belief} of {problem.states.label(0)} is above that, and {below} below."
        )


def _figures(solution: StatesSolution, *more: list[str]) -> Table:
    money = partial(phrases.money, solution.measure)
    rows = [
        [phrases.sentence(phrases.bayes_risk(solution.measure)), money(solution.bayes_risk)],
        *more,
    ]
    if (error := solution.error_probability) is not None:
        rows.append(["Probability of error", probability(error)])
    if solution.evsi is not None:
        rows.append(["Value of the observation (EVSI)", money(solution.evsi)])
    rows.append(["Value of knowing the state (EVPI)", money(solution.evpi)])
    return Table("In all", ["figure", "value"], rows)


def posterior_table(
    problem: StatesProblem, table: LikelihoodTable, chances: Array
) -> Iterator[Block]:
    states, observations = problem.states, table.observations
    every_state = len(states) <= MOST_COLUMNS
    header = list(map(states.label, range(len(states)))) if every_state else ["state", "posterior"]
    rows = []
    for row, belief in enumerate(posterior(problem.prior, table.probabilities[:MOST_ROWS])):
        top = int(np.argmax(belief))
        cells = map(probability, belief) if every_state else [states[top], probability(belief[top])]
        cells = cells if chances[row] else ["-"] * len(header)
        rows.append([observations.label(row), probability(chances[row]), *cells])
    title = "Posterior of each state" if every_state else f"The likeliest of {len(states):,} states"
    yield Table(title, [observations.noun, "probability", *header], rows)
    if impossible := [observations[row] for row in np.flatnonzero(chances == 0)]:
        yield Aside(f"{listing(impossible)} cannot happen, and so can have no posterior.")
    yield from left_out(len(observations), "observations")


def posterior_sheet(problem: StatesProblem, table: LikelihoodTable, chances: Array) -> Sheet:
    states, beliefs = problem.states, posterior(problem.prior, table.probabilities)
    rows = zip(table.observations, chances, beliefs, strict=True)
    return Sheet(
        ["observation", "probability", *(f"p_{state}" for state in states)],
        ([name, p, *(belief if p else [None] * len(states))] for name, p, belief in rows),
    )


def _rule(solution: TableSolution) -> str:
    actions = solution.problem.actions
    after: dict[int, list[str]] = {}
    for row in np.flatnonzero(solution.probability).tolist():
        after.setdefault(int(solution.rule[row]), []).append(solution.table.observations[row])
    if len(after) == 1:
        return f"Choose {actions.label(next(iter(after)))}, whatever is observed."
    if len(after) > 4:
        return f"Choose among {len(after):,} actions by what is observed."
    clauses = [f"{actions.label(a)} after {listing(after[a], 'or', 5)}" for a in sorted(after)]
    return f"Choose {', '.join(clauses[:-1])}, and {clauses[-1]}."


def _policy_table(solution: TableSolution) -> Table:
    actions, observations = solution.problem.actions, solution.table.observations
    every_action = len(actions) <= MOST_COLUMNS
    header = list(actions) if every_action else [phrases.expected(solution.measure)]
    rows = []
    for row in range(min(len(observations), MOST_ROWS)):
        cells = ["-"] * (1 + len(header))
        if verdict := solution.verdict(row):
            shown = slice(None) if every_action else slice(verdict.choice, verdict.choice + 1)
            losses = phrases.loss_cells(verdict.measure, verdict.losses[shown], verdict.best[shown])
            tied = listing([verdict.action, *verdict.ties], "or", 3)
            cells = [tied if verdict.ties else actions.label(verdict.choice), *losses]
        rows.append([observations.label(row), *cells])
    which = "each action (* marks the best)" if every_action else f"the best of {len(actions):,}"
    title = f"{phrases.sentence(phrases.expected(solution.measure))} of {which}"
    return Table(title, ["observation", "choose", *header], rows, words=(0, 1))
