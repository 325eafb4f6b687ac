"""Splitting delimited text into rows, so that a stray quote loses no row.

This uses the csv module and not pandas. Only its strict mode shows a stray quote, which would otherwise
swallow the rows after it.
"""

import csv
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager

from lanmu.base.decoding import MAX_CHARACTERS
from lanmu.base.messages import LanmuError

NumberedLine = tuple[int, str]


@contextmanager
def _long_fields() -> Iterator[None]:
    """csv's limit on a field's length holds for the whole process, so it is raised only for a moment."""
    usual = csv.field_size_limit(MAX_CHARACTERS)
    try:
        yield
    finally:
        csv.field_size_limit(usual)


def usual_width(rows: list[list[str]]) -> tuple[int, float]:
    """The commonest number of fields above one, and the share of the rows that have it."""
    widths = Counter(len(row) for row in rows if len(row) > 1).most_common(1)
    return (widths[0][0], widths[0][1] / len(rows)) if widths else (1, 0.0)


def split_head(head: list[str], separator: str) -> list[list[str]]:
    """A quick reading of a file's first lines, which forgives wrong quotes."""
    if len(separator) > 1:
        return [_split(line, separator) for line in head]
    lines = (line[:MAX_CHARACTERS].rstrip("\r\n") + "\n" for line in head)
    with _long_fields():
        try:
            return list(csv.reader(lines, delimiter=separator))
        except csv.Error:
            return [_split(line, separator) for line in head]


def split_rows(name: str, lines: Iterator[str], head: list[str], separator: str) -> Iterator[list[str]]:
    """The rows of the file `name`, which starts with the lines of `head`. A blank line is an empty row."""
    width, _ = usual_width(split_head(head, separator))
    unquoted = (_split(line, separator) for line in head if '"' not in line)
    ordinary_rows = [row for row in unquoted if len(row) == width]
    numbered, put_back = enumerate(lines, 1), deque[NumberedLine]()
    row: list[str] = []

    def next_line() -> NumberedLine | None:
        return put_back.popleft() if put_back else next(numbered, None)

    for number, line in iter(next_line, None):
        quoted_row, later_lines = None, None
        if '"' in line and len(separator) == 1:
            quoted_row, later_lines = _quoted_row(line, iter(next_line, None), separator)
        if later_lines:
            spanned = [_split(text, separator) for _, text in [(number, line), *later_lines] if text.strip()]
            is_alone = quoted_row is None and len(spanned) == 1
            if is_alone or _are_rows(spanned, [*ordinary_rows, row], width):
                quoted_row = None  # The quote is only text.
                put_back.extendleft(reversed(later_lines))
            elif quoted_row is None:
                raise LanmuError(
                    '{name}, line {number}: a field opens with " and does not end with one. Put the '
                    'field in quotes, and double each " inside it.',
                    name=name,
                    number=number,
                )
        row = quoted_row or _split(line, separator)
        yield row


def _split(line: str, separator: str) -> list[str]:
    line = line.rstrip("\r\n")
    return line.split(separator) if line else []


def _quoted_row(
    line: str, following: Iterator[NumberedLine], separator: str
) -> tuple[list[str] | None, list[NumberedLine]]:
    """The row that starts on this line, or None if its quotes are wrong, and the later lines that it took."""
    later_lines = []

    def feed() -> Iterator[str]:
        yield line
        for numbered_line in following:
            later_lines.append(numbered_line)
            yield numbered_line[1]

    reader = csv.reader(feed(), delimiter=separator, strict=True, skipinitialspace=separator not in " \t")
    with _long_fields():
        try:
            return next(reader), later_lines
        except csv.Error:
            return None, later_lines


def _are_rows(lines: list[list[str]], ordinary_rows: list[list[str]], width: int) -> bool:
    """Whether the lines between two quotes are whole rows. They are if most repeat a cell of another row."""
    if width < 2 or any(len(line) < width for line in lines):
        return False
    seen = {
        (column, cell)
        for row in ordinary_rows
        if row not in lines
        for column, cell in enumerate(row)
        if cell.strip()
    }
    familiar = sum(not seen.isdisjoint([*enumerate(line), (width - 1, line[-1])]) for line in lines)
    return 2 * familiar > len(lines)
