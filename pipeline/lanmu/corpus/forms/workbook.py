"""Excel workbooks: one sheet, a sheet for each category, or sheets for the train and test parts."""

from dataclasses import replace

from lanmu.base.messages import LanmuError, list_names
from lanmu.corpus.file_types import WORKBOOKS
from lanmu.corpus.forms.file_groups import names_are_categories
from lanmu.corpus.names import TEST, TRAIN, part_of
from lanmu.corpus.request import Request, Source, as_part, joined
from lanmu.corpus.tables.columns import has_known_name
from lanmu.corpus.tables.excel import Sheet, read_sheets
from lanmu.corpus.tables.table import Table, read_table
from lanmu.corpus.tree import Entry, File

ALL_SHEETS = "all"
MINOR_SHARE = 0.2  # A sheet of another shape with less of the text than this holds notes or totals.


def recognises(entry: Entry, request: Request) -> bool:
    return isinstance(entry, File) and entry.suffix in WORKBOOKS


def read(file: File, request: Request) -> Source:
    every_sheet = [sheet for sheet in read_sheets(file, request.spool) if sheet.characters]
    sheets = _choose_sheets(file, every_sheet, request)
    parts = {sheet.name: part_of(sheet.name) for sheet in sheets}
    are_parts = request.needs_labels and {TRAIN, TEST} <= set(parts.values())
    if are_parts:
        sheets = [sheet for sheet in sheets if parts[sheet.name] in (TRAIN, TEST)]
    if len(every_sheet) > 1:
        request.note("sheets_read", (sheet.name for sheet in sheets), file.name)
        request.note(
            "sheets_not_read", (sheet.name for sheet in every_sheet if sheet not in sheets), file.name
        )

    def read_sheet(sheet: Sheet, request: Request) -> Source:
        name = f"{file.name}:{sheet.name}" if len(sheets) > 1 else file.name
        return read_table(
            Table(file, name, sheet.full_rows, usually_has_header=True, sheet=sheet.name), request
        )

    if len(sheets) == 1:
        return read_sheet(sheets[0], request)
    if are_parts:
        return joined(
            ["parts"], [as_part(read_sheet(sheet, request), parts[sheet.name] or "") for sheet in sheets]
        )
    if request.needs_labels:
        by_name = {sheet.name: read_sheet(sheet, replace(request, category=sheet.name)) for sheet in sheets}
        labels = {name: source.own_labels for name, source in by_name.items()}
        if names_are_categories(labels, file.path, request):
            return joined(["sheet_per_category"], list(by_name.values()))
        if not request.option("sheet") and any(own and len(own.values) > 1 for own in labels.values()):
            raise _which_sheet(file, sheets)  # One may be a corrected copy of another.
    return joined([], [read_sheet(sheet, request) for sheet in sheets])


def _choose_sheets(file: File, sheets: list[Sheet], request: Request) -> list[Sheet]:
    """The sheet that --sheet names, or else the visible sheet with the most text and those of its shape."""
    visible, wanted = [sheet for sheet in sheets if sheet.is_visible], request.option("sheet")
    if wanted and (named := _named(sheets, visible, wanted)):
        return [named]
    if wanted and wanted.lower() != ALL_SHEETS:
        names = list_names((sheet.name for sheet in sheets), 12)
        raise LanmuError(
            "{path}: no sheet with data is called {wanted}. Give --sheet one of {names}.",
            path=file.path,
            wanted=wanted,
            names=names,
        )
    if not visible:
        raise LanmuError(
            "{path}: no visible sheet has data. Name a hidden sheet with --sheet.", path=file.path
        )
    if wanted:
        return visible
    main = max(visible, key=lambda sheet: sheet.characters)
    alike = [sheet for sheet in visible if _shape(sheet) == _shape(main) and _is_as_wordy(sheet, main)]
    rivals = [
        sheet for sheet in visible if sheet not in alike and sheet.characters >= MINOR_SHARE * main.characters
    ]
    if rivals:
        raise _which_sheet(file, alike + rivals)
    return alike


def _named(sheets: list[Sheet], visible: list[Sheet], wanted: str) -> Sheet | None:
    """By its name, or by its place among the visible sheets."""
    by_name = {str(number): sheet for number, sheet in enumerate(visible, 1)}
    by_name |= {sheet.name.strip().casefold(): sheet for sheet in sheets}
    return by_name.get(wanted.strip().casefold())


def _shape(sheet: Sheet) -> frozenset[str] | int:
    """The names in its header, or else how many columns it fills."""
    rows = [row for row in sheet.rows[:30] if row]
    header = next((row for row in rows if has_known_name(row)), None)
    if header:
        return frozenset(cell.strip().lower() for cell in header if cell.strip())
    return max((sum(bool(cell.strip()) for cell in row) for row in rows), default=0)


def _is_as_wordy(sheet: Sheet, main: Sheet) -> bool:
    """Without a header, a line or two of notes has the same shape as a column of articles."""
    return isinstance(_shape(main), frozenset) or sheet is main or sum(map(bool, sheet.rows)) >= 5


def _which_sheet(file: File, sheets: list[Sheet]) -> LanmuError:
    return LanmuError(
        "{path}: several sheets may be the table ({names}). Name one with --sheet, or give --sheet "
        "{all_sheets} to read them together.",
        path=file.path,
        names=list_names((sheet.name for sheet in sheets), 8),
        all_sheets=ALL_SHEETS,
    )
