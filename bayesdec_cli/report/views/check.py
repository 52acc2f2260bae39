"""What `check` found in a valid problem."""

from collections.abc import Iterator

from bayesdec_cli.analysis.check import Check
from bayesdec_cli.report.blocks import MOST_ROWS, Answer, Block, Lines, Sheet, left_out


def report(check: Check) -> Iterator[Block]:
    yield Answer(f"The problem is valid: {check.summary}.")
    if remarks := [f"  {name} {remark}" for name, _, remark in _findings(check)]:
        yield Lines("Worth a look", remarks[:MOST_ROWS])
        yield from left_out(len(remarks), "findings")


def _findings(check: Check) -> Iterator[tuple[str, str, str]]:
    for action, better in check.dominated.items():
        yield action, "dominated", f"is dominated: {better} is never worse, and sometimes better."
    for observation in check.impossible:
        yield observation, "impossible", "is impossible in every state that the prior allows."
    for parameter in check.unused:
        yield parameter, "unused", "is a parameter that nothing uses."


def sheet(check: Check) -> Sheet:
    return Sheet(["name", "finding", "remark"], _findings(check))
