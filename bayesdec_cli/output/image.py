"""Panels drawn with matplotlib."""

import io
import textwrap
import warnings
from collections.abc import Sequence
from itertools import cycle, pairwise
from typing import Any, BinaryIO

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import ListedColormap, PowerNorm, to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke
from matplotlib.ticker import Formatter

from bayesdec_cli.output.numbers import currency_of, distinct, number, with_currency
from bayesdec_cli.output.panels import Bars, Chart, Map, Panel, Plane, Plot, Ranking, Tornado
from bayesdec_cli.output.plane_image import draw_plane
from bayesdec_cli.output.text import printable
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
_WIDTH = 10
_DPI = 130
_LEGEND_BELOW: Any = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.14), "ncols": 3}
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
    def __init__(self, currency: str) -> None:
        self.currency = currency

    def __call__(self, x: float, pos: int | None = None) -> str:
        return with_currency(number(x), self.currency)

    def format_ticks(self, values: list[float]) -> list[str]:
        noise = 1e-9 * np.ptp(values) if len(values) else 0  # as in a tick at 0.1 + 0.2 - 0.3
        figures = distinct((0.0 if abs(x) < noise else x for x in values), 6)
        return [with_currency(text, self.currency) for text in figures]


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
        figure = _Picture(figsize=(_WIDTH, sum(heights) + 0.5), layout="constrained")
        figure.suptitle(_wrapped(title, 80), fontsize=15)
        grid = figure.subplots(len(panels), squeeze=False, height_ratios=heights)
        for panel, axes in zip(panels, grid[:, 0], strict=True):
            axes.set_title(_wrapped(panel.title, 75))
            if legend := _draw(panel, axes):
                handles, labels = zip(*legend, strict=True)
                # The space keeps matplotlib from hiding a label that starts with an underscore.
                texts = [f" {_wrapped(label, 26)}" for label in labels]
                below = isinstance(panel, Map) and not panel.categories
                axes.legend(handles, texts, **(_LEGEND_BELOW if below else _LEGEND_BESIDE))
    return figure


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
    """Ticks are written as tables write numbers, and as money if the label is of money."""
    axis.set_label_text(_wrapped(label, width))
    axis.set_major_formatter(_Ticks(currency_of(label)))


def _colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]


def _height(panel: Plot) -> float:
    if isinstance(panel, Tornado):
        return 1.4 + 0.4 * len(panel.swings)
    if isinstance(panel, Ranking):
        return 1.4 + 0.4 * len(panel.names)
    if isinstance(panel, Map):
        return float(np.clip(1.5 + 7.5 * np.ptp(panel.y) / (np.ptp(panel.x) or 1), 3, 6.5))
    return max(3.5, 1 + 0.28 * len(panel.curves)) if isinstance(panel, Chart) else 5


def _draw(panel: Plot, axes: Axes) -> Legend:
    if isinstance(panel, Chart):
        return _chart(panel, axes)
    if isinstance(panel, Plane):
        label_axis(axes.xaxis, panel.x_label)
        label_axis(axes.yaxis, panel.y_label, 45)
        return draw_plane(panel, axes, _COLOURS)
    if isinstance(panel, Bars):
        return _bars(panel, axes)
    if isinstance(panel, Tornado):
        return _tornado(panel, axes)
    if isinstance(panel, Ranking):
        return _ranking(panel, axes)
    return _map(panel, axes)


def _chart(chart: Chart, axes: Axes) -> Legend:
    legend: Legend = []
    for index, (label, x, y, style) in enumerate(chart.curves):
        dash = ":" if style == "dashed" else _DASHES[index // len(_COLOURS) % len(_DASHES)]
        pen: Any = _POINTS if style == "points" else {"linewidth": 2.2}
        pen = _HIGHLIGHT if style == "highlight" else {"color": _colour(index), "ls": dash, **pen}
        legend.append((axes.plot(x, y, **pen)[0], label))
    low, high = chart.x_range
    # A band that is named after a curve takes its colour.
    drawn, shaded = [curve.label for curve in chart.curves], {}
    banded = [band.label.removeprefix("choose ") for band in chart.bands]
    labels = list(dict.fromkeys(drawn + banded))
    for label, start, stop in chart.bands:
        colour = to_rgba(_colour(labels.index(label.removeprefix("choose "))), 0.15)
        shaded[label] = axes.axvspan(max(start, low), min(stop, high), color=colour, linewidth=0)
    # Labels get room above the curves, in steps that keep them clear of each other's lines.
    marks = sorted(chart.marks, key=lambda mark: mark.x)
    crowded = any(b.x - a.x < (high - low) * (len(a.label) + 2) / 60 for a, b in pairwise(marks))
    levels = 0.99 - 0.085 * np.arange(min(len(marks), 4 if crowded else 1))
    bottom, top = axes.get_ylim()
    axes.set_ylim(bottom, bottom + (top - bottom) / (1 - 0.085 * len(levels)))
    for (label, at), level in zip(marks, cycle(levels)):
        axes.axvline(at, ymax=level, color="0.25", linewidth=1, linestyle="--")
        side = -1 if at > high - (high - low) * len(label) / 65 else 1
        axes.annotate(
            printable(label),
            (at, level),
            (4 * side, 0),
            xycoords=("data", "axes fraction"),
            textcoords="offset points",
            ha="left" if side > 0 else "right",
            va="top",
            path_effects=_HALO,
        )
    axes.set_yticks([tick for tick in axes.get_yticks() if bottom <= tick <= top])
    axes.set_xlim(low, high)
    label_axis(axes.xaxis, chart.x_label)
    label_axis(axes.yaxis, chart.y_label, 30)
    return legend + [(patch, label) for label, patch in shaded.items() if label not in drawn]


def _bars(bars: Bars, axes: Axes) -> Legend:
    legend: Legend = []
    width, few = 0.8 / len(bars.series), bars.values.size <= 24
    for index, name in enumerate(bars.series):
        values, best = bars.values[:, index], bars.best[:, index].tolist()
        at = np.arange(len(values)) - 0.4 + width * (index + 0.5)
        colours = [to_rgba(_colour(index), 1 if b or not bars.best.any() else 0.4) for b in best]
        figures = [
            with_currency(number(v, 3), currency_of(bars.label)) * few + "*" * b
            for v, b in zip(values, best, strict=True)
        ]
        axes.bar_label(axes.bar(at, values, width * 0.94, color=colours), figures)
        legend.append((Patch(color=_colour(index)), name))
    groups = [_wrapped(group, 18) for group in bars.groups]
    axes.set_xticks(range(len(groups)), groups, rotation=90 if len(groups) > 8 else 0)
    axes.axhline(0, color="black", linewidth=0.8)
    label_axis(axes.yaxis, bars.label, 45)
    axes.margins(y=0.08)
    return legend if len(legend) > 1 else []


def _tornado(tornado: Tornado, axes: Axes) -> Legend:
    for row, (_, low, high) in enumerate(tornado.swings):
        for end, colour in ((low, 0), (high, 1)):
            axes.barh(row, end - tornado.centre, 0.6, tornado.centre, color=_colour(colour))
    axes.set_yticks(range(len(tornado.swings)), [_wrapped(s.label, 36) for s in tornado.swings])
    axes.axvline(tornado.centre, color="black", linewidth=1)
    axes.invert_yaxis()
    axes.use_sticky_edges = False
    label_axis(axes.xaxis, tornado.label)
    return []


def _ranking(ranking: Ranking, axes: Axes) -> Legend:
    rows, values, margins = range(len(ranking.names)), ranking.values, ranking.margins
    bars = axes.barh(rows, values, 0.6, xerr=margins, color=_colour(5), capsize=4 * margins.any())
    figures = [with_currency(number(value, 3), currency_of(ranking.label)) for value in values]
    axes.bar_label(bars, figures, padding=5, path_effects=_HALO)
    axes.set_yticks(rows, [_wrapped(name, 36) for name in ranking.names])
    axes.set_ylim(len(rows) - 0.4, -0.6)
    label_axis(axes.xaxis, ranking.label)
    limit = ranking.limit
    axes.set_xlim(0, 1.15 * max(*(values + margins), limit.x if limit else 0) or 1)
    if not limit:
        return []
    label = f"{limit.label}: {with_currency(number(limit.x, 3), currency_of(ranking.label))}"
    return [(axes.axvline(limit.x, color=_colour(1), linestyle="--"), label)]


def _map(panel: Map, axes: Axes) -> Legend:
    legend: Legend = []
    x, y = (_extent(axis) for axis in (panel.x, panel.y))
    image: Any = {
        "extent": (*x, *y),
        "origin": "lower",
        "interpolation": "nearest",
        "aspect": "equal" if 0.1 < np.ptp(y) / np.ptp(x) < 4 else "auto",
    }
    if panel.categories:
        tints = [to_rgba(_colour(index), 0.3) for index in range(len(panel.categories))]
        axes.imshow(panel.values, ListedColormap(tints), vmin=-0.5, vmax=len(tints) - 0.5, **image)
        legend += [(Patch(color=c), name) for c, name in zip(tints, panel.categories, strict=True)]
    else:
        shades = "Blues_r" if panel.dark_is_low else "Blues"
        shown = axes.imshow(panel.values, shades, norm=PowerNorm(panel.gamma), **image)
        axes.figure.colorbar(shown, cax=axes.inset_axes((1.02, 0, 0.025, 1)))
    gridded = min(len(panel.x), len(panel.y)) > 1
    for index, (label, density) in enumerate(panel.contours):
        levels = density.max() * np.exp([-4.5, -2, -0.5])  # 3, 2 and 1 sd from a normal's mean
        axes.contour(panel.x, panel.y, density, levels, colors=[_colour(index)], linewidths=1.5)
        legend.append((Line2D([], [], color=_colour(index)), f"density of {label}"))
    if panel.barred and panel.barred[1].any() and gridded:
        label, barred = panel.barred
        axes.contourf(panel.x, panel.y, barred, [0.5, 2], colors=["#FFFFFF40"], hatches=["//"])
        legend.append((Patch(facecolor="white", edgecolor="black", hatch="//"), label))
    marked = {}
    for label, at, edge, chosen, tag in panel.outlines:
        pen: Any = {"color": _colour(1) if chosen else "0.2", "path_effects": _HALO}
        if edge is not None:
            axes.plot(*edge, linestyle="-" if chosen else "--", linewidth=2, **pen)
        axes.annotate(tag, at, (7, 5), textcoords="offset points", weight="bold", **pen)
        marked[label] = axes.plot(*at, "X" if chosen else "o", markersize=9, **pen)[0]
    axes.set(xlim=x, ylim=y, xlabel=panel.axes[0], ylabel=panel.axes[1])
    return legend + [(line, label) for label, line in marked.items()]


def _extent(axis: Any) -> tuple[float, float]:
    half = (axis[1] - axis[0]) / 2 if len(axis) > 1 else 0.5
    return float(axis[0] - half), float(axis[-1] + half)
