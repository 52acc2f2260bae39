"""What the keys of a states problem mean to a sensitivity analysis."""

import math
from collections.abc import Iterator
from typing import ClassVar

from bayesdec_cli.core.names import fold
from bayesdec_cli.core.problem import Input
from bayesdec_cli.core.record import SIGNS
from bayesdec_cli.files.inputs import Inputs
from bayesdec_cli.files.nodes import Node
from bayesdec_cli.files.state_table import StateTable
from bayesdec_cli.states.edit import CellEdit
from bayesdec_cli.states.problem import LikelihoodTable, StatesProblem
from bayesdec_cli.states.read import results_in
from bayesdec_cli.states.read_yes_or_no import COUNTS, is_yes_or_no


class StatesInputs(Inputs):
    problem: StatesProblem
    defaults: ClassVar = {"cost": 0.0, "repeat": 1.0}
    probability_keys = ("sensitivity", "specificity", "p")
    named_sections = (*SIGNS, "tests", "likelihood")
    skipped_sections = ("states", "actions", "observations", "rows")
    skipped_keys = ("detects",)

    def at_path(self, name: str) -> Input:
        if fold(name).startswith("prior.") and (results := results_in(self.root)):
            raise results[0].error(
                "these results imply the prior, so it cannot vary alone; vary a result's 'p' or "
                "'posterior', or give the test's 'likelihood' in their place"
            )
        return super().at_path(name)

    def _paths(self, path: str, node: Node) -> Iterator[str]:
        results = results_in(self.root)
        if path == "prior" and results:
            return
        if node not in results:
            yield from super()._paths(path, node)
        elif len(results) > 1:
            self.notes.append(
                "the results of several tests must imply one prior, and are not tried"
            )
        else:
            for name, result in node.as_entries("'results'"):
                yield from super()._paths(f"{path}.{name.text}", result)

    def cell(self, name: str, table: StateTable, at: tuple[int, int], keys: list[str]) -> Input:
        found = super().cell(name, table, at, keys)
        # A rule's expected utility is linear in a probability, and in the utility of one outcome.
        found = found._replace(crosses_once=not (self.problem.tests or self.problem.densities))
        is_direct = len(keys) == 1 or (len(keys) == 3 and keys[::2] == ["tests", "likelihood"])
        # Results imply a prior, which has to be worked out again.
        if table.probabilities and (results_in(self.root) or not is_direct):
            return found
        return found._replace(edit=CellEdit(self.problem, keys, table, *at).set_to)

    def implied_paths(self) -> list[str]:
        return [f"tests.{test.name}.cost" for test in self.problem.tests]

    def is_in_cells(self, node: Node) -> bool:
        return not is_yes_or_no(node)

    def is_linear_probability(self, keys: list[str]) -> bool:
        if keys[0] != "tests":
            return True
        return self.problem.tests[self.problem.test_names.index(keys[1])].repeat == 1

    def linear_sections(self) -> set[str]:
        has_table = isinstance(self.problem.likelihood, LikelihoodTable)
        return {"prior", "likelihood"} if has_table else {"prior"}

    def number(self, name: str, value: float, keys: list[str], key: str) -> Input:
        if key in ("lr_positive", "lr_negative", *COUNTS):
            return Input(name, value, 0, math.inf, linear=False)
        if keys[0] == "tests" and key not in self.probability_keys:
            return Input(name, value, 0, math.inf, linear=key == "cost")
        return super().number(name, value, keys, key)
