"""The columns and keys of the sheets that `audit` and `predict` write, and that --corrections reads.

A row's key says which text the row is about, and what its category cell held when it was written. So a
correction follows its document when rows move, and an edit to the category cell is seen. Users keep these
sheets, so the keys must stay the same in later releases.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count

import xxhash

from lanmu.base.messages import LanmuError, tr
from lanmu.corpus.categories import category_key, display_name

ANSWER_COLUMNS = ("category", "confidence", "runner_up", "best_guess", "check", "correction", "key")
DROP_WORDS, KEEP_WORDS = {"drop", "delete", "remove", "删除", "丢弃", "剔除"}, {"keep", "保留", "不变"}
# In a sheet from `audit`, these could agree with the label or with the suggestion, so they are not
# taken there.
CONFIRM_WORDS = {"ok", "yes", "y", "true", "对", "是", "正确", "确认", "√", "✓", "✔"}
NEW_CATEGORY = re.compile(r"(?:new|新增|新)\s*[:：]\s*(.+)", re.IGNORECASE)
_DOCUMENT_KEY = re.compile(r"doc-([0-9a-f]{16})-([0-9a-f]{6})-([0-9a-f]{6})")
_TEXT_KEY = re.compile(r"new-((?:[0-9a-f]{6}-)+)([0-9a-f]{6})")
_NUMBER = re.compile(r"[0-9]+(\.[0-9]+)?")
_NOT_A_LETTER = re.compile(r"[\W_]+")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_PLAIN_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?")


def correction_choices(categories: Iterable[str]) -> list[str]:
    """For the drop-down list of the column `correction`."""
    return [tr("(keep)"), *map(display_name, categories), tr("(drop)")]


def plain_word(answer: str) -> str:
    """plain_word("(Keep)") == "keep" """
    return answer.strip("()（） ").casefold()


def _short_hash(text: str) -> int:
    return xxhash.xxh32_intdigest(text.encode(errors="replace")) >> 8


def sheet_spelling(label: str) -> str:
    """Equal for all spellings of a category, and for what Excel makes of a number, as 7 of 007."""
    key = category_key(label)
    if not _NUMBER.fullmatch(key):
        return key
    whole, _, fraction = key.partition(".")
    whole, fraction = whole.lstrip("0") or "0", fraction.rstrip("0")
    return f"{whole}.{fraction}" if fraction else whole


def check_distinct_in_sheets(categories: Iterable[str]) -> None:
    """A spreadsheet turns 1.10 into 1.1, and then nobody can tell which of the two was meant."""
    first_with_spelling: dict[str, str] = {}
    for category in categories:
        first = first_with_spelling.setdefault(sheet_spelling(category), category)
        if category_key(first) != category_key(category):
            shorter, longer = sorted([first, category], key=len)
            raise LanmuError(
                "The categories {shorter} and {longer} are the same number to a spreadsheet, so a sheet of "
                "corrections cannot tell them apart. Rename one, as in --rename {longer}=c{longer}, and use "
                "the new name in the sheet.",
                shorter=shorter,
                longer=longer,
            )


@lru_cache(maxsize=4096)
def label_hash(label: str) -> int:
    return _short_hash(sheet_spelling(label))


def cell_hash(text: str) -> int:
    """From the first and last letters of a text, which stay the same when a spreadsheet saves it again."""
    return _short_hash(_NOT_A_LETTER.sub("", text[:200])[:40] + _NOT_A_LETTER.sub("", text[-200:])[-40:])


@dataclass(frozen=True)
class DocumentKey:
    """The key of a row about a document of the corpus."""

    fingerprint: int
    label: int  # the hash of its label in the corpus, before any renaming or correction
    shown: int  # the hash of the row's category cell

    def __str__(self) -> str:
        return f"doc-{self.fingerprint:016x}-{self.label:06x}-{self.shown:06x}"


@dataclass(frozen=True)
class TextKey:
    """The key of a row that holds a new text."""

    cells: tuple[int, ...]  # the hashes of the cells that were classified
    shown: int

    @classmethod
    def of(cls, cells: Iterable[str], category: str) -> "TextKey":
        return cls(tuple(map(cell_hash, cells)), label_hash(category))

    def __str__(self) -> str:
        return "-".join(["new", *(f"{number:06x}" for number in (*self.cells, self.shown))])

    def text_in(self, row: Sequence[str]) -> str | None:
        """The text, whichever columns it is in by now, or None if it has changed."""
        cells = {cell_hash(cell): cell for cell in sorted(row, key=len)}
        return "\n".join(cells[number] for number in self.cells) if cells.keys() >= set(self.cells) else None


def parse_key(cell: str) -> DocumentKey | TextKey | None:
    if match := _DOCUMENT_KEY.fullmatch(cell.strip()):
        return DocumentKey(*(int(number, 16) for number in match.groups()))
    if match := _TEXT_KEY.fullmatch(cell.strip()):
        return TextKey(tuple(int(number, 16) for number in match[1].split("-")[:-1]), int(match[2], 16))
    return None


def free_names(names: Sequence[str], taken: Iterable[str]) -> list[str]:
    """These column names, all with a prefix such as lanmu_ if a table has one of them already."""
    in_use = {name.strip().casefold() for name in taken}
    prefixes = (("", "lanmu_")[number] if number < 2 else f"lanmu{number}_" for number in count())
    prefix = next(prefix for prefix in prefixes if in_use.isdisjoint(prefix + name for name in names))
    return [prefix + name for name in names]


def without_formula(text: str) -> str:
    """without_formula("=1+1") == "'=1+1" """
    return f"'{text}" if _FORMULA.match(text) and not _PLAIN_NUMBER.fullmatch(text) else text


def unmarked(cell: str) -> str:
    """The text of a cell that `without_formula` may have marked."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell
