"""Dirichlets, dependent unknowns and `derived`, each read after what it depends on."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from graphlib import CycleError, TopologicalSorter

from bayesdec_cli.core import limits
from bayesdec_cli.core.formula import Formula
from bayesdec_cli.core.names import Names
from bayesdec_cli.distributions.families import Beta
from bayesdec_cli.distributions.read import read_parameter
from bayesdec_cli.files.nodes import Node
from bayesdec_cli.files.scope import Scope
from bayesdec_cli.quantity.beliefs import independent_beliefs
from bayesdec_cli.quantity.definitions import Definition, Definitions
from bayesdec_cli.quantity.problem import QuantityProblem
from bayesdec_cli.quantity.read_data import count_categories, names_a_file
from bayesdec_cli.quantity.read_names import Spellings, cells_under, names_in
from bayesdec_cli.sample.unknowns import auxiliary_name


def with_definitions(
    problem: QuantityProblem,
    nodes: Mapping[str, Node],
    derived: Mapping[str, Node],
    unknowns: Node | None,
    spellings: Spellings,
    scope: Scope,
) -> QuantityProblem:
    """`nodes` has the unknowns that are not independent, and `unknowns` is their whole section."""
    definitions, priors = Definitions(), {}
    for name, node in nodes.items():
        fields = node.fields(f"unknown {name}", ["prior"], ["data"])
        if fields["prior"].get("dirichlet"):
            _read_dirichlet(name, fields, scope, unknowns or node, definitions)
        elif "data" in fields:
            raise fields["data"].error(
                f"{name} depends on other unknowns, so it cannot have 'data'; give the data to "
                "the unknown that it depends on, or fit the model with a sampler and use 'draws'"
            )
        else:
            priors[name] = fields["prior"]
    problem = replace(problem, definitions=definitions)

    def formula_of(cell: Node, what: str = "a number") -> Formula:
        formula, variables = spellings.formula(cell, what, scope)
        formula = formula.substitute({**scope.parameters.as_arrays(), **variables})
        return definitions.without_derived(formula)

    for name in _in_order({**priors, **derived}, spellings):
        if name in derived:
            formula = formula_of(node := derived[name], f"the formula of {name}")
            found = Definition(definitions.expand(formula), node.as_text(name), derived=formula)
        else:
            from bayesdec_cli.quantity.read_dependent import Dependent

            cells = list(
                filter(partial(_is_uncertain, spellings), cells_under(node := priors[name]))
            )
            parents = independent_beliefs(problem, definitions.by_name)
            found = Dependent(name, scope, definitions, formula_of).read(node, cells, parents)
        size = len(found.formula.steps)
        limits.refuse_above(limits.FORMULA_STEPS, size, _TOO_LONG, node.location)
        definitions.by_name[name] = found
    return problem


_TOO_LONG = "written out with all that it depends on, this has {} numbers, names and operators"


def _is_uncertain(spellings: Spellings, cell: Node) -> bool:
    return any(map(spellings.find, names_in(cell)))


def _in_order(nodes: Mapping[str, Node], spellings: Spellings) -> Iterator[str]:
    needs = {name: map(spellings.find, names_in(node)) for name, node in nodes.items()}
    graph = {
        name: [each for each in used if each and each in nodes] for name, used in needs.items()
    }
    try:
        yield from TopologicalSorter(graph).static_order()
    except CycleError as error:
        cycle = error.args[1][::-1]
        raise nodes[cycle[0]].error(f"{cycle[0]} depends on itself: {' -> '.join(cycle)}") from None


def _read_dirichlet(
    name: str, fields: dict[str, Node], scope: Scope, unknowns: Node, definitions: Definitions
) -> None:
    node = fields["prior"].fields("a Dirichlet prior", ["dirichlet"], ())["dirichlet"]
    entries = node.as_entries("a Dirichlet")
    if len(entries) < 2:
        raise node.error("a Dirichlet needs at least 2 parts, such as {a: 1, b: 1}")
    limits.refuse_above(limits.PARTS, len(entries), "this Dirichlet has {} parts", node.location)
    parts = Names("part", (key.text for key, _ in entries))
    alphas = [_read_concentration(key.text, cell, scope) for key, cell in entries]
    counts = [0] * len(parts)
    if "data" in fields:
        data = fields["data"].fields("the 'data' of a Dirichlet", ["multinomial"], ())
        counts = _read_counts(data["multinomial"], parts, scope, unknowns)
    posterior = [alpha + count for alpha, count in zip(alphas, counts, strict=True)]

    def beta(key: str, inside: list[float], outside: list[float]) -> Beta:
        numbers = sum(inside), sum(outside)
        return scope.files.once(("dirichlet", key), lambda: Beta(*numbers), numbers)

    def shares(weights: list[float]) -> list[list[Formula]]:
        """The factors of each. The stick is broken by halves of the list, to keep them few."""
        if not (half := len(weights) // 2):
            return [[]]
        key = auxiliary_name(name, len(definitions.auxiliary))
        definitions.auxiliary[key] = beta(key, weights[:half], weights[half:])
        left, right = Formula.name(key), Formula.of("-", 1.0, Formula.name(key))
        sides = (left, weights[:half]), (right, weights[half:])
        return [[side, *factors] for side, inner in sides for factors in shares(inner)]

    for index, (formula, *factors) in enumerate(shares(posterior)):
        for factor in factors:
            formula = Formula.of("*", formula, factor)
        part = f"{name}.{parts[index]}"
        marginal = beta(part, [posterior[index]], posterior[:index] + posterior[index + 1 :])
        text = f"a part of a Dirichlet, with a weight of {alphas[index]:.6g} in {sum(alphas):.6g}"
        if "data" in fields:
            text += f" and a count of {counts[index]:,} in {sum(counts):,}"
        definitions.by_name[part] = Definition(formula, text, marginal)


def _read_concentration(part: str, cell: Node, scope: Scope) -> float:
    for name in names_in(cell):
        if name not in scope.parameters.values:
            raise cell.error(
                f"a Dirichlet's weights are numbers or parameters; '{name}' is neither"
            )
    scope.positive(cell, f"the weight of {part}")
    return read_parameter("beta", "alpha", cell, scope)


def _read_counts(node: Node, parts: Names, scope: Scope, unknowns: Node) -> list[int]:
    """A part that is left out was not seen."""
    entries = node.as_entries("multinomial data")
    if names_a_file(node) and any(parts.find(key.text) is None for key, _ in entries):
        return count_categories(node, parts, scope, unknowns)
    counts = [0] * len(parts)
    for key, cell in entries:
        count = scope.whole(cell, f"the count of {key.text}", most=limits.COUNT)
        counts[parts.index(key.text, key.location)] += count
    return counts
