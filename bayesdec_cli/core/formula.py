"""Formulas, and their values as fractions or as arrays. A formula is never run as Python."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np

from bayesdec_cli.core.arrays import Array, Number
from bayesdec_cli.core.errors import BayesdecError

T = TypeVar("T")

COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
FUNCTIONS = ("abs", "min", "max", "exp", "log", "sqrt")

# A fraction longer than this goes on as a float, so that 9^9^9 cannot hang.
_FRACTION_BITS = 8192
_ROUNDING = 2e-15  # relative: what a few operations on floats leave of terms that cancel


class Procedure(str):
    """The symbol of a function of arrays that no file can type. It brings its own code."""

    __slots__ = ()

    def __call__(self, *operands: Array) -> Array:
        raise NotImplementedError


class Operation(NamedTuple):
    """An operator or function. A chain of comparisons has a symbol such as `< <=`."""

    symbol: str
    arity: int


class Formula(NamedTuple):
    """Arithmetic on numbers and names, kept as steps in postfix order."""

    text: str
    steps: tuple[Number | str | Operation, ...]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(step for step in self.steps if isinstance(step, str)))

    def value(self, values: Mapping[str, Number]) -> Number:
        """The value, as a fraction wherever the arithmetic allows."""
        try:
            return self._fold(lambda number: number, values.__getitem__, _apply_to_numbers)
        except ZeroDivisionError:
            raise BayesdecError(f"'{self.text}' divides by zero") from None
        except OverflowError:
            raise BayesdecError(f"'{self.text}' is too large to be a number") from None
        except ValueError:
            fault = "takes the log or root of a number that has none"
            raise BayesdecError(f"'{self.text}' {fault}") from None

    def array(self, values: Mapping[str, Any]) -> Array:
        """The value for every element of the arrays in `values`; NaN where there is none."""
        with suppress(FloatingPointError), np.errstate(all="ignore", over="raise"):
            return np.asarray(self._fold(np.float64, values.__getitem__, _apply_to_arrays))
        # A part may overflow though the whole does not, as in log(1 + exp(x)).
        with np.errstate(all="ignore"):
            wide = {name: np.asarray(values[name], np.longdouble) for name in self.names}
            return np.asarray(self._fold(np.float64, wide.__getitem__, _apply_to_arrays), float)

    def as_typed(self, values: Mapping[str, Any]) -> Array:
        """As `array`, but agreeing with `value`: 0.1 + 0.2 - 0.3 is 0, and 1 / 0 is NaN."""
        with np.errstate(all="ignore"):
            return np.asarray(self._fold(np.float64, values.__getitem__, _apply_as_typed))

    def degree(self, degrees: Mapping[str, float]) -> float:
        """The degree as a polynomial, given that of some names; infinite if it is not one."""
        return self._fold(lambda _: 0.0, lambda name: degrees.get(name, 0.0), _apply_to_degrees)

    @classmethod
    def of(cls, symbol: str, *operands: "Formula | float") -> "Formula":
        """An operator or a function, applied to formulas or numbers."""
        parts = [each.steps if isinstance(each, Formula) else (each,) for each in operands]
        return cls("", (*chain(*parts), Operation(symbol, len(parts))))

    @classmethod
    def number(cls, value: float) -> "Formula":
        return cls("", (value,))

    @classmethod
    def name(cls, name: str) -> "Formula":
        return cls("", (name,))

    @property
    def procedures(self) -> int:
        """How many different ones it calls. Each costs far more than arithmetic does."""
        return sum(isinstance(part.symbol, Procedure) for part in self.parts())

    @property
    def symbol(self) -> str | None:
        """The operator that is applied last; None for a bare name or number."""
        last = self.steps[-1]
        return last.symbol if isinstance(last, Operation) else None

    @property
    def is_comparison(self) -> bool:
        return self.symbol is not None and self.symbol.split()[0] in COMPARISONS

    @property
    def operands(self) -> list["Formula"]:
        starts: list[int] = []
        for position, step in enumerate(self.steps[:-1]):
            if isinstance(step, Operation):
                del starts[len(starts) - step.arity + 1 :]
            else:
                starts.append(position)
        spans = pairwise([*starts, len(self.steps) - 1])
        return [Formula("", self.steps[start:stop]) for start, stop in spans]

    def parts(self) -> list["Formula"]:
        """Itself and every different formula inside it, the innermost first."""
        found = []

        def join(symbol: str, operands: Sequence[Formula]) -> Formula:
            found.append(Formula.of(symbol, *operands))
            return found[-1]

        self._fold(Formula.number, Formula.name, join)
        return list(dict.fromkeys(found))

    def terms(self) -> list["Formula"]:
        """Formulas whose sum this is."""
        return self._flatten("+", "-", lambda term: Formula.of("negate", term))

    def factors(self) -> list["Formula"]:
        """Formulas whose product this is."""
        found = self._flatten("*", "/", lambda factor: Formula.of("/", 1.0, factor))
        return [each for each in found if each.steps != (1,)] or found

    def _flatten(
        self, direct: str, inverse: str, invert: Callable[["Formula"], "Formula"]
    ) -> list["Formula"]:
        found, pending = [], [(self, False)]
        while pending:
            part, inverted = pending.pop()
            if part.symbol in (direct, inverse):
                left, right = part.operands
                pending += [(right, inverted != (part.symbol == inverse)), (left, inverted)]
            else:
                found.append(invert(part) if inverted else part)
        return found

    def substitute(self, values: Mapping[str, float | str]) -> "Formula":
        """With numbers, or other names, in place of some names."""
        steps = (values.get(step, step) if isinstance(step, str) else step for step in self.steps)
        return Formula(self.text, tuple(steps))

    def expand(self, inner: Mapping[str, "Formula"]) -> "Formula":
        """With formulas in place of some names."""
        parts = (inner[s].steps if isinstance(s, str) and s in inner else (s,) for s in self.steps)
        return Formula(self.text, tuple(chain(*parts)))

    def replace(self, part: "Formula", other: "Formula") -> "Formula":
        """With `other` wherever `part` stands."""

        def join(symbol: str, operands: Sequence[Formula]) -> Formula:
            joined = Formula.of(symbol, *operands)
            return other if joined.steps == part.steps else joined

        return self._fold(Formula.number, Formula.name, join)

    def _fold(
        self,
        number: Callable[[Any], T],
        name: Callable[[str], T],
        apply: Callable[[str, Sequence[T]], T],
    ) -> T:
        stack: list[T] = []
        for step in self.steps:
            if isinstance(step, Operation):
                stack[-step.arity :] = [apply(step.symbol, stack[-step.arity :])]
            else:
                stack.append(name(step) if isinstance(step, str) else number(step))
        return stack[0]


def _bits(number: Fraction) -> int:
    return max(number.numerator.bit_length(), number.denominator.bit_length())


def _power(base: Number, exponent: Number) -> Number:
    if isinstance(base, Fraction) and isinstance(exponent, Fraction):
        if exponent.denominator == 1 and _bits(base) * abs(exponent) <= _FRACTION_BITS:
            return base**exponent.numerator
        if exponent == 0.5 and base >= 0:
            root = Fraction(math.isqrt(base.numerator), math.isqrt(base.denominator))
            if root * root == base:
                return root
    return math.pow(base, exponent)


_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "negate": operator.neg,
    "abs": abs,
}
_ON_NUMBERS: dict[str, Callable[..., Any]] = _ARITHMETIC | {
    "^": _power,
    "min": min,
    "max": max,
    "exp": math.exp,
    "log": math.log,
    "sqrt": lambda number: _power(number, Fraction(1, 2)),
}
_ON_ARRAYS: dict[str, Callable[..., Any]] = _ARITHMETIC | {
    "^": operator.pow,
    "min": lambda *arrays: reduce(np.minimum, arrays),
    "max": lambda *arrays: reduce(np.maximum, arrays),
    "exp": np.exp,
    "expm1": np.expm1,  # for certain equivalents, and not for files
    "log": np.log,
    "sqrt": np.sqrt,
}


def _compare(symbols: str, operands: Sequence[Any]) -> Any:
    links = zip(symbols.split(), operands, operands[1:], strict=False)
    return reduce(operator.and_, (COMPARISONS[symbol](a, b) for symbol, a, b in links))


def _apply_to_numbers(symbol: str, operands: Sequence[Number]) -> Number:
    if symbol not in _ON_NUMBERS:
        return Fraction(_compare(symbol, operands))
    result: Number = _ON_NUMBERS[symbol](*operands)
    if not math.isfinite(result):
        raise OverflowError
    too_long = isinstance(result, Fraction) and _bits(result) > _FRACTION_BITS
    return float(result) if too_long else result


def _apply_to_arrays(symbol: str, operands: Sequence[Any]) -> Any:
    if symbol in _ON_ARRAYS:
        return _ON_ARRAYS[symbol](*operands)
    if isinstance(symbol, Procedure):
        return symbol(*operands)
    # A comparison would otherwise turn an undefined value into a plain 0.
    undefined = reduce(operator.or_, map(np.isnan, operands))
    return np.where(undefined, np.nan, _compare(symbol, operands))


def _apply_as_typed(symbol: str, operands: Sequence[Any]) -> Any:
    if symbol not in _ON_ARRAYS:  # a comparison, in which near enough is equal
        operands = [*accumulate(operands, lambda a, b: np.where(_cancels(b - a, a), a, b))]
    result = _apply_to_arrays(symbol, operands)
    if symbol in ("+", "-"):
        result = np.where(_cancels(result, operands[0]), 0.0, result)
    return np.where(np.isfinite(result), result, np.nan)


def _cancels(difference: Array, term: Array) -> Array:
    return np.asarray(abs(difference) <= _ROUNDING * abs(term))


def _apply_to_degrees(symbol: str, operands: Sequence[float]) -> float:
    if symbol in ("+", "-", "negate"):
        return max(operands)
    if symbol == "*":
        return sum(operands)
    if symbol == "/" and not operands[1]:
        return operands[0]
    return math.inf if any(operands) else 0.0
