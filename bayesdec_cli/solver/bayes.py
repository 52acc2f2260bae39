"""Bayes' rule, for any amount of evidence."""

import numpy as np

from bayesdec_cli.model.arrays import Array, from_logs, is_exact, normalised


def posterior(prior: Array, likelihood: Array, counts: Array) -> Array:
    """The belief after seeing each observation `counts` times; all zeros if that is impossible.

    Shapes (states,), (observations, states) and (..., observations) give (..., states).
    """
    if is_exact(prior):
        return normalised(prior * (likelihood ** counts[..., None].astype(object)).prod(axis=-2))
    # In logs, since a few hundred repeats would underflow.
    log_likelihood = counts @ np.log(np.where(likelihood > 0, likelihood, 1))
    ruled_out = counts @ (likelihood == 0).astype(float) > 0
    return posterior_from_logs(prior, np.where(ruled_out, -np.inf, log_likelihood))


def posterior_from_logs(prior: Array, log_likelihood: Array) -> Array:
    """Shapes (states,) and (..., states) give (..., states)."""
    with np.errstate(divide="ignore"):
        return from_logs(np.log(prior) + log_likelihood)
