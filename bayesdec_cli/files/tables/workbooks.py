"""A sheet of a workbook as CSV, a line for each row, so that it is read as any other table is."""

import re
from functools import lru_cache
from io import BytesIO
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile, is_zipfile

import fastexcel
import polars as pl

from bayesdec_cli.core import limits
from bayesdec_cli.core.errors import BayesdecError, Location
from bayesdec_cli.core.names import Names, listing

# What a spreadsheet shows, by the name that fastexcel gives to each error.
_ERRORS = {"Div0": "#DIV/0!", "NA": "#N/A", "Name": "#NAME?", "Ref": "#REF!", "Num": "#NUM!"}
_OTHER_ERROR = "#VALUE!"
_FORMULA = re.compile(
    rb"<c\b(?P<attributes>[^>]*)><f\b[^>]*(?:/>|>[^<]*</f>)(?:<v>(?P<value>[^<]*))?"
)


@lru_cache(maxsize=1)  # Draws are opened once for their names, and again for their values.
def sheet_as_csv(workbook: bytes, name: str, sheet: str | None) -> tuple[bytes, int]:
    """The text, and how many empty columns were left off its left side."""
    where = Location(name)
    try:
        reader = fastexcel.read_excel(workbook)
        index = _position(reader.sheet_names, sheet, where)
        _check_sheet(workbook, reader.sheet_names[index], name)
        cells, first_column = _cells(reader, index, where)
    except (fastexcel.FastExcelError, BadZipFile, ElementTree.ParseError, KeyError):
        raise BayesdecError(
            "this is not a workbook that can be read: it may be compressed, damaged or locked "
            "with a password; unpack it, or save it as CSV or .xlsx",
            where,
        ) from None
    return cells.write_csv(include_header=False).encode(), first_column


def _position(sheets: list[str], sheet: str | None, where: Location) -> int:
    if not sheet and len(sheets) == 1:
        return 0
    if sheet and (index := Names("sheet", sheets).find(sheet.strip("'"))) is not None:
        return index
    fault = f"there is no sheet '{sheet}'" if sheet else "add #SHEET to say which sheet to read"
    raise BayesdecError(f"{fault}; this workbook has {listing(sheets, most=len(sheets))}", where)


def _cells(reader: fastexcel.ExcelReader, index: int, where: Location) -> tuple[pl.DataFrame, int]:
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
    return pl.DataFrame(columns), as_text.available_columns()[0].absolute_index


def _in_full(text: pl.Series, floats: pl.Series) -> pl.Series:
    """A column with every digit of its numbers, and no line breaks to miscount rows by."""
    rounded = (text.cast(pl.Float64, strict=False) != floats).fill_null(False)
    cells = floats.cast(pl.String).zip_with(rounded, text)
    cells = cells.str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$|^1899-12-31 (\d\d:.*)", "$1$2")
    return cells.str.replace_all(r"[\r\n\x00]+", " ").replace("", None)


def _check_sheet(workbook: bytes, sheet: str, name: str) -> None:
    """Refuse what fastexcel would read as empty cells or zeros, or run out of memory on."""
    if not is_zipfile(BytesIO(workbook)):
        return
    with ZipFile(BytesIO(workbook)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return
        book = archive.read("xl/workbook.xml")
        part = _part_of(sheet, book, archive.read("xl/_rels/workbook.xml.rels"))
        size = archive.getinfo(part).file_size
        limits.refuse_above(limits.SHEET_BYTES, size, "this sheet has {} bytes", Location(name))
        xml = archive.read(part)
    if corner := re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', xml):
        width = sum(26**i * (letter - ord("A") + 1) for i, letter in enumerate(corner[1][::-1]))
        what = "this sheet spans {} cells"
        limits.refuse_above(limits.TABLE_CELLS, width * int(corner[2]), what, Location(name))
    # A program that cannot calculate saves 0 for each formula, and asks Excel to do it on opening.
    zero_is_unsaved = bool(re.search(rb'fullCalcOnLoad="(1|true)"', book))
    for cell in _FORMULA.finditer(xml) if b"</f>" in xml else ():
        is_empty = not cell["value"] and b't="str"' not in cell["attributes"]
        if is_empty or (zero_is_unsaved and cell["value"] == b"0"):
            at = re.search(r'r="([A-Z]+(\d+))"', cell["attributes"].decode())
            raise BayesdecError(
                f"{f'cell {at[1]}' if at else 'a cell'} has a formula with no saved value; open "
                "the workbook in a spreadsheet, recalculate it and save it",
                Location(name, int(at[2]) if at else None),
            )


def _part_of(sheet: str, book: bytes, relationships: bytes) -> str:
    """Where in an .xlsx archive a sheet is."""
    targets = {each.get("Id"): each.attrib for each in ElementTree.fromstring(relationships)}
    sheets = {
        each.get("name"): each for each in ElementTree.fromstring(book).iterfind("*/{*}sheet")
    }
    key = next(value for name, value in sheets[sheet].items() if name.endswith("}id"))
    target = targets[key]["Target"]
    return target[1:] if target.startswith("/") else f"xl/{target}"
