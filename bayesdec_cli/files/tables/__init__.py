"""The one reader of data tables: CSV, TSV, JSON Lines, Parquet and workbooks, in batches."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from bayesdec_cli.core.errors import BayesdecError, Location
from bayesdec_cli.files.encodings import Encoding
from bayesdec_cli.files.tables.base import Batch, DataTable
from bayesdec_cli.files.tables.delimited import DelimitedTable, SheetTable
from bayesdec_cli.files.tables.json_lines import JsonLinesTable
from bayesdec_cli.files.tables.stream import chunks_of, with_last_line, without_nuls

__all__ = ["Batch", "DataTable", "open_table", "read_table", "split_sheet"]

BATCH_BYTES = 5 << 19
_SAMPLE_BYTES = 1 << 22
_WORKBOOK_STARTS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")  # a zip archive, and the older .xls


def split_sheet(name: str) -> tuple[str, str | None]:
    """The file and the sheet in a name such as book.xlsx#Loss."""
    found = re.fullmatch(r"(?i)(.+\.(?:xls[xmb]?|ods))#([^/\\]*)", name)
    return (found[1], found[2]) if found else (name, None)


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
    source = Path(split_sheet(str(path))[0])
    try:
        file = source.open("rb")
    except OSError as error:
        raise BayesdecError(f"cannot read {source}: {error.strerror}") from None
    with file:
        stream = file if file.seekable() else BytesIO(file.read())
        encoding = encoding or _spreadsheet_encoding(stream)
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


def _spreadsheet_encoding(stream: BinaryIO) -> str | None:
    """UTF-8 if it is valid, or else Windows-1252. UTF-16 has a byte order mark to say so."""
    from charset_normalizer import from_bytes

    match = from_bytes(
        stream.read(_SAMPLE_BYTES) + stream.readline(),  # so that no character is cut in two
        cp_isolation=["utf_8", "cp1252"],
        # A table is not prose, so validity alone must decide, and not how the text looks.
        steps=1,
        chunk_size=1,
        threshold=float("inf"),
        preemptive_behaviour=False,
    ).best()
    return match.encoding if match else None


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
    `encoding` or a byte order mark, only the cells that are read need be UTF-8. A workbook's
    `name` says which sheet to read.
    """
    chunks = chunks_of(stream, size)
    head = b""
    while len(head.strip()) < 4 and (chunk := next(chunks, b"")):
        head += chunk
    if head.startswith(b"PAR1"):
        from bayesdec_cli.files.tables.parquet import ParquetTable

        whole = stream if stream.seekable() else BytesIO(b"".join([head, *chunks]))
        return ParquetTable(whole, name)
    if head.startswith(_WORKBOOK_STARTS):
        from bayesdec_cli.files.tables.workbooks import sheet_as_csv

        rows, first_column = sheet_as_csv(b"".join([head, *chunks]), name, split_sheet(name)[1])
        lines = chunks_of(BytesIO(rows), size)
        table = SheetTable(lines, name, wanted, Encoding("utf-8"), header=header, comments=comments)
        table.first_column = first_column
        return table
    if head.startswith(b"\x1f\x8b"):
        raise BayesdecError("this file is compressed; unpack it", Location(name))
    found = Encoding.of(head, encoding)
    chunks = chain([head.removeprefix(found.mark)], chunks)
    text = without_nuls(found.to_utf8(chunks, name) if found.needs_recoding else chunks, name)
    text = with_last_line(text) if stream.seekable() else text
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
