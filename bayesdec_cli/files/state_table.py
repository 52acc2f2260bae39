"""A table whose columns are the states, once its layout has been understood."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bayesdec_cli.core.arrays import Array, Number
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.names import Names, counted, listing
from bayesdec_cli.files.formulas import COMMA_IN_NUMBER, SPLIT_AT_COMMA
from bayesdec_cli.files.nodes import Mapping, Node, Scalar
from bayesdec_cli.files.settings import Setting, splits


@dataclass(eq=False, repr=False)
class StateTable:
    """`values` has shape (rows, states). `cells` holds the text behind each, where there is any.

    A `rest` cell holds 0 until the probabilities are completed. A prior
    is a table too, with the states for its rows and one column.
    """

    node: Node
    rows: Names
    columns: Names
    values: Array
    cells: Array | None = None
    transposed: bool = False
    probabilities: bool = False
    lines: Array | None = None  # of each cell that came from a data file
    # For working probabilities out again at other values: the numbers before they were completed,
    # and the cells that were typed, followed by those of each round of settings.
    typed: Array | None = None
    rounds: list[dict[tuple[int, int], Any]] = field(default_factory=list)

    def keep_as_typed(self) -> None:
        self.typed = self.values if self.cells is None else self.values.copy()
        cells = () if self.cells is None else np.ndenumerate(self.cells)
        self.rounds = self.rounds or [{(row, at): cell for (row, at), cell in cells if cell}]

    def cell(self, row: int, column: int) -> Scalar | None:
        return None if self.cells is None else self.cells[row, column]

    def error(self, row: int, column: int, message: str) -> BayesdecError:
        if cell := self.cell(row, column):
            return cell.error(message)
        line = None if self.lines is None else int(self.lines[row, column])
        return BayesdecError(message, self.node.location._replace(line=line or self.node.place[1]))

    def describe(self, row: int, column: int) -> str:
        return " in state ".join(filter(None, (self.rows[row], self.columns[column])))

    def path(self, row: int, column: int) -> str:
        """The name by which `find` knows a cell."""
        names = self.rows[row], self.columns[column]
        return ".".join(filter(None, names[::-1] if self.transposed else names))

    def find(self, path: str) -> tuple[int, int] | None:
        """The cell at `row.state`, or `state.row`. The order that the file uses is tried first."""
        for swapped in (self.transposed, not self.transposed):
            for first, second in splits(path):
                row_name, state = (second, first) if swapped else (first, second)
                row, column = self.rows.lookup(row_name), self.columns.lookup(state)
                if row is not None and column is not None:
                    return row, column
        return None

    def unknown_cell(self, path: str) -> str:
        for first, second in splits(path):
            if second and self.columns[0] and self.rows.lookup(first) is not None:
                return self.columns.unknown(second)
        if self.rows.lookup(path) is not None:
            return f"'{path}' is a whole row; name one cell, such as {path}.{self.columns[0]}"
        return self.rows.unknown(path.rpartition(".")[0] or path)

    def apply(
        self, setting: Setting, read: Callable[[Node], Number], *, can_grow: bool
    ) -> list[tuple[int, int]]:
        """Set a cell, a row or a state's column, or add a row. Returns the cells that were set."""
        path, value = setting.path, setting.value
        row, column = self.rows.lookup(path), self.columns.lookup(path)
        if found := self.find(path):
            targets = [(found, value)]
        elif column is not None and (row is None or self.transposed):
            cells = row_cells(value, self.rows, path)
            targets = [((row, column), cell) for row, cell in enumerate(cells)]
        else:
            if row is None:
                if not can_grow or "." in path:
                    raise value.error(self.unknown_cell(path))
                row = self._add_row(path)
            cells = row_cells(value, self.columns, path)
            targets = [((row, column), cell) for column, cell in enumerate(cells)]
        if self.cells is None:
            self.cells = np.full(self.values.shape, None)
            self.values = self.values.copy()
        for index, cell in targets:
            self.values[index] = read(cell)
            self.cells[index] = cell
        return [index for index, _ in targets]

    def _add_row(self, name: str) -> int:
        self.rows = Names(self.rows.noun, (*self.rows, name), self.rows.descriptions)
        self.values = np.vstack([self.values, self.values[:1] * 0])
        if self.cells is not None:
            self.cells = np.vstack([self.cells, np.full(len(self.columns), None)])
        return len(self.rows) - 1


def is_rest(cell: Node | None) -> bool:
    return isinstance(cell, Scalar) and cell.text.strip().lower() == "rest"


def row_cells(row: Node, columns: Names, name: str, hint: str = "") -> list[Node]:
    """A row's cells in order, from a list, a mapping by name, or one number for all."""
    if isinstance(row, Scalar):
        return [row] * len(columns)
    if isinstance(row, Mapping):
        found = row.by_name(columns)
        if missing := [each for index, each in enumerate(columns) if index not in found]:
            raise row.error(f"{name} has no value for {columns.noun} {listing(missing)}")
        return [found[index] for index in range(len(columns))]
    cells = row.as_list(name)
    if len(cells) != len(columns):
        raise row.error(
            f"{name} has {counted(len(cells), 'value')} for {counted(len(columns), columns.noun)} "
            f"({listing(columns)}){hint or _comma_hint(cells, len(columns))}"
        )
    return cells


def _comma_hint(cells: list[Node], wanted: int) -> str:
    texts = [cell.text for cell in cells if isinstance(cell, Scalar)]
    if any(text.count("(") != text.count(")") for text in texts):
        return f"; {SPLIT_AT_COMMA}"
    if len(cells) > wanted and sum(text.lstrip("-").isdigit() for text in texts) > 1:
        return f"; note that {COMMA_IN_NUMBER}"
    if any(" " in text or ";" in text for text in texts):
        return "; separate the values with commas"
    return ""
