"""A sequence of searches."""

from collections.abc import Iterator

from bayesdec_cli.core.names import listing
from bayesdec_cli.output.blocks import MOST_ROWS, Answer, Aside, Block, Sheet, Table, left_out
from bayesdec_cli.output.numbers import number, percent, probability
from bayesdec_cli.output.phrases import caution
from bayesdec_cli.search.report import method, place
from bayesdec_cli.search.solve import SearchSteps


def report(plan: SearchSteps) -> Iterator[Block]:
    route = listing((place(search) for search, _ in plan.steps), "and then", 5)
    answer = f"Search at {route}. The chance of finding it is {percent(plan.steps[-1][1])}."
    yield Answer(caution(plan.diagnostics) + answer)
    costs = ["cost"] * bool(plan.problem.budget)
    rows = [
        [
            str(step),
            place(search),
            probability(1 - (search.expected_loss or 0)),
            probability(found),
            *(number(search.cost) for _ in costs),
        ]
        for step, (search, found) in enumerate(plan.steps[:MOST_ROWS], 1)
    ]
    header = ["step", "point", "chance if it comes to this", "found by now", *costs]
    yield Table("Each search is the best if all before it fail", header, rows, (0, 1))
    yield from left_out(len(plan.steps), "steps")
    yield Aside(method(plan))


def sheet(plan: SearchSteps) -> Sheet:
    rows = (
        [step, *search.point, found, search.cost]
        for step, (search, found) in enumerate(plan.steps, 1)
    )
    return Sheet(["step", "x", "y", "probability_found", "cost"], rows)
