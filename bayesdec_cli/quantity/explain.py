"""The working for quantity problems."""

from collections.abc import Iterator

from bayesdec_cli.core.result import Result
from bayesdec_cli.distributions.distribution import Distribution
from bayesdec_cli.distributions.families import Beta, Gamma
from bayesdec_cli.output import phrases
from bayesdec_cli.output.blocks import MOST_ROWS, Block, Lines, left_out
from bayesdec_cli.output.phrases import factor, figure
from bayesdec_cli.quantity.actions import ActionsSolution
from bayesdec_cli.quantity.estimates import Estimates
from bayesdec_cli.quantity.problem import Data, QuantityProblem
from bayesdec_cli.quantity.report_summaries import data_words, notation
from bayesdec_cli.quantity.updating import conjugate, conjugate_form


def working(result: Result) -> Iterator[Block]:
    problem = result.problem
    assert isinstance(problem, QuantityProblem)
    for name, (prior, data) in list(problem.unknowns.items())[:MOST_ROWS]:
        lines = [f"  The prior is {notation(prior.notation)}."]
        if data:
            lines += [f"  The data are {data_words(data)}.", *_update(conjugate_form(prior), data)]
        yield Lines(f"The belief about {name}", lines)
    yield from left_out(len(problem.unknowns), "unknowns")
    if problem.draws:
        yield "Each expectation is the average over the draws, by their weights if they have any."
    if isinstance(result, Estimates):
        yield Lines(
            f"Under {result.loss.name} loss, the best estimate is {result.loss.summary}",
            [
                f"  {name}: {figure(x)}"
                + ("" if loss is None else f", with expected loss {figure(loss)}")
                for name, (x, loss) in list(result.estimates.items())[:MOST_ROWS]
            ],
        )
        yield from left_out(len(result.estimates), "estimates")
    elif isinstance(result, ActionsSolution):
        actions, expected, _ = result.verdict
        lines = [
            f"  {actions[a]}: E[{result.named.formulas[a].text}] = "
            f"{figure(result.signed(expected[a]))}"
            for a in phrases.leading(expected)
        ]
        perfect = figure(result.signed(result.verdict.least - result.evpi))
        lines.append(
            f"  with the best action at every draw: {perfect}, so EVPI = {figure(result.evpi)}"
        )
        yield Lines(f"The {phrases.expected(result)} of each action", lines)
        yield from left_out(len(actions), "actions")


def _update(prior: Distribution, data: Data) -> list[str]:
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
    return [
        f"  {line}" for line in (*lines, f"So the posterior is {notation(posterior.notation)}.")
    ]
