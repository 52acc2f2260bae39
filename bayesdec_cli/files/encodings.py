"""The encoding of a table's text. The readers work on UTF-8, or on bytes that are left alone."""

import codecs
from collections.abc import Iterator
from typing import NamedTuple

from bayesdec_cli.core.errors import BayesdecError, Location

NAME_THE_ENCODING = (
    "name its encoding, such as cp1252, with --encoding (for a problem's own tables, with the key "
    "'encoding')"
)
NOT_UTF8 = f"this row is not UTF-8 text; {NAME_THE_ENCODING}"
UNREADABLE = "\N{REPLACEMENT CHARACTER}"  # stands for a byte that is not UTF-8

_BYTE_ORDER_MARKS = {
    "\ufeff".encode(name): name
    for name in ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
}


class Encoding(NamedTuple):
    """Without a `name`, the bytes are taken as they are."""

    name: str | None = None
    mark: bytes = b""

    @classmethod
    def of(cls, head: bytes, named: str | None) -> "Encoding":
        """A byte order mark is the file's own word, so it comes before the name."""
        marked = (cls(name, m) for m, name in _BYTE_ORDER_MARKS.items() if head.startswith(m))
        return next(marked, cls(named and codecs.lookup(named).name))

    @property
    def needs_recoding(self) -> bool:
        return self.name not in (None, "ascii", "utf-8", "utf-8-sig")

    def to_utf8(self, chunks: Iterator[bytes], file: str) -> Iterator[bytes]:
        line = 1
        try:
            for text in codecs.iterdecode(chunks, str(self.name)):
                yield text.encode()
                line += text.count("\n")
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                line += error.object.count(b"\n", 0, error.start)
            message = f"this row is not {self.name} text; {NAME_THE_ENCODING}"
            raise BayesdecError(message, Location(file, line)) from None


def check_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise BayesdecError(
            f"there is no encoding '{name}'; use a name such as cp1252, cp1251, shift_jis or gbk"
        ) from None
    return name


def require_utf8(data: bytes, file: str, first_line: int, message: str = NOT_UTF8) -> None:
    try:
        if not data.isascii():  # which is quicker to tell, and needs no copy
            data.decode()
    except UnicodeDecodeError as error:
        line = first_line + data.count(b"\n", 0, error.start)
        raise BayesdecError(message, Location(file, line)) from None
