"""Rows that keep their format. Their text passes through unparsed, so nothing in it changes."""

import csv
import json
from collections.abc import Iterable

import polars as pl

from bayesdec_cli.analysis.decisions import Decided
from bayesdec_cli.reading.tables.delimited import DelimitedBlock, DelimitedTable
from bayesdec_cli.reading.tables.json_lines import JsonLinesBlock
from bayesdec_cli.report.rows.writer import RowWriter, quoted
from bayesdec_cli.report.text import spreadsheet_safe


class PassedDelimited(RowWriter):
    table: DelimitedTable

    def _spell(self, text: str) -> str:
        return quoted(spreadsheet_safe(text), self.table.delimiter)

    def frame(self, decided: Decided) -> pl.DataFrame:
        block = decided.block
        assert isinstance(block, DelimitedBlock)
        rows = block.raw
        if ragged := sorted(block.faults):
            rows = rows.clone().scatter(
                ragged, [self._squared(rows[row], block.widths[row]) for row in ragged]
            )
        added = self.added.frame(decided.decisions, self._spell, as_enum=True)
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

    def write(self, blocks: Iterable[Decided]) -> None:
        table, comma = self.table, None
        header = table.delimiter.join([table.header, *map(self._spell, self.added.names)])
        self.send(f"{header}{table.line_ending}")
        for frame in self.frames(blocks):
            if comma is None:
                comma = table.delimiter != "," and not table.numerals.plain
            frame.write_csv(
                self.out,
                include_header=False,
                separator=table.delimiter,
                line_terminator=table.line_ending,
                quote_style="never",
                decimal_comma=comma,
            )


class PassedJsonLines(RowWriter):
    def frame(self, decided: Decided) -> pl.DataFrame:
        block = decided.block
        assert isinstance(block, JsonLinesBlock)
        rows, names = block.raw, self.added.names
        keys = [json.dumps(name, ensure_ascii=False) for name in names]
        # A key may first turn up in any row.
        if any(key.encode() in block.data for key in keys):
            for name, values in zip(names, block.values_of(names), strict=True):
                for row in values.is_not_null().arg_true().head(1):
                    raise block.error(row, str(self.added.clash([name])))
        if broken := sorted(block.faults):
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

    def write(self, blocks: Iterable[Decided]) -> None:
        for frame in self.frames(blocks):
            frame.write_csv(self.out, include_header=False, quote_style="never")
