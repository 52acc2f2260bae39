"""The parts of a report, before it is laid out for a terminal or as Markdown."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

# Past these a table is summarised.
MOST_ROWS = 30
MOST_COLUMNS = 10


class Answer(str):
    """The sentence that a report opens with."""


class Aside(str):
    """A line that matters less than the rest."""


class Chosen(str):
    """A cell that holds the best of its row or column."""


class Table(NamedTuple):
    """The first column names the rows. Columns of `words` are set left, and numbers right."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    words: Sequence[int] = (0,)


class Lines(NamedTuple):
    """Lines whose indentation matters, such as working or a tree."""

    title: str
    lines: Sequence[str]


class Sheet(NamedTuple):
    """A report's main table in full, for CSV: by `rows`, or by `columns` of numbers."""

    header: Sequence[str]
    rows: Iterable[Sequence[Any]] = ()
    columns: Sequence[Any] = ()


Block: TypeAlias = str | Table | Lines


def left_out(total: int, noun: str, shown: int = MOST_ROWS) -> list[Block]:
    """A line that owns up to rows that a table does not show."""
    if total <= shown:
        return []
    rest = total - shown
    verb = "is" if rest == 1 else "are"
    return [Aside(f"{rest:,} of the {total:,} {noun} {verb} left out; --json has them all.")]
