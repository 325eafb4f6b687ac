"""Adding columns to a copy of the user's own .xlsx file.

No library rewrites a workbook both whole and in little memory. So every part of the zip is copied as it is,
and only the XML of the classified sheets changes: each row gets new cells at its end
(ECMA-376, part 1, 18.3). Formats, formulas, charts and the other sheets therefore stay.
"""

import posixpath
import re
import shutil
import zipfile
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO, BinaryIO
from xml.dom import minidom
from xml.parsers.expat import ExpatError

from lanmu.base.messages import LanmuError
from lanmu.corpus.tables.xlsx_package import (
    blocks_ending_in,
    column_letters,
    column_number,
    inspect_sheet,
    sheet_members,
)
from lanmu.corpus.tree import File
from lanmu.tools.sheets.answers import AnswerColumns, AnsweredTable
from lanmu.tools.sheets.sheet_frame import NewColumns, extend_frame, extend_table, merged_width, xml_text
from lanmu.tools.sheets.writing import MAX_COLUMNS, Row

_ROWS_START = re.compile(rb"<(\w+:|)sheetData\s*>")
_ROWS_END = re.compile(rb"</(?:\w+:)?sheetData\s*>")
_ROW = re.compile(rb"<(?:\w+:)?row\b([^>]*?)(?:/>|>([^<]*(?:<(?!/(?:\w+:)?row>)[^<]*)*)</(?:\w+:)?row>)")
_ROW_NUMBER = re.compile(rb"""\br=["']([0-9]+)""")
_SPANS = re.compile(rb"""\sspans=["'][^"']*["']""")
_CELL_START = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]+)[^<>]*>""")
_STYLE = re.compile(rb"""\ss=["'][0-9]+["']""")


def extend_workbook(
    source: File, tables: Iterable[AnsweredTable], columns: AnswerColumns, file: BinaryIO
) -> None:
    with (
        source.open() as binary,
        zipfile.ZipFile(binary) as old,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
    ):
        members = sheet_members(old)
        for answered in tables:
            try:
                _extend_sheet(old, new, members[answered.table.table.sheet or ""], answered, columns)
            except (ExpatError, _UnusualSheet):
                raise LanmuError(
                    "{path}: its sheet {sheet} is stored in a way that lanmu cannot add to. Open it in "
                    "Excel and save it again, or give --output a name that ends in .csv.",
                    path=source.path,
                    sheet=answered.table.table.sheet,
                ) from None
        written = set(new.namelist())
        for name in (name for name in dict.fromkeys(old.namelist()) if name not in written):
            with old.open(name) as part, _new_member(old, new, name) as copy:
                shutil.copyfileobj(part, copy, 1 << 20)


class _UnusualSheet(Exception):
    pass


def _new_member(old: zipfile.ZipFile, new: zipfile.ZipFile, name: str) -> IO[bytes]:
    # Some versions of Excel refuse the zip format for large files, so it is used only where it may be needed.
    return new.open(name, "w", force_zip64=old.getinfo(name).file_size > zipfile.ZIP64_LIMIT // 2)


def _extend_sheet(
    old: zipfile.ZipFile, new: zipfile.ZipFile, member: str, answered: AnsweredTable, columns: AnswerColumns
) -> None:
    with old.open(member) as xml:
        facts = inspect_sheet(xml)
    with old.open(member) as xml:
        frame = minidom.parseString(b"".join(block for is_rows, block in _sections(xml) if not is_rows))
    additions = ((number, added) for number, (_, added) in enumerate(answered.rows, 1) if added)
    first_row, first_cells = next(additions)
    place = NewColumns(
        first=max(facts.last_column, len(answered.table.layout.columns), merged_width(frame, first_row)) + 1,
        count=len(columns.names),
        top=first_row,
        bottom=max(facts.last_row, first_row),
        header=[str(name) for name in first_cells] if answered.table.layout.header else None,
    )
    if place.last > MAX_COLUMNS:
        raise _UnusualSheet
    head, prefix, tail = extend_frame(frame, place, columns.choices)
    rows = _RowExtender(chain([(first_row, first_cells)], additions), place, prefix)
    with old.open(member) as xml, _new_member(old, new, member) as copy:
        copy.write(head)
        copy.writelines(_ROW.sub(rows.extended, block) for is_rows, block in _sections(xml) if is_rows)
        copy.write(tail)
    if rows.waiting:  # No answer may be left out in silence.
        raise _UnusualSheet
    for name in _table_members(old, member):
        new.writestr(name, extend_table(old.read(name), place))


def _sections(xml: IO[bytes]) -> Iterator[tuple[bool, bytes]]:
    """The sheet's XML in blocks, and for each whether it is rows or else part of the frame around them."""
    blocks, head = blocks_ending_in(b"row>", xml), b""
    while not (start := _ROWS_START.search(head)):
        if (block := next(blocks, None)) is None:
            raise _UnusualSheet
        head += block
    yield False, head[: start.end()]
    for block in chain([head[start.end() :]], blocks):
        end = _ROWS_END.search(block) if b"sheetData" in block else None
        yield True, block[: end.start()] if end else block
        if end:
            yield False, b"".join([block[end.start() :], *blocks])


def _table_members(package: zipfile.ZipFile, sheet: str) -> list[str]:
    """The parts that describe the ranges which Excel's "Format as Table" has made on this sheet."""
    folder, name = posixpath.split(sheet)
    links_member = f"{folder}/_rels/{name}.rels"
    if links_member not in package.namelist():
        return []
    links = minidom.parseString(package.read(links_member)).getElementsByTagNameNS("*", "Relationship")
    targets = (link.getAttribute("Target") for link in links if link.getAttribute("Type").endswith("/table"))
    members = (posixpath.normpath(posixpath.join(folder, target)).lstrip("/") for target in targets)
    return [member for member in members if member in package.namelist()]


class _RowExtender:
    def __init__(self, additions: Iterator[tuple[int, Row]], place: NewColumns, prefix: str) -> None:
        self.additions, self.place, self.prefix = additions, place, prefix
        self.letters = [column_letters(column) for column in range(place.first, place.last + 1)]
        self.waiting, self.number = next(additions, None), 0

    def extended(self, row: re.Match[bytes]) -> bytes:
        attributes, cells = row[1], row[2] or b""
        stated = _ROW_NUMBER.search(attributes)
        self.number = int(stated[1]) if stated else self.number + 1
        if not self.waiting or self.waiting[0] != self.number:
            return row[0]
        added, self.waiting = self.waiting[1], next(self.additions, None)
        # Cells that are only formatted may lie further right. Those in the way are left out.
        starts = [(column_number(start[1]), start) for start in _CELL_START.finditer(cells)]
        own_end = next((start.start() for column, start in starts if column >= self.place.first), len(cells))
        rest_start = next((start.start() for column, start in starts if column > self.place.last), len(cells))
        style = b""
        if self.place.header and self.number == self.place.top:
            # The new names look like the last of the header.
            styles = (
                _STYLE.search(start[0]) for column, start in reversed(starts) if column < self.place.first
            )
            style = match[0] if (match := next(styles, None)) else b""
        new_cells = "".join(
            self._cell(letters, value, style.decode())
            for letters, value in zip(self.letters, added, strict=False)
        )
        tag = f"{self.prefix}row".encode()
        return b"<%b%b>%b%b%b</%b>" % (
            tag,
            _SPANS.sub(b"", attributes),
            cells[:own_end],
            new_cells.encode(errors="replace"),
            cells[rest_start:],
            tag,
        )

    def _cell(self, letters: str, value: str | float | None, style: str) -> str:
        p, start = self.prefix, f'<{self.prefix}c r="{letters}{self.number}"{style}'
        if value is None or value == "":
            return ""
        if isinstance(value, str):
            return f'{start} t="inlineStr"><{p}is><{p}t>{xml_text(value)}</{p}t></{p}is></{p}c>'
        return f"{start}><{p}v>{value}</{p}v></{p}c>"
