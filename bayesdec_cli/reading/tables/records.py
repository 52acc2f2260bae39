"""Where the records of delimited text end, and how many cells each has.

polars does not count the cells that it is not asked for, so an unquoted comma would shift a
row's columns unseen. This scan catches that, and tells where a block may be cut.
"""

from typing import NamedTuple

import numpy as np

from bayesdec_cli.model.arrays import Array

NEWLINE, QUOTE = ord("\n"), ord('"')


class Records(NamedTuple):
    """The complete records at the start of some bytes."""

    starts: Array
    ends: Array  # just past each line ending
    widths: Array
    newlines: Array  # every line ending, those inside quotes too
    stray_quotes: Array  # as in 5" disk: they are text, and quote nothing
    torn: Array  # quotes that span lines and then close in mid-cell, so have swallowed rows


def scan(data: bytes, delimiter: str) -> Records:
    text = np.frombuffer(data, dtype=np.uint8)
    newlines = ends = np.flatnonzero(text == NEWLINE)
    delimiters, stray, torn = _bits(text == ord(delimiter)), ends[:0], ends[:0]
    if b'"' in data:
        is_quote = text == QUOTE
        stray = _stray_quotes(text, np.flatnonzero(is_quote), ord(delimiter))
        is_quote[stray] = False
        quotes = _bits(is_quote)
        delimiters &= ~_inside(quotes)
        ends = newlines[_count_before(quotes, newlines) & 1 == 0]
        if len(ends) and ends[-1] > newlines[len(ends) - 1]:
            opens, closes = (marks := np.flatnonzero(is_quote[: ends[-1]]))[::2], marks[1::2]
            spanning = np.searchsorted(newlines, opens) < np.searchsorted(newlines, closes)
            torn = closes[spanning & ~np.isin(text[closes + 1], list(f'{delimiter}"\r\n'.encode()))]
    starts = np.concatenate([[0], ends + 1])
    widths = np.diff(_count_before(delimiters, ends), prepend=0) + 1
    return Records(starts[:-1], starts[1:], widths, newlines, stray, torn)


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
