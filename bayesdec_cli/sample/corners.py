"""Where a formula jumps, bends or has a pole. That is where its rare, costly values begin."""

import math
from collections.abc import Iterator, Mapping
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from bayesdec_cli.core.formula import Formula

_HAIR = 1e-300  # turns `at least 0` into `above 0`
_SPREAD = " spread"  # a name that no file can use
_BUMP_DEPTH = 3.0  # exp(x) can be a narrow bump, most of which lies above x = -3


class Corner(NamedTuple):
    """One side of a comparison, `min`, `max` or `abs`: the event that `margin` is above 0."""

    margin: Formula
    part: Formula  # of the whole formula
    crossed: Formula  # what stands in for that part on this side

    def jump(self, formula: Formula, values: Mapping[str, Any]) -> float:
        """About how much the formula would change, judged at values that are not on this side."""
        with np.errstate(all="ignore"):
            spread = {_SPREAD: np.std(self.margin.array(values))}
            crossed = formula.replace(self.part, self.crossed).array({**values, **spread})
            changes = np.ravel(abs(crossed - formula.array(values)))
        finite = changes[np.isfinite(changes)]
        return float(finite.mean()) if len(finite) else 0.0


def corners(formula: Formula) -> list[Corner]:
    parts = [part for part in formula.parts() if part.names]
    inner = {each.steps for part in parts if part.symbol == "*" for each in part.operands}
    found = [each for part in parts for each in _sides(part)]
    found += [each for part in parts if part.steps not in inner for each in _conjunction(part)]
    return [corner for corner in found if corner.margin.names]


def divisors(formula: Formula) -> list[Formula]:
    """Each part at whose zeros the formula may be infinite."""
    found = []
    for part in formula.parts():
        if part.symbol == "/":
            found.append(part.operands[1])
        elif part.symbol == "^":
            base, exponent = part.operands
            found += [base] * (bool(exponent.names) or not exponent.array({}) >= 0)
    return [each for each in dict.fromkeys(found) if each.names]


def singular_parts(formula: Formula) -> list[Formula]:
    """Formulas at whose zeros and turning points this one may be anything but smooth."""
    found = [corner.margin for corner in corners(formula)] + divisors(formula)
    found += [part.operands[0] for part in formula.parts() if part.symbol in ("log", "sqrt")]
    return [each for each in dict.fromkeys(found) if each.names]


def _sides(part: Formula) -> Iterator[Corner]:
    operands, spread = part.operands, Formula("", (_SPREAD,))
    if part.is_comparison:
        margin = _margin(part)
        yield Corner(margin, part, Formula.number(1.0))
        yield Corner(Formula.of("-", math.ulp(0), margin), part, Formula.number(0.0))
    elif part.symbol == "abs":
        yield Corner(operands[0], part, part)
        yield Corner(Formula.of("negate", operands[0]), part, part)
    elif part.symbol == "exp":
        yield Corner(Formula.of("+", operands[0], _BUMP_DEPTH), part, Formula.of("max", part, 1.0))
    elif part.symbol in ("min", "max"):
        crossed = Formula.of("+" if part.symbol == "max" else "-", part, spread)
        for index, operand in enumerate(operands):
            others = Formula.of(part.symbol, *operands[:index], *operands[index + 1 :])
            pair = (operand, others) if part.symbol == "max" else (others, operand)
            yield Corner(Formula.of("-", *pair), part, crossed)


def _conjunction(part: Formula) -> Iterator[Corner]:
    """Comparisons that are multiplied must all hold, which can be rare though each is common."""
    factors = part.factors()
    margins = [_margin(each) for each in factors if each.is_comparison]
    if len(margins) > 1:
        rest = (each for each in factors if not each.is_comparison)
        crossed = reduce(lambda a, b: Formula.of("*", a, b), rest, Formula.number(1.0))
        yield Corner(Formula.of("min", *margins), part, crossed)


def _margin(comparison: Formula) -> Formula:
    """A formula that is above 0 just where the comparison holds, and rises on the way there."""
    operands, margins = comparison.operands, []
    for symbol, a, b in zip(str(comparison.symbol).split(), operands, operands[1:], strict=False):
        gap = Formula.of("-", b, a) if "<" in symbol else Formula.of("-", a, b)
        if symbol == "==":
            gap = Formula.of("negate", Formula.of("abs", gap))
        elif symbol == "!=":
            gap = Formula.of("abs", gap)
        margins.append(Formula.of("+", gap, _HAIR) if symbol in ("<=", ">=", "==") else gap)
    return Formula.of("min", *margins) if margins[1:] else margins[0]
