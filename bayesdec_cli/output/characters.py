"""Panels drawn in a terminal. Each series has a character of its own, so colour is a bonus."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle
from string import ascii_uppercase

import numpy as np
from rich.cells import cell_len
from rich.text import Text

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.output.numbers import currency_of, distinct, number, with_currency
from bayesdec_cli.output.panels import Bars, Chart, Map, Panel, Plane, Plot, Ranking, Tornado
from bayesdec_cli.output.profile import profile_bars
from bayesdec_cli.output.terminal import make_console
from bayesdec_cli.output.text import printable
from bayesdec_cli.output.trees import Tree

_COLOURS = ("blue", "yellow", "green", "magenta", "cyan", "red")
_PENS = list(zip("*o+x#@%&=~", cycle(_COLOURS), strict=False))
_LETTERS = list(zip(ascii_uppercase, cycle(_COLOURS), strict=False))
_FILLS = list(zip("·▒:░=▓-█|~", cycle(_COLOURS), strict=False))
_SHADES = " ·░▒▓█"
_HEIGHT = 13
_WIDEST = 110

Pen = tuple[str, str]  # a character and its style


def to_characters(panels: Iterable[Panel]) -> str:
    console = make_console()
    width = max(30, min(console.width, _WIDEST))
    with console.capture() as capture:
        for each in panels:
            # A tree's outline is in the report already, so its plot is its risk profile.
            if isinstance(each, Tree) and not each.profile:
                continue
            panel = profile_bars(each) if isinstance(each, Tree) else each
            console.line()
            console.print(Text(printable(panel.title), "italic"))
            for line in _lines(panel, width):
                console.print(line)
    return "".join(line.rstrip() + "\n" for line in capture.get().splitlines())


def _lines(panel: Plot, width: int) -> Iterable[Text]:
    if isinstance(panel, Chart):
        return _chart(panel, width)
    if isinstance(panel, Plane):
        return _chart(panel.as_chart(), width)
    if isinstance(panel, Bars):
        return _bars(panel, width)
    if isinstance(panel, Tornado):
        return _tornado(panel, width)
    if isinstance(panel, Ranking):
        return _ranking(panel, width)
    return _map(panel, width)


class _Canvas:
    """A grid of characters inside labelled axes."""

    def __init__(
        self,
        x: tuple[float, float],
        y: tuple[float, float],
        width: int,
        height: int,
        sign: str = "",
    ) -> None:
        self.x, self.y = x, y
        self.ticks = [with_currency(text, sign) for text in distinct(y, 3)]
        self.margin = max(5, *map(len, self.ticks)) + 2
        self.width, self.height = width - self.margin, height
        self.cells: list[list[Pen]] = [[(" ", "")] * self.width for _ in range(height)]

    def column(self, x: Array | float) -> Array:
        return _cell(x, self.x, self.width)

    def plot(self, x: Array, y: Array, pen: Pen) -> None:
        inside = (self.x[0] <= x) & (x <= self.x[1]) & (self.y[0] <= y) & (y <= self.y[1])
        rows = _cell(y[inside], self.y, self.height)
        for row, column in zip(rows, self.column(x[inside]), strict=True):
            self.cells[row][column] = pen

    def trace(self, x: Array, y: Array, pen: Pen) -> None:
        """As `plot`, with the points joined up."""
        steps = np.arange(0, len(x) - 0.999, min(0.25, len(x) / (8 * self.width)))
        self.plot(np.interp(steps, range(len(x)), x), np.interp(steps, range(len(x)), y), pen)

    def lines(self, x_label: str) -> Iterator[Text]:
        ticks = {0: self.ticks[0], self.height - 1: self.ticks[1]}
        for row in reversed(range(self.height)):
            tick = f"{ticks[row]} ┤" if row in ticks else "│"
            yield Text.assemble(tick.rjust(self.margin), *self.cells[row])
        yield Text("└".rjust(self.margin) + "─" * self.width)
        low, high = (with_currency(text, currency_of(x_label)) for text in distinct(self.x, 3))
        room = self.width - len(low) - len(high) - cell_len(label := printable(x_label))
        before, after = " " * max(1, room // 2), " " * max(1, room - room // 2)
        yield Text(" " * self.margin + low + before + label + after + high)


def _cell(value: Array | float, span: tuple[float, float], cells: int) -> Array:
    share = (np.asarray(value) - span[0]) / ((span[1] - span[0]) or 1)
    return np.asarray(np.clip(share * cells, 0, cells - 1).astype(int))


def _legend(entries: Iterable[tuple[Pen, str]], width: int) -> Iterator[Text]:
    line = Text()
    for entry in (Text.assemble(pen, f" {printable(label)}") for pen, label in entries):
        if line and line.cell_len + 3 + entry.cell_len > width:
            yield line
            line = Text()
        line = Text("   ").join([line, entry]) if line else entry
    yield line


def _chart(chart: Chart, width: int) -> Iterator[Text]:
    heights = np.concatenate([curve.y[np.isfinite(curve.y)] for curve in chart.curves] + [[]])
    low, high = (float(heights.min()), float(heights.max())) if len(heights) else (0.0, 1.0)
    canvas = _Canvas(
        chart.x_range,
        (0 if 0 < low < high / 20 else low, high),
        width,
        _HEIGHT,
        currency_of(chart.y_label),
    )
    for mark in chart.marks:
        for row in canvas.cells:
            row[canvas.column(mark.x)] = ("┊", "dim")
    pens = list(zip(cycle(_PENS), chart.curves))
    for pen, curve in reversed(pens):
        (canvas.plot if curve.style == "points" else canvas.trace)(curve.x, curve.y, pen)
    yield from canvas.lines(chart.x_label)
    legend = [(pen, curve.label) for pen, curve in pens]
    if chart.bands:
        letters = dict(zip(dict.fromkeys(band.label for band in chart.bands), cycle(_LETTERS)))
        strip: list[Pen] = [(" ", "")] * canvas.width
        # Narrow bands go on last, so that each keeps at least one column.
        for label, start, stop in sorted(chart.bands, key=lambda band: band.low - band.high):
            for column in range(canvas.column(start), canvas.column(stop) + 1):
                strip[column] = letters[label]
        yield Text.assemble(" " * canvas.margin, *strip)
        legend += [(pen, label) for label, pen in letters.items()]
    yield from _legend(legend, width)
    if chart.marks:
        marks = sorted(chart.marks, key=lambda mark: mark.x)
        yield from _legend(((("┊", "dim"), mark.label) for mark in marks), width)


def _rows(
    labels: Sequence[str], spans: Array, ends: Sequence[str], zero: float, width: int
) -> Iterator[Text]:
    """Horizontal bars, each from one end of its span to the other."""
    labels = [printable(label) for label in labels]
    margin = min(max(map(cell_len, labels)), width // 2)
    room = max(8, width - margin - max(map(len, ends)) - 3)
    reach = min(float(spans.min()), zero), max(float(spans.max()), zero)
    for label, span, end in zip(labels, np.sort(spans), ends, strict=True):
        first, last = _cell(span, reach, room)
        bar = ["█" if first <= column <= last and np.ptp(span) else " " for column in range(room)]
        bar[_cell(zero, reach, room)] = "│"
        if cell_len(label) > margin:
            yield Text(label)
            label = ""
        style = "green" if end.endswith("*") else "blue"
        padding = " " * (margin - cell_len(label) + 1)
        yield Text.assemble(label + padding, ("".join(bar), style), f"  {end}")


def _bars(bars: Bars, width: int) -> Iterator[Text]:
    labels = [f"{group}  {name}".strip() for group in bars.groups for name in bars.series]
    values, best = bars.values.ravel(), bars.best.ravel().tolist()
    figures = (with_currency(number(value), currency_of(bars.label)) for value in values)
    ends = [text + "*" * starred for text, starred in zip(figures, best, strict=True)]
    return _rows(labels, np.column_stack([values * 0, values]), ends, 0, width)


def _tornado(tornado: Tornado, width: int) -> Iterator[Text]:
    spans = np.array([swing[1:] for swing in tornado.swings])
    sign = currency_of(tornado.label)
    ends = [" to ".join(with_currency(number(end), sign) for end in span) for span in spans]
    yield from _rows([swing.label for swing in tornado.swings], spans, ends, tornado.centre, width)
    yield Text(f"{printable(tornado.label)}; │ marks where it is now")


def _ranking(ranking: Ranking, width: int) -> Iterator[Text]:
    """The limit is a bar of its own, above the rest."""
    rows = list(zip(ranking.names, ranking.values, ranking.margins, strict=True))
    if ranking.limit:
        rows.insert(0, (*ranking.limit, 0))
    sign = currency_of(ranking.label)
    ends = [
        with_currency(number(value), sign) + f" ± {number(margin, 2)}" * bool(margin)
        for _, value, margin in rows
    ]
    spans = np.array([(0, value) for _, value, _ in rows])
    return _rows([name for name, *_ in rows], spans, ends, 0, width)


def _shading(panel: Map) -> tuple[Array, dict[int, str]]:
    """The shade of each value, and what each shade that is used stands for."""
    steps = np.linspace(0, 1, len(_SHADES) + 1) ** (1 / panel.gamma)
    edges = panel.values.min() + np.ptp(panel.values) * steps
    levels = np.digitize(panel.values, edges[1:-1], right=True)
    ranges = {}
    for level in np.unique(levels).tolist():
        held = panel.values[levels == level]
        ranges[level] = " to ".join(dict.fromkeys(number(x, 2) for x in (held.min(), held.max())))
    return levels, ranges


def _map(panel: Map, width: int) -> Iterator[Text]:
    x, y = (float(panel.x[0]), float(panel.x[-1])), (float(panel.y[0]), float(panel.y[-1]))
    # A character is about twice as tall as it is wide.
    aspect = (y[1] - y[0]) / ((x[1] - x[0]) or 1) / 2
    canvas = _Canvas(x, y, width, int(np.clip(aspect * (width - 6), 5, 22)))
    rows, columns = (
        ((np.arange(cells) + 0.5) * len(axis) / cells).astype(int)
        for axis, cells in ((panel.y, canvas.height), (panel.x, canvas.width))
    )
    if panel.categories:
        pens, levels = [pen for pen, _ in zip(cycle(_FILLS), panel.categories)], panel.values
        legend = list(zip(pens, panel.categories, strict=True))
    else:
        pens = [(shade, "cyan") for shade in _SHADES[:: -1 if panel.dark_is_low else 1]]
        levels, ranges = _shading(panel)
        legend = [(pens[i], "(blank) " * (pens[i][0] == " ") + text) for i, text in ranges.items()]
    if panel.barred and panel.barred[1].any():
        levels = np.where(panel.barred[1], len(pens), levels)
        pens.append(("/", "red"))
        legend.append((pens[-1], panel.barred[0]))
    canvas.cells = [[pens[level] for level in row] for row in levels[np.ix_(rows, columns)]]
    for (label, density), pen in zip(panel.contours, cycle(_PENS)):
        inside = density[np.ix_(rows, columns)] > density.max() * np.exp(-2)
        neighbours = [np.roll(inside, step, axis) for step in (1, -1) for axis in (0, 1)]
        rim = inside & ~np.all(neighbours, axis=0)
        for row, column in np.argwhere(rim):
            canvas.cells[row][column] = (pen[0], "bold reverse")
        legend.append(((pen[0], "bold reverse"), f"contour of {label}"))
    for outline in sorted(panel.outlines, key=lambda each: each.chosen):
        edge, centre = ("+", outline.tag[-1:] or "X") if outline.chosen else ("-", "o")
        if outline.edge is not None:
            canvas.trace(outline.edge[0], outline.edge[1], (edge, "bold"))
        canvas.plot(np.array(outline.at[:1]), np.array(outline.at[1:]), (centre, "bold reverse"))
        legend.append(((centre, "bold reverse"), outline.label))
    yield from canvas.lines(panel.axes[0])
    yield from _legend(dict.fromkeys(legend), width)
