"""The one reader of data tables: CSV, TSV, JSON Lines and Parquet, a batch of rows at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from bayesdec_cli.core.errors import BayesdecError, Location
from bayesdec_cli.files.encodings import Encoding
from bayesdec_cli.files.tables.base import Batch, DataTable
from bayesdec_cli.files.tables.delimited import DelimitedTable
from bayesdec_cli.files.tables.json_lines import JsonLinesTable
from bayesdec_cli.files.tables.stream import chunks_of, without_nuls

__all__ = ["Batch", "DataTable", "open_table", "read_table"]

BATCH_BYTES = 5 << 19
_SPREADSHEET_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252")
_SAMPLE_BYTES = 1 << 22


@contextmanager
def open_table(
    path: Path,
    wanted: Sequence[str] = (),
    *,
    header: bool = True,
    comments: bool = False,
    encoding: str | None = None,
    size: int = 2 * BATCH_BYTES,
) -> Iterator[DataTable]:
    """As `read_table`, for a file that a problem names. It may be Windows-1252 and not say so."""
    import chardet

    try:
        file = path.open("rb")
    except OSError as error:
        raise BayesdecError(f"cannot read {path}: {error.strerror}") from None
    with file:
        stream = file if file.seekable() else BytesIO(file.read())
        encoding = encoding or chardet.detect(
            stream.read(_SAMPLE_BYTES),
            include_encodings=_SPREADSHEET_ENCODINGS,
            max_bytes=_SAMPLE_BYTES,
        ).get("encoding")
        stream.seek(0)
        yield read_table(
            stream,
            str(path),
            wanted,
            header=header,
            comments=comments,
            encoding=encoding,
            size=size,
        )


def read_table(
    stream: BinaryIO,
    name: str,
    wanted: Sequence[str] = (),
    *,
    header: bool = True,
    comments: bool = False,
    encoding: str | None = None,
    size: int = BATCH_BYTES,
) -> DataTable:
    """A table in whichever format its first bytes show.

    `wanted` names help to tell a header from a title. Without `header`, the first row below any
    title is data. With `comments`, lines that start with # are passed over. Without an
    `encoding` or a byte order mark, only the cells that are read need be UTF-8.
    """
    chunks = chunks_of(stream, size)
    head = b""
    while len(head.strip()) < 4 and (chunk := next(chunks, b"")):
        head += chunk
    if head.startswith(b"PAR1"):
        from bayesdec_cli.files.tables.parquet import ParquetTable

        whole = stream if stream.seekable() else BytesIO(b"".join([head, *chunks]))
        return ParquetTable(whole, name)
    if head.startswith((b"\x1f\x8b", b"PK\3\4")):
        raise BayesdecError(
            "this file is compressed, or a workbook; unpack it, or save it as CSV", Location(name)
        )
    found = Encoding.of(head, encoding)
    chunks = chain([head.removeprefix(found.mark)], chunks)
    text = without_nuls(found.to_utf8(chunks, name) if found.needs_recoding else chunks, name)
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
    return DelimitedTable(
        chain([head], text), name, wanted, found, header=header, comments=comments
    )
