"""Arithmetic on formulas, so that the sums of a tree and of its events can be done in symbols."""

from dataclasses import dataclass
from typing import TypeAlias

from bayesdec_cli.core import limits
from bayesdec_cli.core.formula import Formula

# A number that is known, or one that depends on the unknowns.
Term: TypeAlias = "float | Uncertain"


@dataclass(frozen=True)
class Uncertain:
    """A formula of unknowns. Adding 0 or multiplying by 1 leaves no trace in it."""

    formula: Formula

    def __add__(self, other: Term) -> Term:
        return self if other == 0 else apply("+", self, other)

    def __mul__(self, other: Term) -> Term:
        if other == 0:
            return 0.0
        return self if other == 1 else apply("*", self, other)

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, other: Term) -> Term:
        return self if other == 0 else apply("-", self, other)

    def __rsub__(self, other: float) -> Term:
        return apply("-", other, self)

    def __truediv__(self, other: Term) -> Term:
        return self if other == 1 else apply("/", self, other)

    def __rtruediv__(self, other: float) -> Term:
        return other and apply("/", other, self)


def apply(symbol: str, *operands: Term) -> Term:
    formula = Formula.of(symbol, *map(formula_of, operands))
    what = "with these uncertain numbers, a strategy's formula has {} terms or more"
    limits.refuse_above(limits.STRATEGY_TERMS, len(formula.steps), what)
    is_known = not any(isinstance(each, Uncertain) for each in operands)
    return float(formula.array({})) if is_known else Uncertain(formula)


def formula_of(term: Term) -> Formula:
    return term.formula if isinstance(term, Uncertain) else Formula.number(float(term))
