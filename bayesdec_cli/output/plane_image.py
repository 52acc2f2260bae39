"""Labelled places on a plane, drawn with matplotlib."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.output.panels import Plane
from bayesdec_cli.output.text import printable

# They are grey, since a colour stands for an action's draws.
_MARKERS: Any = {
    "efficient": {"marker": "o", "color": "0.1"},
    "extendedly dominated": {"marker": "D", "color": "0.3", "markerfacecolor": "white"},
    "dominated": {"marker": "X", "color": "0.45"},
    "mean": {"marker": "o", "color": "black", "markerfacecolor": "white"},
}
# Sizes are in points. That of the axes is the least that the layout leaves them.
_AXES = np.array([400, 270])
_LETTER = np.array([7, 14])
_CLEARANCE = 4
_CROWDED = 15
_DISTANCES = (6, 18, 32, 46, 60, 74, 88, 116, 144)
_DIRECTIONS = ((1, -1), (-1, 1), (1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1))
_LEADER_POINTS = 40  # at which a line to a label is checked for what it crosses
_LABEL_WIDTH = 22  # letters


def draw_plane(plane: Plane, axes: Axes, colours: Sequence[str]) -> list[tuple[Any, str]]:
    """Returns the entries of its legend."""
    legend: list[tuple[Any, str]] = []
    for cloud, colour in zip(plane.clouds, colours, strict=False):
        opacity = float(np.clip(100 / len(cloud.x), 0.3, 0.9))
        axes.scatter(cloud.x, cloud.y, 10, colour, alpha=opacity, linewidths=0)
        legend.append((Line2D([], [], color=colour, marker="o", linestyle=""), cloud.label))
    if path := plane.path:
        legend.append((axes.plot(path.x, path.y, color="0.1", linewidth=2)[0], path.label))
    for group, pen in _MARKERS.items():
        if at := [(place.x, place.y) for place in plane.places if place.group == group]:
            legend.append((axes.plot(*np.array(at).T, linestyle="", ms=7, **pen)[0], group))
    for place, colour in zip(plane.places if plane.clouds else (), colours, strict=False):
        axes.plot(place.x, place.y, "o", ms=8, color=colour, markeredgecolor="black")
    for zero in (axes.axhline, axes.axvline):
        zero(0, color="0.8", linewidth=0.8, zorder=0)
    axes.margins(0.12)
    axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())  # so that the line cannot stretch them
    x = np.array(axes.get_xlim())
    line = axes.plot(x, plane.line_at(x), color="0.2", linestyle="--", linewidth=1.2)[0]
    _label(plane, axes)
    return [*legend, (line, plane.line.label)]


def _label(plane: Plane, axes: Axes) -> None:
    """Each label takes the nearest spot that is clear of the places, the lines and the rest."""
    low, high = np.array([axes.get_xlim(), axes.get_ylim()]).T
    spots = (np.array([(p.x, p.y) for p in plane.places]) - low) / (high - low) * _AXES
    x = np.linspace(low[0], high[0], _AXES[0])
    heights = [plane.line_at(x)]
    if path := plane.path:
        heights.append(np.interp(x, path.x, path.y, left=np.nan, right=np.nan))
    on_lines = np.vstack([np.column_stack([x, y]) for y in heights])
    centres = np.vstack([spots, (on_lines - low) / (high - low) * _AXES])
    halves = np.full(centres.shape, _CLEARANCE)
    is_label = np.zeros(len(centres), dtype=bool)  # or the line that leads to one
    for index, (place, spot) in enumerate(zip(plane.places, spots, strict=True)):
        if not (lines := textwrap.wrap(printable(place.label), _LABEL_WIDTH)):
            continue
        half = _LETTER * (max(map(len, lines)), len(lines)) / 2
        options = spot + np.array(list(_offsets(half)))
        covers = (abs(options[:, None] - centres) < half + halves).all(axis=2)
        hides_label = covers[:, is_label].any(axis=1)  # which is worse than crossing any line
        outside = ((options < half) | (options > _AXES - half)).any(axis=1)
        others = np.delete(spots, index, axis=0)
        misleads = (abs(options[:, None] - others) < half + _CROWDED).all(axis=2).any(axis=1)
        leaders = np.linspace(spot, options, _LEADER_POINTS)[_LEADER_POINTS // 5 :]
        reaches = abs(leaders[:, :, None] - centres[is_label]) < halves[is_label]
        crosses = reaches.all(axis=3).any(axis=(0, 2))
        best = int(np.lexsort((covers.sum(axis=1), misleads, crosses, outside, hides_label))[0])
        # A line leads to the place unless the label is right beside it, and beside no other.
        crowded = (np.hypot(*(others - spot).T) < _CROWDED).any() or misleads[best]
        is_led = crowded or best >= len(_DIRECTIONS)
        taken = leaders[:, best] if is_led else np.empty((0, 2))
        centres = np.vstack([centres, options[best], taken])
        halves = np.vstack([halves, half, np.full(taken.shape, _CLEARANCE / 2)])
        is_label = np.append(is_label, [True] * (1 + len(taken)))
        leader = {"arrowstyle": "-", "color": "0.2", "linewidth": 0.7, "shrinkA": 0}
        axes.annotate(
            "\n".join(lines),
            (place.x, place.y),
            tuple(options[best] - spot),
            textcoords="offset points",
            ha="center",
            va="center",
            fontsize=11,
            arrowprops=leader if is_led else None,
            path_effects=[withStroke(linewidth=3, foreground="white")],
        )


def _offsets(half: Array) -> Iterator[Array]:
    """From a place to the centre of its label, the nearest first."""
    for distance, direction in product(_DISTANCES, _DIRECTIONS):
        yield (half + distance) * direction
