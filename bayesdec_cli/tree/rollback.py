"""Rollback: average at each chance node, and take the least loss at each decision."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import compress

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array, Number
from bayesdec_cli.core.bayes import best_actions, first_of
from bayesdec_cli.tree.events import Evidence
from bayesdec_cli.tree.problem import END, Branch, TreeNode, TreeProblem
from bayesdec_cli.tree.ties import best_gambles

_SURE_DIGITS = 14  # of a sum of floats, so that 0.1 + 0.2 and 0.3 are one total


@dataclass(eq=False, repr=False, slots=True)
class Position:
    """A node rolled back, given what is known there. Paths that agree on that share it.

    Its losses count from here on, and leave out what was paid on the way here. With a risk
    attitude they are certain equivalents.
    """

    node: TreeNode
    evidence: Evidence = ()  # only what still matters
    paid: Number = 0  # only where the attitude to risk depends on it
    policy: "Position | None" = None  # whose choices are kept, if the policy is fixed
    loss: Number = 0
    magnitude: Number = 0  # of the terms that were summed, by which ties are judged
    branches: Sequence[Branch] = ()  # without the results that cannot happen here
    probabilities: Sequence[Number] = ()  # none at a decision
    after: Sequence["Position"] = ()  # where each branch leads
    best: Sequence[bool] = ()  # of a decision's branches, ties included
    choice: int = 0  # the one that is taken

    @property
    def losses(self) -> list[Number]:
        """Of each branch: what is paid on it, and what follows."""
        return [b.loss + after.loss for b, after in zip(self.branches, self.after, strict=True)]

    def taken(self) -> Iterator[tuple[Branch, Number, "Position"]]:
        """Each branch that the policy can go down, with its probability and where it leads."""
        if self.node.kind == "decide":
            yield self.branches[self.choice], 1, self.after[self.choice]
        else:
            steps = zip(self.branches, self.probabilities, self.after, strict=True)
            yield from (step for step in steps if step[1])


Reached = dict[Position, list[tuple[Branch, Number, Position]]]


class Rollback:
    """Rolls back any part of one problem's tree, and remembers what it has done."""

    def __init__(self, problem: TreeProblem) -> None:
        self.problem = problem
        self.zero: Number = Fraction(0) if problem.exact else 0.0
        self._attitude = attitude = problem.measure.attitude
        self._needs_totals = attitude is not None and not attitude.has_delta_property
        self._end = Position(END, loss=self.zero, magnitude=self.zero)
        self.found: dict[object, Position] = {}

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
        opened: list[Position] = []
        start = self._find(node, evidence, paid, policy, opened)
        # Nodes of one height do not depend on each other, so like ones are settled together.
        alike: dict[tuple[int, int, bool], list[Position]] = defaultdict(list)
        for position in opened:  # which grows as they are opened
            self._open(position, opened)
            is_decision = position.node.kind == "decide"
            alike[position.node.height, len(position.branches), is_decision].append(position)
        if self._attitude and self._needs_totals:
            totals = list(_end_totals(opened)) if node.branches else [paid]
            if totals:  # There are none if all that follows has been rolled back before.
                self._attitude.check(np.array(totals))
        for key in sorted(alike):
            self._settle(alike[key])
        return start

    def _find(
        self,
        node: TreeNode,
        evidence: Evidence,
        paid: Number,
        policy: Position | None,
        opened: list[Position],
    ) -> Position:
        """The position that these lead to. A new one is added to `opened`."""
        if not node.branches:
            return self._end
        if evidence:
            evidence = self.problem.events.relevant(node.events_ahead, evidence)
        paid = paid if self._needs_totals else 0
        place = node, tuple(sorted(evidence)), paid
        known: Position | None = self.problem.rolled_back.get((*place, None))
        if known and policy in (None, known):
            return known
        key = *place, policy
        if (position := self.found.get(key)) is None:
            if len(self.found) >= limits.TREE_NODES:
                raise self.problem.error(
                    "counting each once for all that may be known or paid there, this tree has "
                    f"too many nodes; the limit is {limits.TREE_NODES:,}",
                    "tree",
                )
            position = self.found[key] = Position(node, evidence, paid, policy)
            opened.append(position)
        return position

    def _open(self, position: Position, opened: list[Position]) -> None:
        """Find the branches that are possible, their probabilities, and where they lead."""
        node, evidence, policy = position.node, position.evidence, position.policy
        event, branches, probabilities = node.event, node.branches, node.probabilities
        possible: Sequence[int] = range(len(branches))
        if event is not None:
            probabilities = tuple(self.problem.events.posterior(event, evidence))
        # A utility function need not be defined at a total that cannot occur.
        if (event is not None or self._needs_totals) and not all(probabilities):
            possible = [index for index in possible if probabilities[index]]
            branches = tuple(branches[index] for index in possible)
            probabilities = tuple(probabilities[index] for index in possible)
        news = None if event is None or event in dict(evidence) else event
        kept = _by_branch(policy) if policy else {}
        after = []
        for index, branch in zip(possible, branches, strict=True):
            if not branch.node.branches:  # Most are ends, which are all alike.
                after.append(self._end)
                continue
            seen = evidence if news is None else (*evidence, (news, index))
            paid = add(position.paid, branch.loss) if self._needs_totals else 0
            after.append(self._find(branch.node, seen, paid, kept.get(branch.name), opened))
        position.branches, position.probabilities, position.after = branches, probabilities, after

    def _settle(self, positions: list[Position]) -> None:
        """Give values to like positions, from those that follow. Arrays have a row for each."""
        shape = len(positions), -1
        amounts = np.array([b.loss for each in positions for b in each.branches]).reshape(shape)
        following = [after for each in positions for after in each.after]
        losses = amounts + np.array([after.loss for after in following]).reshape(shape)
        sizes = abs(amounts) + np.array([after.magnitude for after in following]).reshape(shape)
        if positions[0].node.kind == "decide":
            best = best_actions(losses, sizes)
            for tied in np.flatnonzero(best.sum(axis=1) > 1) if self._attitude else ():
                self._break_tie(positions[tied], best[tied])
            firsts = first_of(best).tolist()
            for position, row, first in zip(positions, best.tolist(), firsts, strict=True):
                position.best = row
                position.choice = position.policy.choice if position.policy else first
            taken = range(len(positions)), [position.choice for position in positions]
            values, magnitudes = losses[taken], sizes[taken]
        else:
            values, magnitudes = self._average(positions, losses, sizes)
        for position, loss, size in zip(
            positions, values.tolist(), magnitudes.tolist(), strict=True
        ):
            position.loss, position.magnitude = loss, size

    def _break_tie(self, position: Position, best: Array) -> None:
        """An outcome that branches share may swamp all that tells them apart. Narrows `best`."""
        tied = list(compress(zip(position.branches, position.after, strict=True), best))
        gambles = [total_losses(reached(after), add(position.paid, b.loss)) for b, after in tied]
        if self._attitude and all(gambles):
            best[np.flatnonzero(best)] = best_gambles(self._attitude, gambles)

    def _average(
        self, positions: list[Position], losses: Array, sizes: Array
    ) -> tuple[Array, Array]:
        """The expected loss or certain equivalent of each row, and the size of its terms."""
        probabilities = np.array([position.probabilities for position in positions])
        magnitudes = (probabilities * sizes).sum(axis=1)
        if not self._attitude:
            return (probabilities * losses).sum(axis=1), magnitudes
        paid = np.array([position.paid for position in positions], dtype=float)
        totals = np.vectorize(add)(paid[:, None], losses) if paid.any() else losses
        equivalents = self._attitude.certain_equivalent(probabilities, totals)
        return equivalents - paid, np.maximum(magnitudes, abs(equivalents) + abs(paid))


def reached(start: Position) -> Reached:
    """The branches taken from each position of the policy, which comes after all ahead."""
    found: Reached = {}
    pending = [start]
    while pending:
        if (position := pending.pop()) not in found:
            found[position] = steps = list(position.taken())
            pending += [after for _, _, after in steps]
    return dict(sorted(found.items(), key=lambda item: item[0].node.height))


def total_losses(policy: Reached, before: Number) -> dict[Number, Number]:
    """The probability of each total loss, carried forward; empty if there are too many."""
    totals: dict[Number, Number] = defaultdict(int)
    arriving: dict[Position, dict[Number, Number]] = defaultdict(lambda: defaultdict(int))
    arriving[next(reversed(policy))][before] = before * 0 + 1
    for position, steps in reversed(policy.items()):
        here = arriving.pop(position, {})
        if not steps:
            totals |= here
        for branch, p, after in steps:
            there = arriving[after]
            for paid, probability in here.items():
                there[add(paid, branch.loss)] += probability * p
            if len(there) > limits.TREE_ROWS:
                return {}
    return totals


def add(paid: Number, loss: Number) -> Number:
    """The sum, without the rounding error that would make two totals of one."""
    total = paid + loss
    if not (paid and loss and isinstance(total, float)) or total.is_integer():
        return total
    size = max(math.fabs(paid), math.fabs(loss))
    return round(total, _SURE_DIGITS - math.ceil(math.log10(size)))


def _end_totals(positions: Sequence[Position]) -> Iterator[Number]:
    for position in positions:
        yield from (add(position.paid, b.loss) for b in position.branches if not b.node.branches)


def _by_branch(position: Position) -> dict[str, Position]:
    return {b.name: after for b, after in zip(position.branches, position.after, strict=True)}
