"""One formula for every action: in `wtp * effect - cost`, A has `effect.A` and `cost.A`."""

from collections.abc import Sequence

from bayesdec_cli.core.names import Names, listing, suggestion
from bayesdec_cli.distributions.read_losses import ALIASES, POINT_LOSSES
from bayesdec_cli.files.nodes import Node, Scalar
from bayesdec_cli.files.scope import Scope
from bayesdec_cli.quantity.problem import NamedActions
from bayesdec_cli.quantity.read_names import Spellings, dotted, names_in


def is_one_formula(node: Node, columns: Sequence[str]) -> bool:
    """As against the name of a loss, such as `squared`."""
    if not isinstance(node, Scalar):
        return False
    is_named = Names("loss", (*POINT_LOSSES, *ALIASES)).find(node.text) is not None
    return not is_named and any(_columns_of(name, columns) for name in names_in(node))


def read_one_formula(
    node: Node, columns: Sequence[str], spellings: Spellings, scope: Scope
) -> NamedActions:
    """A name in it that is a single column, such as `input.price`, is the same for every action."""
    formula = scope.formula(node, "the formula")
    variables, files = {}, {}
    for name in formula.names:
        if found := spellings.find(name):
            variables[name] = found
        elif name not in scope.parameters.values:
            files[name] = _columns_of(name, columns)
            if not files[name]:
                known = [*(each.partition(".")[0] for each in columns), *scope.parameters.values]
                hint = suggestion(name, [*known, *spellings.variables])
                raise node.error(f"there is no file, column or parameter '{name}'{hint}")
    if not files:
        raise node.error("one formula for all the actions must use a name that is under 'draws'")
    # The first file under `draws` gives the actions their spelling and their order.
    in_order = sorted(files, key=lambda name: columns.index(next(iter(files[name].values()))))
    shared = _shared_columns(node, {name: files[name] for name in in_order}, scope)
    variables |= {column: column for each in shared.values() for column in each.values()}
    formulas = [formula.substitute(each) for each in shared.values()]
    return NamedActions(Names("action", shared), formulas, variables)


def _columns_of(file: str, columns: Sequence[str]) -> dict[str, str]:
    """The columns under a prefix, by their own names. `cost[1]` counts as `cost.1`."""
    prefix = f"{file}."
    spelt = {each: each if each.startswith(prefix) else dotted(each) for each in columns}
    return {
        name.removeprefix(prefix): each for each, name in spelt.items() if name.startswith(prefix)
    }


def _shared_columns(
    node: Node, files: dict[str, dict[str, str]], scope: Scope
) -> dict[str, dict[str, str]]:
    """For each action, its column in each file. They are paired by name, and never by position."""
    headers = {file: Names("column", columns) for file, columns in files.items()}
    shared = {}
    for action in next(iter(headers.values())):
        found = {
            file: files[file][names[index]]
            for file, names in headers.items()
            if (index := names.find(action)) is not None
        }
        if len(found) == len(files):
            shared[action] = found
    if not shared:
        have = "; ".join(f"{file} has {listing(names, most=4)}" for file, names in headers.items())
        raise node.error(
            f"{listing(files)} share no columns ({have}); give each action's column the same name "
            "in every file, or write a formula for each action"
        )
    used = {column for each in shared.values() for column in each.values()}
    if unpaired := [c for columns in files.values() for c in columns.values() if c not in used]:
        scope.notes.append(
            f"the actions are the columns that {listing(files)} share, which leaves out "
            f"{listing(unpaired)}"
        )
    return shared
