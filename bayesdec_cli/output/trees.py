"""A rolled-back tree: as much of it as there is room for, its outline, and its working.

Every figure here has the sign of the user's file. The value of a node counts the amounts on the way
to it, so an end shows its route's total, and a chance node the average of the nodes that follow.
"""

import heapq
from collections.abc import Callable, Iterator, Sequence
from typing import Generic, Literal, NamedTuple, TypeAlias, TypeVar

from bayesdec_cli.core.arrays import Number
from bayesdec_cli.core.names import listing
from bayesdec_cli.core.record import CURRENCIES, Measure
from bayesdec_cli.output import phrases
from bayesdec_cli.output.blocks import Aside, Block, Lines
from bayesdec_cli.output.numbers import probability
from bayesdec_cli.output.text import printable

Place = TypeVar("Place")  # whatever a source needs in order to describe one of its nodes
Route: TypeAlias = tuple[int, ...]  # the branches that lead to a node, by position

# Past these a tree shows only its policy, and a node only its leading branches.
MOST_NODES = 60
MOST_BRANCHES = 12
MOST_DEPTH = 16
MOST_NODES_WORKED = 250  # The working takes no line for an end, so it can go further.

_MARKS = {"decision": "□", "chance": "○", "end": "◁"}
_ROUNDING = 1e-9  # in a sum of probabilities
_WIDTH = 80
_LEAST_NAME_WIDTH = 10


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


def unfold(
    start: Place, describe: Callable[[Place], Node[Place]], most: int = MOST_NODES
) -> Unfolded:
    """The whole of a small tree. Of a large one, the policy, along its likeliest routes first.

    `describe` gives the node at a place, with branches that lead to further places. It is called
    only for what is shown or next to it, so the source may be of any size.
    """
    found = _whole(start, describe, most) or _policy(start, describe, most)

    def nested(route: Route) -> Unfolded:
        kind, value, branches, label, note, left_out = found[route]
        shown = [
            Branch(branch.name, nested((*route, index)), *branch[2:])
            for index, branch in enumerate(branches)
            if (*route, index) in found
        ]
        return Node(kind, value, shown, label, note, left_out + len(branches) - len(shown))

    return nested(())


def _whole(
    start: Place, describe: Callable[[Place], Node[Place]], most: int
) -> dict[Route, Node[Place]]:
    """Every node, or none if there are too many."""
    found: dict[Route, Node[Place]] = {}
    waiting: list[tuple[Route, Place]] = [((), start)]
    while waiting:
        route, place = waiting.pop()
        node = found[route] = describe(place)
        waiting += [((*route, index), branch.to) for index, branch in enumerate(node.branches)]
        if len(found) + len(waiting) > most or len(route) > MOST_DEPTH:
            return {}
    return found


def _policy(
    start: Place, describe: Callable[[Place], Node[Place]], most: int
) -> dict[Route, Node[Place]]:
    """A branch that is not chosen shows its value, and nothing beyond."""
    found: dict[Route, Node[Place]] = {(): describe(start)}
    queue: list[tuple[float, Route]] = [(-1.0, ())]  # minus the chance of reaching each
    while queue:
        reach, route = heapq.heappop(queue)
        node = found[route]
        if len(found) + min(len(node.branches), MOST_BRANCHES) > most or len(route) == MOST_DEPTH:
            continue
        for index in _leading(node, describe):
            branch = node.branches[index]
            found[*route, index] = describe(branch.to)
            if chance := float(branch.chosen or branch.probability or 0):
                heapq.heappush(queue, (reach * chance, (*route, index)))
    return found


def _leading(node: Node[Place], describe: Callable[[Place], Node[Place]]) -> list[int]:
    """The positions of the likeliest branches, or of the best."""

    def rank(index: int) -> tuple[bool, float]:
        branch = node.branches[index]
        if branch.probability is not None:
            return False, -float(branch.probability)
        return not branch.chosen, abs(float(describe(branch.to).value - node.value))

    return heapq.nsmallest(MOST_BRANCHES, range(len(node.branches)), rank)


def omissions(root: Unfolded) -> str:
    """A sentence on what is left out, or nothing where the tree is whole."""

    def count(node: Unfolded) -> int:
        return node.left_out + sum(count(branch.to) for branch in node.branches)

    def chance_shown(node: Unfolded) -> float:
        taken = [branch for branch in node.branches if branch.chosen][:1] or node.branches
        shares = (float(b.chosen or b.probability or 0) * chance_shown(b.to) for b in taken)
        return 1.0 if node.kind == "end" else sum(shares)

    if not (missing := count(root)):
        return ""
    shown = "only the best policy"
    if (chance := chance_shown(root)) < 1 - _ROUNDING:
        shown = "only the best policy's likeliest routes"
        shown += f", which reach an end with probability {probability(chance)}" * (chance > 0)
    return (
        f"The tree is large, so this shows {shown}. It leaves out {branches(missing)} (…) and what "
        "lies beyond, which the values still count."
    )


def branches(count: int, adjective: str = "") -> str:
    return f"{count:,} {adjective}branch{'es' * (count != 1)}"


def amount_on(branch: Branch[Unfolded], measure: Measure) -> str:
    """Nothing where it would only repeat the total at the branch's end."""
    repeats = branch.to.kind == "end" and branch.amount == branch.to.value
    return "" if repeats or not branch.amount else phrases.money(measure, branch.amount)


def meaning(measure: Measure) -> str:
    return f"Each value is the {phrases.axis(measure)}, counting all amounts on the way."


class _Row(NamedTuple):
    stem: str
    under: str  # the stem of any further lines that the words take
    words: str
    figures: tuple[str, str, str] = ("", "", "")
    note: str = ""


def outline(tree: Tree) -> Iterator[Block]:
    """The tree for a report: a node to a row, with its figures in columns."""
    from rich.cells import cell_len, set_cell_size
    from rich.text import Text

    from bayesdec_cli.output.terminal import make_console

    rows = [_Row("", "", "", ("prob.", tree.measure.word, "value"))]
    rows += _rows(Branch("" if tree.root.label else "start", tree.root), "", "", tree.measure)
    cells = zip(*(row.figures for row in rows), strict=True)
    columns = [_aligned(column) for column in cells if any(column[1:])]
    figures = ["".join(row) for row in zip(*columns, strict=True)]
    needed = max(len(row.stem) + cell_len(row.words + row.note) for row in rows)
    room = min(needed, _WIDTH - len(figures[0]))
    lines, console = [], make_console()
    for (stem, under, words, _, note), beside in zip(rows, figures, strict=True):
        width = max(room - len(stem), min(_LEAST_NAME_WIDTH, needed - len(stem)))
        fits = cell_len(words + note) <= width
        text = Text(words + note if fits else f"{words}\n{note.strip()}".strip())
        first, *rest = (part.plain for part in text.wrap(console, width))
        lines.append((stem + set_cell_size(first, width) + beside).rstrip())
        lines += [(under + part).rstrip() for part in rest]
    yield Lines(f"{tree.title} (□ decision, ○ chance, ◁ end; * marks the choice)", lines)
    yield Aside(f"{meaning(tree.measure)} {omissions(tree.root)}".strip())


def _rows(branch: Branch[Unfolded], fork: str, stem: str, measure: Measure) -> Iterator[_Row]:
    """`fork` leads to this branch's node, and `stem` to all that is under it."""
    node = branch.to
    words = ": ".join(filter(None, [branch.name + "*" * branch.chosen, node.label]))
    words += " …" * bool(node.left_out and not node.branches)
    note = f" [{printable(node.note)}]" if node.note else ""
    chance = "" if branch.probability is None else probability(branch.probability)
    figures = chance, amount_on(branch, measure), phrases.money(measure, node.value)
    under = stem + ("│ " if node.branches else "  ")
    yield _Row(f"{fork}{_MARKS[node.kind]} ", under, printable(words), figures, note)
    for position, each in enumerate(node.branches, 1):
        last = position == len(node.branches) + node.left_out
        yield from _rows(
            each, stem + ("└─" if last else "├─"), stem + ("  " if last else "│ "), measure
        )
    if node.branches and node.left_out:
        yield _Row(f"{stem}└─… ", f"{stem}    ", branches(node.left_out, "more "))


def _aligned(column: Sequence[str]) -> list[str]:
    """A heading and its numbers, which line up on their points."""
    heading, *cells = column
    tails = [len(cell.lstrip(f"-0123456789,{CURRENCIES}")) for cell in cells]
    padded = [cell + " " * (max(tails) - tail) for cell, tail in zip(cells, tails, strict=True)]
    width = 2 + max(len(heading), *map(len, padded))
    return [cell.rjust(width) for cell in (heading, *padded)]


def rollback_working(tree: Tree) -> Iterator[Block]:
    """Each node's value from those that follow it, from the ends back to the start."""
    best = "greatest" if tree.measure.sign < 0 else "least"

    def lines(node: Unfolded, route: tuple[str, ...]) -> Iterator[str]:
        for branch in node.branches:
            yield from lines(branch.to, (*route, branch.name))
        if not node.branches:
            return
        where, value = " > ".join(route) or "start", phrases.figure(node.value)
        if node.kind == "chance":
            chances = [branch.probability for branch in node.branches]
            terms = phrases.averaged(
                tree.measure, chances, [branch.to.value for branch in node.branches]
            )
            yield f"  ○ {where}: {terms}{' + …' * bool(node.left_out)} = {value}"
        else:
            options = [f"{phrases.figure(b.to.value)} ({b.name})" for b in node.branches]
            options += [f"{node.left_out:,} more"] * bool(node.left_out)
            chosen = listing((branch.name for branch in node.branches if branch.chosen), "or")
            among = listing(options, most=len(options))
            yield f"  □ {where}: the {best} of {among} is {value}, so choose {chosen}"

    if steps := list(lines(tree.root, ())):
        yield Lines("Roll back, from the totals at the ends to the start", steps)
    if left_out := omissions(tree.root):
        yield Aside(left_out)
