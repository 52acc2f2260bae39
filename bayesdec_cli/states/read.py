"""A states problem, from its sections."""

import re
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array, as_numbers
from bayesdec_cli.core.errors import Faults
from bayesdec_cli.core.formula import Formula
from bayesdec_cli.core.names import Names, listing
from bayesdec_cli.core.problem import Common
from bayesdec_cli.core.record import SIGNS
from bayesdec_cli.files.formulas import is_distribution_call, parse_formula
from bayesdec_cli.files.layout import (
    check_size,
    layout_of,
    matrix_cells,
    order_of,
    read_state_table,
    texts,
)
from bayesdec_cli.files.matrix_files import resolve
from bayesdec_cli.files.nodes import Mapping, Matrix, Node, Scalar
from bayesdec_cli.files.probabilities import complete, one_column, read_probabilities
from bayesdec_cli.files.scope import Scope
from bayesdec_cli.files.state_table import StateTable
from bayesdec_cli.states.problem import (
    Likelihood,
    LossTable,
    NoPriorProblem,
    Policy,
    StatesProblem,
    Test,
)
from bayesdec_cli.states.read_likelihoods import (
    is_densities,
    read_likelihood,
    read_tests,
)
from bayesdec_cli.states.read_policies import read_policy
from bayesdec_cli.states.read_yes_or_no import is_yes_or_no

if TYPE_CHECKING:
    from bayesdec_cli.states.read_results import StatedPrior

_TYPED_ROUNDING = 0.02  # how far from 1 a row such as 0.33, 0.33, 0.33 may sum


def read_states_problem(
    fields: dict[str, Node], scope: Scope, states: Names, common: Common
) -> StatesProblem:
    given = [key for key in ("likelihood", "results", "tests") if key in fields]
    if len(given) > 1:
        first, second, *_ = given
        raise fields[second].error(f"'{second}' stands in place of '{first}'; keep one of them")
    if "prior" not in fields and not given:
        _refuse_prior_as_descriptions(fields.get("states"))
    if "observations" in fields and "likelihood" not in fields:
        raise fields["observations"].error("'observations' names the rows of a 'likelihood'")
    loss_key = common["measure"].word
    likelihood: Likelihood | None = None
    prior, loss = None, None
    implied: list[StatedPrior] = []
    tests: tuple[Test, ...] = ()
    with Faults() as faults:
        with faults.step():
            scope.section = "prior"
            if "prior" in fields:
                prior = _read_prior(fields["prior"], scope, states)
        with faults.step():
            if node := fields.get("likelihood"):
                scope.section = "likelihood"
                observations = read_names(fields.get("observations"), scope, "observation")
                same = node, states.names, observations and observations.names
                likelihood = scope.reusing(
                    same, partial(read_likelihood, node, scope, states, observations)
                )
            if "results" in fields:
                from bayesdec_cli.states.read_results import read_results

                likelihood, stated = read_results(fields["results"], scope, states, "results")
                implied.append(stated)
            if "tests" in fields:
                tests = read_tests(fields["tests"], scope, states, implied)
        with faults.step():
            scope.section = "loss"
            actions = read_names(fields.get("actions"), scope, "action")
            if loss_key in fields:
                rows = fields.get("rows")
                loss = _read_loss(loss_key, fields[loss_key], rows, scope, states, actions)
    policies: dict[str, Policy] = {}
    if implied:
        from bayesdec_cli.states.read_results import agreed_prior

        prior = agreed_prior(implied, scope, states)
    problem = (NoPriorProblem if prior is None else StatesProblem)(
        **common,
        states=states,
        prior=_uniform(scope, states) if prior is None else prior,
        likelihood=likelihood,
        tests=tests,
        loss_table=loss,
        policies=policies,
    )
    scope.section = "policies"
    entries = fields["policies"].as_entries("'policies'") if "policies" in fields else []
    with Faults() as faults:
        for key, policy in entries:
            with faults.step():
                policies[key.text] = read_policy(key, policy, scope, problem)
    return problem


def _refuse_prior_as_descriptions(states: Node | None) -> None:
    """Otherwise `states: {oil: 0.25, dry: 0.75}` would be solved as if it had no probabilities."""
    if isinstance(states, Mapping) and all(
        re.fullmatch(r"0?\.\d+|[\d.]+ ?%|\d+ ?/ ?\d+|0|1|rest", cell.as_text("a description"))
        for _, cell in states.entries
    ):
        raise states.error("these look like probabilities, so call them 'prior', not 'states'")


def _uniform(scope: Scope, states: Names) -> Array:
    return np.full(len(states), scope.convert(1) / len(states))


def _read_prior(node: Node, scope: Scope, states: Names) -> Array:
    node = resolve(node, scope, states)
    if isinstance(node, Mapping) and not node.entries and "prior" in scope.cell_settings:
        raise node.error("the file has no prior to change; give all of one: --set 'prior=[...]'")
    if node.says("uniform"):
        table = one_column(node, states, _uniform(scope, states))
    elif isinstance(node, Scalar):
        raise node.error(
            f"the prior must be a list, a mapping by state, a file or 'uniform', not {node.kind}"
        )
    elif isinstance(node, Matrix):
        if node.values.ndim > 1 and 1 not in node.values.shape:
            raise node.error("a prior needs one row or one column of probabilities")
        across = node.values.ndim == 1 or node.values.shape[1] > 1
        named = node.column_names if across else node.row_names
        order = order_of(node, named, node.values.size, states, "value")
        rows, columns = ([0], order) if across else (order, [0])
        values, cells, _ = matrix_cells(node, scope, rows, columns, probability=True)
        table = one_column(node, states, values, cells)
    else:
        table = read_probabilities(node, scope, states, "the prior")
    scope.tables["prior"] = table
    settings = scope.cell_settings.get("prior", ())
    return complete(table, scope, "the prior probabilities", settings)[:, 0]


def read_names(node: Node | None, scope: Scope, noun: str) -> Names | None:
    """A list of names, names with descriptions, or a count."""
    if node is None:
        return None
    what = f"'{noun}s'"
    if isinstance(node, Scalar):
        if re.search(r"[^\W\d]", node.text) and node.text not in scope.parameters.values:
            raise node.error(f"{what} must be a count, or a list in brackets: [{node.text[:60]}]")
        count = scope.whole(node, what, least=1)
        with node.blamed():
            limits.refuse_above(limits.NAMES, count, f"there are {{}} {noun}s")
        return Names.numbered(noun, count)
    if isinstance(node, Mapping):
        if noun == "action" and not all(isinstance(row, Scalar) for _, row in node.entries):
            raise node.error("call this table 'payoff' or 'loss', not 'actions'")
        described = {key.text: text.as_text("a description") for key, text in node.as_entries(what)}
        return Names(noun, described, described)
    names: dict[str, None] = {}
    for item in node.as_list(what):
        name = item.as_text(f"the name of each {noun}")
        if name in names or not name.strip():
            raise item.error(f"'{name}' is given twice" if name in names else "this name is empty")
        names[name] = None
    return Names(noun, names)


def find_states(root: Node, scope: Scope) -> Names:
    """The states: as declared, else as the prior names them, else as the tables do."""
    if (given := root.get("prior")) and _is_distribution(given):
        raise given.error(
            "this 'prior' is over named states; a distribution is for a number, as in "
            "unknowns: {rate: {prior: {beta: {alpha: 2, beta: 3}}}}"
        )
    if declared := read_names(root.get("states"), scope, "state"):
        return declared
    # A posterior names the states as well as a prior does.
    results = (
        row for each in results_in(root) if isinstance(each, Mapping) for _, row in each.entries
    )
    beliefs = filter(None, (root.get("prior"), *(row.get("posterior") for row in results)))
    prior = resolve(next(beliefs, root), scope)
    named, count = ([], None) if prior is root else _prior_names(prior)
    if named:
        return Names("state", named)
    orders, width = _column_orders(root, scope)
    numbered = Names.numbered("state", count or width or 0)
    has_evidence = root.get("likelihood") or root.get("tests")
    if prior is root and not orders and (has_evidence or not numbered):
        raise root.error(
            "a problem needs a 'prior', as in prior: {ill: 1%, well: rest}, or at least 'states: "
            "[...]'; a belief about a number goes under 'unknowns' or 'draws'"
        )
    if not orders or numbered.are(orders[0]):
        if not numbered:
            raise prior.error("nothing here names the states; add 'states: [...]'")
        return numbered
    states = Names("state", orders[0])
    for order in orders:
        positions = [states.find(name) for name in order]
        if count and states.are(order) and positions != list(range(len(states))):
            raise prior.error(
                f"this list could be in the order {listing(states)}, or {listing(order)}; "
                "name the states in the prior, or add 'states: [...]'"
            )
    return states


def _is_distribution(prior: Node) -> bool:
    if isinstance(prior, Mapping):
        return len(prior.entries) == 1 and isinstance(prior.entries[0][1], Mapping)
    return isinstance(prior, Scalar) and is_distribution_call(prior.text) and prior.text[-1] == ")"


def _prior_names(prior: Node) -> tuple[list[str], int | None]:
    if isinstance(prior, Mapping):
        return [key.text for key, _ in prior.as_entries("'prior'")], None
    if isinstance(prior, Matrix):
        across = prior.values.shape[-1] > 1
        return texts(prior.column_names if across else prior.row_names), prior.values.size
    return [], None if isinstance(prior, Scalar) else len(prior.as_list("'prior'"))


def results_in(root: Node) -> list[Node]:
    """Every section of `results`: the problem's own, or those of its tests."""
    return [results for holder in _with_tests(root) if (results := holder.get("results"))]


def _with_tests(root: Node) -> list[Node]:
    tests = root.get("tests")
    return [root, *(test for _, test in (tests.entries if isinstance(tests, Mapping) else []))]


def _column_orders(root: Node, scope: Scope) -> tuple[list[list[str]], int | None]:
    """Every order in which the tables name the states, and how many columns they have."""
    likelihoods = [holder.get("likelihood") for holder in _with_tests(root)]
    payoffs, rows = next(filter(None, map(root.get, SIGNS)), None), root.get("rows")
    orders, width = [], None
    for node in filter(None, (*likelihoods, payoffs)):
        table = resolve(node, scope)
        if isinstance(table, Scalar) or is_yes_or_no(table):
            continue
        layout = layout_of(table, "this table")
        rows_are_states = node is payoffs and rows and rows.says("states")
        numbered = Names.numbered("state", layout.height).are(texts(layout.side))
        if is_densities(table) or rows_are_states or numbered:
            orders.append(texts(layout.side))
            continue
        orders += [row.keys for row in layout.rows if isinstance(row, Mapping)]
        orders.append(texts(layout.top))
        width = width or layout.width
    return [order for order in orders if order], width


def _read_loss(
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
    _refuse_stray_rows(key, table)
    scope.tables[key] = table
    values = -table.values if SIGNS[key] < 0 else table.values
    if not scope.exact and abs(values).max() > limits.LOSS:
        raise node.error(
            f"a {key} beyond {limits.LOSS:g} is too large to average; use a larger unit"
        )
    return LossTable(table.rows, values, _formulas(table) if scope.parameters.values else {})


def _zero_one(
    key: str, node: Scalar, scope: Scope, states: Names, actions: Names | None
) -> StateTable:
    if SIGNS[key] < 0 or not (node.says("zero-one") or node.says("l0")):
        other = "" if SIGNS[key] < 0 else ", or zero-one"
        raise node.error(
            f"the {key} must be a table or the name of a file{other}; not {node.kind}. A table "
            f"has a row for each action, with a value for each state ({listing(states)})"
        )
    if actions and not states.are(actions):
        raise node.error("zero-one has one action for each state, named after it; remove 'actions'")
    check_size(node, len(states) ** 2, scope)
    actions = actions or Names("action", states, states.descriptions)
    wrong = 1 - np.eye(len(states), dtype=np.int8)[[states.index(name) for name in actions]]
    return StateTable(node, actions, states, as_numbers(wrong, exact=scope.exact))


def _refuse_stray_rows(key: str, table: StateTable) -> None:
    """Books print the probabilities as the last row, which must not be taken for an action."""
    for name in ("probability", "probabilities", "prior"):
        if (row := table.rows.find(name)) is not None:
            values = table.values[row]
            if values.min() >= 0 and abs(values.sum() - 1) <= _TYPED_ROUNDING:
                mend = "give it as the problem's 'prior'"
                raise table.error(row, 0, f"'{name}' is not an action; {mend}, outside the {key}")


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
    cells = () if table.cells is None else np.ndenumerate(table.cells)
    parsed = (((row, column), parse_formula(cell.text)) for (row, column), cell in cells if cell)
    return {index: formula for index, formula in parsed if formula.names}
