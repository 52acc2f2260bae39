"""The posterior after what was observed."""

from collections.abc import Iterator

import numpy as np

from bayesdec_cli.output import phrases
from bayesdec_cli.output.blocks import Answer, Block, Sheet, Table, left_out
from bayesdec_cli.output.numbers import probability
from bayesdec_cli.states.observed import ObservedPosterior


def report(result: ObservedPosterior) -> Iterator[Block]:
    states, prior = result.problem.states, result.problem.prior
    # Of two states, the news is the one that gained: the rare disease, not its absence.
    state = int(np.argmax(result.posterior - prior if len(states) == 2 else result.posterior))
    yield Answer(
        f"After {phrases.seen(result.evidence)}, the probability of {states.label(state)} is "
        f"{probability(result.posterior[state])}; before, it was {probability(prior[state])}."
    )
    yield from table(result)


def table(result: ObservedPosterior) -> Iterator[Block]:
    states, prior = result.problem.states, result.problem.prior
    rows = [
        [states.label(state), probability(prior[state]), probability(result.posterior[state])]
        for state in phrases.leading(-result.posterior)
    ]
    yield Table("Probability of each state", ["state", "prior", "posterior"], rows)
    yield from left_out(len(states), "states")


def sheet(result: ObservedPosterior) -> Sheet:
    rows = zip(result.problem.states, result.problem.prior, result.posterior, strict=True)
    return Sheet(["state", "prior", "posterior"], rows)
