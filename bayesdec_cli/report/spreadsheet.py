"""A report's main table as CSV, at full precision."""

import csv
import io
from typing import Any

from bayesdec_cli.report.blocks import Sheet
from bayesdec_cli.report.text import spreadsheet_safe
from bayesdec_cli.solver.result import plain


def to_csv(sheet: Sheet) -> str:
    if sheet.columns:  # a whole map, which is too much to write a cell at a time
        import polars as pl

        return pl.DataFrame(
            dict(zip(sheet.header, sheet.columns, strict=True)), nan_to_null=True
        ).write_csv()
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(spreadsheet_safe, sheet.header))
    writer.writerows(map(_cell, row) for row in sheet.rows)
    return text.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return spreadsheet_safe(value)
    value = plain(value)
    return str(value).lower() if isinstance(value, bool) else value
