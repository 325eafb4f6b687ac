"""A document for each row of a table, whatever its file format."""

import heapq
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import dropwhile, islice, takewhile

from lanmu.base.messages import LanmuError, Note, tr
from lanmu.corpus.document import Document
from lanmu.corpus.request import OwnLabels, Request, Source, TableNote, TextColumns
from lanmu.corpus.tables.class_file import class_names
from lanmu.corpus.tables.columns import LABELS, MAX_TITLE_ROWS
from lanmu.corpus.tables.layout import Layout, LayoutFinder, title_of
from lanmu.corpus.tree import File

SAMPLE_ROWS, SAMPLE_CHARACTERS = 2000, 20_000_000
MAX_WHOLE_FILE_BYTES = 500 << 20
HEADER, ABOVE = 0, -1
UNCALCULATED = "\0="  # stands for a formula whose value the file does not hold


@dataclass(frozen=True)
class Table:
    file: File
    name: str  # what the ids of its rows start with
    rows: Callable[[], Iterator[list[str]]]  # Each call starts again. A blank line is an empty row.
    header: list[str] | None = None  # for a format that names its columns apart from its rows
    separator: str = " "
    usually_has_header: bool = False
    sheet: str | None = None  # if it is in a workbook

    def filled_rows(self) -> Iterator[list[str]]:
        return (row for row in self.rows() if any(map(str.strip, row)))


@dataclass(frozen=True, eq=False)
class LaidOutTable:
    """A table whose header and columns are known."""

    table: Table
    layout: Layout

    def numbered_rows(self) -> Iterator[tuple[int, list[str]]]:
        """Every row, with its distance from the header, so that blank rows count too.

        The header has the number HEADER wherever it recurs, and the rows above it have ABOVE.
        """
        table, layout, rows = self.table, self.layout, self.table.rows()
        if table.header:
            yield HEADER, table.header
        written_header = None if table.header else layout.header
        rows_to_go = layout.title_rows + bool(written_header)
        while rows_to_go:
            row = next(rows)
            rows_to_go -= any(map(str.strip, row))
            yield HEADER if written_header and not rows_to_go else ABOVE, row
        for number, row in enumerate(rows, 1):
            yield HEADER if row == written_header else number, row

    def place(self, number: int) -> str:
        """The file and the row as a spreadsheet counts it, for a message."""
        above = sum(1 for _ in takewhile(lambda entry: entry[0] <= HEADER, self.numbered_rows()))
        return tr(
            "{path}, row {row}", path=self.table.file.path, row=number + above - bool(self.table.header)
        )

    def fitted(self, row: list[str], number: int) -> list[str]:
        """Pad a short row. In a long one, the extra fields can only be pieces of the text."""
        width, text = len(self.layout.columns), self.layout.texts[-1].index
        while len(row) > width and not row[-1].strip():
            row = row[:-1]
        extra = len(row) - width
        if extra <= 0:
            return row + [""] * -extra
        if width > 2 and text != width - 1:
            raise LanmuError(
                "{place}: {count} fields stand in this row, but the table has {width}. Put quotes "
                "around the field that holds the separator.",
                place=self.place(number),
                count=len(row),
                width=width,
            )
        return [
            *row[:text],
            self.table.separator.join(row[text : text + extra + 1]),
            *row[text + extra + 1 :],
        ]


class ValueText(str):
    """The text of a number, date or truth value.

    It keeps the value, so that a copy of the table can have it.
    """

    __slots__ = ("value",)
    value: object


@dataclass(slots=True, kw_only=True)
class TableRow(Document):
    table: LaidOutTable


def cell_text(value: object) -> str:
    """A cell of any type as the user would type it: 7 and not 7.0."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return "\n".join(map(cell_text, value))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if value is None or value != value:
        return ""
    text = ValueText(int(value) if isinstance(value, float) and value.is_integer() else value)
    text.value = value
    return text


def check_can_be_read_whole(file: File) -> None:
    if file.size() > MAX_WHOLE_FILE_BYTES:
        raise LanmuError(
            "{path}: the file is over the limit of 500 MB for a format that must be read whole. "
            "Use JSON Lines or CSV.",
            path=file.path,
        )


def read_table(table: Table, request: Request) -> Source:
    sample = _first_rows(table)
    if not sample:
        return Source(["table"], iter([]))
    finder = LayoutFinder(
        table.file.path,
        sample,
        table.header,
        table.usually_has_header,
        lambda: _sample_of_all(table),
        request,
    )
    layout, own_labels = finder.find(), None
    if layout.label:
        is_certain = layout.label.name in LABELS or (len(layout.columns) == 2 and not layout.header)
        own_labels = OwnLabels(frozenset(layout.label.values), is_certain)
    return Source(["table"], _documents(table, layout, request), own_labels=own_labels)


def _first_rows(table: Table) -> list[list[str]]:
    sample, characters = [], 0
    for row in islice(table.filled_rows(), SAMPLE_ROWS):
        sample.append(row)
        characters += sum(map(len, row))
        if characters > SAMPLE_CHARACTERS:
            break
    return sample


def _sample_of_all(table: Table) -> list[list[str]]:
    """Random rows of the whole table, other than its first few, with their cells cut short."""
    chance = random.Random(0)
    rows = ([cell[:100] for cell in row] for row in islice(table.filled_rows(), MAX_TITLE_ROWS + 1, None))
    return heapq.nsmallest(SAMPLE_ROWS, rows, key=lambda _: chance.random())


def _documents(table: Table, layout: Layout, request: Request) -> Iterator[Document]:
    laid_out = LaidOutTable(table, layout)
    label = layout.label.index if layout.label and request.needs_labels else None
    texts, width = [column.index for column in layout.texts], len(layout.columns)
    names = _class_names(table, layout, request) if label is not None else {}
    answers = layout.answers if request.needs_labels and label is None else []
    _describe(table, layout, request)
    if answers:
        _check_some_confirmed(laid_out, request)
    prefix, last_number, repeated_headers = f"{request.prefix}{table.name}:", 0, []
    rows = dropwhile(lambda entry: entry[0] == ABOVE, laid_out.numbered_rows())
    for number, (kind, row) in enumerate(islice(rows, bool(layout.header), None), 1):
        if kind == HEADER:
            repeated_headers.append(f"{prefix}{number}")
            continue
        if not row or not (request.is_new_text or any(map(str.strip, row))):
            continue
        if request.is_new_text:  # Each row gets an answer, so that the answers can be pasted back.
            yield from (
                TableRow(f"{prefix}{blank}", "", blank, table=laid_out)
                for blank in range(last_number + 1, number)
            )
        last_number = number
        if len(row) != width:
            row = laid_out.fitted(row, number)
        text = row[texts[0]] if len(texts) == 1 else "\n".join([row[column] for column in texts])
        category = (request.category or "") if label is None else row[label].strip()
        if answers:
            category = _confirmed_label(row, layout)
        if UNCALCULATED in text or category == UNCALCULATED:
            raise LanmuError(
                "{place}: the file holds a formula here, but not its value. Open it in Excel and save it "
                "again.",
                place=laid_out.place(number),
            )
        if names and category:
            category = _class_name(names, category, laid_out, number)
        own_id = row[layout.id.index].strip().removeprefix(UNCALCULATED) if layout.id else ""
        yield TableRow(own_id or f"{prefix}{number}", category, number, text, table=laid_out)
    request.note("repeated_headers", repeated_headers)


def _confirmed_label(row: list[str], layout: Layout) -> str:
    """The last word counts, in a table that was classified twice."""
    return next(filter(None, (block.confirmed_label(row) for block in reversed(layout.answers))), "")


def _check_some_confirmed(table: LaidOutTable, request: Request) -> None:
    rows = (table.fitted(row, number) for number, row in table.numbered_rows() if number > HEADER)
    if not any(_confirmed_label(row, table.layout) for row in rows):
        raise LanmuError(
            "{path}: this looks like a sheet from `lanmu predict`, and a model's answers are not labels. "
            "In its column `correction`, type the right category or (keep) for each row that you have "
            "checked. If it has labels of your own, name them with --label-column.",
            path=table.table.file.path,
        )
    request.note("answer_sheet", [table.table.name])


def _describe(table: Table, layout: Layout, request: Request) -> None:
    """Say what was decided, once for all the tables that have the same layout."""
    label = layout.label if request.needs_labels else None
    used = {column.index for column in (*layout.texts, label, layout.id) if column}
    text_titles = [title_of(column) for column in layout.texts]
    notes = [
        Note.listing("text_columns" if layout.header else "text_columns_no_header", text_titles),
        Note.listing("label_column", [title_of(label)] if label else []),
        Note.listing(
            "columns_not_read",
            (title_of(c) for c in layout.columns if c.index not in used and (c.title or c.values)),
        ),
        Note("title_rows", count=layout.title_rows),
    ]
    decisions = [note for note in notes if note.count]
    if decisions not in (known.decisions for known in request.log.tables):
        request.log.tables.append(TableNote(table.name, decisions))
    if request.log.text_columns is None:
        names = text_titles if layout.header else []
        numbers = [column.index + 1 for column in layout.texts]
        request.log.text_columns = TextColumns(names, numbers, len(layout.columns))


def _class_names(table: Table, layout: Layout, request: Request) -> dict[str, str]:
    assert layout.label
    cells, index = layout.label.cells, layout.label.index
    if 2 * sum(map(str.isdecimal, cells)) <= len(cells):
        return {}
    rows = LaidOutTable(table, layout).numbered_rows()
    ids = (row[index].strip() for number, row in rows if number > HEADER and len(row) == len(layout.columns))
    return class_names(table.file, ids, bool(layout.header), request)


def _class_name(names: dict[str, str], label: str, table: LaidOutTable, number: int) -> str:
    name = names.get(label) or names.get(label.lstrip("0") or "0")
    if name is None:
        raise LanmuError(
            "{place}: class.txt has no name for the id {label}. Correct one of the two, or give "
            "--class-ids 0, 1 or ignore. A document may have only one category.",
            place=table.place(number),
            label=label[:20],
        )
    return name
