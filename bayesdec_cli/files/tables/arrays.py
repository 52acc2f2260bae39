"""A numpy array of numbers as a table."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np
import polars as pl

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.files.tables.base import DataTable
from bayesdec_cli.files.tables.frames import TypedBatch
from bayesdec_cli.files.tables.numerals import Numerals

_BATCH_CELLS = 1 << 17  # few enough to stay in the processor's cache
_LONG_ROW = 32


def layout(columns: int) -> Literal["C", "F"]:
    """numpy is slow along short rows, so those are laid out a column at a time."""
    return "C" if columns >= _LONG_ROW else "F"


class ArrayTable(DataTable):
    format = "array"
    is_slow_to_read = False

    def __init__(self, values: Array, columns: list[str], name: str) -> None:
        self.values, self.columns, self.name = values, columns, name
        self.height = len(values)
        self.numerals = Numerals(typed=True)

    def batches(self) -> Iterator["ArrayBatch"]:
        step = max(64, _BATCH_CELLS // len(self.columns))
        for start in range(0, self.height, step):
            yield ArrayBatch(self, start, min(step, self.height - start))

    def frame(self) -> pl.DataFrame:
        return pl.DataFrame(dict(zip(self.columns, self.values.T, strict=True)))


class ArrayBatch(TypedBatch):
    table: ArrayTable

    @property
    def _values(self) -> Array:
        return self.table.values[self.start : self.start + self.height]

    def select(self, columns: Sequence[int]) -> list[pl.Series]:
        return [pl.Series(self._values[:, column]) for column in columns]

    def numbers(self, columns: Sequence[int]) -> Array:
        values = self._values
        if columns != list(range(values.shape[1])):
            values = values[:, columns]
        return np.asarray(values, dtype=float, order=layout(len(columns))).T
