"""What every kind of problem has."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol, TypedDict

import numpy as np

from bayesdec_cli.core.arrays import Array, Number
from bayesdec_cli.core.errors import BayesdecError, Location
from bayesdec_cli.core.formula import Formula
from bayesdec_cli.core.record import Measure

if TYPE_CHECKING:
    from bayesdec_cli.core.ranges import Range


class Parameters(NamedTuple):
    """Formulas and their values. Each formula comes after those that it uses."""

    formulas: Mapping[str, Formula]
    values: Mapping[str, Number]

    def degrees_in(self, varied: str) -> dict[str, float]:
        """The degree of every parameter as a polynomial in one of them."""
        degrees: dict[str, float] = {}
        for name, formula in self.formulas.items():
            degrees[name] = 1 if name == varied else formula.degree(degrees)
        return degrees

    def as_arrays(self, replaced: Mapping[str, Array] | None = None) -> dict[str, Any]:
        """The values as floats, or as arrays where they follow from a replaced parameter."""
        values: dict[str, Any] = {name: np.float64(value) for name, value in self.values.items()}
        changed = dict(replaced or {})
        for name, formula in self.formulas.items():
            if name not in changed and changed.keys() & formula.names:
                changed[name] = formula.array(values | changed)
        return values | changed


class Input(NamedTuple):
    """One number of a problem that can be varied, and the range in which it makes sense."""

    name: str
    value: float
    low: float
    high: float
    linear: bool  # whether the risk of every fixed policy is a straight line in it
    # Whether a decision that has given way never returns, even with a risk attitude.
    crosses_once: bool = False
    # The problem at another value, made without reading it again; None if that value is invalid.
    # It keeps the origin of the problem that it was made from.
    edit: "Callable[[float], Problem | None] | None" = None

    @property
    def is_probability(self) -> bool:
        return (self.low, self.high) == (0, 1)


class Origin(Protocol):
    """What a problem was made from, as far as the rest of the package needs to know."""

    def locate(self, *path: str) -> Location:
        """Where a key was written, or else the nearest key above it."""

    def vary(self, name: str, value: float) -> "Problem":
        """The same problem with one number changed. No file is read again."""

    def with_setting(self, path: str, value: str) -> "Problem":
        """The same problem after one more `--set`."""

    def vary_together(self, values: Mapping[str, float | str]) -> "Problem":
        """As `vary`, with several numbers changed at once, as by `--set`."""

    def input(self, problem: "Problem", name: str) -> Input:
        """The number that `--set` knows by this name."""

    def inputs(self, problem: "Problem") -> tuple[list[Input], list[str]]:
        """Every number that the answer depends on, and notes on any that are left out."""

    def ranges(self, problem: "Problem") -> dict[str, "Range"]:
        """Those that the file gives, in its order."""

    def range_of(self, problem: "Problem", name: str) -> "Range | None":
        """The file's range for an input, by any spelling of its name."""

    def parameter_at(self, path: str) -> str | None:
        """The parameter that a path names, if it names one."""

    def sections_using(self, parameter: str) -> Mapping[str, float]:
        """The parts of the file that depend on a parameter, each with its degree in it."""


class Common(TypedDict):
    """The fields of `Problem`, for a reader to pass on."""

    name: str
    file: str
    description: str | None
    has_loss: bool
    measure: Measure
    parameters: Parameters
    origin: Origin
    population: float | None
    notes: list[str]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Problem:
    """A belief and a loss. A utility is held as a loss, with its sign turned."""

    kind: ClassVar[str]
    name: str
    file: str
    description: str | None
    has_loss: bool
    measure: Measure
    parameters: Parameters
    origin: Origin
    population: float | None = None  # how many the decision is made for
    notes: list[str] = field(default_factory=list)
    price: str | None = None  # the parameter that `cost_effectiveness` names

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}>"

    def __str__(self) -> str:
        return self.name

    def error(self, message: str, *path: str) -> BayesdecError:
        """An error that points at a key of the problem's file."""
        return BayesdecError(message, self.origin.locate(*path))

    def refuse_attitude(self, reason: str) -> None:
        """For an answer that cannot take account of a risk attitude."""
        if attitude := self.measure.attitude:
            raise self.error(f"{reason}; leave out '{attitude.key}'", attitude.key)

    def missing_loss(self) -> BayesdecError:
        return self.error(
            "a decision needs a 'loss' or a 'utility'; add one, or run 'bayesdec posterior' "
            "for inference alone"
        )
