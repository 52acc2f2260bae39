"""The best of some named actions."""

from collections.abc import Iterator

import numpy as np

from bayesdec_cli.names import counted
from bayesdec_cli.report import phrases
from bayesdec_cli.report.blocks import Answer, Aside, Block, Sheet
from bayesdec_cli.report.numbers import number, percent, probability
from bayesdec_cli.solver.actions import ActionsSolution


def report(solution: ActionsSolution) -> Iterator[Block]:
    verdict, chances = solution.verdict, solution.probability_best
    answer = phrases.sentence(phrases.choose(solution, verdict))
    if solution.too_close_to_call:
        answer += " That lead is within simulation error, so more draws could reverse it."
    often = int(np.argmax(chances))
    if not verdict.best[often] and chances[often] > chances[verdict.choice] + 1e-4:
        answer += (
            f" It is the best on average, though {verdict.actions[often]} is more often best "
            f"({percent(chances[often])} against {percent(chances[verdict.choice])})."
        )
    yield Answer(answer)
    columns = {
        "chance of being best": list(map(probability, chances)),
        "regret": list(map(number, solution.regret)),
    }
    if solution.standard_error.any():
        columns["standard error"] = [number(error, 2) for error in solution.standard_error]
    yield from phrases.actions_table(solution, "Each action", verdict, **columns)
    worth = phrases.with_unit(solution, number(solution.evpi))
    yield f"Knowing every unknown before choosing would be worth {worth} (the EVPI)."
    if solution.size:
        noun = "draw" if solution.problem.draws else "quasi-random point"
        yield Aside(f"From {counted(solution.size, noun)}.")


def sheet(solution: ActionsSolution) -> Sheet:
    actions, expected, best = solution.verdict
    columns = solution.probability_best, solution.regret, solution.standard_error
    return Sheet(
        [
            "action",
            solution.key("expected_loss"),
            "best",
            "probability_best",
            "regret",
            "standard_error",
        ],
        zip(actions, solution.signed(expected), best, *columns, strict=True),
    )
