"""`--explain`: the working, step by step, with the numbers filled in."""

from collections.abc import Iterable
from importlib import import_module

from bayesdec_cli.report.blocks import Block, Lines
from bayesdec_cli.solver.result import Result


def working_for(result: Result) -> list[Block]:
    """Each kind of problem has a module here, whose `working` takes any of its results."""
    return list(import_module(f"{__name__}.{result.problem.kind}").working(result))


def as_lines(blocks: Iterable[Block]) -> list[str]:
    lines: list[str] = []
    for block in blocks:
        lines += [block.title, *block.lines] if isinstance(block, Lines) else [str(block)]
    return lines
