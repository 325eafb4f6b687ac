"""A document per row: CSV, TSV, Excel, JSON and JSON Lines."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from lanmu.base.decoding import file_lines, read_list
from lanmu.base.errors import LanmuError, plural
from lanmu.corpus import rows as readers
from lanmu.corpus.columns import Layout, find_layout
from lanmu.corpus.delimited import delimited, find_separator
from lanmu.corpus.document import Document, Reading
from lanmu.corpus.listing import readable

EXCEL = (".xlsx", ".xlsm")
SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", *EXCEL)
CLASS_FILES = ("class.txt", "classes.txt")


def head_of(path: Path, reading: Reading) -> list[str]:
    """The first lines that are not blank."""
    head, size = [], 0
    for line in filter(str.strip, file_lines(path, reading.encoding)):
        head.append(line)
        size += len(line)
        if len(head) == 300 or size > 1 << 20:
            break
    return head


def class_file(table: Path) -> Path | None:
    return next(
        (file for file in sorted(table.parent.glob("[cC]*")) if file.name.lower() in CLASS_FILES), None
    )


def read_table(path: Path, reading: Reading, notes: list[str], labelled: bool = True) -> Iterator[Document]:
    rows, separator = _rows(path, reading, notes, labelled)
    # In new text an empty cell is an empty document, so that the answers line up with the rows.
    rows = (row for row in rows if any(map(str.strip, row)) or (row == [""] and not labelled))
    start = list(islice(rows, readers.SAMPLE_ROWS))
    sample = [row for row in start if row != [""]]
    if not sample:
        return
    name, layout = readable(path.name), find_layout(path, sample, reading, labelled)
    texts = " and ".join(map(layout.name, layout.texts))
    label = "" if layout.label is None else f", category from {layout.name(layout.label)}"
    above = layout.first_row - bool(layout.header)
    title = f"; {plural(above, 'title row')} not read" if above else ""
    header = "a header" if layout.header else "no header"
    notes.append(f"{name}: {header}; text from {texts}{label}{title}.")

    filled = [place for place, row in enumerate(start) if row != [""]]
    sample = start[filled[layout.first_row - 1] + 1 :] if layout.first_row else start
    classes = _class_names(path, sample, layout)
    body = (row for row in chain(sample, rows) if row != layout.header)
    for number, row in enumerate(body, 1):
        if len(row) != layout.width:
            row = _fitted(row, layout, separator, f"{path}, row {number}")
        category = "" if layout.label is None else row[layout.label].strip()
        if classes and category:
            if not category.isdecimal() or int(category) >= len(classes):
                raise LanmuError(
                    f"{path}, row {number}: class.txt names the ids 0 to {len(classes) - 1}, "
                    f"but the id here is {category[:20]}. Correct one of the two."
                )
            category = classes[int(category)]
        own_id = "" if layout.id is None else row[layout.id].strip()
        text = "\n".join([row[column] for column in layout.texts])
        yield Document(own_id or f"{name}:{number}", category, number, text)


def _rows(path: Path, reading: Reading, notes: list[str], labelled: bool) -> tuple[Iterator[list[str]], str]:
    if path.suffix.lower() in EXCEL:
        return readers.excel(path, notes), " "
    head = head_of(path, reading)
    if not head or readers.is_json(path, head):
        return readers.json_rows(path, reading), " "
    separator = reading.separator or find_separator(head)
    if separator is None and labelled:
        raise LanmuError(
            f"{path}: not a form of corpus that lanmu knows, and no tab, comma or semicolon divides its "
            "lines. Give --separator, or name a folder that holds a folder for each category."
        )
    separator = separator or ("\t" if path.suffix.lower() == ".tsv" else ",")
    return delimited(path, file_lines(path, reading.encoding), head, separator), separator


def _fitted(row: list[str], layout: Layout, separator: str, place: str) -> list[str]:
    """Pad a short row. In a long one, the extra fields can only be pieces of the text."""
    while len(row) > layout.width and not row[-1].strip():
        row = row[:-1]
    extra, column = len(row) - layout.width, layout.texts[-1]
    if extra <= 0:
        return row + [""] * -extra
    if layout.width > 2 and column != layout.width - 1:
        raise LanmuError(
            f"{place}: {len(row)} fields where the table has {layout.width}. "
            "Put quotes around the field that holds the separator."
        )
    return [*row[:column], separator.join(row[column : column + extra + 1]), *row[column + extra + 1 :]]


def _class_names(path: Path, sample: list[list[str]], layout: Layout) -> list[str]:
    """The names in class.txt, where the labels are ids."""
    file = class_file(path)
    if file is None or layout.label is None:
        return []
    labels = [row[layout.label].strip() for row in sample if len(row) == layout.width]
    if 2 * sum(map(str.isdecimal, labels)) <= len(labels):
        return []
    return [line.strip() for line in read_list(file)[0].splitlines() if line.strip()]
