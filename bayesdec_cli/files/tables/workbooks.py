"""A sheet of a workbook as CSV, a line for each row, so that it is read as any other table is."""

import zlib
from functools import lru_cache
from xml.etree import ElementTree
from zipfile import BadZipFile

import fastexcel
import polars as pl

from bayesdec_cli.core.errors import BayesdecError, Location
from bayesdec_cli.core.names import Names, listing
from bayesdec_cli.files.tables.xlsx import SheetXml

# What a spreadsheet shows, by the name that fastexcel gives to each error.
_ERRORS = {"Div0": "#DIV/0!", "NA": "#N/A", "Name": "#NAME?", "Ref": "#REF!", "Num": "#NUM!"}
_OTHER_ERROR = "#VALUE!"


@lru_cache(maxsize=1)  # Draws are opened once for their names, and again for their values.
def sheet_as_csv(workbook: bytes, name: str, sheet: str | None) -> tuple[bytes, int]:
    """The text, and how many empty columns were left off its left side."""
    where = Location(name)
    try:
        reader = fastexcel.read_excel(workbook)
        index = _position(reader.sheet_names, sheet, where)
        xml = SheetXml(workbook, reader.sheet_names[index], name)
        xml.refuse_if_too_large()
        xml.require_saved_values()
        columns, first_column = _cells(reader, index, where)
    except (fastexcel.FastExcelError, BadZipFile, zlib.error, ElementTree.ParseError, KeyError):
        raise BayesdecError(
            "this is not a workbook that can be read: it may be compressed, damaged or locked "
            "with a password; unpack it, or save it as CSV or .xlsx",
            where,
        ) from None
    # A group's label may be merged down its rows, and is saved only in the first.
    for column, rows in xml.merged_downwards():
        if 0 <= column - first_column < len(columns) and rows.start < len(columns[0]):
            cells = columns[column - first_column]
            cells.scatter(list(rows[: len(cells) - rows.start]), cells[rows.start])
    return pl.DataFrame(columns).write_csv(include_header=False).encode(), first_column


def _position(sheets: list[str], sheet: str | None, where: Location) -> int:
    if not sheet and len(sheets) == 1:
        return 0
    if sheet and (index := Names("sheet", sheets).find(sheet.strip("'"))) is not None:
        return index
    fault = f"there is no sheet '{sheet}'" if sheet else "add #SHEET to say which sheet to read"
    raise BayesdecError(f"{fault}; this workbook has {listing(sheets, most=len(sheets))}", where)


def _cells(
    reader: fastexcel.ExcelReader, index: int, where: Location
) -> tuple[list[pl.Series], int]:
    """As text, fastexcel rounds a number to nine places; as a float, it takes TRUE for 1."""
    as_text = reader.load_sheet(index, header_row=None, skip_rows=0, dtypes="string")
    if not as_text.width:
        raise BayesdecError("this sheet is empty", where)
    as_floats = reader.load_sheet(index, header_row=None, skip_rows=0, dtypes="float")
    texts, errors = as_text.to_arrow_with_errors()
    pairs = zip(pl.DataFrame(texts), as_floats.to_polars(), strict=True)
    columns = [_in_full(text, floats) for text, floats in pairs]
    found: dict[int, dict[int, str]] = {}
    for error in errors.errors if errors else ():
        row, column = error.offset_position
        kind = error.detail.rpartition("(")[2].partition(")")[0]
        found.setdefault(column, {})[row] = _ERRORS.get(kind, _OTHER_ERROR)
    for column, shown in found.items():
        columns[column].scatter(list(shown), list(shown.values()))
    return columns, as_text.available_columns()[0].absolute_index


def _in_full(text: pl.Series, floats: pl.Series) -> pl.Series:
    """A column with every digit of its numbers, and no line breaks to miscount rows by."""
    rounded = (text.cast(pl.Float64, strict=False) != floats).fill_null(False)
    cells = floats.cast(pl.String).zip_with(rounded, text)
    cells = cells.str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$|^1899-12-31 (\d\d:.*)", "$1$2")
    return cells.str.replace_all(r"[\r\n\x00]+", " ").replace("", None)
