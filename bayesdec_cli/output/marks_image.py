"""A chart's vertical lines, with their labels in rows above it, drawn with matplotlib."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from bayesdec_cli.core.arrays import Array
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
_OVERHANG = 40  # how far a label may reach past either end of the axes
_OFFSET: Any = {"xycoords": ("data", "axes fraction"), "textcoords": "offset points"}


def draw_marks(marks: Sequence[Mark], axes: Axes) -> float:
    """Returns the height of the labels. The figure must be laid out, since they are measured."""
    marks, points = sorted(marks, key=lambda mark: mark.x), 72 / axes.figure.dpi
    texts = [axes.annotate(printable(m.label), (m.x, 1), (0, 0), **_OFFSET) for m in marks]
    for mark, text in zip(marks, texts, strict=True):
        text.set(weight="normal" if mark.role == "plain" else "bold", in_layout=False)
    x = np.array([axes.transData.transform((mark.x, 0))[0] for mark in marks]) * points
    widths = np.array([text.get_window_extent().width for text in texts]) * points + 2 * _GAP
    start, end = axes.bbox.intervalx * points + (-_OVERHANG, _OVERHANG)

    def rows(split: int) -> list[int]:
        """The labels before `split` are to the left of their lines, and the rest to the right."""
        rightward = _steps(-x[split:][::-1], widths[split:][::-1])[::-1]
        return _steps(x[:split], widths[:split]) + rightward

    def faults(split: int) -> tuple[int, int]:
        outside = sum((x - widths)[:split] < start) + sum((x + widths)[split:] > end)
        return outside, sum(rows(split))

    split = min(range(len(marks) + 1), key=faults)
    for index, (mark, text, row) in enumerate(zip(marks, texts, rows(split), strict=True)):
        axes.axvline(mark.x, **PENS[mark.role])
        if row >= _MOST_ROWS:
            text.remove()
            continue
        text.xyann = _GAP - widths[index] * (index < split), row * _ROW + _GAP + 1
        pole = {"arrowstyle": "-", "shrinkA": 0, "shrinkB": 0, **PENS[mark.role]}
        axes.annotate("", (mark.x, 1), (0, (row + 1) * _ROW - 1), arrowprops=pole, **_OFFSET)
    return _ROW * min(max(rows(split), default=-1) + 1, _MOST_ROWS)


def _steps(x: Array, widths: Array) -> list[int]:
    """The row of each label, which reaches left from its `x`: above every line that it passes."""
    rows: list[int] = []
    for left in x - widths:
        passed = (row for row, at in zip(rows, x, strict=False) if at > left)
        rows.append(max(passed, default=-1) + 1)
    return rows
