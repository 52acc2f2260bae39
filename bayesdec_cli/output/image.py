"""Panels drawn with matplotlib."""

import io
import textwrap
import warnings
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, BinaryIO

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import ListedColormap, PowerNorm, to_rgba
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke
from matplotlib.ticker import Formatter, MaxNLocator
from matplotlib.transforms import ScaledTranslation

from bayesdec_cli.output.marks_image import draw_marks
from bayesdec_cli.output.numbers import currency_of
from bayesdec_cli.output.panels import (
    Bars,
    Chart,
    CountAxis,
    Key,
    Leeway,
    Map,
    Panel,
    Plane,
    Plot,
    Ranking,
    Tornado,
    figures,
)
from bayesdec_cli.output.plane_image import draw_plane
from bayesdec_cli.output.text import printable
from bayesdec_cli.output.tornado_image import draw_leeway, draw_tornado, fit_tornado
from bayesdec_cli.output.tree_image import draw_tree
from bayesdec_cli.output.trees import Tree

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#7F7F7F", "#F0E442")
_DASHES = ("-", "--", "-.", ":")
_STYLE: Any = {
    "text.parse_math": False,
    "font.size": 12,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.titlesize": 13,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "svg.fonttype": "none",
}
_HALO: Any = [withStroke(linewidth=3.5, foreground="white")]
_WIDTH = 10  # inches
_TITLE_LETTER = 0.115  # inches
_LETTERS_ACROSS = 56  # that fit on the bars of a panel
_DPI = 130
_LEGEND_BELOW: Any = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "ncols": 3}
_LEGEND_BESIDE: Any = {"loc": "upper left", "bbox_to_anchor": (1.01, 1)}
_POINTS: Any = {"marker": "o", "markersize": 5, "linewidth": 0.6}
_HIGHLIGHT: Any = {"color": "0.75", "linewidth": 9, "zorder": 1, "solid_capstyle": "butt"}

Legend = list[tuple[Any, str]]


class _Picture(Figure):
    """A notebook shows a bare figure only once pyplot has been used."""

    def _repr_png_(self) -> bytes:
        save(self, data := io.BytesIO(), "png")
        return data.getvalue()


class _Ticks(Formatter):
    def __init__(self, label: str) -> None:
        self.label = label

    def __call__(self, x: float, pos: int | None = None) -> str:
        return figures(self.label, [x], 4)[0]

    def format_ticks(self, values: list[float]) -> list[str]:
        noise = 1e-9 * np.ptp(values) if len(values) else 0  # as in a tick at 0.1 + 0.2 - 0.3
        return figures(self.label, (0.0 if abs(x) < noise else x for x in values), 6)


def to_figure(title: str, panels: Sequence[Panel]) -> Figure:
    """A tree takes a whole figure, as large as its labels need."""
    if isinstance(panels[0], Tree):
        with matplotlib.rc_context(_settings()):
            draw_tree(title, panels[0], figure := _Picture(dpi=_DPI))
        return figure
    return _stacked(title, [panel for panel in panels if not isinstance(panel, Tree)])


def _stacked(title: str, panels: Sequence[Plot]) -> Figure:
    heights = list(map(_height, panels))
    with matplotlib.rc_context(_settings()):
        layout = ConstrainedLayoutEngine(h_pad=0.08, w_pad=0.08)
        figure = _Picture(figsize=(_WIDTH, sum(heights) + 0.5), layout=layout)
        figure.suptitle(_wrapped(title, 80), fontsize=15)
        grid = figure.subplots(len(panels), squeeze=False, height_ratios=heights)[:, 0]
        key = Key()
        for panel, axes in zip(panels, grid, strict=True):
            axes.set_title(_wrapped(panel.title, 75))
            if legend := _draw(panel, axes, key):
                _add_legend(legend, panel, axes)
        # What depends on the width of the axes comes once the legends have taken their share.
        with warnings.catch_warnings(action="ignore"):  # saving gives the same ones again
            layout.execute(figure)
            for panel, axes in zip(panels, grid, strict=True):
                _fit(panel, axes, figure)
    return figure


def _add_legend(legend: Legend, panel: Plot, axes: Axes) -> None:
    handles, labels = zip(*legend, strict=True)
    # The space keeps matplotlib from hiding a label that starts with an underscore.
    texts = [f" {_wrapped(label, 26)}" for label in labels]
    if isinstance(panel, Tornado | Leeway) or (isinstance(panel, Map) and not panel.categories):
        under_ticks = axes.transAxes + ScaledTranslation(0, -0.5, axes.figure.dpi_scale_trans)
        axes.legend(handles, texts, bbox_transform=under_ticks, **_LEGEND_BELOW)
    else:
        axes.legend(handles, texts, **_LEGEND_BESIDE)


def _fit(panel: Plot, axes: Axes, figure: Figure) -> None:
    """Keep the title inside the figure and the ticks apart, and place the labels."""
    room = _WIDTH * (1 - axes.get_position().x0)
    headroom = draw_marks(panel.marks, axes) if isinstance(panel, Chart) else 0
    axes.set_title(_wrapped(panel.title, int(room / _TITLE_LETTER)), pad=6 + headroom, y=1)
    figure.set_figheight(figure.get_figheight() + headroom / 72)
    if isinstance(panel, Tornado):
        fit_tornado(axes)
    if not _ticks_overlap(axes):
        return
    if not isinstance(locator := axes.xaxis.get_major_locator(), MaxNLocator):  # they are names
        axes.tick_params(axis="x", rotation=90)
        return
    for bins in range(6, 1, -1):
        locator.set_params(nbins=bins)
        if not _ticks_overlap(axes):
            break


def _ticks_overlap(axes: Axes) -> bool:
    boxes = [label.get_window_extent().padded(3) for label in axes.get_xticklabels()]
    return any(a.overlaps(b) for a, b in pairwise(boxes))


def save(figure: Figure, stream: BinaryIO, form: str) -> list[str]:
    """Write a figure as png, svg or pdf, and return any notes on it."""
    with matplotlib.rc_context(_settings()), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        figure.savefig(stream, format=form, dpi=_DPI)
    if form != "svg" and any("Glyph" in str(each.message) for each in caught):
        return ["the plot's font lacks some characters; an .svg file leaves them to the viewer"]
    return []


def _settings() -> Any:
    """Of a user's matplotlibrc only the typefaces count, since names may need them.

    The rest could send names through LaTeX, or put white text on our white boxes.
    """
    kept = ("backend", "font.family", "font.sans-serif", "font.serif", "font.monospace")
    defaults = matplotlib.rcParamsDefault
    return {key: defaults[key] for key in defaults if key not in kept} | _STYLE


def _wrapped(text: str, width: int) -> str:
    return textwrap.fill(printable(text), width)


def label_axis(axis: Axis, label: str, width: int = 100) -> None:
    """Ticks are written as tables write numbers: as money or percentages, if the label is."""
    axis.set_label_text(_wrapped(label, width))
    axis.set_major_formatter(_Ticks(label))


def _count_along(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))


def _colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]


def _tint(index: int, opacity: float) -> tuple[float, float, float, float]:
    """Once the colours have run out, they come round again darker."""
    return to_rgba(_colour(index), min(1, opacity * (1 + index // len(_COLOURS))))


def _height(panel: Plot) -> float:
    if isinstance(panel, Tornado):
        return 1.2 + 0.65 * len(panel.swings)
    if isinstance(panel, Leeway):
        return 1.5 + 0.48 * len(panel.rows)
    if isinstance(panel, Ranking):
        return 1.4 + 0.4 * len(panel.names)
    if isinstance(panel, Map):
        return float(np.clip(1.5 + 7.5 * np.ptp(panel.y) / (np.ptp(panel.x) or 1), 3, 6.5))
    if isinstance(panel, Chart):
        labels = {each.label for each in panel.curves} | {each.label for each in panel.bands}
        return max(3.8, 1 + sum(0.08 + 0.22 * len(textwrap.wrap(each, 26)) for each in labels))
    return 5


def _draw(panel: Plot, axes: Axes, key: Key) -> Legend:
    if isinstance(panel, Chart):
        return _chart(panel, axes, key)
    if isinstance(panel, Plane):
        label_axis(axes.xaxis, panel.x_label)
        label_axis(axes.yaxis, panel.y_label, 45)
        return draw_plane(panel, axes, _COLOURS)
    if isinstance(panel, Bars):
        return _bars(panel, axes, key)
    if isinstance(panel, Tornado):
        label_axis(axes.xaxis, panel.label)
        return draw_tornado(panel, axes)
    if isinstance(panel, Leeway):
        label_axis(axes.xaxis, panel.label)
        return draw_leeway(panel, axes)
    if isinstance(panel, Ranking):
        return _ranking(panel, axes)
    return _map(panel, axes, key)


def _chart(chart: Chart, axes: Axes, key: Key) -> Legend:
    legend: Legend = []
    for label, x, y, style in chart.curves:
        pen = _HIGHLIGHT
        if style != "highlight":
            dash = ":" if style == "dashed" else _DASHES[key[label] // len(_COLOURS) % len(_DASHES)]
            pen = _POINTS if style == "points" else {"linewidth": 2.2}
            pen = {"color": _colour(key[label]), "ls": dash, **pen}
        legend.append((axes.plot(x, y, **pen)[0], label))
    low, high = chart.x_range
    drawn, shaded = [curve.label for curve in chart.curves], {}
    for label, start, stop in chart.bands:
        tint = _tint(key[label], 0.15)
        shaded[label] = axes.axvspan(max(start, low), min(stop, high), color=tint, linewidth=0)
    axes.set_xlim(low, high)
    if chart.y_range and np.ptp(chart.y_range):
        bottom, top = chart.y_range
        axes.set_ylim(bottom - (top - bottom) / 20, top + (top - bottom) / 20)
    if chart.is_of_counts:
        _count_along(axes.xaxis)
    label_axis(axes.xaxis, chart.x_label)
    label_axis(axes.yaxis, chart.y_label, 30)
    return legend + [(patch, label) for label, patch in shaded.items() if label not in drawn]


def _bars(bars: Bars, axes: Axes, key: Key) -> Legend:
    legend: Legend = []
    width, few = 0.8 / len(bars.series), bars.values.size <= 24
    digits = 4 if currency_of(bars.label) else 3  # or $56.86 would be $56.90
    written = {value: figures(bars.label, [value], digits)[0] for value in bars.values.flat}
    # Figures stand upright where they would be wider than their bars.
    upright = few and bars.values.size * max(map(len, written.values())) > _LETTERS_ACROSS
    for index, name in enumerate(bars.series):
        values, best = bars.values[:, index], bars.best[:, index].tolist()
        at = np.arange(len(values)) - 0.4 + width * (index + 0.5)
        colour = _colour(key[name])
        colours = [to_rgba(colour, 1 if b or not bars.best.any() else 0.4) for b in best]
        texts = [written[v] * few + "*" * b for v, b in zip(values, best, strict=True)]
        drawn = axes.bar(at, values, width * 0.94, color=colours)
        axes.bar_label(drawn, texts, rotation=90 * upright, padding=2)
        legend.append((Patch(color=colour), name))
    groups = [_wrapped(group, 18) for group in bars.groups]
    axes.set_xticks(range(len(groups)), groups)
    axes.axhline(0, color="black", linewidth=0.8)
    label_axis(axes.yaxis, bars.label, 45)
    axes.margins(y=0.2 if upright else 0.08)
    return legend if len(legend) > 1 else []


def _ranking(ranking: Ranking, axes: Axes) -> Legend:
    rows, values, margins = range(len(ranking.names)), ranking.values, ranking.margins
    bars = axes.barh(rows, values, 0.6, xerr=margins, color=_colour(5), capsize=4 * margins.any())
    texts = [figures(ranking.label, [value], 3)[0] for value in values]
    axes.bar_label(bars, texts, padding=5, path_effects=_HALO)
    axes.set_yticks(rows, [_wrapped(name, 36) for name in ranking.names])
    axes.set_ylim(len(rows) - 0.4, -0.6)
    label_axis(axes.xaxis, ranking.label)
    limit = ranking.limit
    axes.set_xlim(0, 1.15 * max(*(values + margins), limit.x if limit else 0) or 1)
    if not limit:
        return []
    label = f"{limit.label}: {figures(ranking.label, [limit.x], 3)[0]}"
    return [(axes.axvline(limit.x, color=_colour(1), linestyle="--"), label)]


def _map(panel: Map, axes: Axes, key: Key) -> Legend:
    legend: Legend = []
    x, y = (_extent(axis) for axis in (panel.x, panel.y))
    image: Any = {
        "extent": (*x, *y),
        "origin": "lower",
        "interpolation": "nearest",
        "aspect": "equal" if panel.to_scale and 0.1 < np.ptp(y) / np.ptp(x) < 4 else "auto",
    }
    if panel.categories:
        tints = [_tint(key[name], 0.3) for name in panel.categories]
        axes.imshow(panel.values, ListedColormap(tints), vmin=-0.5, vmax=len(tints) - 0.5, **image)
        legend += [(Patch(color=c), name) for c, name in zip(tints, panel.categories, strict=True)]
    else:
        shades = "Blues_r" if panel.dark_is_low else "Blues"
        shown = axes.imshow(panel.values, shades, norm=PowerNorm(panel.gamma), **image)
        axes.figure.colorbar(shown, cax=axes.inset_axes((1.02, 0, 0.025, 1)))
    gridded = min(len(panel.x), len(panel.y)) > 1
    for label, density in panel.contours:
        levels = density.max() * np.exp([-4.5, -2, -0.5])  # 3, 2 and 1 sd from a normal's mean
        axes.contour(
            panel.x, panel.y, density, levels, colors=[_colour(key[label])], linewidths=1.5
        )
        legend.append((Line2D([], [], color=_colour(key[label])), f"density of {label}"))
    if panel.barred and panel.barred[1].any() and gridded:
        label, barred = panel.barred
        axes.contourf(panel.x, panel.y, barred, [0.5, 2], colors=["#FFFFFF40"], hatches=["//"])
        legend.append((Patch(facecolor="white", edgecolor="black", hatch="//"), label))
    marked = {}
    for label, at, edge, chosen, tag in panel.outlines:
        # Where colours stand for actions, a place has none.
        pen: Any = {
            "color": _colour(1) if chosen and not panel.categories else "0.2",
            "path_effects": _HALO,
        }
        if edge is not None:
            axes.plot(*edge, linestyle="-" if chosen else "--", linewidth=2, **pen)
        axes.annotate(tag, at, (7, 5), textcoords="offset points", weight="bold", **pen)
        marked[label] = axes.plot(*at, "X" if chosen else "o", markersize=9, **pen)[0]
    axes.set(xlim=x, ylim=y)
    sides = zip((axes.xaxis, axes.yaxis), (panel.x, panel.y), panel.axes, strict=True)
    for axis, values, label in sides:
        label_axis(axis, label, 60)
        if isinstance(label, CountAxis) or (values % 1 == 0).all():
            _count_along(axis)
    return legend + [(line, label) for label, line in marked.items()]


def _extent(axis: Any) -> tuple[float, float]:
    half = (axis[1] - axis[0]) / 2 if len(axis) > 1 else 0.5
    return float(axis[0] - half), float(axis[-1] + half)
