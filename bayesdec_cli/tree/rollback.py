"""Rollback: average at each chance node, and take the least loss at each decision."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from operator import mul

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array, Number
from bayesdec_cli.core.bayes import best_actions, first_of
from bayesdec_cli.tree.events import Evidence
from bayesdec_cli.tree.problem import END, Branch, TreeNode, TreeProblem


@dataclass(eq=False, repr=False, slots=True)
class Position:
    """A node rolled back, given what is known there. Paths that agree on that share it.

    Its losses count from here on, and leave out what was paid on the way here.
    """

    node: TreeNode
    loss: Number
    magnitude: Number  # of the terms that were summed, by which ties are judged
    evidence: Evidence = ()  # only what still matters
    branches: Sequence[Branch] = ()  # without the results that cannot happen here
    probabilities: Sequence[Number] = ()  # none at a decision
    after: Sequence["Position"] = ()  # where each branch leads
    imposed: int | None = None  # the branch that a fixed policy takes

    @property
    def losses(self) -> list[Number]:
        """Of each branch: what is paid on it, and what follows."""
        return [b.loss + after.loss for b, after in zip(self.branches, self.after, strict=True)]

    @property
    def best(self) -> Array:
        """Which branches of a decision are best, ties included."""
        sizes = [abs(b.loss) + a.magnitude for b, a in zip(self.branches, self.after, strict=True)]
        return best_actions(np.array(self.losses), np.array(sizes))

    @property
    def choice(self) -> int:
        """The branch that is taken at a decision."""
        return int(first_of(self.best)) if self.imposed is None else self.imposed

    def taken(self) -> Iterator[tuple[Branch, Number, "Position"]]:
        """Each branch that the policy can go down, with its probability and where it leads."""
        if self.node.kind == "decide":
            choice = self.choice
            yield self.branches[choice], 1, self.after[choice]
        else:
            steps = zip(self.branches, self.probabilities, self.after, strict=True)
            yield from (step for step in steps if step[1])


class Rollback:
    """Rolls back any part of one problem's tree, and remembers what it has done."""

    def __init__(self, problem: TreeProblem) -> None:
        self.problem = problem
        self.zero: Number = Fraction(0) if problem.exact else 0.0
        self._end = Position(END, self.zero, self.zero)
        self._done: dict[object, Position] = {}

    def position(
        self,
        node: TreeNode,
        evidence: Evidence = (),
        paid: Number = 0,
        policy: Position | None = None,
    ) -> Position:
        """The node's value after seeing `evidence` and losing `paid` on the way to it.

        `policy` is the same node rolled back under other numbers, and its choices are kept.
        """
        if not node.branches:
            return self._end
        if evidence:
            evidence = self.problem.events.relevant(node.events_ahead, evidence)
        key = node, frozenset(evidence), policy
        if found := self._done.get(key):
            return found
        if len(self._done) >= limits.TREE_NODES:
            raise self.problem.error(
                "with what may be known at each, this tree has too many different nodes; the "
                f"limit is {limits.TREE_NODES:,}",
                "tree",
            )
        branches, probabilities, known = self._open_branches(node, evidence)
        kept = _by_branch(policy) if policy else {}
        after = [
            self.position(branch.node, seen, paid + branch.loss, kept.get(branch.name))
            for branch, seen in zip(branches, known, strict=True)
        ]
        losses, sizes = [], []
        for branch, position in zip(branches, after, strict=True):
            losses.append(branch.loss + position.loss)
            sizes.append(abs(branch.loss) + position.magnitude)
        imposed = None
        if node.kind == "decide":
            imposed = policy.choice if policy else None
            choice = losses.index(min(losses)) if imposed is None else imposed
            loss, size = losses[choice], sizes[choice]
        else:
            loss, size = sum(map(mul, probabilities, losses)), sum(map(mul, probabilities, sizes))
        found = Position(node, loss, size, evidence, branches, probabilities, after, imposed)
        self._done[key] = found
        return found

    def _open_branches(
        self, node: TreeNode, evidence: Evidence
    ) -> tuple[Sequence[Branch], Sequence[Number], Sequence[Evidence]]:
        """The branches that are possible, their probabilities, and what is known after each."""
        if node.event is None:
            return node.branches, node.probabilities, [evidence] * len(node.branches)
        belief = self.problem.events.posterior(node.event, evidence)
        possible = [result for result, probability in enumerate(belief) if probability]
        is_news = node.event not in dict(evidence)
        return (
            [node.branches[result] for result in possible],
            [belief[result] for result in possible],
            [(*evidence, (node.event, result)) if is_news else evidence for result in possible],
        )


def _by_branch(position: Position) -> dict[str, Position]:
    return {b.name: after for b, after in zip(position.branches, position.after, strict=True)}
