"""A report as Markdown."""

import re
from collections.abc import Iterable

from bayesdec_cli.report.blocks import Answer, Block, Chosen, Lines
from bayesdec_cli.report.text import markdown_safe, printable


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
