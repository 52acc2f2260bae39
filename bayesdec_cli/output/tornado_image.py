"""Panels with a row for each input, drawn with matplotlib."""

from collections.abc import Sequence
from itertools import starmap
from typing import Any

from matplotlib.axes import Axes
from matplotlib.patches import Patch

from bayesdec_cli.output.marks_image import PENS
from bayesdec_cli.output.panels import Leeway, Tornado
from bayesdec_cli.output.text import printable

_SHADES = ("#5B5F97", "#C5C7E2")  # unlike the colour of any action
_CHANGED: Any = {"facecolor": "#F3C9C4", "edgecolor": "#B3261E", "hatch": "//", "linewidth": 0}
_BACKING = {"facecolor": "white", "edgecolor": "none", "pad": 1}
_END_LABEL: Any = {"textcoords": "offset points", "va": "center", "size": 11, "bbox": _BACKING}
_END_ROOM, _MOST_END_ROOM = 0.05, 0.35  # of the axes: beyond a label, and with it
_LABEL_WIDTH = 42  # letters
_NOTE_WIDTH = 38


def draw_tornado(tornado: Tornado, axes: Axes) -> list[tuple[Any, str]]:
    """Returns the entries of its legend."""
    thickness = 0.76 / len(tornado.series)
    for row, swing in enumerate(tornado.swings):
        for index, (low, high) in enumerate(swing.bars):
            y = row + thickness * (index + 0.5) - 0.38
            shade = _SHADES[index]
            axes.barh(y, high.x - low.x, 0.9 * thickness, low.x, color=shade, edgecolor=shade)
            for end, side, align in ((low, -1, "right"), (high, 1, "left")):
                axes.annotate(end.label, (end.x, y), (5 * side, 0), ha=align, **_END_LABEL)
    _name_rows([(swing.label, swing.detail) for swing in tornado.swings], axes)
    axes.use_sticky_edges = False
    now = axes.axvline(tornado.now.x, **PENS["now"])
    keys = [(Patch(color=c), name) for c, name in zip(_SHADES, tornado.series, strict=False)]
    return [*keys, (now, tornado.now.label)]


def fit_tornado(axes: Axes) -> None:
    """Make room for the labels at the ends of the bars. The figure must be laid out."""
    widest = max(text.get_window_extent().width for text in axes.texts)
    share = min(widest / axes.bbox.width + _END_ROOM, _MOST_END_ROOM)
    axes.margins(x=share / (1 - 2 * share))


def draw_leeway(leeway: Leeway, axes: Axes) -> list[tuple[Any, str]]:
    """Returns the entries of its legend."""
    for y, row in enumerate(leeway.rows):
        stays = axes.plot(row.stays, (y, y), color="0.6", linewidth=1.5)[0]
        for switch, end in row.changes:
            axes.barh(y, end - switch, 0.5, switch, **_CHANGED)
            axes.plot((switch, switch), (y - 0.3, y + 0.3), color=_CHANGED["edgecolor"], lw=2.5)
        notes = "\n".join(starmap(_note, row.switches)) or "no switch"
        axes.text(1.02, y, notes, transform=axes.get_yaxis_transform(), va="center", size=11)
    _name_rows([(row.label, row.detail) for row in leeway.rows], axes)
    axes.set_xlim(-leeway.reach, leeway.reach)
    now = axes.axvline(0, **PENS["now"])
    return [(now, "now"), (stays, Leeway.STAYS), (Patch(**_CHANGED), Leeway.CHANGES)]


def _name_rows(rows: Sequence[tuple[str, str]], axes: Axes) -> None:
    names = [f"{_shortened(name)}\n{detail}" for name, detail in rows]
    axes.set_yticks(range(len(rows)), names, size=11)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)


def _note(switch: str, decision: str) -> str:
    """Half of a policy would mislead, so a long one is left to the report."""
    note = printable(f"{switch}: {decision}")
    return note if len(note) <= _NOTE_WIDTH else switch


def _shortened(name: str) -> str:
    """A long name loses its middle, since both of its ends tell it from the others."""
    name, half = printable(name), _LABEL_WIDTH // 2
    return name if len(name) <= _LABEL_WIDTH else f"{name[: half - 1]}…{name[-half:]}"
