"""Files of draws with the same columns, stacked one after another."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from bayesdec_cli import limits
from bayesdec_cli.errors import BayesdecError, Location
from bayesdec_cli.model.arrays import Array
from bayesdec_cli.names import listing
from bayesdec_cli.reading.cmdstan import rows_before_draws
from bayesdec_cli.reading.tables import Block, open_table
from bayesdec_cli.reading.tables.ahead import ahead

# What pandas, ArviZ, R's posterior package and Stan add beside the draws.
_BOOKKEEPING = r"(?i)|.*__|\.?(chain|draw|iteration)|index|level_\d+|unnamed: ?\d+|\.\.\.\d+"


class Chains:
    def __init__(self, paths: Sequence[Path], wanted: Sequence[str] = ()) -> None:
        self.paths, self.wanted = paths, wanted
        self._read: dict[str, Array] = {}
        for path in paths:
            with open_table(path, wanted, comments=True, size=1 << 16) as table:
                names = [name for name in table.names if name]
                if path is paths[0]:
                    self.columns, block = names, next(table.blocks(), None)
                    self.labels = _labels(block) if block else set()
                elif odd := [n for n in sorted({*names} ^ {*self.columns}) if not _is_record(n)]:
                    raise table.error(
                        f"chains must have the same columns, but only one of this file and "
                        f"{paths[0]} has {listing(odd)}"
                    )

        numbered = (name for name in self.columns if name not in self.labels)
        chains = (name for name in numbered if name.lower() in ("chain", ".chain"))
        self.chain = next(chains, None) if len(paths) == 1 else None

    def variables(self) -> list[str]:
        return [name for name in self.columns if not _is_record(name) and name not in self.labels]

    def fetch(self, names: Sequence[str], weights: str | None = None) -> list[Array]:
        """Columns of finite numbers. Those of `weights`, if it is among them, are not negative."""
        if new := [name for name in dict.fromkeys(names) if name not in self._read]:
            blocks = list(self.stream(new, weights))
            self._read |= {name: np.concatenate([b.pop(0) for b in blocks]) for name in new}
        return [self._read[name] for name in names]

    def holds(self, names: Sequence[str]) -> bool:
        return self._read.keys() >= {*names}

    def stream(self, names: Sequence[str], weights: str | None = None) -> Iterator[list[Array]]:
        """As `fetch`, a block at a time, keeping nothing."""
        cells = 0
        for path in self.paths:
            for columns in ahead(self._blocks(path, names, weights)):
                cells += len(columns[0]) * len(columns)
                what = "the draws that are used have {} values or more"
                limits.refuse_above(limits.TABLE_CELLS, cells, what, Location(str(path)))
                yield columns

    def _blocks(
        self, path: Path, names: Sequence[str], weights: str | None
    ) -> Iterator[list[Array]]:
        with open_table(path, self.wanted, comments=True) as table:
            columns = [table.column(name) for name in names]
            seen = -rows_before_draws(table)
            for block in ahead(table.blocks()):
                found = block.numbers(columns)
                block.require_well_formed()
                first, seen = max(-seen, 0), seen + block.height
                for name, column, values in zip(names, columns, found, strict=True):
                    least = 0 if name == weights else -limits.MAGNITUDE
                    _check(block, column, values[first:], first, least)
                if seen > 0:
                    yield [values[first:] for values in found]
            if seen <= 0:
                raise BayesdecError("this file has no draws", Location(table.name))


def _is_record(name: str) -> bool:
    return bool(re.fullmatch(_BOOKKEEPING, name))


def _labels(block: Block) -> set[str]:
    """The columns that start with words, and so hold no draws."""
    names = block.table.names
    try:
        columns = block.text(range(len(names)))
    except BayesdecError:  # nested values, say: an error only if such a column is used
        return set()
    words = (
        column.head(100).str.contains(r"(?i)^\s*([-+−.,]*\d|na|null|-?inf|$)").not_()
        for column in columns
    )
    return {name for name, each in zip(names, words, strict=True) if each.fill_null(False).all()}


def _check(block: Block, column: int, values: Array, first: int, least: float) -> None:
    if len(values) and not (least <= values.min() and values.max() <= limits.MAGNITUDE):
        row = int(np.argmin((least <= values) & (values <= limits.MAGNITUDE)))
        fault = block.why_not_a_number(block.text([column])[0][first + row], column)
        if np.isfinite(values[row]):
            allowed = f"from {least:g} to {limits.MAGNITUDE:g}"
            fault = f"column {block.table.names[column]} has {values[row]:g}, but must be {allowed}"
        raise block.error(first + row, fault)
