"""What an .xlsx file says of a sheet, and fastexcel does not: formulas, merged cells and size."""

import re
from collections.abc import Iterator
from io import BytesIO
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

from bayesdec_cli.core import limits
from bayesdec_cli.core.errors import BayesdecError, Location

_BOOK = "xl/workbook.xml"
_FORMULA = re.compile(
    rb"<c\b(?P<attributes>[^>]*)>\s*<f\b[^>]*(?:/>|>[^<]*</f>)\s*(?:<v>(?P<value>[^<]*))?"
)


class SheetXml:
    """It is empty for a workbook in another format."""

    def __init__(self, workbook: bytes, sheet: str, name: str) -> None:
        self.name, self._book, self._xml = name, b"", b""
        if not is_zipfile(BytesIO(workbook)):
            return
        with ZipFile(BytesIO(workbook)) as archive:
            if _BOOK in archive.namelist():
                self._book = archive.read(_BOOK)
                part = self._part(sheet, archive.read("xl/_rels/workbook.xml.rels"))
                size, what = archive.getinfo(part).file_size, "this sheet has {} bytes"
                limits.refuse_above(limits.SHEET_BYTES, size, what, Location(name))
                # Microsoft's own library writes each tag with a prefix.
                self._xml = archive.read(part).replace(b"<x:", b"<").replace(b"</x:", b"</")

    def _part(self, sheet: str, relationships: bytes) -> str:
        """Where in the archive a sheet is."""
        links = {each.get("Id"): each.attrib for each in ElementTree.fromstring(relationships)}
        sheets = ElementTree.fromstring(self._book).iterfind("*/{*}sheet")
        attributes = {each.get("name"): each.attrib for each in sheets}[sheet]
        link = next(value for key, value in attributes.items() if key.endswith("}id"))
        target = links[link]["Target"]
        return target[1:] if target.startswith("/") else f"xl/{target}"

    def refuse_if_too_large(self) -> None:
        """fastexcel sets memory aside for every cell, empty or not."""
        if corner := re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', self._xml):
            cells, what = (_column(corner[1]) + 1) * int(corner[2]), "this sheet spans {} cells"
            limits.refuse_above(limits.TABLE_CELLS, cells, what, Location(self.name))

    def require_saved_values(self) -> None:
        """A program that cannot calculate saves no value, or saves 0 and asks Excel to mend it."""
        zero_is_unsaved = bool(re.search(rb'fullCalcOnLoad="(1|true)"', self._book))
        for cell in _FORMULA.finditer(self._xml) if b"</f>" in self._xml else ():
            is_empty = not cell["value"] and b't="str"' not in cell["attributes"]
            if is_empty or (zero_is_unsaved and cell["value"] == b"0"):
                at = re.search(r'r="([A-Z]+(\d+))"', cell["attributes"].decode())
                raise BayesdecError(
                    f"{f'cell {at[1]}' if at else 'a cell'} has a formula with no saved value; "
                    "open the workbook in a spreadsheet, recalculate it and save it",
                    Location(self.name, int(at[2]) if at else None),
                )

    def merged_downwards(self) -> Iterator[tuple[int, range]]:
        """The column and the rows, from 0, of each cell that is merged with those below it."""
        for cell in re.finditer(rb'<mergeCell ref="([A-Z]+)(\d+):\1(\d+)"', self._xml):
            yield _column(cell[1]), range(int(cell[2]) - 1, int(cell[3]))


def _column(letters: bytes) -> int:
    """A is 0, and AA is 26."""
    return int(sum(26**i * (letter - ord("A") + 1) for i, letter in enumerate(letters[::-1]))) - 1
