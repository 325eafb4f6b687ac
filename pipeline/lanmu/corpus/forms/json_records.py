"""JSON and JSON Lines, with a record for each document."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from lanmu.base.messages import LanmuError
from lanmu.corpus.file_types import JSON
from lanmu.corpus.request import Request, Source
from lanmu.corpus.tables.table import Table, cell_text, check_can_be_read_whole, read_table
from lanmu.corpus.tree import Entry, File

_WRAPPERS = ("data", "result", "results", "items", "list", "rows", "records")
_DECODER = json.JSONDecoder(strict=False, parse_int=str)


def recognises(entry: Entry, request: Request) -> bool:
    if not isinstance(entry, File) or request.by_line:
        return False
    start = "".join("".join(line[:40] for line in request.head(entry)[:3]).split())
    return entry.suffix in JSON or start.startswith(('{"', '[{"'))


def read(file: File, request: Request) -> Source:
    records = _record_reader(file, request)
    # A key may first appear in the last record, so all of them are looked at.
    keys = list(dict.fromkeys(key for record in records() if isinstance(record, dict) for key in record))
    names = list(dict.fromkeys(map(_column_name, keys)))
    columns = {key: names.index(_column_name(key)) for key in keys}

    def rows() -> Iterator[list[str]]:
        for record in records():
            if isinstance(record, dict):
                row = [""] * len(names)
                for key, value in record.items():  # "Text" and "text" are one column.
                    before, text = row[columns[key]], cell_text(value)
                    row[columns[key]] = f"{before}\n{text}" if before and text else before or text
                yield row or [""]
            else:
                yield [cell_text(value) for value in (record if isinstance(record, list) else [record])]

    spellings = {_column_name(key): str(key) for key in reversed(keys)}
    return read_table(
        Table(file, file.name, rows, header=[spellings[name] for name in names] or None), request
    )


def _column_name(key: object) -> str:
    return str(key).strip().lower()


def _record_reader(file: File, request: Request) -> Callable[[], Iterator[Any]]:
    """A function that goes through the records. JSON Lines are streamed, and other JSON is read whole."""

    def json_lines() -> Iterator[Any]:
        for number, line in enumerate(request.lines(file), 1):
            if line.strip():
                yield _parse(line, file, number)

    head = request.head(file)
    if not head or (len(head) > 1 and _is_a_record(head[0])):
        return json_lines
    check_can_be_read_whole(file)
    records = _unwrap(_parse(request.whole_text(file), file, 1), file, request)
    return lambda: iter(records)


def _is_a_record(line: str) -> bool:
    try:
        return isinstance(json.loads(line, strict=False), dict | list)
    except (ValueError, RecursionError):
        return False


def _parse(text: str, file: File, first_line: int) -> Any:
    try:
        return _DECODER.decode(text.rstrip())
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise LanmuError(
            "{path}, line {line}: this is not valid JSON at character {column}. Correct the line.",
            path=file.path,
            line=line,
            column=error.colno,
        ) from None
    except RecursionError:
        raise LanmuError(
            "{path}: the JSON is nested too deeply. Save a list of records.", path=file.path
        ) from None


def _unwrap(value: Any, file: File, request: Request) -> list[Any]:
    """The records of a list, of {"data": [...]}, or of any layout that pandas writes."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if all(isinstance(value.get(key), list) for key in ("columns", "data")):
        return [value["columns"], *value["data"]]
    record_lists = [key for key, inner in value.items() if _is_list_of_records(inner)]
    if len(record_lists) == 1:
        request.note("keys_not_read", (key for key in value if key not in record_lists), file.name)
        return value[record_lists[0]]
    wrapped = [key for key in _WRAPPERS if isinstance(value.get(key), dict | list)]
    if len(wrapped) == 1 and not record_lists:  # A web service's answer, such as {"code": 0, "data": {…}}
        request.note("keys_not_read", (key for key in value if key not in wrapped), file.name)
        return _unwrap(value[wrapped[0]], file, request)
    if not all(isinstance(inner, dict | list) for inner in value.values()):
        return [value]
    import pandas as pd

    try:
        if record_lists:
            raise ValueError("there are several tables")
        table = pd.DataFrame(value, dtype=object)
    except ValueError:
        raise LanmuError(
            "{path}: the JSON is not one table. Save a list of records.", path=file.path
        ) from None
    return (table.T if all(map(str.isdigit, value)) else table).to_dict("records")


def _is_list_of_records(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)
