"""Numbers as spreadsheets format them, with one decimal mark and one currency to a table."""

import re
from collections.abc import Iterable

import numpy as np
import polars as pl

from bayesdec_cli.core.arrays import Array

_CURRENCY = r"(?:US|CA|AU|NZ|HK|[ACR])?\$|[€£¥₹₩₽₪₺]|CHF|EUR|USD|GBP|kr\.?|zł|Kč"
_MONEY = rf"(?:(?:{_CURRENCY})\s*)?"
_OTHER_MARK = {".": ",", ",": "."}


def _digits(mark: str) -> str:
    """A pattern for an unsigned number with this decimal mark. India groups in twos."""
    groups = (f"[{_OTHER_MARK[mark]}]", "['’]", "[ \xa0\u2009\u202f]")
    grouped = "|".join(rf"[1-9]\d{{0,2}}(?:{each}\d{{3}})+" for each in groups)
    whole = rf"\d+|{grouped}" + (r"|[1-9]\d?(?:,\d\d)+,\d{3}" if mark == "." else "")
    return rf"(?:(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+−]?\d+)?"


def _formatted(digits: str) -> str:
    """A pattern for a whole cell: digits with any sign, brackets, currency or percent sign."""
    amount = rf"{_MONEY}(?:{digits})\s*(?:%|{_CURRENCY})?"
    return rf"^\s*{_MONEY}(?:[-+−–]?{amount}|\(\s*{amount}\s*\)\s*{_MONEY})\s*$"


_WITH_MARK = {mark: _formatted(_digits(mark)) for mark in ".,"}
_EITHER_WAY = _formatted(r"[1-9]\d{0,2}[.,]\d{3}")
_DOLLARS_OR_POUNDS = r"^[-+−–(\s]*[$£]"
_DASH = r"^\s*[-−–—]\s*$"
# The accounting format writes 0 as a dash, with the currency or else with spaces for the cents.
_ACCOUNTING_ZERO = rf"^\s*(?:(?:{_CURRENCY})\s*[-−–—]|[-−–—]\s*(?:{_CURRENCY})|[-−–—]\s\s)\s*$"
THOUSANDS = r"\s*[-+]?[1-9]\d{0,2}([.,'\s]\d{3})+([.,]\d+)?\s*"
SPREADSHEET_ERROR = r"#[A-Z/0]+[!?]?"
_MISSING = rf"(?i)[-+]?(n[/.]?a\.?|nan|null|none|missing|inf(inity)?)|<NA>|{SPREADSHEET_ERROR}|\W*"


def is_numeral(cell: str) -> bool:
    return any(re.match(pattern, cell) for pattern in (*_WITH_MARK.values(), _ACCOUNTING_ZERO))


def is_value(cell: str) -> bool:
    """Whether a cell stands where a number should, even one that is missing or mistyped."""
    cell = cell.strip()
    mistyped = re.match(r"\W*\d", cell) and not re.search(r"[^\W\d]{2}", cell)
    return bool(mistyped or re.fullmatch(_MISSING, cell) or is_numeral(cell))


class Numerals:
    """Reads one table's numbers. Once a cell has been read with a decimal `mark`, it stays.

    1,250 and 1.250 read two ways. They are decimals if they have the `usual` mark and nothing
    says otherwise, and thousands only once the mark is `settled` by a cell that reads one way.

    A `typed` table, such as a workbook, holds true numbers beside its text. They come with a
    point, which says nothing of how the text was written.
    """

    def __init__(self, usual: str = ".", *, typed: bool = False) -> None:
        self.usual, self.typed = usual, typed
        self.mark: str | None = None
        self.settled = False
        self.currency: str | None = None
        self.spaces_part_cells = False  # whether 100 200 could be two numbers
        self._shown: str | None = None  # the mark of columns that may never be read
        self._has_brackets = False

    @property
    def plain(self) -> bool:
        """Whether polars can be left to read the numbers."""
        return (self.mark or self.usual) == "."

    def preview(self, cells: Iterable[str]) -> None:
        """Learn from any column. There 1.2 may be a version, but 1.000,50 is surely a number."""
        telling = [c for c in cells if ("." in c and "," in c) or re.search(_CURRENCY, c)]
        fits = {tuple(m for m in ".," if re.match(_WITH_MARK[m], cell)) for cell in telling}
        if len(marks := [each[0] for each in fits if len(each) == 1]) == 1:
            self._shown = self.usual = marks[0]

    def saw_plain(self, values: Array) -> None:
        if self.mark is None and (fractional := values != np.floor(values)).any():
            self.mark = "."
            sizes = abs(values[fractional])
            one_way = (sizes < 1) | (sizes >= 1000) | (sizes.round(3) != sizes)
            self.settled = not self.typed and bool(one_way.any())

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
        return self._read_formatted(cells.fill_null(""), height)

    def _read_formatted(self, cells: pl.Series, height: int) -> Array:
        def has(pattern: str) -> Array:
            return cells.str.contains(pattern).to_numpy()

        fits = {mark: has(pattern) for mark, pattern in _WITH_MARK.items()}
        either_way = has(_EITHER_WAY)
        self._find_mark(cells, fits, either_way, height)
        mark = self.mark or self.usual
        readable = fits[mark]
        if not self.settled:
            readable = readable & ~(either_way & ~self._by_custom(cells, mark))
        if self.spaces_part_cells:
            readable = readable & ~has(r"^[-+\d., ]*\d \d[\d., ]*$")
        if (readable & has(r"\(")).any():
            self._has_brackets = True
        values = np.where(readable, _amounts(cells, mark), np.nan)
        values[has(_ACCOUNTING_ZERO) | (has(_DASH) & self._has_brackets)] = 0
        if (priced := np.isfinite(values) & has(_CURRENCY)).any():
            signs = cells.str.extract(_CURRENCY, 0)
            self.currency = self.currency or signs[_topmost(priced, height)]
            values[priced & signs.ne_missing(self.currency).to_numpy()] = np.nan
        infinite = cells.str.strip_chars().cast(pl.Float64, strict=False).to_numpy()
        return np.where(np.isinf(infinite), infinite, values)  # a log weight may be -inf

    def _find_mark(
        self, cells: pl.Series, fits: dict[str, Array], either_way: Array, height: int
    ) -> None:
        one_way = fits["."] != fits[","]
        if self.typed:
            is_float = cells.cast(pl.Float64, strict=False).is_not_null().to_numpy()
            if (is_float & (one_way | either_way)).any():
                self.mark = self.mark or "."
            one_way &= ~is_float
        if self.mark is None and one_way.any():
            self.mark = "." if fits["."][_topmost(one_way, height)] else ","
        if self.mark is None and either_way.any():
            customary = (either_way & self._by_custom(cells, self.usual)).any()
            self.mark = self._shown or (self.usual if customary else None)
        if self.mark and (self.mark == self._shown or (one_way & fits[self.mark]).any()):
            self.settled = True

    def _by_custom(self, cells: pl.Series, mark: str) -> Array:
        """Where a cell that reads two ways may be read with `mark`, though nothing settles it.

        Money seldom has three decimals, so 1.250 € may not; $1,250 is written only one way.
        """
        found = cells.str.contains(mark, literal=True) & ~cells.str.contains(_CURRENCY)
        if mark == self.usual == ".":
            found |= cells.str.contains(_DOLLARS_OR_POUNDS)
        return found.to_numpy()

    def fault(self, cell: str | None) -> str:
        """Why a cell is not a number, to follow the name of its column."""
        if cell is None or not cell.strip():
            return "has no value"
        shown = f"has '{cell[:60]}'"
        if re.match(_DASH, cell):
            return f"{shown}, which could be 0 or a missing value; write the number"
        if re.fullmatch(SPREADSHEET_ERROR, cell):
            return f"{shown}, a spreadsheet's error, which is not a finite number"
        parts = cell.split()
        if parts[1:] and all(map(is_numeral, parts)):
            if not is_numeral(cell):
                return f"{shown}; put one comma or tab between the cells, not spaces"
            if self.spaces_part_cells:
                return f"{shown}, where a space could mark thousands or part cells; use commas"
        if is_numeral(cell):
            sign = re.search(_CURRENCY, cell)
            if sign and self.currency not in (None, sign[0]):
                return f"{shown}, but other amounts are in {self.currency}; keep to one currency"
            if re.match(_EITHER_WAY, cell):
                return (
                    f"{shown}, where the mark could be for thousands or for decimals, and no other "
                    "number settles which; save the numbers without thousands separators, and "
                    "with decimal points"
                )
            if self.mark and not re.match(_WITH_MARK[self.mark], cell):
                return f"{shown}, but this file's decimal mark is '{self.mark}'; keep to one mark"
        return f"{shown}, which is not a finite number"


def _topmost(found: Array, height: int) -> int:
    """The position of the cell in the earliest row, among columns laid end to end."""
    positions = np.flatnonzero(found)
    return int(positions[np.argmin(positions % height)])


def _amounts(cells: pl.Series, mark: str) -> Array:
    """The value of each cell that is a number with this decimal mark. Others give anything."""
    bare = cells.str.replace_all(_CURRENCY, "").str.replace_many(
        {"−": "-", "–": "-", "(": "-", ",": "." if mark == "," else "", _OTHER_MARK[mark]: ""}
    )
    # An exponent gives the float nearest to 7.1%, which dividing by 100 may not.
    digits = bare.str.replace_all(r"[\s'’)]", "").str.replace("%", "e-2", literal=True)
    return digits.cast(pl.Float64, strict=False).to_numpy()
