"""Names are text. This is how a reference finds one, and what is said when it does not."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import SupportsIndex

from bayesdec_cli.core.errors import BayesdecError, Location


def fold(name: str) -> str:
    """The form in which names are equal but for case and outer spaces."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def listing(names: Iterable[str], joint: str = "and", most: int = 8) -> str:
    """`a, b and c`, cut short where there are many."""
    items = list(names)
    if len(items) > most:
        items[most - 1 :] = [f"{len(items) - most + 1:,} more"]
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {joint} {items[-1]}"


def counted(count: int, noun: str) -> str:
    """`1 state`, `2 states`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest name, and what there is."""
    from difflib import get_close_matches

    by_fold = {fold(each): each for each in known}
    if not by_fold:
        return ""
    choices = listing(by_fold.values(), "or", most=14)
    near = get_close_matches(fold(name)[:100], list(by_fold)[:5000], n=1)
    if near and len(by_fold) > 1:
        return f"; did you mean {by_fold[near[0]]}? (Use {choices}.)"
    return f"; use {choices}"


def unique_names(columns: Sequence[str]) -> list[str]:
    """Names for formats that allow no unnamed or repeated column: `column_1`, `id`, `id_2`."""
    taken = set(columns)
    names: dict[str, None] = {}
    for position, column in enumerate(columns, 1):
        name = column
        while not name or name in names or (name != column and name in taken):
            name = f"{name or 'column'}_{position}"
        names[name] = None
    return list(names)


class Names:
    """The names of one kind of thing, in order, some with descriptions."""

    def __init__(
        self, noun: str, names: Iterable[str], descriptions: Mapping[str, str] | None = None
    ) -> None:
        self.noun = noun
        self.names = tuple(names)
        self.descriptions = dict(descriptions or {})

    @classmethod
    def numbered(cls, noun: str, count: int) -> "Names":
        """s1, s2, ... for states; a1, ... for actions; x1, ... for what is observed."""
        letter = {"state": "s", "action": "a"}.get(noun, "x")
        return cls(noun, (f"{letter}{number}" for number in range(1, count + 1)))

    def __len__(self) -> int:
        return len(self.names)

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __getitem__(self, index: SupportsIndex) -> str:
        return self.names[index]

    def __repr__(self) -> str:
        return f"Names({self.noun!r}, {self.names!r})"

    @cached_property
    def _exact(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    @cached_property
    def _loose(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for index, name in enumerate(self.names):
            found.setdefault(fold(name), []).append(index)
        return found

    def find(self, name: str) -> int | None:
        """The position of a name: exact or, failing that, the only one like it."""
        if name in self._exact:
            return self._exact[name]
        alike = self._loose.get(fold(name), [])
        return alike[0] if len(alike) == 1 else None

    def lookup(self, name: str) -> int | None:
        """As `find`, but a description serves as well as its name."""
        if (index := self.find(name)) is not None:
            return index
        described = [key for key, text in self.descriptions.items() if fold(text) == fold(name)]
        return self._exact[described[0]] if len(described) == 1 else None

    def index(self, name: str, location: Location | None = None) -> int:
        """As `lookup`, but an unknown name is an error."""
        if (index := self.lookup(name)) is None:
            raise BayesdecError(self.unknown(name), location)
        return index

    def unknown(self, name: str) -> str:
        """What to say of a name that is not here."""
        return f"there is no {self.noun} '{name}'{suggestion(name, self.names)}"

    def are(self, names: Iterable[str]) -> bool:
        """Whether `names` are just these names, in any order."""
        found = [self.find(name) for name in names]
        return None not in found and len(found) == len(set(found)) == len(self)

    def label(self, index: SupportsIndex) -> str:
        """A name with its description: `a1 (vaccinate)`."""
        name = self.names[index]
        return f"{name} ({self.descriptions[name]})" if name in self.descriptions else name
