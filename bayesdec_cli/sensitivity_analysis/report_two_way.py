"""The report, the sheet and the plot of a two-way analysis."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from string import ascii_uppercase
from typing import TYPE_CHECKING, Any

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.names import counted, listing
from bayesdec_cli.kinds import kind_of
from bayesdec_cli.output.blocks import Answer, Aside, Block, Sheet, Table
from bayesdec_cli.output.numbers import distinct, number, percent
from bayesdec_cli.output.view import View
from bayesdec_cli.sensitivity_analysis.regions import INVALID
from bayesdec_cli.sensitivity_analysis.two_way import Axis, TwoWayAnalysis

if TYPE_CHECKING:
    from bayesdec_cli.output.panels import Panel

_WIDTH = 80
_MOST_VALUES = 11  # along each side of the table
_MOST_REGIONS = 7  # that have a letter and a colour of their own
_OTHER = "+"
_PIXELS = 404  # along each side of the plot


class TwoWayView(View[TwoWayAnalysis]):
    def report(self) -> Iterator[Block]:
        grid, fault = self.result.grid, self.result.fault
        yield Answer(self._answer())
        shown, others = self._regions[:_MOST_REGIONS], self._regions[_MOST_REGIONS:]
        letters = dict(zip(shown, ascii_uppercase, strict=False))
        rows = [[letters[label], self._share([label]), self._words[label]] for label in shown]
        if others:
            rows.append([_OTHER, self._share(others), counted(len(others), "other")])
        yield Table(
            f"Regions, by their share of {self._whole}", ["", "share", "decision"], rows, (0, 2)
        )
        yield from self._table(letters | {INVALID: "-"})
        if fault:
            share = percent((grid.labels == INVALID).mean())
            yield Aside(f"- marks values that are invalid together, {share} of the grid: {fault}.")

    def sheet(self) -> Sheet:
        grid = self.result.grid
        words = dict(enumerate(map(self._in_full, grid.decisions)))
        rows = (
            (x, y, words.get(label))
            for y, row in zip(grid.y.values, grid.labels.tolist(), strict=True)
            for x, label in zip(grid.x.values, row, strict=True)
        )
        return Sheet([grid.x.name, grid.y.name, "decision"], rows)

    def panels(self) -> "Iterable[Panel]":
        from bayesdec_cli.output.panels import Map, Outline

        grid, shown = self.result.grid, self._regions[:_MOST_REGIONS]
        (xs, columns), (ys, rows) = _evenly(grid.x), _evenly(grid.y)
        labels = self._labels[np.ix_(rows, columns)]
        values = np.select([labels == label for label in shown], range(len(shown)), len(shown))
        others = len(self._regions) - len(shown)
        today = Outline("now", (grid.x.value, grid.y.value), chosen=False)
        yield Map(
            f"The best decision, by {grid.x.name} (across) and {grid.y.name} (up)",
            xs,
            ys,
            np.ma.masked_array(values, labels == INVALID),
            [self._words[label] for label in shown] + [counted(others, "other")] * bool(others),
            outlines=[today] * self._holds_today,
            barred=("invalid", labels == INVALID),
            axes=(_label(grid.x), _label(grid.y)),
            to_scale=False,
        )

    @cached_property
    def _labels(self) -> Array:
        """The grid's, with a rule that is silent on some observation put with one that is not."""
        grid = self.result.grid
        decisions, merged = grid.decisions, grid.labels.copy()
        regions = self._in_order(grid.labels)
        for label in regions:
            if isinstance(rule := decisions[label], dict) and None in rule.values():
                merged[grid.labels == label] = next(
                    other for other in regions if _is_part_of(rule, decisions[other])
                )
        return merged

    @cached_property
    def _regions(self) -> list[int]:
        return self._in_order(self._labels)

    def _in_order(self, labels: Array) -> list[int]:
        """That of today's decision, and then from the largest region down."""
        found, sizes = np.unique(labels[labels != INVALID], return_counts=True)
        by_size = found[np.argsort(-sizes, kind="stable")].tolist()
        return sorted(by_size, key=lambda label: not self._is_todays(label))

    def _is_todays(self, label: int) -> bool:
        decision, today = self.result.grid.decisions[label], self.result.decision
        return _is_part_of(decision, today) or _is_part_of(today, decision)

    def _share(self, labels: list[int]) -> str:
        return percent(np.isin(self._labels, labels).sum() / (self._labels != INVALID).sum())

    @property
    def _whole(self) -> str:
        return "the valid points" if self.result.fault else "the grid"

    @cached_property
    def _words(self) -> dict[int, str]:
        """Two decisions that a summary would not tell apart are set against today's."""
        decisions = self.result.grid.decisions
        words = {label: self._describe(decisions[label]) for label in self._regions}
        uses = Counter(words.values())
        return {
            label: short if uses[short] == 1 else self._change(decisions[label])
            for label, short in words.items()
        }

    def _describe(self, decision: Any) -> str:
        problem = self.result.problem
        return kind_of(problem).describe(problem, decision)

    def _change(self, rule: dict[str, str | None]) -> str:
        today = self.result.decision
        changes = [
            f"{a} after {seen}" for seen, a in rule.items() if a not in (None, today.get(seen))
        ]
        return f"as today, but {listing(changes, 'and', 4)}" if changes else self._describe(rule)

    def _in_full(self, decision: Any) -> str:
        if isinstance(decision, dict) and len(decision) > 1:
            return ", ".join(f"{seen}={action}" for seen, action in decision.items() if action)
        return self._describe(decision)

    @property
    def _holds_today(self) -> bool:
        grid = self.result.grid
        return all(axis.values[0] <= axis.value <= axis.values[-1] for axis in (grid.x, grid.y))

    def _answer(self) -> str:
        grid, today = self.result.grid, self.result.decision
        x, y = grid.x, grid.y

        def point(across: float, up: float) -> str:
            return f"{x.name} = {number(across)} and {y.name} = {number(up)}"

        off = "" if self._holds_today else ", which is off the grid"
        text = f"Today, at {point(x.value, y.value)}{off}, the best is: {self._describe(today)}."
        same = list(filter(self._is_todays, self._regions))
        differs = ~np.isin(self._labels, [*same, INVALID])
        if not differs.any():
            return f"{text} That holds over all of {self._whole}."
        gaps = [(np.array(axis.values) - axis.value) / np.ptp(axis.values) for axis in (x, y)]
        distance = np.where(differs, np.hypot(gaps[0], gaps[1][:, None]), np.inf)
        row, column = divmod(int(distance.argmin()), len(x.values))
        return (
            f"{text} That holds over {self._share(same)} of {self._whole}. The nearest point "
            f"that differs is {point(x.values[column], y.values[row])}: "
            f"{self._words[self._labels[row, column]]}."
        )

    def _table(self, letters: dict[int, str]) -> Iterator[Block]:
        grid = self.result.grid
        rows = _some(grid.y, _MOST_VALUES)[::-1]
        side = distinct(grid.y.values[row] for row in rows)
        for most in range(_MOST_VALUES, 1, -1):
            columns = _some(grid.x, most)
            top = distinct(grid.x.values[column] for column in columns)
            if max(map(len, side)) + sum(len(each) + 3 for each in top) <= _WIDTH:
                break
        cells = self._labels[np.ix_(rows, columns)].tolist()
        yield Table(
            f"By {grid.x.name} (across) and {grid.y.name} (up)",
            ["", *top],
            [
                [y, *(letters.get(x, _OTHER) for x in row)]
                for y, row in zip(side, cells, strict=True)
            ],
        )
        if len(rows) * len(columns) < grid.labels.size:
            size = f"{len(grid.x.values):,} by {len(grid.y.values):,}"
            yield Aside(f"The whole grid is {size}; --plot draws it, and --format csv lists it.")


def _is_part_of(decision: Any, other: Any) -> bool:
    """A rule has None after an observation that cannot happen, where any action will do."""
    if isinstance(decision, dict):
        return all(action in (None, other.get(seen)) for seen, action in decision.items())
    return bool(decision == other)


def _some(axis: Axis, most: int) -> list[int]:
    """Evenly spread positions, at whole steps if a few fewer allow that."""
    last = len(axis.values) - 1
    even = (steps for steps in range(most - 1, most // 2 - 1, -1) if last % steps == 0)
    return sorted({round(at) for at in np.linspace(0, last, next(even, most - 1) + 1)})


def _label(axis: Axis) -> str:
    from bayesdec_cli.output.panels import CountAxis, PercentAxis

    if axis.is_probability:
        return PercentAxis(axis.name)
    return CountAxis(axis.name) if all(x % 1 == 0 for x in axis.values) else axis.name


def _evenly(axis: Axis) -> tuple[Array, Array]:
    """Even values, since a last step may be short, and the position of the nearest to each."""
    values = np.array(axis.values)
    even = np.linspace(values[0], values[-1], max(_PIXELS, len(values)))
    return even, np.searchsorted((values[1:] + values[:-1]) / 2, even)
