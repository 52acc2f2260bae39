"""Problems whose belief is over numbers."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from bayesdec_cli.core.formula import Formula
from bayesdec_cli.core.names import Names
from bayesdec_cli.core.problem import Problem
from bayesdec_cli.distributions.distribution import Distribution
from bayesdec_cli.distributions.point_losses import PointLoss
from bayesdec_cli.quantity.definitions import Definitions
from bayesdec_cli.sample.draws import DrawSource

if TYPE_CHECKING:
    from bayesdec_cli.quantity.study import Design


class Data(NamedTuple):
    """`total` of `size`: successes of trials, events in an exposure, or the mean of n values."""

    kind: str
    total: float
    size: float
    likelihood: Distribution  # as a function of the unknown, scaled to have an area of 1

    @property
    def mle(self) -> float:
        if self.kind == "normal":
            return self.total
        return self.total / self.size if self.size else math.nan


class Unknown(NamedTuple):
    prior: Distribution
    data: Data | None


class NamedActions(NamedTuple):
    """Formulas as typed, so a utility keeps its sign. `variables` gives each name's column."""

    actions: Names
    formulas: Sequence[Formula]
    variables: Mapping[str, str]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class QuantityProblem(Problem):
    """Either independent `unknowns` or `draws` hold the belief. Other names have `definitions`."""

    kind = "quantity"
    unknowns: Mapping[str, Unknown]
    draws: DrawSource | None
    # The joined file that each column is from, and its name there.
    joined: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    definitions: Definitions = field(default_factory=Definitions)
    names: Sequence[str] = ()  # of the unknowns and what is derived, in the file's order
    picked: Sequence[str]  # by `estimate`
    loss: PointLoss | NamedActions | None
    studies: Mapping[str, "Design"] = field(default_factory=dict)

    @property
    def variables(self) -> list[str]:
        """Every name that there is a belief about."""
        return [*(self.draws.variables() if self.draws else ()), *self.names]

    @property
    def estimated(self) -> Sequence[str]:
        return self.picked or self.variables
