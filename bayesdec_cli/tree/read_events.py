"""The `events` of a tree."""

import math
from graphlib import CycleError, TopologicalSorter

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.names import Names, listing
from bayesdec_cli.files.nodes import Mapping, Node, Scalar, read_each, require_distinct
from bayesdec_cli.files.probabilities import complete, read_probabilities
from bayesdec_cli.files.scope import Scope
from bayesdec_cli.files.state_table import row_cells
from bayesdec_cli.states.read_likelihoods import is_densities, read_table
from bayesdec_cli.tree.events import Event, Events


def read_events(section: Node, scope: Scope) -> Events:
    entries = section.as_entries("'events'")
    with section.blamed():
        limits.refuse_above(limits.EVENTS, len(entries), "there are {} events")
    names = Names("event", (key.text for key, _ in entries))
    fields = dict(zip(names, read_each(entries, lambda entry: _fields(*entry)), strict=True))
    given = {name: _given(each.get("given"), names) for name, each in fields.items()}
    try:
        order = list(TopologicalSorter(given).static_order())
    except CycleError as error:
        circle = error.args[1][::-1]
        raise fields[circle[0]]["given"].error(
            f"these events run in a circle: {', given '.join(circle)}. Declare them from cause "
            "to effect, starting from one with a 'prior'"
        ) from None
    events: dict[str, Event] = {}
    for name in order:
        causes = [events[cause] for cause in given[name]]
        results, table = _read_event(name, fields[name], causes, scope)
        events[name] = Event(name, results, tuple(map(order.index, given[name])), table)
    return Events(events.values(), section.location)


def _fields(key: Scalar, node: Node) -> dict[str, Node]:
    what = f"event {key.text}"
    fields = node.fields(what, (), ("prior", "given", "likelihood"))
    if node.one_of(what, fields, "prior", "likelihood") == "prior":
        if "given" in fields:
            raise fields["prior"].error("with 'given', the probabilities go under 'likelihood'")
    elif "given" not in fields:
        raise node.error(f"{what} has a 'likelihood', so name what it depends on under 'given'")
    return fields


def _given(node: Node | None, names: Names) -> list[str]:
    if node is None:
        return []
    causes = []
    for item in [node] if isinstance(node, Scalar) else node.as_list("'given'"):
        with item.blamed():
            causes.append(Scalar(names[names.index(item.as_text("an event"))], item.place))
    require_distinct(causes)
    return [cause.text for cause in causes]


def _read_event(
    name: str, fields: dict[str, Node], causes: list[Event], scope: Scope
) -> tuple[Names, Array]:
    key = "likelihood" if causes else "prior"
    node, path = fields[key], f"events.{name}.{key}"
    if len(causes) == 1 and (isinstance(fields["given"], Scalar) or not _nests(node, causes[0])):
        if is_densities(node):
            raise node.error("an event needs a table of results, not distributions")
        states = Names("state", causes[0].results)
        table = read_table(node, scope, states, None, path)
        return Names("result", table.observations), table.probabilities.T
    shape = [len(cause.results) for cause in causes]
    with node.blamed():
        rows = math.prod(shape)
        limits.refuse_above(limits.TREE_ROWS, rows, f"event {name} needs {{}} distributions")
    parts = [(path, node)]
    for cause in causes:
        parts = [
            (f"{at}.{result}", cell)
            for at, part in parts
            for result, cell in zip(cause.results, _by_result(part, cause), strict=True)
        ]
    first = parts[0][1].as_entries(f"the {key} of {name}")
    results = Names("result", (result.text for result, _ in first))
    found = read_each(parts, lambda part: _distribution(*part, results, scope, name))
    return results, np.array(found).reshape(*shape, len(results))


def _nests(node: Node, cause: Event) -> bool:
    """Whether a likelihood goes by the results of its cause first, as it does under a list."""
    rows = node.entries if isinstance(node, Mapping) else []
    return cause.results.are(key.text for key, row in rows if isinstance(row, Mapping))


def _by_result(node: Node, cause: Event) -> list[Node]:
    if not isinstance(node, Mapping):
        raise node.error(
            f"this must be a mapping by the results of {cause.name}: {listing(cause.results)}"
        )
    return row_cells(node, Names(f"result of {cause.name}", cause.results), "this likelihood")


def _distribution(path: str, node: Node, results: Names, scope: Scope, name: str) -> Array:
    table = scope.tables[path] = read_probabilities(node, scope, results, f"event {name}")
    settings = scope.cell_settings.get(path, ())
    return complete(table, scope, "the probabilities", settings)[:, 0]
