"""Files of draws with the same columns, stacked one after another."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from bayesdec_cli import limits
from bayesdec_cli.errors import BayesdecError, Location
from bayesdec_cli.model.arrays import Array
from bayesdec_cli.names import listing
from bayesdec_cli.reading.cmdstan import is_bookkeeping, rows_before_draws
from bayesdec_cli.reading.tables import Block, open_table
from bayesdec_cli.reading.tables.ahead import ahead
from bayesdec_cli.reading.tables.base import Blanks


class Chains:
    def __init__(self, paths: Sequence[Path], wanted: Sequence[str] = ()) -> None:
        self.paths, self.wanted = paths, wanted
        self.blanks: dict[Path, Blanks] = {}
        self._read: dict[str, Array] = {}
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

        numbered = (name for name in self.columns if name not in self.labels)
        chains = (name for name in numbered if name.lower() in ("chain", ".chain"))
        self.chain = next(chains, None) if len(paths) == 1 else None

    def variables(self) -> list[str]:
        return [
            name for name in self.columns if not is_bookkeeping(name) and name not in self.labels
        ]

    def fetch(self, names: Sequence[str], weights: str | None = None) -> list[Array]:
        """Columns of finite numbers. Those of `weights`, if it is among them, are not negative."""
        if new := [name for name in dict.fromkeys(names) if name not in self._read]:
            blocks = list(self.stream(new, weights))
            self._read |= dict(zip(new, np.concatenate(blocks, axis=1), strict=True))
        return [self._read[name] for name in names]

    def holds(self, names: Sequence[str]) -> bool:
        return self._read.keys() >= {*names}

    def stream(self, names: Sequence[str], weights: str | None = None) -> Iterator[Array]:
        """As `fetch`, a block at a time, keeping nothing."""
        cells = 0
        for path in self.paths:
            for columns in ahead(self._blocks(path, names, weights)):
                cells += columns.size
                what = "the draws that are used have {} values or more"
                limits.refuse_above(limits.TABLE_CELLS, cells, what, Location(str(path)))
                yield columns

    def _blocks(self, path: Path, names: Sequence[str], weights: str | None) -> Iterator[Array]:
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
                    yield values
            self.blanks[path] = table.blanks
            if seen <= 0:
                raise BayesdecError("this file has no draws", Location(table.name))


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
