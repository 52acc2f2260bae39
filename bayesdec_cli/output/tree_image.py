"""A rolled-back tree drawn with matplotlib, with its risk profile beside it.

Lengths are in points, from the top left. Every label is measured before anything is placed: each
depth gets a column as wide as its labels, and each branch a band as tall as all that follows it.
"""

import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Affine2D

from bayesdec_cli.output import phrases, trees
from bayesdec_cli.output.numbers import probability
from bayesdec_cli.output.profile import profile_bars
from bayesdec_cli.output.text import printable
from bayesdec_cli.output.trees import Branch, Node, Tree, Unfolded

_INCH = 72
_MARGIN = 20
_GAP = 12  # between labels
_LIFT = 3  # between a line and its labels
_INDENT = 14  # of a branch's labels, which leaves room to cross it out
_FAN = 24  # the width in which a node's branches spread
_RADIUS = 7  # of a node
_BAR_WIDTH, _BAR_PITCH = 150, 20
_MOST_WIDTH, _MOST_HEIGHT = 20 * _INCH, 12.5 * _INCH  # Shrunk to a slide, more is unreadable.
_MOST_CUT = 1.5  # in the number of nodes, from one try to the next

_BLUE, _INK, _GREY, _FAINT = "#0072B2", "0.1", "0.38", "0.62"
_SHAPES = {"decision": ("s", "#9CCDEB"), "chance": ("o", "#F6D58E"), "end": ("<", "#A6DDCB")}
_CHOSEN: Any = {"color": _BLUE, "linewidth": 3}
_TEXT: Any = {"size": 11, "color": _INK, "va": "top"}
_ASIDE: Any = {"color": _GREY, "size": 10}
_NOTE: Any = _ASIDE | {"style": "italic"}
_LEFT_OUT: Branch[Unfolded] = Branch("", Node("chance", 0))


class _Label(NamedTuple):
    text: Text
    width: float
    height: float

    def put(self, left: float, top: float) -> None:
        self.text.set_position((left, top))


class _Page:
    """A figure to write on before its size is known."""

    def __init__(self, figure: Figure) -> None:
        self.figure = figure
        self.flip = Affine2D().scale(1 / _INCH, -1 / _INCH)
        self.points = self.flip + figure.dpi_scale_trans

    def label(self, words: str, wrap: int = 26, **style: Any) -> _Label:
        words = textwrap.fill(printable(words), wrap, max_lines=5, placeholder=" …")
        style = _TEXT | style
        text = self.figure.text(0, 0, words, transform=self.points, **style)
        with warnings.catch_warnings(action="ignore"):  # Saving reports any missing characters.
            box = text.get_window_extent().transformed(self.points.inverted())
        return _Label(text, box.width, abs(box.height)) if words else _Label(text, 0, 0)

    def line(self, x: list[float], y: list[float], **pen: Any) -> None:
        self.figure.add_artist(Line2D(x, y, transform=self.points, **pen))

    def node(self, kind: str, x: float, y: float) -> None:
        marker, fill = _SHAPES[kind]
        size = _RADIUS * (1.4 if kind == "end" else 2)
        self.line([x], [y], marker=marker, markersize=size, mfc=fill, mec=_INK, zorder=3)

    def strike(self, x: float, y: float) -> None:
        """The two strokes that cross out a branch."""
        for left in (x - 4, x):
            self.line([left, left + 4], [y + 5, y - 5], color=_INK, linewidth=1.2)

    def resize(self, width: float, height: float) -> None:
        self.figure.set_size_inches(width / _INCH, height / _INCH)
        self.flip.translate(0, height / _INCH)


@dataclass
class _Limb:
    """A branch with its node. Its name and value are over its line, and the rest under it.

    An end has its value and its note to the right instead.
    """

    branch: Branch[Unfolded]
    depth: int
    on_policy: bool
    name: _Label
    terms: _Label
    value: _Label
    note: _Label
    limbs: list["_Limb"]
    above: float = 0  # how far its band reaches from its line
    below: float = 0
    drop: float = 0  # of its line, below the node that it leaves

    @property
    def is_end(self) -> bool:
        return self.branch.to.kind == "end"

    @property
    def width(self) -> float:
        if self.is_end:
            return _INDENT + max(self.name.width, self.terms.width) + _GAP + 2 * _RADIUS
        over = self.name.width + max(self.value.width, 2 * _RADIUS)
        return _INDENT + _GAP + max(over, self.terms.width + max(self.note.width, 2 * _RADIUS))

    def walk(self) -> Iterator["_Limb"]:
        yield self
        for limb in self.limbs:
            yield from limb.walk()


def draw_tree(title: str, tree: Tree, figure: Figure) -> None:
    """With as many nodes as fit a slide."""
    page, root = _Page(figure), tree.root
    while True:
        width, height = _draw(page, title, tree._replace(root=root))
        excess = max(width / _MOST_WIDTH, height / _MOST_HEIGHT)
        most = int(_count(root) / min(excess, _MOST_CUT))
        root = trees.unfold(tree.root, lambda node: node, most)
        if excess <= 1 or not root.branches:
            break
        figure.clear()
    page.resize(width, height)


def _count(node: Unfolded) -> int:
    return 1 + sum(_count(branch.to) for branch in node.branches)


def _draw(page: _Page, title: str, tree: Tree) -> tuple[float, float]:
    """Returns the width and the height that it takes."""
    heading = page.label(title, 70, size=16, weight="bold")
    heading.put(_MARGIN, _MARGIN)
    worth = phrases.amount(tree.measure, tree.root.value)
    answer = page.label(f"{tree.title}. The {phrases.expected(tree.measure)} is {worth}.", 90)
    answer.put(_MARGIN, _MARGIN + heading.height + 2 * _LIFT)
    top = _MARGIN + heading.height + answer.height + 2 * _GAP
    root = _measure(page, tree, Branch("", tree.root), 0, True)
    limbs = list(root.walk())
    widths = np.zeros(1 + max(limb.depth for limb in limbs))
    for limb in limbs:
        widths[limb.depth] = max(widths[limb.depth], limb.width)
    rights = (_MARGIN - _FAN + np.cumsum(widths + _FAN)).tolist()
    ends = [limb for limb in limbs if limb.is_end]
    notes = rights[-1] + 2 * _GAP + max((end.value.width for end in ends), default=0)
    right = notes + max((end.note.width for end in ends), default=0)
    _place(page, root, top + root.above, rights, notes)
    bottom = top + root.above + root.below
    key_right, key_bottom = _key(page, tree, bottom + _GAP, right)
    left = max(right, key_right) + 3 * _GAP
    right, bottom = _profile(page, tree, left, top) if tree.profile else (left, top)
    right = max(right, _MARGIN + heading.width, _MARGIN + answer.width)
    return right + _MARGIN, max(key_bottom, bottom) + _MARGIN


def _measure(page: _Page, tree: Tree, branch: Branch[Unfolded], depth: int, taken: bool) -> _Limb:
    node, measure = branch.to, tree.measure
    terms = [] if branch.probability is None else [f"p = {probability(branch.probability)}"]
    if amount := trees.amount_on(branch, measure):
        is_cost = measure.sign < 0 and amount.startswith("-")
        terms.append(f"cost {amount[1:]}" if is_cost else f"{measure.word} {amount}")
    note = "; ".join(filter(None, [node.label, node.note]))
    limb = _Limb(
        branch,
        depth,
        taken,
        page.label(branch.name, weight="bold" if branch.chosen else "normal"),
        page.label(", ".join(terms), 40, **_ASIDE),
        page.label(
            phrases.money(measure, node.value), 60, weight="bold", color=_BLUE if taken else _GREY
        ),
        page.label(note, 32, **({} if node.kind == "end" else _NOTE)),
        [
            _measure(page, tree, each, depth + 1, taken and bool(each.chosen or each.probability))
            for each in node.branches
        ],
    )
    if node.left_out:
        limb.limbs.append(_stub(page, node, depth + 1))
    _spread(limb)
    return limb


def _stub(page: _Page, node: Unfolded, depth: int) -> _Limb:
    """It stands for the branches of a node that are left out, and has no node of its own."""
    count = trees.branches(node.left_out, "more " if node.branches else "")
    name = page.label(f"{count} …", **_NOTE)
    blank = page.label("")
    stub = _Limb(_LEFT_OUT, depth, False, name, blank, blank, blank, [])
    _spread(stub)
    return stub


def _spread(limb: _Limb) -> None:
    """Stack the bands of what follows, and put the limb midway between the first and last."""
    over, under = limb.value.height + _RADIUS, limb.note.height + _RADIUS
    if limb.is_end:
        over = under = max(limb.value.height, limb.note.height) / 2
    limb.above = max(limb.name.height, over) + 2 * _LIFT
    limb.below = max(limb.terms.height, under) + 3 * _LIFT
    if limb.limbs:
        drops = np.cumsum([0, *(a.below + b.above for a, b in pairwise(limb.limbs))])
        for each, drop in zip(limb.limbs, drops - drops[-1] / 2, strict=True):
            each.drop = drop
        first, last = limb.limbs[0], limb.limbs[-1]
        limb.above = max(limb.above, first.above - first.drop)
        limb.below = max(limb.below, last.below + last.drop)


def _place(page: _Page, limb: _Limb, y: float, rights: list[float], notes: float) -> None:
    """`rights` has the right edge of each column, and `notes` is where those of the ends start."""
    left = rights[limb.depth - 1] + _FAN if limb.depth else _MARGIN
    right = rights[-1 if limb.is_end else limb.depth]
    limb.name.put(left + _INDENT, y - _LIFT - limb.name.height)
    limb.terms.put(left + _INDENT, y + _LIFT + 1)
    if limb.is_end:
        limb.value.put(notes - _GAP - limb.value.width, y - limb.value.height / 2)
        limb.note.put(notes, y - limb.note.height / 2)
    else:
        limb.value.put(right - _LIFT - limb.value.width, y - _RADIUS - _LIFT - limb.value.height)
        limb.note.put(right - _LIFT - limb.note.width, y + _RADIUS + _LIFT)
    if limb.branch is not _LEFT_OUT:
        page.node(limb.branch.to.kind, right - _RADIUS, y)
    for each in limb.limbs:
        level, end = y + each.drop, rights[-1 if each.is_end else each.depth] - _RADIUS
        width = _CHOSEN["linewidth"] if each.branch.chosen else 1.2
        pen: Any = {"color": _BLUE if each.on_policy else _FAINT, "linewidth": width}
        is_stub = each.branch is _LEFT_OUT
        page.line([right, right + _FAN, end], [y, level, level], ls=":" if is_stub else "-", **pen)
        if limb.branch.to.kind == "decision" and not (each.branch.chosen or is_stub):
            page.strike(right + _FAN + _INDENT / 2, level)
        _place(page, each, level, rights, notes)


def _key(page: _Page, tree: Tree, top: float, right: float) -> tuple[float, float]:
    """What the marks mean, under the tree. Returns its right and bottom edges."""
    x, y = float(_MARGIN), top + _RADIUS
    for name in (*_SHAPES, "chosen", "rejected"):
        if name in _SHAPES:
            page.node(name, x + _GAP, y)
        elif name == "chosen":
            page.line([x, x + 2 * _GAP], [y, y], **_CHOSEN)
        else:
            page.line([x, x + 2 * _GAP], [y, y], color=_FAINT, linewidth=1.2)
            page.strike(x + _GAP, y)
        label = page.label(name, **_ASIDE)
        label.put(x + 2 * _GAP + 2 * _LIFT, y - label.height / 2)
        x += label.width + 4 * _GAP
    words = f"{trees.meaning(tree.measure)} {trees.omissions(tree.root)}"
    caption = page.label(words, int(max(right, x) / 6), **_ASIDE)
    caption.put(_MARGIN, y + _GAP + _LIFT)
    return max(x, _MARGIN + caption.width), y + _GAP + _LIFT + caption.height


def _profile(page: _Page, tree: Tree, left: float, top: float) -> tuple[float, float]:
    """A bar for each total, the greatest at the top. Returns the right and bottom edges."""
    bars = profile_bars(tree)
    heading = page.label("Risk profile", size=13, weight="bold")
    heading.put(left, top)
    total = phrases.axis(tree.measure, f"total {tree.measure.word}")
    about = page.label(f"of the best policy: the probability of each {total}", 36, **_ASIDE)
    about.put(left, top + heading.height + _LIFT)
    names = [page.label(name, 60) for name in bars.groups]
    start = left + max(name.width for name in names) + _GAP
    y, right = top + heading.height + about.height + _LIFT, left + about.width
    for name, chance in zip(names[::-1], bars.values[::-1, 0].tolist(), strict=True):
        y += _BAR_PITCH
        end = start + max(1, _BAR_WIDTH * chance / bars.values.max())
        page.line([start, end], [y, y], color=_BLUE, linewidth=14, solid_capstyle="butt")
        name.put(start - _GAP / 2 - name.width, y - name.height / 2)
        figure = page.label(probability(chance), **_ASIDE)
        figure.put(end + _GAP / 2, y - figure.height / 2)
        right = max(right, end + _GAP / 2 + figure.width)
    return right, y + _GAP
