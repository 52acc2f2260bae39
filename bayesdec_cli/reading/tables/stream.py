"""Bytes in, as they arrive; UTF-8 out."""

import codecs
import os
import select
from collections.abc import Iterator
from typing import BinaryIO

from bayesdec_cli.errors import BayesdecError, Location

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


def utf8(chunks: Iterator[bytes], name: str) -> Iterator[bytes]:
    """The same text in UTF-8. ASCII says nothing of the encoding, so it passes straight through."""
    not_text = "this is not text in UTF-8, UTF-16 or Windows-1252; save it as CSV UTF-8"
    decoder = None
    for chunk in chunks:
        if decoder is None and not chunk.isascii():
            import chardet

            while not chunk[-1:].isascii() and (more := next(chunks, b"")):  # a character cut short
                chunk += more
            encodings = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
            found = chardet.detect(chunk, include_encodings=encodings, max_bytes=len(chunk))
            decoder = codecs.getincrementaldecoder(found["encoding"] or "utf-8")()
        try:
            text = decoder.decode(chunk).encode() if decoder else chunk
        except UnicodeError:
            raise BayesdecError(not_text, Location(name)) from None
        if b"\0" in text:
            raise BayesdecError(not_text, Location(name))
        yield text
