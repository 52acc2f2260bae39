"""Frozen records whose attributes are their JSON, and the one place where a utility gets its sign.

Solvers work in losses. A field that holds losses is marked `Loss`, and `in_terms_of` turns them all
on the way out. A field is in the JSON under its own name, unless it is marked `Detail`.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, fields
from decimal import Decimal
from fractions import Fraction
from functools import cache, cached_property
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    NamedTuple,
    Self,
    TypeAlias,
    TypeVar,
    cast,
    dataclass_transform,
)

import numpy as np

if TYPE_CHECKING:
    from bayesdec_cli.core.attitude import Attitude

T = TypeVar("T")
Json: TypeAlias = dict[str, Any]
Loss: TypeAlias = Annotated[T, "loss"]
Detail: TypeAlias = Annotated[T, "detail"]

# The words that a file may score outcomes by, each with the sign that makes a loss of it.
SIGNS = {"loss": 1, "utility": -1, "cost": 1, "payoff": -1}
CURRENCIES = "$£€¥₹"

_UTILITY_KEYS = {"expected_loss": "expected_utility", "bayes_risk": "bayes_utility"}
_ATTITUDE_KEYS = {"expected_loss": "certain_equivalent", "bayes_risk": "bayes_certain_equivalent"}


class Measure(NamedTuple):
    """How a file scores outcomes. `word` is its key, one of `SIGNS`."""

    word: str = "loss"
    unit: str | None = None
    attitude: "Attitude | None" = None  # with one, each expected loss is a certain equivalent

    @property
    def sign(self) -> int:
        """What turns the file's numbers into losses, and back."""
        return SIGNS[self.word]

    def key(self, name: str) -> str:
        """The name that a field has in the JSON."""
        keys = _ATTITUDE_KEYS if self.attitude else _UTILITY_KEYS if self.sign < 0 else {}
        return keys.get(name, name).removesuffix("_")


class computed(cached_property[T]):  # noqa: N801
    """A field of the JSON that is worked out when it is first asked for."""


@dataclass_transform(frozen_default=True, kw_only_default=True)
class _Frozen:
    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True, eq=False, repr=False)(cls)


class Record(_Frozen):
    """A field whose default is None is left out of the JSON while it is None."""

    measure: Detail[Measure] = Measure()  # whose sign the record's losses have
    long_fields: ClassVar[tuple[str, ...]] = ()  # what --brief leaves out

    def to_dict(self, *, brief: bool = False) -> Json:
        """As `--json` prints it."""
        names = (name for name in self._json_fields() if not (brief and name in self.long_fields))
        return {self.measure.key(name): plain(getattr(self, name), brief=brief) for name in names}

    def in_terms_of(self, measure: Measure) -> Self:
        """From losses to the sign and the names of the user's file."""
        marks = _marks(cast(Any, type(self))).items()
        values = {
            name: _turned(getattr(self, name), measure, "loss" in each) for name, each in marks
        }
        return type(self)(**values | {"measure": measure})

    def _json_fields(self) -> list[str]:
        keys = _json_keys(cast(Any, type(self))).items()
        return [name for name, optional in keys if not optional or getattr(self, name) is not None]

    def __repr__(self) -> str:
        names = (name for name in self._json_fields() if name not in self.long_fields)
        shown = ", ".join(f"{self.measure.key(name)}={getattr(self, name)!r}" for name in names)
        return f"{type(self).__name__}({shown})"

    if not TYPE_CHECKING:  # which would otherwise let every misspelt attribute pass

        def __getattr__(self, key):
            """A field by its name in the JSON, such as `expected_utility`."""
            if key.startswith("_") or key == "measure":
                raise AttributeError(key)
            keys = {self.measure.key(name): name for name in self._json_fields()}
            if keys.get(key, key) == key:
                known = ", ".join(keys)
                raise AttributeError(f"this {type(self).__name__} has no '{key}'; it has {known}")
            return getattr(self, keys[key])


def plain(value: Any, *, brief: bool = False) -> Any:
    """Strict JSON: null for what is not finite, and text for a fraction."""
    if isinstance(value, float):
        return float(value) + 0.0 if math.isfinite(value) else None  # Adding 0 turns -0.0 into 0.0.
    if isinstance(value, str | int | None):
        return value
    if isinstance(value, dict):
        # A large table has millions of numbers by name, too many for a call each.
        if set(map(type, value.values())) == {float} and math.isfinite(sum(value.values())):
            return {key: item + 0.0 for key, item in value.items()}
        return {key: plain(item, brief=brief) for key, item in value.items()}
    if isinstance(value, Record):
        return value.to_dict(brief=brief)
    if isinstance(value, np.ndarray):
        finite = value.dtype.kind == "f" and np.isfinite(value).all()
        return (value + 0.0).tolist() if finite else plain(value.tolist())
    if isinstance(value, list | tuple):
        return [item if type(item) is str else plain(item, brief=brief) for item in value]
    if isinstance(value, Fraction):
        # Decimal, since str() refuses an integer of more than 4,300 digits.
        return f"{Decimal(value.numerator)}/{Decimal(value.denominator)}".removesuffix("/1")
    return value.item()


def by_name(names: Iterable[str], values: Any) -> Json:
    """Python's own numbers, which print plainly."""
    return dict(zip(names, np.asarray(values).tolist(), strict=True))


@cache
def _marks(cls: Any) -> dict[str, tuple[str, ...]]:
    return {field.name: getattr(field.type, "__metadata__", ()) for field in fields(cls)}


@cache
def _json_keys(cls: Any) -> dict[str, bool]:
    """Each field of the JSON, and whether it is left out while it is None."""
    shown = (field for field in fields(cls) if "detail" not in _marks(cls)[field.name])
    members = (pair for base in reversed(cls.__mro__) for pair in vars(base).items())
    lazy = {name: False for name, member in members if isinstance(member, computed)}
    return {field.name: field.default is None for field in shown} | lazy


def _turned(value: Any, measure: Measure, is_loss: bool) -> Any:
    if isinstance(value, Record):
        return value.in_terms_of(measure)
    if isinstance(value, dict):
        return {key: _turned(item, measure, is_loss) for key, item in value.items()}
    if isinstance(value, list):
        return [_turned(item, measure, is_loss) for item in value]
    if is_loss and measure.sign < 0 and value is not None:
        value = 0 - value  # and not -value, which would make -0.0
    return value.item() if isinstance(value, np.generic) else value
