"""Which way round a table was typed, and what its rows and columns are called.

Only names can prove that a table is transposed. Its shape and sums are used for hints alone.
"""

from typing import NamedTuple

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array, as_numbers
from bayesdec_cli.core.errors import BayesdecError, Faults
from bayesdec_cli.core.names import Names, counted, listing
from bayesdec_cli.files.nodes import Mapping, Matrix, Node, Scalar, Sequence, read_each
from bayesdec_cli.files.scope import Scope
from bayesdec_cli.files.state_table import StateTable, row_cells


class Layout(NamedTuple):
    """A table as typed: the names down its side and across its top, if any, and its size."""

    side: list[Scalar] | None
    top: list[Scalar] | None
    height: int
    width: int | None  # None where every row is one number
    rows: list[Node]


def layout_of(node: Node, what: str) -> Layout:
    if isinstance(node, Matrix):
        if node.values.ndim != 2 or not node.values.size:
            raise node.error(f"{what} must be a matrix, not of shape {node.values.shape}")
        height, width = node.values.shape
        return Layout(node.row_names, node.column_names, height, width, [])
    side = [key for key, _ in node.as_entries(what)] if isinstance(node, Mapping) else None
    rows = [row for _, row in node.entries] if isinstance(node, Mapping) else node.as_list(what)
    if named := next((row for row in rows if isinstance(row, Mapping)), None):
        top = [key for key, _ in named.as_entries("this row")]
        return Layout(side, top, len(rows), len(top), rows)
    if listed := next((row for row in rows if not isinstance(row, Scalar)), None):
        return Layout(side, None, len(rows), len(listed.as_list("this row")), rows)
    if side is None:
        raise node.error(f"{what} needs a list for each row, such as [[8, 0], [0, 20]]")
    return Layout(side, None, len(rows), None, rows)


def texts(names: list[Scalar] | None) -> list[str]:
    return [name.text for name in names or []]


def read_state_table(
    node: Node,
    scope: Scope,
    states: Names,
    noun: str,
    declared: Names | None,
    *,
    probabilities: bool,
    transposed: bool | None = None,
) -> StateTable:
    """Read a table of `noun`s by states. `transposed` is what the file says, if it says."""
    layout = layout_of(node, f"the table of {noun}s")
    by_state = states.are(texts(layout.side))
    if transposed is None:
        others = texts(layout.top) or declared
        transposed = by_state and others is not None and not states.are(others)
    if declared:
        rows = declared
    elif not transposed:
        rows = Names(noun, texts(layout.side)) or Names.numbered(noun, layout.height)
    elif by_state and not layout.top and layout.width in (len(states), None):
        rows = Names(noun, states)
    else:
        rows = Names(noun, texts(layout.top)) or Names.numbered(noun, layout.width or 1)
    down, across = (states, rows) if transposed else (rows, states)
    values, cells, lines = _read_cells(node, layout, scope, down, across, probabilities)
    if transposed:
        values = values.T
        cells, lines = (None if each is None else each.T for each in (cells, lines))
    return StateTable(node, rows, states, values, cells, transposed, probabilities, lines)


def _read_cells(
    node: Node, layout: Layout, scope: Scope, down: Names, across: Names, probability: bool
) -> tuple[Array, Array | None, Array | None]:
    """Values, cells and lines, each of shape (down, across)."""
    check_size(node, len(down) * len(across), scope)
    hint = ""
    widths = {len(row.items) for row in layout.rows if isinstance(row, Sequence)}
    fits = layout.height == len(across) and layout.width not in (len(across), None)
    # Rows that have names of another kind are not columns, however many there are.
    if fits and len(widths) < 2 and (not layout.side or across.are(texts(layout.side))):
        wanted = f"a row for each {down.noun} and a column for each {across.noun}"
        hint = f"; it would fit transposed: give it {wanted}"
    order = order_of(node, layout.side, layout.height, down, "row", hint)
    if isinstance(node, Matrix):
        columns = order_of(node, layout.top, node.values.shape[1], across, "column", hint)
        return matrix_cells(node, scope, order, columns, probability=probability)
    read = scope.probability_cell if probability else scope.payoff_cell
    values = np.empty((len(down), len(across)), dtype=object if scope.exact else float)
    cells = np.full(values.shape, None)
    with Faults() as faults:
        for index, typed in enumerate(order):
            row = layout.rows[typed]
            with faults.step():
                found = row_cells(row, across, down[index], hint)
                cells[index] = found
                values[index] = read(row) if isinstance(row, Scalar) else list(map(read, found))
    return values, cells, None


def check_size(node: Node, cells: int, scope: Scope) -> None:
    limit = limits.EXACT_CELLS if scope.exact else limits.TABLE_CELLS
    with node.blamed():
        limits.refuse_above(limit, cells, "this table has {} cells")


def order_of(
    node: Node, typed: list[Scalar] | None, count: int, names: Names, part: str, hint: str = ""
) -> list[int]:
    """For each of `names`, the position of its row or column in the table as typed."""
    if typed is None:
        if count != len(names):
            wanted = f"{counted(len(names), names.noun)} ({listing(names)})"
            raise node.error(f"this table has {counted(count, part)} for {wanted}{hint}")
        return list(range(count))
    position = {id(name): index for index, name in enumerate(typed)}
    cells = row_cells(Mapping([(name, name) for name in typed], node.place), names, "this table")
    return [position[id(cell)] for cell in cells]


def matrix_cells(
    matrix: Matrix, scope: Scope, rows: list[int], columns: list[int], *, probability: bool
) -> tuple[Array, Array | None, Array | None]:
    """A matrix's values, cells and lines, with its rows and columns in the order given."""
    values = matrix.values.reshape(len(rows), len(columns))
    # One sum is quicker than testing every cell, and leaves a large file uncopied.
    with np.errstate(all="ignore"):
        suspect = not np.isfinite((values @ np.ones(len(columns))).sum())
    if suspect and not np.isfinite(values).all():
        row, column = np.argwhere(~np.isfinite(values))[0]
        message = f"row {row + 1}, column {column + 1} is {values[row, column]}, not a number"
        raise BayesdecError(message, matrix.location)
    values = as_numbers(values, exact=scope.exact)
    cells = None
    if matrix.texts:
        read = scope.probability_cell if probability else scope.payoff_cell
        values, cells = values.copy(), np.full(values.shape, None)
        typed, at = list(matrix.texts.values()), tuple(np.transpose(list(matrix.texts)))
        values[at], cells[at] = read_each(typed, read), typed
    lines = None if matrix.lines is None else np.broadcast_to(matrix.lines[:, None], values.shape)
    if rows == sorted(rows) and columns == sorted(columns):
        return values, cells, lines
    grid = np.ix_(rows, columns)
    cells, lines = (None if each is None else each[grid] for each in (cells, lines))
    return values[grid], cells, lines
