"""A tree with uncertain numbers: every path through it, and every complete strategy."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from bayesdec_cli.core import limits
from bayesdec_cli.core.names import Names, unique_names
from bayesdec_cli.quantity.problem import QuantityProblem
from bayesdec_cli.tree.events import Events, Evidence
from bayesdec_cli.tree.problem import Branch, Cell, TreeNode, TreeProblem
from bayesdec_cli.tree.terms import Term


class UncertainEvents(Events):
    """Events whose tables hold terms."""

    def probability(self, evidence: Evidence) -> Term:
        """Of seeing all this, were the unknowns known."""
        if not evidence:
            return 1.0
        event, result = evidence[-1]
        found: Term = self.joint(evidence[:-1], (event,))[result]
        return found


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class UncertainTree(TreeProblem):
    """The nodes hold NaN for an uncertain number, and `events` a typical value of it."""

    kind = "uncertain tree"
    quantity: QuantityProblem  # the unknowns or the draws
    variables: Sequence[str]  # those of them that the tree uses
    amounts: Mapping[str, Term]  # each payoff and cost, by its text
    chances: Mapping[TreeNode, Sequence[Term]]  # of the branches of each chance node
    uncertain_events: UncertainEvents

    def allows(self, event: int, result: int, evidence: Evidence) -> bool:
        if event in dict(evidence):
            return (event, result) in evidence
        return self.uncertain_events.probability((*evidence, (event, result))) != 0

    def loss_on(self, branch: Branch) -> Term:
        def amount(cell: Cell | None) -> Term:
            return self.amounts[cell.text] if cell else 0.0

        return amount(branch.cost) - amount(branch.payoff)

    def chance_of(self, node: TreeNode, branch: int) -> Term:
        """1 unless it is a chance node, since events have their probabilities together."""
        return self.chances[node][branch] if node.kind == "chance" else 1.0


@dataclass(eq=False)
class Path:
    """The way to a node, with its probability and what was lost on it, were the unknowns known."""

    branch: Branch  # the last on it
    probability: Term  # given that the decisions on it are taken
    total: Term
    onward: list["Path"] = field(default_factory=list)

    @property
    def is_decision(self) -> bool:
        return self.branch.node.kind == "decide"

    def and_beyond(self) -> Iterator["Path"]:
        yield self
        for path in self.onward:
            yield from path.and_beyond()


class Strategy(NamedTuple):
    """A choice at each decision that the earlier choices leave within reach."""

    words: tuple[str, ...]  # such as `launch if works`
    choices: tuple[tuple[Path, int], ...]
    ends: tuple[Path, ...]


def paths_from(problem: UncertainTree, root: Branch, paid: Term, known: Evidence = ()) -> Path:
    """Every path that can happen. Those that share a node differ in what they teach."""
    events, count = problem.uncertain_events, 0
    already, where = events.probability(known), problem.origin.locate("tree")

    def follow(branch: Branch, chance: Term, seen: Term, total: Term, evidence: Evidence) -> Path:
        nonlocal count
        what = "this tree has uncertain numbers, and {} nodes or more once aliases are written out"
        limits.refuse_above(limits.STRATEGY_NODES, count := count + 1, what, where)
        path, node = Path(branch, chance * seen, total), branch.node
        result = dict(evidence).get(node.event) if node.event is not None else None
        for index, each in enumerate(node.branches):
            after, now_seen = evidence, seen
            if node.event is not None and result is None:
                after = (*evidence, (node.event, index))
                now_seen = events.probability(after) / already
            further = chance * problem.chance_of(node, index)
            if result in (None, index) and further != 0 and now_seen != 0:
                lost = total + problem.loss_on(each)
                path.onward.append(follow(each, further, now_seen, lost, after))
        return path

    return follow(root, 1.0, 1.0, paid, known)


def strategies_of(problem: UncertainTree, start: Path) -> list[Strategy]:
    """In the order of the branches, so that of those that tie the first takes the first branch."""
    what = "a tree with uncertain numbers is solved strategy by strategy, and this one has {}"
    limits.refuse_above(limits.STRATEGIES, _count(start), what, problem.origin.locate("tree"))
    return list(_strategies(start, ()))


def _count(path: Path) -> int:
    counts = map(_count, path.onward)
    return sum(counts) if path.is_decision else math.prod(counts)


def _strategies(path: Path, luck: tuple[str, ...]) -> Iterator[Strategy]:
    """`luck` names the branches that chance took on the way here."""
    if not path.onward:
        yield Strategy((), (), (path,))
    elif path.is_decision:
        condition = f" if {' and '.join(luck)}" if luck else ""
        for index, taken in enumerate(path.onward):
            first = Strategy((taken.branch.name + condition,), ((path, index),), ())
            yield from (_joined([first, rest]) for rest in _strategies(taken, luck))
    else:
        is_news = len(path.onward) > 1
        parts = (_strategies(p, (*luck, p.branch.name) if is_news else luck) for p in path.onward)
        yield from map(_joined, product(*parts))


def _joined(parts: Iterable[Strategy]) -> Strategy:
    words, choices, ends = zip(*parts, strict=True)
    return Strategy(sum(words, ()), sum(choices, ()), sum(ends, ()))


def names_of(strategies: Sequence[Strategy]) -> Names:
    """`pilot; launch if works; drop if fails`."""
    names = ["; ".join(strategy.words) or "the tree" for strategy in strategies]
    return Names("strategy", unique_names(names))
