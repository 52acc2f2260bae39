"""A decision tree. What the file writes once and reuses by an alias is one node here too."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias

from bayesdec_cli.core.arrays import Number
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.problem import Problem
from bayesdec_cli.tree.events import Events, Evidence

NodeKind: TypeAlias = Literal["decide", "chance", "observe", "end"]

_NO_EVENTS = frozenset[int]()


class Cell(Protocol):
    """A number or a formula, as and where it was typed."""

    text: str

    def error(self, message: str) -> BayesdecError: ...


class Branch(NamedTuple):
    """`loss` is what is paid on the way to `node`: the cost, less the payoff."""

    name: str
    node: "TreeNode"
    loss: Number
    payoff: Cell | None = None
    cost: Cell | None = None
    p: Cell | None = None


@dataclass(eq=False, repr=False, slots=True)
class TreeNode:
    """A node that observes has a branch for each result of its event, in their order."""

    kind: NodeKind
    branches: tuple[Branch, ...] = ()
    probabilities: tuple[Number, ...] = ()  # of a chance node's branches
    event: int | None = None
    events_ahead: frozenset[int] = field(init=False)  # those observed here or further on
    height: int = field(init=False)  # the most branches from here to an end

    def __post_init__(self) -> None:
        ahead, height = _NO_EVENTS if self.event is None else frozenset([self.event]), 0
        for branch in self.branches:
            node = branch.node
            if node.height >= height:
                height = node.height + 1
            if not node.events_ahead <= ahead:
                ahead = (
                    node.events_ahead if ahead <= node.events_ahead else ahead | node.events_ahead
                )
        self.events_ahead, self.height = ahead, height

    def descendants(self) -> Iterator[tuple[tuple[str, ...], "TreeNode"]]:
        """This node and each below it, once, with the branches on the first path to it."""
        pending: list[tuple[tuple[str, ...], TreeNode]] = [((), self)]
        seen = {END}
        while pending:
            path, node = pending.pop()
            if node not in seen:
                seen.add(node)
                yield path, node
                pending += [((*path, branch.name), branch.node) for branch in node.branches[::-1]]


END = TreeNode("end")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class TreeProblem(Problem):
    """`root` is a branch with no name, since something may be paid before the first node."""

    kind = "tree"
    root: Branch
    events: Events
    exact: bool
    # Positions found in a tree that differs only in its nodes. Those that it shares still hold.
    rolled_back: Mapping[object, Any] = field(default_factory=dict)

    def nodes(self) -> Iterator[tuple[tuple[str, ...], TreeNode]]:
        return self.root.node.descendants()

    def allows(self, event: int, result: int, evidence: Evidence) -> bool:
        """Whether a result can happen after this evidence."""
        return bool(self.events.posterior(event, evidence)[result])

    def root_knowing(self, events: Iterable[int]) -> Branch:
        """The root of the same tree, had these events been observed before it starts."""
        root = self.root
        for event in reversed(list(events)):
            branches = tuple(root._replace(name=name) for name in self.events[event].results)
            root = Branch("", TreeNode("observe", branches, event=event), 0 * root.loss)
        return root
