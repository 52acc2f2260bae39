"""A study that could be run before deciding."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bayesdec_cli.core.formula import Formula


class Observation(NamedTuple):
    """How cases tell of one unknown: `binomial`, `poisson`, or `normal` with the `sd` of a case."""

    kind: str
    sd: float = 0.0


class Design(NamedTuple):
    """`cost` and `population` are formulas of the size, `n`, alone."""

    observe: Mapping[str, Observation]
    sizes: Sequence[float]  # ascending; a `range` if the file gives one
    cost: Formula
    population: Formula | None
