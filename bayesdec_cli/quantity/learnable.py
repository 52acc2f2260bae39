"""What can be learnt about named actions: their unknowns, or the columns of their draws."""

from collections import Counter
from dataclasses import dataclass

from bayesdec_cli.core.learnable import Learnable, Valuation
from bayesdec_cli.core.names import Names
from bayesdec_cli.quantity.actions import ActionsSolution, JointBelief, LossFormulas
from bayesdec_cli.quantity.problem import QuantityProblem
from bayesdec_cli.quantity.solve import solve_actions

_MOST_COLUMNS = 200  # of one file that are all valued; a Stan fit may have thousands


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
    evpi = Valuation(now.evpi, now.evpi_error)
    return Model(names, list(inputs) or alone, evpi, quantity, now, diagnostics=now)


def _inputs(quantity: QuantityProblem, loss: LossFormulas, names: list[str]) -> dict[str, str]:
    """The columns that the losses use and those of joined files that they do not, by bare name.

    Beside such a file, one with a column for each action holds the model's outputs. Nothing is
    returned where every name is an input.
    """
    places = quantity.joined

    def has_a_column_an_action(file: str) -> bool:
        used = [[n for n in f.names if places[n][0] == file] for f in loss.formulas if f.names]
        return all(len(each) == 1 for each in used) and len({n for (n,) in used}) == len(used)

    files = {file for file, _ in places.values()}
    if not files or (len(files) == 1 and len(names) <= _MOST_COLUMNS):
        return {}
    used = {places[name][0] for name in loss.variables}
    outputs = {file for file in used if file and has_a_column_an_action(file)}
    beside = {file for file, _ in places.values() if file and (outputs or file not in used)}
    beside -= outputs
    return {
        name: bare if file in beside else name
        for name in names
        if name in places
        for file, bare in [places[name]]
        if file in beside or (name in loss.variables and not (beside and file in outputs))
    }
