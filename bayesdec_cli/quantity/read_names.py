"""The names in formulas, and the unknowns or columns that they stand for."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.formula import Formula
from bayesdec_cli.core.names import Names, suggestion
from bayesdec_cli.files.formulas import parse_formula
from bayesdec_cli.files.nodes import Mapping, Node, Scalar, Sequence
from bayesdec_cli.files.scope import Scope


def dotted(name: str) -> str:
    """`theta[1, 2]` as CmdStan writes it: `theta.1.2`."""
    return re.sub(
        r"\[([^\]]*)\]", lambda found: "." + re.sub(r"\s*,\s*", ".", found[1].strip()), name
    )


def in_any_case(typed: Iterable[str], columns: Iterable[str], scope: Scope) -> dict[str, str]:
    """The column that each name means, where it is no parameter and only one column is like it."""
    headers = list(columns)
    alike = Names("column", map(dotted, headers))
    found = {name: alike.find(dotted(name)) for name in {*typed} - {*scope.parameters.values}}
    return {name: headers[index] for name, index in found.items() if index is not None}


def nodes_under(*roots: Node) -> Iterator[Node]:
    """Each once, however often an anchor repeats it."""
    pending, seen = list(roots), set[Node]()
    while pending:
        if (node := pending.pop()) in seen:
            continue
        seen.add(node)
        yield node
        if isinstance(node, Mapping):
            pending += [value for _, value in node.entries]
        elif isinstance(node, Sequence):
            pending += node.items


def cells_under(*roots: Node) -> list[Scalar]:
    return [node for node in nodes_under(*roots) if isinstance(node, Scalar)]


def names_in(*roots: Node) -> list[str]:
    """In whatever reads as a formula. Faults are left for its own reader to find."""
    names = set[str]()
    for cell in cells_under(*roots):
        with suppress(BayesdecError):
            names.update(parse_formula(cell.text).names)
    return sorted(names)


class Spellings:
    """The ways in which a formula may write each of some variables."""

    def __init__(self, variables: Names, others: dict[str, str]) -> None:
        self.variables = variables
        self._names = (
            others | {dotted(name): name for name in variables} | {n: n for n in variables}
        )

    def find(self, typed: str) -> str | None:
        return self._names.get(typed) or self._names.get(dotted(typed))

    def elements(self, vector: str) -> list[str]:
        return [each for each in self.variables if dotted(each).startswith(f"{vector}.")]

    def formula(self, node: Node, what: str, scope: Scope) -> tuple[Formula, dict[str, str]]:
        """As typed, with the variable of each name in it that is not a parameter."""
        formula, variables = scope.formula(node, what), {}
        for name in formula.names:
            if found := self.find(name):
                variables[name] = found
            elif name not in scope.parameters.values:
                raise node.error(self._unknown(name, [*self.variables, *scope.parameters.values]))
        return formula, variables

    def _unknown(self, name: str, known: list[str]) -> str:
        hint = suggestion(name, known)
        if elements := self.elements(name):
            hint = f"; name one of its parts, such as {elements[0]}"
        if any(each.startswith(name) and re.search(r"[^\w.\[\]]", each) for each in known):
            hint += "; a name with spaces or signs in it goes in `backticks`"
        return f"there is no {self.variables.noun} or parameter '{name}'{hint}"
