"""A decision from the prior alone, and the parts that every states report ends with."""

from collections.abc import Iterator

from bayesdec_cli.core.result import Result, Verdict
from bayesdec_cli.output import phrases
from bayesdec_cli.output.blocks import Answer, Block, Sheet, Table
from bayesdec_cli.output.numbers import number, probability
from bayesdec_cli.states.solve import StatesSolution


def report(solution: StatesSolution) -> Iterator[Block]:
    yield Answer(phrases.sentence(phrases.choose(solution, solution.without_data)))
    yield from phrases.actions_table(solution, "On the prior alone", solution.without_data)
    yield figures(solution)


def sheet(solution: StatesSolution) -> Sheet:
    return verdict_sheet(solution, solution.without_data)


def verdict_sheet(result: Result, verdict: Verdict) -> Sheet:
    rows = zip(verdict.actions, result.signed(verdict.expected_loss), verdict.best, strict=True)
    return Sheet(["action", result.key("expected_loss"), "best"], rows)


def worth(solution: StatesSolution) -> str:
    """The second sentence of an answer that uses an observation."""
    opening = f"The {phrases.expected(solution)} is"
    if not solution.evsi:
        return f"{opening} {phrases.amount(solution, solution.bayes_risk)}; observing adds nothing."
    figures = phrases.against(solution, solution.bayes_risk, solution.without_data.least)
    return f"{opening} {figures} without the observation."


def closing(solution: StatesSolution, *more: list[str]) -> Iterator[Block]:
    """What follows the policy in the report of a problem with a likelihood."""
    chances = {
        "chance that the policy takes it": list(map(probability, solution.action_probability))
    }
    title = "Each action, taken without observing"
    yield from phrases.actions_table(solution, title, solution.without_data, **chances)
    yield figures(solution, *more)


def figures(solution: StatesSolution, *more: list[str]) -> Table:
    rows = [[phrases.bayes_risk(solution), number(solution.signed(solution.bayes_risk))], *more]
    if (error := solution.error_probability) is not None:
        rows.append(["Probability of error", probability(error)])
    if solution.problem.likelihood:
        rows.append(["Value of the observation (EVSI)", number(solution.evsi)])
    rows.append(["Value of knowing the state (EVPI)", number(solution.evpi)])
    return Table("In all", ["figure", "value"], rows)
