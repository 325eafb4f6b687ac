"""User dictionaries in jieba's format: `word [frequency] [tag]` on each line."""

import logging
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from lanmu.base.decoding import read_list
from lanmu.base.text import clean
from lanmu.tagger import tables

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
_DOUBTFUL = re.compile(r"[^\x00-\x7f][\s,]")
log = logging.getLogger("lanmu")


class UserWord(NamedTuple):
    word: str
    frequency: int
    tag: str


def read_lines(path: Path) -> list[str]:
    text, _ = read_list(path)
    return text.splitlines()


def resolve(lines: Sequence[str]) -> tuple[UserWord, ...]:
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
        word = entry["word"]
        frequency = int(entry.get("frequency") or tokenizer.suggest_freq(word))
        if frequency:
            tokenizer.add_word(word, frequency)
        else:  # add_word would also change jieba for the rest of this process.
            tokenizer.FREQ[word] = 0
        tags[word] = (entry.get("tag") or tags.get(word, "n")).lower()
        words.append(UserWord(word, frequency, tags[word]))
    return tuple(words)


def _parse(lines: Sequence[str]) -> Iterable[dict[str, str]]:
    for line in clean(lines).tolist():
        line = re.sub(r"^\s+|[\s,，]+$", "", re.sub(r"(^|\s)#\s.*", "", line))
        if line:
            entry = next(match for pattern in _LINES if (match := pattern.fullmatch(line))).groupdict()
            if _DOUBTFUL.search(entry["word"]):
                log.warning(
                    f'The user dictionary has "{entry["word"]}" as one word. A line is: word frequency tag.'
                )
            yield entry
