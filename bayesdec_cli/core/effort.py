"""How hard a simulation works. Sensitivity solves hundreds of problems, and asks less of each."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import Enum, auto


class Effort(Enum):
    """Whichever is used, the standard errors say how good the figures are."""

    SURVEY = auto()  # one small, wide sample, which is enough to show a clear lead
    ROUGH = auto()  # rare events are sought out, but points are added only until figures are steady
    FULL = auto()


effort = ContextVar("effort", default=Effort.FULL)


@contextmanager
def working_at(level: Effort) -> Iterator[None]:
    token = effort.set(level)
    try:
        yield
    finally:
        effort.reset(token)
