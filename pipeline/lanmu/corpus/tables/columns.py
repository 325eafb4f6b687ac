"""Telling from a column's cells what it holds: text, a few repeated values, links, numbers or keywords."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from lanmu.corpus.tables.header import DETAILS, IDS, LABELS, has_known_name, plain_name
from lanmu.corpus.tables.quoting import usual_width

MAX_LABEL_LENGTH = 60
JUDGED_CELLS, MIN_RECORDS = 200, 4
_LINK = re.compile(r"(https?://|www\.|//)\S+|\S+\.(s?html?|jpg|png)", re.IGNORECASE)
_DATE = re.compile(r"(19|20)\d\d[-/.年]\d\d?[-/.月].{0,20}|\d\d?[-/月]\d\d?日?(/\d{4})? \d\d?:\d\d.*")
_CODE = re.compile(r"(?=.*\d)[\w-]{8,}", re.ASCII)
_KEYWORD_GAP = re.compile(r"[,;；、|]")
_SENTENCE_MARK = re.compile(r"[，。！？!?]|, [a-z]")


def is_number(cell: str) -> bool:
    """Also true of an empty cell, and of dates and times that are written in digits."""
    return not cell.strip("0123456789.-:/ ")


def _is_keyword_list(cell: str) -> bool:
    keywords = [keyword for keyword in _KEYWORD_GAP.split(cell) if keyword.strip()]
    return len(keywords) > 1 and len(cell) <= 7 * len(keywords) and not _SENTENCE_MARK.search(cell)


@dataclass(eq=False)
class Column:
    index: int
    title: str  # as the header has it, or else empty
    cells: list[str]  # of a sample of the rows, stripped

    @cached_property
    def name(self) -> str:
        return plain_name(self.title)

    @cached_property
    def values(self) -> set[str]:
        return set(self.cells) - {""}

    def _mostly(self, holds: Callable[[str], object], share: float = 0.8) -> bool:
        judged = [cell for cell in self.cells[:: len(self.cells) // JUDGED_CELLS + 1] if cell]
        return bool(judged) and sum(bool(holds(cell)) for cell in judged) >= share * len(judged)

    @cached_property
    def mean_length(self) -> float:
        return sum(map(len, self.values)) / max(len(self.values), 1)

    @cached_property
    def is_numbers(self) -> bool:
        return all(map(is_number, self.values))

    @cached_property
    def is_detail(self) -> bool:
        """Links, dates, keyword lists and the like, which are neither the text nor the category."""
        return (
            self.name in DETAILS
            or self._mostly(_LINK.fullmatch)
            or self._mostly(_DATE.fullmatch)
            or self.is_keywords
        )

    @cached_property
    def is_keywords(self) -> bool:
        return not self.is_repeated and self._mostly(_is_keyword_list, 0.6)

    @cached_property
    def is_repeated(self) -> bool:
        """Short values that come again and again, as categories do."""
        is_short = max(map(len, self.values), default=MAX_LABEL_LENGTH + 1) <= MAX_LABEL_LENGTH
        return is_short and 2 * len(self.values) <= sum(map(bool, self.cells))

    @cached_property
    def amount_of_text(self) -> int:
        """The characters in its different values, or 0 if they are not text."""
        if self.is_detail or self.name in LABELS | IDS or self._mostly(_CODE.fullmatch):
            return 0
        return sum(len(cell) for cell in self.values if not is_number(cell))


def columns_of(rows: list[list[str]], header: list[str] | None, width: int) -> list[Column]:
    return [
        Column(
            index,
            header[index].strip() if header else "",
            [row[index].strip() if index < len(row) else "" for row in rows],
        )
        for index in range(width)
    ]


def longest_texts(columns: list[Column]) -> list[Column]:
    """The columns that have at least half as much text as the one with the most."""
    most = max((column.amount_of_text for column in columns), default=0)
    return [column for column in columns if column.amount_of_text and 2 * column.amount_of_text >= most]


def looks_like_records(rows: list[list[str]]) -> bool:
    """Whether these rows plainly are a table of documents, and not an article with commas."""
    width, share = usual_width(rows)
    if share < 0.9:
        return False
    # A crawled article may have a field's name at the start of each line. A header has several names.
    if len(rows[0]) == width and sum(has_known_name([cell]) for cell in rows[0]) >= 2:
        return True
    columns = columns_of(rows, None, width)
    texts = longest_texts(columns)
    others = [column for column in columns if column not in texts and all(column.cells)]
    has_labels_or_ids = any(column.is_repeated or column.is_numbers for column in others)
    return len(rows) >= MIN_RECORDS and len(texts) == 1 and has_labels_or_ids
