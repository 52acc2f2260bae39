"""Tables of draws with the same columns, stacked one after another."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from itertools import chain, pairwise, takewhile
from pathlib import Path

import numpy as np
import polars as pl

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.errors import BayesdecError, Location
from bayesdec_cli.core.names import counted, listing
from bayesdec_cli.draws.cmdstan import rows_before_draws
from bayesdec_cli.draws.columns import LOG_WEIGHTS, DrawColumns, cells_of, is_set
from bayesdec_cli.files.tables import BATCH_BYTES, Batch, DataTable, open_table
from bayesdec_cli.files.tables.base import Blanks
from bayesdec_cli.files.tables.frames import FrameTable
from bayesdec_cli.files.tables.stream import ahead
from bayesdec_cli.files.totals import is_statistic
from bayesdec_cli.sample.draws import Draws

Part = Path | FrameTable

CHAIN = " chain"  # No header starts with a space.

_FIRST_BYTES = 1 << 16
_MOST_CLOSING_ROWS = 12


class Chains:
    """Files or data frames. `blanks` and `notes` are filled as the rows are read."""

    def __init__(
        self, parts: Sequence[Part], wanted: Sequence[str], encoding: str | None = None
    ) -> None:
        self.parts, self.wanted, self.encoding = parts, wanted, encoding
        self.blanks: dict[Part, Blanks] = {}
        self.notes: dict[Part, str] = {}
        self._read = Draws({}, None)
        self._chain_numbers: dict[tuple[Part, str], int] = {}
        with self._open(parts[0], _FIRST_BYTES) as table:
            self.columns, self.name = DrawColumns(table, wanted), table.name
        for part in parts[1:]:
            with self._open(part, _FIRST_BYTES) as table:
                differing = sorted({*table.names} ^ {*self.columns.names})
                if odd := [name for name in differing if not self._is_optional(name)]:
                    raise table.error(
                        f"chains must have the same columns, but only one of this file and "
                        f"{self.name} has {listing(odd)}"
                    )

    def _is_optional(self, name: str) -> bool:
        return self.columns.is_bookkeeping(name) and name not in (LOG_WEIGHTS, self.columns.warmup)

    def _open(self, part: Part, size: int = BATCH_BYTES) -> AbstractContextManager[DataTable]:
        if isinstance(part, FrameTable):
            return nullcontext(part)
        return open_table(part, self.wanted, comments=True, encoding=self.encoding, size=size)

    def fetch(self, names: Sequence[str], weights: str | None = None) -> Draws:
        """Columns of finite numbers, with rows as in the files. `weights` are not negative."""
        if new := [name for name in dict.fromkeys(names) if name not in self._read.columns]:
            blocks = list(self.stream(new, weights))
            columns = {name: np.concatenate([b.columns[name] for b in blocks]) for name in new}
            chains = [block.chain for block in blocks if block.chain is not None]
            counts = [block.divergent for block in blocks if block.divergent is not None]
            numbers = np.concatenate(chains) if any(each.any() for each in chains) else None
            divergent = sum(counts) if counts else None
            self._read = Draws(self._read.columns | columns, None, numbers, divergent)
        return self._read._replace(columns={name: self._read.columns[name] for name in names})

    def holds(self, names: Sequence[str]) -> bool:
        return self._read.columns.keys() >= {*names}

    def stream(self, names: Sequence[str], weights: str | None = None) -> Iterator[Draws]:
        """As `fetch`, a block at a time, keeping nothing."""
        cells = 0
        for part in self.parts:
            where = Location(part.name if isinstance(part, FrameTable) else str(part))
            before = cells
            for block in ahead(self._blocks(part, names, weights)):
                cells += block.size * max(len(names), 1)
                what = "the draws that are used have {} values or more"
                limits.refuse_above(limits.TABLE_CELLS, cells, what, where)
                yield block
            if cells == before:
                raise BayesdecError("this table has no draws", where)

    def _blocks(self, part: Part, names: Sequence[str], weights: str | None) -> Iterator[Draws]:
        with self._open(part) as table:
            columns = [table.column(name) for name in names]
            diverged = self.columns.divergent
            for block, kept in self._rows_of_draws(part, table):
                rows = np.flatnonzero(kept)
                values = block.numbers(columns)
                values = values if kept.all() else values[:, rows]
                _check(block, columns, values, rows, weights)
                chains = self._chains_of(part, block, rows)
                divergent = None
                if diverged and diverged in table.names:
                    divergent = int(is_set(block, diverged, kept)[rows].sum())
                yield Draws(dict(zip(names, values, strict=True)), None, chains, divergent)
            self.blanks[part] = table.blanks

    def batches(self) -> Iterator[tuple[Batch, Array, Array | None]]:
        """Each block that has draws, which of its rows they are, and their chains."""
        for part in self.parts:
            with self._open(part) as table:
                for block, kept in self._rows_of_draws(part, table):
                    yield block, kept, self._chains_of(part, block, np.flatnonzero(kept))

    def tags(self, names: Sequence[str]) -> pl.DataFrame:
        """Columns as text, beside `CHAIN`. A whole number is the same whether or not it has .0."""
        frames = [pl.DataFrame(schema={CHAIN: pl.Int32} | dict.fromkeys(names, pl.String))]
        for block, kept, chains in self.batches():
            numbers = np.zeros(kept.sum(), np.int32) if chains is None else chains
            cells = {n: cells_of(block, n).filter(kept) for n in names if n in block.table.names}
            frames.append(pl.DataFrame({CHAIN: numbers} | cells))
        text = pl.col(pl.String).fill_null("").str.strip_chars().str.normalize()
        return pl.concat(frames, how="diagonal").with_columns(
            text.str.replace(r"^(-?\d+)\.0+$", "$1")
        )

    def find(self, row: int) -> Iterator[tuple[Batch, int]]:
        """The one block that has this row of `tags`, while its file is open, and where."""
        for block, kept, _ in self.batches():
            if 0 <= row < kept.sum():
                yield block, int(np.flatnonzero(kept)[row])
            row = int(row) - int(kept.sum())

    def error(self, row: int, message: str) -> BayesdecError:
        return next(block.error(at, message) for block, at in self.find(row))

    def _rows_of_draws(self, part: Part, table: DataTable) -> Iterator[tuple[Batch, Array]]:
        """Each block that has draws, and which of its rows they are."""
        before = rows_before_draws(part, table) if isinstance(part, Path) else 0
        closing: list[str] = []
        for block, following in pairwise(chain(ahead(table.batches()), [None])):
            assert block
            block.require_well_formed()
            kept = np.ones(block.height, dtype=bool)
            kept[:before], before = False, max(before - block.height, 0)
            if following is None or following.height < _MOST_CLOSING_ROWS:
                closing += (labels := self._closing_labels(block))
                kept[block.height - len(labels) :] = False
            if self.columns.warmup:
                kept &= ~is_set(block, self.columns.warmup, kept)
            if kept.any():
                yield block, kept
        if closing:
            rows = f"{counted(len(closing), 'closing row')} left out of the draws"
            self.notes[part] = f"{table.name}: {rows}: {listing(closing)}"

    def _closing_labels(self, block: Batch) -> list[str]:
        """Total, Mean and the like. A label that is used further up is only a category."""
        named = (*self.columns.labels, *self.columns.numbering)
        for column in {0, *(i for i, name in enumerate(block.table.names) if name in named)}:
            with suppress(BayesdecError):  # nested values
                cells = block.text([column])[0].fill_null("")
                last = list(takewhile(is_statistic, cells.tail(_MOST_CLOSING_ROWS).reverse()))
                if last and not cells.head(-len(last)).is_in(last).any():
                    return last[::-1]
        return []

    def _chains_of(self, part: Part, block: Batch, rows: Array) -> Array | None:
        """Chains are numbered from 0, as they first appear."""

        def number(label: str) -> int:
            return self._chain_numbers.setdefault((part, label), len(self._chain_numbers))

        if self.columns.chain and self.columns.chain in block.table.names:
            labels = cells_of(block, self.columns.chain)[rows]
            numbers = {label: number(label) for label in labels.unique(maintain_order=True)}
            return labels.replace_strict(numbers, return_dtype=pl.Int32).to_numpy()
        return np.broadcast_to(np.int32(number("")), len(rows)) if self.parts[1:] else None


def _check(
    block: Batch, columns: list[int], values: Array, rows: Array, weights: str | None
) -> None:
    """`values` has shape (columns, rows). A log weight of minus infinity is a weight of 0."""
    names = [block.table.names[column] for column in columns]
    floors = {weights: 0, LOG_WEIGHTS: -np.inf}
    least = np.array([floors.get(name, -limits.MAGNITUDE) for name in names])
    if (least <= values.min(axis=1)).all() and values.max() <= limits.MAGNITUDE:
        return
    at, which = np.argwhere(~((least <= values.T) & (values.T <= limits.MAGNITUDE)))[0].tolist()
    row, column, value = int(rows[at]), columns[which], values[which, at]
    fault = block.why_not_a_number(block.text([column])[0][row], column)
    if np.isfinite(value):
        allowed = f"from {least[which]:g} to {limits.MAGNITUDE:g}"
        fault = f"column {names[which]} has {value:g}, but must be {allowed}"
    raise block.error(row, fault)
