"""What every writer of rows does."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

import polars as pl

from bayesdec_cli.core.errors import BayesdecError, Location
from bayesdec_cli.files.tables import DataTable
from bayesdec_cli.rows.added import AddedColumns
from bayesdec_cli.rows.decisions import Decided


class RowWriter(ABC):
    def __init__(self, table: DataTable, added: AddedColumns, out: BinaryIO) -> None:
        if clash := added.clash(table.columns):
            raise (
                table.error(clash)
                if table.format == "csv"
                else BayesdecError(clash, Location(table.name))
            )
        self.table, self.added, self.out = table, added, out
        self.errors = 0

    @abstractmethod
    def frame(self, decided: Decided) -> pl.DataFrame:
        """A batch, ready to be written."""

    @abstractmethod
    def write(self, batches: Iterable[Decided]) -> None: ...

    def frames(self, batches: Iterable[Decided]) -> Iterator[pl.DataFrame]:
        """Unless errors are kept, the rows before the first bad one, and then its error."""
        for decided in batches:
            frame, faults = self.frame(decided), decided.decisions.faults
            self.errors += len(faults)
            if self.added.errors or not faults:
                yield frame
            else:
                yield frame.head(min(faults))
                decided.require_no_faults()

    @contextmanager
    def sending(self) -> Iterator[BinaryIO]:
        """The output, for polars, which gives the number of an error only in its text."""
        try:
            yield self.out
        except OSError as error:
            if number := re.search(r"\(os error (\d+)\)", str(error)):
                raise OSError(int(number[1]), os.strerror(int(number[1]))) from None
            raise

    def send(self, data: bytes) -> None:
        # polars writes to the file beneath the buffer, so nothing may be left in it.
        self.out.write(data)
        self.out.flush()


def quoted(text: str, delimiter: str) -> str:
    if any(mark in text for mark in (delimiter, '"', "\n", "\r")):
        return '"' + text.replace('"', '""') + '"'
    return text
