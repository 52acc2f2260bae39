"""Probabilities sum to 1: `rest`, rounding, and what absorbs a change made by `--set`."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal
from itertools import groupby
from typing import Any

import numpy as np

from bayesdec_cli.core.arrays import Array, Number
from bayesdec_cli.core.names import Names
from bayesdec_cli.files.nodes import Node, read_each
from bayesdec_cli.files.scope import Scope
from bayesdec_cli.files.settings import Revised, Setting
from bayesdec_cli.files.state_table import StateTable, is_rest, row_cells

SUM_SLACK = 1e-6  # a sum this near to 1 is rescaled without a word
_ROUNDING = 1e-3  # and one this near, with a note, if rounding explains it
_FEW_DIGITS = 0.02  # and one this near is refused with advice to give more digits
_PERCENT_ROUNDING = 0.5  # a sum this near to 100 is likely of percentages
_FLOAT_ERROR = 1e-14
_FLOAT_DIGITS = 15


def read_probabilities(node: Node, scope: Scope, names: Names, what: str) -> StateTable:
    """One probability for each name, from a list or a mapping, not yet completed."""
    cells = row_cells(node, names, what)
    values = np.array(read_each(cells, scope.probability_cell))
    return one_column(node, names, values, np.array(cells))


def one_column(node: Node, names: Names, values: Array, cells: Array | None = None) -> StateTable:
    values, cells = values.reshape(-1, 1), None if cells is None else cells.reshape(-1, 1)
    return StateTable(node, names, Names("column", [""]), values, cells, probabilities=True)


def complete(
    table: StateTable,
    scope: Scope,
    what: str,
    settings: Iterable[Setting] = (),
    *,
    can_grow: bool = False,
) -> Array:
    """Fill in `rest`, check the sums, apply settings, and return columns that sum to 1.

    `what` names a column in messages, and may have a {} for its state.
    """
    if scope.layout_only:
        return table.values
    settings = sorted([*_take_back(table, scope), *settings], key=lambda setting: setting.round)
    if scope.parameters.values:
        table.keep_as_typed()
    _check_range(table)
    if table.cells is not None:
        read_each(range(len(table.columns)), lambda column: _fill_rest(table, column, scope, what))
    _rescale(table, scope, what)
    for _, together in groupby(settings, key=lambda setting: setting.round):
        changed: dict[int, list[int]] = {}
        table.rounds.append({})
        for setting in together:
            for row, column in table.apply(setting, scope.probability_cell, can_grow=can_grow):
                changed.setdefault(column, []).append(row)
                table.rounds[-1][row, column] = table.cell(row, column)
        _check_range(table)
        for column, rows in changed.items():
            _absorb(table, column, rows, scope, what)
        _rescale(table, scope, what)
    return table.values


def _take_back(table: StateTable, scope: Scope) -> list[Setting]:
    """Put revised cells back as they were, and return the settings that revise them again."""
    if table.cells is None:
        return []
    settings: list[Setting] = []
    for (row, column), cell in np.ndenumerate(table.cells):
        while isinstance(cell, Revised):
            settings.append(Setting(table.path(row, column), cell, cell.round))
            cell = table.cells[row, column] = cell.before
            table.values[row, column] = scope.probability_cell(cell)
    return settings[::-1]


def _check_range(table: StateTable) -> None:
    # An entry above 1 shows in its column's sum, which saves a pass over a large table.
    if table.values.min() < 0:
        row, column = np.argwhere(table.values < 0)[0]
        cell, value = table.describe(row, column), float(table.values[row, column])
        message = f"the probability of {cell} must be from 0 to 1, not {value:.12g}"
        raise table.error(row, column, message)


def _fill_rest(table: StateTable, column: int, scope: Scope, what: str) -> bool:
    """Returns whether the column has a `rest`."""
    assert table.cells is not None
    rests = [row for row, cell in enumerate(table.cells[:, column]) if is_rest(cell)]
    if not rests:
        return False
    name = what.format(table.columns[column])
    if len(rests) > 1:
        raise table.error(rests[1], column, f"only one of {name} can be 'rest'")
    # From the text, so that the rest of 0.1, 0.2 and 0.7 is exactly 0.
    taken = sum(
        scope.value(cell, "a probability") if (cell := table.cell(row, column)) else value
        for row, value in enumerate(table.values[:, column])
        if row != rests[0]
    )
    if taken > 1 + SUM_SLACK:
        message = f"{name} already sum to {float(taken):.12g}, which leaves no 'rest'"
        raise table.error(rests[0], column, message)
    table.values[rests[0], column] = scope.convert(max(1 - taken, 0))
    return True


def _absorb(table: StateTable, column: int, rows: list[int], scope: Scope, what: str) -> None:
    """Make room for the rows that were set: in `rest`, or else in the others, in proportion."""
    assert table.cells is not None
    values, cells = table.values[:, column], table.cells[:, column]
    if _fill_rest(table, column, scope, what):
        return
    others = np.setdiff1d(np.arange(len(values)), rows)
    room = max(1 - values[list(set(rows))].sum(), scope.convert(0))
    held = values[others].sum()
    if len(others) == 1:
        values[others] = room
    elif held > 0:
        values[others] *= room / held
    cells[others] = None


def making_room(values: Array, cells: Iterable[Any], changes: dict[int, float]) -> Array | None:
    """What settings make of probabilities that are complete; None if they leave no room."""
    rows, values = list(changes), values.copy()
    others = [(row, cell) for row, cell in enumerate(cells) if row not in changes]
    giving = [row for row, cell in others if is_rest(cell)] or [row for row, _ in others]
    held, values[giving] = values[giving], 0
    values[rows] = list(changes.values())
    room = 1 - math.fsum(values)
    if len(giving) == 1 or held.any():
        values[giving] = max(room, 0) * (held / held.sum() if held.any() else 1)
    total = values.sum()
    return values / total if values.min() >= 0 and abs(total - 1) <= SUM_SLACK else None


def _rescale(table: StateTable, scope: Scope, what: str) -> None:
    with np.errstate(over="ignore"):
        sums = np.ones(len(table.rows), dtype=table.values.dtype) @ table.values
    astray = np.flatnonzero(abs(sums - 1) > SUM_SLACK + _FLOAT_ERROR).tolist()
    read_each(astray, lambda column: _excuse_rounding(table, column, sums[column], scope, what))
    if (abs(sums - 1) > (0 if scope.exact else _FLOAT_ERROR)).any():
        table.values = table.values / sums


def _excuse_rounding(
    table: StateTable, column: int, total: Number, scope: Scope, what: str
) -> None:
    values = table.values[:, column]
    cells = [table.cell(row, column) for row in range(len(values))]
    typed = [cell.text if cell else f"{float(values[row]):.15g}" for row, cell in enumerate(cells)]
    said = f"{what.format(table.columns[column])} sum to {float(total):.10g}"
    gap = abs(float(total) - 1) - _FLOAT_ERROR
    if gap <= _ROUNDING and gap <= len(typed) * rounding(typed):
        scope.note(table.node, f"{said}; taken as rounding, and rescaled")
        return
    message = f"{said}, not 1"
    if 1 < len(typed) <= 8:
        message += f" ({' + '.join(typed)})"
    are_counts = table.values.max() > 1 and not (table.values % 1).any()
    if abs(float(total) - 100) < _PERCENT_ROUNDING:
        message += "; if these are percentages, write each with %"
    elif are_counts and total:
        message += _as_counts(table, typed, total)
    elif len(table.columns) > 1 and (abs(table.values.sum(axis=1) - 1) <= _ROUNDING).all():
        message += _summed_across(table)
    elif gap < _FEW_DIGITS:
        message += "; give more digits, a fraction such as 1/3, or 'rest' for one of them"
    # The fault is likelier to be in what was just set than in the file.
    row = next((row for row, cell in enumerate(cells) if cell and cell.place[1] is None), 0)
    raise table.error(row, column, message)


def _summed_across(table: StateTable) -> str:
    """Posteriors sum to 1 over the states, and so do likelihoods that were typed transposed.

    Transposing posteriors would give a valid table and a wrong answer, so both are explained.
    """
    seen = table.rows.noun
    first = ", ".join(f"{float(p):.6g}" for p in table.values[0, :8])
    hint = (
        f"; they sum to 1 for each {seen} instead, as posteriors do. If they are "
        f"p(state | {seen}), give them as 'results', each with its own probability: "
        f"results: {{{table.rows[0]}: {{p: ..., posterior: [{first}]}}, ...}}"
    )
    if len(table.rows) == len(table.columns):
        hint += f". Only if they are p({seen} | state) does the table need to be transposed"
    return hint


def _as_counts(table: StateTable, typed: list[str], total: Number) -> str:
    share = f"{typed[0]}/{float(total):.12g}"
    hint = f"; if these are counts, write each as a share of their total, as in {share}"
    if len(table.columns) > 1 and len(table.rows) == 2:
        # Which row is the positive one, and which state the ill one, is for the user to say.
        counts = "{tp: ..., fn: ..., fp: ..., tn: ...}"
        hint += f". A 2 x 2 table may go in as it is: {{detects: STATE, counts: {counts}}}"
    return hint


def rounding(typed: Iterable[str]) -> float:
    """How far rounding may have moved each of some numbers: half a unit of their last place."""
    return 0.5 * 10.0 ** -max(map(_decimals, typed))


def _decimals(text: str) -> int:
    """The decimal places of a number as typed. A formula is not rounded, so it has many."""
    plain = re.fullmatch(r"\s*((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?)\s*(%?)\s*", text)
    if not plain:
        return _FLOAT_DIGITS
    return max(0, -int(Decimal(plain[1]).as_tuple().exponent) + 2 * len(plain[2]))
