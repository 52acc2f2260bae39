"""The report of `value`."""

from collections.abc import Iterator

from bayesdec_cli.information.result import ValueOfInformation
from bayesdec_cli.output.blocks import Answer, Block, Sheet
from bayesdec_cli.output.phrases import amount
from bayesdec_cli.output.view import View


class ValueView(View[ValueOfInformation]):
    def report(self) -> Iterator[Block]:
        yield Answer(f"The EVPI is {amount(self.result.measure, self.result.evpi)}.")

    def sheet(self) -> Sheet:
        rows = ([",".join(part.of), part.evppi, part.standard_error] for part in self.result.parts)
        return Sheet(["of", "evppi", "standard_error"], rows)
