"""What `check` found in a valid problem."""

from collections.abc import Iterator

from bayesdec_cli.core.names import counted, listing
from bayesdec_cli.core.result import Check
from bayesdec_cli.output.blocks import MOST_ROWS, Answer, Block, Lines, Sheet, left_out
from bayesdec_cli.output.view import View


class CheckView(View[Check]):
    def report(self) -> Iterator[Block]:
        sizes = listing(counted(size, noun) for noun, size in self.result.sizes.items() if size)
        yield Answer(f"The problem is valid: {sizes or f'a {self.result.problem.kind} problem'}.")
        if remarks := [f"  {name} {remark}" for name, _, remark in self._findings()]:
            yield Lines("Worth a look", remarks[:MOST_ROWS])
            yield from left_out(len(remarks), "findings")

    def sheet(self) -> Sheet:
        return Sheet(["name", "finding", "remark"], self._findings())

    def _findings(self) -> Iterator[tuple[str, str, str]]:
        for name, better in self.result.dominated.items():
            yield name, "dominated", f"is dominated: {better} is never worse, and sometimes better."
        for name in self.result.impossible:
            yield name, "impossible", "is impossible in every state that the prior allows."
        for name in self.result.unused_parameters:
            yield name, "unused", "is a parameter that nothing uses."
        for name in self.result.unused_events or ():
            yield name, "unused", "is an event that the tree never observes, nor any effect of it."
