"""The numbers of a problem that can be varied, found by the names that `--set` takes."""

import math
from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Number
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.formula import Formula
from bayesdec_cli.core.names import fold, suggestion
from bayesdec_cli.core.problem import Input, Problem
from bayesdec_cli.core.record import SIGNS
from bayesdec_cli.files.formulas import parse_formula
from bayesdec_cli.files.nodes import Mapping, Node, Scalar, Sequence
from bayesdec_cli.files.scope import Scope
from bayesdec_cli.files.settings import is_listed_probability, step_into
from bayesdec_cli.files.state_table import StateTable, is_rest

_NO_BEARING = (
    *("name", "description", "unit", "encoding"),
    *("studies", "population", "policies", "ranges"),
)
_MOST_IN_BULK = 200  # numbers in a likelihood table or a list, each of which takes many solves
_NUDGE = 1e-3  # a parameter is moved by this share, to see whether the problem allows it
_ABOVE_ZERO = 1e-9

_TOO_MANY = "without --vary, {} inputs would be tried"
_IN_BULK = "the numbers of {} come in bulk, and are not tried one by one"
_EDGES = "the edges of 'within' and of terrain are not tried; --vary takes one, with its range"
_IN_FORMULAS = "numbers inside formulas are not tried; name them under 'parameters' to try them"


class Inputs:
    """Finds inputs by walking a file. A kind adds what its own keys mean in a subclass."""

    defaults: ClassVar[dict[str, float]] = {"cost": 0.0, "detection": 1.0, "step": 1.0}
    probability_keys: ClassVar[tuple[str, ...]] = ("detection", "p")
    # Sections whose keys are the user's names, not keywords.
    named_sections: ClassVar[tuple[str, ...]] = (*SIGNS, "unknowns", "derived")
    # These hold names, data, the points to choose among, or how to compute.
    skipped_sections: ClassVar[tuple[str, ...]] = ("actions", "draws", "weights", "estimate", "map")
    skipped_keys: ClassVar[tuple[str, ...]] = (
        *("name", "draws", "weights"),
        *("grid", "samples", "seed"),
    )

    def __init__(self, root: Node, scope: Scope, problem: Problem) -> None:
        self.root = root
        self.scope = scope
        self.problem = problem
        self.notes: list[str] = []
        self.cells: dict[str, Input] = {}  # met on the walk, so they need not be looked up again

    def implied_paths(self) -> list[str]:
        """Inputs that are tried even where the file leaves them at their defaults."""
        return []

    def is_in_cells(self, node: Node) -> bool:
        """Whether a table is written out, as against made from a few numbers."""
        return True

    def is_linear_probability(self, keys: list[str]) -> bool:
        """Whether the probability under `keys` comes into play once, so that risks are linear."""
        return False

    def linear_sections(self) -> set[str]:
        """The sections, beside the loss and costs, in whose numbers a risk is linear."""
        return {"prior"}

    def number(self, name: str, value: float, keys: list[str], key: str) -> Input:
        """The input at the path `keys`, whose last keyword is `key`."""
        is_payoff = len(keys) == 2 and keys[0] in SIGNS
        if (key in self.probability_keys or is_listed_probability(keys)) and not is_payoff:
            return Input(name, value, 0, 1, self.is_linear_probability(keys))
        return Input(name, value, -math.inf, math.inf, is_payoff)

    def at_path(self, name: str) -> Input:
        node, keys, rest = self.root, list[str](), name
        while rest:
            table = self.scope.tables.get(".".join(keys))
            if table and (self.is_in_cells(node) or not step_into(node, rest)):
                return self._cell(name, table, rest, keys)
            if not (found := step_into(node, rest)):
                break
            _, key, node, rest = found
            is_keyword = not keys or fold(key) == "likelihood"
            keys.append(fold(key) if is_keyword else key)
        if rest and fold(rest) not in self.defaults:
            known = node.keys if isinstance(node, Mapping) else []
            hint = suggestion(rest.partition(".")[0], known)
            raise node.error(f"there is no '{rest}' under {'.'.join(keys) or 'the problem'}{hint}")
        value = self.defaults[fold(rest)] if rest else self._value(node)
        if value is None or keys[0] in _NO_BEARING:
            raise node.error(
                f"'{name}' is not one number that the answer depends on, so it cannot be varied"
            )
        keys += [rest] if rest else []
        return self.number(name, value, keys, fold(keys[-1]))

    def parameter(self, name: str, parameter: str) -> Input:
        """`name` is as it was typed, and `parameter` as the file has it."""
        value = float(self.scope.parameters.values[parameter])
        degrees = self._degrees(parameter)
        beliefs = degrees.keys() - {"loss", "cost"}
        # Entries that make room for a setting are rescaled, which bends a straight line.
        rescaled = beliefs and self.scope.cell_settings.keys() - SIGNS.keys()
        payoff = max(degrees.get("loss", 0), degrees.get("cost", 0))
        degree = payoff + sum(degrees[section] for section in beliefs)
        linear = beliefs <= self.linear_sections() and not rescaled and degree <= 1
        is_probability = (
            beliefs
            and 0 <= value <= 1
            and not self._allows(name, 1 + _NUDGE)
            and self._allows(name, value * (1 - _NUDGE) + _ABOVE_ZERO)
        )
        low, high = (0, 1) if is_probability else (-math.inf, math.inf)
        return Input(name, value, low, high, linear)

    def names(self) -> list[str]:
        """Of every number that the answer depends on. `notes` then tells of any left out."""
        names = [name for name in self.scope.parameters.values if self._degrees(name)]
        skipped = {"parameters", *_NO_BEARING, *self.skipped_sections}
        if not self.root.get("budget"):
            skipped.add("terrain")
        for key, node in self.root.as_entries("a problem"):
            if fold(key.text) not in skipped:
                names += self._paths(fold(key.text), node)
        names = list(dict.fromkeys([*names, *self.implied_paths()]))
        where = self.problem.origin.locate(self.problem.measure.word)
        limits.refuse_above(limits.INPUTS, len(names), _TOO_MANY, where)
        return names

    def _paths(self, path: str, node: Node) -> Iterator[str]:
        """The path of each number at or under a node."""
        table = self.scope.tables.get(path)
        if table and self.is_in_cells(node):
            yield from self._cell_paths(path, table)
        elif isinstance(node, Scalar):
            if self._is_input(path, node):
                yield path
        elif isinstance(node, Mapping):
            has_parts = path.endswith((".dirichlet", ".multinomial")) and not node.get("file")
            for key, child in node.entries:
                if has_parts or (path in self.named_sections and not table):
                    yield from self._paths(f"{path}.{key.text}", child)
                elif key.says("x") or key.says("y"):
                    self.notes.append(_EDGES)
                elif fold(key.text) not in self.skipped_keys:
                    yield from self._paths(f"{path}.{fold(key.text)}", child)
        elif isinstance(node, Sequence) and len(node.items) <= _MOST_IN_BULK:
            for index, item in enumerate(node.items):
                yield from self._paths(f"{path}.{_item_name(node, index)}", item)
        else:
            self.notes.append(_IN_BULK.format(path))

    def _is_input(self, path: str, node: Scalar) -> bool:
        formula, has_value = _formula(node), self._value(node) is not None
        if path.endswith((".values", ".covariance")) and not has_value:  # it names a file
            self.notes.append(_IN_BULK.format(path))
            return False
        if formula is None:
            return False
        is_payoff = path.startswith(f"{self.problem.measure.word}.")
        if is_payoff and not has_value and any(isinstance(step, Number) for step in formula.steps):
            self.notes.append(_IN_FORMULAS)
        return has_value and (is_payoff or not formula.names)

    def _cell_paths(self, path: str, table: StateTable) -> Iterator[str]:
        size, is_likelihood = table.values.size, path.endswith("likelihood")
        if is_likelihood and size > _MOST_IN_BULK:
            self.notes.append(_IN_BULK.format(path))
            return
        limits.refuse_above(limits.INPUTS, size, _TOO_MANY, table.node.location)
        if table.probabilities and len(table.rows) == 1:  # A certainty has nowhere to go.
            return
        for row, column in np.ndindex(table.values.shape):
            if not (is_likelihood and is_rest(table.cell(row, column))):
                name = f"{path}.{table.path(row, column)}"
                if path in SIGNS:
                    self.cells[name] = self.cell(name, table, (row, column), [path])
                yield name

    def _cell(self, name: str, table: StateTable, path: str, keys: list[str]) -> Input:
        if not (found := table.find(path)):
            raise table.node.error(f"cannot vary {name}: {table.unknown_cell(path)}")
        return self.cell(name, table, found, keys)

    def cell(self, name: str, table: StateTable, at: tuple[int, int], keys: list[str]) -> Input:
        """The input in a row and column of the table at the path `keys`."""
        value = float(table.values[at])
        if table.probabilities:
            return Input(name, value, 0, 1, self.is_linear_probability(keys))
        return Input(name, value, -math.inf, math.inf, linear=True)

    def _value(self, node: Node) -> float | None:
        """None unless the node is a number, or a formula in the parameters alone."""
        values, formula = self.scope.parameters.values, _formula(node)
        if formula is None or any(name not in values for name in formula.names):
            return None
        return float(formula.value(values))

    def _degrees(self, parameter: str) -> dict[str, float]:
        used = self.problem.origin.sections_using(parameter)
        return {section: degree for section, degree in used.items() if section not in _NO_BEARING}

    def _allows(self, name: str, value: float) -> bool:
        try:
            self.problem.origin.vary(name, value)
        except BayesdecError:
            return False
        return True


def _formula(node: Node) -> Formula | None:
    try:
        return parse_formula(node.text) if isinstance(node, Scalar) else None
    except BayesdecError:
        return None


def _item_name(node: Sequence, index: int) -> str:
    """An item's `name` where that leads back to it, and otherwise its position."""
    label = node.items[index].get("name")
    if isinstance(label, Scalar) and (found := step_into(node, label.text)) and found[0] == index:
        return label.text
    return str(index)
