"""Paths by the branches' names, such as `tree.counter.accepted.p`, and what `--set` does there."""

from functools import cached_property
from typing import NamedTuple

from bayesdec_cli.core.arrays import Number
from bayesdec_cli.core.names import Names, fold, suggestion
from bayesdec_cli.files.nodes import Mapping, Node, Scalar, Sequence
from bayesdec_cli.files.scope import Files, Scope
from bayesdec_cli.files.settings import (
    Revised,
    Setting,
    apply_setting,
    splits,
    step_into,
    substitute,
)
from bayesdec_cli.states.read_yes_or_no import is_yes_or_no
from bayesdec_cli.tree.events import Events
from bayesdec_cli.tree.read import NODE_KEYS, NUMBER_KEYS, PAYOFF_KEYS, has_node_keys
from bayesdec_cli.tree.read_events import read_events

FORKS = ("decide", "chance", "then")  # the keys that a path may leave out


class Stop(NamedTuple):
    """As far as a path leads: to `node`, under `key` in `holder`, with `rest` still to go."""

    holder: Node
    key: str
    node: Node
    rest: str
    cell: Scalar | None = None  # the one number that it names, if that is written out in the file
    tables: tuple[str, ...] = ()  # the paths of an event's table, and of any aliases of that


def _children(node: Node | None) -> list[Node]:
    if isinstance(node, Mapping):
        return [child for _, child in node.entries]
    return node.items if isinstance(node, Sequence) else []


class _Layout(Scope):
    """Halfway through the settings, or where it has unknowns, a table need not sum to 1."""

    layout_only = True

    def value(self, node: Node, what: str) -> Number:
        is_known = set(self.formula(node, what).names) <= self.parameters.values.keys()
        return super().value(node, what) if is_known else 0.5


class Paths:
    """Follows paths through a file as it stands."""

    def __init__(self, root: Node, files: Files) -> None:
        self.root = root
        self.files = files

    @cached_property
    def _scope(self) -> Scope:
        scope = _Layout(self.root.get("parameters"), self.files, exact=False)
        if encoding := self.root.get("encoding"):
            scope.encoding = encoding.as_text("'encoding'")
        return scope

    @cached_property
    def _events(self) -> Events:
        section = self.root.get("events")
        return read_events(section, self._scope) if section else Events()

    def follow(self, path: str) -> Stop:
        in_tree = _is_under("tree", path)
        stop, keys = Stop(self.root, "", self.root, path), list[str]()
        while stop.rest:
            if _is_under("events", path) and (in_table := self._in_table(stop, keys)):
                return in_table
            if not (further := (self._branch if in_tree and keys else _step)(stop.node, stop.rest)):
                break
            stop = further
            keys.append(stop.key)
        # A bare number is a payoff, and may be named with that key or without it.
        is_bare = in_tree and not has_node_keys(stop.holder) and fold(stop.rest) in PAYOFF_KEYS
        if isinstance(stop.node, Scalar) and (is_bare or not stop.rest):
            return stop._replace(rest="", cell=stop.node)
        return stop

    def _in_table(self, stop: Stop, keys: list[str]) -> Stop | None:
        if len(keys) < 3 or is_yes_or_no(stop.node) or not self._events:
            return None
        path, tables = ".".join(["events", keys[1], fold(keys[2]), *keys[3:]]), self._scope.tables
        if not (table := tables.get(path)):
            return None
        cell = table.cell(*found) if (found := table.find(stop.rest)) else None
        stands_for_a_row = len(table.columns) > 1 and cell in _children(table.node)
        if cell is None or stands_for_a_row or isinstance(stop.node, Scalar):
            aliases = (at for at, each in tables.items() if each.node is table.node and at != path)
            return stop._replace(tables=(path, *aliases))
        return stop._replace(cell=cell, tables=(path,))

    def _branch(self, node: Node, path: str) -> Stop | None:
        """A key of the node itself, or else one of its branches."""
        if stop := _step(node, path):
            return stop
        if not (fork := _fork(node)):
            return None
        if stop := self._branch(fork, path):
            return stop
        # A path may pass through a result that shares its node with others, as the policy's do.
        for head, rest in splits(path):
            if rest and self._results(node).find(head) is not None:
                return self._branch(fork.get("*") or fork, rest)
        return None

    def _results(self, node: Node) -> Names:
        observed = node.get("observe")
        event = self._events.names.find(observed.text) if isinstance(observed, Scalar) else None
        return Names("result", ()) if event is None else self._events[event].results


def _is_under(section: str, path: str) -> bool:
    return fold(path).startswith(f"{section}.")


def _step(node: Node, path: str) -> Stop | None:
    found = step_into(node, path)
    return Stop(node, *found[1:]) if found else None


def _fork(node: Node) -> Node | None:
    return next(filter(None, map(node.get, FORKS)), None)


def no_such_branch(stop: Stop, path: str) -> str:
    node = stop.node
    while fork := _fork(node):
        node = fork
    own = [key for key in NUMBER_KEYS if stop.node.get(key)]
    branches = node.keys if node is not stop.node and isinstance(node, Mapping) else []
    name, above = stop.rest.partition(".")[0], path.removesuffix(f".{stop.rest}")
    hint = suggestion(name, [*branches, *own] or ["payoff", "cost"])
    return f"there is no branch or key '{name}' under {above}{hint}"


def set_in_tree(root: Node, files: Files, setting: Setting, held: dict[str, list[Setting]]) -> Node:
    """A copy of the file with the setting in place, wherever an alias reuses what it changes.

    A setting for cells that are not written out one by one is `held` for their table.
    """
    stop, value = Paths(root, files).follow(setting.path), setting.value
    if stop.cell and isinstance(value, Scalar):
        return substitute(root, stop.cell, Revised(value, stop.cell, setting.round))
    if stop.tables:
        for path in stop.tables:
            held.setdefault(path, []).append(setting._replace(path=stop.rest))
        return root
    if stop.node is root:
        return apply_setting(root, setting)
    if stop.node is root.get("events") and isinstance(stop.node, Mapping) and "." in stop.rest:
        raise value.error(Names("event", stop.node.keys).unknown(stop.rest.partition(".")[0]))
    if _is_under("tree", setting.path):
        edit = Setting(stop.key, _changed_branch(stop, setting))
    else:
        edit = Setting(f"{stop.key}.{stop.rest}" if stop.rest else stop.key, value)
    # The holder changes and the node does not, so a new key stays on the branch that was named.
    return substitute(root, stop.holder, apply_setting(stop.holder, edit))


def _changed_branch(stop: Stop, setting: Setting) -> Node:
    node, value = stop.node, setting.value
    if stop.rest:
        if NODE_KEYS.find(stop.rest.partition(".")[0]) is None and fold(stop.key) not in FORKS:
            raise value.error(no_such_branch(stop, setting.path))
        return apply_setting(_as_mapping(node), setting._replace(path=stop.rest))
    if isinstance(value, Scalar) and (word := next(filter(node.get, ("cost", "loss")), None)):
        raise value.error(
            f"a bare number is a payoff, but this branch has a {word}; set {setting.path}.{word} "
            f"or {setting.path}.payoff"
        )
    if (p := node.get("p")) and fold(stop.key) not in FORKS and not value.get("p"):
        return apply_setting(_as_mapping(value), Setting("p", p))
    return value


def _as_mapping(node: Node) -> Node:
    if isinstance(node, Scalar):
        return Mapping([(Scalar("payoff", node.place), node)], node.place)
    return node
