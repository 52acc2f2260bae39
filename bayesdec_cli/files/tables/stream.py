"""Bytes, as they arrive."""

import os
import select
from collections.abc import Iterator
from typing import BinaryIO

from bayesdec_cli.core.errors import BayesdecError, Location
from bayesdec_cli.files.encodings import NAME_THE_ENCODING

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


def ending_a_line(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """The same chunks, and a line ending if the last line has none."""
    last = b"\n"
    for chunk in chunks:
        yield chunk
        last = chunk[-1:] or last
    if last != b"\n":
        yield b"\n"
