"""Wording and small tables that several reports share."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from bayesdec_cli.model.arrays import Array
from bayesdec_cli.model.evidence import Evidence
from bayesdec_cli.names import counted, listing
from bayesdec_cli.report.blocks import MOST_ROWS, Block, Chosen, Table, left_out
from bayesdec_cli.report.numbers import distinct, number
from bayesdec_cli.solver.result import Result
from bayesdec_cli.solver.verdict import Verdict

if TYPE_CHECKING:
    from bayesdec_cli.sample.draws import Diagnostics


def expected(result: Result) -> str:
    return f"expected {result.problem.loss_key}"


def bayes_risk(result: Result) -> str:
    return "Bayes utility" if result.problem.utility else "Bayes risk"


def with_unit(result: Result, figure: str) -> str:
    return f"{figure} {result.problem.unit}" if result.problem.unit else figure


def axis(result: Result) -> str:
    unit = result.problem.unit
    return f"{expected(result)} ({unit})" if unit else expected(result)


def amount(result: Result, loss: Any) -> str:
    """A loss with the file's sign and unit."""
    return with_unit(result, number(result.signed(loss)))


def against(result: Result, loss: Any, other: Any) -> str:
    """`3.76 a person, against 4.8`."""
    first, second = distinct([result.signed(loss), result.signed(other)])
    return f"{with_unit(result, first)}, against {second}"


def seen(evidence: Evidence) -> str:
    pairs = zip(evidence.labels, evidence.counts, strict=True)
    return listing(label if count == 1 else f"{label} ({count:,} times)" for label, count in pairs)


def choose(result: Result, verdict: Verdict) -> str:
    """`choose a1. Its expected loss is ...`, with its ties or else its runner-up."""
    actions = verdict.actions
    opening = f"choose {actions.label(verdict.choice)}. Its {expected(result)} is"
    if verdict.ties or len(actions) == 1:
        tie = f", and it ties with {listing(verdict.ties)}" if verdict.ties else ""
        return f"{opening} {amount(result, verdict.least)}{tie}."
    second = np.argsort(verdict.expected_loss, kind="stable")[1]
    figures = against(result, verdict.least, verdict.expected_loss[second])
    return f"{opening} {figures} for {actions.label(second)}."


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def loss_cells(result: Result, losses: Array, best: Array) -> list[str]:
    figures = distinct(result.signed(losses))
    return [Chosen(text) if chosen else text for text, chosen in zip(figures, best, strict=True)]


def leading(keys: Array, most: int = MOST_ROWS) -> Array:
    """The positions of the `most` least keys, in their original order."""
    return np.sort(np.argsort(keys, kind="stable")[:most])


def actions_table(
    result: Result, title: str, verdict: Verdict, **columns: list[str]
) -> Iterator[Block]:
    """Each action with its expected loss. Of many, the best are shown."""
    shown = leading(verdict.expected_loss)
    losses = loss_cells(result, verdict.expected_loss[shown], verdict.best[shown])
    rows = [
        [verdict.actions.label(action), loss, *(cells[action] for cells in columns.values())]
        for action, loss in zip(shown, losses, strict=True)
    ]
    yield Table(f"{title} (* marks the best)", ["action", expected(result), *columns], rows)
    yield from left_out(len(verdict.actions), "actions")


def caution(diagnostics: "Diagnostics | None") -> str:
    """A sentence to put before the answer, if the draws cannot be trusted."""
    if diagnostics is None or diagnostics.sound:
        return ""
    if diagnostics.weights_collapsed:
        return (
            f"The weights have collapsed, so that {counted(diagnostics.draws, 'draw')} are worth "
            f"about {diagnostics.effective_draws:.0f}, and nothing here is firm. "
        )
    return f"The chains disagree (R-hat is {diagnostics.r_hat:.3g}), so nothing here is firm. "


def draws(diagnostics: "Diagnostics") -> str:
    """`4,000 draws (1,210 effective, R-hat 1.002, 3 divergences)`."""
    remarks = [f"{diagnostics.effective_draws:,.0f} effective"]
    if diagnostics.r_hat is not None:
        remarks.append(f"R-hat {diagnostics.r_hat:.3f}")
    if diagnostics.divergences is not None:
        remarks.append(counted(diagnostics.divergences, "divergence"))
    return f"{counted(diagnostics.draws, 'draw')} ({', '.join(remarks)})"
