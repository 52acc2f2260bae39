"""Where the records of delimited text end, and how many cells each has.

polars does not count the cells that it is not asked for, so an unquoted comma would shift a
row's columns unseen. This scan catches that, and tells where a batch may be cut.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.files.tables.numerals import is_numeral

NEWLINE, QUOTE = ord("\n"), ord('"')


class Records(NamedTuple):
    """The complete records at the start of some bytes."""

    starts: Array
    ends: Array  # just past each line ending
    widths: Array
    newlines: Array  # every line ending, those inside quotes too
    stray_quotes: Array  # as in 5" disk: they are text, and quote nothing
    torn: Array  # quotes that span lines and then close in mid-cell, so have swallowed rows
    suspect: Array  # quotes whose first and last lines have a row's worth of cells between them


def scan(data: bytes, delimiter: str, width: int) -> Records:
    """`width` is the number of cells that a record should have."""
    text = np.frombuffer(data, dtype=np.uint8)
    newlines = ends = np.flatnonzero(text == NEWLINE)
    delimiters = every_delimiter = _bits(text == ord(delimiter))
    stray = torn = suspect = ends[:0]
    if b'"' in data:
        is_quote = text == QUOTE
        stray = _stray_quotes(text, np.flatnonzero(is_quote), ord(delimiter))
        is_quote[stray] = False
        quotes = _bits(is_quote)
        delimiters = delimiters & ~_inside(quotes)
        ends = newlines[_count_before(quotes, newlines) & 1 == 0]
        if len(ends) and ends[-1] > newlines[len(ends) - 1]:
            marks = np.flatnonzero(is_quote[: ends[-1]])
            opens, closes = _quoted_cells(marks)
            first, last = np.searchsorted(newlines, opens), np.searchsorted(newlines, closes)
            opens, closes, first, last = np.array([opens, closes, first, last])[:, first < last]
            torn = closes[~np.isin(text[closes + 1], list(f"{delimiter}\r\n".encode()))]
            edges = np.array([opens, newlines[first], newlines[last - 1], closes])
            before = _count_before(every_delimiter, edges)
            suspect = closes[before[1] - before[0] + before[3] - before[2] == width - 1]
    starts = np.concatenate([[0], ends + 1])
    widths = np.diff(_count_before(delimiters, ends), prepend=0) + 1
    return Records(starts[:-1], starts[1:], widths, newlines, stray, torn, suspect)


def _quoted_cells(quotes: Array) -> tuple[Array, Array]:
    """Where each quoted cell opens and closes. A doubled quote does neither."""
    opens, closes = quotes[::2], quotes[1::2]
    apart = opens[1:] != closes[:-1] + 1
    return opens[np.append(True, apart)], closes[np.append(apart, True)]


def reads_as_rows(cells: list[str], delimiter: str, used: Collection[int]) -> bool:
    """Whether a record would be several good rows if the quotes of one cell were only text.

    `used` are the columns that matter. Each such row must look like the record in those.
    """

    def look(cell: str) -> tuple[bool, bool]:
        return is_numeral(cell), cell[:1].strip() == ""  # prose has a space after a comma

    for column, cell in enumerate(cells):
        if "\n" not in cell:
            continue
        rows = [line.rstrip("\r").split(delimiter) for line in cell.split("\n")]
        rows[0], rows[-1] = cells[:column] + rows[0], rows[-1] + cells[column + 1 :]
        telling = {*used} - {column} or {*range(len(cells))} - {column}
        alike = sum(
            len(row) == len(cells) and all(look(row[i]) == look(cells[i]) for i in telling)
            for row in rows
        )
        if telling and alike > 1:
            return True
    return False


def _bits(flags: Array) -> Array:
    """One bit for each byte of text, 64 to a word, so that a pass over them is cheap."""
    packed = np.packbits(flags, bitorder="little")
    return np.append(packed, np.zeros(-len(packed) % 8, dtype=np.uint8)).view("<u8")


def _count_before(bits: Array, positions: Array) -> Array:
    words = positions >> 6
    later = np.bitwise_count(bits[words] >> (positions & 63).view(np.uint64))
    return np.asarray(np.bitwise_count(bits).cumsum(dtype=np.int64)[words] - later)


def _inside(quotes: Array) -> Array:
    """The bits that an odd number of quotes come before."""
    inside = quotes.copy()
    for shift in (1, 2, 4, 8, 16, 32):
        inside ^= inside << shift
    open_after = np.logical_xor.accumulate(inside >> 63 == 1)
    return np.where(np.append(False, open_after[:-1])[: len(inside)], ~inside, inside)


def _stray_quotes(text: Array, quotes: Array, delimiter: int) -> Array:
    before = np.where(quotes > 0, text[quotes - 1], NEWLINE)
    opens_cell = (before == delimiter) | (before == NEWLINE)
    if (opens_cell | (before == QUOTE))[::2].all():
        return quotes[:0]
    stray, inside, closed_at = [], False, -2
    for position, opens in zip(quotes.tolist(), opens_cell.tolist(), strict=True):
        if inside:
            inside, closed_at = False, position
        elif opens or position == closed_at + 1:
            inside = True
        else:
            stray.append(position)
    return np.array(stray, dtype=quotes.dtype)
