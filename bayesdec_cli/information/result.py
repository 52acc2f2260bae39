"""What `value` gives. Every figure is a gain, so none changes sign for a utility."""

from collections.abc import Iterable

from bayesdec_cli.core.record import Detail, Record, computed
from bayesdec_cli.core.result import Diagnostics, Result
from bayesdec_cli.information.studies import Study

CLOSE = 2  # standard errors, within which two figures cannot be told apart


class Part(Record):
    """What it is worth to learn some unknowns, columns or events before deciding."""

    of: list[str]
    evppi: float
    standard_error: float
    population_evppi: float | None = None

    @computed
    def above_zero(self) -> bool:
        """Whether it can be told from 0."""
        return self.evppi > CLOSE * self.standard_error


class ValueOfInformation(Result, Diagnostics):
    """What it is worth to know everything, each part, and the result of each study."""

    evpi: float
    evpi_error: float
    population: float | None = None
    population_evpi: float | None = None
    parts: list[Part]
    whole: Detail[str]  # what the EVPI is the worth of knowing
    remark: Detail[str]
    studies: dict[str, Study] | None = None


def ranked(parts: Iterable[Part]) -> list[Part]:
    """The most valuable first. Those that cannot be told from 0 come last, in their own order."""
    return sorted(parts, key=lambda part: -part.evppi if part.above_zero else 0)
