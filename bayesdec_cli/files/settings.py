"""`--set NAME=VALUE`: changes to a problem's tree, made before it is read."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from bayesdec_cli.core import limits
from bayesdec_cli.core.names import Names, counted, fold
from bayesdec_cli.files.nodes import Mapping, Node, Scalar, Sequence, from_python
from bayesdec_cli.files.yaml_tree import parse_yaml


class Setting(NamedTuple):
    """A new value for a dotted path. Settings of one `round` apply together."""

    path: str
    value: Node
    round: int = 0

    @classmethod
    def of(cls, path: str, value: Any) -> "Setting":
        """Text is read as YAML, and anything else as it stands."""
        name = f"--set {path}"
        if isinstance(value, str):
            data = value.encode(errors="surrogateescape")
            return cls(path.strip(), parse_yaml(data, name, numbered=False))
        return cls(path.strip(), from_python(value, name))


class Revised(Scalar):
    """A number that a setting put in place of another. If it is a probability, others make room."""

    __slots__ = ("before", "round")

    def __init__(self, value: Scalar, before: Scalar, round: int) -> None:
        super().__init__(value.text, value.place)
        self.before = before
        self.round = round


def is_listed_probability(keys: list[str] | tuple[str, ...]) -> bool:
    """Whether a path leads to the probability of one value of a discrete distribution."""
    return len(keys) > 2 and fold(keys[-2]) == "discrete"


def substitute(root: Node, old: Node, new: Node) -> Node:
    """A copy of the tree with `new` wherever `old` is. What was shared is still shared."""
    done = {old: new}

    def copy(node: Node) -> Node:
        if node not in done:
            done[node] = node
            if isinstance(node, Mapping):
                entries = [(key, copy(child)) for key, child in node.entries]
                done[node] = node if entries == node.entries else Mapping(entries, node.place)
            elif isinstance(node, Sequence):
                items = [copy(item) for item in node.items]
                done[node] = node if items == node.items else Sequence(items, node.place)
        return done[node]

    return copy(root)


def splits(path: str) -> Iterator[tuple[str, str]]:
    """Each way to cut a path into a first name and the rest, since names may hold dots."""
    yield path, ""
    for index in reversed(range(len(path))):
        if path[index] == ".":
            yield path[:index], path[index + 1 :]


def step_into(node: Node, path: str) -> tuple[int, str, Node, str] | None:
    """The child that a path starts with: its position, its name, itself, and the rest of the path.

    An item of a list goes by its `name`, or by its position from 0.
    """
    if isinstance(node, Mapping):
        children = [value for _, value in node.entries]
        options = [Names("key", node.keys)]
    elif isinstance(node, Sequence):
        children = node.items
        labels = [item.get("name") for item in children]
        options = [
            Names("item", (label.text if isinstance(label, Scalar) else "" for label in labels)),
            Names("item", map(str, range(len(children)))),
        ]
    else:
        return None
    for names in options:
        for head, rest in splits(path):
            if head and (index := names.find(head)) is not None:
                return index, names[index], children[index], rest
    return None


def apply_setting(
    root: Node, setting: Setting, claim: Callable[[tuple[str, ...], Node, str], bool] | None = None
) -> Node:
    """A copy of the tree with the setting in place.

    `claim(keys, node, rest)` is asked at each level, and may take the rest of the path for itself.
    """
    value = setting.value
    depth = setting.path.count(".")
    limits.refuse_nesting(depth, value.location, in_tree=fold(setting.path).startswith("tree."))

    def edit(node: Node, keys: tuple[str, ...], path: str) -> Node:
        if not path:
            is_listed = is_listed_probability(keys)
            if is_listed and isinstance(value, Scalar) and isinstance(node, Scalar):
                return Revised(value, node, setting.round)
            return value
        if claim and claim(keys, node, path):
            return node
        found = step_into(node, path)
        if isinstance(node, Mapping):
            entries = list(node.entries)
            if found:
                index, name, child, rest = found
                key = name if keys else fold(name)
                entries[index] = entries[index][0], edit(child, (*keys, key), rest)
            else:
                name, _, rest = path.partition(".")
                added = edit(Mapping([], value.place), (*keys, name), rest)
                entries.append((Scalar(name, value.place), added))
            return Mapping(entries, node.place)
        holder = ".".join(keys)
        if not isinstance(node, Sequence):
            raise value.error(f"{holder} is {node.kind}, which has no '{path}'; set {holder} whole")
        if not found:
            size = counted(len(node.items), "item")
            raise value.error(f"{holder} is a list of {size}; give an item's number, from 0")
        index, name, child, rest = found
        items = list(node.items)
        items[index] = edit(child, (*keys, name), rest)
        return Sequence(items, node.place)

    return edit(root, (), setting.path)
