"""Recognising the columns that `predict` added to a table, whose answers must never be taken for labels."""

import re
from dataclasses import dataclass

from lanmu.base.formulas import unmarked
from lanmu.corpus.sheet_format import (
    ANSWER_COLUMNS,
    CONFIRM_WORDS,
    DROP_WORDS,
    KEEP_WORDS,
    NEW_CATEGORY,
    TextKey,
    label_hash,
    parse_key,
    plain_word,
)
from lanmu.corpus.tables.columns import Column

MIN_NAMES = 3  # The user may have deleted some of the columns, and a table of theirs may have two such names.
_NAME = re.compile(rf"(lanmu\d*_|)((?:{'|'.join(ANSWER_COLUMNS)})(?:_\d+)?)")


@dataclass(frozen=True)
class AnswerBlock:
    """One set of lanmu's columns. A table that was classified twice has two."""

    places: dict[str, int]  # by their names without any prefix, counted from 0

    def confirmed_label(self, row: list[str]) -> str:
        """The category that the user typed or confirmed in this row, or else nothing."""
        cells = {name: unmarked(row[place].strip()) for name, place in self.places.items()}
        typed, category = cells.get("correction", ""), cells.get("category", "")
        if plain_word(typed) in KEEP_WORDS | CONFIRM_WORDS:
            return category or cells.get("best_guess", "")
        if typed:
            new = NEW_CATEGORY.fullmatch(typed)
            return "" if plain_word(typed) in DROP_WORDS else new[1] if new else typed
        key = parse_key(cells.get("key", ""))
        return category if key and key.shown != label_hash(category) else ""


def find_answer_blocks(columns: list[Column]) -> list[AnswerBlock]:
    by_prefix: dict[str, dict[str, int]] = {}
    for column in columns:
        if match := _NAME.fullmatch(column.title.casefold()):
            by_prefix.setdefault(match[1], {})[match[2]] = column.index
    # A sheet from `audit` has several of these names too, but its categories are the corpus's own.
    if any(column.title == "suggested" for column in columns):
        by_prefix.pop("", None)
    keys = [column.index for column in columns if _holds_keys(column)]
    named = [
        places
        for places in by_prefix.values()
        if places.get("key") in keys or (len(places) >= MIN_NAMES and "confidence" in places)
    ]
    # Without a header, the columns are as they were written, and end with the key.
    unnamed = [
        dict(zip(reversed(ANSWER_COLUMNS), range(key, -1, -1), strict=False))
        for key in keys
        if not columns[key].title
    ]
    return [AnswerBlock(places) for places in named + unnamed]


def _holds_keys(column: Column) -> bool:
    return any(cell.startswith("new-") and isinstance(parse_key(cell), TextKey) for cell in column.cells[:20])
