"""JSON Lines: one object to a line."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.errors import Location
from bayesdec_cli.files.encodings import require_utf8
from bayesdec_cli.files.tables.base import Batch, DataTable, lines_of
from bayesdec_cli.files.tables.numerals import Numerals
from bayesdec_cli.files.tables.stream import ending_a_line

_SAMPLE_ROWS = 1000
_DECODER = json.JSONDecoder()
_GAP = re.compile(r"[\s,:]*")


class JsonLinesTable(DataTable):
    """Its columns are the keys of its first rows."""

    format = "jsonl"

    def __init__(self, chunks: Iterator[bytes], name: str) -> None:
        self.name = name
        self.numerals = Numerals(typed=True)
        batches = self._read(chunks)
        first = next(batches)
        self._batches = chain([first], batches)
        self.header_line = int(first.lines[0])
        sample = first.raw[:_SAMPLE_ROWS].to_list()
        objects = [json.loads(row, parse_int=str) for row in sample if not _fault(row)]
        if not objects:
            raise self.error(str(_fault(sample[0])))
        self.columns = list(dict.fromkeys(chain.from_iterable(objects)))

    def _read(self, chunks: Iterator[bytes]) -> Iterator["JsonLinesBatch"]:
        line, pending = 1, b""
        for chunk in ending_a_line(chunks):
            data = pending + chunk
            cut = data.rfind(b"\n") + 1
            data, pending = data[:cut], data[cut:]
            if data:
                require_utf8(data, self.name, line)
                rows = lines_of(data).str.strip_chars()
                if (batch := JsonLinesBatch(self, data, rows, line)).height:
                    yield batch
                line += len(rows)
            where = Location(self.name, line)
            limits.refuse_above(limits.RECORD_BYTES, len(pending), "this row has {} bytes", where)

    def batches(self) -> Iterator["JsonLinesBatch"]:
        return self._batches


class JsonLinesBatch(Batch):
    """Its `faults` are complete once any column has been read."""

    def __init__(self, table: JsonLinesTable, data: bytes, rows: pl.Series, line: int) -> None:
        self.table, self.data = table, data
        filled = rows != ""
        self._rows = rows.filter(filled)
        self._lines = line + np.flatnonzero(filled.to_numpy())
        self.height = len(self.raw)
        table.blanks.total += len(rows) - self.height
        self.faults = {}
        self._read: dict[str, pl.Series] = {}

    @property
    def lines(self) -> Array:
        return self._lines

    @property
    def raw(self) -> pl.Series:
        return self._rows

    def text(self, columns: Sequence[int]) -> list[pl.Series]:
        return self.values_of([self.table.columns[column] for column in columns])

    def values_of(self, keys: Sequence[str]) -> list[pl.Series]:
        """The values of some keys as text, null where a row has none."""
        if new := [key for key in dict.fromkeys(keys) if key not in self._read]:
            self._read |= self._decode(new).to_dict()
        return [self._read[key] for key in keys]

    def numbers(self, columns: Sequence[int]) -> Array:
        keys = [self.table.columns[column] for column in columns]
        if (frame := self._parse(keys, pl.Float64)) is None:
            return super().numbers(columns)
        return np.array([frame[key].to_numpy() for key in keys])

    def _parse(self, keys: list[str], dtype: Any) -> pl.DataFrame | None:
        if self.raw.str.starts_with("{").all() and self.raw.str.ends_with("}").all():
            with suppress(pl.exceptions.PolarsError):
                frame = pl.read_ndjson(self.data, schema=dict.fromkeys(keys, dtype))
                if frame.height == self.height:
                    return frame
        return None

    def _decode(self, keys: list[str]) -> pl.DataFrame:
        if (frame := self._parse(keys, pl.String)) is not None:
            if not self._has_respelt_numbers(keys):
                return frame
            if {*keys} <= {*self.table.columns} and (flat := self._flat()) is not None:
                return flat.select(keys)
        # Row by row, to learn which are at fault, or to read what polars will not (NaN, say).
        found = self._fields()
        columns = {key: [row.get(key) for row in found] for key in keys}
        return pl.DataFrame(columns, schema=dict.fromkeys(keys, pl.String))

    def _has_respelt_numbers(self, keys: list[str]) -> bool:
        """polars gives 1.10 as 1.1. Only a short whole number is sure to come out as typed."""
        typed = {json.dumps(key, ensure_ascii=escape) for key in keys for escape in (True, False)}
        member = rf"(?i)({'|'.join(map(pl.escape_regex, typed))})\s*:\s*(-0|-?\d+[.e]|-?\d{{18}})"
        return bool(self.raw.str.contains(member).any())

    def _fields(self) -> list[dict[str, str | None]]:
        rows = self.raw.to_list()
        self.faults = {row: fault for row, text in enumerate(rows) if (fault := _fault(text))}
        return [{} if row in self.faults else _as_typed(text) for row, text in enumerate(rows)]

    def _flat(self) -> pl.DataFrame | None:
        """Where every row has the same keys and simple values, they are cut out as typed.

        polars' own reader would rewrite numbers, and so round a long id.
        """
        keys = self.table.columns
        members = (rf'"{pl.escape_regex(key)}": ?("[^"\\]*"|[-+.\w]+)' for key in keys)
        if self.faults or not 0 < len(keys) <= 100:
            return None
        cells = self.raw.str.extract_groups(rf"^\{{{', ?'.join(members)}\}}$").struct.unnest()
        if cells.to_series().has_nulls():
            return None
        text = pl.when(pl.all() != "null").then(pl.all().str.strip_chars('"'))
        return cells.select(text).rename(dict(zip(cells.columns, keys, strict=True)))

    def frame(self) -> pl.DataFrame:
        keys = self.table.columns
        if (flat := self._flat()) is not None:
            return flat
        found = self._fields()
        known = set(keys)
        for row, fields in enumerate(found):
            if not fields.keys() <= known:
                raise self.error(
                    row,
                    f"the key '{min(fields.keys() - known)}' is not in the first rows, so it has "
                    "no column; give every row the same keys, or keep to --format jsonl",
                )
        columns = {key: [fields.get(key) for fields in found] for key in keys}
        return pl.DataFrame(columns, schema=dict.fromkeys(keys, pl.String))


def _fault(row: str) -> str | None:
    try:
        value = json.loads(row, parse_int=str)
    except json.JSONDecodeError as error:
        return f"this line is not a JSON object ({error.msg} at column {error.colno})"
    except RecursionError:
        return "this line is nested too deep"
    return None if isinstance(value, dict) else "this line is not a JSON object"


def _as_typed(row: str) -> dict[str, str | None]:
    """An object's values as text. Numbers and nested values keep every character."""
    parts: list[str | None] = []
    start = _GAP.match(row, 1).end()  # type: ignore[union-attr]
    while row[start] != "}":
        value, end = _DECODER.raw_decode(row, start)
        text = value if value is None or isinstance(value, str) else row[start:end]
        parts.append(text and text.encode(errors="backslashreplace").decode())
        start = _GAP.match(row, end).end()  # type: ignore[union-attr]
    return dict(zip(map(str, parts[::2]), parts[1::2], strict=True))
