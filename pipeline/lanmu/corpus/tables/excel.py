"""A workbook's sheets as rows of strings, as the user sees them in Excel."""

import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any
from xml.etree import ElementTree

from lanmu.base.messages import LanmuError
from lanmu.corpus.tables.long_texts import LongTexts
from lanmu.corpus.tables.table import UNCALCULATED, cell_text, check_can_be_read_whole
from lanmu.corpus.tables.xlsx_package import Cell, column_letters, inspect_sheet, sheet_members
from lanmu.corpus.tree import File
from lanmu.corpus.unpacking import Spool, allowed_size, expands_too_far

# calamine keeps every cell between the first and the last, and cannot recover if memory runs out.
MAX_EMPTY_CELLS = 10_000_000
LARGE_BYTES = 50 << 20  # A workbook that unpacks to more keeps its long texts on disk.


@dataclass(eq=False)
class Sheet:
    name: str
    is_visible: bool
    rows: list[list[str]]  # A blank row is empty. A long text may be only a mark.
    characters: int
    long_texts: LongTexts | None

    def full_rows(self) -> Iterator[list[str]]:
        if self.long_texts is None:
            return iter(self.rows)
        return (list(map(self.long_texts.put_back, row)) for row in self.rows)


def is_packed(file: File) -> bool:
    """Whether a workbook is a zip, as .xlsx is. An old .xls file is sometimes only named .xlsx."""
    with file.open() as binary:
        return binary.read(2) == b"PK"


def read_sheets(file: File, spool: Spool) -> list[Sheet]:
    from python_calamine import CalamineError

    check_can_be_read_whole(file)
    try:
        with file.open() as binary:
            # An .xls file has too few cells to need the checks of a packed one.
            return _read_xlsx(binary, file, spool) if is_packed(file) else _read(binary, {}, None)
    except (CalamineError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError, KeyError, EOFError):
        raise LanmuError(
            "{path}: this is not a readable {suffix} file, or it has a password. Open it in Excel and "
            "save it again.",
            path=file.path,
            suffix=file.suffix,
        ) from None


def _read_xlsx(binary: IO[bytes], file: File, spool: Spool) -> list[Sheet]:
    with zipfile.ZipFile(binary) as package:
        size = sum(member.file_size for member in package.infolist())
        if size > allowed_size(file):
            raise expands_too_far(file)
        uncalculated = {}
        for name, member in sheet_members(package).items():
            with package.open(member) as xml:
                facts = inspect_sheet(xml)
            if facts.last_row * facts.last_column - facts.filled > MAX_EMPTY_CELLS:
                raise LanmuError(
                    "{path}, sheet {name}: it reaches to column {last_column} and row {last_row:,}, "
                    "which is over the limit of {limit:,} empty cells. Press Ctrl+End in Excel, and "
                    "delete the stray cells there.",
                    path=file.path,
                    name=name,
                    last_column=column_letters(facts.last_column),
                    last_row=facts.last_row,
                    limit=MAX_EMPTY_CELLS,
                )
            uncalculated[name] = facts.uncalculated
        if size > LARGE_BYTES:
            long_texts = LongTexts(file.path, spool)
            return _read(long_texts.copy_without_them(package), uncalculated, long_texts)
    binary.seek(0)
    return _read(binary, uncalculated, None)


def _read(
    binary: IO[bytes], uncalculated: dict[str, list[Cell]], long_texts: LongTexts | None
) -> list[Sheet]:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum, load_workbook

    sheets, length = [], long_texts.length if long_texts else len
    with load_workbook(binary) as workbook:
        for about in workbook.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet:
                sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=True)
                rows = _rows(sheet, uncalculated.get(about.name, []))
                characters = sum(length(cell) for row in rows for cell in row)
                sheets.append(
                    Sheet(about.name, about.visible == SheetVisibleEnum.Visible, rows, characters, long_texts)
                )
    return sheets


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
