"""What every answer has, and how its numbers become JSON."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

import numpy as np

from bayesdec_cli.model.problem import Problem

if TYPE_CHECKING:
    from bayesdec_cli.sample.draws import Diagnostics

Json: TypeAlias = dict[str, Any]

_UTILITY_KEYS = {"expected_loss": "expected_utility", "bayes_risk": "bayes_utility"}


class Result(ABC):
    """An answer. Its attributes are losses, so for a utility they have the opposite sign."""

    kind: ClassVar[str]
    problem: Problem

    def to_dict(self, *, brief: bool = False) -> Json:
        """The answer as `--json` prints it, in the file's own terms of loss or utility."""
        return {"problem": self.problem.name, "file": self.problem.file, **self.fields(brief)}

    @abstractmethod
    def fields(self, brief: bool) -> Json: ...

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.problem.name!r}>"

    def key(self, name: str) -> str:
        return _UTILITY_KEYS.get(name, name) if self.problem.utility else name

    def signed(self, loss: Any) -> Any:
        """A loss, or an array of them, with the sign that the file uses."""
        return -loss if self.problem.utility and loss is not None else loss

    def loss_field(self, name: str, loss: Any, names: Iterable[str] | None = None) -> Json:
        value = self.signed(loss)
        return {self.key(name): plain(value) if names is None else by_name(names, value)}


def plain(value: Any) -> Any:
    """A number or an array as strict JSON: null if it is not finite, and text for a fraction."""
    if isinstance(value, np.ndarray):
        if value.dtype.kind == "f" and np.isfinite(value).all():
            return (value + 0.0).tolist()  # Adding zero turns -0.0 into 0.0.
        return plain(value.tolist())
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, Fraction):
        # Decimal, since str() refuses an integer of more than 4,300 digits.
        return f"{Decimal(value.numerator)}/{Decimal(value.denominator)}".removesuffix("/1")
    if isinstance(value, float):
        return float(value) + 0.0 if math.isfinite(value) else None
    return value.item() if isinstance(value, np.generic) else value


def by_name(names: Iterable[str], values: Any) -> Json:
    return dict(zip(names, plain(values), strict=True))


def diagnostic_fields(diagnostics: "Diagnostics | None") -> Json:
    return {name: plain(value) for name, value in vars(diagnostics).items()} if diagnostics else {}
