"""Declared names, and the order of the states where it is not declared."""

import re

from bayesdec_cli import limits
from bayesdec_cli.names import Names, listing
from bayesdec_cli.reading.layout import outline, texts
from bayesdec_cli.reading.likelihoods import is_densities, is_yes_or_no
from bayesdec_cli.reading.matrix_files import resolve
from bayesdec_cli.reading.nodes import Mapping, Matrix, Node, Scalar
from bayesdec_cli.reading.scope import Scope


def read_names(node: Node | None, scope: Scope, noun: str) -> Names | None:
    """A list of names, names with descriptions, or a count."""
    if node is None:
        return None
    what = f"'{noun}s'"
    if isinstance(node, Scalar):
        if re.search(r"[^\W\d]", node.text) and node.text not in scope.parameters.values:
            raise node.error(f"{what} must be a count, or a list in brackets: [{node.text[:60]}]")
        count = scope.whole(node, what, least=1)
        with node.blamed():
            limits.refuse_above(limits.NAMES, count, f"there are {{}} {noun}s")
        return Names.numbered(noun, count)
    if isinstance(node, Mapping):
        described = {key.text: text.as_text("a description") for key, text in node.as_entries(what)}
        return Names(noun, described, described)
    names: dict[str, None] = {}
    for item in node.as_list(what):
        name = item.as_text(f"the name of each {noun}")
        if name in names or not name.strip():
            raise item.error(f"'{name}' is given twice" if name in names else "this name is empty")
        names[name] = None
    return Names(noun, names)


def find_states(root: Node, scope: Scope) -> Names:
    """The states: as declared, else as the prior names them, else as the tables do."""
    if declared := read_names(root.get("states"), scope, "state"):
        return declared
    prior = resolve(root.get("prior") or root, scope)
    named, count = _prior_names(prior)
    if named:
        return Names("state", named)
    orders, width = _column_orders(root, scope)
    numbered = Names.numbered("state", count or width or 0)
    if not orders or numbered.are(orders[0]):
        if not numbered:
            raise prior.error("nothing here names the states; add 'states: [...]'")
        return numbered
    states = Names("state", orders[0])
    for order in orders if count else ():
        if states.are(order) and list(map(states.find, order)) != list(range(len(states))):
            raise prior.error(
                f"this list could be in the order {listing(states)}, or {listing(order)}; "
                "name the states in the prior, or add 'states: [...]'"
            )
    return states


def _prior_names(prior: Node) -> tuple[list[str], int | None]:
    if isinstance(prior, Mapping):
        return [key.text for key, _ in prior.as_entries("'prior'")], None
    if isinstance(prior, Matrix):
        across = prior.values.shape[-1] > 1
        return texts(prior.column_names if across else prior.row_names), prior.values.size
    return [], None if isinstance(prior, Scalar) else len(prior.as_list("'prior'"))


def _column_orders(root: Node, scope: Scope) -> tuple[list[list[str]], int | None]:
    """Every order in which the tables name the states, and how many columns they have."""
    tests = root.get("tests")
    holders = [test for _, test in tests.entries] if isinstance(tests, Mapping) else []
    tables = [root.get("loss"), root.get("utility")]
    tables = [*(holder.get("likelihood") for holder in (root, *holders)), *tables]
    orders, width = [], None
    for table in (resolve(each, scope) for each in tables if each):
        if isinstance(table, Scalar) or is_yes_or_no(table):
            continue
        shape = outline(table, "this table")
        rows_are_states = table is (root.get("loss") or root.get("utility")) and (
            (rows := root.get("rows")) and rows.says("states")
        )
        numbered = Names.numbered("state", shape.height).are(texts(shape.outer))
        if is_densities(table) or rows_are_states or numbered:
            orders.append(texts(shape.outer))
            continue
        orders += [row.keys for row in shape.rows if isinstance(row, Mapping)]
        orders.append(texts(shape.inner))
        width = width or shape.width
    return [order for order in orders if order], width
