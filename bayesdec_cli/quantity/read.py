"""A quantity problem, from its sections."""

import math
import re
from collections.abc import Collection, Iterable
from contextlib import suppress

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.errors import BayesdecError, Faults
from bayesdec_cli.core.names import Names, suggestion
from bayesdec_cli.core.problem import Common
from bayesdec_cli.core.record import SIGNS
from bayesdec_cli.distributions.distribution import Distribution
from bayesdec_cli.distributions.families import Beta, Gamma, Normal
from bayesdec_cli.distributions.point_losses import PointLoss
from bayesdec_cli.distributions.read import (
    read_distribution,
    read_keys,
    read_parameter,
    refuse_call,
)
from bayesdec_cli.distributions.read_losses import is_named_loss, read_point_loss
from bayesdec_cli.files.formulas import parse_formula
from bayesdec_cli.files.matrix_files import resolve
from bayesdec_cli.files.nodes import Mapping, Matrix, Node, Scalar, Sequence
from bayesdec_cli.files.scope import Scope
from bayesdec_cli.files.totals import is_statistic
from bayesdec_cli.quantity.problem import Data, NamedActions, QuantityProblem, Unknown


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
                    unknowns[key.text] = read_unknown(key.text, node, scope)
        variables = Names("unknown", unknowns)
    spellings = {dotted(name): name for name in variables} | {name: name for name in variables}
    for key, _ in fields["parameters"].as_entries("'parameters'") if "parameters" in fields else ():
        if dotted(key.text) in spellings:
            raise key.error(
                f"'{key.text}' is both a parameter and one of the {variables.noun}s; rename one"
            )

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


DATA_KEYS: dict[str, tuple[str | tuple[str, ...], ...]] = {
    "binomial": ("successes", ("trials", "failures")),
    "poisson": ("events", "exposure"),
    "normal": (("values", "mean"), ("sd", "variance")),
}


def read_unknown(name: str, node: Node, scope: Scope) -> Unknown:
    refuse_call(node, "{{prior: {}}}")
    fields = node.fields(f"unknown {name}", ["prior"], ["data"])
    prior = read_distribution(fields["prior"], scope)
    if not isinstance(prior, Distribution):
        raise fields["prior"].error("an unknown is one number, so its 'mean' cannot be a list")
    data = _read_data(fields["data"], scope) if "data" in fields else None
    # One object for as long as its numbers stay the same, so that work done on it can be reused.
    numbers = prior.notation, data and (data[:3], data.likelihood.notation)
    return scope.files.once(("unknown", name), lambda: Unknown(prior, data), numbers)


def _read_data(node: Node, scope: Scope) -> Data:
    fields = node.fields("'data'", (), DATA_KEYS)
    kind = node.one_of("'data'", fields, *DATA_KEYS)
    keys = DATA_KEYS[kind]
    if kind == "normal" and fields[kind].get("mean") and not fields[kind].get("values"):
        keys += ("n",)
    given = read_keys(fields[kind], f"{kind} data", keys)
    if kind == "normal":
        return _read_normal(given, scope)
    first, second = given
    count = scope.whole(given[first], f"'{first}'", most=limits.COUNT)
    if kind == "poisson":
        exposure = read_parameter("gamma", second, given[second], scope)
        return Data(kind, count, exposure, Gamma(count + 1, exposure))
    trials = scope.whole(given[second], f"'{second}'", most=limits.COUNT)
    trials += count * (second == "failures")
    if count > trials:
        raise given[first].error(
            f"there are {count:,} successes, which is more than the {trials:,} trials"
        )
    return Data(kind, count, trials, Beta(count + 1, trials - count + 1))


def _read_normal(given: dict[str, Node], scope: Scope) -> Data:
    spread = "sd" if "sd" in given else "variance"
    sd = read_parameter("normal", spread, given[spread], scope)
    if "mean" in given:
        mean = read_parameter("normal", "mean", given["mean"], scope)
        size = scope.whole(given["n"], "'n'", least=1)
    else:
        node = resolve(given["values"], scope)
        if isinstance(node, Matrix):
            values = _row_or_column(node)
        else:
            items = [node] if isinstance(node, Scalar) else node.as_list("'values'")
            values = np.array([scope.real(item, "a value") for item in items])
        if not abs(values).max() <= limits.MAGNITUDE:
            raise node.error(f"every value must be a number within {limits.MAGNITUDE:g} of 0")
        mean, size = float(values.mean()), values.size
    return Data("normal", mean, size, Normal(mean, sd / math.sqrt(size)))


def _row_or_column(matrix: Matrix) -> Array:
    for cell in matrix.texts.values():
        raise cell.error(f"{cell.kind} is not a number")
    values = matrix.values
    if values.size not in values.shape or not values.size:
        pairs = matrix.lines is not None and not matrix.column_names and values.shape[1] == 2
        hint = "; if its commas are decimal marks, put a name above them" if pairs else ""
        raise matrix.error(f"'values' needs one row or one column of numbers{hint}")
    names = matrix.column_names if values.shape[-1] > 1 else matrix.row_names
    for name in names or ():
        if is_statistic(name.text):
            raise name.error(f"{name.kind} is not one of the values; remove it")
    return values
