"""Wording and small tables that several reports share."""

import re
from collections.abc import Iterable, Iterator, Sequence, Sized
from typing import Any

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.names import counted, listing
from bayesdec_cli.core.record import CURRENCIES, Measure
from bayesdec_cli.core.result import Diagnostics, Verdict
from bayesdec_cli.output.blocks import MOST_ROWS, Block, Chosen, Table, left_out
from bayesdec_cli.output.numbers import DIGITS, MoneyAxis, distinct, number, with_currency


def expected(measure: Measure) -> str:
    if measure.attitude:
        return "certain equivalent" if measure.sign < 0 else f"certain equivalent {measure.word}"
    return f"expected {measure.word}"


def bayes_risk(measure: Measure) -> str:
    """Those who write `payoff` or `cost` have not met the statistician's words."""
    names = {"loss": "Bayes risk", "utility": "Bayes utility"}
    return expected(measure) if measure.attitude else names.get(measure.word, expected(measure))


def risk(measure: Measure) -> str:
    """What a policy's mean outcome in one state is called."""
    return "risk" if measure.word == "loss" else expected(measure)


def utility(measure: Measure) -> str:
    """The risk attitude that a working uses."""
    assert measure.attitude
    total = f"{'minus ' * (measure.sign > 0)}the total {measure.word}"
    return f"u(x) = {measure.attitude.text}, where x is {total}"


def currency(measure: Measure) -> str:
    """The sign that starts a unit such as `$` or `£ a patient`, or nothing."""
    found = re.match(rf"[{CURRENCIES}](?= |$|[kKmMB]$|bn$)", measure.unit or "")
    return found[0] if found else ""


def money(measure: Measure, value: Any, digits: int = DIGITS) -> str:
    """An amount for a cell of a table: with its currency, but not the rest of its unit."""
    return with_currency(number(value, digits), currency(measure))


def with_unit(measure: Measure, figure: str) -> str:
    """`3.76 a person`, `£22.50 a patient` or `$36M`."""
    if sign := currency(measure):
        return with_currency(figure, sign) + (measure.unit or "").removeprefix(sign)
    return f"{figure} {measure.unit}" if measure.unit else figure


def axis(measure: Measure, name: str = "") -> str:
    """The label of an axis of amounts, which are expected losses unless it has another name."""
    name = name or expected(measure)
    label = MoneyAxis(f"{name} ({measure.unit})" if measure.unit else name)
    label.currency = currency(measure)
    return label


def amount(measure: Measure, loss: Any) -> str:
    """With the file's unit."""
    return with_unit(measure, number(loss))


def in_total(measure: Measure) -> Measure:
    """The unit of a total, where that of one case is such as `£ a patient`."""
    return measure._replace(unit=re.sub(r"(^| )(an?|per|each)\b.*|/.*", "", measure.unit or ""))


def against(measure: Measure, loss: Any, other: Any) -> str:
    """`3.76 a person, against 4.8`."""
    first, second = distinct([loss, other])
    return f"{with_unit(measure, first)}, against {with_currency(second, currency(measure))}"


def choose(verdict: Verdict) -> str:
    """`choose a1. Its expected loss is ...`, with its ties or else its runner-up."""
    actions, measure = verdict.actions, verdict.measure
    opening = f"choose {actions.label(verdict.choice)}. Its {expected(measure)} is"
    if verdict.ties or len(actions) == 1:
        tie = f", and it ties with {listing(verdict.ties)}" if verdict.ties else ""
        return f"{opening} {amount(measure, verdict.optimum)}{tie}."
    second = np.argsort(verdict.gaps, kind="stable")[1]
    figures = against(measure, verdict.optimum, verdict.losses[second])
    return f"{opening} {figures} for {actions.label(second)}."


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def loss_cells(measure: Measure, losses: Array, best: Array) -> list[str]:
    figures = (with_currency(text, currency(measure)) for text in distinct(losses))
    return [Chosen(text) if chosen else text for text, chosen in zip(figures, best, strict=True)]


def leading(keys: Array, most: int = MOST_ROWS) -> Array:
    """The positions of the `most` least keys, in their original order."""
    return np.sort(np.argsort(keys, kind="stable")[:most])


def actions_table(title: str, verdict: Verdict, **columns: list[str]) -> Iterator[Block]:
    """Each action with its expected loss. Of many, the best are shown."""
    shown = leading(verdict.gaps)
    losses = loss_cells(verdict.measure, verdict.losses[shown], verdict.best[shown])
    rows = [
        [verdict.actions.label(action), loss, *(cells[action] for cells in columns.values())]
        for action, loss in zip(shown, losses, strict=True)
    ]
    header = ["action", expected(verdict.measure), *columns]
    yield Table(f"{title} (* marks the best)", header, rows)
    yield from left_out(len(verdict.actions), "actions")


def caution(diagnostics: Diagnostics) -> str:
    """A sentence to put before the answer, if the draws cannot be trusted."""
    if diagnostics.sound:
        return ""
    if diagnostics.weights_collapsed:
        size = counted(diagnostics.draws or 0, "draw")
        worth = f"{size} are worth about {diagnostics.effective_draws:.0f}"
        return f"The weights have collapsed, so that {worth}, and nothing here is firm. "
    return f"The chains disagree (R-hat is {diagnostics.r_hat:.3g}), so nothing here is firm. "


def draws(diagnostics: Diagnostics) -> str:
    """`4,000 draws (1,210 effective, R-hat 1.002, 3 divergences)`."""
    remarks = [f"{diagnostics.effective_draws:,.0f} effective"]
    if diagnostics.r_hat is not None:
        remarks.append(f"R-hat {diagnostics.r_hat:.3f}")
    if diagnostics.divergences is not None:
        remarks.append(counted(diagnostics.divergences, "divergence"))
    return f"{counted(diagnostics.draws or 0, 'draw')} ({', '.join(remarks)})"


def some(shown: Sized, total: int, noun: str) -> str:
    """`each action`, or `7 of the 12 actions`."""
    return f"each {noun}" if len(shown) == total else f"{len(shown)} of the {total:,} {noun}s"


def if_some(shown: Sized, total: int, noun: str) -> str:
    """` (7 of the 12 actions)`, or nothing where all are shown."""
    return "" if len(shown) == total else f" ({some(shown, total, noun)})"


_MOST_TERMS = 12


def figure(value: Any) -> str:
    """Six digits, so that the working can be followed on a calculator."""
    return number(value, 6)


def factor(value: Any) -> str:
    text = figure(value)
    return f"({text})" if text.startswith("-") else text


def added(terms: Iterable[str]) -> str:
    shown = list(terms)
    if len(shown) > _MOST_TERMS:
        shown[_MOST_TERMS - 1 :] = [f"{len(shown) - _MOST_TERMS + 1:,} more terms"]
    return " + ".join(shown)


def weighted(weights: Sequence[Any] | Any, values: Sequence[Any] | Any) -> str:
    """`0.6 × 8 + 0.4 × 0`."""
    return added(f"{factor(w)} × {factor(v)}" for w, v in zip(weights, values, strict=True))


def averaged(measure: Measure, chances: Iterable[Any], values: Iterable[Any]) -> str:
    """`0.6 × 8 + 0.4 × 0` or, with an attitude to risk, the same by way of the utility u."""
    if not measure.attitude:
        return weighted(chances, values)
    payoffs = (figure(-measure.sign * value) for value in values)
    terms = (f"{figure(p)} × u({x})" for p, x in zip(chances, payoffs, strict=True))
    return f"{'-' * (measure.sign > 0)}u⁻¹({added(terms)})"
