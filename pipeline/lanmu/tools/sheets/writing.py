"""Writing rows as a new workbook or CSV file, one row at a time."""

import csv
import datetime
import io
import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from lanmu.base.files import creating
from lanmu.base.messages import LanmuError
from lanmu.corpus.sheet_format import without_formula
from lanmu.corpus.tables.table import UNCALCULATED, ValueText

MAX_ROWS, MAX_COLUMNS, MAX_CELL_LENGTH = 1_048_576, 16_384, 32_767  # Excel's own limits
MAX_EXACT_NUMBER = 10**15  # Excel rounds longer numbers.
_DATE_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
}
Row = Sequence[str | float | None]


@dataclass(frozen=True)
class NewSheet:
    name: str
    rows: Iterable[Row]
    has_header: bool = True  # in its first row
    widths: dict[int, int] = field(default_factory=dict)  # in characters, by the column counted from 0
    choices: dict[int, list[str]] = field(default_factory=dict)  # for the columns that have a drop-down list


def cut_to_fit(text: str) -> str:
    """Excel counts a rare character twice."""
    return text.encode("utf-16-le", "replace")[: 2 * MAX_CELL_LENGTH].decode("utf-16-le", "ignore")


def sheet_of(name: str, records: Iterable[Any], kind: Any) -> NewSheet:
    """A row for each dataclass of this kind."""
    header = [own.name for own in fields(kind)]
    rows = chain([header], (list(vars(one).values()) for one in records))
    return NewSheet(name, rows, widths=dict.fromkeys(range(len(header)), 14))


def check_sheet_name(path: Path) -> None:
    if path.suffix.lower() not in (".xlsx", ".csv"):
        raise LanmuError(
            "--output {path}: lanmu writes a workbook or CSV here. End the name in .xlsx or .csv.", path=path
        )


def save_sheets(sheets: Iterable[NewSheet], path: Path) -> None:
    """The ending of `path` chooses the format."""
    check_sheet_name(path)
    write = _write_csv if path.suffix.lower() == ".csv" else _write_workbook
    with creating(path) as file:
        write(sheets, file, path)


def _write_csv(sheets: Iterable[NewSheet], file: BinaryIO, path: Path) -> None:
    text = io.TextIOWrapper(file, "utf-8-sig", "replace", newline="")
    for number, sheet in enumerate(sheets):
        if number:
            raise LanmuError(
                "--output {path}: a CSV file holds one sheet, and there are several. End the name in "
                ".xlsx, or choose one with --sheet.",
                path=path,
            )
        csv.writer(text).writerows(map(_csv_cell, row) for row in sheet.rows)
    text.detach()


def _csv_cell(cell: str | float | None) -> str | float | None:
    if not isinstance(cell, str) or isinstance(cell, ValueText):
        return cell
    return "" if cell == UNCALCULATED else without_formula(cell)


def _write_workbook(sheets: Iterable[NewSheet], file: BinaryIO, path: Path) -> None:
    import xlsxwriter

    # The rows wait in files of their own, in the folder that `creating` made, until the workbook is closed.
    folder = str(Path(file.name).parent)
    workbook = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
    try:
        writer = _WorkbookWriter(workbook, path)
        for sheet in sheets:
            writer.add(sheet)
        writer.add_choice_lists()
        workbook.close()
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None  # the OSError, such as a full disk
    finally:
        for worksheet in workbook.worksheets():  # After a failure, Windows could not remove open files.
            with suppress(OSError):
                worksheet.row_data_fh.close()


class _WorkbookWriter:
    def __init__(self, workbook: Any, path: Path) -> None:
        self.workbook, self.path = workbook, path
        self.bold = workbook.add_format({"bold": True})
        self.date_formats = {
            kind: workbook.add_format({"num_format": code}) for kind, code in _DATE_FORMATS.items()
        }
        self.drop_downs: list[tuple[Any, int, int, list[str]]] = []  # (sheet, column, last row, choices)

    def add(self, sheet: NewSheet) -> None:
        worksheet, row_number, width = self.workbook.add_worksheet(sheet.name[:31]), 0, 0
        for column, characters in sheet.widths.items():
            worksheet.set_column(column, column, characters)
        for row_number, row in enumerate(sheet.rows):
            if row_number >= MAX_ROWS or len(row) > MAX_COLUMNS:
                raise LanmuError(
                    "--output {path}: Excel holds {rows:,} rows and {columns:,} columns at most. End "
                    "the name in .csv.",
                    path=self.path,
                    rows=MAX_ROWS,
                    columns=MAX_COLUMNS,
                )
            style, width = self.bold if sheet.has_header and not row_number else None, max(width, len(row))
            for column, cell in enumerate(row):
                if cell not in (None, "", UNCALCULATED):
                    self._write(worksheet, row_number, column, cell, style)
        if sheet.has_header and width:
            worksheet.freeze_panes(1, 0)
            worksheet.autofilter(0, 0, row_number, width - 1)
        self.drop_downs += [
            (worksheet, column, row_number, choices) for column, choices in sheet.choices.items()
        ]

    def _write(self, worksheet: Any, row: int, column: int, cell: Any, style: Any) -> None:
        value = cell.value if isinstance(cell, ValueText) else cell
        if isinstance(value, bool):
            worksheet.write_boolean(row, column, value, style)
        elif isinstance(value, int | float) and math.isfinite(value) and abs(value) < MAX_EXACT_NUMBER:
            worksheet.write_number(row, column, value, style)
        elif type(value) in self.date_formats and _is_excel_date(value):
            worksheet.write_datetime(row, column, value, self.date_formats[type(value)])
        else:
            self._write_text(worksheet, row, column, str(cell).encode(errors="replace").decode(), style)

    def _write_text(self, worksheet: Any, row: int, column: int, text: str, style: Any) -> None:
        if len(text) > MAX_CELL_LENGTH // 2 and cut_to_fit(text) != text:
            raise LanmuError(
                "--output {path}: row {row} has a cell of over {limit:,} characters, which is more than "
                "Excel holds. End the name in .csv.",
                path=self.path,
                row=row + 1,
                limit=MAX_CELL_LENGTH,
            )
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup.
            worksheet.write_rich_string(row, column, text[0], text[1], text[2:])
        else:
            worksheet.write_string(row, column, text, style)

    def add_choice_lists(self) -> None:
        """They stand on a hidden sheet, because a list inside a rule may have only 255 characters."""
        if not self.drop_downs:
            return
        name = "lanmu choices"
        while self.workbook.get_worksheet_by_name(name):
            name += "+"
        hidden, top = self.workbook.add_worksheet(name), 0
        hidden.hide()
        for worksheet, column, last_row, choices in self.drop_downs:
            for row, choice in enumerate(choices, top):
                self._write_text(hidden, row, 0, choice, None)
            source, top = f"='{name}'!$A${top + 1}:$A${top + len(choices)}", top + len(choices)
            rule = {"validate": "list", "source": source, "show_error": False}  # A new category may be typed.
            worksheet.data_validation(0, column, last_row, column, rule)


def _is_excel_date(value: Any) -> bool:
    """Excel has no time zones, and no dates before 1900."""
    return getattr(value, "tzinfo", None) is None and getattr(value, "year", 1901) > 1900
