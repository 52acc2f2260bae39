"""What each column of a table of draws is for, by its name and its first cells."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress

import polars as pl

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.names import fold
from bayesdec_cli.files.tables import Batch, DataTable
from bayesdec_cli.files.tables.numerals import is_numeral

LOG_WEIGHTS = ".log_weight"  # where R's posterior package keeps weights

# What pandas, ArviZ, R's posterior package and Stan add beside the draws.
_BOOKKEEPING = r"(?i)|.*__|\.?(chain|draw|iteration)|index|level_\d+|unnamed: ?\d+|\.\.\.\d+"
_CHAIN = r"(?i)\.?chain(__|[_ ]?id)?|walker"
_WARMUP = r"(?i)(\.|is_)?warm[-_ ]?up(__)?"
_DIVERGENT = r"(?i)divergent__|diverging"
_NUMBERING = (
    r"(?i)\.?(draw|iter|iteration|sim|simulation|sample|run|rep|replicate|psa)"
    r"(__|[_ .]?(id|no|num|number|run))?"
)

_MISSING = r"(?i)\s*(#.*|n/?a|nan|null|none|[-+]?inf(inity)?|)\s*"
_LIKE_A_NUMBER = r"(?!\d{4}-\d\d-)\s*[-+−.,$€£(]*\d"
_FRACTION = r"\s*[-+]?\d*[.,]\d*[1-9]\d*(e-\d+)?\s*"
_TRUE = r"(?i)^\s*(1([.,]0*(e\+0+)?)?|t|true|yes)\s*$"
_FALSE = r"(?i)^\s*(0([.,]0*(e\+0+)?)?|f|false|no)\s*$"
_FIRST_ROWS = 100


class DrawColumns:
    """`texts` do not start with a number, and those of them that hold none are `labels`.

    A column that is `wanted` by a formula neither marks the warm-up nor numbers the draws.
    """

    def __init__(self, table: DataTable, wanted: Sequence[str]) -> None:
        self.names = [name for name in table.names if name]
        self.first_cells = cells = _first_cells(table)
        self.labels = [name for name, column in cells.items() if _are_words(column)]
        self.texts = [name for name, column in cells.items() if _is_text(column)]

        def called(pattern: str, holds: Callable[[pl.Series], bool]) -> list[str]:
            return [name for name in cells if re.fullmatch(pattern, name) and holds(cells[name])]

        self.chain = next(iter(called(_CHAIN, are_tags)), None)
        self.divergent = next(iter(called(_DIVERGENT, _are_flags)), None)
        used = set(map(fold, wanted))
        self.warmup = next((n for n in called(_WARMUP, _are_flags) if fold(n) not in used), None)
        self.numbering = [name for name in called(_NUMBERING, are_tags) if fold(name) not in used]

    def is_bookkeeping(self, name: str) -> bool:
        marks = (self.chain, self.warmup, self.divergent, LOG_WEIGHTS)
        return name in marks or bool(re.fullmatch(_BOOKKEEPING, name))

    @property
    def variables(self) -> list[str]:
        labels = set(self.labels)
        return [name for name in self.names if not (self.is_bookkeeping(name) or name in labels)]


def cells_of(block: Batch, name: str) -> pl.Series:
    return block.text([block.table.column(name)])[0].fill_null("")


def is_set(block: Batch, name: str, rows: Array) -> Array:
    """Where a column of flags says 1 or true. In `rows`, it must say that or the opposite."""
    cells = cells_of(block, name)
    found: Array = cells.str.contains(_TRUE).to_numpy()
    if (unclear := rows & ~found & ~cells.str.contains(_FALSE).to_numpy()).any():
        row = int(unclear.argmax())
        raise block.error(row, f"column {name} has '{cells[row][:60]}', but must be 0 or 1")
    return found


def _first_cells(table: DataTable) -> dict[str, pl.Series]:
    if (block := next(table.batches(), None)) is None:
        return {}
    named = [index for index, name in enumerate(table.names) if name]
    columns = {}
    try:
        columns = dict(zip(named, block.text(named), strict=True))
    except BayesdecError:  # nested values, say: an error only if such a column is used
        for index in named:
            with suppress(BayesdecError):
                (columns[index],) = block.text([index])
    return {table.names[index]: column[:_FIRST_ROWS] for index, column in columns.items()}


def _are_words(cells: pl.Series) -> bool:
    """A column of amounts with their units is not: it is a fault to point out."""
    return _is_text(cells) and not any(re.match(_LIKE_A_NUMBER, cell or "") for cell in cells)


def _is_text(cells: pl.Series) -> bool:
    filled = (cell for cell in cells if cell and not re.fullmatch(_MISSING, cell))
    return not is_numeral(next(filled, "0"))


def are_tags(cells: pl.Series) -> bool:
    """Words or whole numbers."""
    return not any(re.fullmatch(_FRACTION, cell or "") for cell in cells)


def _are_flags(cells: pl.Series) -> bool:
    """Empty cells and stray words do not count against it: they are faults to point out later."""
    flags = cells.str.contains(_TRUE) | cells.str.contains(_FALSE)
    return bool(flags.any() and not (cells.str.contains(r"\d") & ~flags).any())
