"""Files that appear only when they are complete."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from bayesdec_cli.core.errors import BayesdecError, Location

STDIN, STDOUT, STDERR = range(3)


def same_file(one: str | Path | int, other: str | Path | int) -> bool:
    """Whether two names or descriptors are of one regular file."""
    with suppress(OSError):
        return os.path.isfile(one) and os.path.samefile(one, other)
    return False


def _descriptor_of(path: Path) -> int | None:
    """For a name such as /dev/stdout, the stream that the shell opened, perhaps to append."""
    if path.name.isdecimal() and path.parent.resolve() == Path("/dev/fd").resolve():
        return int(path.name)
    return next((each for each in (STDOUT, STDERR) if same_file(path, each)), None)


@contextmanager
def replacing(name: str) -> Iterator[BinaryIO]:
    """A stream that takes the place of the file if all goes well, and otherwise leaves no trace."""
    path = Path(name)
    try:
        if (descriptor := _descriptor_of(path)) is not None:
            with open(descriptor, "wb", closefd=False) as stream:
                yield stream
            return
        if path.exists() and not path.is_file():  # such as /dev/null, which must not be replaced
            with path.open("wb") as stream:
                yield stream
            return
        path = path.resolve()
        partial = path.with_name(f".{path.name[:100]}.{os.getpid()}.part")
        try:
            with partial.open("xb") as stream:
                if path.exists():
                    shutil.copymode(path, partial)
                yield stream
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise BayesdecError(
            f"cannot write this: {error.strerror or error}", Location(name)
        ) from None
