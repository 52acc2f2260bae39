"""What a plot shows, whichever way it is drawn."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple, TypeAlias

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.output.numbers import currency_of, distinct, with_currency
from bayesdec_cli.output.trees import Tree

Style: TypeAlias = Literal["line", "dashed", "points", "highlight"]


class PercentAxis(str):
    """The label of an axis whose figures are shares of 1, and are written as percentages."""


class CountAxis(str):
    """The label of a map's axis whose ticks are whole, though it is drawn more finely."""


def figures(label: str, values: Iterable[float], digits: int) -> list[str]:
    """Places on the axis that has this label, as money or percentages if it is of those."""
    if isinstance(label, PercentAxis):
        # They are told apart from 100 too, so that what is short of certain does not show as it.
        return [f"{text}%" for text in distinct([100, *(100 * x for x in values)], digits)[1:]]
    return [with_currency(text, currency_of(label)) for text in distinct(values, digits)]


class Curve(NamedTuple):
    label: str
    x: Array
    y: Array
    style: Style = "line"


class Band(NamedTuple):
    """A shaded stretch of the x axis. Bands of one label have one colour."""

    label: str
    low: float
    high: float


class Mark(NamedTuple):
    label: str
    x: float
    role: Literal["plain", "now", "best"] = "plain"


class Chart(NamedTuple):
    title: str
    x_label: str
    y_label: str
    curves: Sequence[Curve]
    bands: Sequence[Band] = ()
    marks: Sequence[Mark] = ()
    y_range: tuple[float, float] | None = None  # curves may run out of it

    @property
    def is_of_counts(self) -> bool:
        return all((curve.x % 1 == 0).all() for curve in self.curves)

    @property
    def x_range(self) -> tuple[float, float]:
        low = min(float(curve.x.min()) for curve in self.curves)
        high = max(float(curve.x.max()) for curve in self.curves)
        pad = 0.5 * (low == high or all(curve.style == "points" for curve in self.curves))
        return low - pad, high + pad


class Bars(NamedTuple):
    """`values` and `best` have shape (groups, series)."""

    title: str
    label: str
    groups: Sequence[str]
    series: Sequence[str]
    values: Array
    best: Array


class Swing(NamedTuple):
    """An input's row of a tornado: the two ends of a bar for each series."""

    label: str
    detail: str
    bars: Sequence[tuple[Mark, Mark]]


class Tornado(NamedTuple):
    """Bars that reach either way from the value `now`."""

    title: str
    label: str
    now: Mark
    series: Sequence[str]
    swings: Sequence[Swing]


class LeewayRow(NamedTuple):
    """The changes to an input that leave the decision alone, and the stretches past a switch."""

    label: str
    detail: str
    stays: tuple[float, float]
    changes: Sequence[tuple[float, float]]  # each from its switch outwards
    switches: Sequence[tuple[str, str]]  # each in words, with the decision beyond it


@dataclass(frozen=True)
class Leeway:
    """How near each input is to a switch. The bars are where the decision changes, so that here,
    as in a tornado, a long one is a warning."""

    title: str
    label: str
    reach: float
    rows: Sequence[LeewayRow]

    STAYS: ClassVar = "the decision stays"
    CHANGES: ClassVar = "past a switch"


class Ranking(NamedTuple):
    """Bars from 0, each give or take its margin, against a `limit` that none can pass."""

    title: str
    label: str
    names: Sequence[str]
    values: Array
    margins: Array
    limit: Mark | None


class Outline(NamedTuple):
    """A place on a map, and the edge of an area around it, of shape (2, points)."""

    label: str
    at: tuple[float, float]
    edge: Array | None = None
    chosen: bool = True
    tag: str = ""  # shown at the place


class Map(NamedTuple):
    """`values` has shape (y, x). With `categories` it holds positions in that list."""

    title: str
    x: Array
    y: Array
    values: Array
    categories: Sequence[str] = ()
    contours: Sequence[tuple[str, Array]] = ()
    outlines: Sequence[Outline] = ()
    barred: tuple[str, Array] | None = None  # what is out of bounds, and where
    dark_is_low: bool = False
    gamma: float = 1  # below 1, small values show more
    axes: tuple[str, str] = ("x", "y")
    to_scale: bool = True  # whether the axes have one unit


class Place(NamedTuple):
    label: str
    x: float
    y: float
    group: str = ""


class Plane(NamedTuple):
    """Labelled places, and a line of some `slope` through the place `line`.

    If there are `clouds`, the places are their means.
    """

    title: str
    x_label: str
    y_label: str
    places: Sequence[Place]
    line: Place
    slope: float
    path: Curve | None = None
    clouds: Sequence[Curve] = ()

    def line_at(self, x: Array) -> Array:
        return self.line.y + self.slope * (x - self.line.x)

    def as_chart(self) -> Chart:
        """For a terminal, where a legend must do for labels: only those on the path get one."""
        groups: dict[str, list[tuple[float, float]]] = {}
        for label, x, y, group in self.places:
            on_path = self.path and (x, y) in zip(self.path.x, self.path.y, strict=True)
            groups.setdefault(label if on_path and label else group, []).append((x, y))
        columns = {name: np.array(at).T for name, at in groups.items()}
        curves = [Curve(name, x, y, "points") for name, (x, y) in columns.items()]
        curves += [*self.clouds, *filter(None, [self.path])]
        xs, ys = np.hstack([[curve.x, curve.y] for curve in curves])
        across = np.linspace(xs.min(), xs.max(), 200)
        line = self.line_at(across)
        inside = np.where((ys.min() <= line) & (line <= ys.max()), line, np.nan)
        curves.insert(len(groups), Curve(self.line.label, across, inside))
        return Chart(self.title, self.x_label, self.y_label, curves)


# What is drawn on a pair of axes.
Plot: TypeAlias = Chart | Plane | Bars | Tornado | Leeway | Ranking | Map
Panel: TypeAlias = Plot | Tree


class Key:
    """Numbers the names in a figure, so that each keeps its colour and symbol in every panel."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def __getitem__(self, label: str) -> int:
        """The region in which an action is chosen counts as that action, starred or not."""
        name = label.removeprefix("choose ").removeprefix("always ").removesuffix("*")
        return self._numbers.setdefault(name, len(self._numbers))
