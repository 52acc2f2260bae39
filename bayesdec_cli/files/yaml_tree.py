"""YAML to nodes.

PyYAML's loaders turn `no` into False and `010` into 8, and drop duplicate keys, so the tree is
built from the parser's events, which keep the text and its position.
"""

import json
import re
from itertools import pairwise
from typing import Any

import yaml

from bayesdec_cli.core import limits
from bayesdec_cli.core.errors import BayesdecError, Faults, Location
from bayesdec_cli.files.formulas import (
    COMMA_IN_NUMBER,
    SPLIT_AT_COMMA,
    currencies_in,
    is_distribution_call,
)
from bayesdec_cli.files.nodes import Mapping, Node, Place, Scalar, Sequence, Source, decode_yaml

_LOADER = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
_ENDS = (yaml.MappingEndEvent, yaml.SequenceEndEvent)

_SURROGATE_PAIR = r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}"

# What is likeliest to be wrong on a line where the parser gave up.
_SYNTAX_HINTS = (
    (r"^```", "remove the ``` lines around the problem"),
    (r"^ *\t|:\t", "YAML is indented with spaces, not tabs"),
    (r"\xa0", "this line has a non-breaking space; type it again"),
    (r"[“”‘’]", "use straight quotes, not curly ones"),
    (r"(^|[\s{,])\*\s*:", 'put the star in quotes: "*"'),
    (r"[{\[].*\w\[|:\s+`", "put a name or formula that has [] or `` in quotes"),
    (r"^\s*[^\s:]+:[^\s:]", "put a space after the colon"),
    (r"^[^{\[]*: [^{\[]*: ", "check the indentation, and put text that has a colon in quotes"),
)


def parse_yaml(data: bytes, name: str, *, numbered: bool = True) -> Node:
    """The tree of one YAML document. Errors give lines unless it is not `numbered`."""
    where = Location(name)
    limits.refuse_above(limits.FILE_BYTES, len(data), "the file has {} bytes or more", where)
    limits.refuse_above(limits.VALUES, data.count(b","), "the file has {} values or more", where)
    try:
        builder = _Builder(Source(name, data), _LOADER(_without_surrogates(data)), numbered)
        return builder.document()
    except yaml.reader.ReaderError as error:
        line = data.count(b"\n", 0, error.position) + 1
        message = f"this is not UTF-8 text ({error.reason}); save the file with the UTF-8 encoding"
        raise BayesdecError(message, Location(name, line)) from None
    except yaml.MarkedYAMLError as error:
        raise builder.syntax_error(error) from None


def _without_surrogates(data: bytes) -> bytes | str:
    """JSON escapes an emoji as a pair of surrogates, where YAML takes only one long escape."""
    if b"\\" not in data:
        return data

    def escape(found: re.Match[str]) -> str:
        if not found[1]:
            return found[0]
        character = json.loads(f'"{found[1]}"')
        return f"\\U{ord(character):08x}"

    def string(found: re.Match[str]) -> str:
        # Padded, so that what follows keeps its column.
        return re.sub(rf"({_SURROGATE_PAIR})|\\.", escape, found[0]).ljust(len(found[0]))

    return re.sub(r'"(?:[^"\\\n]|\\.)*"?', string, decode_yaml(data))


class _Builder:
    def __init__(self, source: Source, parser: Any, numbered: bool) -> None:
        self.source = source
        self.next_event = parser.get_event
        self.numbered = numbered
        self.anchors: dict[str, tuple[Node, int, int]] = {}  # with its size and height
        self.count = 0
        self.deepest = 0
        self.in_tree = False
        self.faults = Faults()

    def document(self) -> Node:
        with self.faults:
            self.next_event()
            if isinstance(self.next_event(), yaml.StreamEndEvent):
                raise BayesdecError("the input is empty", Location(self.source.name))
            root = self.node(self.next_event(), 1)
            self.next_event()
            if not isinstance(self.next_event(), yaml.StreamEndEvent):
                second = self.node(self.next_event(), 1)
                if not second.says(""):
                    raise second.error("a second document starts here; give each problem a file")
            if root.says(""):
                raise root.error("the input is empty")
        return root

    def place(self, mark: Any) -> Place:
        if self.numbered:
            return self.source, mark.line + 1, mark.column + 1
        return self.source, None, None

    def node(self, event: Any, depth: int) -> Node:
        place = self.place(event.start_mark)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise Scalar("", place).error(f"no anchor &{event.anchor} is complete before this")
            node, size, height = self.anchors[event.anchor]
            self.grow(size, depth + height, place)
            return node
        count, deepest, self.deepest = self.count, self.deepest, 0
        self.grow(1, depth - isinstance(event, yaml.ScalarEvent), place)
        if isinstance(event, yaml.SequenceStartEvent):
            node = Sequence(self.children(depth), place)
            if event.flow_style and (split := _split_number(node.items)):
                with self.faults.step():
                    raise split.error(_without_separators(node.items))
        elif isinstance(event, yaml.MappingStartEvent):
            node = self.mapping(self.children(depth), place, bool(event.flow_style))
        else:
            node = Scalar(event.value, place)
        if event.anchor:
            self.anchors[event.anchor] = node, self.count - count, self.deepest - depth
        self.deepest = max(self.deepest, deepest)
        return node

    def grow(self, size: int, depth: int, place: Place) -> None:
        self.count += size
        self.deepest = max(self.deepest, depth)
        if depth > limits.NESTING:
            limits.refuse_nesting(depth, Scalar("", place).location, in_tree=self.in_tree)
        if self.count > limits.VALUES and not self.in_tree:
            what = "with its aliases, the file has {} values or more"
            limits.refuse_above(limits.VALUES, self.count, what, Scalar("", place).location)

    def children(self, depth: int) -> list[Node]:
        nodes: list[Node] = []
        next_event, source = self.next_event, self.source
        while (kind := type(event := next_event())) not in _ENDS:
            # Most of a large file is plain values, which are spared a call or two each.
            if kind is yaml.ScalarEvent and self.numbered and not event.anchor:
                mark = event.start_mark
                nodes.append(Scalar(event.value, (source, mark.line + 1, mark.column + 1)))
                self.count += 1
            elif depth == 1 and len(nodes) % 2 and nodes[-1].says("tree"):
                nodes.append(self.tree(event))
            else:
                nodes.append(self.node(event, depth + 1))
        return nodes

    def tree(self, event: Any) -> Node:
        """A decision tree nests deep, and what its aliases repeat is read only once."""
        count, self.in_tree = self.count, True
        node = self.node(event, 2)
        self.count, self.in_tree = count, False
        return node

    def mapping(self, children: list[Node], place: Place, flow: bool) -> Mapping:
        entries: dict[str, tuple[Scalar, Node]] = {}
        inherited: dict[str, tuple[Scalar, Node]] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key, Scalar):
                raise key.error(f"a key must be a name, not {key.kind}; put it in quotes")
            if flow and value.says("") and (call := _open_call(entries)):
                call.text += f", {key.text}"  # Its reader can then say how it should be written.
            elif key.text in entries or (isinstance(value, Scalar) and not value.text.strip()):
                with self.faults.step():
                    raise key.error(_entry_fault(key.text, key.text in entries, flow))
            elif key.text == "<<":
                for base in value.items if isinstance(value, Sequence) else [value]:
                    for entry in base.as_entries("what << merges"):
                        inherited.setdefault(entry[0].text, entry)
            else:
                entries[key.text] = key, value
        return Mapping([*(inherited | entries if inherited else entries).values()], place)

    def syntax_error(self, error: yaml.MarkedYAMLError) -> BayesdecError:
        here = Scalar("", self.place(error.problem_mark))
        if "nesting" in str(error.problem):
            limit = limits.TREE_NESTING if self.in_tree else limits.NESTING
            return here.error(f"this is nested too deep; the limit is {limit:,}")
        try:
            lines = self.source.lines
        except yaml.reader.ReaderError:
            return BayesdecError("this is not UTF-8 text", Location(self.source.name))
        marks = [mark for mark in (error.problem_mark, error.context_mark) if mark]
        suspects = [lines[mark.line][:1000] for mark in marks if mark.line < len(lines)]
        # A non-breaking space joins a key to its value, which shows only on the next line.
        suspects += [line for line in lines[: marks[0].line][-1:] if ":\xa0" in line]
        hints = (hint for line in suspects for sign, hint in _SYNTAX_HINTS if re.search(sign, line))
        hint = "check the indentation"
        if error.context_mark and re.search("flow|quoted", str(error.context)):
            hint = f"check the bracket or quote that opens on line {error.context_mark.line + 1}"
        return here.error(f"this is not valid YAML ({error.problem}); {next(hints, hint)}")


def _open_call(entries: dict[str, tuple[Scalar, Node]]) -> Scalar | None:
    """The last value, if it is the start of a `normal(0, 1)` that YAML has split at a comma."""
    _, last = next(reversed(entries.values()), (None, None))
    if isinstance(last, Scalar) and is_distribution_call(last.text) and ")" not in last.text:
        return last
    return None


def _entry_fault(key: str, repeated: bool, flow: bool) -> str:
    if flow and re.fullmatch(r"[\d.]+ ?%?", key) and not repeated:
        return f"'{key}' stands alone here: {COMMA_IN_NUMBER}"
    if repeated:
        return f"'{key}' is given twice; remove or rename one"
    if flow and key.count(")") > key.count("("):
        return f"'{key}' stands alone here: {SPLIT_AT_COMMA}"
    if ":" in key:
        return f"'{key}' has no value; put a space after the colon"
    hint = " (text that has a comma needs quotes)" if flow else ""
    return f"'{key}' has no value; give it one, or remove it{hint}"


def _without_separators(items: list[Node]) -> str:
    """What to say of a list in which a number was split at its comma."""
    texts = [item.text if isinstance(item, Scalar) else "…" for item in items[:24]]
    if not any(map(currencies_in, texts)):
        return COMMA_IN_NUMBER
    meant = re.sub(r", (?=\d{3}\b)", "", ", ".join(texts)) + ", …" * (len(items) > 24)
    return f"YAML splits a list at every comma, even in an amount; write [{meant}]"


def _split_number(items: list[Node]) -> Node | None:
    """The start of a number such as 1,000 that YAML has read as two items, if there is one."""
    tight = [
        (left, right)
        for left, right in pairwise(items)
        if isinstance(left, Scalar)
        and isinstance(right, Scalar)
        and left.place[1] == right.place[1]
        and right.place[2] == (left.place[2] or 0) + len(left.text) + 1
    ]
    # [1,500] is two numbers typed close, but beside a spaced comma it may well be one.
    mixed = len(tight) < len(items) - 1
    all_pairs = mixed and 2 * len(tight) == len(items)
    for left, right in tight:
        priced = bool(currencies_in(left.text)) and not currencies_in(right.text)
        if mixed or priced or right.text.startswith("0"):
            pair = f"{left.text},{right.text}"
            thousands = re.fullmatch(r"[^\w.]{0,2}[1-9]\d{0,2},\d{3}(\.\d+)?", pair)
            if thousands or (all_pairs and re.fullmatch(r"-?\d+,\d+ ?%?", pair)):
                return left
    return None
