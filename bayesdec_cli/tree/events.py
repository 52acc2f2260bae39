"""Events from cause to effect, and Bayes' rule among them by variable elimination."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from bayesdec_cli.core import limits
from bayesdec_cli.core.arrays import Array, Number, is_exact, normalised
from bayesdec_cli.core.errors import Location
from bayesdec_cli.core.names import Names

# What has been seen on a path: the position of each event, and that of its result.
Evidence: TypeAlias = tuple[tuple[int, int], ...]

# Neighbouring paths differ only in their latest results, so this many are worked out together.
_PATHS_AT_ONCE = 256


class Event(NamedTuple):
    """`table` is p(result | given), with an axis for each event in `given` and then its own."""

    name: str
    results: Names
    given: tuple[int, ...]
    table: Array


class _Factor(NamedTuple):
    events: tuple[int, ...]  # one for each axis
    table: Array


class Events:
    """A Bayesian network. Each event comes after those that it is given."""

    def __init__(self, events: Iterable[Event] = (), location: Location | None = None) -> None:
        self._location = location
        self._events = tuple(events)
        self._counts = [len(event.results) for event in self._events]
        self.names = Names("event", (event.name for event in self._events))
        self._tables: dict[tuple[Evidence, tuple[int, ...]], Array] = {}
        self._idle: dict[tuple[frozenset[int], tuple[int, ...]], set[int]] = {}

    def __len__(self) -> int:
        return len(self._events)

    def __iter__(self) -> Iterator[Event]:
        return iter(self._events)

    def __getitem__(self, index: int) -> Event:
        return self._events[index]

    def posterior(self, event: int, evidence: Evidence = ()) -> list[Number]:
        """p(result | evidence) for each result; all zeros if the evidence is impossible."""
        known = dict(evidence)
        if event in known:
            sure = self[event].table.flat[0] * 0 + 1
            return [sure * (result == known[event]) for result in range(self._counts[event])]
        seen, results = tuple(known), tuple(known.values())
        cut, paths = len(seen), 1
        while cut and (paths := paths * self._counts[seen[cut - 1]]) <= _PATHS_AT_ONCE:
            cut -= 1
        key = evidence[:cut], (*seen[cut:], event)
        if (table := self._tables.get(key)) is None:
            table = self._tables[key] = normalised(self.joint(*key))
        return list(table[results[cut:]].tolist())

    def relevant(self, ahead: frozenset[int], evidence: Evidence) -> Evidence:
        """The part of the evidence that can still tell something about the events `ahead`."""
        key = ahead, tuple(dict(evidence))
        if (idle := self._idle.get(key)) is None:
            idle = self._idle[key] = set(key[1]) - self._connected(*key)
        return tuple(each for each in evidence if each[0] not in idle) if idle else evidence

    def _connected(self, ahead: frozenset[int], seen: tuple[int, ...]) -> set[int]:
        """What can be reached from `ahead` in the moral graph, without passing what was seen."""
        neighbours: dict[int, set[int]] = {}
        for event in self.with_causes([*ahead, *seen]):
            family = (*self[event].given, event)
            for member in family:
                neighbours.setdefault(member, set()).update(family)
        reached, pending = set(ahead), set(ahead).difference(seen)
        while pending:
            new = neighbours[pending.pop()] - reached
            reached |= new
            pending |= new.difference(seen)
        return reached

    def with_causes(self, events: Iterable[int]) -> list[int]:
        found = set(events)
        for event in reversed(range(max(found, default=-1) + 1)):
            if event in found:
                found.update(self[event].given)
        return sorted(found)

    def joint(self, evidence: Evidence, kept: tuple[int, ...]) -> Array:
        """In proportion to p(kept, evidence), with an axis for each event that is kept."""
        known = dict(evidence)
        needed = self.with_causes([*kept, *known])  # Any other event sums to 1.
        factors = []
        for event in needed:
            family = (*self[event].given, event)
            table = self[event].table[(*(known.get(each, slice(None)) for each in family), ...)]
            factors.append(_Factor(tuple(each for each in family if each not in known), table))
        for event in self._elimination_order(factors, set(needed).difference(kept, known)):
            involved = [factor for factor in factors if event in factor.events]
            factors = [factor for factor in factors if event not in factor.events]
            others = tuple({each for factor in involved for each in factor.events} - {event})
            total = self._product(involved, (event, *others)).sum(axis=0, keepdims=True)
            factors.append(_Factor(others, total[0, ...]))
        return self._product(factors, kept)

    def _elimination_order(self, factors: Sequence[_Factor], hidden: set[int]) -> list[int]:
        """Greedily, the event whose table would be smallest."""
        linked: dict[int, set[int]] = {event: set() for event in hidden}
        for factor in factors:
            for event in hidden.intersection(factor.events):
                linked[event].update(factor.events)
        cells = {event: self._cells(linked[event]) for event in sorted(hidden)}
        order = []
        while cells:
            order.append(event := min(cells, key=cells.__getitem__))
            del cells[event]
            for other in linked[event] & cells.keys():
                linked[other] = (linked[other] | linked[event]) - {event}
                cells[other] = self._cells(linked[other])
        return order

    def _cells(self, events: Iterable[int]) -> int:
        return math.prod(self._counts[event] for event in events)

    def _product(self, factors: Sequence[_Factor], axes: tuple[int, ...]) -> Array:
        exact = is_exact(factors[0].table)
        what = "these events are so entwined that Bayes' rule needs a table of {} cells"
        most = limits.EXACT_CELLS if exact else limits.EVENT_CELLS
        limits.refuse_above(most, self._cells(axes), what, self._location)
        product = np.ones([1] * len(axes), dtype=factors[0].table.dtype)
        for events, table in factors:
            order = [events.index(axis) for axis in axes if axis in events]
            shape = [self._counts[axis] if axis in events else 1 for axis in axes]
            product = product * table.transpose(order).reshape(shape)
            if not exact:  # A long run of results would otherwise underflow.
                product /= product.max() or 1
        return product
