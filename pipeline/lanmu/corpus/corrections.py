"""Reading the sheets of --corrections. `segment/correcting.py` applies what they say."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from lanmu.base.errors import LanmuError
from lanmu.corpus.file_types import WORKBOOKS
from lanmu.corpus.forms.delimited import delimited_table
from lanmu.corpus.request import Request
from lanmu.corpus.sheet_format import ANSWER_COLUMNS, KEEP, DocumentKey, TextKey, label_hash, parse_key
from lanmu.corpus.tables.excel import read_sheets
from lanmu.corpus.tables.table import UNCALCULATED, Table
from lanmu.corpus.tree import disk_file

SEARCHED_ROWS = 200
_ESCAPED = re.compile(
    r"^'(?=\s*[=+\-@＝＋－＠])"
)  # lanmu's CSV files have this mark before a would-be formula.


@dataclass(frozen=True)
class Correction:
    """A row that the user filled in. It names its document in one of three ways, or else is unreadable."""

    place: str  # the file and row, for messages
    answer: str  # a category or a word such as (drop), as it was typed
    shown: str = ""  # the category that the row showed
    key: DocumentKey | None = None
    id: str | None = None
    text: str | None = None  # of a row from `predict`


@dataclass(frozen=True)
class _Columns:
    """Where lanmu's columns are in a sheet, counted from 0."""

    correction: int
    key: int | None = None
    category: int | None = None
    best_guess: int | None = None
    id: int | None = None


def read_corrections(path: Path, request: Request) -> list[Correction]:
    if not path.is_file():
        raise LanmuError(f"--corrections {path}: no such file. Check the path, or give --corrections none.")
    file = disk_file(path)
    if file.suffix in WORKBOOKS:
        sheets = read_sheets(file, request.spool)
        names = [f"{file.name}:{sheet.name}" if len(sheets) > 1 else file.name for sheet in sheets]
        tables = [Table(file, name, sheet.full_rows) for name, sheet in zip(names, sheets, strict=True)]
    else:
        tables = [delimited_table(file, request)]
    blocks = [(table, columns) for table in tables for columns in _find_columns(table)]
    if not blocks:
        raise LanmuError(
            f"--corrections {path}: this is not a sheet of corrections. Fill in a sheet from `lanmu audit "
            "--output` or `lanmu predict --output`, and keep its columns `correction` and `key`. "
            "A sheet of your own needs just the columns `id` and `correction`."
        )
    corrections = [correction for table, columns in blocks for correction in _filled_rows(table, columns)]
    if not corrections:
        request.note("no_corrections", [file.name])
    return corrections


def _find_columns(table: Table) -> list[_Columns]:
    """A table that was classified twice has two sets of lanmu's columns."""
    rows = list(islice(table.filled_rows(), SEARCHED_ROWS))
    names = [[cell.strip().casefold() if len(cell) < 40 else "" for cell in row] for row in rows]
    keys = Counter(column for row in rows for column, cell in enumerate(row) if parse_key(cell[:500]))
    if keys:
        return [_columns_beside(column, names, table) for column in keys]
    # The ids in a sheet from `predict` are not those of the corpus, so such a sheet needs its keys.
    for header in names:
        if {"id", "correction"} <= set(header) and ("confidence" not in header or "key" in header):
            is_own = "key" not in header
            key, own_id = (None, header.index("id")) if is_own else (header.index("key"), None)
            return [_Columns(header.index("correction"), key, id=own_id)]
    return []


def _columns_beside(key: int, names: list[list[str]], table: Table) -> _Columns:
    header = next(
        (row for row in names if key < len(row) and re.fullmatch(r"(lanmu\d*_)?key", row[key])), None
    )
    if header is None:  # A table that had no header came back without one, so its columns go by their places.
        header = [""] * (key + 1 - len(ANSWER_COLUMNS)) + list(ANSWER_COLUMNS)
        is_audit = any(cell.startswith("doc-") for row in names for cell in row[key : key + 1])
        if len(header) != key + 1 or is_audit:
            raise LanmuError(f"--corrections {table.name}: its header row is missing. Put it back.")
    prefix = header[key].removesuffix("key")
    correction, category, best_guess = (
        header.index(prefix + name) if prefix + name in header else None
        for name in ("correction", "category", "best_guess")
    )
    if correction is None:
        raise LanmuError(
            f"--corrections {table.name}: the column `{prefix}correction` is missing. Put it back."
        )
    return _Columns(correction, key, category, best_guess)


def _filled_rows(table: Table, columns: _Columns) -> Iterator[Correction]:
    for number, row in enumerate(table.rows(), 1):
        typed, category = _cell(row, columns.correction), _cell(row, columns.category)
        key, place = parse_key(_cell(row, columns.key)), f"{table.name}:{number}"
        if key is None:
            if typed and not typed.casefold().endswith("correction"):  # The header is no correction.
                yield Correction(place, typed, id=_cell(row, columns.id) or None)
            continue
        # The user may have typed over the category instead of filling in the correction.
        is_edited = bool(category) and label_hash(category) != key.shown
        answers = [typed] if typed else []
        if is_edited and typed != KEEP:
            answers.append(category)
        shown = category or _cell(row, columns.best_guess)
        for answer in answers:
            if isinstance(key, TextKey):
                yield Correction(place, answer, shown, text=key.text_in(row))
            else:
                yield Correction(place, answer, shown, key=key)


def _cell(row: list[str], column: int | None) -> str:
    text = "" if column is None or column >= len(row) else row[column].strip()
    return "=" if text == UNCALCULATED else _ESCAPED.sub("", text)
