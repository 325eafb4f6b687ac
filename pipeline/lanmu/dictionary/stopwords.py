"""Stop lists as people type, paste and save them."""

import re
from collections.abc import Iterable
from pathlib import Path

from lanmu.base.cleaning import normal_forms, simplify_words
from lanmu.base.decoding import read_list

SUGGEST_MARK = "lanmu suggest"  # Its comment has this in every language.
BETWEEN_WORDS = re.compile(r"[,，、;；]")
_TAGGED = re.compile(r"(.+)/([a-z][a-z0-9_]*)")
_QUOTED = re.compile(r"""(["'])(\w.*)\1""")
_COUNTED = re.compile(r"(\S+)\s+[0-9]+(?:\s+[a-z]{1,4})?")
COMMENT = re.compile(r"(?:^|\s|(?<=[\u4e00-\u9fff]))[#＃](?:$|[^/]).*")


def parse_stop_words(lines: Iterable[str], *, simplify: bool = True) -> frozenset[str]:
    """The lines "# bylines", "记者 5120", "編輯/n" and "ＮＢＡ，时" give 记者, 编辑, nba and 时."""
    words = [word for line in normal_forms(list(lines)) for word in _words_on(line)]
    return frozenset(simplify_words(words) if simplify else words)


def _words_on(line: str) -> list[str]:
    line = COMMENT.sub("", line.strip()).strip()
    counted = _COUNTED.fullmatch(line)
    words = []
    for field in [counted[1]] if counted else line.split():
        # A separator that stands alone on its line is itself the word.
        for word in [field] if len(field) == 1 and (counted or field == line) else BETWEEN_WORDS.split(field):
            word = quoted[2] if (quoted := _QUOTED.fullmatch(word)) else word
            tagged = _TAGGED.fullmatch(word)
            words.append(tagged[1] if tagged and _is_tag(tagged[1], tagged[2]) else word)
    return [word for word in words if word]


def _is_tag(word: str, tag: str) -> bool:
    """Not in tcp/ip or i/o, where both halves are English."""
    return (
        not word.isascii()
        or tag in ("eng", "m", "x", "nr", "ns", "nt", "nz", "nx")
        or len(tag) == 1 < len(word)
    )


def read_stop_lists(paths: Iterable[Path]) -> list[str]:
    """The lines of all these files."""
    return [line for path in paths for line in read_list(path).text.splitlines()]


def suggested_lines(lines: list[str]) -> list[int]:
    """The numbers of the lines from a comment of `suggest` to a blank line or another comment."""
    numbers, is_inside = [], False
    for number, line in enumerate(map(str.strip, lines)):
        if not line or line.startswith("#"):
            is_inside = SUGGEST_MARK in line
        elif is_inside:
            numbers.append(number)
    return numbers


def can_be_listed(words: list[str]) -> set[str]:
    """Those words, in normal form, that read back as themselves from a line of their own."""
    return {word for word in words if _words_on(word) == [word]}
