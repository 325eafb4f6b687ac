"""Excel and JSON files as rows of strings. No cell is retyped: `01` and `NA` stay as they are."""

import json
import warnings
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

from lanmu.base.decoding import file_lines
from lanmu.base.errors import LanmuError, some
from lanmu.corpus.document import Reading

SAMPLE_ROWS = 2000
MOST_WHOLE_FILE_BYTES = 500 << 20


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return " ".join(map(_cell, value))
    if value is None or value != value:
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _check_whole_size(path: Path) -> None:
    if path.stat().st_size > MOST_WHOLE_FILE_BYTES:
        raise LanmuError(f"{path}: over 500 MB, and this format must be read whole. Use JSON Lines or CSV.")


def excel(path: Path, notes: list[str]) -> Iterator[list[str]]:
    import pandas as pd

    _check_whole_size(path)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About styles and extensions, which are not read.
            sheets = pd.read_excel(path, None, header=None, dtype=object, na_filter=False, engine="openpyxl")
    except OSError:
        raise
    except Exception as error:  # zipfile, the XML parser and openpyxl each raise their own.
        raise LanmuError(f"{path}: not a readable .xlsx file. Open it in Excel and save it again.") from error
    longest = max(sheets, key=lambda name: len(sheets[name]))
    if others := [name for name, sheet in sheets.items() if name != longest and len(sheet)]:
        notes.append(f"{path.name}: read the longest sheet, {longest}, and not {some(others)}.")
    return ([_cell(value) for value in row] for row in sheets[longest].to_numpy())


def is_json(path: Path, head: list[str]) -> bool:
    start = "".join("".join(line[:40] for line in head[:3]).split())
    return path.suffix.lower() in (".json", ".jsonl", ".ndjson") or start.startswith(('{"', '[{"'))


def json_rows(path: Path, reading: Reading) -> Iterator[list[str]]:
    """The records' keys, and then each record."""
    records = _json_records(path, reading)
    sample = list(islice(records, SAMPLE_ROWS))
    if not any(isinstance(record, dict) for record in sample):
        names = []
    else:
        keys = (key for record in sample if isinstance(record, dict) for key in record)
        names = list(dict.fromkeys(key.strip().lower() for key in keys))
        yield names
    for record in chain(sample, records):
        if isinstance(record, dict):
            fields = {key.strip().lower(): value for key, value in record.items()}
            yield [_cell(fields.get(name)) for name in names]
        else:
            yield [_cell(value) for value in (record if isinstance(record, list) else [record])]


def _json_records(path: Path, reading: Reading) -> Iterator[Any]:
    head = list(islice(filter(str.strip, file_lines(path, reading.encoding)), 2))
    per_line = False
    with suppress(ValueError, RecursionError):
        per_line = len(head) == 2 and isinstance(json.loads(head[0], strict=False), dict | list)
    if per_line:
        for number, line in enumerate(file_lines(path, reading.encoding), 1):
            if line.strip():
                yield _parse_json(line, path, number)
    elif head:
        _check_whole_size(path)
        yield from _unwrap(_parse_json("".join(file_lines(path, reading.encoding)), path, 1), path)


def _parse_json(text: str, path: Path, first_line: int) -> Any:
    try:
        return json.loads(text.rstrip(), strict=False, parse_int=str)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise LanmuError(f"{path}, line {line}: not valid JSON ({error.msg}). Correct the line.") from None
    except RecursionError:
        raise LanmuError(f"{path}: the JSON is nested too deeply. Save a list of records.") from None


def _unwrap(value: Any, path: Path) -> list[Any]:
    """The records of a list, of {"data": [...]}, or of any layout that pandas writes."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if all(isinstance(value.get(key), list) for key in ("columns", "data")):
        return [value["columns"], *value["data"]]
    lists = [
        inner for inner in value.values() if isinstance(inner, list) and inner and isinstance(inner[0], dict)
    ]
    if len(lists) == 1:
        return lists[0]
    if not all(isinstance(inner, dict | list) for inner in value.values()):
        return [value]
    import pandas as pd

    try:
        table = pd.DataFrame(value, dtype=object)
    except ValueError:
        raise LanmuError(f"{path}: the JSON is not a table. Save a list of records.") from None
    return (table.T if all(map(str.isdigit, value)) else table).to_dict("records")
