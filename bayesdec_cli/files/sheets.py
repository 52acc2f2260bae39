"""A data table read as a matrix, with its header and first column as names where they are."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.errors import BayesdecError, Location
from bayesdec_cli.core.names import Names
from bayesdec_cli.files.nodes import Matrix, Scalar, Source
from bayesdec_cli.files.tables import DataTable, open_table
from bayesdec_cli.files.tables.delimited import DelimitedTable
from bayesdec_cli.files.tables.numerals import is_numeral, is_value
from bayesdec_cli.files.totals import drop_totals


class Sheet(NamedTuple):
    matrix: Matrix
    totals: list[Scalar]  # the names of the closing rows and columns that were left out


def read_sheet(path: Path, states: Names | None, encoding: str | None) -> Sheet:
    """`states`, where known, show that a row or column of numerals is really one of names."""
    with open_table(path, header=False, encoding=encoding) as table:
        columns, positions, lines = _filled_columns(table)
    source = Source(table.name)

    def scalar(text: str | None, row: int, column: int) -> Scalar:
        return Scalar((text or "").strip(), (source, int(lines[row]), positions[column] + 1))

    def are_states(names: list[Scalar]) -> bool:
        return states is not None and states.are(name.text for name in names)

    def are_words(names: list[Scalar]) -> bool:
        return any(_is_word(name.text) for name in names)

    top = [scalar(column[0], 0, index) for index, column in enumerate(columns)]
    has_header = _marks_header(table) or are_states(top) or are_states(top[1:])
    if len(top) > 1:
        has_header = has_header or not top[0].text or are_words(top[1:])
    else:
        has_header = has_header or (are_words(top) and not is_value(top[0].text))
    first_row = int(has_header)
    side = [scalar(text, row, 0) for row, text in enumerate(columns[0])][first_row:]
    has_side = not top[0].text or are_words(side) or are_states(side) or are_states(top[1:])
    first_column = int(has_side and len(top) > 1 and not (has_header and are_states(top)))
    if not side:
        raise BayesdecError("the table has a header and no rows", Location(table.name))

    if not first_column and not _marks_header(table):
        _refuse_if_numbered_ambiguously(top, columns, has_header=has_header)

    cells = pl.concat([column[first_row:] for column in columns[first_column:]])
    values = table.numerals.read(cells, len(side)).reshape(-1, len(side)).T
    matrix = Matrix(np.nan_to_num(values, posinf=0, neginf=0), (source, int(lines[0]), None))
    matrix.lines = lines[first_row:]
    matrix.column_names = _checked(top[first_column:]) if has_header else None
    matrix.row_names = _checked(side) if first_column else None
    for row, column in np.argwhere(~np.isfinite(values)).tolist():
        cell = scalar(cells[column * len(side) + row], row + first_row, column + first_column)
        matrix.texts[row, column] = cell
    totals = drop_totals(matrix, states)
    for cell in matrix.texts.values():
        if not cell.text or re.fullmatch(r"(?i)[-+\d.,'\s%]+|n/a|#.*", cell.text):
            raise cell.error(f"this cell {table.numerals.fault(cell.text)}")
    return Sheet(matrix, totals)


def _marks_header(table: DataTable) -> bool:
    """Whether the file's form shows that it has a header, which is then not among its rows."""
    return not isinstance(table, DelimitedTable) or table.has_header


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


def _filled_columns(table: DataTable) -> tuple[list[pl.Series], list[int], Array]:
    """The columns that hold anything, header included, with their positions and each row's line."""
    width = len(table.columns)
    frames, lines = [], []
    if _marks_header(table):
        frames.append(pl.DataFrame({str(i): [name] for i, name in enumerate(table.columns)}))
        lines.append(np.array([table.header_line or 1]))
    for block in table.batches():
        frames.append(
            pl.DataFrame(dict(zip(map(str, range(width)), block.text(range(width)), strict=True)))
        )
        block.require_well_formed()
        lines.append(block.lines)
        size = width * sum(map(len, lines))
        limits.refuse_above(limits.TABLE_CELLS, size, "this has {} cells", Location(table.name))
    columns = pl.concat(frames).get_columns() if frames else []
    positions = [index for index, each in enumerate(columns) if (each != "").any()]
    if not positions:
        raise table.error("the table is empty")
    return [columns[index] for index in positions], positions, np.concatenate(lines)


def _is_word(text: str) -> bool:
    formula = re.fullmatch(r"(?i)rest|na|nan|-?inf|[\d.,\s%]*|[\d.]+ ?/ ?[\d.]+", text)
    return not formula and not is_numeral(text)


def _checked(names: list[Scalar]) -> list[Scalar]:
    seen = set()
    for name in names:
        if not name.text:
            raise name.error("this cell should hold a name, but is empty")
        if name.text in seen:
            raise name.error(f"'{name.text}' is given twice; remove or rename one")
        seen.add(name.text)
    return names
