"""Numbers for reading: four figures, or as many more as it takes not to mislead."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from bayesdec_cli.core.record import plain

DIGITS = 4


class MoneyAxis(str):
    """The label of an axis, with the currency sign that its figures take."""

    currency = ""


def currency_of(label: str) -> str:
    return label.currency if isinstance(label, MoneyAxis) else ""


def number(value: Any, digits: int = DIGITS) -> str:
    if isinstance(value, Fraction):
        return str(plain(value))
    if value is None or math.isnan(value):
        return "-"
    text = f"{value + 0.0:.{digits}g}"
    # Digits before the point are never rounded away.
    if "e+" in text and abs(value) < 1e15:
        return f"{value:,.0f}"
    return f"{value + 0.0:,.{digits}g}"


def with_currency(figure: str, sign: str) -> str:
    """`-$1,200` or `$22.50`. Without a sign, the figure stays as it is."""
    if not sign or figure == "-":
        return figure
    cents = "0" if figure[-2:-1] == "." else ""
    return f"-{sign}{figure[1:]}{cents}" if figure[0] == "-" else f"{sign}{figure}{cents}"


def probability(value: Any) -> str:
    """As `number`, but what is short of certain does not show as 1."""
    if isinstance(value, float) and 1e-13 < 1 - value < 1e-3:
        return number(value, 2 - math.ceil(math.log10(1 - value)))
    return number(value)


def percent(value: float) -> str:
    digits = 3 if not 1e-13 < 1 - value < 1e-2 else 2 - math.ceil(math.log10(1 - value))
    return f"{number(100 * float(value), digits)}%"


def distinct(values: Iterable[Any], digits: int = DIGITS) -> list[str]:
    """Numbers that are to be compared, with enough digits to tell them apart."""
    values = list(values)
    different = len({number(value, 13) for value in values})
    while len({number(value, digits) for value in values}) < different and digits < 16:
        digits += 1
    return [number(value, digits) for value in values]


def position(value: float, spread: float) -> str:
    """A place on an axis, with enough digits to resolve a thousandth of `spread`."""
    if not (value and 0 < spread < math.inf and math.isfinite(value)):
        return number(value)
    extra = math.floor(math.log10(abs(value))) - math.floor(math.log10(spread))
    return number(value, min(16, DIGITS + max(0, extra - 1)))
