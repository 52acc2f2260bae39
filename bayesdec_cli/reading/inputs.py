"""The numbers of a problem that can be varied, found by the names that `--set` takes."""

import math
from typing import TYPE_CHECKING

from bayesdec_cli import limits
from bayesdec_cli.errors import BayesdecError
from bayesdec_cli.model.problem import Input, Problem
from bayesdec_cli.model.states import LikelihoodTable, StatesProblem
from bayesdec_cli.names import fold, suggestion
from bayesdec_cli.reading.formulas import parse_formula
from bayesdec_cli.reading.likelihoods import is_yes_or_no
from bayesdec_cli.reading.nodes import Mapping, Node, Scalar
from bayesdec_cli.reading.settings import step_into
from bayesdec_cli.reading.state_table import StateTable

if TYPE_CHECKING:
    from bayesdec_cli.reading.template import Binding

_DEFAULTS = {"cost": 0.0, "repeat": 1.0, "detection": 1.0, "step": 1.0}
_PROBABILITIES = ("sensitivity", "specificity", "detection", "p")
_NO_BEARING = ("name", "description", "unit", "policies")


def find_input(binding: "Binding", problem: Problem, name: str) -> Input:
    binding.refuse_if_idle(name, binding.locate(), ignoring="policies")
    if parameter := binding.parameter_at(name):
        return _parameter(binding, problem, name, parameter)
    node, keys, rest = binding.root, list[str](), name
    while rest:
        table = binding.scope.tables.get(".".join(keys))
        if table and not (is_yes_or_no(node) and fold(rest) in _PROBABILITIES):
            return _cell(problem, name, table, rest, keys)
        if not (found := step_into(node, rest)):
            break
        _, key, node, rest = found
        keys.append(key if keys and fold(key) != "likelihood" else fold(key))
    last = fold(rest or keys[-1])
    if rest and last not in _DEFAULTS:
        hint = suggestion(rest.partition(".")[0], node.keys) if isinstance(node, Mapping) else ""
        raise node.error(f"there is no '{rest}' under {'.'.join(keys) or 'the problem'}{hint}")
    value = _DEFAULTS[last] if rest else _number(binding, node)
    if value is None or keys[0] in _NO_BEARING:
        raise node.error(
            f"'{name}' is not one number that the answer depends on, so it cannot be varied"
        )
    is_action = len(keys) == 2 and not rest and keys[0] in ("loss", "utility")
    if last in _PROBABILITIES and not is_action:
        return Input(name, value, 0, 1, _once(problem, keys))
    if keys[0] == "tests":
        return Input(name, value, 0, math.inf, last == "cost")
    return Input(name, value, -math.inf, math.inf, is_action)


def list_inputs(binding: "Binding", problem: Problem) -> list[Input]:
    tables = binding.scope.tables
    names = [
        name
        for name in problem.parameters.values
        if binding.sections_using(name).keys() - {"policies"}
    ]
    key, loss = problem.loss_key, binding.root.get(problem.loss_key)
    if isinstance(problem, StatesProblem):
        what = "without --vary, {} inputs would be tried"
        limits.refuse_above(
            limits.INPUTS, problem.loss.size + len(problem.states), what, binding.locate(key)
        )
        names += [f"prior.{state}" for state in problem.states if len(problem.states) > 1]
        cells = ((action, state) for action in problem.actions for state in problem.states)
        names += [
            ".".join((key, *(cell[::-1] if tables[key].transposed else cell))) for cell in cells
        ]
        names += [f"tests.{test.name}.cost" for test in problem.tests]
    elif isinstance(loss, Mapping):
        names += [
            f"{key}.{action.text}"
            for action, cell in loss.entries
            if _number(binding, cell) is not None
        ]
    return [find_input(binding, problem, name) for name in names]


def _number(binding: "Binding", node: Node) -> float | None:
    values = binding.scope.parameters.values
    try:
        formula = parse_formula(node.text) if isinstance(node, Scalar) else None
    except BayesdecError:
        return None
    return float(formula.value(values)) if formula and values.keys() >= {*formula.names} else None


def _cell(problem: Problem, name: str, table: StateTable, path: str, keys: list[str]) -> Input:
    if not (found := table.find(path)):
        raise table.node.error(f"cannot vary {name}: {table.unknown_cell(path)}")
    value = float(table.values[found])
    if table.probabilities:
        return Input(name, value, 0, 1, _once(problem, keys))
    return Input(name, value, -math.inf, math.inf, True)


def _once(problem: Problem, keys: list[str]) -> bool:
    """Whether a probability can come into play only once, which makes the risk linear in it."""
    if not isinstance(problem, StatesProblem):
        return False
    return keys[0] != "tests" or problem.tests[problem.test_names.index(keys[1])].repeat == 1


def _parameter(binding: "Binding", problem: Problem, name: str, parameter: str) -> Input:
    value = float(problem.parameters.values[parameter])
    degrees = {
        key: each for key, each in binding.sections_using(parameter).items() if key != "policies"
    }
    beliefs = degrees.keys() - {"loss", "cost"}
    has_table = isinstance(problem, StatesProblem) and isinstance(
        problem.likelihood, LikelihoodTable
    )
    # Entries that make room for a setting are rescaled, which bends a straight line.
    rescaled = beliefs and binding.scope.cell_settings.keys() - {"loss", "utility"}
    payoff = max(degrees.get("loss", 0), degrees.get("cost", 0))
    linear = (
        beliefs <= ({"prior", "likelihood"} if has_table else {"prior"})
        and not rescaled
        and payoff + sum(degrees[each] for each in beliefs) <= 1
    )
    if (
        beliefs
        and 0 <= value <= 1
        and not _allows(binding, name, 1.001)
        and _allows(binding, name, value * 0.999 + 1e-9)
    ):
        return Input(name, value, 0, 1, linear)
    return Input(name, value, -math.inf, math.inf, linear)


def _allows(binding: "Binding", name: str, value: float) -> bool:
    try:
        binding.vary(name, value)
    except BayesdecError:
        return False
    return True
