"""Draws in long form have a row for each draw and label. To pool them would mix quantities."""

import re
from collections import Counter
from contextlib import suppress

import numpy as np
import polars as pl

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.names import listing
from bayesdec_cli.draws.columns import DrawColumns, cells_of
from bayesdec_cli.files.tables import Batch, DataTable

# What melt, pivot_longer, gather_draws and ggmcmc call their columns.
_KEY = r"(?i)\.?(variable|parameter|param)"
_VALUE = r"(?i)\.?value"
# Others, such as run and sample, could as well stand for chains or groups.
_SURELY_A_DRAW = r"(?i)\.?(draw|iter|sim).*"


class LongForm:
    """Is shown the rows of one table, block by block, and refuses it if it is in long form."""

    def __init__(self, columns: DrawColumns, table: DataTable) -> None:
        self.columns, self.table = columns, table
        self.labels = [name for name in columns.texts if not columns.is_bookkeeping(name)]
        self.numbering = [name for name in columns.numbering if name in table.names]
        melted = any(re.fullmatch(_VALUE, name) for name in columns.names)
        keys = [name for name in self.labels if re.fullmatch(_KEY, name)]
        keys += [name for name in columns.names if melted and name == "variable"]  # even numbers
        # Rows that have numbers of their own are separate draws, however they are labelled.
        unnumbered = [] if self.numbering else self.labels
        self.tallies = {name: _Tally(is_key=melted or name in keys) for name in keys + unnumbered}
        self._first: tuple[Batch, Array, list[str], int] | None = None

    def add(self, block: Batch, rows: Array, chain: Array | None) -> None:
        """`rows` are the positions of the block's draws."""
        for name, tally in list(self.tallies.items()):
            if not tally.add(cells_of(block, name)[rows]):
                del self.tallies[name]
        if self.numbering:
            self._seek_first_draw(block, rows, np.zeros(len(rows)) if chain is None else chain)

    def finish(self) -> None:
        for name, tally in self.tallies.items():
            if tally.is_long:
                found = listing(list(tally.counts)[:3])
                raise self.table.error(_advice(f"column {name} has many rows for each of {found}"))

    def _seek_first_draw(self, block: Batch, rows: Array, chain: Array) -> None:
        """In long form every draw comes again, so it is enough to look for the first."""
        numbers = [cells_of(block, name)[rows] for name in self.numbering]
        self._first = self._first or (block, rows, [each[0] for each in numbers], chain[0])
        top, top_rows, first_numbers, first_chain = self._first
        again = chain == first_chain
        for each, number in zip(numbers, first_numbers, strict=True):
            again &= (each == number).to_numpy()
        again[0] &= block is not top
        if not again.any():
            return
        at = int(again.argmax())
        before = top_rows[:at] if block is top else top_rows
        if self._is_another_label(top, before, block, rows[at]):
            draw = f"{self.numbering[0]} {first_numbers[0]}"
            raise block.error(rows[at], _advice(f"{draw} is here for the second time"))
        self.numbering = []

    def _is_another_label(self, top: Batch, before: Array, block: Batch, row: int) -> bool:
        """Whether a row that repeats the first draw's number is about something else.

        If not, it is a copy, or it begins a chain that no column names.
        """
        sure = any(re.fullmatch(_SURELY_A_DRAW, name) for name in self.numbering)
        for name in self.labels + self.columns.variables * sure:
            with suppress(BayesdecError):  # nested values
                earlier = cells_of(top, name)[before]
                is_key = name in self.labels or self.columns.chain or earlier.n_unique() == 1
                if is_key and cells_of(block, name)[int(row)] != earlier[0]:
                    return True
        return False


class _Tally:
    """The labels in one column. Labels that were drawn at random come in no strict pattern."""

    MOST_LABELS = 100_000

    def __init__(self, *, is_key: bool) -> None:
        self.is_key = is_key
        self.counts: Counter[str] = Counter()
        self._changes = 0
        self._last: str | None = None

    def add(self, cells: pl.Series) -> bool:
        """Whether the labels are still few enough to be those of quantities."""
        counts = cells.unique_counts()
        self.counts.update(dict(zip(cells.unique(maintain_order=True), counts, strict=True)))
        self._changes += int((cells != cells.shift(fill_value=self._last)).sum())
        self._last = cells[-1]
        return len(self.counts) <= self.MOST_LABELS

    @property
    def is_long(self) -> bool:
        sizes = set(self.counts.values())
        if len(self.counts) < 2 or sizes == {1}:
            return False
        in_runs, in_turn = len(self.counts) - 1, self.counts.total() - 1
        return self.is_key or (len(sizes) == 1 and self._changes in (in_runs, in_turn))


def _advice(sign: str) -> str:
    return (
        f"{sign}, so these draws are in long form; give each quantity a column of its own, with "
        "one row to a draw (or, if these are chains, tell them apart in a column called chain)"
    )
