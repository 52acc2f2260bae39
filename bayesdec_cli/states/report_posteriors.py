"""The posterior after each observation of a table."""

from collections.abc import Iterator

import numpy as np

from bayesdec_cli.core.names import listing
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
from bayesdec_cli.states.table import TablePosterior


def report(result: TablePosterior) -> Iterator[Block]:
    states, observations = result.problem.states, result.observations
    state = int(np.argmin(result.problem.prior))
    possible = np.flatnonzero(result.probability)
    ratios = result.likelihood[possible, state] / result.probability[possible]
    high, low = (
        f"{probability(result.posterior(row)[state])} after {observations.label(row)}"
        for row in possible[[np.argmax(ratios), np.argmin(ratios)]]
    )
    prior = probability(result.problem.prior[state])
    yield Answer(f"The probability of {states.label(state)} goes from {prior} to {high}, or {low}.")
    yield from table(result)
    yield from left_out(len(observations), "observations")


def table(result: TablePosterior) -> Iterator[Block]:
    states, observations = result.problem.states, result.observations
    every_state = len(states) <= MOST_COLUMNS
    header = list(map(states.label, range(len(states)))) if every_state else ["state", "posterior"]
    rows = []
    for row, posterior in enumerate(result.posterior(slice(MOST_ROWS))):
        top = int(np.argmax(posterior))
        cells = (
            map(probability, posterior)
            if every_state
            else [states[top], probability(posterior[top])]
        )
        cells = cells if result.probability[row] else ["-"] * len(header)
        rows.append([observations.label(row), probability(result.probability[row]), *cells])
    title = "Posterior of each state" if every_state else f"The likeliest of {len(states):,} states"
    yield Table(title, [observations.noun, "probability", *header], rows)
    if impossible := [observations[row] for row in np.flatnonzero(result.probability == 0)]:
        yield Aside(f"{listing(impossible)} cannot happen, and so can have no posterior.")


def sheet(result: TablePosterior) -> Sheet:
    states = result.problem.states
    rows = zip(result.observations, result.probability, result.posterior(), strict=True)
    return Sheet(
        ["observation", "probability", *(f"p_{state}" for state in states)],
        ([name, p, *(posterior if p else [None] * len(states))] for name, p, posterior in rows),
    )
