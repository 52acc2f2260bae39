"""The predictive distribution in closed form: gamma-Poisson, beta-binomial and normal-normal."""

import math
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import from_logs
from bayesdec_cli.core.formula import Formula
from bayesdec_cli.distributions.counts import NegativeBinomial
from bayesdec_cli.distributions.distribution import Distribution
from bayesdec_cli.distributions.families import Beta, Gamma, Normal
from bayesdec_cli.distributions.family import special
from bayesdec_cli.distributions.mixture import Mixture
from bayesdec_cli.distributions.points import Points
from bayesdec_cli.quantity.updating import conjugate_form
from bayesdec_cli.sample.unknowns import Beliefs


def predictive(
    family: str, given: Mapping[str, Formula], parents: Beliefs
) -> Distribution | Points | None:
    """`parents` has the marginal of each unknown in the parameters, where that is known."""
    key = "p" if family == "binomial" else "mean"
    if [each for each, formula in given.items() if formula.names] != [key]:
        return None
    name, *others = given[key].names
    parent = parents.get(name)
    if others or given[key].degree({name: 1}) > 1 or not isinstance(parent, Distribution):
        return None
    shift = float(given[key].array({name: 0.0}))
    slope = float(given[key].array({name: 1.0})) - shift
    fixed = {each: float(formula.array({})) for each, formula in given.items() if each != key}
    if family == "poisson" and shift == 0 and slope > 0:
        return _gamma_poisson(parent, slope)
    if family == "binomial" and (shift, slope) in ((0, 1), (1, -1)):
        return _beta_binomial(parent, int(fixed["trials"]), of_failures=slope < 0)
    if family == "normal":
        return _normal_normal(parent, shift, slope, fixed.get("variance") or fixed["sd"] ** 2)
    return None


@lru_cache(maxsize=64)
def _gamma_poisson(rate: Distribution, exposure: float) -> Distribution | None:
    parts: list[tuple[float, Distribution]] = []
    for weight, part in rate.components:
        if not isinstance(part, Gamma):
            return None
        parts.append((weight, NegativeBinomial(exposure * part.mean, part.shape)))
    return Mixture(parts) if parts[1:] else parts[0][1]


@lru_cache(maxsize=64)
def _normal_normal(
    mean: Distribution, shift: float, slope: float, variance: float
) -> Distribution | None:
    parts: list[tuple[float, Distribution]] = []
    for weight, part in mean.components:
        if not isinstance(part, Normal):
            return None
        sd = math.sqrt(slope**2 * part.variance + variance)
        parts.append((weight, Normal(shift + slope * part.mean, sd)))
    return Mixture(parts) if parts[1:] else parts[0][1]


@lru_cache(maxsize=64)
def _beta_binomial(p: Distribution, trials: int, *, of_failures: bool) -> Points | None:
    if trials > limits.VALUES:
        return None
    counts, chances = np.arange(trials + 1.0), np.zeros(trials + 1)
    log_ways = -special().betaln(counts + 1, trials - counts + 1)
    for weight, part in p.components:
        if not isinstance(beta := conjugate_form(part), Beta):
            return None
        log_chances = special().betaln(beta.alpha + counts, beta.beta + trials - counts)
        chances += weight * from_logs(log_ways + log_chances)
    return Points(counts, chances[::-1] if of_failures else chances, discrete=True)
