"""Bayes' rule, and the one idea: a belief and a loss give each action an expected loss, and the
smallest wins.
"""

import numpy as np

from bayesdec_cli.core.arrays import Array, Number, from_logs, is_exact, normalised

# How far rounding may move a sum, relative to the size of its terms.
_ROUNDING = 5e-14


def posterior(prior: Array, likelihood: Array) -> Array:
    """p(state | x) = p(state) p(x | state) / p(x); all zeros where x is impossible.

    Shapes (states,) and (..., states) give (..., states).
    """
    return normalised(prior * likelihood)


def expected_loss(belief: Array, loss: Array) -> Array:
    """The sum over states of p(state) loss(action, state).

    Shapes (..., states) and (actions, states) give (..., actions).
    A loss of shape (rows, actions, states) gives each row of beliefs a table of its own.
    """
    if loss.ndim == 3:
        return np.asarray(np.einsum("rs,ras->ra", belief, loss))
    return np.asarray((loss @ belief.T).T)


def bayes_risk(joint_loss: Array, rule: Array) -> Number:
    """The sum over x of p(x) E[loss | x], for the action that a rule takes after each x.

    `joint_loss` is as `bayes_rule` gives it, and `rule` has shape (observations,).
    """
    risk: Number = joint_loss[np.arange(len(rule)), rule].sum()
    return risk


def bayes_rule(prior: Array, likelihood: Array, loss: Array) -> tuple[Array, Array]:
    """p(x) E[loss | x], and which actions make it least; both of shape (observations, actions).

    The p(x) cancels the posterior's denominator, so no table of posteriors need be built.
    """
    return weigh(likelihood, loss * prior)


def weigh(belief: Array, loss: Array) -> tuple[Array, Array]:
    """The expected loss of every action, and which of them are best."""
    expected = expected_loss(belief, loss)
    can_cancel = not is_exact(loss) and loss.min() < 0 < loss.max()
    magnitude = expected_loss(belief, abs(loss)) if can_cancel else None
    return expected, best_actions(expected, magnitude)


def best_actions(expected_loss: Array, magnitude: Array | Number | None = None) -> Array:
    """True for each action, along the last axis, that is least up to rounding error.

    `magnitude` is the size of the terms that were summed, where they may have cancelled.
    """
    if is_exact(expected_loss):
        return np.asarray(expected_loss == expected_loss.min(axis=-1, keepdims=True))
    if magnitude is None:  # Losses that tie are of one size, so the least gives both their slacks.
        least = expected_loss.min(axis=-1, keepdims=True)
        return np.asarray(expected_loss <= least + 2 * _ROUNDING * abs(least))
    slack = _ROUNDING * np.asarray(magnitude)
    return np.asarray(expected_loss - slack <= (expected_loss + slack).min(axis=-1, keepdims=True))


def first_of(best: Array) -> Array:
    """Of tied actions, the first in the file is the one taken."""
    count = best.shape[-1]
    if best.ndim == 2 and best.flags.f_contiguous and count < 256:  # where argmax is very slow
        rank = (best * np.arange(count, 0, -1, dtype=np.uint8)).max(axis=1, initial=1)
        return np.asarray(count - rank, dtype=np.intp)
    return np.asarray(best.argmax(axis=-1))


def risk_by_state(confusion: Array, loss: Array, spend: Array | int = 0) -> Array:
    """The risk function, from p(action | state) and the mean spend on tests in each state."""
    terms = confusion * loss
    risk = np.asarray(terms.sum(axis=0) + spend)
    if is_exact(risk):
        return risk
    # What is left of terms that cancel is rounding error, and would be reported as a risk.
    return np.where(abs(risk) < _ROUNDING * abs(terms).sum(axis=0), 0.0, risk)


def average_risk(prior: Array, risks: Array) -> Number:
    """The Bayes risk summed the other way: the risk function, averaged over the prior."""
    risk: Number = (prior * risks).sum()
    return risk


def regret(loss: Number, least: Number, magnitude: Number) -> Number:
    """How far `loss` is above `least`: never negative, and 0 where they tie."""
    return least * 0 if best_actions(np.array([loss, least]), magnitude)[0] else loss - least


def dominators(risks: Array, magnitude: Array | None = None) -> list[int]:
    """For each row, one that is never worse and somewhere better, or -1. Shape (rows, states).

    `magnitude` is the size of the terms that were summed, where they may have cancelled.
    """
    least: Array
    most: Array
    if is_exact(risks):  # Only the order matters, and ranks compare far faster than fractions.
        ranks = [np.unique(column, return_inverse=True)[1] for column in risks.T]
        least = most = np.column_stack(ranks)
    else:
        slack = _ROUNDING * (abs(risks) if magnitude is None else magnitude)
        least, most = risks - slack, risks + slack
    found = np.full(len(risks), -1)
    # A row's betters have smaller sums, and only undominated rows need be tried.
    for row in np.argsort(most.sum(axis=1), kind="stable"):
        if found[row] < 0:
            beaten = (least[row] <= most).all(axis=1) & (most[row] < least).any(axis=1)
            found[beaten & (found < 0)] = row
    return list(found.tolist())


def posterior_from_counts(prior: Array, likelihood: Array, counts: Array) -> Array:
    """The belief after seeing each observation `counts` times; all zeros if that is impossible.

    Shapes (states,), (observations, states) and (..., observations) give (..., states).
    """
    if is_exact(prior):
        return posterior(prior, (likelihood ** counts[..., None].astype(object)).prod(axis=-2))
    # In logs, since a few hundred repeats would underflow.
    log_likelihood = counts @ np.log(np.where(likelihood > 0, likelihood, 1))
    ruled_out = counts @ (likelihood == 0).astype(float) > 0
    return posterior_from_logs(prior, np.where(ruled_out, -np.inf, log_likelihood))


def posterior_from_logs(prior: Array, log_likelihood: Array) -> Array:
    """Shapes (states,) and (..., states) give (..., states)."""
    with np.errstate(divide="ignore"):
        return from_logs(np.log(prior) + log_likelihood)
