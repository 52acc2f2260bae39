"""Rows as Parquet. Columns that came as Parquet keep their types, or the file is refused."""

import shutil
from collections.abc import Iterable
from io import BytesIO
from tempfile import TemporaryFile
from typing import BinaryIO

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from bayesdec_cli.core.names import unique_names
from bayesdec_cli.files.tables.parquet import ParquetBatch, ParquetTable
from bayesdec_cli.rows.decisions import Decided, Decisions
from bayesdec_cli.rows.writers.writer import RowWriter

# Notes that say what columns mean. Others, such as Spark's, would hide the added columns.
_KEPT_METADATA = (b"pandas", b"geo")


class ToParquet(RowWriter):
    def frame(self, decided: Decided) -> pl.DataFrame:
        """Only the added columns, since the others must not go through polars."""
        return self.added.frame(decided.with_broken_rows())

    def write(self, batches: Iterable[Decided]) -> None:
        schema = self._schema()
        if isinstance(self.table, ParquetTable):
            self._require_same_types(self.table, schema)
        # A file that stopped short would still look whole, so none of it is sent until the end.
        with TemporaryFile() as whole:
            with self._writer(whole, schema) as writer:
                for decided in batches:
                    columns = self._own_columns(decided)
                    for added in self.frames([decided]):
                        columns += added.to_arrow().columns
                    writer.write_table(pa.Table.from_arrays(columns, schema=schema))
            whole.seek(0)
            shutil.copyfileobj(whole, self.out)
        self.out.flush()

    def _own_columns(self, decided: Decided) -> list[pa.ChunkedArray]:
        if isinstance(batch := decided.batch, ParquetBatch):
            return [batch.arrow(column) for column in range(len(self.table.columns))]
        return list(batch.frame().to_arrow().columns)

    def _schema(self) -> pa.Schema:
        if isinstance(self.table, ParquetTable):
            own = self.table.schema
        else:
            own = pa.schema((name, pa.large_string()) for name in unique_names(self.table.columns))
        no_rows = Decisions.joined([], 0, *self.added.problem.loss.shape)
        added = self.added.frame(no_rows).to_arrow().schema
        notes = {key: note for key, note in (own.metadata or {}).items() if key in _KEPT_METADATA}
        return pa.schema([*own, *added], notes)

    def _writer(self, stream: BinaryIO, schema: pa.Schema) -> pq.ParquetWriter:
        int96 = isinstance(self.table, ParquetTable) and bool(self.table.int96)
        return pq.ParquetWriter(
            stream, schema, compression="zstd", use_deprecated_int96_timestamps=int96
        )

    def _require_same_types(self, table: ParquetTable, schema: pa.Schema) -> None:
        """Write a file of no rows, and see what its columns have become."""
        self._writer(trial := BytesIO(), schema).close()
        for before, after in zip(table.file.schema, pq.ParquetFile(trial).schema, strict=False):
            if _type_of(before) != _type_of(after):
                raise table.error(
                    f"column {before.path} has the type {_type_of(before)}, which would not be "
                    "kept; leave the column out, or save it as text"
                )


def _type_of(leaf: pq.ColumnSchema) -> str:
    """Writers differ on whether they mark a plain integer as one."""
    name = str(leaf.logical_type.type).replace("UNKNOWN", leaf.converted_type)
    return str(leaf.physical_type) if name in ("NONE", "INT") else name
