"""How long work says where it has got to, without knowing who listens."""

from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import TypeAlias, TypeVar

T = TypeVar("T")
Listener: TypeAlias = Callable[[str, float, float | None], None]

listener: ContextVar[Listener] = ContextVar("listener", default=lambda what, done, total: None)


def tracked(items: Iterable[T], what: str, total: int) -> Iterator[T]:
    for done, item in enumerate(items, 1):
        yield item
        listener.get()(what, done, total)
