"""A rolled-back tree: as much of it as there is room for, its outline, and its working.

Every figure here has the sign of the user's file. The value of a node counts the amounts on the way
to it, so an end shows its route's total, and a chance node the average of the nodes that follow.
"""

import heapq
from collections.abc import Callable, Iterator, Sequence
from typing import Generic, Literal, NamedTuple, TypeAlias, TypeVar

from bayesdec_cli.core.arrays import Number
from bayesdec_cli.core.names import listing
from bayesdec_cli.core.record import Measure
from bayesdec_cli.output import phrases
from bayesdec_cli.output.blocks import Aside, Block, Lines
from bayesdec_cli.output.numbers import number, probability

Place = TypeVar("Place")  # whatever a source needs in order to describe one of its nodes
Route: TypeAlias = tuple[int, ...]  # the branches that lead to a node, by position

# Past these a tree shows only its policy, and a node only its leading branches.
MOST_NODES = 60
MOST_BRANCHES = 12

_MARKS = {"decision": "□", "chance": "○", "end": "◁"}


class Branch(NamedTuple, Generic[Place]):
    name: str
    to: Place
    probability: Number | None = None  # out of a chance node
    amount: Number = 0  # what is paid or received on it
    chosen: bool = False  # out of a decision


class Node(NamedTuple, Generic[Place]):
    kind: Literal["decision", "chance", "end"]
    value: Number
    branches: Sequence[Branch[Place]] = ()
    label: str = ""  # such as the event that a chance node reveals
    note: str = ""  # such as the posterior there
    left_out: int = 0  # branches that there was no room for


Unfolded: TypeAlias = "Node[Unfolded]"


class Tree(NamedTuple):
    """The panel. `profile` has each total that the policy can end in, with its probability."""

    root: Unfolded
    measure: Measure
    profile: Sequence[tuple[Number, Number]] = ()
    title: str = "The tree, rolled back"


def unfold(start: Place, describe: Callable[[Place], Node[Place]]) -> Unfolded:
    """The whole of a small tree. Of a large one, the policy, along its likeliest routes first.

    `describe` gives the node at a place, with branches that lead to further places. It is called
    only for what is shown or next to it, so the source may be of any size.
    """
    found = _whole(start, describe) or _policy(start, describe)

    def nested(route: Route) -> Unfolded:
        kind, value, branches, label, note, _ = found[route]
        shown = [
            Branch(branch.name, nested((*route, index)), *branch[2:])
            for index, branch in enumerate(branches)
            if (*route, index) in found
        ]
        return Node(kind, value, shown, label, note, len(branches) - len(shown))

    return nested(())


def _whole(start: Place, describe: Callable[[Place], Node[Place]]) -> dict[Route, Node[Place]]:
    """Every node, or none if there are too many."""
    found: dict[Route, Node[Place]] = {}
    waiting: list[tuple[Route, Place]] = [((), start)]
    while waiting:
        route, place = waiting.pop()
        node = found[route] = describe(place)
        waiting += [((*route, index), branch.to) for index, branch in enumerate(node.branches)]
        if len(found) + len(waiting) > MOST_NODES:
            return {}
    return found


def _policy(start: Place, describe: Callable[[Place], Node[Place]]) -> dict[Route, Node[Place]]:
    """A branch that is not chosen shows its value, and nothing beyond."""
    found: dict[Route, Node[Place]] = {(): describe(start)}
    queue: list[tuple[float, Route]] = [(-1.0, ())]  # minus the chance of reaching each
    while queue:
        reach, route = heapq.heappop(queue)
        node = found[route]
        if len(found) + min(len(node.branches), MOST_BRANCHES) > MOST_NODES:
            continue
        for index in _leading(node, describe):
            branch = node.branches[index]
            found[*route, index] = describe(branch.to)
            if chance := float(branch.chosen or branch.probability or 0):
                heapq.heappush(queue, (reach * chance, (*route, index)))
    return found


def _leading(node: Node[Place], describe: Callable[[Place], Node[Place]]) -> list[int]:
    """The positions of the likeliest branches, or of the best."""

    def rank(index: int) -> tuple[bool, Number]:
        branch = node.branches[index]
        if branch.probability is not None:
            return False, -branch.probability
        return not branch.chosen, abs(describe(branch.to).value - node.value)

    return heapq.nsmallest(MOST_BRANCHES, range(len(node.branches)), rank)


def outline(tree: Tree) -> Iterator[Block]:
    """The tree for a report, a node to a line."""

    def lines(node: Unfolded, stem: str) -> Iterator[str]:
        for branch in node.branches:
            last = branch is node.branches[-1]
            after = f"{_MARKS[branch.to.kind]} {number(branch.to.value)}"
            chance = "" if branch.probability is None else f" ({probability(branch.probability)})"
            yield f"{stem}{'└─' if last else '├─'} {branch.name}{'*' * branch.chosen}{chance} {after}"
            yield from lines(branch.to, stem + ("   " if last else "│  "))

    top = f"{_MARKS[tree.root.kind]} {number(tree.root.value)}"
    yield Lines(tree.title, [top, *lines(tree.root, "")])
    yield Aside("□ decision, ○ chance, ◁ end; * marks the choice.")


def rollback_working(tree: Tree) -> Iterator[Block]:
    """Each node's value from those that follow it, from the ends back to the root."""

    def lines(node: Unfolded, route: tuple[str, ...]) -> Iterator[str]:
        for branch in node.branches:
            yield from lines(branch.to, (*route, branch.name))
        if node.branches:
            values = [branch.to.value for branch in node.branches]
            terms = listing([phrases.figure(value) for value in values])
            if node.kind == "chance":
                terms = phrases.weighted([branch.probability for branch in node.branches], values)
            yield f"  {', '.join(route) or 'at the start'}: {terms} = {phrases.figure(node.value)}"

    yield Lines("Roll back, from the ends to the start", list(lines(tree.root, ())))
