"""A data table read as a matrix, with its header and first column as names where they are."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.errors import BayesdecError, Location
from bayesdec_cli.core.names import Names
from bayesdec_cli.files.nodes import Frame, Matrix, Scalar, Source, require_distinct
from bayesdec_cli.files.tables import DataTable, open_table
from bayesdec_cli.files.tables.delimited import DelimitedTable
from bayesdec_cli.files.tables.numerals import SPREADSHEET_ERROR, Numerals, is_numeral, is_value
from bayesdec_cli.files.totals import drop_totals

_BROKEN_NUMBER = r"(?i)[-+−–—\d.,:'\s%]+|n/a|#.*"  # such as a date or #DIV/0!, and not a formula
_DATE_OR_BOOLEAN = r"(?i)\d{4}-\d\d-\d\d.*|\d\d:[\d:]+|true|false"
_NOT_A_NAME = rf"(?i:rest|na|nan|-?inf)|[-−–—]|[\d.,\s%]*|[\d.]+ ?/ ?[\d.]+|{SPREADSHEET_ERROR}"


# A matrix, and the names of the closing rows and columns that were left out of it.
Sheet = tuple[Matrix, list[Scalar]]


class _Grid(NamedTuple):
    """The text of a table, with any header as its first row."""

    columns: list[pl.Series]
    positions: list[int]  # of each column, from 0
    lines: Array  # of each row
    name: str
    numerals: Numerals
    has_header: bool  # for certain, by the table's form; if not, its first row may yet be one


def read_sheet(origin: Path | Frame, states: Names | None, encoding: str | None) -> Sheet:
    """`states`, where known, show that a row or column of numerals is really one of names."""
    if isinstance(origin, Frame):
        return _read_frame(origin, states)
    with open_table(origin, header=False, encoding=encoding) as table:
        grid = _filled_columns(table)
    return _read_grid(grid, states)


def _read_grid(grid: _Grid, states: Names | None) -> Sheet:
    columns, positions, lines = grid.columns, grid.positions, grid.lines
    source = Source(grid.name)

    def scalar(text: str | None, row: int, column: int) -> Scalar:
        return Scalar((text or "").strip(), (source, int(lines[row]), positions[column] + 1))

    def are_states(names: list[Scalar]) -> bool:
        return states is not None and states.are(name.text for name in names)

    def are_words(names: list[Scalar], start: int = 0) -> bool:
        words = [name.text for name in names[start:] if _is_word(name.text)]
        if any(is_numeral(name.text) for name in names):  # then these are slips among numbers
            return not all(re.fullmatch(_DATE_OR_BOOLEAN, word) for word in words)
        return bool(words)

    top = [scalar(column[0], 0, index) for index, column in enumerate(columns)]
    has_header = grid.has_header or are_states(top) or are_states(top[1:])
    if len(top) > 1:
        has_header = has_header or not top[0].text or are_words(top, start=1)
    else:
        has_header = has_header or (are_words(top) and not is_value(top[0].text))
    first_row = int(has_header)
    side = [scalar(text, row, 0) for row, text in enumerate(columns[0])][first_row:]
    has_side = not top[0].text or are_words(side) or are_states(side) or are_states(top[1:])
    first_column = int(has_side and len(top) > 1 and not are_states(top))
    if not side:
        raise BayesdecError("the table has a header and no rows", Location(grid.name))

    if not first_column and not grid.has_header:
        _refuse_if_numbered_ambiguously(top, columns, has_header=has_header)

    cells = pl.concat([column[first_row:] for column in columns[first_column:]])
    values = grid.numerals.read(cells, len(side)).reshape(-1, len(side)).T
    matrix = Matrix(np.nan_to_num(values, posinf=0, neginf=0), (source, int(lines[0]), None))
    matrix.lines = lines[first_row:]
    matrix.column_names = _checked(top[first_column:]) if has_header else None
    matrix.row_names = _checked(side) if first_column else None
    for row, column in np.argwhere(~np.isfinite(values)).tolist():
        cell = scalar(cells[column * len(side) + row], row + first_row, column + first_column)
        matrix.texts[row, column] = cell
    totals = drop_totals(matrix, states)
    for cell in matrix.texts.values():
        if not cell.text or is_numeral(cell.text) or re.fullmatch(_BROKEN_NUMBER, cell.text):
            raise cell.error(f"this cell {grid.numerals.fault(cell.text)}")
    if grid.numerals.currency in ("$", "€", "£") and (0, 0) not in matrix.texts:
        # A report takes its currency from formulas, so one cell is kept as a formula.
        first = float(matrix.values[0, 0])
        amount = f"{'-' * (first < 0)}{grid.numerals.currency}{abs(first)!r}"
        matrix.texts[0, 0] = scalar(amount, first_row, first_column)
    return matrix, totals


def _read_frame(node: Frame, states: Names | None) -> Sheet:
    """As its CSV would be read, except that the labels a library makes up are not names."""
    frame = node.frame
    if hasattr(frame, "iloc"):
        header, columns = _pandas_columns(node, states)
    else:
        frame = frame.collect() if isinstance(frame, pl.LazyFrame) else pl.DataFrame(frame)
        header, columns = frame.columns, frame.get_columns()
    if not columns:
        raise node.error("the table is empty")
    height = len(columns[0])
    limits.refuse_above(limits.TABLE_CELLS, height * len(columns), "this has {} cells")
    texts = [
        pl.concat([pl.Series([name]), _as_text(column)])
        for name, column in zip(header, columns, strict=True)
    ]
    positions, lines = list(range(len(texts))), np.arange(height + 1) + 1
    grid = _Grid(texts, positions, lines, node.location.file, Numerals(typed=True), has_header=True)
    matrix, totals = _read_grid(grid, states)
    labels = [name.removeprefix("column_") for name in header if name]
    if labels == list(map(str, range(len(labels)))) and not (states and states.are(labels)):
        matrix.column_names = None
    return matrix, totals


def _pandas_columns(node: Frame, states: Names | None) -> tuple[list[str], list[Any]]:
    """The header and the columns, with the index first unless it only numbers the rows."""
    frame, index = node.frame, node.frame.index
    if index.nlevels > 1 or frame.columns.nlevels > 1:
        raise node.error("this data frame has a MultiIndex; give each row and column one name")
    # pandas reads the empty corner of a CSV as 'Unnamed: 0'.
    header = [str(name).replace("Unnamed: 0", "") for name in frame.columns]
    columns = [column for _, column in frame.items()]
    if columns and index.name is None and index.dtype.kind in "iu":
        is_state = states is not None and states.find(header[0]) is not None
        has_names = not is_state and any(_is_word(str(cell)) for cell in columns[0].dropna())
        if has_names or list(index) == list(range(len(index))):
            return header, columns
    return ["", *header], [index, *columns]


def _as_text(column: Any) -> pl.Series:
    """A pandas or polars column, null where a value is missing. No digit of a float is lost."""
    values = column.to_numpy()
    if values.dtype.kind in "iuf":
        return pl.Series(values, nan_to_null=True).cast(pl.String)
    missing = column.isna() if hasattr(column, "isna") else column.is_null()
    cells = zip(values, missing, strict=True)
    return pl.Series([None if gap else str(cell) for cell, gap in cells], dtype=pl.String)


def _refuse_if_numbered_ambiguously(
    top: list[Scalar], columns: list[pl.Series], *, has_header: bool
) -> None:
    """A first row of 0, 1, 2, ... is both pandas' default header and a row of a common loss."""
    if [name.text for name in top] != [str(index) for index in range(len(top))]:
        return
    below = pl.concat([column[1:] for column in columns]).str
    if has_header:  # the states have these names
        in_doubt = len(columns[0]) == len(top) and not below.contains("[.,%/]").any()
    else:
        in_doubt = len(columns[0]) > 1 and below.contains(r"\d[.,]\d|\de-\d").all()
    if in_doubt:
        raise top[0].error(
            "this row could be numbers, or a header such as pandas writes; remove it if it is a "
            "header, and otherwise write its 0 as 0.0"
        )


def _filled_columns(table: DataTable) -> _Grid:
    """The columns that hold anything."""
    has_header = not isinstance(table, DelimitedTable) or table.has_header
    width = len(table.columns)
    frames, lines = [], []
    if has_header:
        frames.append(pl.DataFrame({str(i): [name] for i, name in enumerate(table.columns)}))
        lines.append(np.array([table.header_line or 1]))
    for block in table.batches():
        texts = block.text(range(width))
        frames.append(pl.DataFrame({str(i): text for i, text in enumerate(texts)}))
        block.require_well_formed()
        lines.append(block.lines)
        size = width * sum(map(len, lines))
        limits.refuse_above(limits.TABLE_CELLS, size, "this has {} cells", Location(table.name))
    columns = pl.concat(frames).get_columns() if frames else []
    positions = [index for index, each in enumerate(columns) if (each != "").any()]
    if not positions:
        raise table.error("the table is empty")
    filled = [columns[index] for index in positions]
    positions = [table.first_column + index for index in positions]
    return _Grid(filled, positions, np.concatenate(lines), table.name, table.numerals, has_header)


def _is_word(text: str) -> bool:
    return not re.fullmatch(_NOT_A_NAME, text) and not is_numeral(text)


def _checked(names: list[Scalar]) -> list[Scalar]:
    for name in names:
        if not name.text:
            raise name.error("this cell should hold a name, but is empty")
    require_distinct(names)
    return names
