"""JSON Lines: one object to a line."""

import json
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
from bayesdec_cli.core.errors import Location
from bayesdec_cli.files.encodings import require_utf8
from bayesdec_cli.files.tables.base import Batch, DataTable, lines_of
from bayesdec_cli.files.tables.numerals import Numerals
from bayesdec_cli.files.tables.stream import ending_a_line

_SAMPLE_ROWS = 1000
_DECODER = json.JSONDecoder()
_GAP = re.compile(r"[\s,:]*")
# A JSON value that is not nested. Escapes from \ud000 are left out: they may be half a character.
_STRING = r'"(?:[^"\\\x00-\x1f]|\\(?:["\\/bfnrt]|u[0-9a-cefA-CEF][[:xdigit:]]{3}))*"'
_SIMPLE = rf"{_STRING}|-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?|true|false|null"
_QUICK_GROUPS = 16  # a pattern with more is matched many times slower
_MOST_FLAT_KEYS = 100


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
        if len(self.table.columns) <= _QUICK_GROUPS and self._flat is not None:
            found = [self._flat[key].cast(pl.Float64, strict=False) for key in keys]
            if not any(column.has_nulls() for column in found):
                return np.array([column.to_numpy() for column in found])
        if (parsed := self._parse(keys, pl.Float64)) is None:
            return super().numbers(columns)
        return np.array([parsed[key].to_numpy() for key in keys])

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
            if {*keys} <= {*self.table.columns} and self._flat is not None:
                return pl.DataFrame({key: _unquoted(self._flat[key]) for key in keys})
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

    @cached_property
    def _flat(self) -> dict[str, pl.Series] | None:
        """Where every row has the same keys and simple values, they are cut out as typed.

        polars' own reader is slower, and would rewrite numbers, and so round a long id.
        """
        keys, cells = self.table.columns, list[pl.Series]()
        if not 0 < len(keys) <= _MOST_FLAT_KEYS:
            return None
        names = [pl.escape_regex(json.dumps(key, ensure_ascii=False)) for key in keys]
        for start in range(0, len(keys), _QUICK_GROUPS):
            members = (
                f"{name}: ?({'' if start <= index < start + _QUICK_GROUPS else '?:'}{_SIMPLE})"
                for index, name in enumerate(names)
            )
            pattern = rf"^\{{{', ?'.join(members)}\}}$"
            cells.extend(self.raw.str.extract_groups(pattern).struct.unnest())
            if cells[0].has_nulls():
                return None
        return dict(zip(keys, cells, strict=True))

    def frame(self) -> pl.DataFrame:
        keys = self.table.columns
        if self._flat is not None:
            return pl.DataFrame({key: _unquoted(cells) for key, cells in self._flat.items()})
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


def _unquoted(cells: pl.Series) -> pl.Series:
    """Simple JSON values as text."""
    if (is_null := cells == "null").any():
        cells = cells.set(is_null, None)
    if not (is_string := cells.str.starts_with('"')).any():
        return cells
    if cells.str.contains("\\", literal=True).any():
        return cells.set(~is_string, None).str.json_decode(pl.String).zip_with(is_string, cells)
    return cells.str.strip_chars('"')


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
