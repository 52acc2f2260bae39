"""Conditional means by penalised splines."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from bayesdec_cli.core.arrays import Array

PENALTIES = np.logspace(-6, 6, 37)


@dataclass(frozen=True)
class Fit:
    """`values` (targets, n) are the fitted means; `degrees_of_freedom` is (targets,)."""

    values: Array
    degrees_of_freedom: Array


def fitted(inputs: Array, targets: Array, weights: Array | None = None) -> Fit:
    """E[target | inputs] at each point: (inputs, n), (targets, n), (n,) or None if equal."""
    n = inputs.shape[1]
    share = np.full(n, 1 / n) if weights is None else weights / weights.sum()
    scaled = [(x - x.mean()) / (x.std() or 1) for x in inputs]

    def spline(x: Array, knots: int) -> Array:
        at = np.quantile(x, np.linspace(0, 1, knots + 2)[1:-1])
        return np.vstack([x, np.abs(x - at[:, None]) ** 3])

    blocks = [spline(x, 12) for x in scaled]
    for a, b in combinations([spline(x, 3) for x in scaled], 2):
        blocks.append((a[:, None] * b).reshape(-1, n))
    basis = np.vstack(blocks)
    basis -= (basis @ share)[:, None]
    mean = (targets @ share)[:, None]
    sizes, turn = np.linalg.eigh((basis * share) @ basis.T)
    sizes = np.maximum(sizes, 0)
    along = turn.T @ ((basis * share) @ (targets - mean).T)
    inverse = 1 / (sizes + PENALTIES[:, None])
    left = (targets - mean) ** 2 @ share - (2 * inverse - sizes * inverse**2) @ along**2
    freedom = 1 + inverse @ sizes
    best = (left / (1 - freedom[:, None] / n) ** 2).argmin(axis=0)
    return Fit(mean + (inverse[best] * along.T) @ turn.T @ basis, freedom[best])
