"""What could be found out before deciding, whatever the kind of problem."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bayesdec_cli.core.names import Names
from bayesdec_cli.core.result import Diagnostics

EVERYTHING = "everything"


class Valuation(NamedTuple):
    """What some knowledge is worth. The standard error of an exact figure is 0."""

    value: float
    standard_error: float = 0.0


@dataclass(frozen=True)
class Learnable:
    """`names` are what `--of` may name, and `alone` those that are taken without it.

    A name with a description goes by that in the result. `remark` says what the figures leave out.
    """

    names: Names
    alone: Sequence[str]
    evpi: Valuation
    whole: str = field(default=EVERYTHING, kw_only=True)  # what the EVPI is the worth of knowing
    remark: str = field(default="", kw_only=True)
    diagnostics: Diagnostics = field(default_factory=Diagnostics, kw_only=True)


@dataclass(frozen=True)
class Solvable(Learnable):
    """For a kind that can solve itself again as if some of the names were known."""

    worth: Callable[[Sequence[str]], Valuation]
