"""The numbers of a file at every point of a grid at once, from the formulas behind them."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.bayes import best_actions, first_of
from bayesdec_cli.core.problem import Problem
from bayesdec_cli.files.formulas import parse_formula
from bayesdec_cli.files.nodes import Node
from bayesdec_cli.files.probabilities import SUM_SLACK
from bayesdec_cli.files.state_table import StateTable, is_rest
from bayesdec_cli.files.template import Binding

_ROUNDING = 2e-15  # a `rest` below this is 0
_NEAR_TIE = 1e3  # times the rounding that makes a tie


class Decisions(NamedTuple):
    """`labels` has shape (y, x), and holds positions in `decisions`."""

    labels: Array
    decisions: Sequence[Any]


class GridNumbers:
    """Its arrays end in the axes (y, x), each of length 1 where a number does not move along it.

    An input that is not a parameter is made into one, so `problem` has formulas for all that moves.
    """

    def __init__(self, problem: Problem, axes: Mapping[str, Array]) -> None:
        binding = cast(Binding, problem.origin)
        settings: dict[str, float | str] = {}
        longest = "x" * max(map(len, problem.parameters.values), default=1)  # so no name clashes
        self._moving: dict[str, Array] = {}
        for index, (name, values) in enumerate(axes.items()):
            if not (parameter := binding.parameter_at(name)):
                parameter = f"axis{index}_{longest}"
                settings[f"parameters.{parameter}"] = binding.input(problem, name).value
                settings[name] = parameter
            self._moving[parameter] = values
        self.problem = binding.vary_together(settings) if settings else problem
        self.scope = cast(Binding, self.problem.origin).scope
        shape = np.broadcast_shapes(*(values.shape for values in axes.values()))
        self.invalid = np.zeros(shape, dtype=bool)
        self.in_doubt = np.zeros(shape, dtype=bool)  # where a choice is too close for floats
        self._read: set[Node] = set()
        self._found: dict[str, Array | None] = {}
        self._values = self.problem.parameters.as_arrays() | self._moving
        for name, formula in self.problem.parameters.formulas.items():
            if name not in self._moving and self._moving.keys() & formula.names:
                self._values[name] = self._moving[name] = formula.as_typed(self._values)
                self.invalid |= np.isnan(self._values[name])

    @property
    def is_complete(self) -> bool:
        """Whether every number that moves has been read. If not, the answer cannot be trusted."""
        unread = set(self.scope.formula_cells) - self._read
        return not any(self.moves(cell) for cell in unread)

    def moves(self, cell: Node | None) -> bool:
        return self.number(cell) is not None

    def number(self, cell: Node | None) -> Array | None:
        """None if it is the same everywhere, and 0 at points where it has no value."""
        if cell is None or is_rest(cell):
            return None
        self._read.add(cell)
        if (text := cell.as_text("a number")) not in self._found:
            self._found[text] = None
            if any(name in text for name in self._moving):  # Most cells need no parser.
                self._evaluate(text)
        return self._found[text]

    def _evaluate(self, text: str) -> None:
        if self._moving.keys() & (formula := parse_formula(text)).names:
            values = formula.as_typed(self._values)
            valid = abs(values) <= limits.LOSS
            self.invalid |= ~valid
            self._found[text] = np.where(valid, values, 0)

    def value(self, cell: Node) -> Array | float:
        found = self.number(cell)
        return self.scope.real(cell, "a number") if found is None else found

    def probabilities(self, table: StateTable, column: int = 0) -> Array:
        """What `complete` does to one column, at every point. Shape (rows, y, x)."""
        rounds = [
            {row: cell for (row, at), cell in cells.items() if at == column}
            for cells in table.rounds
        ]
        moving = [cell for cells in rounds for cell in cells.values() if self.moves(cell)]
        if not moving:
            return table.values[:, column, None, None]
        typed, *settings = rounds
        values = [np.float64(0)] * len(table.rows)
        if table.typed is not None:
            values[: len(table.typed)] = table.typed[:, column]
        rests: set[int] = set()
        found = self._revised(values, typed, rests, absorb=False)
        for cells in filter(None, settings):
            found = self._revised(list(found), cells, rests, absorb=True)
        return found

    def _revised(
        self, before: Sequence[Array | float], cells: dict[int, Node], rests: set[int], absorb: bool
    ) -> Array:
        """A column with some cells put in. `rests` keeps track of which row is `rest`."""
        rows = list(before)
        rests.difference_update(cells)
        rests |= {row for row, cell in cells.items() if is_rest(cell)}
        for row in cells.keys() | rests:
            rows[row] = 0.0 if row in rests else self.value(cells[row])
        values = np.array(np.broadcast_arrays(*rows, np.zeros((1, 1)))[:-1])
        self.invalid |= (values < 0).any(axis=0)
        others = [*rests] or [row for row in range(len(rows)) if absorb and row not in cells]
        held = values[others].sum(axis=0)
        room = 1 - np.delete(values, others, axis=0).sum(axis=0)
        room = np.where(room > _ROUNDING, room, 0)
        values[others] = room if len(others) == 1 else values[others] * room / _or_one(held)
        total = values.sum(axis=0)
        if absorb or any(map(self.moves, cells.values())):  # Else its rounding has been excused.
            self.invalid |= abs(total - 1) > SUM_SLACK
        return np.asarray(values.clip(0) / _or_one(total))

    def average(self, chances: Sequence[Any], losses: Sequence[Any]) -> Any:
        """The expected loss of a gamble at each point, or its certain equivalent."""
        if attitude := self.problem.measure.attitude:
            both = np.stack(np.broadcast_arrays(*chances, *losses), axis=-1)
            return attitude.certain_equivalent(*np.split(both, 2, axis=-1))
        return sum(p * loss for p, loss in zip(chances, losses, strict=True))

    def first_best(self, losses: Array, sizes: Array) -> Array:
        """The action that is taken at each point, from arrays of shape (actions, y, x)."""
        losses, sizes = np.moveaxis(losses, 0, -1), np.moveaxis(sizes, 0, -1)
        choice = first_of(best_actions(losses, sizes))
        near = best_actions(losses, _NEAR_TIE * sizes)
        # Certain equivalents may only seem to tie, where a shared outcome swamps the rest.
        has_attitude = self.problem.measure.attitude
        self.in_doubt |= near.sum(axis=-1) > 1 if has_attitude else choice != first_of(near)
        return choice


def _or_one(total: Array) -> Array:
    return np.where(total > 0, total, 1)
