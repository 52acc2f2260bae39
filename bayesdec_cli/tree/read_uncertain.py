"""A tree with `unknowns` or `draws` beside it, whose numbers may be formulas of them."""

from collections.abc import Iterator, Sequence
from dataclasses import fields as fields_of

import numpy as np

from bayesdec_cli.core.arrays import Array, Number
from bayesdec_cli.core.formula import Formula
from bayesdec_cli.core.problem import Common
from bayesdec_cli.files import nodes
from bayesdec_cli.files.nodes import Node, Scalar
from bayesdec_cli.files.scope import Scope
from bayesdec_cli.files.state_table import StateTable, is_rest
from bayesdec_cli.quantity.beliefs import independent_beliefs
from bayesdec_cli.quantity.problem import QuantityProblem
from bayesdec_cli.quantity.read import read_quantity_problem
from bayesdec_cli.quantity.read_names import dotted, in_any_case, names_in, nodes_under
from bayesdec_cli.tree.events import Event
from bayesdec_cli.tree.read import read_tree_problem
from bayesdec_cli.tree.strategies import UncertainEvents, UncertainTree
from bayesdec_cli.tree.terms import Term, Uncertain, formula_of

_ROUNDING = 1e-5  # of a probability, as samplers write them with six digits
_TRIED_POINTS = 2048
_FURTHEST_SCORE = 6.0  # standard normal: what is rarer than about 1e-9 is held not to happen


def read_uncertain_tree(
    root: Node, fields: dict[str, Node], scope: Scope, common: Common
) -> UncertainTree:
    if scope.exact:
        raise root.error("--exact is for trees whose numbers are known, but this one has unknowns")
    typed = names_in(*(fields[key] for key in ("tree", "events") if key in fields))
    quantity = read_quantity_problem(root, fields, scope, common, also_used=typed)
    known = quantity.variables
    by_dots = {dotted(name): name for name in known}
    spellings = {name: by_dots[dotted(name)] for name in typed if dotted(name) in by_dots}
    if quantity.draws:
        spellings = in_any_case(typed, known, scope) | spellings
    # A walk teaches about what is in a probability, and so about all that it depends on.
    cells_of_p = (node.get("p") for node in nodes_under(fields["tree"]))
    taught = names_in(*filter(None, [fields.get("events"), *cells_of_p]))
    in_full = [spellings[name] for name in taught if name in spellings]
    expansion = quantity.definitions.jointly(spellings.values(), in_full)
    terms = _Terms(quantity, spellings, expansion, scope)

    # With the unknowns at a point that can occur, the usual readers check all else.
    parameters = scope.parameters
    scope.parameters = parameters._replace(values={**parameters.values, **terms.typical})
    tree = read_tree_problem(fields, scope, common, spellings)
    branches, chances = [tree.root], {}
    for _, node in tree.nodes():
        branches += node.branches
        if node.kind == "chance":
            written = [branch.p for branch in node.branches if isinstance(branch.p, Scalar)]
            chances[node] = terms.distribution(written, node.probabilities)
    cells = (cell for branch in branches for cell in (branch.payoff, branch.cost))
    amounts = {cell.text: terms.of(cell) for cell in cells if isinstance(cell, Scalar)}
    events = UncertainEvents(terms.event(event) for event in tree.events)
    scope.parameters = parameters
    return UncertainTree(
        **{field.name: getattr(tree, field.name) for field in fields_of(tree)},
        quantity=quantity,
        variables=[
            name for name in (*known, *quantity.definitions.auxiliary) if name in terms.used
        ],
        amounts=amounts,
        chances=chances,
        uncertain_events=events,
    )


def _points(quantity: QuantityProblem, names: Sequence[str]) -> dict[str, Array]:
    """Every draw, or points that reach far into the tails. The first is in the bulk."""
    if not names:
        return {}
    if quantity.draws:
        return quantity.draws.fetch(names).columns
    from bayesdec_cli.sample.quasirandom import normal_points
    from bayesdec_cli.sample.unknowns import Unknowns

    scores = _FURTHEST_SCORE / 2 * normal_points(0, _TRIED_POINTS, len(names), 0)
    scores[:, 0] = 0
    beliefs = independent_beliefs(quantity, names)
    unknowns = Unknowns({name: beliefs[name] for name in names})
    return unknowns.values(scores.clip(-_FURTHEST_SCORE, _FURTHEST_SCORE))


class _Terms:
    """Reads cells as terms, and checks probabilities wherever the unknowns may lie."""

    def __init__(
        self,
        quantity: QuantityProblem,
        spellings: dict[str, str],
        expansion: dict[str, Formula],
        scope: Scope,
    ) -> None:
        self.scope = scope
        self.spellings = spellings
        self.expansion, self.definitions = expansion, quantity.definitions
        bases = dict.fromkeys(name for formula in expansion.values() for name in formula.names)
        self.points = _points(quantity, list(bases))
        first = {name: self.points[name][0] for name in bases}
        self.typical = {typed: float(expansion[n].array(first)) for typed, n in spellings.items()}
        self.values = scope.parameters.as_arrays() | spellings
        self.used: set[str] = set()

    def is_uncertain(self, cell: Node | None) -> bool:
        return cell is not None and not self.spellings.keys().isdisjoint(names_in(cell))

    def of(self, cell: Node) -> Term:
        formula = self.scope.formula(cell, "a number")
        if self.spellings.keys().isdisjoint(formula.names):
            return self.scope.real(cell, "a number")
        if any(name not in self.values for name in formula.names):
            self.scope.value(cell, "a number")  # which says what is misspelt
        formula = formula.substitute(self.values).expand(self.expansion)
        self.used.update(formula.names)
        return Uncertain(formula)

    def distribution(self, cells: Sequence[Node | None], values: Sequence[Number]) -> list[Term]:
        """`values` serve where nothing is uncertain. A missing cell is what `--set` left over."""
        if not (uncertain := [cell for cell in cells if cell and self.is_uncertain(cell)]):
            return list(map(float, values))
        given = {i: self.probability(c) for i, c in enumerate(cells) if c and not is_rest(c)}
        total: Term = sum(given.values())
        rests = len(cells) - len(given)
        if rests > 1:
            raise uncertain[0].error("beside an uncertain probability, set all of the others")
        if rests and (found := self.outside(total, 0, 1)):
            raise uncertain[0].error(f"these probabilities leave no 'rest': they sum to {found}")
        if not rests and (found := self.outside(total, 1, 1)):
            raise uncertain[0].error(
                f"these probabilities must always sum to 1, but sum to {found}; write 'rest' for "
                "one of them"
            )
        return [given.get(index, 1 - total) for index in range(len(cells))]

    def probability(self, cell: Node) -> Term:
        if found := self.outside(term := self.of(cell), 0, 1):
            advice = "; a beta distribution stays within that" * isinstance(term, Uncertain)
            raise cell.error(f"a probability must be from 0 to 1, but this is {found}{advice}")
        return term

    def outside(self, term: Term, low: float, high: float) -> str | None:
        """A value that it takes outside these bounds, and where."""
        formula = formula_of(term)
        values = np.atleast_1d(formula.array(self.points))
        astray = np.flatnonzero(~((low - _ROUNDING <= values) & (values <= high + _ROUNDING)))
        if not len(astray):
            return None
        where = self.definitions.where({n: self.points[n][astray[0]] for n in formula.names})
        value = "undefined" if np.isnan(values[astray[0]]) else f"{values[astray[0]]:.6g}"
        return value + where.removeprefix(",")

    def event(self, event: Event) -> Event:
        path = f"events.{event.name}.{'likelihood' if event.given else 'prior'}"
        tables = [t for at, t in self.scope.tables.items() if f"{at}.".startswith(f"{path}.")]
        if not any(self.is_uncertain(table.node) or table.cells is not None for table in tables):
            return event._replace(table=event.table.astype(object))
        rows = [row for table in tables for row in self.distributions(table)]
        return event._replace(table=np.array(rows, dtype=object).reshape(event.table.shape))

    def distributions(self, table: StateTable) -> Iterator[list[Term]]:
        """One for each column."""
        node, values = table.node, table.values.T.tolist()
        if table.cells is not None:
            yield from map(self.distribution, table.cells.T.tolist(), values)
        elif (sensitivity := node.get("sensitivity")) and (specificity := node.get("specificity")):
            detects = node.get("detects")
            listed = detects.items if isinstance(detects, nodes.Sequence) else [detects]
            detected = {table.columns.index(each.as_text("a state")) for each in listed if each}
            if_ill, if_well = self.probability(sensitivity), self.probability(specificity)
            for state in range(len(values)):
                yield [if_ill, 1 - if_ill] if state in detected else [1 - if_well, if_well]
        else:
            raise node.error(
                "a likelihood that uses unknowns must be a table, or a 'sensitivity' and a "
                "'specificity'"
            )
