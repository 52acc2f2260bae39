"""Sums of products, written out."""

from collections.abc import Iterable, Sequence
from typing import Any

from bayesdec_cli.report.numbers import number

_MOST_TERMS = 12


def figure(value: Any) -> str:
    """Six digits, so that the working can be followed on a calculator."""
    return number(value, 6)


def factor(value: Any) -> str:
    text = figure(value)
    return f"({text})" if text.startswith("-") else text


def added(terms: Iterable[str]) -> str:
    shown = list(terms)
    if len(shown) > _MOST_TERMS:
        shown[_MOST_TERMS - 1 :] = [f"{len(shown) - _MOST_TERMS + 1:,} more terms"]
    return " + ".join(shown)


def weighted(weights: Sequence[Any] | Any, values: Sequence[Any] | Any) -> str:
    """`0.6 × 8 + 0.4 × 0`."""
    return added(f"{factor(w)} × {factor(v)}" for w, v in zip(weights, values, strict=True))
