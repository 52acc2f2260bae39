"""A report as Markdown or HTML, and its main table as CSV or a data frame."""

import csv
import html
import io
import re
from collections.abc import Iterable
from itertools import count
from typing import TYPE_CHECKING, Any

from bayesdec_cli.core.names import unique_names
from bayesdec_cli.core.record import plain
from bayesdec_cli.output.blocks import Answer, Aside, Block, Chosen, Lines, Sheet
from bayesdec_cli.output.text import markdown_safe, printable, spreadsheet_safe

if TYPE_CHECKING:
    import polars as pl

_TAGS = {Answer: "strong", Chosen: "strong", Aside: "small"}


def to_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_block, blocks)) + "\n"


def _inline(text: str) -> str:
    safe = markdown_safe(text)
    if isinstance(text, Chosen):
        return f"**{safe}**\\*"
    return f"**{safe}**" if isinstance(text, Answer) else safe


def _block(block: Block) -> str:
    if isinstance(block, str):
        return _inline(block)
    if isinstance(block, Lines):
        body = "\n".join(map(printable, block.lines))
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
        return f"{_inline(block.title)}\n\n{fence}text\n{body}\n{fence}"
    rule = ["---" if column in block.words else "--:" for column in range(len(block.header))]
    header, *rows = ([_inline(cell) for cell in row] for row in (block.header, *block.rows))
    lines = (f"| {' | '.join(cells)} |" for cells in (header, rule, *rows))
    return f"{_inline(block.title)}\n\n" + "\n".join(lines)


def to_html(blocks: Iterable[Block]) -> str:
    # The classes keep a notebook from reading two dollar signs as mathematics.
    body = "\n".join(map(_html_block, blocks))
    return f'<div class="bayesdec tex2jax_ignore mathjax_ignore">\n{body}\n</div>\n'


def _html_inline(text: str) -> str:
    safe = html.escape(printable(text)) + "*" * isinstance(text, Chosen)
    return f"<{tag}>{safe}</{tag}>" if (tag := _TAGS.get(type(text))) else safe


def _html_block(block: Block) -> str:
    if isinstance(block, str):
        return f"<p>{_html_inline(block)}</p>"
    title = f"<p><em>{_html_inline(block.title)}</em></p>"
    if isinstance(block, Lines):
        body = "\n".join(map(_html_inline, block.lines))
        return f'{title}<pre style="font-family: monospace; margin: 0 0 1em">{body}</pre>'

    def row(tag: str, cells: Iterable[str]) -> str:
        sides = ("left" if column in block.words else "right" for column in count())
        pairs = zip(sides, map(_html_inline, cells), strict=False)
        return "".join(f'<{tag} style="text-align: {side}">{cell}</{tag}>' for side, cell in pairs)

    rows = "".join(f"<tr>{row('td', cells)}</tr>\n" for cells in block.rows)
    head = f"<thead><tr>{row('th', block.header)}</tr></thead>"
    return f'{title}<table style="margin-left: 0">{head}<tbody>\n{rows}</tbody></table>'


def to_frame(sheet: Sheet) -> "pl.DataFrame":
    import polars as pl

    columns = sheet.columns or [
        pl.Series(plain(column), strict=False) for column in zip(*sheet.rows, strict=True)
    ]
    names = unique_names(sheet.header)
    named = dict(zip(names, columns or [[]] * len(names), strict=True))
    return pl.DataFrame(named, nan_to_null=True)


def to_csv(sheet: Sheet) -> str:
    if sheet.columns:  # a whole map, which is too much to write a cell at a time
        return to_frame(sheet).write_csv()
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(spreadsheet_safe, sheet.header))
    writer.writerows(map(_cell, row) for row in sheet.rows)
    return text.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return spreadsheet_safe(value)
    value = plain(value)
    return str(value).lower() if isinstance(value, bool) else value
