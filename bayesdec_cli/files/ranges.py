"""Ranges as they are given to `--vary`, and under a file's `ranges`."""

from collections.abc import Iterable
from typing import Any

from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.problem import Problem
from bayesdec_cli.core.ranges import Range
from bayesdec_cli.files.formulas import parse_numbers
from bayesdec_cli.files.nodes import Node, Sequence, read_each

_FORM = "[low, high] or [low, high, step]"


def parse_range(problem: Problem, name: str, given: Iterable[Any] | None) -> Range | None:
    """A low, a high and perhaps a step, as numbers or formulas. With none, the file's, if any."""
    if given is None:
        return problem.origin.range_of(problem, name)
    parts = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else []
    if len(parts) not in (2, 3):
        raise BayesdecError(f"the range of {name} should be {_FORM}, not {given!r}")
    return Range(*(_number(problem, str(part)) for part in parts)).checked(name)


def read_ranges(problem: Problem, section: Node) -> dict[str, Range]:
    def read(entry: tuple[Any, Node]) -> tuple[str, Range]:
        key, node = entry
        name = key.text
        if not isinstance(node, Sequence) or len(node.items) not in (2, 3):
            raise node.error(f"the range of {name} should be {_FORM}")
        numbers = []
        for item in node.items:
            with item.blamed():
                numbers.append(_number(problem, item.as_text(f"each part of the range of {name}")))
        with node.blamed():
            span = Range(*numbers).checked(name)
        try:
            problem.origin.input(problem, name)
        except BayesdecError as error:
            raise key.error(error.message) from None
        for item, end in zip(node.items, (span.low, span.high), strict=False):
            try:
                problem.origin.vary(name, end)
            except BayesdecError as error:
                raise item.error(f"{name} cannot be {end:.12g}, where {error.message}") from None
        return name, span

    return dict(read_each(section.as_entries("'ranges'"), read))


def _number(problem: Problem, text: str) -> float:
    return parse_numbers(text, problem.parameters.values, 1)[0]
