"""What can be learnt about named actions: their unknowns, or the columns of their draws."""

from dataclasses import dataclass

from bayesdec_cli.core.learnable import Learnable, Worth
from bayesdec_cli.core.names import Names
from bayesdec_cli.quantity.actions import ActionsSolution, JointBelief, LossFormulas
from bayesdec_cli.quantity.problem import QuantityProblem
from bayesdec_cli.quantity.solve import solve_actions


@dataclass(frozen=True)
class Model(Learnable):
    """`now` is the choice as things stand, with its `loss` and `belief`. It is in losses."""

    quantity: QuantityProblem  # the unknowns or the draws, and what is derived from them
    now: ActionsSolution


def model_of(quantity: QuantityProblem, loss: LossFormulas, belief: JointBelief) -> Model:
    loss.problem.refuse_attitude(
        "with unknowns or draws, 'value' is for someone neutral to risk ('solve' gives the EVPI)"
    )
    now = solve_actions(loss, belief)
    names = Names("column" if quantity.draws else "unknown", quantity.variables)
    defined = quantity.definitions.by_name
    alone = [name for name in names if not (name in defined and defined[name].derived)]
    return Model(names, alone, Worth(now.evpi, now.evpi_error), quantity, now)
