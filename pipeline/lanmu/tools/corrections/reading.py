"""Reading the sheets of --corrections. `correcting.py` applies what they say."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from lanmu.base.messages import LanmuError
from lanmu.base.settings import Settings
from lanmu.corpus.file_types import WORKBOOKS
from lanmu.corpus.forms.delimited import delimited_table
from lanmu.corpus.readers import open_request
from lanmu.corpus.request import Request
from lanmu.corpus.sheet_format import (
    ANSWER_COLUMNS,
    CONFIRM_WORDS,
    KEEP_WORDS,
    TextKey,
    label_hash,
    parse_key,
    plain_word,
    unmarked,
)
from lanmu.corpus.tables.excel import read_sheets
from lanmu.corpus.tables.table import UNCALCULATED, Table
from lanmu.corpus.tree import disk_file
from lanmu.tools.corrections.correcting import Correction, Sheets

SEARCHED_ROWS = 200
_CORRECTION = re.compile(r"(lanmu\d*_|)correction")
_CONFIDENCE = re.compile(r"([01]([.,]\d+)?|[\d.,]+%)?")
_ROW_ID = re.compile(r".*\.[A-Za-z]+(:.+)?:\d+")


@dataclass(frozen=True)
class _Columns:
    """Where lanmu's columns are in a sheet, counted from 0."""

    correction: int
    key: int | None = None
    category: int | None = None
    best_guess: int | None = None
    id: int | None = None


def read_corrections(paths: Iterable[str], scratch: Path | None) -> Sheets:
    """A sheet is read as lanmu or Excel saved it, whatever the options say of the corpus."""
    with open_request(Settings(), scratch) as request:
        corrections = [one for path in paths for one in _read_file(Path(path), request)]
    return Sheets(corrections, request.notes())


def _read_file(path: Path, request: Request) -> list[Correction]:
    if not path.is_file():
        raise LanmuError(
            "--corrections {path}: no such file. Check the path, or give --corrections none.", path=path
        )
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
            "--corrections {path}: this is not a sheet of corrections. Fill in a sheet from `lanmu audit "
            "--output` or `lanmu predict --output`, and keep its columns `correction` and `key`. A sheet "
            "of your own needs just the columns `id` and `correction`.",
            path=path,
        )
    corrections = [correction for table, columns in blocks for correction in _filled_rows(table, columns)]
    if not corrections:
        request.note("no_corrections", [file.name])
    return corrections


def _find_columns(table: Table) -> list[_Columns]:
    """A table that was classified twice has two sets of lanmu's columns."""
    rows = list(islice(table.filled_rows(), SEARCHED_ROWS))
    named = ([cell.strip().casefold() if len(cell) < 40 else "" for cell in row] for row in rows)
    header = next((row for row in named if any(map(_CORRECTION.fullmatch, row))), None)
    if header is None:
        keys = dict.fromkeys(
            column for row in rows for column, cell in enumerate(row) if parse_key(cell[:500])
        )
        return [_columns_by_place(key, rows, table) for key in keys]
    prefixes = [match[1] for name in header if (match := _CORRECTION.fullmatch(name))]
    if len(set(prefixes)) < len(prefixes):
        raise LanmuError(
            "--corrections {name}: two of its columns are called `correction`. Keep one.", name=table.name
        )
    if keyed := [prefix for prefix in prefixes if f"{prefix}key" in header]:
        return [_columns_by_name(prefix, header, rows) for prefix in keyed]
    # The ids in a sheet from `predict` are not those of the corpus, so such a sheet needs its keys.
    if prefixes != [""] or "id" not in header or "confidence" in header:
        raise LanmuError("--corrections {name}: its column `key` is missing. Put it back.", name=table.name)
    return [_Columns(header.index("correction"), id=header.index("id"))]


def _columns_by_name(prefix: str, header: list[str], rows: list[list[str]]) -> _Columns:
    def called(name: str) -> list[int]:
        return [column for column, own in enumerate(header) if own == prefix + name]

    # The user may have added a column of the same name as one of lanmu's. The keys tell which is which.
    key = max(called("key"), key=lambda column: sum(bool(parse_key(_cell(row, column))) for row in rows))
    category = max(called("category"), key=lambda column: _rows_as_written(rows, column, key), default=None)
    return _Columns(called("correction")[0], key, category, next(iter(called("best_guess")), None))


def _rows_as_written(rows: list[list[str]], category: int, key: int) -> int:
    keys = (parse_key(_cell(row, key)) for row in rows)
    return sum(
        own is not None and own.shown == label_hash(_cell(row, category)[:200])
        for row, own in zip(rows, keys, strict=True)
    )


def _columns_by_place(key: int, rows: list[list[str]], table: Table) -> _Columns:
    """A table that had no header came back without one, so lanmu's columns must be as they were written."""
    place = {name: key + 1 - len(ANSWER_COLUMNS) + number for number, name in enumerate(ANSWER_COLUMNS)}
    keyed = [row for row in rows if isinstance(parse_key(_cell(row, key)), TextKey)]
    if (
        place["category"] < 0
        or not all(_CONFIDENCE.fullmatch(_cell(row, place["confidence"])) for row in keyed)
        or not any(re.search("[.,]", _cell(row, place["confidence"])) for row in keyed)
    ):
        raise LanmuError(
            "--corrections {name}: the column `correction` is missing, or has no name and has moved. Put "
            "it back, or add a header row that names the columns `correction` and `key`.",
            name=table.name,
        )
    return _Columns(place["correction"], key, place["category"], place["best_guess"])


def _filled_rows(table: Table, columns: _Columns) -> Iterator[Correction]:
    for number, row in enumerate(table.rows(), 1):
        typed, category = _cell(row, columns.correction), _cell(row, columns.category)
        key, place = parse_key(_cell(row, columns.key)), f"{table.name}:{number}"
        if key is None:
            if typed and not _CORRECTION.fullmatch(typed.casefold()):  # The header is no correction.
                yield Correction(place, typed, id=_stable_id(_cell(row, columns.id), place))
            continue
        answers = [typed] if typed else []
        if category and label_hash(category) != key.shown:  # The user has typed over the category.
            answers = [category] if plain_word(typed) in KEEP_WORDS | CONFIRM_WORDS else [*answers, category]
        for answer in answers:
            if isinstance(key, TextKey):
                yield Correction(
                    place, answer, category or _cell(row, columns.best_guess), text=key.text_in(row)
                )
            else:
                yield Correction(place, answer, key=key)


def _stable_id(name: str, place: str) -> str | None:
    if _ROW_ID.fullmatch(name):
        raise LanmuError(
            "--corrections {place}: the id {name} is a row's number, which changes when rows are sorted "
            "or inserted. Use a sheet from `lanmu audit --output`, or give the corpus a column `id`.",
            place=place,
            name=name,
        )
    return name or None


def _cell(row: list[str], column: int | None) -> str:
    text = "" if column is None or column >= len(row) else row[column].strip()
    return "=" if text == UNCALCULATED else unmarked(text)
