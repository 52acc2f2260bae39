"""The one exception that bad input raises, and the place that it points to."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple


class Location(NamedTuple):
    """A place in a file. Lines and columns count from 1."""

    file: str
    line: int | None = None
    column: int | None = None
    excerpt: str | None = None

    def __str__(self) -> str:
        return ":".join(str(part) for part in self[:3] if part is not None)


class BayesdecError(Exception):
    """Something that the user can mend: what is wrong, and where."""

    def __init__(self, message: str, location: Location | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.location = location

    def __str__(self) -> str:
        return f"{self.location}: {self.message}" if self.location else self.message

    @property
    def errors(self) -> Sequence["BayesdecError"]:
        """Every fault that was found, one by one."""
        return [self]


class SeveralErrors(BayesdecError):  # noqa: N818
    """All the faults that one reading found."""

    def __init__(self, errors: Sequence[BayesdecError]) -> None:
        super().__init__(errors[0].message, errors[0].location)
        self._errors = errors

    def __str__(self) -> str:
        return "\n".join(map(str, self._errors))

    @property
    def errors(self) -> Sequence[BayesdecError]:
        return self._errors


class Faults:
    """Gathers the errors of independent steps, and raises them together on leaving `with`."""

    MOST = 20

    def __init__(self) -> None:
        self._found: dict[str, BayesdecError] = {}

    def __enter__(self) -> "Faults":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, BayesdecError):
            self.add(error)
        elif error is not None:
            return
        if self._found:
            raise SeveralErrors(list(self._found.values())[: self.MOST]) from None

    def add(self, error: BayesdecError) -> None:
        self._found.update((str(each), each) for each in error.errors)

    @contextmanager
    def step(self) -> Iterator[None]:
        """Run a step whose failure need not stop the next."""
        try:
            yield
        except BayesdecError as error:
            if len(self._found) >= self.MOST:
                raise
            self.add(error)
