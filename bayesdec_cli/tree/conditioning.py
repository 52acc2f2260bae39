"""What a walk down a tree teaches about the unknowns: the belief, times the path's probability."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.errors import BayesdecError
from bayesdec_cli.core.formula import Formula
from bayesdec_cli.distributions.distribution import Distribution
from bayesdec_cli.distributions.points import Points
from bayesdec_cli.distributions.quadrature import Product
from bayesdec_cli.quantity.actions import JointBelief
from bayesdec_cli.sample.draws import Draws, DrawSource
from bayesdec_cli.sample.quasirandom import normal_points
from bayesdec_cli.sample.unknowns import Beliefs, Unknowns

_POINTS = 1 << 18  # that stand for unknowns which the path has made depend on each other
_IMPOSSIBLE = "what was observed cannot happen, whatever the uncertain numbers are"


class _Posterior(Product):
    """A prior times a formula of its unknown."""

    def __init__(self, prior: Distribution, likelihood: Formula) -> None:
        self._likelihood = likelihood
        super().__init__(prior, prior)

    def _log_product(self, x: Array) -> Array:
        likelihood = _chances(self._likelihood, dict.fromkeys(self._likelihood.names, x))
        with np.errstate(divide="ignore"):
            return np.asarray(self._prior(x) + np.log(likelihood))


class _WeightedDraws(NamedTuple):
    """Draws, each weighted by a likelihood as well."""

    source: DrawSource
    likelihood: Formula

    def variables(self) -> list[str]:
        return self.source.variables()

    def fetch(self, names: Sequence[str]) -> Draws:
        needed = list(dict.fromkeys([*names, *self.likelihood.names]))
        return _weighted(self.source.fetch(needed), self.likelihood)

    def blocks(self, names: Sequence[str]) -> Iterator[Draws]:
        yield self.fetch(names)


class _Sample(NamedTuple):
    """Points of independent unknowns, as a source of draws."""

    draws: Draws

    def variables(self) -> list[str]:
        return list(self.draws.columns)

    def fetch(self, names: Sequence[str]) -> Draws:
        return self.draws

    def blocks(self, names: Sequence[str]) -> Iterator[Draws]:
        yield self.draws


def conditioned(belief: JointBelief, likelihood: Formula) -> JointBelief:
    if not isinstance(belief, Mapping):
        return _WeightedDraws(belief, likelihood)
    if (apart := _one_by_one(belief, likelihood)) is not None:
        return apart
    points = Unknowns(belief).values(normal_points(0, _POINTS, len(belief), 0))
    return _WeightedDraws(_Sample(Draws(points, None)), likelihood)


def _one_by_one(beliefs: Beliefs, likelihood: Formula) -> Beliefs | None:
    """The unknowns stay independent if no factor of the likelihood has two of them."""
    updated = dict(beliefs)
    for factor in likelihood.factors():
        if len(factor.names) > 1:
            return None
        for name in factor.names:
            # Factors may be negative in pairs.
            size, prior = Formula.of("abs", factor), updated[name]
            if isinstance(prior, Distribution) and not prior.discrete:
                updated[name] = posterior = _Posterior(prior, size)
                if posterior.log_evidence == -np.inf:
                    raise BayesdecError(_IMPOSSIBLE)
            elif counts := Unknowns({name: prior}).every_combination():
                columns, weights, *_ = _weighted(counts, size)
                assert weights is not None
                updated[name] = Points(columns[name], weights / weights.sum(), discrete=True)
            else:
                return None
    return updated


def _weighted(draws: Draws, likelihood: Formula) -> Draws:
    """Without the draws at which what was seen could not have happened."""
    weights = _chances(likelihood, draws.columns) * (1 if draws.weights is None else draws.weights)
    if not (kept := weights > 0).any():
        raise BayesdecError(_IMPOSSIBLE)
    columns = {name: column[kept] for name, column in draws.columns.items()}
    chain = None if draws.chain is None else draws.chain[kept]
    return Draws(columns, weights[kept], chain, draws.divergent)


def _chances(likelihood: Formula, values: Mapping[str, Array]) -> Array:
    return np.asarray(np.nan_to_num(likelihood.array(values)).clip(min=0))
