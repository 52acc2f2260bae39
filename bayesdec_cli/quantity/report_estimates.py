"""Estimates under a loss."""

from collections.abc import Iterator

from bayesdec_cli.distributions.point_losses import ZeroOne
from bayesdec_cli.output import phrases
from bayesdec_cli.output.blocks import MOST_ROWS, Answer, Aside, Block, Sheet, Table, left_out
from bayesdec_cli.output.numbers import number, position
from bayesdec_cli.quantity.estimates import Estimates
from bayesdec_cli.quantity.report_summaries import mode_remarks, spread


def report(solution: Estimates) -> Iterator[Block]:
    loss, shown = solution.loss, list(solution.estimates.items())[:MOST_ROWS]
    rows = []
    for name, (estimate, expected) in shown:
        belief = solution.beliefs[name]
        figures = (position(x, spread(belief)) for x in (estimate, *belief.interval(0.95)))
        rows.append([name, next(figures), number(expected), *figures])
    answer = f"Under {loss.name} loss, the best estimate of each unknown is {loss.summary}."
    if len(shown) == 1:
        ((name, (_, expected)),) = shown
        answer = f"Estimate {name} as {rows[0][1]}, which is {loss.summary}."
        if expected is not None:
            answer += f" Its expected {loss.name} loss is {phrases.amount(solution, expected)}."
    yield Answer(phrases.caution(solution.diagnostics) + answer)
    header = ["unknown", "estimate", "expected loss", "2.5%", "97.5%"]
    yield Table("Each estimate, beside the central 95% of the belief", header, rows)
    yield from left_out(len(solution.estimates), "unknowns")
    if isinstance(loss, ZeroOne):
        yield from mode_remarks({name: solution.beliefs[name] for name, _ in shown})
    if solution.diagnostics:
        yield Aside(f"From {phrases.draws(solution.diagnostics)}.")


def sheet(solution: Estimates) -> Sheet:
    rows = ([name, *estimate] for name, estimate in solution.estimates.items())
    return Sheet(["unknown", "estimate", "expected_loss"], rows)
