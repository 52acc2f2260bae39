"""Where a delimited file's header is, and what separates its cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from bayesdec_cli.names import fold
from bayesdec_cli.reading.tables.numerals import is_numeral

_SAMPLE_ROWS = 40


class Row(NamedTuple):
    cells: list[str]
    first_line: int  # from 0
    end_line: int

    @property
    def reach(self) -> int:
        """The position of the last cell that is filled."""
        return max(index for index, cell in enumerate(self.cells) if cell.strip())


class Dialect(NamedTuple):
    delimiter: str
    header: Row
    settled: bool  # whether more rows could not change the answer


def find_dialect(text: str, wanted: Sequence[str], *, comments: bool) -> Dialect | None:
    """The reading of a file's first lines that finds most wanted names, else the most regular."""
    names = {fold(name) for name in wanted}
    readings = []
    for delimiter in "\t;,":
        rows = list(islice(_rows(text, delimiter, comments), _SAMPLE_ROWS))
        if not rows:
            continue
        matches = [len(names & set(map(fold, row.cells))) if names else 0 for row in rows]
        wide = _below_title(rows)
        header = max(zip(matches, rows, strict=True), key=lambda p: (p[0], p[1] in wide))[1]
        below = rows[rows.index(header) :]
        regular = sum(len(row.cells) == len(header.cells) > 1 for row in below)
        settled = len(rows) == _SAMPLE_ROWS or (0 < len(names) == max(matches) and len(below) > 1)
        readings.append(((max(matches), regular), Dialect(delimiter, header, settled), below))
    if not readings:
        return None
    _, dialect, below = max(readings, key=lambda reading: reading[0])
    if len(dialect.header.cells) == 1:
        decimal_commas = any(re.fullmatch(r"[-+]?\d+,\d+ ?%?", row.cells[0]) for row in below)
        return dialect._replace(delimiter=";" if decimal_commas else ",")
    return dialect


def _rows(text: str, delimiter: str, comments: bool) -> Iterator[Row]:
    lines = (line[0] for line in re.finditer(r".*\n|.+", text))
    kept = ("\n" if comments and line.startswith("#") else line for line in lines)
    reader = csv.reader(kept, delimiter=delimiter, skipinitialspace=True)
    start = 0
    with suppress(csv.Error):  # The sample just ends there; the rows are checked as they are read.
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield Row(cells, start, reader.line_num)
            start = reader.line_num


def _below_title(rows: list[Row]) -> list[Row]:
    """The rows from the first that is as wide as the table's body."""
    body = Counter(row.reach for row in reversed(rows[len(rows) // 2 :])).most_common(1)[0][0]
    for index, row in enumerate(rows[:-1]):
        following = rows[index + 1]
        numeric = any(map(is_numeral, row.cells))
        lone_title = not body and not numeric and not any(map(is_numeral, following.cells))
        one_short = row.reach + 1 == body > 1 and not numeric and is_numeral(following.cells[-1])
        if (row.reach >= body or one_short) and not lone_title:
            return rows[index:]
    return rows[-1:]
