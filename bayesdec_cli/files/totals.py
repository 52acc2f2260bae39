"""The Total or Mean that closes a spreadsheet's rows or columns, and is not one of them."""

import re

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.names import Names, fold
from bayesdec_cli.files.nodes import Matrix, Scalar

_SUM = r"(grand |sub-?)?totals?|totale|sum|summe|gesamt|somme|suma"
_MEAN = r"mean|average|avg|mittelwert|durchschnitt|moyenne|media|promedio"
_OTHER = r"median|min(imum)?|max(imum)?|sd|std|st\.? ?dev|standard deviation|variance|count"
_ROUNDING = 0.01  # of a sum, or of the range of what a mean is taken over
_FLOAT_ERROR = 1e-9
_FEWEST_TERMS = 2


def is_statistic(name: str) -> bool:
    return _says(name, f"{_SUM}|{_MEAN}|{_OTHER}")


def drop_totals(matrix: Matrix, states: Names | None) -> list[Scalar]:
    """Remove a matrix's closing sums and means, and give their names.

    An action may be called `total` or `average`, so the numbers must bear the name out.
    """
    values = matrix.values.copy()
    for index in matrix.texts:
        values[index] = np.nan
    height = _count_own(matrix.row_names, values, states)
    width = _count_own(matrix.column_names, values[:height].T, states)
    dropped = [*(matrix.row_names or [])[height:], *(matrix.column_names or [])[width:]]
    matrix.values = matrix.values[:height, :width]
    matrix.row_names = matrix.row_names and matrix.row_names[:height]
    matrix.column_names = matrix.column_names and matrix.column_names[:width]
    matrix.lines = None if matrix.lines is None else matrix.lines[:height]
    cells = matrix.texts.items()
    matrix.texts = {(i, j): cell for (i, j), cell in cells if i < height and j < width}
    return dropped


def _count_own(names: list[Scalar] | None, values: Array, states: Names | None) -> int:
    """How many rows come before those that only sum them up."""
    if not names:
        return len(values)
    first = len(names)
    while first > _FEWEST_TERMS and _says(names[first - 1].text, f"{_SUM}|{_MEAN}"):
        if states and states.find(names[first - 1].text) is not None:
            break
        first -= 1
    for count in range(first, len(names)):
        closing = zip(names[count:], values[count:], strict=True)
        if all(_sums_up(name.text, row, values[:count]) for name, row in closing):
            return count
    return len(names)


@np.errstate(all="ignore")  # a sum that overflows is just not known
def _sums_up(name: str, row: Array, rows: Array) -> bool:
    if _says(name, _SUM):
        expected, scale = rows.sum(axis=0), abs(rows.sum(axis=0))
    elif np.allclose(rows.sum(axis=0) + row, 1, rtol=_ROUNDING):
        return False  # probabilities that need this row, as those of good, poor and average do
    else:
        expected, scale = rows.mean(axis=0), np.ptp(rows, axis=0)
    known = np.isfinite(row - expected)
    tolerance = _ROUNDING * scale + _FLOAT_ERROR * abs(rows).max(axis=0)
    return bool(known.any() and (abs(row - expected) <= tolerance)[known].all())


def _says(name: str, words: str) -> bool:
    return bool(re.fullmatch(f"({words}) ?[:.]?", fold(name)))
