"""What `value` gives. Every figure is a gain, so none changes sign for a utility."""

from bayesdec_cli.core.record import Record
from bayesdec_cli.core.result import Result
from bayesdec_cli.information.studies import Study


class Part(Record):
    """What it is worth to learn some unknowns, columns or events before deciding."""

    of: list[str]
    evppi: float
    standard_error: float


class ValueOfInformation(Result):
    """What it is worth to know everything, each part, and the result of each study."""

    evpi: float
    evpi_error: float
    parts: list[Part]
    studies: dict[str, Study] | None = None
