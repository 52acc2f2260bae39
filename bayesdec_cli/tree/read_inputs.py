"""What the numbers of a tree mean to a sensitivity analysis."""

import math
from collections.abc import Callable, Iterator
from functools import cache, cached_property, partial
from typing import ClassVar

from bayesdec_cli.core.names import fold
from bayesdec_cli.core.problem import Input
from bayesdec_cli.files.formulas import parse_formula
from bayesdec_cli.files.inputs import Inputs
from bayesdec_cli.files.nodes import Mapping, Node, Scalar
from bayesdec_cli.files.settings import Revised
from bayesdec_cli.files.state_table import is_rest
from bayesdec_cli.quantity.read_names import cells_under
from bayesdec_cli.states.read_yes_or_no import is_yes_or_no
from bayesdec_cli.tree.edit import TreeEditor
from bayesdec_cli.tree.problem import Branch, Cell, TreeNode, TreeProblem
from bayesdec_cli.tree.read import AMOUNT_KEYS, NUMBER_KEYS, has_node_keys
from bayesdec_cli.tree.read_paths import FORKS, Paths, Stop, no_such_branch

_NOT_NUMBERS = ("observe", "given", "detects")

Degree = Callable[[Cell], float]  # of one cell, as a polynomial in the input


class TreeInputs(Inputs):
    problem: TreeProblem
    defaults: ClassVar = {}
    probability_keys = ("sensitivity", "specificity", "p")
    skipped_keys = (*Inputs.skipped_keys, *_NOT_NUMBERS)

    @cached_property
    def paths(self) -> Paths:
        return Paths(self.root, self.scope.files)

    def is_in_cells(self, node: Node) -> bool:
        return not is_yes_or_no(node)

    def at_path(self, name: str) -> Input:
        if fold(name.partition(".")[0]) not in ("tree", "events"):
            return super().at_path(name)
        stop = self._follow(name)
        cell = stop.cell
        if cell is None or self._is_uncertain or cell in self._cells_elsewhere:
            return self._at_stop(name, stop, self._is_linear(lambda each: each is cell))
        # No path passes through a node twice, so only a number that nodes share can bend a line.
        is_plain = len(self._editor.holders[cell]) == 1 and not self.problem.measure.attitude
        found = self._at_stop(name, stop, is_plain or self._is_linear(lambda each: each is cell))
        # That node's value then moves one way, and takes only one of the first branches with it.
        once = self._editor.has_one_path(cell) and cell not in self._cells_at_root
        return found._replace(edit=partial(self._editor.edit, cell), crosses_once=once)

    @cached_property
    def _cells_at_root(self) -> set[Cell | None]:
        return {
            cell for each in self.problem.root.node.branches for cell in (each.payoff, each.cost)
        }

    @cached_property
    def _follow(self) -> Callable[[str], Stop]:
        return cache(self.paths.follow)

    @cached_property
    def _editor(self) -> TreeEditor:
        return TreeEditor(self.problem)

    @cached_property
    def _is_uncertain(self) -> bool:
        return bool(self.root.get("unknowns") or self.root.get("draws"))

    @cached_property
    def _cells_elsewhere(self) -> set[Scalar]:
        """Outside the tree itself, though an alias may bring them into it."""
        sections = (node for key, node in self.root.as_entries("a problem") if not key.says("tree"))
        return {cell for node in sections for cell in cells_under(node)}

    def _at_stop(self, name: str, stop: Stop, linear: bool) -> Input:
        cell, in_tree = stop.cell, fold(name).startswith("tree")
        value = self._value(cell) if cell else None
        if cell and value is None and not is_rest(cell):
            raise cell.error(_not_a_number(name, cell))
        if stop.tables:
            found = self._cell(name, self.scope.tables[stop.tables[0]], stop.rest, [])
            return found._replace(linear=linear and len(stop.tables) == 1)
        if in_tree and fold(stop.rest) in AMOUNT_KEYS:
            return Input(name, 0.0, -math.inf, math.inf, linear)
        if in_tree and stop.rest:
            raise stop.node.error(no_such_branch(stop, name))
        if not math.isnan(p := self._probabilities.get(cell, math.nan)):
            return Input(name, p, 0, 1, linear)
        if value is None:
            raise stop.node.error(_not_a_number(name, stop.node))
        if fold(stop.key) in self.probability_keys:
            return Input(name, value, 0, 1, linear)
        return Input(name, value, -math.inf if in_tree else 0, math.inf, linear)

    def parameter(self, name: str, parameter: str) -> Input:
        degrees = self.scope.parameters.degrees_in(parameter)
        linear = self._is_linear(lambda cell: parse_formula(cell.text).degree(degrees))
        linear &= "belief" not in self._degrees(parameter)
        # Probabilities that make room for a setting are rescaled, which bends a straight line.
        events = self.root.get("events")
        cells = [*self._probabilities, *(cells_under(events) if events else ())]
        rescaled = self.scope.cell_settings or any(isinstance(cell, Revised) for cell in cells)
        return super().parameter(name, parameter)._replace(linear=linear and not rescaled)

    def _paths(self, path: str, node: Node) -> Iterator[str]:
        if path == "tree":
            names = self._tree_paths(path, node, set())
        elif path == "events":
            names = self._event_paths()
        else:
            yield from super()._paths(path, node)
            return
        for name in names:
            cell = self._follow(name).cell
            if cell is None or (cell not in self._listed and self._is_own_number(cell)):
                self._listed.add(cell)
                yield name

    @cached_property
    def _listed(self) -> set[Scalar | None]:
        """A number under an anchor is tried once, by the first path that leads to it."""
        return set()

    def _is_own_number(self, cell: Scalar) -> bool:
        """As against `rest`, or a formula whose parameters are tried in its place."""
        return not is_rest(cell) and self._is_input(self.problem.measure.word, cell)

    def _event_paths(self) -> Iterator[str]:
        for path, table in self.scope.tables.items():
            yield from super()._paths(path, table.node)

    def _tree_paths(self, path: str, node: Node, seen: set[Node]) -> Iterator[str]:
        if not isinstance(node, Mapping):
            yield path
            return
        if node in seen:
            return
        seen.add(node)
        for key, child in node.entries:
            word = fold(key.text)
            if word in FORKS and isinstance(child, Mapping):
                # The word is left out, unless a name below could be taken for a key of this node.
                clashes = any(node.get(name) and fold(name) not in FORKS for name in child.keys)
                yield from self._fork_paths(
                    f"{path}.{word}" if clashes else path, word, child, seen
                )
            elif word not in _NOT_NUMBERS:
                yield f"{path}.{word}"

    def _fork_paths(self, path: str, word: str, fork: Mapping, seen: set[Node]) -> Iterator[str]:
        if word == "then" and has_node_keys(fork):
            yield from self._tree_paths(path, fork, seen)
        else:
            for name, branch in fork.entries:
                yield from self._tree_paths(f"{path}.{name.text}", branch, seen)

    @cached_property
    def _probabilities(self) -> dict[object, float]:
        """Of each branch of chance, by its cell, once they have made room for any setting."""
        return {
            branch.p: float(p)
            for _, node in self.problem.nodes()
            for branch, p in zip(node.branches, node.probabilities, strict=False)
        }

    def _is_linear(self, degree: Degree) -> bool:
        """Whether the value of any policy is, since no path multiplies the input by itself."""
        if self.problem.measure.attitude:
            return False
        # With uncertain numbers, a probability may also change which strategies there are.
        most_chance = 0 if self._is_uncertain else 1

        def along(branch: Branch) -> float:
            amounts = (degree(cell) for cell in (branch.payoff, branch.cost) if cell)
            return max(ahead(branch.node), *amounts, 0)

        @cache
        def ahead(node: TreeNode) -> float:
            chance = max((degree(branch.p) for branch in node.branches if branch.p), default=0)
            chance = math.inf if chance > most_chance else chance
            return chance + max(map(along, node.branches), default=0)

        section = self.root.get("events")
        events = section.as_entries("'events'") if section else []
        in_events = sum(_event_degree(event, degree) for _, event in events)
        return in_events <= most_chance and along(self.problem.root) + in_events <= 1


def _event_degree(event: Node, degree: Degree) -> float:
    table = event.get("prior") or event.get("likelihood")
    if table is None or isinstance(table, Scalar):  # a file, which holds plain numbers
        return 0
    names = cells_under(detects) if (detects := table.get("detects")) else []
    found = max((degree(cell) for cell in cells_under(table) if cell not in names), default=0)
    is_curved = is_yes_or_no(table) and not table.get("sensitivity")  # It takes ratios.
    return math.inf if found and is_curved else found


def _not_a_number(name: str, node: Node) -> str:
    keys = [f"{name}.{key}" for key in NUMBER_KEYS if node.get(key)]
    hint = f"; give {' or '.join(keys)}" if keys else ", so it cannot be varied"
    return f"'{name}' is not one number that the answer depends on{hint}"
