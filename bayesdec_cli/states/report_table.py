"""The Bayes rule for a likelihood table."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from bayesdec_cli.core.names import listing
from bayesdec_cli.output import phrases
from bayesdec_cli.output.blocks import (
    MOST_COLUMNS,
    MOST_ROWS,
    Answer,
    Block,
    Sheet,
    Table,
    left_out,
)
from bayesdec_cli.states import report as states
from bayesdec_cli.states import report_posteriors as posteriors
from bayesdec_cli.states.table import TableSolution


def report(solution: TableSolution) -> Iterator[Block]:
    yield Answer(f"{_rule(solution)} {states.worth(solution)}")
    yield _policy_table(solution)
    yield from posteriors.table(solution.inference)
    yield from left_out(len(solution.observations), "observations")
    yield from states.closing(solution)


def _rule(solution: TableSolution) -> str:
    actions = solution.problem.actions
    after: dict[int, list[str]] = {}
    for row in np.flatnonzero(solution.probability).tolist():
        after.setdefault(int(solution.choice[row]), []).append(solution.observations[row])
    if len(after) == 1:
        return f"Choose {actions.label(next(iter(after)))}, whatever is observed."
    if len(after) > 4:
        return f"Choose among {len(after):,} actions by what is observed."
    clauses = [f"{actions.label(a)} after {listing(after[a], 'or', 5)}" for a in sorted(after)]
    return f"Choose {', '.join(clauses[:-1])}, and {clauses[-1]}."


def _policy_table(solution: TableSolution) -> Table:
    actions, observations = solution.problem.actions, solution.observations
    every_action = len(actions) <= MOST_COLUMNS
    header = list(actions) if every_action else [phrases.expected(solution)]
    rows = []
    for row in range(min(len(observations), MOST_ROWS)):
        cells = ["-"] * (1 + len(header))
        if verdict := solution.verdict(row):
            shown = slice(None) if every_action else slice(verdict.choice, verdict.choice + 1)
            losses = phrases.loss_cells(solution, verdict.expected_loss[shown], verdict.best[shown])
            tied = listing([verdict.action, *verdict.ties], "or", 3)
            cells = [tied if verdict.ties else actions.label(verdict.choice), *losses]
        rows.append([observations.label(row), *cells])
    which = "each action (* marks the best)" if every_action else f"the best of {len(actions):,}"
    title = f"{phrases.sentence(phrases.expected(solution))} of {which}"
    return Table(title, ["observation", "choose", *header], rows, words=(0, 1))


def sheet(solution: TableSolution) -> Sheet:
    actions = solution.problem.actions
    inference = posteriors.sheet(solution.inference)
    key = solution.key("expected_loss")

    def decision(row: int) -> list[Any]:
        if verdict := solution.verdict(row):
            return [verdict.action, " ".join(verdict.ties), *solution.signed(verdict.expected_loss)]
        return [None] * (2 + len(actions))

    return Sheet(
        [*inference.header, "action", "ties", *(f"{key}_{action}" for action in actions)],
        ([*cells, *decision(row)] for row, cells in enumerate(inference.rows)),
    )
