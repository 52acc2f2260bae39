"""Conditional means by penalised splines, with their smoothness chosen by cross-validation."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bayesdec_cli.core.arrays import Array, normalised
from bayesdec_cli.information.splines import Spline, standardised, terms

# Folds are dealt runs of points, so that a chain's neighbours cannot vouch for each other.
_FOLDS, _RUNS = 5, 30
_ROWS = 4096  # at a time, so that the whole design matrix is never held
_PENALTIES = np.logspace(4, -10, 29)
_REWEIGHTINGS = 1
_REFITS = 3  # after finding jumps
_TINY = 1e-100


class Fit(NamedTuple):
    values: Array  # (targets, points)
    held_out: Array  # the same, from fits that did not see the point's fold
    degrees_of_freedom: Array  # (targets,)


def fitted(inputs: Array, targets: Array, weights: Array | None = None) -> Fit:
    """E[target | inputs] at each point. Shapes (inputs, points), (targets, points), (points,)."""
    weights = normalised(np.ones(targets.shape[1]) if weights is None else weights)
    scaled, mean, spread = standardised(targets, weights)
    splines = [Spline(x, weights, len(inputs)) for x in inputs if x.min() < x.max()]
    if not splines or not spread.any():
        constant = mean + np.zeros_like(scaled)
        return Fit(constant, constant, np.ones(len(targets)))
    fit = _fit(splines, scaled, weights)
    for _ in range(_REFITS):
        residuals = (scaled - fit.values) * weights
        if not sum(spline.find_jumps(residuals) for spline in splines):
            break
        fit = _fit(splines, scaled, weights)
    return Fit(mean + spread * fit.values, mean + spread * fit.held_out, fit.degrees_of_freedom)


def _fit(splines: Sequence[Spline], targets: Array, weights: Array) -> Fit:
    """For targets with a mean of 0, and weights that sum to 1."""
    sizes = np.array([len(term) for term in terms(splines, np.arange(1))])
    functions = 1 + sizes.sum()
    grams = np.zeros((_FOLDS, functions, functions))
    moments = np.zeros((_FOLDS, functions, len(targets)))
    for fold, rows, design in _designs(splines, len(weights)):
        root = np.sqrt(weights[rows])
        design *= root
        grams[fold] += design @ design.T
        moments[fold] += design @ (targets[:, rows] * root).T
    # Taking each function's mean off it leaves the intercept out of the penalty.
    centre = np.column_stack([-grams[:, 0, 1:].sum(axis=0), np.eye(functions - 1)])
    coefficients, freedom = _ridge(centre @ grams @ centre.T, centre @ moments, sizes)
    coefficients = coefficients.mT @ centre
    values, held_out = np.empty_like(targets), np.empty_like(targets)
    for fold, rows, design in _designs(splines, len(weights)):
        values[:, rows], held_out[:, rows] = coefficients[[-1, fold]] @ design
    return Fit(values, held_out, 1 + freedom)


def _designs(splines: Sequence[Spline], size: int) -> Iterator[tuple[int, Array, Array]]:
    """A fold, some of its rows, and their design matrix: (1 + functions, rows)."""
    folds = np.arange(size) * _RUNS // size % _FOLDS
    for fold in range(_FOLDS):
        members = np.flatnonzero(folds == fold)
        for start in range(0, len(members), _ROWS):
            rows = members[start : start + _ROWS]
            yield fold, rows, np.concatenate([np.ones((1, len(rows))), *terms(splines, rows)])


def _ridge(grams: Array, moments: Array, sizes: Array) -> tuple[Array, Array]:
    """The coefficients without each fold and then with all, and the last's degrees of freedom.

    Given each fold's X'WX and X'Wy, and the number of functions in each term. Each target has the
    penalty that best predicts the folds left out. Between fits, MacKay's update eases the penalty
    on the terms that proved large, so that those that do nothing add little noise.
    """
    gram, moment = (
        each.sum(axis=0) - np.concatenate([each, 0 * each[:1]]) for each in (grams, moments)
    )
    starts, scale = sizes.cumsum() - sizes, np.ones((*gram.shape[:2], 1))
    for _ in range(1 + _REWEIGHTINGS):
        variances, axes = np.linalg.eigh(scale * gram * scale.mT)
        variances, directions = np.maximum(variances, 0)[..., None], scale * axes
        along, inverse = directions.mT @ moment, 1 / (variances + _PENALTIES)
        best = []
        for target in range(moment.shape[2]):
            paths = directions[:-1] @ (along[:-1, :, [target]] * inverse[:-1])
            errors = paths * (grams @ paths - 2 * moments[..., [target]])
            best.append(errors.sum(axis=(0, 1)).argmin())
        coefficients = directions @ (along * inverse[..., best])
        freedom = axes**2 @ (variances * inverse[..., best])
        size, used = (
            np.add.reduceat(each.sum(axis=2), starts, axis=1) + _TINY
            for each in (coefficients**2, freedom)
        )
        spread = np.sqrt(size / np.maximum(used, _TINY**0.5))
        scale = np.repeat(spread / spread.max(axis=1, keepdims=True), sizes, axis=1)[..., None]
    return coefficients, freedom[-1].sum(axis=0)
