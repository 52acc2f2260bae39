"""A problem file as a tree of text, in which every part knows where it was written."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from numbers import Real
from typing import Any, TypeVar

import numpy as np
import yaml

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array
from bayesdec_cli.core.errors import BayesdecError, Faults, Location
from bayesdec_cli.core.names import Names, fold, listing

Part = TypeVar("Part")
T = TypeVar("T")


def read_each(parts: Iterable[Part], read: Callable[[Part], T]) -> list[T]:
    """Read every part, and raise their faults together."""
    found = []
    with Faults() as faults:
        for part in parts:
            with faults.step():
                found.append(read(part))
    return found


def decode_yaml(data: bytes) -> str:
    """The text as the parser sees it."""
    return str(yaml.reader.Reader(data).buffer).removesuffix("\0")


class Source:
    """Where nodes come from. Its YAML, if any, is cut into lines only to show an error."""

    def __init__(self, name: str, data: bytes = b"") -> None:
        self.name = name
        self.data = data

    @cached_property
    def lines(self) -> list[str]:
        return decode_yaml(self.data).splitlines()


# The name of a source that holds draws, such as <mapping>[location][draws] or --set draws.
_DRAWS = r"(?i)(<mapping>|--set )(\[?location[].]?)?\[?draws\b"
_TREE = "<mapping>[tree]"

Place = tuple[Source, int | None, int | None]


# Words that are often typed as keys, each with the key that it must be beside, and the advice.
_POSTERIOR = (
    "a belief that you hold now is the 'prior', and the posteriors after each result of a test go "
    "under 'results', as in results: {good: {p: 0.6, posterior: [0.85, 0.15]}, ...}"
)
PRICED_TEST = "a test with a price is written tests: {NAME: {cost: ..., likelihood: ...}}"
POISSON_SUMS = "give totals: the counts 3, 5 and 4 are {events: 3 + 5 + 4, exposure: 3}"
_MEANT = (
    ("posterior posteriors", "results", _POSTERIOR),
    ("posterior", "data", "give the 'prior' and the 'data', or call the posterior 'prior'"),
    ("observed evidence", "results", "say what was seen on the command line: --observed RESULT"),
    ("observed evidence", "data", "what was seen goes under 'data'"),
    ("observed data", "unknowns", "what was seen of an unknown goes under that unknown's 'data'"),
    ("tp fn fp tn", "counts", "write counts: {tp: ..., fn: ..., fp: ..., tn: ...}"),
    ("lr lr+ lr-", "lr_positive", "give both 'lr_positive' and 'lr_negative'"),
    ("probability probabilities prevalence", "prior", "the states' probabilities are the 'prior'"),
    ("probability prob", "p", "write 'p'"),
    ("decision choice choose options", "decide", "write 'decide'"),
    ("alternatives decisions options", "actions", "call them 'actions'"),
    ("hurwicz", "states", "weigh the best and worst of each action, which solve lists, by hand"),
    ("profit profits", "payoff", "call it 'payoff'"),
    ("counts values n", "exposure", POISSON_SUMS),
    (
        "criterion criteria",
        "states",
        "leave it out: with no 'prior', solve applies every criterion",
    ),
)


class _Keys(Names):
    def unknown(self, name: str) -> str:
        for words, beside, advice in _MEANT:
            if fold(name) in words.split() and beside in self.names:
                return f"there is no key '{name}'; {advice}"
        return super().unknown(name)


class Node:
    __slots__ = ("place",)
    kind = "a value"
    place: Place

    @property
    def location(self) -> Location:
        source, line, column = self.place
        excerpt = source.lines[line - 1] if line and line <= len(source.lines) else None
        return Location(source.name, line, column, excerpt)

    def error(self, message: str) -> BayesdecError:
        return BayesdecError(message, self.location)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Point at this node any error raised inside that has no place of its own."""
        try:
            yield
        except BayesdecError as error:
            raise (error if error.location else self.error(error.message)) from None

    def as_text(self, what: str) -> str:
        raise self.error(f"{what} must be a single value, not {self.kind}")

    def as_list(self, what: str) -> list["Node"]:
        raise self.error(f"{what} must be a list such as [a, b], not {self.kind}")

    def as_entries(self, what: str) -> list[tuple["Scalar", "Node"]]:
        raise self.error(f"{what} must be a mapping such as {{name: value}}, not {self.kind}")

    def get(self, key: str) -> "Node | None":
        """The value under a key, if this is a mapping that has it."""
        return None

    def says(self, word: str) -> bool:
        """Whether this is the keyword `word`."""
        return False

    def choice(self, noun: str, words: Iterable[str]) -> str:
        """Which of some keywords this is."""
        names = Names(noun, words)
        with self.blamed():
            return names[names.index(self.as_text(f"the {noun}"))]

    def fields(
        self, what: str, required: Iterable[str] = (), optional: Iterable[str] = ()
    ) -> dict[str, "Node"]:
        """A mapping's values under their proper keys. Any other key is an error."""
        required = tuple(required)
        keys = _Keys("key", (*required, *optional))
        if not isinstance(self, Mapping):
            known = listing(keys, most=20)
            raise self.error(f"{what} must be a mapping, not {self.kind}; its keys are {known}")
        found = {keys[index]: value for index, value in self.by_name(keys).items()}
        if missing := [f"'{key}'" for key in required if key not in found]:
            raise self.error(f"{what} needs {listing(missing)}")
        return found

    def one_of(self, what: str, fields: dict[str, "Node"], *keys: str) -> str:
        """Which of some rival keys is among this mapping's `fields`. There must be just one."""
        given = [key for key in keys if key in fields]
        if len(given) == 1:
            return given[0]
        choices = listing([f"'{key}'" for key in given or keys], "or", most=20)
        if given:
            raise fields[given[1]].error(f"{what} takes {choices}, not both")
        raise self.error(f"{what} needs {choices}")


class Scalar(Node):
    __slots__ = ("text",)

    def __init__(self, text: str, place: Place) -> None:
        self.text = text
        self.place = place

    @property
    def kind(self) -> str:  # type: ignore[override]
        return f"'{self.text[:40]}'"

    def as_text(self, what: str) -> str:
        return self.text

    def says(self, word: str) -> bool:
        return fold(self.text) == word


class Sequence(Node):
    __slots__ = ("items",)
    kind = "a list"

    def __init__(self, items: list[Node], place: Place) -> None:
        self.items = items
        self.place = place

    def as_list(self, what: str) -> list[Node]:
        if not self.items:
            raise self.error(f"{what} is empty")
        return self.items


class Mapping(Node):
    __slots__ = ("entries",)
    kind = "a mapping"

    def __init__(self, entries: list[tuple[Scalar, Node]], place: Place) -> None:
        self.entries = entries
        self.place = place

    @property
    def keys(self) -> list[str]:
        return [key.text for key, _ in self.entries]

    def as_entries(self, what: str) -> list[tuple[Scalar, Node]]:
        if not self.entries:
            raise self.error(f"{what} is empty")
        return self.entries

    def get(self, key: str) -> Node | None:
        index = Names("key", self.keys).find(key)
        return None if index is None else self.entries[index][1]

    def by_name(self, names: Names) -> dict[int, Node]:
        """Each value, under the position of its key among `names`."""
        found: dict[int, Node] = {}
        with Faults() as faults:
            for key, value in self.entries:
                if (index := names.lookup(key.text)) is None or index in found:
                    twice = f"'{key.text}' is given twice"
                    with faults.step():
                        raise key.error(names.unknown(key.text) if index is None else twice)
                else:
                    found[index] = value
        return found


class Matrix(Node):
    """Numbers in bulk, from an array or a file, with any names that came with them.

    `texts` holds the cells that are not plain numbers, and `lines` the line of each row.
    """

    __slots__ = ("column_names", "lines", "row_names", "texts", "values")
    kind = "an array"

    def __init__(self, values: Array, place: Place) -> None:
        self.values = values
        self.place = place
        self.row_names: list[Scalar] | None = None
        self.column_names: list[Scalar] | None = None
        self.texts: dict[tuple[int, int], Scalar] = {}
        self.lines: Array | None = None

    def as_list(self, what: str) -> list[Node]:
        return from_python(self.values.tolist(), self.place[0].name).as_list(what)


class Frame(Node):
    """A pandas, polars or Arrow table, or draws in an xarray Dataset or an ArviZ fit."""

    __slots__ = ("frame",)
    kind = "a data frame"

    def __init__(self, frame: Any, place: Place) -> None:
        self.frame = frame
        self.place = place


class Column(Node):
    """One column of draws or of their labels, as it came from Python."""

    __slots__ = ("values",)
    kind = "an array"

    def __init__(self, values: Any, place: Place) -> None:
        self.values = values
        self.place = place


def _as_draws(value: Any, place: Place) -> Node | None:
    """Fits and columns are kept whole, to be read as a file is."""
    if hasattr(type(value), "data_vars") or hasattr(type(value), "groups"):  # xarray or ArviZ
        return Frame(value, place)
    if isinstance(value, list | tuple | range):  # of numbers, as against files
        numbers = value and all(each is None or isinstance(each, Real) for each in value)
        return Column(value, place) if numbers else None
    if not hasattr(value, "__array__"):
        return None
    if not place[0].name.lower().rstrip("]").endswith("draws"):  # it is under a name
        return Column(value, place)
    values = np.asarray(value)
    return Matrix(values.astype(float), place) if values.dtype.kind in "biuf" else None


def require_distinct(names: list[Scalar]) -> None:
    seen = set()
    for name in names:
        if name.text in seen:
            raise name.error(f"'{name.text}' is given twice; remove or rename one")
        seen.add(name.text)


def from_python(value: Any, name: str) -> Node:
    """The tree for mappings, lists, arrays and numbers. Errors show a key's path for its line."""
    count = 0
    subtrees: dict[int, tuple[Node, Any]] = {}  # A mapping that a tree reuses is like an alias.

    def convert(value: Any, source: Source, depth: int) -> Node:
        in_tree = source.name[: len(_TREE)].lower() == _TREE
        if not (in_tree and isinstance(value, dict)):
            return convert_anew(value, source, depth, in_tree=in_tree)
        if id(value) not in subtrees:
            subtrees[id(value)] = convert_anew(value, source, depth, in_tree=True), value
        return subtrees[id(value)][0]

    def convert_anew(value: Any, source: Source, depth: int, *, in_tree: bool) -> Node:
        nonlocal count
        count += 1
        place = (source, None, None)
        where = Location(source.name)
        limits.refuse_nesting(depth, where, in_tree=in_tree)
        limits.refuse_above(limits.VALUES, count, "this holds {} values or more", where)
        # What lies under a mask is not data, though numpy gives it out as if it were.
        if isinstance(value, np.ndarray) and np.ma.is_masked(value):
            mend = "fill them, or leave them out with .compressed()"
            raise BayesdecError(f"this array has masked values; {mend}", where)
        if hasattr(type(value), "columns"):
            return Frame(value, place)
        if re.match(_DRAWS, source.name) and (held := _as_draws(value, place)):
            return held
        if hasattr(value, "to_numpy") and not hasattr(value, "items"):  # a column with no names
            value = np.asarray(value)
        if isinstance(value, np.ndarray):
            if value.dtype.kind in "biuf" and value.ndim in (1, 2):
                return Matrix(np.array(value, dtype=float), place)
            value = value.tolist()
        if hasattr(value, "items"):
            entries = [
                (Scalar(str(key), place), convert(item, Source(f"{source.name}[{key}]"), depth + 1))
                for key, item in value.items()
            ]
            require_distinct([key for key, _ in entries])  # the index of a Series may repeat
            return Mapping(entries, place)
        if isinstance(value, list | tuple | range):
            return Sequence([convert(item, source, depth + 1) for item in value], place)
        if value is None:
            raise BayesdecError("this value is empty; give one, or leave the key out", where)
        return Scalar(str(value), place)

    return convert(value, Source(name), 0)
