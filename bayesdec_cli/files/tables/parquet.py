"""Parquet files. They need pyarrow, since polars changes or rejects some of their types."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import Lock
from typing import BinaryIO

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from bayesdec_cli.core.errors import BayesdecError, Location
from bayesdec_cli.files.tables.base import DataTable
from bayesdec_cli.files.tables.frames import BATCH_ROWS, TypedBatch
from bayesdec_cli.files.tables.numerals import Numerals

# A time zone that is an offset, and a decimal of more than 38 digits.
_UNKNOWN_TO_POLARS = re.compile(r"tz=[-+]|decimal256\(")


class ParquetTable(DataTable):
    format = "parquet"

    def __init__(self, stream: BinaryIO, name: str) -> None:
        self.name, self.numerals = name, Numerals(typed=True)
        self._lock = Lock()
        with self.reading():
            # Spark's INT96 timestamps reach the year 9999, which a count of nanoseconds does not.
            self.file = pq.ParquetFile(stream, coerce_int96_timestamp_unit="us")
            self.in_nanoseconds = pq.ParquetFile(stream, metadata=self.file.metadata)
            self.schema = self.file.schema_arrow
        self.columns = self.schema.names
        self.int96 = [leaf.path for leaf in self.file.schema if leaf.physical_type == "INT96"]
        for column in self.columns:
            if self.columns.count(column) > 1:
                raise self.error(f"more than one column is called '{column}'; rename all but one")

    @contextmanager
    def reading(self) -> Iterator[None]:
        """The threads that work on different batches share one stream, so they take turns."""
        try:
            with self._lock:
                yield
        except (pa.ArrowException, OSError, ValueError) as error:
            reason = str(error).partition("\n")[0]
            raise self.error(f"cannot read this Parquet file: {reason}") from None

    def batches(self) -> Iterator["ParquetBatch"]:
        start, height, indices = 0, 0, []
        for index in range(self.file.num_row_groups):
            indices.append(index)
            height += self.file.metadata.row_group(index).num_rows
            if height >= BATCH_ROWS // 4 or index + 1 == self.file.num_row_groups:
                groups = RowGroups(self, indices, start)
                for first in range(0, height, BATCH_ROWS):
                    yield ParquetBatch(groups, start + first, min(BATCH_ROWS, height - first))
                start, height, indices = start + height, 0, []


class RowGroups:
    """Some of a file's row groups. Each column is read once, when a batch first needs it."""

    def __init__(self, table: ParquetTable, indices: list[int], start: int) -> None:
        self.table, self.indices, self.start = table, indices, start
        self._read: dict[str, pa.ChunkedArray] = {}

    def column(self, name: str) -> pa.ChunkedArray:
        with self.table.reading():
            if name not in self._read:
                self._read[name] = self._column_of(self.table.file, name)
                if name in self.table.int96:
                    self._refuse_nanoseconds(name)
        return self._read[name]

    def _column_of(self, file: pq.ParquetFile, name: str) -> pa.ChunkedArray:
        return file.read_row_groups(self.indices, [name], use_threads=False)[name]

    def _refuse_nanoseconds(self, name: str) -> None:
        # Past 2262 both sides overflow alike, so they differ only by parts of a microsecond.
        fine = pl.Series(self._column_of(self.table.in_nanoseconds, name).cast(pa.int64()))
        if (fine != pl.Series(self._read[name].cast(pa.int64())) * 1000).any():
            raise BayesdecError(
                f"column {name} has INT96 timestamps finer than a microsecond, which would be "
                "rounded; save them as INT64",
                Location(self.table.name),
            )


class ParquetBatch(TypedBatch):
    def __init__(self, groups: RowGroups, start: int, height: int) -> None:
        super().__init__(groups.table, start, height)
        self._groups = groups

    def arrow(self, column: int) -> pa.ChunkedArray:
        """A column just as the file has it."""
        whole = self._groups.column(self.table.columns[column])
        return whole.slice(self.start - self._groups.start, self.height)

    def select(self, columns: Sequence[int]) -> list[pl.Series]:
        return [self._series(column) for column in columns]

    def _series(self, column: int) -> pl.Series:
        name, values = self.table.columns[column], self.arrow(column)
        if isinstance(values.type, pa.JsonType) or _UNKNOWN_TO_POLARS.search(str(values.type)):
            if pa.types.is_nested(values.type):
                raise self.table.error(
                    f"column {name} has no form as text; keep to --format parquet"
                )
            values = values.cast(pa.large_string())
        return pl.Series(name, values)
