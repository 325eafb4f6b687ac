"""Recognising the columns that `predict` added to a table, whose answers must never be taken for labels."""

import re
from dataclasses import dataclass

from lanmu.corpus.sheet_format import (
    ANSWER_COLUMNS,
    CONFIRM_WORDS,
    DROP_WORDS,
    KEEP_WORDS,
    NEW_CATEGORY,
    DocumentKey,
    TextKey,
    label_hash,
    parse_key,
    plain_word,
    unmarked,
)
from lanmu.corpus.tables.columns import Column

_TELLING_NAMES = {"confidence", "runner_up", "best_guess", "correction"}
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


def find_answer_blocks(columns: list[Column], label: Column | None) -> list[AnswerBlock]:
    """`label` is the column that the user named. Only lanmu's keys can overrule that."""
    by_prefix: dict[str, dict[str, int]] = {}
    for column in columns:
        if match := _NAME.fullmatch(column.title.casefold()):
            by_prefix.setdefault(match[1], {})[match[2]] = column.index
    keyed = [column for column in columns if _keys_in(column, TextKey)]
    if keyed:
        named = {places.get("key"): places for places in by_prefix.values()}
        return [_block_around(key, named.get(key.index, {}), columns) for key in keyed]
    # A sheet from `audit` has several of these names too, but its categories are the corpus's own.
    if any(_keys_in(column, DocumentKey) for column in columns):
        return []
    return [
        AnswerBlock(places)
        for places in by_prefix.values()
        if "category" in places and places.keys() & _TELLING_NAMES
        if not label or label.index != places["category"]
    ]


def _block_around(key: Column, named: dict[str, int], columns: list[Column]) -> AnswerBlock:
    """The columns may have no names, or new ones. The keys tell which of them holds the answers."""
    as_written = dict(zip(reversed(ANSWER_COLUMNS), range(key.index, -1, -1), strict=False))
    if "category" in as_written and _holds_answers(columns[as_written["category"]], key):
        return AnswerBlock(as_written | named)
    before_confidence = named.get("confidence", 0) - 1
    if before_confidence >= 0 and _holds_answers(columns[before_confidence], key):
        return AnswerBlock({"category": before_confidence} | named)
    return AnswerBlock(named or as_written)


def _keys_in(column: Column, kind: type) -> bool:
    return any(isinstance(parse_key(cell[:500]), kind) for cell in column.cells[:20])


def _holds_answers(column: Column, key: Column) -> bool:
    keys = map(parse_key, key.cells)
    shown = [own.shown == label_hash(cell[:200]) for own, cell in zip(keys, column.cells, strict=True) if own]
    return 2 * sum(shown) >= len(shown)
