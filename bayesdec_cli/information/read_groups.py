"""`--of`: names, alone or in groups that are learnt together."""

import re
from collections.abc import Iterable

from bayesdec_cli.core import limits
from bayesdec_cli.core.errors import BayesdecError, Location
from bayesdec_cli.core.names import Names, listing, suggestion
from bayesdec_cli.quantity.read_names import dotted

_SEPARATOR = re.compile(r",(?![^\[]*\])")  # The comma in m[1,2] is part of a name.


def read_groups(of: Iterable[str | list[str]], names: Names, location: Location) -> list[list[str]]:
    """Each of `of` is a list of names, or is typed as for `--of`."""
    shown = [names.descriptions.get(name, name) for name in names]
    spellings = [Names(names.noun, map(dotted, each)) for each in (names, shown)]

    def find(typed: str) -> str | None:
        found = (each.find(dotted(typed.strip().strip("`"))) for each in spellings)
        return next(
            (names[index] for index in (names.find(typed), *found) if index is not None), None
        )

    def elements(typed: str) -> list[str]:
        """The name of a vector or of a Dirichlet stands for all its parts."""
        parts = [name for name in names if dotted(name).startswith(f"{typed.strip()}.")]
        return parts if parts and not find(typed) else [typed]

    def group(given: str | list[str]) -> list[str]:
        if isinstance(given, str):
            given = [given] if find(given) else _SEPARATOR.split(given)
        given = [element for typed in given for element in elements(typed)]
        limits.refuse_above(limits.GROUP, len(given), "--of has a group of {} names", location)
        members: list[str] = []
        for typed in given or [""]:
            if (name := find(typed)) is None:
                fault = f"there is no {names.noun} '{typed.strip()}'"
                fault = fault if typed.strip() else "a name is missing"
                raise BayesdecError(f"--of: {fault}{suggestion(typed, shown)}", location)
            if name in members:
                raise BayesdecError(f"--of has {typed.strip()} twice in one group", location)
            members.append(name)
        return members

    groups: dict[frozenset[str], list[str]] = {}
    for members in map(group, of):
        if groups.setdefault(frozenset(members), members) is not members:
            raise BayesdecError(f"--of asks for {listing(members)} twice", location)
    return list(groups.values())
