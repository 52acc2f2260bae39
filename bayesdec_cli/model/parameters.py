"""A file's parameters: named formulas, one of which may use another."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from bayesdec_cli.model.arrays import Array, Number
from bayesdec_cli.model.formula import Formula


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
