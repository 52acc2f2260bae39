"""The report of `value`: the answer, the parts ranked, and their bars against the EVPI."""

import math
from collections.abc import Iterator

import numpy as np

from bayesdec_cli.core.learnable import EVERYTHING
from bayesdec_cli.core.names import counted, listing
from bayesdec_cli.information import report_studies
from bayesdec_cli.information.result import CLOSE, Part, ValueOfInformation, ranked
from bayesdec_cli.output import phrases
from bayesdec_cli.output.blocks import MOST_ROWS, Answer, Aside, Block, Sheet, Table, left_out
from bayesdec_cli.output.numbers import number
from bayesdec_cli.output.panels import Mark, Panel, Ranking
from bayesdec_cli.output.view import View

_MOST_BARS = 20


class ValueView(View[ValueOfInformation]):
    def report(self) -> Iterator[Block]:
        result = self.result
        if result.studies:
            yield Answer(
                phrases.caution(result) + report_studies.advice(result.studies, result.measure)
            )
            yield from report_studies.tables(result.studies, result.measure)
            yield self._answer()
        else:
            yield Answer(phrases.caution(result) + self._answer())
        if valuable := self._valuable:
            yield self._table(valuable[:MOST_ROWS])
            yield from left_out(len(valuable), "parts")
        idle = [part for part in result.parts if not part.above_zero and result.evpi != 0]
        if names := [_name(part) for part in idle if not part.standard_error]:
            yield f"Worth nothing alone, since the choice would stay the same: {listing(names)}."
        if unsure := [part for part in idle if part.standard_error]:
            most = max(part.evppi + CLOSE * part.standard_error for part in unsure)
            bound = phrases.money(result.measure, min(most, result.evpi), 2)
            which = listing(map(_name, unsure))
            yield f"Cannot be told from 0, and unlikely to be worth over {bound}: {which}."
        if result.population and result.evpi > 0:
            total = phrases.amount(phrases.in_total(result.measure), result.population_evpi)
            yield f"Over a population of {number(result.population)}, the EVPI comes to {total}."
        if result.remark:
            yield Aside(result.remark)
        if result.draws:
            yield Aside(f"Estimated from {phrases.draws(result)}.")

    def sheet(self) -> Sheet:
        result = self.result
        if result.studies:
            return report_studies.sheet(result.studies)
        header = ["of", "evppi", "standard_error", "above_zero", "evpi", "population_evppi"]
        header = header if result.population else header[:-1]
        rows = (
            [
                ",".join(p.of),
                p.evppi,
                p.standard_error,
                p.above_zero,
                result.evpi,
                p.population_evppi,
            ]
            for p in result.parts
        )
        return Sheet(header, (row[: len(header)] for row in rows))

    def panels(self) -> Iterator[Panel]:
        result = self.result
        parts = (self._valuable or result.parts)[:_MOST_BARS]
        margins = CLOSE * np.array([part.standard_error for part in parts])
        title = "What each is worth knowing" + f", ± {CLOSE} standard errors" * bool(margins.any())
        yield Ranking(
            title + phrases.if_some(parts, len(result.parts), "part"),
            phrases.axis(result.measure, "EVPPI"),
            list(map(_name, parts)),
            np.array([part.evppi for part in parts]),
            margins,
            None if math.isnan(result.evpi) else Mark(f"{result.whole} (EVPI)", result.evpi),
        )
        yield from report_studies.charts(result.studies or {}, result.measure)

    @property
    def _valuable(self) -> list[Part]:
        return [part for part in ranked(self.result.parts) if part.above_zero]

    def _answer(self) -> str:
        result, valuable = self.result, self._valuable
        if result.evpi == 0:
            opening = "Decide now: knowing" if result.whole == EVERYTHING else "Knowing"
            return f"{opening} {result.whole} would not change the choice, so the EVPI is 0."
        if not valuable:
            which = f"any of the {counted(len(result.parts), 'part')} alone"
            which = _name(result.parts[0]) if len(result.parts) == 1 else which
            sure = not any(part.standard_error for part in result.parts)
            said = f"Nothing {'is' if sure else 'is clearly'} gained by knowing {which}."
            evpi = phrases.amount(result.measure, result.evpi)
            return said + f" Knowing {result.whole} is worth {evpi} (the EVPI)." * (result.evpi > 0)
        first, *others = valuable
        worth = phrases.amount(result.measure, first.evppi)
        if number(first.evppi) == number(result.evpi):
            worth += f", as much as knowing {result.whole} (the EVPI)"
        elif result.evpi > 0:
            worth = phrases.against(result.measure, first.evppi, result.evpi)
            worth += f" for knowing {result.whole} (the EVPI)"
        if len(result.parts) == 1:
            return f"Knowing {_name(first)} before you decide is worth {worth}."
        said = f"The most valuable thing to know is {_name(first)}. It is worth {worth}."
        if not others:
            return said
        second = others[0]
        error = math.hypot(first.standard_error, second.standard_error)
        close = ", too close to rank" * (first.evppi - second.evppi < CLOSE * error)
        figure = phrases.money(result.measure, second.evppi)
        return f"{said} Next is {_name(second)}, at {figure}{close}."

    def _table(self, parts: list[Part]) -> Table:
        result, measure = self.result, self.result.measure
        rows = [(_name(part), part.evppi, part.standard_error) for part in parts]
        if has_evpi := result.evpi > 0:
            rows.append((f"{result.whole} (EVPI)", result.evpi, result.evpi_error))
        names, values, errors = zip(*rows, strict=True)
        columns = {"knowing": names, "worth": tuple(phrases.money(measure, x) for x in values)}
        if any(errors):
            columns["std. error"] = tuple(phrases.money(measure, x, 2) for x in errors)
        if has_evpi:
            columns["of the EVPI"] = tuple(f"{number(100 * x / result.evpi, 3)}%" for x in values)
        if size := result.population:
            columns["in total"] = tuple(phrases.money(measure, size * x) for x in values)
        what = "The highest price worth paying" if measure.attitude else "What it is worth"
        title = f"{what} to know each before deciding (EVPPI)"
        return Table(title, list(columns), list(zip(*columns.values(), strict=True)))


def _name(part: Part) -> str:
    return " & ".join(part.of)
