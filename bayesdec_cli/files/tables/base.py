"""What every format of table offers."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

import polars as pl

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.errors import BayesdecError, Location
from bayesdec_cli.core.names import Names, fold
from bayesdec_cli.files.encodings import NOT_UTF8, UNREADABLE
from bayesdec_cli.files.tables.numerals import Numerals


class Blanks:
    """A table's blank rows. `count` is of those between rows of data, which may be lost values."""

    def __init__(self) -> None:
        self.total = self.count = self.fingerprint = 0
        self._rows = self._trailing = 0

    def add(self, rows_before: Array, height: int) -> None:
        """For a batch: how many of its rows come before each of its blank ones."""
        self.total += len(rows_before)
        inside = rows_before[(rows_before < height) & (rows_before + self._rows > 0)]
        if height:
            self.count += len(inside) + self._trailing
            self.fingerprint += int((inside + self._rows).sum()) + self._trailing * self._rows
            self._rows, self._trailing = self._rows + height, 0
        self._trailing += int((rows_before == height).sum()) * bool(self._rows)


class DataTable(ABC):
    """Named columns, whose rows can be read once, in batches."""

    format: str
    name: str
    columns: list[str]
    numerals: Numerals
    is_slow_to_read = True  # so that it pays to read ahead in another thread
    header_line: int | None = None
    first_column = 0  # how many empty columns of a sheet lie to its left
    preamble: Sequence[str] = ()  # the lines above the header

    @abstractmethod
    def batches(self) -> Iterator["Batch"]: ...

    @cached_property
    def blanks(self) -> Blanks:
        return Blanks()

    @cached_property
    def names(self) -> Names:
        return Names("column", (column.strip() for column in self.columns))

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(self.names)

    def require_readable_names(self) -> None:
        if any(UNREADABLE in column for column in self.columns):
            raise self.error(NOT_UTF8)

    def error(self, message: str) -> BayesdecError:
        return BayesdecError(message, Location(self.name, self.header_line))

    def column(self, name: str) -> int:
        """The position of the one column that has this name."""
        index = self.names.find(name)
        if index is None and fold(name) not in map(fold, self.names):
            if not name.isascii():
                self.require_readable_names()
            raise self.error(self.names.unknown(name))
        if index is None or self._counts[self.names[index]] > 1:
            raise self.error(f"more than one column is called '{name}'; rename all but one")
        return index


class Batch(ABC):
    """Some rows of a table. `faults` says what is wrong with those that are malformed."""

    table: DataTable
    height: int
    faults: dict[int, str]

    @property
    @abstractmethod
    def lines(self) -> Array:
        """The line on which each row starts, or its number where there are no lines."""

    @property
    def raw(self) -> pl.Series:
        """Each row as it was typed, in formats that are typed."""
        return self.frame().to_struct().struct.json_encode()

    @abstractmethod
    def text(self, columns: Sequence[int]) -> list[pl.Series]:
        """Columns as text, null where a cell is empty."""

    @abstractmethod
    def frame(self) -> pl.DataFrame:
        """Every column, with its values untouched, under names that are all different."""

    def numbers(self, columns: Sequence[int]) -> Array:
        """Floats of shape (columns, rows), not finite where a cell is not a number."""
        values = self.table.numerals.read(pl.concat(self.text(columns)), self.height)
        return values.reshape(len(columns), -1)

    def why_not_a_number(self, cell: str | None, column: int) -> str:
        return f"column {self.table.names[column]} {self.table.numerals.fault(cell)}"

    def error(self, row: int, message: str) -> BayesdecError:
        return BayesdecError(message, Location(self.table.name, int(self.lines[row])))

    def require_well_formed(self) -> None:
        if self.faults:
            raise self.error(*min(self.faults.items()))


def lines_of(text: bytes) -> pl.Series:
    """The lines of UTF-8 text that ends with a line ending, less their endings."""
    lines: pl.Series = pl.Series([text]).cast(pl.String).str.split("\n")[0][:-1]
    return lines.str.strip_suffix("\r") if b"\r" in text else lines
