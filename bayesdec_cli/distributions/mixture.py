"""A weighted blend of distributions."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.distributions.distribution import Distribution


class Mixture(Distribution):
    def __init__(self, blend: Sequence[tuple[float, Distribution]]) -> None:
        """The weights are relative, and a part may be a mixture itself."""
        total = sum(weight for weight, _ in blend)
        self._components = [
            (weight / total * inner, part)
            for weight, each in blend
            for inner, part in each.components
            if weight > 0
        ]
        self.weights = np.array([weight for weight, _ in self._components])
        self.parts = [part for _, part in self._components]
        self.discrete = self.parts[0].discrete
        self.counted = any(part.counted for part in self.parts)
        self.listed = np.unique(np.concatenate([part.listed for part in self.parts]))
        self.low = min(part.low for part in self.parts)
        self.high = max(part.high for part in self.parts)

    @property
    def components(self) -> Sequence[tuple[float, Distribution]]:
        return self._components

    @property
    def breaks(self) -> list[float]:
        return [point for part in self.parts for point in part.breaks]

    @property
    def notation(self) -> dict[str, Any] | None:
        if not all(part.notation for part in self.parts):
            return None
        blend = [{"weight": weight, **(part.notation or {})} for weight, part in self.components]
        return {"mixture": blend}

    @property
    def mean(self) -> float:
        return sum(weight * part.mean for weight, part in self.components)

    @property
    def variance(self) -> float:
        mean = self.mean
        return sum(w * (part.variance + (part.mean - mean) ** 2) for w, part in self.components)

    def _log_base(self, x: Array) -> Array:
        logs = [np.log(weight) + part.log_density(x) for weight, part in self.components]
        return np.asarray(np.logaddexp.reduce(logs))

    def cdf(self, x: Any) -> Array:
        return np.asarray(sum(weight * part.cdf(x) for weight, part in self.components))

    def sf(self, x: Any) -> Array:
        return np.asarray(sum(weight * part.sf(x) for weight, part in self.components))

    def lower_partial_moment(self, guess: float) -> float:
        return sum(weight * part.lower_partial_moment(guess) for weight, part in self.components)

    def log_mgf(self, t: float) -> float:
        return float(np.logaddexp.reduce(np.log(self.weights) + [p.log_mgf(t) for p in self.parts]))
