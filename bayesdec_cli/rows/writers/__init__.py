"""The rows that `decide` writes: each as it came, with the decision added."""

from typing import BinaryIO

from bayesdec_cli.files.encodings import require_utf8
from bayesdec_cli.files.tables import DataTable
from bayesdec_cli.files.tables.delimited import DelimitedTable
from bayesdec_cli.files.tables.json_lines import JsonLinesTable
from bayesdec_cli.rows.added import AddedColumns
from bayesdec_cli.rows.writers.text import Converted, PassedDelimited, PassedJsonLines
from bayesdec_cli.rows.writers.writer import RowWriter


def writer_for(table: DataTable, form: str | None, added: AddedColumns, out: BinaryIO) -> RowWriter:
    """Without a `form`, the rows keep their own. A semicolon file counts as CSV."""
    if isinstance(table, DelimitedTable) and form in (
        None,
        "tsv" if table.delimiter == "\t" else "csv",
    ):
        return PassedDelimited(table, added, out)
    if isinstance(table, JsonLinesTable) and form in (None, "jsonl"):
        return PassedJsonLines(table, added, out)
    if isinstance(table, DelimitedTable):
        require_utf8(table.header, table.name, table.header_line or 1)
    if form in (None, "parquet"):
        from bayesdec_cli.rows.writers.parquet import ToParquet

        return ToParquet(table, added, out)
    return Converted(table, added, out, str(form))
