"""CSV, TSV and other text tables with a separator between their fields."""

import re
from collections import Counter

from lanmu.corpus.file_types import DELIMITED
from lanmu.corpus.request import Request, Source
from lanmu.corpus.tables.columns import looks_like_records
from lanmu.corpus.tables.quoting import split_head, split_rows, usual_width
from lanmu.corpus.tables.table import Table, read_table
from lanmu.corpus.tree import Entry, File

SEPARATORS = ("\t", ",", ";", "|", "\x01")
_ENTITY = re.compile(r"&#?\w{2,8};")  # The semicolon of &nbsp; divides nothing.
# Home-made separators read the same from both ends, as _!_, |,| and ||| do.
_HOME_MADE = re.compile(r"([|@#$^~*+_]|:(?=:))([|,;:@#$^~*+=!_]*)\1")


def find_separator(head: list[str]) -> str | None:
    """The separator that gives the most rows one width. A tab, and then a longer separator, wins a tie."""
    in_lines = Counter(mark for line in head for mark in _home_made_separators(line))
    home_made = [mark for mark, lines in in_lines.most_common(2) if lines >= 0.9 * len(head)]
    shares = {}
    for separator in (SEPARATORS[0], *home_made, *SEPARATORS[1:]):
        rows = split_head(head, separator)
        if 2 * sum(len(row) > 1 for row in rows) >= len(rows):
            shares[separator] = usual_width(rows)[1]
    return max(shares, key=shares.__getitem__, default=None)


def _home_made_separators(line: str) -> set[str]:
    """A separator is doubled around an empty field, so the shortest one on the line is taken."""
    marks = sorted((match[0] for match in _HOME_MADE.finditer(line[:10_000]) if match[0] != "__"), key=len)
    return set(marks[:1])


def is_evident(file: File, request: Request) -> bool:
    """Whether a file that is not named as a table plainly is one, and is not an article with commas in it."""
    head = [_ENTITY.sub(" ", line) for line in request.head(file)]
    if len(head) < 2 or head[0].lstrip().startswith("<") or not (separator := find_separator(head)):
        return False
    return looks_like_records(split_head(head, separator))


def recognises(entry: Entry, request: Request) -> bool:
    if not isinstance(entry, File) or request.by_line:
        return False
    options = request.options
    if entry.suffix in DELIMITED:
        return not request.needs_labels or bool(
            options.separator or find_separator(request.head(entry) or [""])
        )
    if options.separator or (request.is_new_text and options.text_column):
        return True
    if request.needs_labels:
        return find_separator(request.head(entry) or [""]) is not None
    return is_evident(entry, request)


def read(file: File, request: Request) -> Source:
    return read_table(delimited_table(file, request), request)


def delimited_table(file: File, request: Request) -> Table:
    head = request.head(file)
    separator = (
        request.option("separator")
        or find_separator(head or [""])
        or ("\t" if file.suffix == ".tsv" else ",")
    )
    return Table(
        file,
        file.name,
        rows=lambda: split_rows(file.path, request.lines(file), head, separator),
        separator=separator,
        usually_has_header=file.suffix in DELIMITED,
    )
