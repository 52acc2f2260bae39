"""Rows as CSV, TSV or JSON Lines. Those that keep their format pass through unparsed."""

import codecs
import csv
import json
from collections.abc import Iterable
from functools import cached_property, partial
from itertools import filterfalse
from typing import BinaryIO

import polars as pl

from bayesdec_cli.files.encodings import NOT_UTF8, UNREADABLE, require_utf8
from bayesdec_cli.files.tables import Batch, DataTable
from bayesdec_cli.files.tables.delimited import DelimitedBatch, DelimitedTable
from bayesdec_cli.files.tables.json_lines import JsonLinesBatch
from bayesdec_cli.output.text import spreadsheet_safe
from bayesdec_cli.rows.added import AddedColumns
from bayesdec_cli.rows.decisions import Decided
from bayesdec_cli.rows.writers.writer import RowWriter, quoted


def _carrier(batch: Batch) -> str:
    """Latin-1 has a character for every byte, so it carries any bytes through polars unchanged."""
    assert isinstance(batch, DelimitedBatch)
    return "utf-8" if batch.is_utf8 else "latin-1"


class PassedDelimited(RowWriter):
    """The added cells are written in the rows' own encoding."""

    table: DelimitedTable

    def _spell(self, text: str, carrier: str = "utf-8") -> str:
        text = quoted(spreadsheet_safe(text), self.table.delimiter)
        return text.replace(UNREADABLE, "?").encode().decode(carrier)

    @cached_property
    def _unless_utf8(self) -> str | None:
        """What to say of a row that is not UTF-8, if it would leave a file of two encodings."""
        encoding = self.table.encoding
        for name in filterfalse(str.isascii, [*self.added.names, *self.added.problem.actions]):
            if not encoding.name:
                return f"'{name}' cannot be added, since {NOT_UTF8}"
            try:
                name.encode(encoding.name)
            except UnicodeError:
                raise self.table.error(
                    f"'{name}' cannot be written in {encoding.name}; rename it, or use "
                    "--format jsonl"
                ) from None
        return None

    def frame(self, decided: Decided) -> pl.DataFrame:
        batch = decided.batch
        assert isinstance(batch, DelimitedBatch)
        if self._unless_utf8:
            batch.require_utf8(self._unless_utf8)
        rows = batch.rows_as(carrier := _carrier(batch))
        if ragged := sorted(batch.faults):
            rows = rows.clone().scatter(
                ragged, [self._squared(rows[row], batch.widths[row]) for row in ragged]
            )
        added = self.added.frame(
            decided.decisions, partial(self._spell, carrier=carrier), as_enum=True
        )
        return added.insert_column(0, rows.alias(""))

    def _squared(self, row: str, width: int) -> str:
        """A ragged row, padded or with its surplus in its last cell, so the added cells line up."""
        delimiter, last = self.table.delimiter, len(self.table.columns) - 1
        if width <= last:
            return row + delimiter * (last + 1 - width)
        try:
            cells = next(csv.reader([row], delimiter=delimiter))
        except csv.Error:
            cells = [*[""] * last, row]
        return delimiter.join(
            quoted(cell, delimiter) for cell in [*cells[:last], delimiter.join(cells[last:])]
        )

    def write(self, batches: Iterable[Decided]) -> None:
        table, encoding, comma = self.table, self.table.encoding, None
        if self._unless_utf8:
            require_utf8(table.header, table.name, table.header_line or 1, self._unless_utf8)
        self.send(encoding.mark)
        if encoding.needs_recoding:
            self.out = codecs.EncodedFile(self.out, "utf-8", encoding.name, "replace")
        added = table.delimiter.join(["", *map(self._spell, self.added.names)])
        self.send(table.header + f"{added}{table.line_ending}".encode())
        for decided in batches:
            if comma is None:
                comma = table.delimiter != "," and not table.numerals.plain
            for frame in self.frames([decided]):
                self._send_rows(frame, _carrier(decided.batch), decimal_comma=comma)

    def _send_rows(self, frame: pl.DataFrame, carrier: str, *, decimal_comma: bool) -> None:
        write = partial(
            frame.write_csv,
            include_header=False,
            separator=self.table.delimiter,
            line_terminator=self.table.line_ending,
            quote_style="never",
            decimal_comma=decimal_comma,
        )
        if carrier == "utf-8" and not self.table.encoding.needs_recoding:
            with self.sending() as out:
                write(out)
        else:
            self.send(str(write(None)).encode(carrier))


class PassedJsonLines(RowWriter):
    def frame(self, decided: Decided) -> pl.DataFrame:
        batch = decided.batch
        assert isinstance(batch, JsonLinesBatch)
        rows, names = batch.raw, self.added.names
        keys = [json.dumps(name, ensure_ascii=False) for name in names]
        # A key may first turn up in any row.
        if any(key.encode() in batch.data for key in keys):
            for name, values in zip(names, batch.values_of(names), strict=True):
                for row in values.is_not_null().arg_true().head(1):
                    raise batch.error(row, str(self.added.clash([name])))
        if broken := sorted(batch.faults):
            rows = rows.clone().scatter(broken, [json.dumps({"line": rows[row]}) for row in broken])
        added = self.added.frame(decided.decisions).to_struct().struct.json_encode()
        # Written with a comma between them, the two halves are one object.
        halves = pl.DataFrame(
            {"own": rows.str.strip_suffix("}"), "added": added.str.strip_prefix("{")}
        )
        if not (empty := ~rows.str.contains(":", literal=True)).any():
            return halves
        joint = pl.when(empty).then(pl.lit("")).otherwise(pl.lit(","))
        return halves.select(pl.concat_str("own", joint, "added"))

    def write(self, batches: Iterable[Decided]) -> None:
        for frame in self.frames(batches):
            with self.sending() as out:
                frame.write_csv(out, include_header=False, quote_style="never")


class Converted(RowWriter):
    """Rows that change their format. Text stays text, so that 007 does not become 7."""

    def __init__(self, table: DataTable, added: AddedColumns, out: BinaryIO, form: str) -> None:
        super().__init__(table, added, out)
        self.delimiter = {"csv": ",", "tsv": "\t"}.get(form)

    def frame(self, decided: Decided) -> pl.DataFrame:
        own = decided.batch.frame()
        for name, kind in own.schema.items():
            if kind in (pl.Binary, pl.Object) or isinstance(kind, pl.BaseExtension):
                raise self.table.error(
                    f"column {name} has no form as text; keep to --format parquet"
                )
        if self.delimiter:
            own = pl.DataFrame(list(map(_flat, own)))
        spell = spreadsheet_safe if self.delimiter else str
        return own.hstack(self.added.frame(decided.with_broken_rows(), spell))

    def write(self, batches: Iterable[Decided]) -> None:
        if delimiter := self.delimiter:
            names = [*self.table.columns, *map(spreadsheet_safe, self.added.names)]
            self.send(f"{delimiter.join(quoted(name, delimiter) for name in names)}\n".encode())
        for frame in self.frames(batches):
            with self.sending() as out:
                if delimiter:
                    frame.write_csv(out, include_header=False, separator=delimiter)
                else:
                    frame.write_ndjson(out)


def _flat(column: pl.Series) -> pl.Series:
    """A nested value as JSON, since a cell of CSV cannot hold one."""
    if column.dtype == pl.Duration:
        return column.dt.to_string()
    if not column.dtype.is_nested():
        return column
    encoded = column.alias("v").to_frame().to_struct().struct.json_encode()
    return (
        encoded.str.strip_prefix('{"v":')
        .str.strip_suffix("}")
        .replace("null", None)
        .alias(column.name)
    )
