"""The summary of `decide`."""

from collections.abc import Iterator

import numpy as np

from bayesdec_cli.core.bayes import best_actions
from bayesdec_cli.core.names import counted
from bayesdec_cli.output import phrases
from bayesdec_cli.output.blocks import MOST_COLUMNS, Answer, Aside, Block, Sheet, Table, left_out
from bayesdec_cli.output.numbers import percent
from bayesdec_cli.rows.summary import RowSummary


def report(summary: RowSummary) -> Iterator[Block]:
    actions, decided = summary.problem.actions, summary.rows - summary.errors
    bad = f" {counted(summary.errors, 'bad row')} left out." * bool(summary.errors)
    if not decided:
        yield Answer(f"There is no row to decide on.{bad}")
        return
    mean = phrases.amount(summary, summary.expected_loss)
    answer = f"Over {counted(decided, 'row')}, the mean {phrases.expected(summary)} is {mean}."
    if summary.has_truth:
        rival = min(summary.baselines, key=summary.baselines.__getitem__)
        figures = phrases.against(summary, summary.realised, summary.baselines[rival])
        answer += f" The mean realised is {figures} for the best baseline, {rival}."
    yield Answer(answer + bad)
    states = (
        summary.problem.states
        if summary.has_truth and len(summary.problem.states) <= MOST_COLUMNS
        else ()
    )
    rows = [
        [
            actions.label(a),
            f"{summary.counts[a]:,}",
            percent(summary.counts[a] / decided),
            *(f"{n:,}" for n in summary.confusion[a, : len(states)]),
        ]
        for a in phrases.leading(-summary.counts)
    ]
    yield Table(
        "The actions taken", ["action", "rows", "share", *(f"truly {s}" for s in states)], rows
    )
    yield from left_out(len(actions), "actions")
    if summary.has_truth and not states:
        yield Aside("The count for each true state is left out; --json has it.")
    if summary.has_truth:
        names, losses = (
            ["these decisions", *summary.baselines],
            np.array([summary.realised, *summary.baselines.values()]),
        )
        shown = phrases.leading(losses)
        cells = phrases.loss_cells(summary, losses[shown], best_actions(losses)[shown])
        title = f"Mean realised {summary.problem.measure.word} (* marks the best)"
        yield Table(
            title,
            ["policy", "realised"],
            [[names[i], cell] for i, cell in zip(shown, cells, strict=True)],
        )
        yield from left_out(len(names), "policies")
        yield Aside("The baseline 'likeliest' acts as if each row's likeliest state were certain.")


def sheet(summary: RowSummary) -> Sheet:
    states = summary.problem.states if summary.has_truth else ()
    triples = zip(summary.problem.actions, summary.counts, summary.confusion, strict=True)
    rows = ([action, count, *truths[: len(states)]] for action, count, truths in triples)
    return Sheet(["action", "rows", *(f"truly_{state}" for state in states)], rows)
