"""Lines in which only a space divides the text from a label after it or before it."""

import re
from collections.abc import Iterator

from lanmu.corpus.file_types import DELIMITED
from lanmu.corpus.forms import delimited
from lanmu.corpus.request import Request, Source
from lanmu.corpus.tables.table import Table, read_table
from lanmu.corpus.tree import Entry, File

_LABEL_LAST = re.compile(r"(.*\S)[ \u3000]+([\w-]{1,20})")
_LABEL_FIRST = re.compile(r"([\w-]{1,20})[ \u3000]+(.*\S)")
MIN_LINES, MAX_LABELS = 6, 60


def _pattern(file: File, request: Request) -> re.Pattern[str] | None:
    """The pattern for the end of the lines that has a few values over and over. Ids win over words."""
    lines = [line.strip() for line in request.head(file)]
    if len(lines) < MIN_LINES or any("\t" in line or "_!_" in line for line in lines):
        return None
    fitting = []
    for pattern, group in ((_LABEL_LAST, 2), (_LABEL_FIRST, 1)):
        labels = [match[group] for match in map(pattern.fullmatch, lines) if match]
        # Text that is cut into words may end with the same few words, so only ids count without a need.
        is_likely = request.needs_labels or all(map(str.isdecimal, labels))
        if (
            len(labels) >= 0.95 * len(lines)
            and len(set(labels)) <= min(len(labels) / 2, MAX_LABELS)
            and is_likely
        ):
            fitting.append((len(set(labels)) > 1, all(map(str.isdecimal, labels)), group, pattern))
    return max(fitting)[-1] if fitting else None


def recognises(entry: Entry, request: Request) -> bool:
    if (
        not isinstance(entry, File)
        or entry.suffix in DELIMITED
        or request.options.separator
        or request.by_line
    ):
        return False
    return _pattern(entry, request) is not None and not delimited.is_evident(entry, request)


def read(file: File, request: Request) -> Source:
    pattern = _pattern(file, request)
    assert pattern

    def rows() -> Iterator[list[str]]:
        for line in map(str.strip, request.lines(file)):
            if match := pattern.fullmatch(line):
                yield list(match.groups())
            else:  # It has no label, and is counted as such.
                yield [] if not line else [line, ""] if pattern is _LABEL_LAST else ["", line]

    return read_table(Table(file, file.name, rows), request)
