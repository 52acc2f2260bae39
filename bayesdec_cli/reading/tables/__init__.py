"""The one reader of data tables: CSV, TSV, JSON Lines and Parquet, a block of rows at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from bayesdec_cli.errors import BayesdecError, Location
from bayesdec_cli.reading.tables.base import Block, DataTable
from bayesdec_cli.reading.tables.delimited import DelimitedTable
from bayesdec_cli.reading.tables.frames import FrameTable
from bayesdec_cli.reading.tables.json_lines import JsonLinesTable
from bayesdec_cli.reading.tables.stream import chunks_of, utf8

__all__ = ["Block", "DataTable", "open_table", "read_table"]

BLOCK_BYTES = 5 << 19


@contextmanager
def open_table(
    path: Path,
    wanted: Sequence[str] = (),
    *,
    header: bool = True,
    comments: bool = False,
    size: int = 2 * BLOCK_BYTES,
) -> Iterator[DataTable]:
    """As `read_table`, for a file."""
    try:
        stream = path.open("rb")
    except OSError as error:
        raise BayesdecError(f"cannot read {path}: {error.strerror}") from None
    with stream:
        yield read_table(stream, str(path), wanted, header=header, comments=comments, size=size)


def read_table(
    stream: BinaryIO,
    name: str,
    wanted: Sequence[str] = (),
    *,
    header: bool = True,
    comments: bool = False,
    size: int = BLOCK_BYTES,
) -> DataTable:
    """A table in whichever format its first bytes show.

    `wanted` names help to tell a header from a title. Without `header`, the first row below any
    title is data. With `comments`, lines that start with # are passed over.
    """
    chunks = chunks_of(stream, size)
    head = b""
    while len(head.strip()) < 4 and (chunk := next(chunks, b"")):
        head += chunk
    if head.startswith(b"PAR1"):
        source = Path(name) if stream.seekable() and Path(name).is_file() else None
        return FrameTable.from_parquet(source or b"".join([head, *chunks]), name)
    if head.startswith((b"\x1f\x8b", b"PK\3\4")):
        raise BayesdecError(
            "this file is compressed, or a workbook; unpack it, or save it as CSV", Location(name)
        )
    text = utf8(chain([head], chunks), name)
    head = b""
    while not head.strip():
        if (more := next(text, None)) is None:
            raise BayesdecError("the table is empty", Location(name))
        head += more
    if head.lstrip().startswith(b"{"):
        return JsonLinesTable(chain([head], text), name)
    if head.lstrip().startswith(b"[") and head.lstrip()[1:].lstrip().startswith(b"{"):
        message = "this is a JSON array; give one object to a line, as jq -c '.[]' does"
        raise BayesdecError(message, Location(name, 1))
    return DelimitedTable(chain([head], text), name, wanted, header=header, comments=comments)
