"""The summary of `decide`."""

from collections.abc import Iterator

import numpy as np

from bayesdec_cli.core.names import counted
from bayesdec_cli.core.result import Verdict
from bayesdec_cli.output import phrases
from bayesdec_cli.output.blocks import MOST_COLUMNS, Answer, Aside, Block, Sheet, Table, left_out
from bayesdec_cli.output.numbers import percent
from bayesdec_cli.output.view import View
from bayesdec_cli.rows.summary import RowSummary


class SummaryView(View[RowSummary]):
    def report(self) -> Iterator[Block]:
        summary = self.result
        bad = f" {counted(summary.errors, 'bad row')} left out." if summary.errors else ""
        if summary.rows == summary.errors:
            yield Answer(f"There is no row to decide on.{bad}")
            return
        yield Answer(_answer(summary) + bad)
        yield from _actions_taken(summary)
        if summary.policies:
            yield from _against_baselines(summary.policies)

    def sheet(self) -> Sheet:
        summary, confusion = self.result, self.result.confusion or {}
        states = summary.problem.states if confusion else ()
        rows = (
            [action, count, *(confusion[action][state] for state in states)]
            for action, count in summary.actions.items()
        )
        return Sheet(["action", "rows", *(f"truly_{state}" for state in states)], rows)


def _answer(summary: RowSummary) -> str:
    measure, rows = summary.measure, counted(summary.rows - summary.errors, "row")
    mean = phrases.amount(measure, summary.expected_loss)
    answer = f"Over {rows}, the mean {phrases.expected(measure)} is {mean}."
    if not (policies := summary.policies):
        return answer
    rival = 1 + policies.gaps[1:].argmin()
    figures = phrases.against(measure, summary.realised, policies.losses[rival])
    return (
        f"{answer} The mean realised is {figures} for the best baseline, {policies.actions[rival]}."
    )


def _actions_taken(summary: RowSummary) -> Iterator[Block]:
    actions, states = summary.problem.actions, summary.problem.states
    counts, confusion = np.array([*summary.actions.values()]), summary.confusion or {}
    shown = states if confusion and len(states) <= MOST_COLUMNS else ()
    rows = [
        [
            actions.label(action),
            f"{counts[action]:,}",
            percent(counts[action] / counts.sum()),
            *(f"{confusion[actions[action]][state]:,}" for state in shown),
        ]
        for action in phrases.leading(-counts)
    ]
    header = ["action", "rows", "share", *(f"truly {state}" for state in shown)]
    yield Table("The actions taken", header, rows)
    yield from left_out(len(actions), "actions")
    if confusion and not shown:
        yield Aside("The count for each true state is left out; --json has it.")


def _against_baselines(policies: Verdict) -> Iterator[Block]:
    shown = phrases.leading(policies.gaps)
    cells = phrases.loss_cells(policies.measure, policies.losses[shown], policies.best[shown])
    rows = [[policies.actions[policy], cell] for policy, cell in zip(shown, cells, strict=True)]
    title = f"Mean realised {policies.measure.word} (* marks the best)"
    yield Table(title, ["policy", "realised"], rows)
    yield from left_out(len(policies.actions), "policies")
    yield Aside("The baseline 'likeliest' acts as if each row's likeliest state were certain.")
