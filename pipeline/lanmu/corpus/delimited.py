"""CSV, TSV and the like as rows of strings.

This uses the csv module, not pandas: only its strict mode shows a stray quote, which would otherwise
swallow the rows after it.
"""

import csv
from collections import Counter, deque
from collections.abc import Iterator
from pathlib import Path

from lanmu.base.errors import LanmuError
from lanmu.corpus.document import MOST_BYTES

SEPARATORS = ("\t", "_!_", ",", ";", "|")


def usual_width(rows: list[list[str]]) -> tuple[int, float]:
    """The commonest number of fields above one, and the share of rows that have it."""
    widths = Counter(len(row) for row in rows if len(row) > 1).most_common(1)
    return (widths[0][0], widths[0][1] / len(rows)) if widths else (1, 0.0)


def _sample(head: list[str], separator: str) -> list[list[str]]:
    csv.field_size_limit(MOST_BYTES)
    if len(separator) > 1:
        return [line.split(separator) for line in head]
    return list(csv.reader((line.rstrip("\r\n") + "\n" for line in head), delimiter=separator))


def find_separator(head: list[str]) -> str | None:
    """The separator that gives the most rows one width."""
    shares = {}
    for separator in SEPARATORS:
        rows = _sample(head, separator)
        if 2 * sum(len(row) > 1 for row in rows) >= len(rows):
            shares[separator] = usual_width(rows)[1]
    return max(shares, key=shares.__getitem__, default=None)


def delimited(path: Path, lines: Iterator[str], head: list[str], separator: str) -> Iterator[list[str]]:
    """A blank line is an empty row."""
    width, _ = usual_width(_sample(head, separator))
    ordinary = [cells for line in head if '"' not in line and len(cells := _split(line, separator)) == width]
    numbered, put_back = enumerate(lines, 1), deque[tuple[int, str]]()
    row: list[str] = []

    def take() -> tuple[int, str] | None:
        return put_back.popleft() if put_back else next(numbered, None)

    for number, line in iter(take, None):
        quoted, later = None, None
        if '"' in line and len(separator) == 1:
            quoted, later = _quoted_record(line, iter(take, None), separator)
        if later:
            spanned = [_split(text, separator) for _, text in [(number, line), *later] if text.strip()]
            if _are_rows(spanned, [*ordinary, row], width) or (quoted is None and len(spanned) == 1):
                quoted = None  # The quote is just text.
                put_back.extendleft(reversed(later))
            elif quoted is None:
                raise LanmuError(
                    f'{path}, line {number}: a field opens with " and does not end with one. '
                    'Put the field in quotes, and double each " inside it.'
                )
        row = quoted or _split(line, separator)
        yield row


def _split(line: str, separator: str) -> list[str]:
    line = line.rstrip("\r\n")
    return line.split(separator) if line else []


def _quoted_record(
    line: str, following: Iterator[tuple[int, str]], separator: str
) -> tuple[list[str] | None, list[tuple[int, str]]]:
    """The record that starts on this line, or None if its quotes are wrong; and the later lines it took."""
    later = []

    def feed() -> Iterator[str]:
        yield line
        for item in following:
            later.append(item)
            yield item[1]

    reader = csv.reader(feed(), delimiter=separator, strict=True, skipinitialspace=separator not in " \t")
    try:
        return next(reader), later
    except csv.Error:
        return None, later


def _are_rows(lines: list[list[str]], ordinary: list[list[str]], width: int) -> bool:
    """Whether lines between two quotes are whole rows: most repeat a label, or the like, of others."""
    if width < 2 or any(len(line) < width for line in lines):
        return False
    seen = {
        (column, cell)
        for row in ordinary
        if row not in lines
        for column, cell in enumerate(row)
        if cell.strip()
    }
    familiar = sum(not seen.isdisjoint([*enumerate(line), (width - 1, line[-1])]) for line in lines)
    return 2 * familiar > len(lines)
