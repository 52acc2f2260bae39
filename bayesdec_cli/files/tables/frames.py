"""Tables whose columns have types, such as data frames."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import polars as pl

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.errors import BayesdecError, Location
from bayesdec_cli.files.tables.base import Batch, DataTable
from bayesdec_cli.files.tables.numerals import Numerals

BATCH_ROWS = 1 << 18


class FrameTable(DataTable):
    format = "parquet"

    def __init__(self, source: pl.LazyFrame, name: str) -> None:
        self.source = source
        self.name = name
        self.columns = source.collect_schema().names()
        self.height: int = source.select(pl.len()).collect().item()
        self.numerals = Numerals(typed=True)

    def batches(self) -> Iterator["FrameBatch"]:
        for start in range(0, self.height, BATCH_ROWS):
            yield FrameBatch(self, start, min(BATCH_ROWS, self.height - start))


class TypedBatch(Batch):
    def __init__(self, table: DataTable, start: int, height: int) -> None:
        self.table, self.start, self.height = table, start, height
        self.faults = {}

    @cached_property
    def lines(self) -> Array:
        return self.start + 1 + np.arange(self.height)

    def error(self, row: int, message: str) -> BayesdecError:
        return BayesdecError(f"row {self.lines[row]}: {message}", Location(self.table.name))

    @abstractmethod
    def select(self, columns: Sequence[int]) -> list[pl.Series]:
        """Columns in their own types."""

    def text(self, columns: Sequence[int]) -> list[pl.Series]:
        found = self.select(columns)
        for each in found:
            if each.dtype.is_nested() or each.dtype in (pl.Binary, pl.Duration, pl.Object):
                raise self.table.error(f"column {each.name} holds {each.dtype}, not plain values")
        return [each.cast(pl.String) for each in found]

    def numbers(self, columns: Sequence[int]) -> Array:
        found = self.select(columns)
        texts = [i for i, each in zip(columns, found, strict=True) if not each.dtype.is_numeric()]
        read = iter(super().numbers(texts) if texts else ())
        return np.array(
            [x.cast(pl.Float64).to_numpy() if x.dtype.is_numeric() else next(read) for x in found]
        )

    def frame(self) -> pl.DataFrame:
        return pl.DataFrame(self.select(range(len(self.table.columns))))


class FrameBatch(TypedBatch):
    table: FrameTable

    def select(self, columns: Sequence[int]) -> list[pl.Series]:
        rows = self.table.source.slice(self.start, self.height)
        frame = rows.select(pl.nth(sorted(set(columns)))).collect()
        return [frame[self.table.columns[column]] for column in columns]
