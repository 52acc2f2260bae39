"""One number changed in a tree that has been read, which is quicker than a setting.

Only the nodes on the way to it are made anew, so the rest need not be rolled back again.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.files.formulas import parse_formula
from bayesdec_cli.files.probabilities import making_room
from bayesdec_cli.tree.problem import Branch, Cell, TreeNode, TreeProblem
from bayesdec_cli.tree.rollback import Rollback


class TreeEditor:
    def __init__(self, problem: TreeProblem) -> None:
        rollback, root = Rollback(problem), problem.root
        rollback.position(root.node, (), root.loss)
        self.problem = replace(problem, rolled_back=rollback.found)
        self.parents: dict[TreeNode, list[TreeNode]] = defaultdict(list)
        self.holders: dict[Cell, set[TreeNode]] = defaultdict(set)
        for _, node in problem.nodes():
            for branch in node.branches:
                self.parents[branch.node].append(node)
                for cell in filter(None, (branch.p, branch.payoff, branch.cost)):
                    self.holders[cell].add(node)

    def edit(self, cell: Cell, value: float) -> TreeProblem | None:
        """None if the cell cannot have that value."""
        if not abs(value) <= limits.LOSS:
            return None
        copies: dict[TreeNode, TreeNode] = {}

        def amount(each: Cell | None) -> float:
            if each is None or each is cell:
                return value if each else 0.0
            return float(parse_formula(each.text).value(self.problem.parameters.values))

        def edited(branch: Branch) -> Branch:
            if cell is branch.cost or cell is branch.payoff:
                branch = branch._replace(loss=amount(branch.cost) - amount(branch.payoff))
            return branch._replace(node=copies[branch.node]) if branch.node in copies else branch

        for node in self._on_the_way_to(cell):
            probabilities, cells = node.probabilities, [branch.p for branch in node.branches]
            if changes := {row: value for row, each in enumerate(cells) if each is cell}:
                if (changed := making_room(np.array(probabilities), cells, changes)) is None:
                    return None
                probabilities = tuple(changed.tolist())
            branches = tuple(map(edited, node.branches))
            copies[node] = TreeNode(node.kind, branches, probabilities, node.event)
        return replace(self.problem, root=edited(self.problem.root))

    def has_one_path(self, cell: Cell) -> bool:
        """Whether the cell bears on one node alone, to which there is only one way."""
        nodes = self._on_the_way_to(cell)
        return len(self.holders[cell]) == 1 and all(len(self.parents[node]) <= 1 for node in nodes)

    def _on_the_way_to(self, cell: Cell) -> list[TreeNode]:
        """Each node comes before those that lead to it."""
        found, layer = set[TreeNode](), self.holders[cell]
        while layer:
            found |= layer
            layer = {parent for node in layer for parent in self.parents[node]} - found
        return sorted(found, key=lambda node: node.height)
