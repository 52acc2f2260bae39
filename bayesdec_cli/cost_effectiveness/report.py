"""The incremental table, added to the report of whatever kind of problem it is."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from bayesdec_cli.core.arrays import Number
from bayesdec_cli.core.result import CostAndEffect, Solution
from bayesdec_cli.output import phrases
from bayesdec_cli.output.blocks import Answer, Aside, Block, Chosen, Sheet, Table, left_out
from bayesdec_cli.output.numbers import distinct, number, with_currency
from bayesdec_cli.output.panels import Panel
from bayesdec_cli.output.view import View


class Priced(NamedTuple):
    """The actions where effect is worth nothing, and where it has a far higher `price`."""

    free: Solution
    far: Solution
    price: int


class Increment(NamedTuple):
    """What an efficient action adds to the next cheaper efficient one."""

    over: str
    cost: Number
    effect: Number


class CostEffectivenessView(View[Solution]):
    """It wraps the kind's `own` view."""

    def __init__(self, own: Callable[[Any], Any], priced: Priced, result: Solution) -> None:
        super().__init__(result)
        self.own: View[Any] = own(result)
        self.priced, self.rows = priced, result.frontier or []
        self.increments = _increments(self.rows)
        self.chosen: str = result.as_actions.decision
        self.price_name = result.problem.price or ""
        self.price = result.problem.parameters.values[self.price_name]

    def report(self) -> Iterator[Block]:
        blocks = self.own.report()
        yield Answer(f"{next(blocks)}{self._icer_of_chosen()}")
        yield from self._table()
        yield from blocks

    def _icer_of_chosen(self) -> str:
        if not (step := self.increments.get(self.chosen)):
            return ""
        figures = distinct([step.cost / step.effect, float(self.price)])
        icer, price = (with_currency(x, phrases.currency(self.result.measure)) for x in figures)
        return (
            f" The ICER of {self.chosen} over {step.over} is {icer} for each unit of effect, and "
            f"{self.price_name} is {price}."
        )

    def _table(self) -> Iterator[Block]:
        measure = self.result.measure
        ranks = [(row.action != self.chosen) + (row.status != "efficient") for row in self.rows]
        shown = [self.rows[index] for index in phrases.leading(np.array(ranks))]
        costs, effects = distinct(row.cost for row in shown), distinct(row.effect for row in shown)
        lines = []
        for row, cost, effect in zip(shown, costs, effects, strict=True):
            added = ["-"] * 3
            if step := self.increments.get(row.action):
                extra_cost, icer = (phrases.money(measure, x) for x in (step.cost, row.icer))
                added = [extra_cost, number(step.effect), icer]
            name = Chosen(row.action) if row.action == self.chosen else row.action
            figures = with_currency(cost, phrases.currency(measure)), effect, *added
            lines.append([name, *figures, row.status])
        header = ["action", "cost", "effect", "extra cost", "extra effect", "ICER", "status"]
        title = "Cost-effectiveness, by rising cost (* marks the best)"
        yield Table(title, header, lines, words=(0, len(header) - 1))
        yield from left_out(len(self.rows), "actions")
        terms = "Extras are over the next cheaper efficient action, and the ICER is their ratio."
        if any(row.status == "extendedly dominated" for row in shown):
            terms += " An action is extendedly dominated if a mix of two others does more for less."
        if self.increments:
            yield Aside(terms)

    def sheet(self) -> Sheet:
        def cells(row: CostAndEffect) -> list[Any]:
            step = self.increments.get(row.action)
            extras = (step.cost, step.effect) if step else (None, None)
            best = row.action == self.chosen
            return [row.action, row.cost, row.effect, row.status, *extras, row.icer, best]

        header = ["action", "cost", "effect", "status", "extra_cost", "extra_effect", "icer"]
        return Sheet([*header, "best"], map(cells, self.rows))

    def working(self) -> Iterable[Block]:
        return self.own.working()

    def panels(self) -> Iterable[Panel]:
        from bayesdec_cli.cost_effectiveness.plot import clouds, plane

        means = plane(self.result, self.rows)
        return [means, *clouds(means, self.rows, *self.priced)]


def _increments(rows: list[CostAndEffect]) -> dict[str, Increment]:
    efficient = [row for row in rows if row.status == "efficient"]
    found, cheaper, last = {}, efficient[0], efficient[0]
    for row in efficient:
        if row.cost > last.cost:  # Otherwise the two tie, and have the same increment.
            cheaper, last = last, row
        if row.icer is not None:
            extras = row.cost - cheaper.cost, row.effect - cheaper.effect
            found[row.action] = Increment(cheaper.action, *extras)
    return found
