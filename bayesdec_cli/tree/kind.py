"""What the commands do with a tree."""

from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

from bayesdec_cli.core.arrays import Number
from bayesdec_cli.core.problem import Common, Problem
from bayesdec_cli.core.result import Check, Result, Solution
from bayesdec_cli.files.nodes import Node
from bayesdec_cli.files.settings import Setting
from bayesdec_cli.files.template import Binding
from bayesdec_cli.kind import Kind, Options

if TYPE_CHECKING:
    from bayesdec_cli.files.inputs import Inputs
    from bayesdec_cli.tree.problem import TreeProblem


class Tree(Kind["TreeProblem"]):
    name = "tree"
    marks = ("tree",)
    keys = ("tree", "events")
    has_fractions = True
    refusals: ClassVar = {
        "steps": "--steps is for a search whose loss is 'miss', such as {miss: {radius: 5}}"
    }

    def read(self, binding: Binding, fields: dict[str, Node], common: Common) -> Problem:
        from bayesdec_cli.tree.read import read_tree_problem

        return read_tree_problem(fields, binding.scope, common)

    def solve(self, problem: "TreeProblem", options: Options) -> Solution:
        from bayesdec_cli.tree.report import TreeView
        from bayesdec_cli.tree.solve import solve_tree

        return TreeView.of(solve_tree(problem))

    def posterior(self, problem: "TreeProblem", options: Options) -> Result:
        raise problem.error("a tree's probabilities are shown by 'bayesdec solve'")

    def held(self, solution: Solution, problem: "TreeProblem") -> Number:
        from bayesdec_cli.tree.solve import TreeSolution, risk_of

        assert isinstance(solution, TreeSolution)
        return risk_of(problem, solution)

    def check(self, problem: "TreeProblem") -> Check:
        from bayesdec_cli.tree import check

        forks = [node.kind == "decide" for _, node in problem.nodes()]
        decisions, events = sum(forks), len(problem.events)
        return replace(
            super().check(problem),
            dominated=check.dominated_branches(problem),
            impossible=check.impossible_results(problem),
            unused_events=check.unused_events(problem),
            sizes={"decision": decisions, "chance node": len(forks) - decisions, "event": events},
        )

    def apply(self, binding: Binding, setting: Setting, held: dict[str, list[Setting]]) -> Node:
        from bayesdec_cli.tree.read_paths import set_in_tree

        return set_in_tree(binding.root, binding.template.files, setting, held)

    def inputs(self, binding: Binding, problem: Problem) -> "Inputs":
        from bayesdec_cli.tree.read_inputs import TreeInputs

        return TreeInputs(binding.root, binding.scope, problem)
