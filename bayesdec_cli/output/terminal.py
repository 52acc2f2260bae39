"""A report laid out for a terminal. Every cell is `Text`, so no name is read as markup."""

from collections.abc import Iterable, Iterator

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from bayesdec_cli.core.record import CURRENCIES
from bayesdec_cli.output.blocks import Answer, Aside, Block, Chosen, Lines, Table
from bayesdec_cli.output.text import printable

_GAP, _NARROW_GAP = 3, 2
_LONGEST_WHOLE_WORD = 20  # a longer one is broken rather than split its table
_PAD = "\u2800"  # a blank that rich does not strip from the end of a cell
_STYLES = {Answer: "bold", Aside: "dim", Chosen: "bold green"}


def make_console(*, plain: bool = False) -> Console:
    terminal = False if plain else None
    return Console(
        markup=False, emoji=False, highlight=False, force_jupyter=False, force_terminal=terminal
    )


def to_terminal(blocks: Iterable[Block], *, plain: bool = False) -> str:
    """In colour if stdout is a terminal, unless `plain`."""
    console = make_console(plain=plain)
    with console.capture() as capture:
        for block in blocks:
            if isinstance(block, str):
                console.print(_text(block))
            elif isinstance(block, Lines):
                console.print(Text(printable(block.title), "italic"))
                for line in block.lines:
                    _print_hanging(console, printable(line))
            else:
                console.print(Text(printable(block.title), "italic"))
                for index, panel in enumerate(_panels(block, console.width)):
                    console.line(1 if index else 0)
                    console.print(panel)
            console.line()
    lines = capture.get().replace(_PAD, " ").rstrip().split("\n")
    return "".join(line.rstrip() + "\n" for line in lines)


def _text(text: str) -> Text:
    return Text(printable(text), _STYLES.get(type(text), ""))


def _print_hanging(console: Console, line: str) -> None:
    """A long line wraps to a deeper indent than its own."""
    indent = min(len(line) - len(line.lstrip(" │├└─")) + 4, console.width // 2)
    if cell_len(line) <= console.width:
        console.print(Text(line))
        return
    first, *rest = Text(line).wrap(console, console.width - indent)
    console.print(first)
    for part in rest:
        console.print(Text(" " * indent) + part)


def _marked(table: Table, column: int) -> list[Text]:
    """A column's cells. Numbers line up on their points, and a star does what colour may not."""
    cells = [row[column] for row in table.rows]
    texts = [_text(cell).append("*" * isinstance(cell, Chosen)) for cell in cells]
    if column not in table.words:
        tails = [len(text.plain.lstrip(f"-0123456789,{CURRENCIES}")) for text in texts]
        for text, tail in zip(texts, tails, strict=True):
            text.append(_PAD * (max(tails) - tail))
    return texts


def _layout(table: Table, room: int) -> tuple[list[int], int]:
    """The columns' widths and the gap. Headings wrap, then gaps close, and then words wrap."""
    full, least, wrapped = [], [], []
    for column, heading in enumerate(map(printable, table.header)):
        cells = _marked(table, column)
        widest = max((cell.cell_len for cell in cells), default=0)
        full.append(max(widest, cell_len(heading)))
        least.append(max(widest, _longest_word(heading)))
        word = min(_longest_word(" ".join(cell.plain for cell in cells)), _LONGEST_WHOLE_WORD)
        wrapped.append(max(word, _longest_word(heading)) if column in table.words else least[-1])
    widths, gaps = list(full), len(full) - 1
    for column in sorted(range(len(full)), key=lambda column: least[column] - full[column]):
        if sum(widths) + _GAP * gaps > room:
            widths[column] = least[column]
    if sum(widths) + _GAP * gaps <= room or sum(wrapped) + _NARROW_GAP * gaps > room:
        return widths, _GAP
    while sum(widths) + _NARROW_GAP * gaps > room:
        loose = (column for column, width in enumerate(widths) if width > wrapped[column])
        widths[max(loose, key=widths.__getitem__)] -= 1
    return widths, _NARROW_GAP


def _longest_word(text: str) -> int:
    return max(map(cell_len, text.split()), default=1)


def _panels(table: Table, room: int) -> Iterator[RichTable]:
    """Split a table that cannot be made to fit into several, each led by the first column."""
    widths, gap = _layout(table, room)
    widest = max(widths[1:], default=0)
    widths[0] = min(widths[0], max(room - gap - widest, room // 2))
    widths[1:] = [max(1, min(width, room - gap - widths[0])) for width in widths[1:]]
    columns = [0]
    for column in range(1, len(widths)):
        if len(columns) > 1 and sum(widths[c] + gap for c in columns) + widths[column] > room:
            yield _rich_table(table, columns, widths, gap)
            columns = [0]
        columns.append(column)
    yield _rich_table(table, columns, widths, gap)


def _rich_table(table: Table, columns: list[int], widths: list[int], gap: int) -> RichTable:
    # The box's own blank rule is one space of the gap.
    padding = (0, 0, 0, gap - 1)
    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=padding)
    for column in columns:
        drawn.add_column(
            _text(table.header[column]),
            justify="left" if column in table.words else "right",
            overflow="fold",
            width=widths[column],
        )
    for row in zip(*(_marked(table, column) for column in columns), strict=True):
        drawn.add_row(*row)
    return drawn
