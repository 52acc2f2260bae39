"""The `loss` or `utility` of a states problem."""

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import as_numbers
from bayesdec_cli.core.formula import Formula
from bayesdec_cli.core.names import Names
from bayesdec_cli.files.formulas import parse_formula
from bayesdec_cli.files.layout import check_size, layout_of, read_state_table
from bayesdec_cli.files.matrix_files import resolve
from bayesdec_cli.files.nodes import Node, Scalar
from bayesdec_cli.files.scope import Scope
from bayesdec_cli.files.state_table import StateTable
from bayesdec_cli.states.problem import LossTable


def read_loss(
    key: str, node: Node, rows: Node | None, scope: Scope, states: Names, actions: Names | None
) -> LossTable:
    """`key` is `loss` or `utility`, and `rows` is the file's word on which way round it is."""
    node = resolve(node, scope, states)
    if isinstance(node, Scalar):
        table = _zero_one(key, node, scope, states, actions)
    else:
        transposed = rows.choice("kind of row", ("actions", "states")) == "states" if rows else None
        table = read_state_table(
            node, scope, states, "action", actions, probabilities=False, transposed=transposed
        )
    settings = scope.cell_settings.get(key, [])
    for setting in settings:
        table.apply(setting, scope.payoff_cell, can_grow=actions is None)
    # A cell that is being varied goes by action and then state, so it leaves no doubt.
    if rows is None and not isinstance(node, Scalar) and not any(each.round for each in settings):
        _refuse_if_ambiguous(key, table, states)
    scope.tables[key] = table
    values = -table.values if key == "utility" else table.values
    if not scope.exact and abs(values).max() > limits.LOSS:
        raise node.error(
            f"a {key} beyond {limits.LOSS:g} is too large to average; use a larger unit"
        )
    return LossTable(table.rows, values, _formulas(table) if scope.parameters.values else {})


def _zero_one(
    key: str, node: Scalar, scope: Scope, states: Names, actions: Names | None
) -> StateTable:
    if key == "utility" or not (node.says("zero-one") or node.says("l0")):
        other = "" if key == "utility" else ", or zero-one"
        raise node.error(f"the {key} must be a table or the name of a file{other}; not {node.kind}")
    if actions and not states.are(actions):
        raise node.error("zero-one has one action for each state, named after it; remove 'actions'")
    check_size(node, len(states) ** 2, scope)
    actions = actions or Names("action", states, states.descriptions)
    wrong = 1 - np.eye(len(states), dtype=np.int8)[[states.index(name) for name in actions]]
    return StateTable(node, actions, states, as_numbers(wrong, exact=scope.exact))


def _refuse_if_ambiguous(key: str, table: StateTable, states: Names) -> None:
    """Where the actions are named after the states, both ways round are common."""
    layout = layout_of(table.node, key)
    if not states.are(table.rows) or table.transposed or (layout.top and not layout.side):
        return
    square = table.values[[table.rows.index(state) for state in states]]
    if len(unequal := np.argwhere(square != square.T)):
        first, second = unequal[0]
        a, b, value = states[first], states[second], float(square[first, second])
        raise table.node.error(
            "the actions have the states' names, so this table reads two ways. Add 'rows: actions' "
            f"if {value:g} is the {key} of choosing {a} when the truth is {b}, or 'rows: states' "
            f"if it is the {key} of choosing {b} when the truth is {a}"
        )


def _formulas(table: StateTable) -> dict[tuple[int, int], Formula]:
    if table.cells is None:
        return {}
    cells = ((index, cell) for index, cell in np.ndenumerate(table.cells) if cell)
    parsed = (((row, column), parse_formula(cell.text)) for (row, column), cell in cells)
    return {index: formula for index, formula in parsed if formula.names}
