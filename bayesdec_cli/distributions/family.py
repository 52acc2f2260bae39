"""A family declares its name and parameters once. Its reader and its notation follow from them."""

import math
from collections.abc import Callable
from enum import Enum, auto
from typing import Any, ClassVar, NamedTuple

from bayesdec_cli.distributions.distribution import Distribution

Keys = tuple[str | tuple[str, ...], ...]


class Domain(Enum):
    """The values that a file may give a parameter."""

    REAL = auto()
    POSITIVE = auto()
    SHAPE = auto()  # positive, but no larger than a count, since vast ones lose digits
    LOG = auto()  # of a positive number
    PROBABILITY = auto()
    PROPORTION = auto()  # a probability other than 0 and 1
    COUNT = auto()
    MEAN_COUNT = auto()


class Parameter(NamedTuple):
    key: str
    domain: Domain = Domain.POSITIVE
    attribute: str = ""  # that holds its value, if that is not named as the key is
    above: str = ""  # the key of a parameter that it must exceed
    between: tuple[str, ...] = ()  # the keys of the least and the most that it may be
    instead_of: str = ""  # the key of a parameter that it can be given in place of
    convert: Callable[[float], float] | None = None  # into that parameter
    shape: str = "number"  # as the JSON Schema calls what it may be


class Family(Distribution):
    """`parameters` are in the constructor's order, with alternatives side by side.

    A family whose keys are numbers has an `example` in their place.
    """

    name: ClassVar[str]
    parameters: ClassVar[tuple[Parameter, ...]] = ()
    moments: ClassVar[tuple[Parameter, ...]] = ()  # a mean and an sd, if they may be given instead
    example: ClassVar[str]

    @staticmethod
    def from_moments(mean: Any, sd: Any) -> tuple[Any, ...]:
        """The constructor's arguments, from numbers or from arrays of them."""
        raise NotImplementedError

    @staticmethod
    def largest_sd(mean: float) -> float:
        return math.inf

    @classmethod
    def moment_keys(cls) -> tuple[str, ...]:
        return tuple(each.key for each in cls.moments)

    @classmethod
    def keys(cls) -> Keys:
        """What a file gives. Of the keys in a tuple, it gives just one."""
        groups: dict[str, list[str]] = {}
        for each in cls.parameters:
            groups.setdefault(each.instead_of or each.key, []).append(each.key)
        return tuple(tuple(keys) if len(keys) > 1 else keys[0] for keys in groups.values())

    @property
    def notation(self) -> dict[str, Any]:
        used = {each.instead_of: each for each in self.parameters if each.key in self.spelling}
        shown = [used.get(each.key, each) for each in self.parameters if not each.instead_of]
        return {self.name: {p.key: getattr(self, p.attribute or p.key) for p in shown}}


def special() -> Any:
    from scipy import special

    return special
