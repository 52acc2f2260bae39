"""Input as it arrives: in chunks, and a step ahead of the work on it."""

import os
import select
from collections.abc import Iterator
from itertools import chain, pairwise
from queue import Queue
from threading import Event, Thread
from typing import BinaryIO, TypeVar

from bayesdec_cli.core.errors import BayesdecError, Location
from bayesdec_cli.files.encodings import NAME_THE_ENCODING

T = TypeVar("T")

# A pipe that stays quiet for this long has said all that it has to say for now.
_PAUSE_SECONDS = 0.005


def chunks_of(stream: BinaryIO, size: int) -> Iterator[bytes]:
    """Chunks of up to `size` bytes. From a pipe, what has come is given without waiting."""
    if stream.seekable():
        # Ending on a line saves carrying a part of one over, which would copy the next chunk.
        while chunk := stream.read(size):
            yield chunk + stream.readline(1 << 16)
        return
    pipe = stream.fileno()
    parts: list[bytes] = []
    held = 0
    while part := os.read(pipe, size - held):
        parts.append(part)
        held += len(part)
        more = os.name == "posix" and select.select([pipe], [], [], _PAUSE_SECONDS)[0]
        if held == size or not more:
            yield b"".join(parts)
            parts, held = [], 0
    if parts:
        yield b"".join(parts)


def without_nuls(chunks: Iterator[bytes], name: str) -> Iterator[bytes]:
    for chunk in chunks:
        if b"\0" in chunk:
            message = f"this is not UTF-8 text; save it as CSV UTF-8, or {NAME_THE_ENCODING}"
            raise BayesdecError(message, Location(name))
        yield chunk


def with_last_line(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """A file's last line is ended at once, so that it is in one batch with the rows above it.

    Its numbers may settle how theirs are read. This looks ahead, so it would stall on a pipe.
    """
    for chunk, following in pairwise(chain(chunks, [None])):
        assert chunk is not None
        yield chunk + b"\n" * (following is None and not chunk.endswith((b"\n", b"\r")))


def ending_a_line(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """The same chunks, and a line ending if the last line has none."""
    last = b"\n"
    for chunk in chunks:
        yield chunk
        last = chunk[-1:] or last
    if last != b"\n":
        yield b"\n"


def ahead(items: Iterator[T]) -> Iterator[T]:
    """The same items, and then the same exception if there is one, made in another thread."""
    queue: Queue[list[T] | BaseException] = Queue(maxsize=1)
    abandoned = Event()

    def produce() -> None:
        try:
            for item in items:
                queue.put([item])
                if abandoned.is_set():
                    return
            queue.put([])
        except BaseException as error:
            queue.put(error)

    # A daemon, since it may be waiting on a pipe when the program has reason to end.
    thread = Thread(target=produce, daemon=True)
    thread.start()
    try:
        while found := queue.get():
            if isinstance(found, BaseException):
                raise found
            yield found[0]
    finally:
        abandoned.set()
        if not queue.empty():
            queue.get()
        # Python must not shut down under a thread that is inside polars.
        thread.join(timeout=1)
