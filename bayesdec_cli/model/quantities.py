"""Problems whose belief is over numbers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from bayesdec_cli.model.arrays import Array
from bayesdec_cli.model.distribution import Distribution
from bayesdec_cli.model.formula import Formula
from bayesdec_cli.model.point_losses import PointLoss
from bayesdec_cli.model.problem import Problem
from bayesdec_cli.names import Names


class Data(NamedTuple):
    """`total` of `size`: successes of trials, events in an exposure, or the mean of n values."""

    kind: str
    total: float
    size: float
    likelihood: Distribution  # as a function of the unknown, scaled to have an area of 1

    @property
    def mle(self) -> float | None:
        if self.kind == "normal":
            return self.total
        return self.total / self.size if self.size else None


class Unknown(NamedTuple):
    prior: Distribution
    data: Data | None


class Draws(NamedTuple):
    """Columns of one length, chain after chain, each in the order in which it was drawn."""

    columns: dict[str, Array]
    weights: Array | None  # None if all rows count alike
    chain: Array | None = None  # a whole number for each row; None if there is one chain
    divergent: int | None = None  # how many of the rows diverged, if the sampler says

    @property
    def size(self) -> int:
        return len(next(iter(self.columns.values()), [0]))

    def rows(self, rows: slice) -> "Draws":
        weights, chain = (None if x is None else x[rows] for x in (self.weights, self.chain))
        return Draws({name: x[rows] for name, x in self.columns.items()}, weights, chain)


class DrawSource(Protocol):
    """Draws whose columns are fetched only when they are asked for."""

    def variables(self) -> list[str]:
        """The columns that hold draws, as against labels and a sampler's own records."""

    def fetch(self, names: Sequence[str]) -> Draws:
        """Whole columns, which are kept for the next time."""

    def blocks(self, names: Sequence[str]) -> Iterator[Draws]:
        """The same rows in order, without holding them all if that can be helped."""


class NamedActions(NamedTuple):
    """Formulas as typed, so a utility keeps its sign. `variables` gives each name's column."""

    actions: Names
    formulas: Sequence[Formula]
    variables: Mapping[str, str]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class QuantityProblem(Problem):
    """Either `unknowns` or `draws` holds the belief."""

    kind = "quantity"
    unknowns: Mapping[str, Unknown]
    draws: DrawSource | None
    picked: Sequence[str]  # by `estimate`
    loss: PointLoss | NamedActions | None

    @property
    def estimated(self) -> Sequence[str]:
        return self.picked or (self.draws.variables() if self.draws else list(self.unknowns))
