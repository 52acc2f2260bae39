"""The best of some named actions."""

from collections.abc import Iterator

import numpy as np

from bayesdec_cli.core.names import counted, listing
from bayesdec_cli.output import phrases
from bayesdec_cli.output.blocks import Answer, Aside, Block, Sheet
from bayesdec_cli.output.numbers import number, percent, probability
from bayesdec_cli.quantity.actions import ActionsSolution


def report(solution: ActionsSolution) -> Iterator[Block]:
    verdict, chances = solution.verdict, solution.probability_best
    answer = phrases.caution(solution.diagnostics)
    answer += phrases.sentence(phrases.choose(solution, verdict))
    if rivals := listing(verdict.actions[rival] for rival in solution.close_rivals):
        answer += f" Its lead over {rivals} is within simulation error, so it could be reversed."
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
    if solution.difference_error.any():
        errors = [number(error, 2) for error in solution.difference_error]
        errors[verdict.choice] = "-"
        columns["error of the gap"] = errors
    yield from phrases.actions_table(solution, "Each action", verdict, **columns)
    worth = phrases.with_unit(solution, number(solution.evpi))
    yield f"Knowing every unknown before choosing would be worth {worth} (the EVPI)."
    gap = " The error of the gap is the standard error of the difference from the best action."
    gap *= "error of the gap" in columns
    if solution.diagnostics:
        yield Aside(f"From {phrases.draws(solution.diagnostics)}.{gap}")
    elif size := solution.perfect.size:
        yield Aside(f"From {counted(size, 'quasi-random point')}.{gap}")


def sheet(solution: ActionsSolution) -> Sheet:
    actions, expected, best = solution.verdict
    columns = [solution.probability_best, solution.regret]
    columns += [solution.standard_error, solution.difference_error]
    return Sheet(
        [
            "action",
            solution.key("expected_loss"),
            "best",
            "probability_best",
            "regret",
            "standard_error",
            "difference_error",
        ],
        zip(actions, solution.signed(expected), best, *columns, strict=True),
    )
