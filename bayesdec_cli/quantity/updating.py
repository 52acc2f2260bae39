"""From a prior and data to a posterior: in closed form for the conjugate pairs."""

import math
from functools import lru_cache

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array, from_logs
from bayesdec_cli.core.problem import Problem
from bayesdec_cli.core.roots import peaks
from bayesdec_cli.distributions.distribution import LARGEST_COUNT, Distribution
from bayesdec_cli.distributions.families import Beta, Gamma, Normal, Uniform
from bayesdec_cli.distributions.mixture import Mixture
from bayesdec_cli.distributions.points import Points
from bayesdec_cli.quantity.data import Flat
from bayesdec_cli.quantity.problem import Data, QuantityProblem

_UNDERFLOW = 700  # a probability this far below the greatest, in logs, is 0 in floats


def posterior_of(problem: QuantityProblem, name: str) -> Distribution | Points:
    prior, data = problem.unknowns[name]
    if data is None:
        return prior
    found = _on_counts(prior, data, problem, name) if prior.discrete else _on_a_line(prior, data)
    if found is None:
        raise problem.error(
            f"these data are impossible under the prior of {name}, so there is no posterior",
            *("unknowns", name, "data"),
        )
    return found


def conjugate_form(prior: Distribution) -> Distribution:
    is_unit = isinstance(prior, Uniform) and (prior.low, prior.high) == (0, 1)
    return Beta(1, 1) if is_unit else prior


def conjugate(prior: Distribution, data: Data) -> Distribution | None:
    if isinstance(prior, Flat):
        return data.likelihood
    prior = conjugate_form(prior)
    if isinstance(prior, Beta) and data.kind == "binomial":
        return Beta(prior.alpha + data.total, prior.beta + data.size - data.total)
    found: Distribution
    if isinstance(prior, Gamma) and data.kind == "poisson":
        found = Gamma(prior.shape + data.total, prior.rate + data.size)
    elif isinstance(prior, Normal) and isinstance(data.likelihood, Normal):
        share = prior.variance / (prior.variance + data.likelihood.variance)
        mean = prior.mean + share * (data.total - prior.mean)
        found = Normal(mean, math.sqrt(share * data.likelihood.variance))
    else:
        return None
    found.spelling = prior.spelling
    return found


@lru_cache(maxsize=64)
def _on_a_line(prior: Distribution, data: Data) -> Distribution | None:
    """Each part of a mixture is updated alone, and reweighted by how well it foretold the data."""
    if isinstance(prior, Flat):
        return conjugate(prior, data)
    parts, log_weights = [], []
    for weight, part in prior.components:
        if closed := conjugate(part, data):
            at = np.asarray(closed.mean)
            joint = part.log_density(at) + data.likelihood.log_density(at)
            evidence = joint - closed.log_density(at)
            parts.append(closed)
        else:
            from bayesdec_cli.distributions.quadrature import Product

            parts.append(product := Product(part, data.likelihood))
            evidence = product.log_evidence
        log_weights.append(math.log(weight) + evidence)
    if max(log_weights) == -math.inf:
        return None
    if len(parts) == 1:
        return parts[0]
    return Mixture(list(zip(from_logs(np.array(log_weights)).tolist(), parts, strict=True)))


def _on_counts(prior: Distribution, data: Data, problem: Problem, name: str) -> Points | None:
    counts = _likely_counts(prior, data, problem, name) if prior.counted else np.empty(0)
    values = np.union1d(counts, prior.listed)
    heights = prior.log_density(values) + data.likelihood.log_density(values)
    if not (heights > -np.inf).any():
        return None
    return Points(values, from_logs(heights), discrete=True)


def _likely_counts(prior: Distribution, data: Data, problem: Problem, name: str) -> Array:
    def log_posterior(x: Array) -> Array:
        return np.asarray(prior.log_density(np.round(x)) + data.likelihood.log_density(np.round(x)))

    landmarks = np.clip(data.likelihood.landmarks(), 0, LARGEST_COUNT)
    grid = np.unique(np.round(np.append(prior.grid().clip(0, LARGEST_COUNT), landmarks)))
    grid = np.union1d(grid, np.round(peaks(log_posterior, grid)))
    heights = log_posterior(grid)
    if heights.max() == -np.inf:
        return np.empty(0)
    held = np.flatnonzero(heights >= heights.max() - _UNDERFLOW)
    low, high = grid[np.clip(held[[0, -1]] + [-1, 1], 0, len(grid) - 1)]
    where = problem.origin.locate("unknowns", name)
    limits.refuse_above(limits.VALUES, int(high - low), "this posterior covers {} counts", where)
    return np.arange(low, high + 1)
