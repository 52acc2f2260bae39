"""The best of some named actions, whichever way the belief is held.

The route from unknowns is imported only when it is taken, because it loads scipy.
"""

from collections.abc import Mapping
from typing import Any

from bayesdec_cli.core.formula import Formula
from bayesdec_cli.core.record import by_name
from bayesdec_cli.quantity import from_draws
from bayesdec_cli.quantity.actions import (
    ActionsSolution,
    Choice,
    Comparison,
    JointBelief,
    LossFormulas,
)
from bayesdec_cli.quantity.problem import NamedActions, QuantityProblem
from bayesdec_cli.sample.draws import Draws


def loss_formulas(problem: QuantityProblem, named: NamedActions) -> LossFormulas:
    """The file's formulas as losses, with the parameters filled in."""
    names = {**problem.parameters.as_arrays(), **named.variables}
    formulas = [formula.substitute(names) for formula in named.formulas]
    if problem.measure.sign < 0:
        formulas = [Formula.of("negate", formula) for formula in formulas]
    variables = list(dict.fromkeys(named.variables.values()))
    return LossFormulas(problem, named.actions, formulas, variables)


def choose_action(loss: LossFormulas, belief: JointBelief) -> Choice:
    """The expected losses alone, which are often exact and are always the quicker part."""
    if isinstance(belief, Mapping):
        from bayesdec_cli.quantity import from_unknowns

        comparison = from_unknowns.compare(loss, belief)
    else:
        comparison = from_draws.compare(loss, belief)
    return Choice(**_choice_fields(loss, belief, comparison))


def solve_actions(loss: LossFormulas, belief: JointBelief) -> ActionsSolution:
    notes = []
    if isinstance(belief, Mapping):
        from bayesdec_cli.quantity import from_unknowns
        from bayesdec_cli.sample.quasirandom import TARGET_ERROR

        comparison = from_unknowns.compare(loss, belief)
        perfect = from_unknowns.perfect_information(loss, belief, comparison.verdict.choice)
        if (error := perfect.probability_best_error or 0) > 2 * TARGET_ERROR:
            notes.append(f"the chance of being best is simulated, to within about {2 * error:.1g}")
    else:
        comparison, perfect = from_draws.compare_with_perfect_information(loss, belief)
    return ActionsSolution(
        **_choice_fields(loss, belief, comparison),
        probability_best=by_name(loss.actions, perfect.probability_best),
        probability_best_error=perfect.probability_best_error,
        evpi=perfect.evpi,
        evpi_error=perfect.evpi_error,
        points=perfect.points,
        notes=tuple(notes),
    )


def sample(loss: LossFormulas, belief: JointBelief) -> Draws:
    """Weighted points that stand for the belief."""
    if isinstance(belief, Mapping):
        from bayesdec_cli.quantity import from_unknowns

        return from_unknowns.sample(loss, belief)
    return belief.fetch(loss.variables)


def _choice_fields(loss: LossFormulas, belief: JointBelief, found: Comparison) -> dict[str, Any]:
    verdict, difference_error = found.verdict, by_name(loss.actions, found.difference_error)
    return found.diagnostics.to_dict() | {
        "problem": loss.problem,
        "loss": loss,
        "belief": belief,
        "actions": verdict.actions,
        "losses": verdict.losses,
        "best": verdict.best,
        "decision": verdict.action,
        "bayes_risk": float(verdict.optimum),
        "alternatives": verdict.expected_loss,
        "standard_error": by_name(loss.actions, found.standard_error),
        "difference_error": difference_error,
        "difference_errors": difference_error if found.standard_error.any() else None,
    }
