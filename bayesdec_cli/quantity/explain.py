"""The working for quantity problems: priors, data and posteriors in words, and the sums."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from bayesdec_cli.distributions.distribution import Distribution
from bayesdec_cli.distributions.families import Beta, Gamma, StudentT
from bayesdec_cli.output import phrases
from bayesdec_cli.output.blocks import MOST_ROWS, Block, Lines, left_out
from bayesdec_cli.output.numbers import number
from bayesdec_cli.output.phrases import factor, figure
from bayesdec_cli.quantity.actions import ActionsSolution
from bayesdec_cli.quantity.data import Flat
from bayesdec_cli.quantity.definitions import Definition, Definitions
from bayesdec_cli.quantity.estimates import Estimates
from bayesdec_cli.quantity.problem import Data, NamedActions, Unknown
from bayesdec_cli.quantity.summaries import Summary
from bayesdec_cli.quantity.updating import conjugate, conjugate_form


def beliefs(unknowns: Mapping[str, Unknown], definitions: Definitions) -> Iterator[Block]:
    """There are no unknowns where the belief is draws."""
    for name, (prior, data) in islice(unknowns.items(), MOST_ROWS):
        lines = [f"  The prior is {_notation(prior.notation)}."]
        if data:
            lines += [f"  The data are {_data_words(data)}.", *_update(prior, data)]
        yield Lines(f"The belief about {name}", lines)
    yield from left_out(len(unknowns), "unknowns")
    for name, each in islice(definitions.by_name.items(), MOST_ROWS):
        yield definition(f"The belief about {name}", each)
    yield from left_out(len(definitions.by_name), "names that depend on others")
    if not (unknowns or definitions.auxiliary):
        yield "Each expectation is the average over the draws, by their weights if they have any."


def estimates(solution: Estimates) -> Iterator[Block]:
    lines = []
    for name, each in islice(solution.estimates.items(), MOST_ROWS):
        lines.append(f"  {name}: {figure(each.estimate)}")
        if each.expected_loss is not None:
            lines[-1] += f", with expected loss {figure(each.expected_loss)}"
    loss = solution.loss
    yield Lines(f"Under {loss.name} loss, the best estimate is {loss.summary}", lines)
    yield from left_out(len(solution.estimates), "estimates")


def expected_losses(named: NamedActions, solution: ActionsSolution) -> Iterator[Block]:
    actions, typed = named.actions, named.formulas
    measure, form = solution.measure, "E[{}]"
    if measure.attitude:
        yield f"The utility is {phrases.utility(measure)}."
        form = "u⁻¹(E[u({})])" if measure.sign < 0 else "-u⁻¹(E[u(-({}))])"
    lines = [
        f"  {actions[a]}: {form.format(typed[a].text)} = {figure(solution.losses[a])}"
        for a in phrases.leading(solution.gaps)
    ]
    perfect = figure(solution.bayes_risk - solution.measure.sign * solution.evpi)
    evpi = figure(solution.evpi)
    if measure.attitude and not measure.attitude.has_delta_property:
        lines.append(
            f"  EVPI = {evpi}, the most that is worth paying to take the best action at every draw"
        )
    else:
        lines.append(f"  with the best action at every draw: {perfect}, so EVPI = {evpi}")
    yield Lines(f"The {phrases.expected(solution.measure)} of each action", lines)
    yield from left_out(len(actions), "actions")


def prior_to_posterior(name: str, unknown: Unknown, posterior: Summary) -> Lines:
    lines = [f"  prior      {_notation(unknown.prior.notation)}"]
    if unknown.data:
        closed = posterior.distribution
        lines.append(f"  data       {_data_words(unknown.data)}")
        lines.append(f"  posterior  {_notation(closed) if closed else 'found numerically'}")
    return Lines(name, lines)


def definition(title: str, defined: Definition) -> Lines:
    lines = [f"  It is {defined.text}."]
    if isinstance(defined.marginal, Distribution):
        lines.append(f"  Taken alone, it is {_notation(defined.marginal.notation)}.")
    return Lines(title, lines)


def _notation(written: Any) -> str:
    """`beta(alpha 9, beta 5)`."""
    if isinstance(written, str):
        return written
    if "mixture" in written:
        return " + ".join(
            f"{number(part['weight'])} × {_notation(part)}" for part in written["mixture"]
        )
    kind = next(key for key in written if key != "weight")
    pairs = (
        f"{key}{'' if key[0].isalpha() else ':'} {number(x, 6)}" for key, x in written[kind].items()
    )
    return f"{kind}({', '.join(pairs)})"


def _data_words(data: Data) -> str:
    total, size = number(data.total, 6), number(data.size, 6)
    if isinstance(data.likelihood, StudentT):
        sd = number(data.likelihood.scale * data.size**0.5, 6)
        return f"a mean of {total} from n = {size}, with sample sd {sd}"
    if data.kind == "normal":
        error = number(data.likelihood.sd)
        return f"a mean of {total} from n = {size}, with standard error {error}"
    if data.kind == "binomial":
        return f"{total} successes in {size} trials"
    return f"{total} events in an exposure of {size}"


def _update(prior: Distribution, data: Data) -> list[str]:
    lines, likelihood = [], data.likelihood
    if isinstance(likelihood, StudentT):
        sd, size = figure(likelihood.scale * data.size**0.5), figure(data.size)
        lines += [
            "  The spread is unknown, with Jeffreys' prior, so the likelihood is a Student t:",
            f"  df = n - 1 = {figure(likelihood.df)}",
            f"  scale = sample sd / √n = {sd} / √{size} = {figure(likelihood.scale)}",
        ]
    if not isinstance(prior, Flat):
        return lines + _prior_times_likelihood(conjugate_form(prior), data)
    return [
        *lines,
        "  A flat prior leaves the likelihood, scaled to have an area of 1.",
        f"  So the posterior is {_notation(likelihood.notation)}.",
    ]


def _prior_times_likelihood(prior: Distribution, data: Data) -> list[str]:
    if (posterior := conjugate(prior, data)) is None:
        if len(prior.components) > 1:
            return ["  Each part is updated alone, and its weight multiplied by p(data | part)."]
        return ["  They are not conjugate, so prior × likelihood is normalised numerically."]
    total, size = figure(data.total), figure(data.size)
    if isinstance(prior, Beta) and isinstance(posterior, Beta):
        lines = [
            f"alpha + successes = {figure(prior.alpha)} + {total} = {figure(posterior.alpha)}",
            f"beta + failures = {figure(prior.beta)} + {figure(data.size - data.total)} = "
            f"{figure(posterior.beta)}",
        ]
    elif isinstance(prior, Gamma) and isinstance(posterior, Gamma):
        lines = [
            f"shape + events = {figure(prior.shape)} + {total} = {figure(posterior.shape)}",
            f"rate + exposure = {figure(prior.rate)} + {size} = {figure(posterior.rate)}",
        ]
    else:
        before, each = figure(prior.variance), figure(data.likelihood.variance * data.size)
        precision = figure(1 / posterior.variance)
        lines = [
            f"precision = 1/{before} + {size}/{each} = {precision}",
            f"mean = ({factor(prior.mean)}/{before} + {size} × {factor(data.total)}/{each}) / "
            f"{precision} = {figure(posterior.mean)}",
            f"variance = 1/{precision} = {figure(posterior.variance)}",
        ]
    lines.append(f"So the posterior is {_notation(posterior.notation)}.")
    return [f"  {line}" for line in lines]
