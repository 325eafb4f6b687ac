"""A workbook's sheets as rows of strings, as the user sees them in Excel."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any
from xml.etree import ElementTree

from lanmu.base.errors import LanmuError
from lanmu.corpus.tables.table import UNCALCULATED, cell_text, check_can_be_read_whole
from lanmu.corpus.tree import File
from lanmu.corpus.unpacking import allowed_size, expands_too_far

# calamine keeps every cell between the first and the last, and cannot recover if memory runs out.
MAX_EMPTY_CELLS = 10_000_000
# The start of a cell with content. The third group is there if that is a formula without a stored value.
_CELL = re.compile(
    rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]+)([0-9]+)["'][^<>]*(?<!/)>"""
    rb"""(\s*<(?:\w+:)?f\b(?:[^<>]*/>|[^<]*</[\w:]+>)\s*(?:<(?:\w+:)?v\s*/>|<(?:\w+:)?v></[\w:]+>)?\s*</)?"""
)
Cell = tuple[int, int]  # its row and column, counted from 0


@dataclass(eq=False)
class Sheet:
    name: str
    is_visible: bool
    rows: list[list[str]]  # A blank row is empty.
    characters: int


def read_sheets(file: File) -> list[Sheet]:
    from python_calamine import CalamineError, SheetTypeEnum, SheetVisibleEnum, load_workbook

    check_can_be_read_whole(file)
    try:
        uncalculated = _inspect(file)
        with file.open() as binary, load_workbook(binary) as workbook:
            sheets = []
            for about in workbook.sheets_metadata:
                if about.typ == SheetTypeEnum.WorkSheet:
                    sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=True)
                    rows = _rows(sheet, uncalculated.get(about.name, []))
                    characters = sum(len(cell) for row in rows for cell in row)
                    sheets.append(
                        Sheet(about.name, about.visible == SheetVisibleEnum.Visible, rows, characters)
                    )
            return sheets
    except (CalamineError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError, KeyError, EOFError):
        raise LanmuError(
            f"{file.path}: this is not a readable {file.suffix} file, or it has a password. "
            "Open it in Excel and save it again."
        ) from None


def _rows(sheet: Any, uncalculated: list[Cell]) -> list[list[str]]:
    if sheet.start is None:
        return []
    margin = [""] * sheet.start[1]  # calamine leaves out empty columns at the left, but not rows at the top.
    rows = []
    for values in sheet.iter_rows():
        is_blank = values.count("") == len(values)
        rows.append([] if is_blank else margin + [cell_text(value) for value in values])
    width = sheet.end[1] + 1
    for row, column in uncalculated:
        if row < len(rows):
            rows[row] += [""] * (max(width, column + 1) - len(rows[row]))
            rows[row][column] = UNCALCULATED
    # A cell that is merged downwards belongs to each of its rows. One that is merged across is a title.
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or []:
        if top < len(rows) and column < len(rows[top]):
            for cells in filter(None, rows[top + 1 : bottom + 1]):
                cells[column : column + 1] = [rows[top][column]]
    return [row if any(map(str.strip, row)) else [] for row in rows]


def _inspect(file: File) -> dict[str, list[Cell]]:
    """Check an .xlsx file against the limits, and find each sheet's formulas that have no stored value."""
    with file.open() as binary:
        if binary.read(2) != b"PK":  # An .xls file is not packed, and has few enough cells.
            return {}
        with zipfile.ZipFile(binary) as package:
            if sum(member.file_size for member in package.infolist()) > allowed_size(file):
                raise expands_too_far(file)
            uncalculated = {}
            for name, member in _sheet_members(package).items():
                with package.open(member) as xml:
                    uncalculated[name] = _inspect_sheet(xml, f"{file.path}, sheet {name}")
            return uncalculated


def _sheet_members(package: zipfile.ZipFile) -> dict[str, str]:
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


def _inspect_sheet(xml: IO[bytes], where: str) -> list[Cell]:
    filled, last_row, columns, uncalculated = 0, 0, set[bytes](), []
    for block in _whole_cells(xml):
        for match in _CELL.finditer(block):
            letters, row, formula = match.groups()
            filled, last_row = filled + 1, max(last_row, int(row[:9]))
            columns.add(letters)
            # A formula whose result is empty text has the type "str".
            if formula and b'"str"' not in match[0][: -len(formula)]:
                uncalculated.append((int(row[:9]) - 1, _column_number(letters) - 1))
    last_column = max(columns, key=_column_number, default=b"A")
    if last_row * _column_number(last_column) - filled > MAX_EMPTY_CELLS:
        raise LanmuError(
            f"{where}: it reaches to column {last_column.decode()} and row {last_row:,}, which is "
            "over the limit "
            f"of {MAX_EMPTY_CELLS:,} empty cells. Press Ctrl+End in Excel, and delete the stray cells there."
        )
    return uncalculated


def _whole_cells(xml: IO[bytes]) -> Iterator[bytes]:
    """The XML in blocks that end where a cell does."""
    rest = b""
    while block := xml.read(1 << 22):
        whole, end, tail = block.rpartition(b"c>")
        if end:
            yield rest + whole + end
        rest = tail if end else rest[-1000:] + tail
    yield rest


def _column_number(letters: bytes) -> int:
    """_column_number(b"AB") == 28"""
    number = 0
    for letter in letters[:6]:
        number = 26 * number + letter - ord("A") + 1
    return number
