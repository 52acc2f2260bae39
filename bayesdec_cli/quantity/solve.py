"""The best action or estimates, whichever way the belief is held.

The route from unknowns is imported only when it is taken, because it loads scipy.
"""

from collections.abc import Mapping

from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.formula import Formula
from bayesdec_cli.quantity import from_draws
from bayesdec_cli.quantity.actions import ActionsSolution, Choice, JointBelief, LossFormulas
from bayesdec_cli.quantity.beliefs import independent_beliefs
from bayesdec_cli.quantity.estimates import Estimates, solve_estimates
from bayesdec_cli.quantity.problem import NamedActions, QuantityProblem
from bayesdec_cli.sample.draws import Draws


def named_actions(problem: QuantityProblem) -> tuple[LossFormulas, JointBelief] | None:
    """The formulas as losses, with the parameters filled in. None if estimates are asked for."""
    if not isinstance(named := problem.loss, NamedActions):
        return None
    names = {**problem.parameters.as_arrays(), **named.variables}
    expansion = problem.definitions.jointly(named.variables.values())
    formulas = [formula.substitute(names).expand(expansion) for formula in named.formulas]
    if problem.measure.sign < 0:
        formulas = [Formula.of("negate", formula) for formula in formulas]
    variables = list(dict.fromkeys(name for formula in formulas for name in formula.names))
    belief = problem.draws or independent_beliefs(problem, variables)
    return LossFormulas(problem, named.actions, formulas, variables, problem.definitions), belief


def choose(problem: QuantityProblem, *, keep_draws: bool = False) -> Choice | Estimates:
    if not (named := named_actions(problem)):
        return solve_estimates(problem)
    loss, belief = named
    if keep_draws and problem.draws:
        problem.draws.fetch(loss.variables)
    return choose_action(loss, belief)


def choose_action(loss: LossFormulas, belief: JointBelief) -> Choice:
    """The expected losses alone, which are often exact and are always the quicker part."""
    if isinstance(belief, Mapping):
        from bayesdec_cli.quantity import from_unknowns

        return from_unknowns.choose(loss, belief)
    return from_draws.choose(loss, belief)


def expected_losses(loss: LossFormulas, belief: JointBelief) -> Array:
    """With no attitude to risk, and without the errors, which for draws are most of the work."""
    if isinstance(belief, Mapping):
        return choose_action(loss, belief).losses
    return from_draws.expected_losses(loss, belief)


def solve_actions(loss: LossFormulas, belief: JointBelief) -> ActionsSolution:
    if isinstance(belief, Mapping):
        from bayesdec_cli.quantity import from_unknowns

        return from_unknowns.solve(loss, belief)
    return from_draws.solve(loss, belief)


def sample(loss: LossFormulas, belief: JointBelief) -> Draws:
    """Weighted points that stand for the belief."""
    if isinstance(belief, Mapping):
        from bayesdec_cli.quantity import from_unknowns

        return from_unknowns.sample(loss, belief)
    return belief.fetch(loss.variables)
