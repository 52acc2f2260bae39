"""A quantity problem, from its sections."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress

from bayesdec_cli.core.errors import BayesdecError, Faults
from bayesdec_cli.core.names import Names, suggestion
from bayesdec_cli.core.problem import Common
from bayesdec_cli.core.record import SIGNS
from bayesdec_cli.distributions.distribution import Distribution
from bayesdec_cli.distributions.point_losses import PointLoss
from bayesdec_cli.distributions.read import (
    read_distribution,
    refuse_call,
)
from bayesdec_cli.distributions.read_losses import is_named_loss, read_point_loss
from bayesdec_cli.files.formulas import parse_formula
from bayesdec_cli.files.nodes import Mapping, Node, Scalar, Sequence
from bayesdec_cli.files.scope import Scope
from bayesdec_cli.quantity.problem import NamedActions, QuantityProblem, Unknown
from bayesdec_cli.quantity.read_data import flat_prior, read_data


def read_quantity_problem(
    root: Node, fields: dict[str, Node], scope: Scope, common: Common, also_used: Iterable[str] = ()
) -> QuantityProblem:
    """`also_used` has the names in the formulas of other sections, such as a tree."""
    unknowns: dict[str, Unknown] = {}
    draws = None
    scope.section = "belief"
    if root.one_of("a problem", fields, "unknowns", "draws") == "draws":
        from bayesdec_cli.draws.joined import JoinedDraws

        used = _names_used(fields, also_used)
        draws = JoinedDraws(fields["draws"], fields.get("weights"), scope, used)
        variables = Names("column", draws.columns)
    elif "weights" in fields:
        raise fields["weights"].error("'weights' names a column of 'draws', and there are none")
    else:
        with Faults() as faults:
            for key, node in fields["unknowns"].as_entries("'unknowns'"):
                with faults.step():
                    unknowns[key.text] = read_unknown(key.text, node, scope, fields["unknowns"])
        variables = Names("unknown", unknowns)
    spellings = {dotted(name): name for name in variables} | {name: name for name in variables}
    for key, _ in fields["parameters"].as_entries("'parameters'") if "parameters" in fields else ():
        if dotted(key.text) in spellings:
            raise key.error(
                f"'{key.text}' is both a parameter and one of the {variables.noun}s; rename one"
            )

    if draws:
        spellings = in_any_case(used, variables, scope) | spellings

    scope.section = "loss"
    loss_key = common["measure"].word
    loss: PointLoss | NamedActions | None = None
    if loss_key in fields and is_named_loss(fields[loss_key]):
        loss = read_point_loss(fields[loss_key], loss_key, scope, draws=draws is not None)
    elif loss_key in fields:
        loss = _read_actions(fields[loss_key], scope, spellings, variables.noun)
    picked = _read_picked(fields["estimate"], variables, spellings) if "estimate" in fields else []
    return QuantityProblem(**common, unknowns=unknowns, draws=draws, picked=picked, loss=loss)


def _names_used(fields: dict[str, Node], others: Iterable[str]) -> list[str]:
    """In the formulas, `estimate` and `weights`. Faults are left for their own readers to find."""
    names = list(others)
    loss = next((fields[word] for word in SIGNS if word in fields), None)
    for _, value in loss.entries if isinstance(loss, Mapping) else ():
        with suppress(BayesdecError):
            names += parse_formula(value.as_text("a formula")).names
    for node in filter(None, map(fields.get, ("estimate", "weights"))):
        items = node.items if isinstance(node, Sequence) else [node]
        names += [item.text for item in items if isinstance(item, Scalar)]
    return sorted({*names, *map(dotted, names)})


def dotted(name: str) -> str:
    """`theta[1, 2]` as CmdStan writes it: `theta.1.2`."""
    return re.sub(
        r"\[([^\]]*)\]", lambda found: "." + re.sub(r"\s*,\s*", ".", found[1].strip()), name
    )


def in_any_case(typed: Iterable[str], columns: Iterable[str], scope: Scope) -> dict[str, str]:
    """The column that each name means, where it is no parameter and only one column is like it."""
    headers = list(columns)
    alike = Names("column", map(dotted, headers))
    found = {name: alike.find(dotted(name)) for name in {*typed} - {*scope.parameters.values}}
    return {name: headers[index] for name, index in found.items() if index is not None}


def _read_actions(node: Node, scope: Scope, spellings: dict[str, str], noun: str) -> NamedActions:
    entries = node.as_entries("the actions")
    formulas, variables = [], {}
    with Faults() as faults:
        for key, value in entries:
            with faults.step():
                formulas.append(scope.formula(value, f"the formula of {key.text}"))
                for name in formulas[-1].names:
                    if found := spellings.get(name) or spellings.get(dotted(name)):
                        variables[name] = found
                    elif name not in scope.parameters.values:
                        known = [*spellings.values(), *scope.parameters.values]
                        raise value.error(_unknown_name(name, noun, known))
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
        elements = [each for each in variables if dotted(each).startswith(f"{name}.")]
        if found := spellings.get(name) or spellings.get(dotted(name)):
            picked.append(found)
        else:
            picked += elements or [variables[variables.index(name, item.location)]]
    return list(dict.fromkeys(picked))


def read_unknown(name: str, node: Node, scope: Scope, unknowns: Node) -> Unknown:
    refuse_call(node, "{{prior: {}}}")
    fields = node.fields(f"unknown {name}", ["prior"], ["data"])
    data = read_data(fields["data"], scope, unknowns) if "data" in fields else None
    written = fields["prior"]
    prior = flat_prior(written, data) if written.says("flat") else read_distribution(written, scope)
    if not isinstance(prior, Distribution):
        raise fields["prior"].error("an unknown is one number, so its 'mean' cannot be a list")
    # One object for as long as its numbers stay the same, so that work done on it can be reused.
    numbers = prior.notation, data and (data[:3], data.likelihood.notation)
    return scope.files.once(("unknown", name), lambda: Unknown(prior, data), numbers)
