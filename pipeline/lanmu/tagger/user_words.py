"""User dictionaries in jieba's format: `word [frequency] [tag]` on each line."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from lanmu.base.cleaning import clean, simplify_words
from lanmu.base.decoding import read_list
from lanmu.base.messages import LanmuError
from lanmu.tagger import tables

UserDictionary = str | os.PathLike[str] | Sequence[str] | None  # a file, or its lines
_GAP = r"[\s,，]+"
_FREQUENCY, _TAG = r"(?P<frequency>[0-9]{1,18})", r"(?P<tag>[A-Za-z][A-Za-z_0-9]*)"
_LINES = [
    re.compile(rf"(?P<word>.+?){_GAP}{_FREQUENCY}{_GAP}{_TAG}"),
    # Swapped. An English word may hold spaces ("iphone pro 13"), so there the tag must be short.
    re.compile(rf"(?P<word>.*?[^\x00-\x7f，\s]){_GAP}{_TAG}{_GAP}{_FREQUENCY}"),
    re.compile(rf"(?P<word>.+?){_GAP}(?P<tag>(?i:[a-z]{{1,2}}|nrt|nrfg|eng)){_GAP}{_FREQUENCY}"),
    re.compile(rf"(?P<word>.+?){_GAP}{_FREQUENCY}"),
    re.compile(r"(?P<word>.*[^\x00-\x7f])/(?P<tag>[a-z]+)"),
    re.compile(rf"(?P<word>.+?)(?:{_GAP}(?P<tag>[a-z][a-z_]*|N[RSTZ]?|VN))?"),
]
_SEVERAL_WORDS = re.compile(r"[\u4e00-\u9fff][\s,、;；]")
_WORD_GAP = re.compile(r"[\s,，、;；]+")


class UserWord(NamedTuple):
    """A model file stores it as a list, so it is a tuple."""

    word: str
    frequency: int
    tag: str


def read_lines(path: Path) -> list[str]:
    return read_list(path).text.splitlines()


@lru_cache(maxsize=4)
def _resolve(lines: Sequence[str]) -> tuple[UserWord, ...]:
    """Fill in what lines leave out: jieba's own frequency for a whole word, and its tag or else `n`."""
    entries = list(_parse(lines))
    if not entries:
        return ()
    tokenizer = tables.import_jieba().Tokenizer()
    # Tokenizer.initialize() would read and write a cache in the shared temporary folder.
    with (tables.jieba_folder() / "dict.txt").open("rb") as file:
        fields = file.read().decode().split()
        file.seek(0)
        tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(file)
    tokenizer.initialized = True
    tags = dict(zip(fields[::3], fields[2::3], strict=True))
    words = []
    for entry in entries:
        word = entry.word
        frequency = int(entry.frequency or tokenizer.suggest_freq(word))
        if frequency:
            tokenizer.add_word(word, frequency)
        else:  # add_word would also change jieba for the rest of this process.
            tokenizer.FREQ[word] = 0
        tags[word] = (entry.tag or tags.get(word, "n")).lower()
        words.append(UserWord(word, frequency, tags[word]))
    return tuple(words)


@dataclass(frozen=True)
class _Line:
    word: str
    frequency: str | None = None
    tag: str | None = None


def _parse(lines: Sequence[str]) -> Iterable[_Line]:
    for line in clean(lines).tolist():
        line = re.sub(r"^\s+|[\s,，]+$", "", re.sub(r"(^|\s)#\s.*", "", line))
        if not line:
            continue
        entry = _Line(**next(match for pattern in _LINES if (match := pattern.fullmatch(line))).groupdict())
        # No Chinese word holds a space or a comma, so such a line lists several words.
        if _SEVERAL_WORDS.search(entry.word) and not entry.frequency:
            yield from (replace(entry, word=word) for word in _WORD_GAP.split(entry.word) if word)
        else:
            yield entry


def load_user_words(source: UserDictionary, *, simplify: bool = False) -> tuple[UserWord, ...]:
    if isinstance(source, str | os.PathLike):
        source = read_lines(Path(source))
    if not isinstance(source, list | tuple | None) or not all(isinstance(line, str) for line in source or ()):
        raise LanmuError("user_dict: give the path of a file, or a list of its lines.")
    lines = list(source or ())
    return _resolve(tuple(simplify_words([" ".join(line.split()) for line in lines]) if simplify else lines))
