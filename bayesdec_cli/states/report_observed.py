"""The decision after what was observed."""

from collections.abc import Iterator

from bayesdec_cli.output import phrases
from bayesdec_cli.output.blocks import Answer, Block, Sheet
from bayesdec_cli.output.numbers import probability
from bayesdec_cli.states import report as states
from bayesdec_cli.states import report_posterior as posterior
from bayesdec_cli.states.observed import ObservedSolution


def report(solution: ObservedSolution) -> Iterator[Block]:
    after = f"After {phrases.seen(solution.evidence)},"
    remaining = solution.remaining
    if remaining and "test" in remaining.next:
        from bayesdec_cli.states.plans import report as plan

        yield Answer(f"{after} {plan.advice(remaining, 'next')}")
        yield from plan.tree(remaining)
    else:
        answer = (
            f"{after} {'stop and ' * bool(remaining)}{phrases.choose(solution, solution.verdict)}"
        )
        if (error := solution.error_probability) is not None:
            answer += f" The probability of error is {probability(error)}."
        yield Answer(answer)
    yield from phrases.actions_table(solution, "Each action, taken now", solution.verdict)
    yield from posterior.table(solution)


def sheet(solution: ObservedSolution) -> Sheet:
    if solution.remaining:
        from bayesdec_cli.states.plans import report as plan

        return plan.sheet(solution.remaining)
    return states.verdict_sheet(solution, solution.verdict)
