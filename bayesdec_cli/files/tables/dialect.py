"""Where a delimited file's header is, and what separates its cells.

A line is passed over as a title only if it cannot be data. Any other is kept, so that what is
wrong with it is reported.
"""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from typing import NamedTuple

from bayesdec_cli.core.names import fold
from bayesdec_cli.files.tables.numerals import THOUSANDS, is_numeral, is_value

_SAMPLE_ROWS = 40
_NAN = ("NA", "NaN", "nan")  # as R and numpy write a missing value


class Row(NamedTuple):
    cells: list[str]
    text: str  # its first line, as typed
    first_line: int  # from 0
    end_line: int

    @property
    def reach(self) -> int:
        """The position of the last cell that is filled."""
        return max(index for index, cell in enumerate(self.cells) if cell.strip())

    @property
    def has_numerals(self) -> bool:
        return any(map(is_numeral, self.cells))

    @property
    def has_only_values(self) -> bool:
        """An empty corner marks a header, even one of numbers."""
        return self.has_numerals and bool(self.cells[0].strip()) and all(map(is_value, self.cells))

    def matches(self, names: Collection[str]) -> int:
        """How many of some names are among its cells."""
        return len({*map(fold, names)} & {*map(fold, self.cells)}) if names else 0


class Dialect(NamedTuple):
    delimiter: str
    header: Row
    marked: bool = False  # whether its form shows that the header is one, as R's and numpy's do
    settled: bool = False  # whether more rows could not change the answer
    below: Sequence[Row] = ()  # the first rows under the header

    @property
    def decimal_mark(self) -> str:
        """The usual one. A single column has no semicolons to show that it is a comma."""
        return "," if self.delimiter == ";" and len(self.header.cells) > 1 else "."

    @property
    def may_be_spaced(self) -> bool:
        """Whether its one column would split at spaces into several, as 100 200 would."""
        widths = {len(row.text.strip().split(" ")) for row in (self.header, *self.below)}
        return len(self.header.cells) == len(widths) == 1 and widths != {1}


def find_dialect(
    text: str, wanted: Sequence[str], delimiters: str, *, comments: bool
) -> Dialect | None:
    """The reading of a file's first lines that finds most wanted names, else the most regular."""
    names = {fold(name) for name in wanted}
    samples = {mark: _sample(text, mark, comments) for mark in delimiters}
    readings = [_reading(rows, mark, names) for mark, rows in samples.items() if rows]
    if not readings:
        return None
    dialect, below = max(readings, key=lambda reading: _score(reading[0], reading[1], names))
    if column := _decimal_commas(samples.get(";", []), names):
        dialect, below = column
    elif len(dialect.header.cells) == 1 < len(delimiters):
        commas = any("," in row.text and is_numeral(row.text) for row in below)
        dialect = dialect._replace(delimiter=";" if commas else ",")
        if not dialect.header.matches(names):
            dialect, below = _spaced(_sample(text, " ", comments=True)) or (dialect, below)
    found_all = 0 < len(names) == dialect.header.matches(names) and bool(below)
    full = max(map(len, samples.values())) == _SAMPLE_ROWS
    dialect = _with_commented_header(dialect, text, names)
    return dialect._replace(settled=found_all or full, below=below)


def _sample(text: str, delimiter: str, comments: bool) -> list[Row]:
    return list(islice(_rows(text, delimiter, comments), _SAMPLE_ROWS))


def _rows(text: str, delimiter: str, comments: bool) -> Iterator[Row]:
    lines = []

    def kept() -> Iterator[str]:
        for line in re.finditer(r".*\n|.+", text):
            lines.append(line[0])
            yield "\n" if comments and line[0].startswith("#") else line[0]

    reader = csv.reader(kept(), delimiter=delimiter, skipinitialspace=True)
    start = 0
    with suppress(csv.Error):  # The sample just ends there; the rows are checked as they are read.
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield Row(cells, lines[start].rstrip("\r\n"), start, reader.line_num)
            start = reader.line_num


def _score(dialect: Dialect, below: list[Row], names: set[str]) -> tuple[int, int]:
    width = len(dialect.header.cells)
    regular = sum(len(row.cells) == width > 1 for row in (dialect.header, *below))
    return dialect.header.matches(names), regular


def _reading(rows: list[Row], delimiter: str, names: set[str]) -> tuple[Dialect, list[Row]]:
    """The header that goes with one delimiter, and the rows below it."""
    if header := _above_row_names(rows, delimiter):
        return Dialect(delimiter, header, marked=True), rows[1:]
    # Data may hold a wanted name too, so a row with numbers is never preferred for having one.
    rivals = [row for row in rows if not row.has_numerals] if names else []
    header = max([_below_title(rows), *rivals], key=lambda row: row.matches(names))
    return Dialect(delimiter, header), rows[rows.index(header) + 1 :]


def _below_title(rows: list[Row]) -> Row:
    """The first row of the table itself."""
    body = Counter(row.reach for row in reversed(rows[len(rows) // 2 :])).most_common(1)[0][0]
    if not body:
        return _top_of_column(rows)
    index = next(index for index, row in enumerate(rows) if row.reach >= body)
    first = rows[index]
    if not first.has_numerals and not all(map(is_value, first.cells[1:])):
        return first  # a header, above which nothing can be data
    above = pairwise(rows[: index + 1])
    return next((row for row, following in above if _may_be_row(row, following)), first)


def _may_be_row(row: Row, following: Row) -> bool:
    """Whether a short line above data may be a row or a header that lacks its last cells."""
    if row.text.startswith("#"):
        return False
    padded = len(row.cells) == len(following.cells)
    adjacent = row.end_line == following.first_line
    if row.has_numerals or (row.reach and (padded or adjacent)):
        return True
    names_a_row = not is_value(following.cells[0]) and following.has_numerals
    return padded and adjacent and names_a_row


def _top_of_column(rows: list[Row]) -> Row:
    """In one column, a title above a header looks like a header above a slip.

    So it must be set apart by a blank line, or be a phrase.
    """
    first_number = next((index for index, row in enumerate(rows) if row.has_numerals), 0)
    words = [index for index in range(first_number) if not is_value(rows[index].cells[0])]
    if not words or not words[-1]:
        return rows[0]
    title, header = rows[words[-1] - 1 : words[-1] + 1]
    if header.reach != title.reach and header.cells[1:]:  # more columns, though mostly empty
        return header if header.reach > title.reach else rows[0]
    phrase = re.search(r"\S\s+\S|^#|^sep=", title.text)
    return header if phrase or title.end_line < header.first_line else rows[0]


def _above_row_names(rows: list[Row], delimiter: str) -> Row | None:
    """R's write.table quotes its names, and gives the column of row names no heading."""
    header, *below = rows
    if (
        below
        and _all_quoted(header, delimiter)
        and all(row.text.startswith('"') and row.reach == len(header.cells) for row in below)
        and all(len(row.cells) == len(header.cells) + 1 for row in below)
        and below[0].text.count('"') < 2 * len(below[0].cells)
    ):
        return header._replace(cells=["", *header.cells])
    return None


def _all_quoted(row: Row, delimiter: str) -> bool:
    return row.text == delimiter.join(f'"{cell}"' for cell in row.cells)


def _decimal_commas(rows: list[Row], names: set[str]) -> tuple[Dialect, list[Row]] | None:
    """One name directly above numbers such as 5,2 heads one column, and is no title over two."""
    if not rows or any(row.cells[1:] for row in rows):
        return None
    dialect, below = _reading(rows, ";", names)
    header = dialect.header
    numerals = [row.text for row in below if is_numeral(row.text)]
    if (
        2 * len(numerals) > len(below)
        and any("," in text for text in numerals)
        and ("," not in header.text or _all_quoted(header, ";"))
        and not header.text.startswith("#")
        and header.end_line == below[0].first_line
    ):
        return dialect, below
    return None


def _spaced(rows: list[Row]) -> tuple[Dialect, list[Row]] | None:
    """Cells parted by single spaces, as R's write.table and numpy's savetxt part them."""
    if not rows:
        return None
    header, *below = rows
    if named := _above_row_names(rows, " "):
        return Dialect(" ", named, marked=True), below
    data = rows if header.has_numerals else below
    numbers = all(
        row.text.split(" ") == row.cells and all(is_numeral(c) or c in _NAN for c in row.cells)
        for row in data
    )
    grouped = all(re.fullmatch(THOUSANDS, row.text) for row in data)
    regular = all(len(row.cells) == len(header.cells) > 1 for row in rows)
    if regular and (_all_quoted(header, " ") or (numbers and not grouped)):
        return Dialect(" ", header), below
    return None


def _with_commented_header(dialect: Dialect, text: str, names: set[str]) -> Dialect:
    """numpy's savetxt writes the header as a comment, directly above the numbers."""
    row = dialect.header
    if row.matches(names) == len(names) > 0:  # a name may start with #, as in '# of visits'
        return dialect
    above = row.has_only_values and row.first_line > 0 and not row.matches(names)
    line = row.first_line - above
    typed = text.split("\n", line + 1)[line]
    if not typed.startswith("#" if above else "# "):
        return dialect
    for comment in _sample(typed[1:].lstrip(), dialect.delimiter, comments=False):
        if len(comment.cells) == len(row.cells) and not comment.has_numerals:
            header = comment._replace(first_line=line, end_line=line + 1)
            return dialect._replace(header=header, marked=True)
    return dialect
