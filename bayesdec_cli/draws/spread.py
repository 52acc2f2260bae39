"""Draws in long form, spread out so that each quantity has a column and each draw a row."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.errors import BayesdecError, Location
from bayesdec_cli.core.names import fold, listing
from bayesdec_cli.draws.chains import CHAIN, Chains
from bayesdec_cli.draws.columns import LOG_WEIGHTS, is_set
from bayesdec_cli.draws.long_form import LongForm, long_form_of
from bayesdec_cli.files.tables.frames import FrameTable

# No header starts with a space, so these are free for the working columns.
_DRAW, _ROW, _NUMBER = " draw", " row", " number"
_NO_LABEL = ("", "NA")  # what gather_draws gives as the index of a scalar


def in_wide_form(source: Chains) -> Chains:
    if (form := long_form_of(source)) is None:
        return source
    wide = Chains([SpreadTable(source, form)], source.wanted)
    wide.notes = source.notes
    return wide


class SpreadTable(FrameTable):
    """A column `theta` with the label `A` becomes `theta[A]`."""

    def __init__(self, long: Chains, form: LongForm) -> None:
        self.long, self.form = long, form
        self._bad_cells: dict[str, tuple[int, str]] = {}
        tags = self._numbered(long.tags(form.numbering + form.labels))
        self._require_each_once(tags)
        tags = tags.sort(_DRAW, maintain_order=True)
        draws = tags.unique(_DRAW, keep="first", maintain_order=True)
        wide = {"chain": draws[CHAIN].to_numpy()} if draws[CHAIN].max() else {}
        for column, numbers in self._numbers(tags.height).items():
            cells = tags.with_columns(pl.Series(_NUMBER, numbers[tags[_ROW].to_numpy()]))
            for name, rows in self._quantities(column, cells):
                if name in wide:
                    raise long.error(rows[0], f"two quantities would be called {name}; rename one")
                wide[name] = values = numbers[rows]
                is_bad = ~np.isfinite(values) & ~((values < 0) & (name == LOG_WEIGHTS))
                if is_bad.any():
                    self._bad_cells[name] = rows[is_bad.argmax()], column
        super().__init__(pl.LazyFrame(wide), long.name)

    def column(self, name: str) -> int:
        """A cell that is not a number is a fault only once its quantity is used."""
        if name in self._bad_cells:
            row, column = self._bad_cells[name]
            for block, at in self.long.find(row):
                index = block.table.column(column)
                raise block.error(at, block.why_not_a_number(block.text([index])[0][at], index))
        return super().column(name)

    def _numbered(self, tags: pl.DataFrame) -> pl.DataFrame:
        """Draws are counted from 0. Those that have no numbers are paired in the order given."""
        order = [pl.int_range(pl.len()).over(CHAIN, *self.form.labels)]
        if numbering := self.form.numbering:
            # With the shorter first, draw 10 comes after draw 9.
            order = [key for n in numbering for key in (pl.col(n).str.len_bytes(), pl.col(n))]
        keys = tags.select(CHAIN, *(key.alias(str(i)) for i, key in enumerate(order)))
        return tags.with_row_index(_ROW).with_columns(
            (keys.to_struct().rank("dense") - 1).alias(_DRAW)
        )

    def _require_each_once(self, tags: pl.DataFrame) -> None:
        numbering, labels = self.form.numbering, self.form.labels

        def refusal(
            draw: pl.DataFrame, fault: str, label: pl.DataFrame, note: str = ""
        ) -> BayesdecError:
            which = ", ".join(f"{name} {draw[name][0]}" for name in numbering) or "this draw"
            what = ", ".join(f"{name} '{label[name][0]}'" for name in labels)
            what = f"for {what}" if labels else "and no column of labels"
            advice = "" if numbering else ", and a column called draw says which go together"
            return self.long.error(
                draw[_ROW][0],
                f"{which} has {fault} row {what}{note}; in long form each draw of a chain "
                f"has one row for each label{advice}",
            )

        if len(repeats := tags.filter(~pl.struct(_DRAW, *labels).is_first_distinct())):
            raise refusal(repeats, "a second", repeats)
        every = tags.select(labels).unique(maintain_order=True)
        if len(short := tags.filter(pl.len().over(_DRAW) < len(every))):
            present = short.filter(pl.col(_DRAW) == short[_DRAW][0])
            absent = every.join(present, labels, "anti", maintain_order="left")
            others = listing(f"'{', '.join(each)}'" for each in present.select(labels).rows())
            raise refusal(present, "no", absent, f", only for {others}")

    def _numbers(self, height: int) -> dict[str, Array]:
        """Every column that holds draws, weights or divergences, with rows as in the files."""
        columns, used = self.long.columns, (*self.form.numbering, *self.form.labels)
        names = [
            name
            for name in columns.first_cells
            if name in (*columns.variables, *self.long.wanted, LOG_WEIGHTS) and name not in used
        ]
        what, where = "these draws have {} values", Location(self.long.name)
        limits.refuse_above(limits.TABLE_CELLS, height * len(names), what, where)
        parts, flags = [], []
        for block, kept, _ in self.long.batches():
            parts.append(block.numbers([block.table.column(name) for name in names])[:, kept])
            if columns.divergent and columns.divergent in block.table.names:
                flags.append(is_set(block, columns.divergent, kept)[kept])
        found = dict(zip(names, np.hstack(parts), strict=True))
        if columns.divergent and len(flags) == len(parts):
            found[columns.divergent] = np.concatenate(flags).astype(float)
        return found

    def _quantities(self, column: str, cells: pl.DataFrame) -> Iterator[tuple[str, Array]]:
        """The name of each quantity in a column, and its row in each draw."""
        variable, labels = self.form.variable, self.form.labels
        if variable and column == self.form.value:
            for (name,), own in cells.group_by(variable, maintain_order=True):
                indices = [
                    label
                    for label in labels
                    if label != variable and not own[label].is_in(_NO_LABEL).all()
                ]
                yield from self._elements(str(name), own, indices)
        elif column in (LOG_WEIGHTS, self.long.columns.divergent):
            if len(odd := cells.filter(pl.col(_NUMBER) != pl.col(_NUMBER).first().over(_DRAW))):
                fault = f"column {column} must be the same in all the rows of a draw"
                raise self.long.error(odd[_ROW][0], fault)
            yield from self._elements(column, cells, [])
        else:
            yield from self._elements(column, cells, labels)

    def _elements(
        self, name: str, cells: pl.DataFrame, labels: list[str]
    ) -> Iterator[tuple[str, Array]]:
        """A label that makes no difference is dropped, unless the problem uses it.

        A weight is repeated for every label, and so is a scalar in xarray's `to_dataframe`.
        """
        asked = {fold(wanted).replace(" ", "") for wanted in self.long.wanted}
        for label in labels[::-1]:
            rest = [other for other in labels if other != label]
            if (
                cells[label].n_unique() > 1
                and cells.n_unique([_DRAW, *rest, _NUMBER]) == cells.n_unique([_DRAW, *rest])
                and asked.isdisjoint(
                    fold(_element(name, each)).replace(" ", "")
                    for each in cells.select(labels).unique().rows()
                )
            ):
                labels = rest
        cells = cells.unique([_DRAW, *labels], keep="first", maintain_order=True)
        groups = cells.group_by(labels, maintain_order=True) if labels else [((), cells)]
        for each, own in groups:
            yield _element(name, each), own[_ROW].to_numpy()


def _element(name: str, labels: tuple[object, ...]) -> str:
    return f"{name}[{','.join(map(str, labels))}]" if labels else name
