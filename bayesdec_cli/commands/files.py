"""Files that appear only when they are complete."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from bayesdec_cli.errors import BayesdecError, Location


@contextmanager
def replacing(name: str) -> Iterator[BinaryIO]:
    """A stream that takes the place of the file if all goes well, and otherwise leaves no trace."""
    path = Path(name)
    try:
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
