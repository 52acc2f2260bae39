"""A tree's value, its best policy, and the totals to which that policy may lead."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array, Number
from bayesdec_cli.core.names import Names
from bayesdec_cli.core.record import Detail, Loss, Record, computed
from bayesdec_cli.core.result import Solution, Verdict
from bayesdec_cli.tree.events import Evidence
from bayesdec_cli.tree.problem import END, Branch, TreeProblem
from bayesdec_cli.tree.rollback import Position, Reached, Rollback, reached, total_losses

_SAME_TOTAL = 1e-12  # relative; the same amounts, added in another order, may differ by this


class Rule(Record):
    """What to do at the decision to which the branches `at` lead."""

    at: list[str]
    action: str


class Outcome(Record):
    """A total, in the file's own sign, and its probability."""

    value: Number
    probability: Number


class TreeSolution(Solution):
    """A tree rolled back. `start` and `paid` stay in losses, whatever the file's sign."""

    problem: Detail[TreeProblem]
    start: Detail[Position]
    paid: Detail[Number]  # before the start; it is part of every total
    observed: list[str] | None = None  # the way to the start
    sunk: Loss[Number | None] = None  # what was paid on that way, and is in no total

    long_fields = ("policy", "risk_profile")
    headlines: ClassVar[tuple[str, ...]] = ("bayes_risk",)

    @computed
    def policy(self) -> list[Rule]:
        what = "the policy has {} decisions, too many to list without --brief"
        limits.refuse_above(
            limits.TREE_ROWS, self.decision_count, what, self.problem.origin.locate("tree")
        )
        return [
            Rule(at=list(path), action=position.branches[position.choice].name)
            for path, _, position in self.decisions()
        ]

    @computed
    def risk_profile(self) -> list[Outcome]:
        if not self.profile:
            raise self.problem.error(
                "the policy can end in too many different totals to list without --brief; the "
                f"limit is {limits.TREE_ROWS:,}",
                "tree",
            )
        return [Outcome(value=value, probability=p) for value, p in self.profile]

    @cached_property
    def profile(self) -> list[tuple[Number, Number]]:
        """`risk_profile` as pairs; empty if there are too many."""
        merged: list[tuple[Number, Number]] = []
        same = 0 if self.problem.exact else _SAME_TOTAL
        totals = total_losses(self._reached, self.paid)
        for total, p in sorted((0 + self.measure.sign * x, p) for x, p in totals.items()):
            if merged and total - merged[-1][0] <= same * abs(total):
                merged[-1] = merged[-1][0], merged[-1][1] + p
            else:
                merged.append((total, p))
        return merged

    @property
    def lines(self) -> Array | None:
        return None

    def held(self, today: Self) -> Number:
        return risk_of(self.problem, today)

    @cached_property
    def loss_spread(self) -> float:
        """From the luckiest total to the unluckiest, as in a table of losses."""
        least, most = {END: 0.0}, {END: 0.0}
        nodes = (node for _, node in self.start.node.descendants())
        for node in sorted(nodes, key=lambda node: node.height):
            least[node] = min(float(each.loss) + least[each.node] for each in node.branches)
            most[node] = max(float(each.loss) + most[each.node] for each in node.branches)
        return most[self.start.node] - least[self.start.node]

    @property
    def decision_count(self) -> int:
        """How many rules the policy has."""
        return self._decisions_ahead[self.start]

    def decisions(self) -> Iterator[tuple[tuple[str, ...], Number, Position]]:
        """Each decision that the policy can reach, depth first, with its path and probability."""
        pending: list[tuple[tuple[str, ...], Number, Position]] = [((), 1, self.start)]
        while pending:
            path, probability, position = pending.pop()
            if position.node.kind == "decide":
                yield path, probability, position
            for branch, p, after in reversed(self._reached[position]):
                if self._decisions_ahead[after]:
                    pending.append(((*path, branch.name), probability * p, after))

    @cached_property
    def _reached(self) -> Reached:
        return reached(self.start)

    @cached_property
    def _decisions_ahead(self) -> dict[Position, int]:
        counts: dict[Position, int] = {}
        for position, steps in self._reached.items():
            later = sum([counts[after] for _, _, after in steps])
            counts[position] = later + (position.node.kind == "decide")
        return counts


class TreeVerdict(TreeSolution, Verdict):
    """A tree that starts with a decision."""

    headlines = ("action", "bayes_risk", "expected_loss")


def solve_tree(
    problem: TreeProblem, root: Branch | None = None, evidence: Evidence = ()
) -> TreeSolution:
    """From the problem's root, or from any branch whose `loss` is all that was paid so far."""
    root = root or problem.root
    start = Rollback(problem).position(root.node, evidence, root.loss)
    shared: dict[str, Any] = {"problem": problem, "start": start, "paid": root.loss}
    if root.node.kind != "decide":
        return TreeSolution(**shared, bayes_risk=root.loss + start.loss, alternatives={})
    actions = Names("action", (branch.name for branch in start.branches))
    losses = [root.loss + loss for loss in start.losses]
    return TreeVerdict(
        **shared,
        decision=actions[start.choice],
        bayes_risk=losses[start.choice],
        alternatives=dict(zip(actions, losses, strict=True)),
        actions=actions,
        losses=np.array(losses),
        best=np.array(start.best),
    )


def risk_of(problem: TreeProblem, solution: TreeSolution) -> Number:
    """The expected loss of a solution's whole policy, in the same tree with other numbers."""
    root = problem.root
    return root.loss + Rollback(problem).position(root.node, (), root.loss, solution.start).loss
