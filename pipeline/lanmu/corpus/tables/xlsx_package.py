"""Looking inside an .xlsx file, which is a zip of XML files, for what calamine does not tell."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO
from xml.etree import ElementTree

# The start of a cell with content. The third group is there if that is a formula without a stored value.
_CELL = re.compile(
    rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]+)([0-9]+)["'][^<>]*(?<!/)>"""
    rb"""(\s*<(?:\w+:)?f\b(?:[^<>]*/>|[^<]*</[\w:]+>)\s*(?:<(?:\w+:)?v\s*/>|<(?:\w+:)?v></[\w:]+>)?\s*</)?"""
)
Cell = tuple[int, int]  # its row and column, counted from 0


@dataclass(frozen=True)
class SheetFacts:
    filled: int  # cells with content
    last_row: int  # counted from 1, like the next
    last_column: int
    uncalculated: list[Cell]  # formulas that have no stored value


def sheet_members(package: zipfile.ZipFile) -> dict[str, str]:
    """Where in the package each sheet is, by its name."""
    members = {name.lower().replace("\\", "/"): name for name in package.namelist()}
    links = ElementTree.fromstring(package.read(members["xl/_rels/workbook.xml.rels"]))
    targets = {
        link.get("Id"): link.get("Target", "").lower().lstrip("/").removeprefix("xl/") for link in links
    }
    sheets = {}
    for sheet in ElementTree.fromstring(package.read(members["xl/workbook.xml"])).iterfind(".//{*}sheet"):
        link = next((value for name, value in sheet.items() if name.endswith("}id")), None)
        if member := members.get(f"xl/{targets.get(link)}"):
            sheets[sheet.get("name", "")] = member
    return sheets


def inspect_sheet(xml: IO[bytes]) -> SheetFacts:
    filled, last_row, columns, uncalculated = 0, 0, set[bytes](), []
    for block in blocks_ending_in(b"c>", xml):
        for match in _CELL.finditer(block):
            letters, row, formula = match.groups()
            filled, last_row = filled + 1, max(last_row, int(row[:9]))
            columns.add(letters)
            # A formula whose result is empty text has the type "str".
            if formula and b'"str"' not in match[0][: -len(formula)]:
                uncalculated.append((int(row[:9]) - 1, column_number(letters) - 1))
    return SheetFacts(filled, last_row, max(map(column_number, columns), default=0), uncalculated)


def blocks_ending_in(end: bytes, xml: IO[bytes]) -> Iterator[bytes]:
    """The XML in blocks of a few megabytes. All but the last end in these bytes."""
    pieces: list[bytes] = []
    while block := xml.read(1 << 22):
        head, found, tail = block.rpartition(end)
        if found:
            yield b"".join([*pieces, head, end])
            pieces.clear()
        pieces.append(tail)
    yield b"".join(pieces)


def column_number(letters: bytes) -> int:
    """column_number(b"AB") == 28"""
    number = 0
    for letter in letters[:6]:
        number = 26 * number + letter - ord("A") + 1
    return number


def column_letters(number: int) -> str:
    """column_letters(28) == "AB" """
    return column_letters((number - 1) // 26) + chr(ord("A") + (number - 1) % 26) if number else ""
