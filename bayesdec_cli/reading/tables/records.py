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


def scan(data: bytes, delimiter: str) -> Records:
    text = np.frombuffer(data, dtype=np.uint8)
    wanted = (text == NEWLINE) | (text == ord(delimiter))
    if quoted := b'"' in data:
        wanted |= text == QUOTE
    marks = np.flatnonzero(wanted)
    kinds = text[marks]
    last = np.flatnonzero(kinds == NEWLINE)
    newlines = ends = marks[last]
    stray = marks[:0]
    if quoted:
        is_quote = kinds == QUOTE
        stray = _stray_quotes(text, marks[is_quote], ord(delimiter))
        toggles = is_quote & ~np.isin(marks, stray) if len(stray) else is_quote
        outside = ~(np.logical_xor.accumulate(toggles) | is_quote)
        last = np.flatnonzero(kinds[outside] == NEWLINE)
        ends = marks[outside][last]
    starts = np.concatenate([[0], ends + 1])
    return Records(starts[:-1], starts[1:], np.diff(last, prepend=-1), newlines, stray)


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
