"""Finds the formulas of an xlsx sheet that were never worked out. The spreadsheet reader does not tell of them."""

import posixpath
import re
import zipfile
from pathlib import Path
from xml.etree import ElementTree

_WORKBOOK = "xl/workbook.xml"
_FORMULA = rb'<c r="([A-Z]+)\d+"[^>]*><f[^>]*(?:/>|>[^<]*</f>)'
_NO_VALUE = re.compile(_FORMULA + rb"(?:<v ?/>|<v></v>|</c>)")
_NO_VALUE_OR_ZERO = re.compile(_FORMULA + rb"(?:<v ?/>|<v>0?</v>|</c>)")


def formula_columns(path: Path, sheet: str) -> set[int]:
    """The positions of the columns that have one, counted from 0."""
    if not zipfile.is_zipfile(path):
        return set()
    with zipfile.ZipFile(path) as archive:
        if _WORKBOOK not in archive.namelist():
            return set()
        workbook = archive.read(_WORKBOOK)
        cells = archive.read(_member_of(archive, workbook, sheet))
    # A 0 is a real result, unless the writer asks for everything to be worked out on opening.
    pattern = _NO_VALUE_OR_ZERO if b'fullCalcOnLoad="1"' in workbook else _NO_VALUE
    return {_position(letters) for letters in set(pattern.findall(cells))}


def _member_of(archive: zipfile.ZipFile, workbook: bytes, sheet: str) -> str:
    entry = next(each for each in ElementTree.fromstring(workbook).iterfind(".//{*}sheet") if each.get("name") == sheet)
    link = next(value for name, value in entry.items() if name.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    return posixpath.join("/xl", target).removeprefix("/")


def _position(letters: bytes) -> int:
    """A is 0, and AA is 26."""
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters))) - 1
