"""The EVPPI from draws, by regressing each action's advantage on the part (Strong and others)."""

import math
from collections.abc import Sequence

import numpy as np

from bayesdec_cli.core.arrays import Array, normalised
from bayesdec_cli.core.learnable import Valuation
from bayesdec_cli.core.names import listing
from bayesdec_cli.core.progress import tracked
from bayesdec_cli.information.regression import Fit, fitted
from bayesdec_cli.quantity.beliefs import draws_of
from bayesdec_cli.quantity.learnable import Model
from bayesdec_cli.quantity.problem import NamedActions
from bayesdec_cli.sample.draws import Draws
from bayesdec_cli.sample.standard_error import standard_error

_DRAWS_A_TERM = 10


def evppi(model: Model, groups: Sequence[Sequence[str]]) -> list[Valuation]:
    """For each group of `model.names`."""
    quantity, loss = model.quantity, model.now.loss
    assert quantity.draws
    wanted = dict.fromkeys([*loss.variables, *(name for part in groups for name in part)])
    draws = draws_of(quantity, quantity.draws, list(wanted))
    if draws.weights is not None:  # a draw of no weight could only mislead the knots
        draws = draws.rows(draws.weights > 0)
    losses = loss.at(draws)
    advantages = losses[model.now.choice] - losses
    errors = np.array(list(model.now.difference_error.values()))
    varying = {name for name, x in draws.columns.items() if x.min() < x.max()}
    # A formula may be settled by its columns, or by the derived names that it was typed with.
    settling = [varying.intersection(loss.variables)]
    if isinstance(quantity.loss, NamedActions):
        settling.append(set(quantity.loss.variables.values()))

    def worth(part: Sequence[str]) -> Valuation:
        if any(names <= set(part) for names in settling):
            return model.evpi
        if not (part := [name for name in part if name in varying]):
            return Valuation(0.0)
        _require_enough(model, draws, part)
        known = _known_terms(model, draws, part, advantages)
        inputs = np.array([draws.columns[name] for name in part], dtype=float)
        fit = fitted(inputs, advantages - known, draws.weights)
        fit = fit._replace(values=fit.values + known, held_out=fit.held_out + known)
        return worth_of_fit(advantages, errors, fit, draws)

    return list(map(worth, tracked(groups, "parts", len(groups))))


def worth_of_fit(advantages: Array, errors: Array, fit: Fit, draws: Draws) -> Valuation:
    """E max E[advantage | inputs], for advantages (actions, draws) over the action now best.

    `errors` are the standard errors of their means.

    The mean of the best fitted value is precise, but only as right as the fit. What the fit's
    choices really gain is too high on the draws that it saw, and about as much too low on those
    held out. So their midpoint corrects it, as far as the two differ by more than their error.
    """
    weights = _weights(draws)
    choice, each_draw = fit.values.argmax(axis=0), np.arange(len(weights))
    seen, unseen = (advantages[best, each_draw] for best in (choice, fit.held_out.argmax(axis=0)))
    gain, residuals = (seen + unseen) / 2, advantages - fit.values
    sampling = standard_error(gain * weights, weights, draws.chain)
    overfitting = (seen - unseen) @ weights / 2

    # Noise in the fit may hide a switch of action, and the action now best may not be the best.
    covariance = (residuals * weights) @ residuals.T
    variance = covariance.diagonal()
    gap_variance = np.maximum(variance + variance[:, None] - 2 * covariance, 0)
    spread = np.sqrt((advantages - (advantages @ weights)[:, None]) ** 2 @ weights)
    share = max(weights @ weights, *(errors / np.where(spread > 0, spread, 1)) ** 2)  # of one draw
    freedom = np.maximum.outer(fit.degrees_of_freedom, fit.degrees_of_freedom)
    gap_error = np.sqrt(gap_variance * freedom * share)[:, choice]
    best_fitted = fit.values.max(axis=0)
    hidden = _expected_upset(best_fitted - fit.values, gap_error) @ weights
    close_call = _expected_upset(-advantages @ weights, errors)

    if misfit := (gain - best_fitted) @ weights:
        misfit *= (misfit / math.hypot(misfit, sampling)) ** 2
    # A fit that needs correcting also makes some wrong choices, so half of that is in doubt.
    error = math.hypot(sampling, overfitting, misfit / 2, hidden, close_call, spread.max() * share)
    return Valuation(max(float(best_fitted @ weights + misfit), 0.0), error)


def _weights(draws: Draws) -> Array:
    return normalised(np.ones(draws.size) if draws.weights is None else draws.weights)


def _expected_upset(gaps: Array, errors: Array) -> Array:
    """The most that a rival (first axis) is expected to win by, if its gap has a logistic error."""
    ratio = np.divide(gaps, errors, out=np.zeros_like(gaps), where=errors > 0)
    return np.asarray((errors * np.log1p(np.exp(-abs(ratio)))).max(axis=0))


def _known_terms(model: Model, draws: Draws, part: Sequence[str], advantages: Array) -> Array:
    """The terms of each advantage that use the part alone, which need no regression."""
    known = np.zeros_like(advantages)
    for row, formula in zip(known, model.now.loss.formulas, strict=True):
        for term in formula.terms():
            if term.names and set(term.names) <= set(part):
                row -= term.array(draws.columns)
    known -= known[model.now.choice]
    # Where other terms cancel them, what is left would be harder to fit than the whole.
    known[(advantages - known).var(axis=1) > advantages.var(axis=1)] = 0
    return known


def _require_enough(model: Model, draws: Draws, part: Sequence[str]) -> None:
    """There is a term for each pair of inputs, and a few for each input."""
    needed = _DRAWS_A_TERM * (2 + 3 * len(part) + math.comb(len(part), 2))
    weights = _weights(draws)
    if (effective := round(1 / (weights @ weights))) < needed:
        have = "there are" if draws.weights is None else "with their weights these count as"
        advice = ", or a smaller group" if len(part) > 1 else ""
        raise model.quantity.error(
            f"too few draws to value {listing(part, most=10)}: that takes at least {needed:,}, "
            f"and {have} {effective:,}; use more draws{advice}",
            "draws",
        )
