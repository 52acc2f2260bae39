"""The types of numbers. With --exact, an array holds fractions in place of floats."""

from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Number: TypeAlias = float | Fraction


def is_exact(values: Array) -> bool:
    return values.dtype == object


def as_numbers(values: Any, *, exact: bool) -> Array:
    """An array of floats, or of the fractions that the numbers print as (0.1 is 1/10)."""
    if not exact:
        return np.asarray(values, dtype=float)
    fraction = np.frompyfunc(lambda value: Fraction(str(value)), 1, 1)
    return np.asarray(fraction(np.asarray(values, dtype=object)), dtype=object)


def normalised(weights: Array) -> Array:
    """Weights scaled to sum to 1 along the last axis. Rows of zeros stay as they are."""
    total = weights.sum(axis=-1, keepdims=True)
    return np.asarray(weights / np.where(total > 0, total, 1))


def from_logs(log_weights: Array) -> Array:
    """As `normalised`, from logarithms that may be far too small to exponentiate."""
    top = log_weights.max(axis=-1, keepdims=True)
    return normalised(np.exp(log_weights - np.where(np.isfinite(top), top, 0)))
