"""A quantity problem, from its sections."""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from bayesdec_cli.errors import BayesdecError, Faults
from bayesdec_cli.model.point_losses import PointLoss
from bayesdec_cli.model.quantities import NamedActions, QuantityProblem, Unknown
from bayesdec_cli.names import Names, suggestion
from bayesdec_cli.reading.formulas import parse_formula
from bayesdec_cli.reading.nodes import Mapping, Node, Scalar, Sequence
from bayesdec_cli.reading.point_losses import is_named_loss, read_point_loss
from bayesdec_cli.reading.scope import Scope
from bayesdec_cli.reading.unknowns import read_unknown


def read_quantity_problem(
    root: Node, fields: dict[str, Node], scope: Scope, common: dict[str, Any]
) -> QuantityProblem:
    unknowns: dict[str, Unknown] = {}
    draws = None
    scope.section = "belief"
    if root.one_of("a problem", fields, "unknowns", "draws") == "draws":
        from bayesdec_cli.reading.draws import JoinedDraws

        draws = JoinedDraws(fields["draws"], fields.get("weights"), scope, _names_used(fields))
        variables = Names("column", draws.columns)
    elif "weights" in fields:
        raise fields["weights"].error("'weights' names a column of 'draws', and there are none")
    else:
        with Faults() as faults:
            for key, node in fields["unknowns"].as_entries("'unknowns'"):
                with faults.step():
                    unknowns[key.text] = read_unknown(key.text, node, scope)
        variables = Names("unknown", unknowns)
    spellings = {_dotted(name): name for name in variables} | {name: name for name in variables}
    for key, _ in fields["parameters"].as_entries("'parameters'") if "parameters" in fields else ():
        if _dotted(key.text) in spellings:
            raise key.error(
                f"'{key.text}' is both a parameter and one of the {variables.noun}s; rename one"
            )

    scope.section = "loss"
    loss_key = "utility" if common["utility"] else "loss"
    loss: PointLoss | NamedActions | None = None
    if loss_key in fields and is_named_loss(fields[loss_key]):
        loss = read_point_loss(fields[loss_key], loss_key, scope, draws=draws is not None)
    elif loss_key in fields:
        loss = _read_actions(fields[loss_key], scope, spellings, variables.noun)
    picked = _read_picked(fields["estimate"], variables, spellings) if "estimate" in fields else []
    return QuantityProblem(**common, unknowns=unknowns, draws=draws, picked=picked, loss=loss)


def _names_used(fields: dict[str, Node]) -> list[str]:
    """In the formulas, `estimate` and `weights`. Faults are left for their own readers to find."""
    names: list[str] = []
    loss = fields.get("loss") or fields.get("utility")
    for _, value in loss.entries if isinstance(loss, Mapping) else ():
        with suppress(BayesdecError):
            names += parse_formula(value.as_text("a formula")).names
    for node in filter(None, map(fields.get, ("estimate", "weights"))):
        items = node.items if isinstance(node, Sequence) else [node]
        names += [item.text for item in items if isinstance(item, Scalar)]
    return sorted({*names, *map(_dotted, names)})


def _dotted(name: str) -> str:
    """`theta[1, 2]` as CmdStan writes it: `theta.1.2`."""
    return re.sub(
        r"\[([^\]]*)\]", lambda found: "." + re.sub(r"\s*,\s*", ".", found[1].strip()), name
    )


def _read_actions(node: Node, scope: Scope, spellings: dict[str, str], noun: str) -> NamedActions:
    entries = node.as_entries("the actions")
    formulas, variables = [], {}
    with Faults() as faults:
        for key, value in entries:
            with faults.step():
                formulas.append(scope.formula(value, f"the formula of {key.text}"))
                for name in formulas[-1].names:
                    if found := spellings.get(name) or spellings.get(_dotted(name)):
                        variables[name] = found
                    elif name not in scope.parameters.values:
                        raise value.error(
                            _unknown_name(
                                name, noun, [*spellings.values(), *scope.parameters.values]
                            )
                        )
    return NamedActions(Names("action", (key.text for key, _ in entries)), formulas, variables)


def _unknown_name(name: str, noun: str, known: Collection[str]) -> str:
    hint = suggestion(name, known)
    if any(each.startswith(name) and re.search(r"[^\w.\[\]]", each) for each in known):
        hint += "; a name with spaces or signs in it goes in `backticks`"
    return f"there is no {noun} or parameter '{name}'{hint}"


def _read_picked(node: Node, variables: Names, spellings: dict[str, str]) -> list[str]:
    picked: list[str] = []
    for item in [node] if isinstance(node, Scalar) else node.as_list("'estimate'"):
        name = item.as_text("a name")
        # The name of a vector picks all its elements.
        elements = [each for each in variables if _dotted(each).startswith(f"{name}.")]
        if found := spellings.get(name) or spellings.get(_dotted(name)):
            picked.append(found)
        else:
            picked += elements or [variables[variables.index(name, item.location)]]
    return list(dict.fromkeys(picked))
