"""Raw data: a table with a row for each case, summed up in one pass for all who ask about it."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import compress
from pathlib import Path
from unicodedata import normalize

import numpy as np
import polars as pl

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.errors import BayesdecError, Location
from bayesdec_cli.core.names import counted, fold, listing
from bayesdec_cli.files.tables import Batch, DataTable, open_table
from bayesdec_cli.files.tables.stream import ahead
from bayesdec_cli.files.totals import is_statistic
from bayesdec_cli.quantity.data import Moments, Query

_OUTCOMES = {
    **dict.fromkeys(("true", "t", "yes", "y"), 1.0),
    **dict.fromkeys(("false", "f", "no", "n"), 0.0),
}
_MOST_LISTED = 12
_MOST_CLOSING_ROWS = 8  # Total, Mean and the like
_EXACT_FLOATS = 2.0**53  # longer numbers, such as ids, could be confused, so are only text


class Cells:
    """A batch's columns as text, parsed together, with the different values in each."""

    def __init__(self, batch: Batch, columns: list[int]) -> None:
        self.batch = batch
        self.text = dict(zip(columns, batch.text(columns) if columns else (), strict=True))
        self.distinct: dict[int, list[str]] = {
            column: [value for value in cells.unique(maintain_order=True).to_list() if value]
            for column, cells in self.text.items()
        }

    def among(self, column: int, picked: Array) -> Array:
        """Whether each row has one of the column's distinct values that are `picked`."""
        cells, values = self.text[column], list(compress(self.distinct[column], picked))
        found = cells == values[0] if len(values) == 1 else cells.is_in(values)
        return (found.fill_null(False) if found.has_nulls() else found).to_numpy()

    def distinct_numbers(self, column: int) -> Array:
        """Each distinct value as a number, or NaN."""
        if not (values := self.distinct[column]):
            return np.empty(0)
        return self.batch.table.numerals.read(pl.Series(values), len(values))


class Condition:
    """A column has a value: the same text but for letter case, or the same number."""

    def __init__(self, table: DataTable, name: str, value: str) -> None:
        self.name, self.value, self.column = name, value, table.column(name)
        self.number = pl.Series([value]).cast(pl.Float64, strict=False).to_numpy()[0]
        self.spellings: set[str] = set()
        self.seen: set[str] = set()
        self.empty = 0

    def holds(self, cells: Cells) -> Array:
        values = [value.strip() for value in cells.distinct[self.column]]
        same = np.array([fold(value) == fold(self.value) for value in values], dtype=bool)
        self.spellings.update(normalize("NFKC", value) for value in compress(values, same))
        if abs(self.number) < _EXACT_FLOATS:
            same |= cells.distinct_numbers(self.column) == self.number
        if len(self.seen) <= _MOST_LISTED:
            self.seen.update(filter(None, values))
        self.empty += cells.text[self.column].null_count()
        return cells.among(self.column, same)

    @property
    def is_ambiguous(self) -> bool:
        return len(self.spellings) > 1 and fold(self.value) not in ("true", "false", "yes", "no")

    def describe(self) -> str:
        shown = [f"'{value[:40]}'" for value in sorted(self.seen)[: _MOST_LISTED + 1]]
        if len(shown) > _MOST_LISTED:
            shown[_MOST_LISTED:] = ["more"]
        return f"column {self.name} has {listing(shown, most=len(shown)) or 'no values'}"


class Tally(ABC):
    """The sums for one query. A `total` of a `size`, as in `Data`, or what else its kind needs."""

    reads_text = True

    def __init__(self, table: DataTable, query: Query) -> None:
        self.query, self.column = query, table.column(query.column)
        self.exposure = table.column(query.exposure) if query.exposure else None
        self.conditions = [Condition(table, *each) for each in query.where]
        self.rows = 0
        self.total = self.size = 0.0
        self.moments = Moments()
        self.counts: Counter[str] = Counter()

    @property
    def text_columns(self) -> list[int]:
        return [each.column for each in self.conditions] + [self.column] * self.reads_text

    def matching(self, cells: Cells) -> Array:
        chosen = np.ones(cells.batch.height, dtype=bool)
        for condition in self.conditions:
            chosen &= condition.holds(cells)
        return chosen

    @abstractmethod
    def add(self, cells: Cells, chosen: Array) -> None: ...

    def refuse(self, batch: Batch, wrong: Array, column: int, expected: str) -> None:
        """Raise an error at the first row that is `wrong`, if any is."""
        if wrong.any():
            row = int(wrong.argmax())
            cell = (batch.text([column])[0][row] or "").strip()
            found = f"has '{cell[:60]}'" if cell else "has no value"
            mend = "" if cell else "; fill it in, or remove the row"
            name = batch.table.names[column]
            raise batch.error(row, f"column {name} {found}, where {expected} is needed{mend}")

    def numbers(self, batch: Batch, chosen: Array, column: int) -> Array:
        """A whole column, with 0 in the rows that are not chosen."""
        values = np.where(chosen, batch.numbers([column])[0], 0)
        if not (finite := np.isfinite(values)).all():
            row = int(finite.argmin())
            raise batch.error(row, batch.why_not_a_number(batch.text([column])[0][row], column))
        vast = abs(values) > limits.MAGNITUDE
        self.refuse(batch, vast, column, f"a number within {limits.MAGNITUDE:g} of 0")
        return values

    def fault(self) -> str | None:
        """What is wrong with the choice of rows, once all have been seen."""
        for each in self.conditions:
            if each.is_ambiguous:
                spellings = listing(f"'{text}'" for text in sorted(each.spellings))
                return (
                    f"column {each.name} has {spellings}, which may be one group or several; "
                    "spell them alike, or make them differ by more than letter case"
                )
        if self.rows:
            return None
        if not self.conditions:
            return f"{self.query.path.name} has no rows below its header"
        asked = listing(f"{each.name} '{each.value}'" for each in self.conditions)
        there = "; ".join(each.describe() for each in self.conditions)
        return f"no row of {self.query.path.name} has {asked}; {there}"

    def notes(self) -> list[str]:
        return [
            f"{self.query.path}: column {each.name} is empty in {counted(each.empty, 'row')}, "
            "which 'where' leaves out"
            for each in self.conditions
            if each.empty
        ]


class Successes(Tally):
    def add(self, cells: Cells, chosen: Array) -> None:
        words, numbers = cells.distinct[self.column], cells.distinct_numbers(self.column)
        pairs = zip(words, numbers, strict=True)
        outcomes = np.array([_OUTCOMES.get(fold(word), number) for word, number in pairs])
        failed, succeeded = (chosen & cells.among(self.column, outcomes == x) for x in (0, 1))
        wrong = chosen & ~(failed | succeeded)
        self.refuse(cells.batch, wrong, self.column, "1 or 0, true or false, or yes or no")
        self.total += np.count_nonzero(succeeded)
        self.size += np.count_nonzero(chosen)


class Events(Tally):
    reads_text = False

    def add(self, cells: Cells, chosen: Array) -> None:
        batch = cells.batch
        events = self.numbers(batch, chosen, self.column)
        wrong = (events < 0) | (events != np.floor(events))
        self.refuse(batch, wrong, self.column, "a count of events")
        exposures = chosen
        if self.exposure is not None:
            exposures = self.numbers(batch, chosen, self.exposure)
            wrong = (exposures < 0) | ((exposures == 0) & (events > 0))
            self.refuse(batch, wrong, self.exposure, "an exposure above 0")
        self.total += float(events.sum())
        self.size += float(exposures.sum())


class Measurements(Tally):
    reads_text = False

    def add(self, cells: Cells, chosen: Array) -> None:
        if len(values := self.numbers(cells.batch, chosen, self.column)[chosen]):
            self.moments = self.moments.pooled(Moments.of(values))


class Categories(Tally):
    def add(self, cells: Cells, chosen: Array) -> None:
        labels = cells.text[self.column].str.strip_chars().fill_null("")
        self.refuse(cells.batch, chosen & (labels == "").to_numpy(), self.column, "a category")
        self.counts.update(dict(labels.filter(chosen).alias("label").value_counts().iter_rows()))
        what = "the column of categories has at least {} different values"
        limits.refuse_above(limits.NAMES, len(self.counts), what, Location(str(self.query.path)))


_TALLIES: Mapping[str, type[Tally]] = {
    "binomial": Successes,
    "poisson": Events,
    "normal": Measurements,
    "multinomial": Categories,
}


def tally(path: Path, queries: Iterable[Query], encoding: str | None) -> dict[Query, Tally]:
    """Answer every query in one pass, holding only a batch of rows at a time."""
    queries = list(dict.fromkeys(queries))
    with open_table(
        path, [name for q in queries for name in q.columns], encoding=encoding
    ) as table:
        tallies = [_TALLIES[query.kind](table, query) for query in queries]
        columns = sorted({column for each in tallies for column in each.text_columns})
        last: tuple[Batch, list[Array]] | None = None
        for batch in ahead(table.batches()):
            cells = Cells(batch, columns)
            batch.require_well_formed()
            last = batch, [each.matching(cells) for each in tallies]
            for each, chosen in zip(tallies, last[1], strict=True):
                each.rows += int(np.count_nonzero(chosen))
                each.add(cells, chosen)
            batch.require_well_formed()  # some faults show only when a column is read
        if last:
            _refuse_totals(last[0], np.any(last[1], axis=0), columns)
        if len(table.columns) == 1 and table.blanks.count:
            raise BayesdecError(
                f"column {table.names[0]} has no value in {counted(table.blanks.count, 'row')} "
                "among the others; fill them in, or remove them",
                Location(table.name),
            )
    return dict(zip(queries, tallies, strict=True))


def _refuse_totals(batch: Batch, chosen: Array, text_columns: list[int]) -> None:
    """A spreadsheet's closing Total or Mean would pass for one more case."""
    if 0 in text_columns:
        return
    try:
        labels = batch.text([0])[0].fill_null("")
    except BayesdecError:  # a column of lists, say, which holds no labels
        return
    for row in range(batch.height - 1, max(batch.height - _MOST_CLOSING_ROWS, 0), -1):
        if not is_statistic(label := labels[row]):
            return
        if chosen[row] and (labels == label).sum() == 1:
            raise batch.error(row, f"'{label}' seems to sum up the cases; remove or rename it")
