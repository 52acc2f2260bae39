"""A quantity problem, from its sections."""

from collections.abc import Iterable
from dataclasses import replace

from bayesdec_cli.core.errors import Faults
from bayesdec_cli.core.names import Names, fold
from bayesdec_cli.core.problem import Common
from bayesdec_cli.core.record import SIGNS
from bayesdec_cli.distributions.distribution import Distribution
from bayesdec_cli.distributions.point_losses import PointLoss
from bayesdec_cli.distributions.read import (
    KINDS,
    read_distribution,
    refuse_call,
)
from bayesdec_cli.distributions.read_losses import is_named_loss, read_point_loss
from bayesdec_cli.files.nodes import Mapping, Node, Scalar
from bayesdec_cli.files.scope import Scope
from bayesdec_cli.quantity.problem import NamedActions, QuantityProblem, Unknown
from bayesdec_cli.quantity.read_data import flat_prior, read_data
from bayesdec_cli.quantity.read_names import Spellings, cells_under, dotted, in_any_case, names_in
from bayesdec_cli.quantity.read_one_formula import is_one_formula, read_one_formula


def read_quantity_problem(
    root: Node, fields: dict[str, Node], scope: Scope, common: Common, also_used: Iterable[str] = ()
) -> QuantityProblem:
    """`also_used` has the names in the formulas of other sections, such as a tree."""
    scope.section = "belief"
    derived = fields["derived"].as_entries("'derived'") if "derived" in fields else []
    entries: list[tuple[Scalar, Node]] = []
    draws, section = None, fields.get("unknowns")
    if root.one_of("a problem", fields, "unknowns", "draws") == "draws":
        from bayesdec_cli.draws.joined import JoinedDraws

        used = _names_used(fields, also_used)
        draws = JoinedDraws(fields["draws"], fields.get("weights"), scope, used)
    elif "weights" in fields:
        raise fields["weights"].error("'weights' names a column of 'draws', and there are none")
    else:
        entries = fields["unknowns"].as_entries("'unknowns'")
    columns, noun = (list(draws.columns), "column") if draws else ([], "unknown")
    declared = [(name, key) for key, node in entries for name in _parts(key.text, node)]
    declared += [(key.text, key) for key, _ in derived]
    _require_distinct(declared, columns, noun, fields.get("parameters"))
    names = [name for name, _ in declared]
    other_cases = in_any_case(used, columns, scope) if draws else {}
    spellings = Spellings(Names(noun, [*columns, *names]), other_cases)

    unknowns, others = {}, {}
    with Faults() as faults:
        for key, node in entries:
            prior = node.get("prior")
            if prior and (prior.get("dirichlet") or any(map(spellings.find, names_in(prior)))):
                others[key.text] = node
                continue
            with faults.step():
                unknowns[key.text] = read_unknown(key.text, node, scope, fields["unknowns"])
    problem = QuantityProblem(
        **common,
        unknowns=unknowns,
        draws=draws,
        joined=draws.columns if draws else {},
        names=names,
        picked=(),
        loss=None,
    )
    if others or derived:
        from bayesdec_cli.quantity.read_definitions import with_definitions

        formulas = {key.text: node for key, node in derived}
        problem = with_definitions(problem, others, formulas, section, spellings, scope)

    if "studies" in fields:
        from bayesdec_cli.quantity.read_studies import read_studies

        problem = replace(problem, studies=read_studies(fields["studies"], spellings, scope))

    scope.section = "loss"
    loss_key = common["measure"].word
    loss: PointLoss | NamedActions | None = None
    drawn = draws.variables() if draws and isinstance(fields.get(loss_key), Scalar) else []
    if drawn and is_one_formula(fields[loss_key], drawn):
        loss = read_one_formula(fields[loss_key], drawn, spellings, scope)
    elif loss_key in fields and is_named_loss(fields[loss_key]):
        _refuse_lone_formula(fields[loss_key], spellings)
        loss = read_point_loss(fields[loss_key], loss_key, scope, draws=draws is not None)
    elif loss_key in fields:
        loss = _read_actions(fields[loss_key], scope, spellings)
    picked = _read_picked(fields["estimate"], spellings) if "estimate" in fields else []
    return replace(problem, picked=picked, loss=loss)


def _refuse_lone_formula(node: Node, spellings: Spellings) -> None:
    is_formula = isinstance(node, Scalar) and any(sign in node.text for sign in "(*^")
    if is_formula and any(map(spellings.find, names_in(node))):
        raise node.error(
            "give each action its own formula, as in {small: FORMULA, large: FORMULA}. To choose a "
            "number, name the loss: 'loss: squared', or for how much to stock, 'loss: {linear: "
            "{under: 3, over: 2}}', with the cost of a unit too few and of a unit too many"
        )


def _parts(name: str, unknown: Node) -> list[str]:
    """A Dirichlet is known by the names of its parts, and any other unknown by its own."""
    if (prior := unknown.get("prior")) and (parts := prior.get("dirichlet")):
        entries = parts.as_entries("a Dirichlet, such as {a: 1, b: 1, c: 1},")
        return [f"{name}.{key.text}" for key, _ in entries]
    return [name]


def _require_distinct(
    declared: list[tuple[str, Scalar]], columns: list[str], noun: str, parameters: Node | None
) -> None:
    taken = set(map(dotted, columns))
    for name, key in declared:
        if dotted(name) in taken:
            raise key.error(f"'{name}' is already one of the {noun}s; rename one")
        taken.add(dotted(name))
    for key, _ in parameters.as_entries("'parameters'") if parameters else ():
        if dotted(key.text) in taken:
            raise key.error(f"'{key.text}' is both a parameter and one of the {noun}s; rename one")


def _names_used(fields: dict[str, Node], others: Iterable[str]) -> list[str]:
    """In the formulas, `estimate` and `weights`. Faults are left for their own readers to find."""
    sections = (fields.get(key) for key in (*SIGNS, "derived"))
    names = [*others, *names_in(*filter(None, sections))]
    named = filter(None, map(fields.get, ("estimate", "weights")))
    names += [cell.text for cell in cells_under(*named)]
    derived = fields.get("derived")
    found = {*names, *map(dotted, names)}
    return sorted(found.difference(derived.keys if isinstance(derived, Mapping) else ()))


def _read_actions(node: Node, scope: Scope, spellings: Spellings) -> NamedActions:
    entries = node.as_entries("the actions")
    formulas, variables = [], dict[str, str]()
    with Faults() as faults:
        for key, value in entries:
            with faults.step():
                formula, used = spellings.formula(value, f"the formula of {key.text}", scope)
                formulas.append(formula)
                variables |= used
    names = {fold(key.text) for key, _ in entries}
    if not variables and names in ({"under", "over"}, {"underage", "overage"}):
        raise node.error("these are not actions; write loss: {linear: {under: ..., over: ...}}")
    return NamedActions(Names("action", (key.text for key, _ in entries)), formulas, variables)


def _read_picked(node: Node, spellings: Spellings) -> list[str]:
    picked: list[str] = []
    variables = spellings.variables
    for item in [node] if isinstance(node, Scalar) else node.as_list("'estimate'"):
        name = item.as_text("a name")
        if found := spellings.find(name):
            picked.append(found)
        else:  # The name of a vector picks all its elements.
            picked += spellings.elements(name) or [variables[variables.index(name, item.location)]]
    return list(dict.fromkeys(picked))


def read_unknown(name: str, node: Node, scope: Scope, unknowns: Node) -> Unknown:
    refuse_call(node, "{{prior: {}}}")
    if not node.get("prior") and (family := next(filter(node.get, KINDS), None)):
        raise node.error(f"a distribution goes under 'prior': {name}: {{prior: {{{family}: ...}}}}")
    fields = node.fields(f"unknown {name}", ["prior"], ["data"])
    data = read_data(fields["data"], scope, unknowns) if "data" in fields else None
    written = fields["prior"]
    prior = flat_prior(written, data) if written.says("flat") else read_distribution(written, scope)
    if not isinstance(prior, Distribution):
        raise fields["prior"].error("an unknown is one number, so its 'mean' cannot be a list")
    # One object for as long as its numbers stay the same, so that work done on it can be reused.
    numbers = prior.notation, data and (data[:3], data.likelihood.notation)
    return scope.files.once(("unknown", name), lambda: Unknown(prior, data), numbers)
