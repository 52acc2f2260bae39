"""What the readers of one problem share: parameters, files, notes, and how numbers are read."""

import math
from collections.abc import Callable, Collection
from fractions import Fraction
from pathlib import Path
from typing import Any, TypeVar

from bayesdec_cli.core.arrays import Number
from bayesdec_cli.core.errors import Faults
from bayesdec_cli.core.formula import Formula
from bayesdec_cli.core.names import suggestion
from bayesdec_cli.core.problem import Parameters
from bayesdec_cli.files.formulas import currencies_in, parse_formula
from bayesdec_cli.files.nodes import Node
from bayesdec_cli.files.settings import Setting
from bayesdec_cli.files.state_table import StateTable, is_rest

T = TypeVar("T")


class Files:
    """The data files of a template, each read once however many values are bound to it."""

    def __init__(self, folder: Path = Path()) -> None:
        self.folder = folder
        self._kept: dict[object, Any] = {}

    def once(self, key: object, read: Callable[[], T], version: object = None) -> T:
        """Only the latest `version` under each key is kept."""
        if key not in self._kept or self._kept[key][0] != version:
            self._kept[key] = version, read()
        kept: T = self._kept[key][1]
        return kept

    def path(self, node: Node) -> Path:
        return self.folder / node.as_text("a file name").strip()


class Scope:
    """One binding of values to a template. It records what was used, and by which section."""

    layout_only = False  # whether tables are wanted for their names, whatever they sum to

    def __init__(self, parameters: Node | None, files: Files, *, exact: bool) -> None:
        self.parameters = _read_parameters(parameters)
        self.currency: str | None = None  # the sign that amounts carry, if any does
        for _, node in parameters.as_entries("'parameters'") if parameters else ():
            self._note_currency(node)
        self.files = files
        self.exact = exact
        self.encoding: str | None = None  # of the tables that the problem names
        self.notes: list[str] = []
        self.section = ""
        self.uses: dict[str, list[Formula]] = {}
        self.formula_cells: list[Node] = []  # where those formulas were typed
        self.cell_settings: dict[str, list[Setting]] = {}
        self.tables: dict[str, StateTable] = {}

    def formula(self, node: Node, what: str) -> Formula:
        with node.blamed():
            formula = parse_formula(node.as_text(what))
        if formula.names:
            self.uses.setdefault(self.section, []).append(formula)
            self.formula_cells.append(node)
        self._note_currency(node)
        return formula

    def _note_currency(self, node: Node) -> None:
        for sign in currencies_in(node.as_text("an amount")):
            if self.currency not in (None, sign):
                raise node.error(
                    f"this is in {sign}, but another amount is in {self.currency}; use one"
                )
            self.currency = sign

    def value(self, node: Node, what: str) -> Number:
        """A number, as a fraction wherever the arithmetic allows."""
        formula = self.formula(node, what)
        _check_names(node, formula, self.parameters.values)
        with node.blamed():
            return formula.value(self.parameters.values)

    def number(self, node: Node, what: str) -> Number:
        """A number for the solver: a fraction with --exact, and otherwise a float."""
        if not self.exact:
            return self.real(node, what)
        value = self.value(node, what)
        if not isinstance(value, Fraction):
            raise node.error(f"{node.kind} is not a fraction of workable size; leave out --exact")
        return value

    def payoff_cell(self, cell: Node) -> Number:
        if is_rest(cell):
            raise cell.error("'rest' is for probabilities, which sum to 1; give a number here")
        return self.number(cell, "a cell of a table")

    def probability_cell(self, cell: Node) -> Number:
        """`rest` is 0 until its column is completed."""
        return self.convert(0) if is_rest(cell) else self.number(cell, "a cell of a table")

    def convert(self, value: Number) -> Number:
        return Fraction(value) if self.exact else float(value)

    def real(
        self, node: Node, what: str, *, least: float = -math.inf, most: float = math.inf
    ) -> float:
        text = node.as_text(what)
        if self.currency and text.removeprefix("-").startswith(self.currency):
            text = text.replace(self.currency, "", 1)
        try:  # Most cells are plain numbers, which need no parser.
            value = float(text) if text.isascii() and "_" not in text else math.nan
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            value = float(self.value(node, what))
        if not least <= value <= most:
            allowed = f"from {least:g} to {most:g}" if most < math.inf else f"{least:g} or more"
            raise node.error(f"{what} must be {allowed}, not {value:.12g}")
        return value

    def positive(self, node: Node, what: str) -> float:
        if (value := self.real(node, what)) <= 0:
            raise node.error(f"{what} must be above 0, not {value:.12g}")
        return value

    def probability(self, node: Node, what: str) -> float:
        if 2 < (value := self.real(node, what)) <= 100:
            raise node.error(
                f"{what} must be from 0 to 1, not {value:g}; for a percentage, write {value:g}%"
            )
        return self.real(node, what, least=0, most=1)

    def whole(self, node: Node, what: str, *, least: int = 0, most: float = math.inf) -> int:
        value = self.real(node, what, least=least, most=most)
        if not value.is_integer():
            raise node.error(f"{what} must be a whole number, not {value:.12g}")
        return int(value)

    def reusing(self, nodes: tuple[object, ...], read: Callable[[], T]) -> T:
        """Read the present section, or take it from an earlier binding of the same `nodes`.

        One that uses a parameter or has a setting is always read again.
        """
        if any(path.startswith(self.section) for path in self.cell_settings):
            return read()
        kept: list[T] = self.files.once(self.section, list, version=(*nodes, self.exact))
        if kept:
            return kept[0]
        found = read()
        if self.section not in self.uses:
            kept.append(found)
        return found

    def note(self, node: Node, message: str) -> None:
        self.notes.append(f"{node.location}: {message}")


def _check_names(node: Node, formula: Formula, known: Collection[str]) -> None:
    for name in formula.names:
        if name not in known:
            hint = suggestion(name, known) or "; define it under 'parameters'"
            raise node.error(f"'{name}' is neither a number nor a parameter{hint}")


def _read_parameters(section: Node | None) -> Parameters:
    if section is None:
        return Parameters({}, {})
    from graphlib import CycleError, TopologicalSorter

    entries = section.as_entries("'parameters'")
    nodes = {key.text: value for key, value in entries}
    formulas: dict[str, Formula] = {}
    with Faults() as faults:
        for key, node in entries:
            with faults.step(), node.blamed():
                if key.says("rest"):
                    raise key.error("'rest' is kept for probabilities; choose another name")
                formulas[key.text] = parse_formula(node.as_text(f"parameter {key.text}"))
                _check_names(node, formulas[key.text], nodes)
    try:
        sorter = TopologicalSorter({name: formula.names for name, formula in formulas.items()})
        formulas = {name: formulas[name] for name in sorter.static_order()}
    except CycleError as error:
        cycle = error.args[1][::-1]
        message = f"parameter {cycle[0]} depends on itself: {' -> '.join(cycle)}"
        raise nodes[cycle[0]].error(message) from None
    values: dict[str, Number] = {}
    for name, formula in formulas.items():
        with nodes[name].blamed():
            values[name] = formula.value(values)
    return Parameters(formulas, values)
