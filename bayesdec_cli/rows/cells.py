"""Columns of a batch as numbers or as names, with a reason for each cell that is neither."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

import numpy as np
import polars as pl

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.names import Names, fold, suggestion
from bayesdec_cli.files.tables import Batch

EMPTY = -1
_UNKNOWN = -2


class Cells:
    """`faults` holds the first thing found wrong with each row."""

    def __init__(self, batch: Batch, numeric: Sequence[int]) -> None:
        self.batch = batch
        self.faults: dict[int, str] = {}
        self._texts: dict[int, pl.Series] = {}
        # All at once, since each reading parses the batch again.
        found = list(batch.numbers(numeric)) if numeric else []
        self.numbers = {
            column: self._finite(column, values)
            for column, values in zip(numeric, found, strict=True)
        }

    def text(self, column: int) -> pl.Series:
        if column not in self._texts:
            (self._texts[column],) = self.batch.text([column])
        return self._texts[column]

    def has(self, column: int, row: int) -> str:
        return (
            f"column {self.batch.table.names[column]} has '{(self.text(column)[row] or '')[:60]}'"
        )

    def fault(self, rows: Array, why: Callable[[int], str]) -> None:
        for row in np.flatnonzero(rows).tolist():
            if row not in self.faults:
                self.faults[row] = why(row)

    def _finite(self, column: int, values: Array) -> Array:
        if (finite := np.isfinite(values)).all():
            return values
        self.fault(~finite, lambda row: self.batch.why_not_a_number(self.text(column)[row], column))
        return np.where(finite, values, 0)

    def positions(
        self,
        column: int,
        names: Names,
        labels: Mapping[str, int],
        *,
        optional: bool = False,
        mend: str = "",
    ) -> Array:
        """Where each cell is among `names`, or EMPTY. `labels` are other ways to write them."""
        cells = self.text(column)
        found = {cell: position_of(cell, names, labels) for cell in cells.drop_nulls().unique()}
        codes = cells.cast(pl.Enum(list(found))).to_physical().cast(pl.Int64).fill_null(len(found))
        positions = np.array([*found.values(), EMPTY])[codes.to_numpy()]
        if _UNKNOWN in found.values():
            hint = suggestion("", names) + mend
            self.fault(
                positions == _UNKNOWN,
                lambda row: f"{self.has(column, row)}, which is no {names.noun}{hint}",
            )
        if not optional:
            self.fault(positions == EMPTY, lambda row: self.batch.why_not_a_number(None, column))
        return np.asarray(np.maximum(positions, EMPTY))


def position_of(cell: str, names: Names, labels: Mapping[str, int]) -> int:
    """Negative for a cell that is empty, or that is none of the names."""
    if not cell.strip():
        return EMPTY
    spellings = [cell]
    with suppress(ValueError):  # A column of whole numbers with gaps in it is often saved as 1.0.
        if "." in cell and float(cell).is_integer():
            spellings.append(f"{float(cell):.0f}")
    for each in spellings:
        if (found := labels.get(fold(each), names.lookup(each))) is not None:
            return found
    return _UNKNOWN
