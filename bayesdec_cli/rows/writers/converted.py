"""Rows that change their format. Text stays text, so that 007 does not become 7."""

from collections.abc import Iterable
from typing import BinaryIO

import polars as pl

from bayesdec_cli.files.tables import DataTable
from bayesdec_cli.output.text import spreadsheet_safe
from bayesdec_cli.rows.added import AddedColumns
from bayesdec_cli.rows.decisions import Decided
from bayesdec_cli.rows.writers.writer import RowWriter, quoted


class Converted(RowWriter):
    """To CSV, TSV or JSON Lines."""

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
