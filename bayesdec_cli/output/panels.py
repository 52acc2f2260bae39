"""What a plot shows, whichever way it is drawn."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.output.trees import Tree

Style: TypeAlias = Literal["line", "dashed", "points"]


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


class Chart(NamedTuple):
    title: str
    x_label: str
    y_label: str
    curves: Sequence[Curve]
    bands: Sequence[Band] = ()
    marks: Sequence[Mark] = ()

    @property
    def x_range(self) -> tuple[float, float]:
        low = min(float(curve.x.min()) for curve in self.curves)
        high = max(float(curve.x.max()) for curve in self.curves)
        pad = 0.5 * (low == high or self.curves[0].style == "points")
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
    label: str
    low: float
    high: float


class Tornado(NamedTuple):
    """Bars that reach either way from a `centre`."""

    title: str
    label: str
    centre: float
    swings: Sequence[Swing]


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


Plot: TypeAlias = Chart | Bars | Tornado | Ranking | Map  # what is drawn on a pair of axes
Panel: TypeAlias = Plot | Tree
