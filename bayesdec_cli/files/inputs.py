"""The numbers of a problem that can be varied, found by the names that `--set` takes."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Number
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.formula import Formula
from bayesdec_cli.core.names import fold, suggestion
from bayesdec_cli.core.problem import Input, Problem
from bayesdec_cli.files.formulas import parse_formula
from bayesdec_cli.files.nodes import Mapping, Node, Scalar, Sequence
from bayesdec_cli.files.settings import step_into
from bayesdec_cli.files.state_table import StateTable, is_rest
from bayesdec_cli.states.problem import LikelihoodTable, StatesProblem
from bayesdec_cli.states.read_likelihoods import is_yes_or_no

if TYPE_CHECKING:
    from bayesdec_cli.files.template import Binding

_DEFAULTS = {"cost": 0.0, "repeat": 1.0, "detection": 1.0, "step": 1.0}
_PROBABILITIES = ("sensitivity", "specificity", "detection", "p")
_NO_BEARING = ("name", "description", "unit", "encoding", "policies")
# These hold names, data, the points to choose among, or how to compute; `parameters` go by name.
_NO_INPUTS = (
    *(*_NO_BEARING, "parameters", "states", "actions", "observations", "rows"),
    *("draws", "weights", "estimate", "map"),
)
_NO_INPUTS_WITHIN = ("name", "detects", "draws", "weights", "grid", "samples", "seed")
_MOST_IN_BULK = 200  # numbers in a likelihood table or a list, each of which takes many solves

_TOO_MANY = "without --vary, {} inputs would be tried"
_IN_BULK = "the numbers of {} come in bulk, and are not tried one by one"
_EDGES = "the edges of 'within' and of terrain are not tried; --vary takes one, with its range"
_IN_FORMULAS = "numbers inside formulas are not tried; name them under 'parameters' to try them"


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
    """Every number that the answer depends on. The problem's notes own up to any that are not."""
    names = [
        name
        for name in problem.parameters.values
        if binding.sections_using(name).keys() - {"policies"}
    ]
    for key, node in binding.root.as_entries("a problem"):
        section = fold(key.text)
        if section not in _NO_INPUTS and (section != "terrain" or binding.root.get("budget")):
            names += _paths(binding, problem, section, node)
    if isinstance(problem, StatesProblem):
        names += [f"tests.{test.name}.cost" for test in problem.tests]  # also where it is left at 0
    names = list(dict.fromkeys(names))
    limits.refuse_above(limits.INPUTS, len(names), _TOO_MANY, binding.locate(problem.measure.word))
    return [find_input(binding, problem, name) for name in names]


def _paths(binding: "Binding", problem: Problem, path: str, node: Node) -> Iterator[str]:
    """The path of each number at or under a node."""
    table = binding.scope.tables.get(path)
    if table and not is_yes_or_no(node):
        yield from _cell_paths(problem, path, table)
    elif isinstance(node, Scalar):
        formula = _formula(node)
        if path.endswith((".values", ".covariance")) and _number(binding, node) is None:
            problem.notes.append(_IN_BULK.format(path))
        elif formula and not formula.names:
            yield path
        elif formula and path.startswith(f"{problem.measure.word}."):
            if _number(binding, node) is not None:
                yield path
            elif any(isinstance(step, Number) for step in formula.steps):
                problem.notes.append(_IN_FORMULAS)
    elif isinstance(node, Mapping):
        are_names = path in ("loss", "utility", "tests", "unknowns", "likelihood") and not table
        for key, child in node.entries:
            name = key.text if are_names else fold(key.text)
            if not are_names and name in ("x", "y"):
                problem.notes.append(_EDGES)
            elif are_names or name not in _NO_INPUTS_WITHIN:
                yield from _paths(binding, problem, f"{path}.{name}", child)
    elif isinstance(node, Sequence) and len(node.items) <= _MOST_IN_BULK:
        for index, item in enumerate(node.items):
            label = item.get("name")
            name = label.text if isinstance(label, Scalar) else str(index)
            found = step_into(node, name)
            yield from _paths(
                binding, problem, f"{path}.{name if found and found[0] == index else index}", item
            )
    else:
        problem.notes.append(_IN_BULK.format(path))


def _cell_paths(problem: Problem, path: str, table: StateTable) -> Iterator[str]:
    size, is_likelihood = table.values.size, path.endswith("likelihood")
    if is_likelihood and size > _MOST_IN_BULK:
        problem.notes.append(_IN_BULK.format(path))
        return
    limits.refuse_above(limits.INPUTS, size, _TOO_MANY, table.node.location)
    if table.probabilities and len(table.rows) == 1:  # A certainty has nowhere to go.
        return
    for row, column in np.ndindex(table.values.shape):
        if not (is_likelihood and is_rest(table.cell(row, column))):
            cell = table.rows[row], table.columns[column]
            yield ".".join(filter(None, (path, *(cell[::-1] if table.transposed else cell))))


def _formula(node: Node) -> Formula | None:
    try:
        return parse_formula(node.text) if isinstance(node, Scalar) else None
    except BayesdecError:
        return None


def _number(binding: "Binding", node: Node) -> float | None:
    values, formula = binding.scope.parameters.values, _formula(node)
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
