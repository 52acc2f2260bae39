"""The report on what is believed at some place in a tree."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from bayesdec_cli.core.arrays import Number
from bayesdec_cli.core.names import listing
from bayesdec_cli.output.blocks import MOST_ROWS, Answer, Block, Sheet, Table, left_out
from bayesdec_cli.output.numbers import probability
from bayesdec_cli.output.panels import Bars, Panel, PercentAxis
from bayesdec_cli.output.phrases import some
from bayesdec_cli.output.view import View
from bayesdec_cli.quantity.report import SummariesView
from bayesdec_cli.tree.explain import probabilities_working
from bayesdec_cli.tree.posterior import TreePosterior

_MOST_PANELS = 4
_MOST_RESULTS = 8


class TreePosteriorView(View[TreePosterior]):
    def report(self) -> Iterator[Block]:
        result, rows = self.result, list(self._rows())
        unknowns = SummariesView(result.summaries).report() if result.summaries else iter(())
        after = f"After {listing(result.observed)}: " if result.observed else ""
        about_unknowns = str(next(unknowns, ""))
        yield Answer(
            f"{self._answer()} {about_unknowns}".strip() if rows else after + about_unknowns
        )
        if rows:
            header = ["event", "result", "prior", "posterior"][: 3 + bool(result.observed)]
            cells = [
                [*row[:2], *map(probability, row[2 : len(header)])] for row in rows[:MOST_ROWS]
            ]
            yield Table("Probability of each result", header, cells, (0, 1))
            yield from left_out(len(rows), "results")
        yield from unknowns

    def _answer(self) -> str:
        """The news is the result that gained most, of an event that is still unknown."""
        seen = self.result.observed
        if not seen:
            return "Nothing has been observed, so each event has its prior probabilities."
        unseen = [row for row in self._rows() if not any(s.startswith(f"{row[0]}=") for s in seen)]
        if not unseen:
            return f"After {listing(seen)}, every event is known."
        event, result, before, after = max(unseen, key=lambda row: row[3] - row[2])
        return (
            f"After {listing(seen)}, the probability of {event}={result} is {probability(after)}; "
            f"before, it was {probability(before)}."
        )

    def _rows(self) -> Iterator[tuple[str, str, Number, Number]]:
        for event, results in self.result.posterior.items():
            for result, after in results.items():
                yield event, result, self.result.prior[event][result], after

    def sheet(self) -> Sheet:
        if self.result.summaries and not self.result.posterior:
            return SummariesView(self.result.summaries).sheet()
        return Sheet(["event", "result", "prior", "posterior"], self._rows())

    def working(self) -> Iterator[Block]:
        result, events = self.result, self.result.problem.events
        if not result.summaries:
            yield from probabilities_working(
                events, ((e, result.evidence) for e in range(len(events)))
            )
        elif result.summaries.models:
            yield from SummariesView(result.summaries).working()

    def panels(self) -> Iterator[Panel]:
        for event, after in islice(self.result.posterior.items(), _MOST_PANELS):
            groups = ["prior", "posterior"][: 1 + bool(self.result.observed)]
            both = [list(self.result.prior[event].values()), list(after.values())]
            values = np.array(both, dtype=float)[: len(groups), :_MOST_RESULTS]
            results = list(after)[:_MOST_RESULTS]
            title = f"{event}: the probability of {some(results, len(after), 'result')}"
            label = PercentAxis("probability")
            yield Bars(title, label, groups, results, values, np.zeros(values.shape, bool))
        if self.result.summaries:
            yield from SummariesView(self.result.summaries).panels()
