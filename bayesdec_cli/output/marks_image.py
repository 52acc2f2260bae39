"""A chart's vertical lines, with their labels in rows above it, drawn with matplotlib."""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

from matplotlib.axes import Axes

from bayesdec_cli.output.panels import Mark
from bayesdec_cli.output.text import printable

PENS: Any = {
    "plain": {"color": "0.35", "linewidth": 1, "linestyle": "--"},
    "now": {"color": "black", "linewidth": 1.6, "linestyle": "-"},
    "best": {"color": "black", "linewidth": 1.6, "linestyle": ":"},
}
# Sizes are in points.
_ROW = 17
_GAP = 4
_MOST_ROWS = 8
_BACKING = {"facecolor": "white", "edgecolor": "none", "pad": 1}


class _Flag(NamedTuple):
    """A line at `x` that rises to a `row`, where its label reaches from `left` to `right`."""

    x: float
    row: int
    left: float
    right: float

    def overlaps(self, other: "_Flag") -> bool:
        return self.row == other.row and self.left < other.right and other.left < self.right

    def crosses(self, other: "_Flag") -> bool:
        return self.row >= other.row and other.left < self.x < other.right


def draw_marks(marks: Sequence[Mark], axes: Axes) -> float:
    """Returns the height of the labels. The figure must be laid out, since they are measured."""
    points = 72 / axes.figure.dpi
    start, end = axes.bbox.intervalx * points
    flags: list[_Flag] = []
    # From the middle outwards, so that the lines of a cluster rise in steps behind its labels.
    middle = sum(axes.get_xlim()) / 2
    for label, at, role in sorted(marks, key=lambda m: (m.role == "plain", abs(m.x - middle))):
        axes.axvline(at, **PENS[role])
        weight = "normal" if role == "plain" else "bold"
        style: Any = {"textcoords": "offset points", "xycoords": ("data", "axes fraction")}
        text = axes.annotate(printable(label), (at, 1), (0, 0), weight=weight, **style)
        text.set(in_layout=False, bbox=_BACKING, zorder=4)
        x = axes.transData.transform((at, 0))[0] * points
        width = text.get_window_extent().width * points + 2 * _GAP
        lefts = [left for left in (x, x - width) if start <= left <= end - width] or [start]
        options = (_Flag(x, n, left, left + width) for n, left in product(range(_MOST_ROWS), lefts))
        clear = [flag for flag in options if not any(map(flag.overlaps, flags))]
        if not clear:
            text.remove()
            continue
        flag = min(clear, key=lambda a: sum(a.crosses(b) + b.crosses(a) for b in flags))
        flags.append(flag)
        text.xyann = flag.left - x + _GAP, flag.row * _ROW + _GAP + 1
        pole = {"arrowstyle": "-", "shrinkA": 0, "shrinkB": 0, **PENS[role]}
        axes.annotate("", (at, 1), (0, (flag.row + 1) * _ROW - 1), arrowprops=pole, **style)
    return _ROW * max((flag.row + 1 for flag in flags), default=0)
