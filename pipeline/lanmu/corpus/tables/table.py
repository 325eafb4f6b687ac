"""A document for each row of a table, whatever its file format."""

import heapq
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from lanmu.base.errors import LanmuError
from lanmu.base.messages import Note
from lanmu.corpus.document import Document
from lanmu.corpus.request import OwnLabels, Request, Source, TableNote, TextColumns
from lanmu.corpus.tables.class_file import class_names
from lanmu.corpus.tables.header import LABELS, MAX_TITLE_ROWS
from lanmu.corpus.tables.layout import Layout, LayoutFinder, title_of
from lanmu.corpus.tree import File

SAMPLE_ROWS, SAMPLE_CHARACTERS = 2000, 20_000_000
MAX_WHOLE_FILE_BYTES = 500 << 20
UNCALCULATED = "\0="  # stands for a formula whose value the file does not hold


@dataclass(frozen=True)
class Table:
    file: File
    name: str  # what the ids of its rows start with
    rows: Callable[[], Iterator[list[str]]]  # Each call starts again. A blank line is an empty row.
    header: list[str] | None = None  # for a format that names its columns apart from its rows
    separator: str = " "
    usually_has_header: bool = False

    def filled_rows(self) -> Iterator[list[str]]:
        return (row for row in self.rows() if any(map(str.strip, row)))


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
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def check_can_be_read_whole(file: File) -> None:
    if file.size() > MAX_WHOLE_FILE_BYTES:
        raise LanmuError(
            f"{file.path}: over the limit of 500 MB for a format that must be read whole. Use JSON "
            "Lines or CSV."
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


def _rows_below_header(table: Table, layout: Layout) -> Iterator[list[str]]:
    rows = table.rows()
    to_skip = layout.title_rows + (bool(layout.header) and not table.header)
    while to_skip:
        to_skip -= any(map(str.strip, next(rows)))
    return rows


def _documents(table: Table, layout: Layout, request: Request) -> Iterator[Document]:
    """A row's number is its distance from the header, so blank rows count too."""
    label = layout.label.index if layout.label and request.needs_labels else None
    texts, width = [column.index for column in layout.texts], len(layout.columns)
    names = _class_names(table, layout, request) if label is not None else {}
    _describe(table, layout, request)
    prefix, last_number, repeated_headers = f"{request.prefix}{table.name}:", 0, []
    for number, row in enumerate(_rows_below_header(table, layout), 1):
        if row == layout.header and not table.header:
            repeated_headers.append(f"{prefix}{number}")
            continue
        if not row or not (request.is_new_text or any(map(str.strip, row))):
            continue
        if request.is_new_text:  # Each row gets an answer, so that the answers can be pasted back.
            yield from (Document(f"{prefix}{blank}", "", blank) for blank in range(last_number + 1, number))
        last_number = number
        if len(row) != width:
            row = _fitted(row, layout, table, number)
        text = row[texts[0]] if len(texts) == 1 else "\n".join([row[column] for column in texts])
        category = (request.category or "") if label is None else row[label].strip()
        if UNCALCULATED in text or category == UNCALCULATED:
            raise LanmuError(
                f"{table.file.path}, row {number}: the file holds a formula here, but not its value. "
                "Open it in Excel and save it again."
            )
        if names and category:
            category = _class_name(names, category, table, number)
        own_id = row[layout.id.index].strip().removeprefix(UNCALCULATED) if layout.id else ""
        yield Document(own_id or f"{prefix}{number}", category, number, text)
    request.note("repeated_headers", repeated_headers)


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


def _fitted(row: list[str], layout: Layout, table: Table, number: int) -> list[str]:
    """Pad a short row. In a long one, the extra fields can only be pieces of the text."""
    width, text = len(layout.columns), layout.texts[-1].index
    while len(row) > width and not row[-1].strip():
        row = row[:-1]
    extra = len(row) - width
    if extra <= 0:
        return row + [""] * -extra
    if width > 2 and text != width - 1:
        raise LanmuError(
            f"{table.file.path}, row {number}: {len(row)} fields where the table has {width}. "
            "Put quotes around the field that holds the separator."
        )
    return [*row[:text], table.separator.join(row[text : text + extra + 1]), *row[text + extra + 1 :]]


def _class_names(table: Table, layout: Layout, request: Request) -> dict[str, str]:
    assert layout.label
    cells, index = layout.label.cells, layout.label.index
    if 2 * sum(map(str.isdecimal, cells)) <= len(cells):
        return {}
    ids = (row[index].strip() for row in _rows_below_header(table, layout) if len(row) == len(layout.columns))
    return class_names(table.file, ids, bool(layout.header), request)


def _class_name(names: dict[str, str], label: str, table: Table, number: int) -> str:
    name = names.get(label) or names.get(label.lstrip("0") or "0")
    if name is None:
        raise LanmuError(
            f"{table.file.path}, row {number}: class.txt has no name for the id {label[:20]}. Correct one of "
            "the two, or give --class-ids 0, 1 or ignore. A document may have only one category."
        )
    return name
