"""Numbers as spreadsheets write them: percentages, and one decimal mark to a file."""

import re

import numpy as np
import polars as pl

from bayesdec_cli.core.arrays import Array

_NUMERAL = r"^[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?$"
_GROUPED = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
THOUSANDS = r"\s*[-+]?[1-9]\d{0,2}([.,'\s]\d{3})+([.,]\d+)?\s*"
_MISSING = r"(?i)[-+]?(n[/.]?a\.?|nan|null|none|missing|inf(inity)?)|<NA>|#[A-Z/0]+[!?]?|\W*"


def is_numeral(cell: str) -> bool:
    return bool(re.match(_NUMERAL, cell.strip().replace("−", "-").removesuffix("%").strip()))


def is_value(cell: str) -> bool:
    """Whether a cell stands where a number should, even one that is missing or mistyped."""
    cell = cell.strip()
    mistyped = re.match(r"\W*\d", cell) and not re.search(r"[^\W\d]{2}", cell)
    return bool(mistyped or re.fullmatch(_MISSING, cell))


class Numerals:
    """Reads one table's numbers. The first cell that can only be a decimal fixes the mark.

    With the `usual` mark any cell will do; with the other, 1,000 or 1.000 could be a thousand.
    """

    def __init__(self, usual: str = ".") -> None:
        self.usual = usual
        self.mark: str | None = None

    @property
    def plain(self) -> bool:
        """Whether polars can be left to read the numbers."""
        return (self.mark or self.usual) == "."

    def saw_plain(self, values: Array) -> None:
        if self.mark is None and (values != np.floor(values)).any():
            self.mark = "."

    def read(self, cells: pl.Series, height: int) -> Array:
        """Floats from columns of `height` cells laid end to end; NaN for what is not a number."""
        quick: pl.Series | None
        if self.mark == "," and not cells.str.contains(".", literal=True).any():
            quick = cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        else:
            quick = cells.cast(pl.Float64, strict=False) if self.plain else None
        if quick is not None and quick.null_count() == cells.null_count():
            self.saw_plain(quick.drop_nulls().to_numpy())
            return quick.to_numpy()
        cells = cells.str.strip_chars().str.replace("−", "-", literal=True)
        digits = cells.str.strip_suffix("%").str.strip_chars_end()
        self.mark = self.mark or self._first_mark(digits, height)
        wrong_mark = {".": ",", ",": r"\.", None: "[.,]"}[self.mark]
        numbers = pl.select(
            pl.when(digits.str.contains(wrong_mark))
            .then(None)
            .when(cells.str.ends_with("%"))
            .then(digits + "e-2")
            .otherwise(digits)
            .str.replace(",", ".", literal=True)
            .cast(pl.Float64, strict=False)
        )
        return numbers.to_series().to_numpy()

    def _first_mark(self, digits: pl.Series, height: int) -> str | None:
        telling = digits.str.contains(_NUMERAL) & digits.str.contains("[.,]")
        telling &= digits.str.contains(self.usual, literal=True) | ~digits.str.contains(_GROUPED)
        found = telling.arg_true().to_numpy()
        if not len(found):
            return None
        return "," if "," in digits[int(found[np.argmin(found % height)])] else "."

    def fault(self, cell: str | None) -> str:
        """Why a cell is not a number, to follow the name of its column."""
        if cell is None or not cell.strip():
            return "has no value"
        shown = f"has '{cell[:60]}'"
        if re.fullmatch(THOUSANDS, cell):
            return (
                f"{shown}, where a comma, point or space could mark thousands; "
                "save the numbers without thousands separators, and with decimal points"
            )
        if is_numeral(cell) and self.mark and {".": ",", ",": "."}[self.mark] in cell:
            return f"{shown}, but this file's decimal mark is '{self.mark}'; keep to one mark"
        if len(parts := cell.split()) > 1 and all(map(is_numeral, parts)):
            return f"{shown}; put one comma or tab between the cells, not spaces"
        return f"{shown}, which is not a finite number"
