"""Panels drawn in a terminal. Each series has a character of its own, so colour is a bonus."""

from collections.abc import Iterable, Iterator, Sequence
from string import ascii_uppercase

import numpy as np
from rich.cells import cell_len
from rich.text import Text

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.output.numbers import currency_of, number, with_currency
from bayesdec_cli.output.panels import (
    Bars,
    Chart,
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
from bayesdec_cli.output.profile import profile_bars
from bayesdec_cli.output.terminal import make_console
from bayesdec_cli.output.text import printable
from bayesdec_cli.output.trees import Tree

_COLOURS = ("blue", "yellow", "green", "magenta", "cyan", "red")
# None is a star, which marks the best action, or looks like another or like part of a figure.
_SYMBOLS = "o+x#@&=~" + "".join(letter for letter in ascii_uppercase if letter not in "OX")
_FILLS = "·▒:░=▓^█|~"
_MARKS = {"plain": ("┊", "dim"), "now": ("│", "bold"), "best": ("║", "bold")}
_BARS = "█░"
_SHADES = " ·░▒▓█"
_HEIGHT = 13
_WIDEST = 110

Pen = tuple[str, str]  # a character and its style


def to_characters(panels: Iterable[Panel]) -> str:
    console = make_console()
    width = max(30, min(console.width, _WIDEST))
    key = Key()
    with console.capture() as capture:
        for each in panels:
            # A tree's outline is in the report already, so its plot is its risk profile.
            if isinstance(each, Tree) and not each.profile:
                continue
            panel = profile_bars(each) if isinstance(each, Tree) else each
            console.line()
            console.print(Text(printable(panel.title), "italic"))
            for line in _lines(panel, width, key):
                console.print(line)
    return "".join(line.rstrip() + "\n" for line in capture.get().splitlines())


def _lines(panel: Plot, width: int, key: Key) -> Iterable[Text]:
    if isinstance(panel, Chart):
        return _chart(panel, width, key)
    if isinstance(panel, Plane):
        return _chart(panel.as_chart(), width, key)
    if isinstance(panel, Bars):
        return _bars(panel, width)
    if isinstance(panel, Tornado):
        return _tornado(panel, width)
    if isinstance(panel, Leeway):
        return _leeway(panel, width)
    if isinstance(panel, Ranking):
        return _ranking(panel, width)
    return _map(panel, width, key)


def _pen(index: int, characters: str = _SYMBOLS) -> Pen:
    return characters[index % len(characters)], _COLOURS[index % len(_COLOURS)]


class _Canvas:
    """A grid of characters inside labelled axes."""

    def __init__(
        self,
        x: tuple[float, float],
        y: tuple[float, float],
        width: int,
        height: int,
        y_label: str = "",
    ) -> None:
        self.x, self.y = x, y
        self.ticks = figures(y_label, y, 3)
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

    def lines(self, x_label: str, ends: Sequence[float] = ()) -> Iterator[Text]:
        ticks = {0: self.ticks[0], self.height - 1: self.ticks[1]}
        for row in reversed(range(self.height)):
            tick = f"{ticks[row]} ┤" if row in ticks else "│"
            yield Text.assemble(tick.rjust(self.margin), *self.cells[row])
        yield Text("└".rjust(self.margin) + "─" * self.width)
        low, high = figures(x_label, ends or self.x, 3)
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


def _chart(chart: Chart, width: int, key: Key) -> Iterator[Text]:
    heights = np.concatenate([curve.y[np.isfinite(curve.y)] for curve in chart.curves] + [[]])
    low, high = (float(heights.min()), float(heights.max())) if len(heights) else (0.0, 1.0)
    low, high = chart.y_range or (low, high)
    canvas = _Canvas(
        chart.x_range, (0 if 0 < low < high / 20 else low, high), width, _HEIGHT, chart.y_label
    )
    for mark in chart.marks:
        for row in canvas.cells:
            row[canvas.column(mark.x)] = _MARKS[mark.role]
    pens = [(_pen(key[curve.label]), curve) for curve in chart.curves]
    for pen, curve in reversed(pens):
        (canvas.plot if curve.style == "points" else canvas.trace)(curve.x, curve.y, pen)
    left, right = chart.x_range
    whole = (np.ceil(left), np.floor(right)) if chart.is_of_counts else ()
    yield from canvas.lines(chart.x_label, whole)
    legend = [(pen, curve.label) for pen, curve in pens]
    if chart.bands:
        letters = {band.label: _pen(key[band.label]) for band in chart.bands}
        strip: list[Pen] = [(" ", "")] * canvas.width
        # Narrow bands go on last, so that each keeps at least one column.
        for label, start, stop in sorted(chart.bands, key=lambda band: band.low - band.high):
            for column in range(canvas.column(start), canvas.column(stop) + 1):
                strip[column] = letters[label]
        yield Text.assemble("pick ".rjust(canvas.margin), *strip)
        legend += [(pen, label) for label, pen in letters.items()]
    yield from _legend(dict.fromkeys(legend), width)
    if chart.marks:
        marks = sorted(chart.marks, key=lambda mark: mark.x)
        yield from _legend(((_MARKS[mark.role], mark.label) for mark in marks), width)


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
    texts = (figures(bars.label, [value], 4)[0] for value in values)
    ends = [text + "*" * starred for text, starred in zip(texts, best, strict=True)]
    return _rows(labels, np.column_stack([values * 0, values]), ends, 0, width)


def _tornado(tornado: Tornado, width: int) -> Iterator[Text]:
    ends = [end for swing in tornado.swings for bar in swing.bars for end in bar]
    reach = min(tornado.now.x, *(end.x for end in ends)), max(tornado.now.x, *(e.x for e in ends))
    margin = max(len(end.label) for end in ends) + 1
    amounts = {end.x: figures(tornado.label, [end.x], 4)[0] for end in ends}
    room = max(8, width - 2 * margin - 2 * max(map(len, amounts.values())) - 7)
    pens = [(character, "blue") for character in _BARS]
    for swing in tornado.swings:
        yield Text(f"{printable(swing.label)}: {swing.detail}")
        for pen, (low, high) in zip(pens, swing.bars, strict=False):
            first, last, now = _cell(np.array([low.x, high.x, tornado.now.x]), reach, room)
            bar = Text(f"{low.label} ".rjust(2 + margin + first))
            bar += Text.assemble(*[pen] * (last + 1 - first), f" {high.label}")
            line = list(bar.plain.ljust(2 + 2 * margin + room))
            if line[2 + margin + now] in (" ", pen[0]):
                line[2 + margin + now] = _MARKS["now"][0]
            bar.plain = "".join(line)
            yield bar + Text(f" {amounts[low.x]} to {amounts[high.x]}")
    keys = [*zip(pens, tornado.series, strict=False), (_MARKS["now"], tornado.now.label)]
    yield from _legend(keys, width)


def _leeway(leeway: Leeway, width: int) -> Iterator[Text]:
    names = [printable(row.label) for row in leeway.rows]
    margin = min(max(map(cell_len, names)), width // 3) + 1
    room, reach = (width - margin) * 2 // 5 | 1, (-leeway.reach, leeway.reach)
    stays, changes = ("·", "dim"), ("█", "red")
    for name, row in zip(names, leeway.rows, strict=True):
        strip: list[Pen] = [(" ", "")] * room
        for span, pen in [(row.stays, stays), *((span, changes) for span in row.changes)]:
            first, last = _cell(np.sort(span), reach, room)
            strip[first : last + 1] = [pen] * (last + 1 - first)
        strip[room // 2] = _MARKS["now"]
        if cell_len(name) >= margin:
            yield Text(name)
            name = ""
        switches = ", ".join(switch for switch, _ in row.switches) or "no switch"
        line = Text.assemble(name + " " * (margin - cell_len(name)), *strip, f"  {switches}")
        line.truncate(width, overflow="ellipsis")
        yield line
    low, high = figures(leeway.label, reach, 3)
    yield Text(" " * margin + low + f"+{high}".rjust(room - len(low)) + f"  {leeway.label}")
    keys = [(_MARKS["now"], "now"), (stays, Leeway.STAYS), (changes, Leeway.CHANGES)]
    yield from _legend(keys, width)


def _ranking(ranking: Ranking, width: int) -> Iterator[Text]:
    """The limit is a bar of its own, above the rest."""
    rows = list(zip(ranking.names, ranking.values, ranking.margins, strict=True))
    if ranking.limit:
        rows.insert(0, (ranking.limit.label, ranking.limit.x, 0))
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


def _map(panel: Map, width: int, key: Key) -> Iterator[Text]:
    x, y = (float(panel.x[0]), float(panel.x[-1])), (float(panel.y[0]), float(panel.y[-1]))
    # A character is about twice as tall as it is wide.
    aspect = (y[1] - y[0]) / ((x[1] - x[0]) or 1) / 2 if panel.to_scale else 1 / 4
    canvas = _Canvas(x, y, width, int(np.clip(aspect * (width - 6), 5, 22)), panel.axes[1])
    rows, columns = (
        ((np.arange(cells) + 0.5) * len(axis) / cells).astype(int)
        for axis, cells in ((panel.y, canvas.height), (panel.x, canvas.width))
    )
    if panel.categories:
        pens, levels = [_pen(key[name], _FILLS) for name in panel.categories], panel.values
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
    for label, density in panel.contours:
        pen = _pen(key[label])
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
