"""What is asked of raw data, the moments that sum them up, and the prior that adds nothing."""

from pathlib import Path
from typing import Any, NamedTuple

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array
from bayesdec_cli.distributions.distribution import Distribution
from bayesdec_cli.distributions.families import Uniform


class Query(NamedTuple):
    """One kind of data from a column of a file, in the rows `where` columns have given values."""

    path: Path
    kind: str
    column: str
    where: tuple[tuple[str, str], ...]
    exposure: str | None

    @property
    def columns(self) -> list[str]:
        return [self.column, *dict(self.where), *filter(None, [self.exposure])]


class Moments(NamedTuple):
    """Of some values. The variance is the sample's, with n - 1 below the line."""

    size: int = 0
    mean: float = 0.0
    variance: float = 0.0

    @classmethod
    def of(cls, values: Array) -> "Moments":
        # Measured from one of them, equal values have no spread at all, whatever the rounding.
        offsets = values - values[0]
        variance = float(offsets.var(ddof=1)) if len(values) > 1 else 0.0
        return cls(len(values), float(values[0] + offsets.mean()), variance)

    def pooled(self, other: "Moments") -> "Moments":
        if not self.size:
            return other
        size, gap = self.size + other.size, other.mean - self.mean
        within = (self.size - 1) * self.variance + (other.size - 1) * other.variance
        between = gap * gap * self.size * other.size / size
        return Moments(size, self.mean + gap * other.size / size, (within + between) / (size - 1))


class Flat(Uniform):
    """Level wherever a likelihood allows, so that the likelihood is the posterior."""

    def __init__(self, likelihood: Distribution) -> None:
        low, high = likelihood.low, likelihood.high
        super().__init__(max(low, -limits.MAGNITUDE), min(high, limits.MAGNITUDE))

    @property
    def notation(self) -> Any:
        return "flat"
