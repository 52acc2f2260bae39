"""Files of draws with the same columns, stacked one after another."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from bayesdec_cli import limits
from bayesdec_cli.errors import BayesdecError, Location
from bayesdec_cli.model.arrays import Array
from bayesdec_cli.model.quantities import Draws
from bayesdec_cli.names import listing
from bayesdec_cli.reading.cmdstan import is_bookkeeping, rows_before_draws
from bayesdec_cli.reading.tables import Block, open_table
from bayesdec_cli.reading.tables.ahead import ahead
from bayesdec_cli.reading.tables.base import Blanks


class Chains:
    def __init__(self, paths: Sequence[Path], wanted: Sequence[str] = ()) -> None:
        self.paths, self.wanted = paths, wanted
        self.blanks: dict[Path, Blanks] = {}
        self._read = Draws({}, None)
        self._numbers: dict[tuple[Path, str], int] = {}
        for path in paths:
            with open_table(path, wanted, comments=True, size=1 << 16) as table:
                names = [name for name in table.names if name]
                if path is paths[0]:
                    self.columns, block = names, next(table.blocks(), None)
                    self.labels = _labels(block) if block else set()
                elif odd := [
                    n for n in sorted({*names} ^ {*self.columns}) if not is_bookkeeping(n)
                ]:
                    raise table.error(
                        f"chains must have the same columns, but only one of this file and "
                        f"{paths[0]} has {listing(odd)}"
                    )

        self.chain = self._called("chain", ".chain", "chain__")
        self.divergent = self._called("divergent__", "diverging")

    def _called(self, *names: str) -> str | None:
        return next((name for name in self.columns if name.lower() in names), None)

    def variables(self) -> list[str]:
        return [
            name for name in self.columns if not is_bookkeeping(name) and name not in self.labels
        ]

    def fetch(self, names: Sequence[str], weights: str | None = None) -> Draws:
        """Columns of finite numbers, with rows as in the files. `weights` are not negative."""
        if new := [name for name in dict.fromkeys(names) if name not in self._read.columns]:
            blocks = list(self.stream(new, weights))
            columns = {name: np.concatenate([b.columns[name] for b in blocks]) for name in new}
            chains = [block.chain for block in blocks if block.chain is not None]
            counts = [block.divergent for block in blocks if block.divergent is not None]
            self._read = Draws(
                self._read.columns | columns,
                None,
                np.concatenate(chains) if any(each.any() for each in chains) else None,
                sum(counts) if counts else None,
            )
        return self._read._replace(columns={name: self._read.columns[name] for name in names})

    def holds(self, names: Sequence[str]) -> bool:
        return self._read.columns.keys() >= {*names}

    def stream(self, names: Sequence[str], weights: str | None = None) -> Iterator[Draws]:
        """As `fetch`, a block at a time, keeping nothing."""
        cells = 0
        for path in self.paths:
            for block in ahead(self._blocks(path, names, weights)):
                cells += block.size * len(names)
                what = "the draws that are used have {} values or more"
                limits.refuse_above(limits.TABLE_CELLS, cells, what, Location(str(path)))
                yield block

    def _blocks(self, path: Path, names: Sequence[str], weights: str | None) -> Iterator[Draws]:
        with open_table(path, self.wanted, comments=True) as table:
            columns = [table.column(name) for name in names]
            least = np.array([0 if name == weights else -limits.MAGNITUDE for name in names])
            seen = -rows_before_draws(table)
            for block in ahead(table.blocks()):
                first, seen = max(-seen, 0), seen + block.height
                values = block.numbers(columns)[:, first:]
                block.require_well_formed()
                if seen > 0:
                    _check(block, columns, values, first, least)
                    chain, divergent = self._chain_of(block, path), None
                    if self.divergent and self.divergent in table.names:
                        divergent = int(_is_set(block, self.divergent)[first:].sum())
                    yield Draws(
                        dict(zip(names, values, strict=True)),
                        None,
                        None if chain is None else chain[first:],
                        divergent,
                    )
            self.blanks[path] = table.blanks
            if seen <= 0:
                raise BayesdecError("this file has no draws", Location(table.name))

    def _chain_of(self, block: Block, path: Path) -> Array | None:
        """Chains are numbered from 0 as they first appear."""

        def number(label: str) -> int:
            return self._numbers.setdefault((path, label), len(self._numbers))

        if self.chain and self.chain in block.table.names:
            labels = block.text([block.table.column(self.chain)])[0].fill_null("")
            numbers = {label: number(label) for label in labels.unique(maintain_order=True)}
            return labels.replace_strict(numbers, return_dtype=pl.Int32).to_numpy()
        return np.broadcast_to(np.int32(number("")), block.height) if self.paths[1:] else None


def _is_set(block: Block, name: str) -> Array:
    """Where a column of flags says 1 or true."""
    cells = block.text([block.table.column(name)])[0].fill_null("")
    return cells.str.contains(r"(?i)^\s*(1([.,]0*(e\+0+)?)?|t|true|yes)\s*$").to_numpy()


def _labels(block: Block) -> set[str]:
    """The columns that start with words, and so hold no draws."""
    names = block.table.names
    try:
        columns = block.text(range(len(names)))
    except BayesdecError:  # nested values, say: an error only if such a column is used
        return set()
    number = re.compile(r"(?i)\s*([-+−.,$€£]*\d|#|(n/?a|nan|null|none|[-+]?inf(inity)?|)\s*$)")
    firsts = (column[0] or "" for column in columns)
    suspects = (index for index, cell in enumerate(firsts) if not number.match(cell))
    return {
        names[i]
        for i in suspects
        if not any(number.match(cell or "x") for cell in columns[i][:100])
    }


def _check(block: Block, columns: list[int], values: Array, first: int, least: Array) -> None:
    if (least <= values.min(axis=1)).all() and values.max() <= limits.MAGNITUDE:
        return
    row, which = np.argwhere(~((least <= values.T) & (values.T <= limits.MAGNITUDE)))[0].tolist()
    column, value = columns[which], values[which, row]
    fault = block.why_not_a_number(block.text([column])[0][first + row], column)
    if np.isfinite(value):
        allowed = f"from {least[which]:g} to {limits.MAGNITUDE:g}"
        fault = f"column {block.table.names[column]} has {value:g}, but must be {allowed}"
    raise block.error(first + row, fault)
