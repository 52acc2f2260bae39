"""What can be learnt about named actions: their unknowns, or the columns of their draws."""

from collections import Counter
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
    quantity.refuse_attitude(
        "with unknowns or draws, 'value' is for someone neutral to risk ('solve' gives the EVPI)"
    )
    now, variables = solve_actions(loss, belief), quantity.variables
    defined = quantity.definitions.by_name
    alone = [name for name in variables if not (name in defined and defined[name].derived)]
    inputs = _inputs(quantity, loss, alone)
    uses = Counter([*variables, *inputs.values()])
    bare = {name: column for name, column in inputs.items() if uses[column] == 1}
    names = Names("column" if quantity.draws else "unknown", variables, bare)
    evpi = Worth(now.evpi, now.evpi_error)
    return Model(names, list(inputs) or alone, evpi, quantity, now, diagnostics=now)


def _inputs(quantity: QuantityProblem, loss: LossFormulas, names: list[str]) -> dict[str, str]:
    """The columns of the joined files that no loss uses, each with its name in its own file."""
    places = quantity.joined
    outputs = {places[name][0] for name in loss.variables if name in places}
    return {name: places[name][1] for name in names if places and places[name][0] not in outputs}
