"""The posterior of each number, in a few figures."""

import math
from collections.abc import Mapping

from bayesdec_cli.core.problem import Problem
from bayesdec_cli.core.record import Detail, Json, Record
from bayesdec_cli.core.result import Diagnostics, Result
from bayesdec_cli.distributions.belief import Belief
from bayesdec_cli.distributions.distribution import Distribution
from bayesdec_cli.distributions.points import Points
from bayesdec_cli.quantity.definitions import Definitions
from bayesdec_cli.quantity.problem import Unknown


class ModeRemarks(Record):
    """What must be said with a mode."""

    bandwidth: float | None = None  # of the kernel, where the mode is that of some draws
    mode_note: str | None = None


class Summary(ModeRemarks):
    """One belief. `prior` and `mle` are given where it was updated by data."""

    mean: float
    sd: float
    median: float
    mode: float
    interval: list[float]
    distribution: Json | None = None  # as a file would write it, where it has a closed form
    prior: Json | None = None
    mle: float | None = None  # NaN after no trials


class Summaries(Result, Diagnostics):
    """What `posterior` gives for a quantity or a search."""

    level: float
    unknowns: dict[str, Summary]
    beliefs: Detail[Mapping[str, Belief]]
    models: Detail[Mapping[str, Unknown]]  # the prior and the data of each that has them
    definitions: Detail[Definitions]


def summarise(
    problem: Problem,
    beliefs: Mapping[str, Belief],
    level: float,
    diagnostics: Diagnostics,
    unknowns: Mapping[str, Unknown] = {},
    definitions: Definitions | None = None,
) -> Summaries:
    """`level` is the probability inside each central interval."""
    return Summaries(
        problem=problem,
        level=level,
        unknowns={name: summary(each, level, unknowns.get(name)) for name, each in beliefs.items()},
        beliefs=beliefs,
        models=unknowns,
        definitions=definitions or Definitions(),
        **diagnostics.to_dict(),
    )


def summary(belief: Belief, level: float, unknown: Unknown | None = None) -> Summary:
    prior, mle = None, None
    if unknown and unknown.data:
        prior, mle = unknown.prior.notation, unknown.data.mle
    return Summary(
        mean=belief.mean,
        sd=belief.sd,
        median=float(belief.quantile(0.5)),
        mode=belief.mode.value,
        interval=belief.interval(level).tolist(),
        distribution=(belief.notation or None) if isinstance(belief, Distribution) else None,
        prior=prior,
        mle=mle,
        **mode_remarks(belief).to_dict(),
    )


def mode_remarks(belief: Belief) -> ModeRemarks:
    bandwidth = belief.bandwidth if isinstance(belief, Points) and not belief.discrete else None
    return ModeRemarks(bandwidth=bandwidth or None, mode_note=belief.mode.remark or None)


def spread(belief: Belief) -> float:
    """A width that exists even where the sd does not."""
    if math.isfinite(belief.sd):
        return belief.sd
    low, high = belief.interval(0.5)
    return float(high - low)
