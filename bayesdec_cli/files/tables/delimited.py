"""CSV and TSV, as programs write them and as spreadsheets save them."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.errors import BayesdecError, Location
from bayesdec_cli.core.names import counted, fold, unique_names
from bayesdec_cli.files.encodings import NOT_UTF8, UNREADABLE, Encoding, require_utf8
from bayesdec_cli.files.tables.base import Batch, DataTable, lines_of
from bayesdec_cli.files.tables.dialect import find_dialect
from bayesdec_cli.files.tables.numerals import Numerals
from bayesdec_cli.files.tables.records import Records, reads_as_rows, scan
from bayesdec_cli.files.tables.stream import ending_a_line

# Text never holds a NUL here, so it can stand in for what polars would misread.
_STAND_IN = "\0"
# polars takes text that starts so for zlib, gzip or zstd, or drops the start as a byte order mark.
_MISREAD_STARTS = (b"x", b"\x1f", b"(", b"\xef")


class DelimitedTable(DataTable):
    format = "csv"
    delimiters = "\t;,"  # those that it may have
    typed = False  # whether its cells were numbers or text before they were written out

    def __init__(
        self,
        chunks: Iterator[bytes],
        name: str,
        wanted: Sequence[str],
        encoding: Encoding,
        *,
        header: bool,
        comments: bool,
    ) -> None:
        self.name, self.encoding = name, encoding
        self.comments = comments
        head = b""
        while not re.search(rb"\n|\r.", head) and (chunk := next(chunks, None)) is not None:
            head += chunk
            self.check_record(head, 1)
        ending = re.search(rb"\r\n|\r|\n", head)
        self.line_ending = "\r\n" if ending and ending[0] == b"\r\n" else "\n"
        if ending and ending[0] == b"\r":  # as older spreadsheets on a Mac save it
            chunks = (chunk.replace(b"\r", b"\n") for chunk in chain([head], chunks))
            head = b""
        self._chunks = chunks
        self._read_header(head, wanted, header)
        names = set(map(fold, wanted))
        self.used = [index for index, column in enumerate(self.columns) if fold(column) in names]

    def _read_header(self, head: bytes, wanted: Sequence[str], has_header: bool) -> None:
        ended = False
        while True:
            text = head[: len(head) if ended else head.rfind(b"\n") + 1].decode(errors="replace")
            dialect = find_dialect(text, wanted, self.delimiters, comments=self.comments)
            if ended or (dialect and dialect.settled):
                break
            self.check_record(head, 1)
            chunk = next(self._chunks, None)
            head, ended = head + (chunk or b""), chunk is None
        if dialect is None:
            raise BayesdecError("the table is empty", Location(self.name))
        if re.match(r'([#`/].*\n)+\{"', text):
            raise BayesdecError(
                "this looks like JSON Lines; remove what is above the first {",
                Location(self.name, 1),
            )
        self.delimiter, row = dialect.delimiter, dialect.header
        self.numerals = Numerals(dialect.decimal_mark, typed=self.typed)
        self.numerals.preview(cell for each in dialect.below for cell in each.cells)
        self.numerals.spaces_part_cells = not self.typed and dialect.may_be_spaced
        self.has_header = has_header or dialect.marked
        self.columns = row.cells
        self.header_line = row.first_line + 1
        skipped = row.end_line if self.has_header else row.first_line
        *lines, rest = (head + b"\n" * (ended and head[-1:] != b"\n")).split(b"\n", skipped)
        self.preamble = [
            line.decode(errors="replace").rstrip("\r") for line in lines[: row.first_line]
        ]
        self.header = b"\n".join(lines[row.first_line :]).rstrip(b"\r")
        self._chunks = chain([rest], self._chunks)
        self._first_line = skipped + 1
        if has_header and row.has_only_values and not row.matches(wanted):
            raise self.error("the first row holds numbers; add a header that names the columns")

    def check_record(self, data: bytes, line: int) -> None:
        what = "this row, perhaps for want of a closing quote, runs to {} bytes"
        limits.refuse_above(limits.RECORD_BYTES, len(data), what, Location(self.name, line))

    def batches(self) -> Iterator["DelimitedBatch"]:
        line, pending = self._first_line, b""
        for chunk in ending_a_line(self._chunks):
            data = pending + chunk
            records = scan(data, self.delimiter, len(self.columns))
            cut = records.ends[-1] if len(records.ends) else 0
            if cut and (batch := DelimitedBatch(self, data[:cut], records, line)).height:
                yield batch
            line += int(np.searchsorted(records.newlines, cut))
            pending = data[cut:]
            self.check_record(pending, line)
        if pending:
            raise BayesdecError("a quote opens here and never closes", Location(self.name, line))


class SheetTable(DelimitedTable):
    """A workbook's sheet, written out as CSV."""

    delimiters = ","
    typed = True


class DelimitedBatch(Batch):
    """A row whose cell is not UTF-8 joins its `faults` when that cell is read."""

    table: DelimitedTable

    def __init__(self, table: DelimitedTable, data: bytes, records: Records, line: int) -> None:
        self.table = table
        self._data, self._records, self._first_line = data, records, line
        text = np.frombuffer(data, dtype=np.uint8)
        starts, ends, widths = records[:3]
        filled = ends - starts - widths - (text[ends - 2] == ord("\r")) > 0
        if table.comments:
            # A row may start with #N/A or #12, so the mark alone does not make a comment.
            spaced = text[np.minimum(starts + 1, len(text) - 1)] <= ord("#")
            filled &= (text[starts] != ord("#")) | ~(spaced | (widths != len(table.columns)))
        ragged = np.flatnonzero(filled & (widths != len(table.columns)))
        filled[ragged] = [bool(data[starts[row] : ends[row]].strip()) for row in ragged]
        self._kept = np.flatnonzero(filled)
        self.height = len(self._kept)
        blank = np.flatnonzero(~filled & (text[starts] != ord("#")))
        table.blanks.add(np.searchsorted(self._kept, blank), self.height)
        self.widths = widths[self._kept]
        self.faults = {
            row: self._ragged(self.widths[row])
            for row in np.flatnonzero(self.widths != len(table.columns)).tolist()
        }
        suspects = [row for row in self._rows_at(records.suspect) if self._swallows_rows(row)]
        for row in [*self._rows_at(records.torn), *suspects]:
            self.faults[row] = (
                "a quote opens in this row and takes in the rows below, up to the next quote; "
                "close it, or put the cell in quotes and double it"
            )

    def _rows_at(self, positions: Array) -> list[int]:
        if not len(positions):
            return []
        rows = np.searchsorted(self._records.starts[self._kept], positions, side="right") - 1
        return list(rows[rows >= 0].tolist())

    def _swallows_rows(self, row: int) -> bool:
        record, table = self._kept[row], self.table
        typed = self._data[self._records.starts[record] : self._records.ends[record]]
        with suppress(csv.Error):  # a cell too long for it
            cells = next(csv.reader([typed.decode(errors="replace")], delimiter=table.delimiter))
            return row not in self.faults and reads_as_rows(cells, table.delimiter, table.used)
        return False

    def _ragged(self, width: int) -> str:
        expected = len(self.table.columns)
        message = f"this row has {counted(width, 'cell')}, but the table has {expected}"
        if width > expected:
            return (
                f"{message}; a cell that holds a '{self.table.delimiter}' needs quotes, "
                f"and line {self.table.header_line} needs a cell for every column"
            )
        return message

    @cached_property
    def lines(self) -> Array:
        starts = self._records.starts[self._kept]
        return self._first_line + np.searchsorted(self._records.newlines, starts)

    def _rows(self, stand_in: Array) -> bytes:
        """The rows that are kept, with a stand-in at some positions."""
        starts, ends = self._records[:2]
        if self.height == len(starts) and not len(stand_in):
            return self._data
        text = np.frombuffer(self._data, dtype=np.uint8).copy()
        text[stand_in[stand_in < len(text)]] = ord(_STAND_IN)
        kept = np.zeros(len(starts), dtype=bool)
        kept[self._kept] = True
        return bytes(text[np.repeat(kept, ends - starts)].data)

    def _parse(self, columns: Sequence[int], dtype: Any) -> pl.DataFrame:
        schema = dict.fromkeys(map(str, range(len(self.table.columns))), pl.String)
        schema.update(dict.fromkeys(map(str, columns), dtype))
        rows = self._rows(self._records.stray_quotes)
        # polars takes the width from the first row, so that one must not be ragged.
        lead = bool(self.faults) or rows.startswith(_MISREAD_STARTS)
        header = self.table.delimiter.join(schema).encode() + b"\n" if lead else b""
        try:
            frame = pl.read_csv(
                header + rows,
                has_header=lead,
                encoding="utf8-lossy",
                separator=self.table.delimiter,
                quote_char='"' if b'"' in rows else None,
                schema=schema,
                columns=sorted(set(columns)),
                ignore_errors=dtype != pl.String,
                truncate_ragged_lines=True,
            )
        except pl.exceptions.PolarsError:
            frame = None
        if frame is None or frame.height != self.height:
            raise self.error(0, "a quote in or after this row is out of place")
        return frame

    @cached_property
    def is_utf8(self) -> bool:
        with suppress(BayesdecError):
            self.require_utf8()
            return True
        return False

    def require_utf8(self, message: str = NOT_UTF8) -> None:
        require_utf8(self._data, self.table.name, self._first_line, message)

    def text(self, columns: Sequence[int]) -> list[pl.Series]:
        frame = self._parse(columns, pl.String)
        found = [frame[str(column)] for column in columns]
        if not self.is_utf8:
            for each in found:
                rows = each.str.contains(UNREADABLE, literal=True).arg_true()
                self.faults = dict.fromkeys(rows, NOT_UTF8) | self.faults
        if len(self._records.stray_quotes):
            return [each.str.replace_all(_STAND_IN, '"', literal=True) for each in found]
        return found

    def numbers(self, columns: Sequence[int]) -> Array:
        if self.table.numerals.plain:
            values = self._parse(columns, pl.Float64).to_numpy().T
            if not np.isnan(values.min()):
                self.table.numerals.saw_plain(values)
                parsed = sorted(set(columns))
                return values if parsed == columns else values[np.searchsorted(parsed, columns)]
        return super().numbers(columns)

    def frame(self) -> pl.DataFrame:
        self.require_utf8()
        names = unique_names(self.table.columns)
        return pl.DataFrame(dict(zip(names, self.text(range(len(names))), strict=True)))

    @cached_property
    def raw(self) -> pl.Series:
        return self.rows_as("utf-8")

    def rows_as(self, encoding: str) -> pl.Series:
        """Each row just as it was typed, less its line ending."""
        ends, newlines = self._records.ends, self._records.newlines
        quoted = ends[:0]
        if np.searchsorted(newlines, len(self._data)) > len(ends):
            quoted = np.setdiff1d(newlines, ends - 1, assume_unique=True)
        data = self._rows(quoted)
        rows = lines_of(data if encoding == "utf-8" else data.decode(encoding).encode())
        return rows.str.replace_all(_STAND_IN, "\n", literal=True) if len(quoted) else rows
