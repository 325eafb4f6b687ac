"""Naming a table's category ids from the class.txt beside it."""

import re
from collections.abc import Iterator

from lanmu.base.decoding import MAX_BYTES, decode_list
from lanmu.base.messages import LanmuError, list_names
from lanmu.corpus.names import part_of
from lanmu.corpus.request import Request
from lanmu.corpus.tree import File

_ID_FIRST = re.compile(r"(?P<id>[0-9]{1,9})[\s,:：]+(?P<name>\D.*)")
_ID_LAST = re.compile(r"(?P<name>.*?\D)[\s,:：]+(?P<id>[0-9]{1,9})")


def class_names(table: File, labels: Iterator[str], has_header: bool, request: Request) -> dict[str, str]:
    """The name of each id, or nothing if no class file applies. `labels` goes through the table's ids."""
    file = table.class_file()
    if file is None or request.option("class_ids") == "ignore":
        return {}
    if file.path not in request.log.class_names:  # The first table decides for the others beside it.
        text = decode_list(file.read(MAX_BYTES) or b"", file.path).text
        lines = [line.strip() for line in text.splitlines() if line.strip()]
        names = _with_own_ids(lines)
        if not names:
            first_id = _first_id(table, file, lines, labels, has_header, request)
            names = {str(number): name for number, name in enumerate(lines, first_id)}
        request.log.class_names[file.path] = names
        request.note("class_file_used", (f"{number}={name}" for number, name in names.items()), file.name)
    return request.log.class_names[file.path]


def _with_own_ids(lines: list[str]) -> dict[str, str]:
    """The names by id, if every line gives both, as "0 体育" does."""
    for pattern in (_ID_FIRST, _ID_LAST):
        matches = [match for match in map(pattern.fullmatch, lines) if match]
        if len(matches) == len(lines):
            return {str(int(match["id"])): match["name"].strip() for match in matches}
    return {}


def _first_id(
    table: File, file: File, names: list[str], labels: Iterator[str], has_header: bool, request: Request
) -> int:
    """The id of the first name. Without --class-ids, the ids must fit the names exactly."""
    if given := request.option("class_ids"):
        return int(given)
    ids: set[int] = set()
    for label in labels:
        if label.isdecimal():
            ids.add(int(label[:9]))
        if len(ids) >= len(names):
            break
    # Public data sets have no header, or are named train and test. A user's own table may only lie
    # beside one.
    if not has_header or part_of(table.name):
        for first_id in (0, 1):
            if ids == set(range(first_id, first_id + len(names))):
                return first_id
    raise LanmuError(
        "{path}: {name} ({names}) may not be meant for its ids ({ids}). Give --class-ids 0 or "
        "--class-ids 1 for the id of the first name, or --class-ids ignore to keep the ids as they are.",
        path=table.path,
        name=file.name,
        names=list_names(names, 4),
        ids=list_names(sorted(ids), 4),
    )
