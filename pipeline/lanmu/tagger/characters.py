"""Telling from a text's characters whether it is in Traditional Chinese, or is gibberish."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from lanmu.base.cleaning import converter, simplify
from lanmu.base.decoding import gbk_reading
from lanmu.base.strings import Strings, spans, to_codes, to_text
from lanmu.tagger.prepared import cached_tables, jieba_tables, once

# The kinds of character. COMMON ones are written alike in both scripts. The last three are what wrong
# decodings give: the upper half of Latin-1, very rare Chinese characters, and those for private use.
NEUTRAL, LATIN, COMMON, SIMPLIFIED, TRADITIONAL, FOREIGN, ACCENTED, RARE, PRIVATE = KINDS = range(9)
SAMPLED_CHARACTERS = 96
# docs/corpora.md gives the measurements behind these.
MIN_ODD_SHARE, MIN_ODD_CHARACTERS, MIN_WORD_SHARE, MAX_PHRASE_LENGTH = 0.25, 2, 0.12, 8
_PHRASE_GAP = re.compile(r"[\s，。、；：！？“”《》（）·!-~]+")
_CHINESE_PHRASE = re.compile("[\u3400-\u9fff\U00020000-\U0003ffff]+")


@dataclass(frozen=True)
class Verdicts:
    is_traditional: np.ndarray
    is_gibberish: np.ndarray


def judge(texts: Strings) -> Verdicts:
    counts = _count_kinds(texts)
    is_odd = _has_many_odd_characters(counts)
    is_only_foreign = (counts[LATIN : TRADITIONAL + 1].sum(axis=0) == 0) & (counts[FOREIGN] > 0)
    is_gibberish = np.zeros(len(is_odd), bool)
    for index in np.flatnonzero(is_odd | is_only_foreign):
        text = to_text(texts.codes[texts.starts[index] : texts.starts[index + 1]][:5000])
        if is_odd[index]:
            is_gibberish[index] = not _is_names_or_verse(text) and not has_words(simplify(text))
        else:
            is_gibberish[index] = has_words(gbk_reading(text) or "")
    is_traditional = (4 * counts[TRADITIONAL] > counts[SIMPLIFIED]) & ~is_gibberish
    return Verdicts(is_traditional, is_gibberish)


def _has_many_odd_characters(counts: np.ndarray) -> np.ndarray:
    odd = counts[RARE] + counts[PRIVATE]
    # Big5 that is read as GBK gives kana and Cyrillic beside private characters. Japanese and Russian do not.
    odd += counts[FOREIGN] * (counts[PRIVATE] > 0)
    # French has fewer accented letters than plain ones.
    odd += counts[ACCENTED] * (counts[ACCENTED] > counts[LATIN])
    letters = counts[COMMON:].sum(axis=0) + counts[LATIN] / 4
    return (odd >= MIN_ODD_CHARACTERS) & (odd >= MIN_ODD_SHARE * letters)


def _is_names_or_verse(text: str) -> bool:
    """These have rare characters too, but in short phrases. A wrong decoding destroys the punctuation."""
    phrases = [phrase for phrase in _PHRASE_GAP.split(text) if phrase]
    are_chinese = all(_CHINESE_PHRASE.fullmatch(phrase) for phrase in phrases)
    return are_chinese and len(phrases) > 1 and sum(map(len, phrases)) <= MAX_PHRASE_LENGTH * len(phrases)


def _count_kinds(texts: Strings) -> np.ndarray:
    """Kinds × texts: how many of each text's characters, or of an even sample of them, are of each kind."""
    lengths = np.diff(texts.starts)
    steps = lengths // SAMPLED_CHARACTERS + 1
    sizes = -(-lengths // steps)
    offsets, _ = spans(np.zeros_like(sizes), sizes)
    text_of = np.repeat(np.arange(len(sizes)), sizes)
    sample = texts.codes[texts.starts[text_of] + offsets * steps[text_of]]
    cells = text_of * len(KINDS) + _character_kinds().take(sample, mode="clip")
    return np.bincount(cells, minlength=len(sizes) * len(KINDS)).reshape(-1, len(KINDS)).T


def has_words(text: str) -> bool:
    """Whether neighbouring characters often form a word of jieba's dictionary. In news, a third do."""
    letters = to_codes("".join(char for char in text if not char.isascii() and not char.isspace())).tolist()
    pairs = list(pairwise(letters))
    return sum(pair in _two_letter_words() for pair in pairs) >= MIN_WORD_SHARE * max(len(pairs), 1)


@cache
def _two_letter_words() -> frozenset[tuple[int, int]]:
    words = jieba_tables().words
    starts = words.starts[:-1][np.diff(words.starts) == 2]
    return frozenset(zip(words.codes[starts].tolist(), words.codes[starts + 1].tolist(), strict=True))


@once
def _character_kinds() -> np.ndarray:
    return cached_tables("characters", [__file__], _build_kinds)["kinds"]


def _build_kinds() -> dict[str, np.ndarray]:
    """The kind of each code point below U+10000. The last entry stands for all above."""
    kinds = np.full(0x10000, NEUTRAL, np.uint8)
    ranges = {
        LATIN: ["AZ", "az"],
        FOREIGN: ["\u0100\u1fff", "\u3041\u30fa", "\u3105\u312f", "\uac00\ud7a3"],
        ACCENTED: ["\xa1\xaf", "\xb2\xb6", "\xb8\xd6", "\xd8\xf6", "\xf8\xff"],
        RARE: ["\u3400\u4dbf", "\ufffd\ufffd"],
        PRIVATE: ["\ue000\uf8ff"],
    }
    for kind, pairs in ranges.items():
        for first_and_last in pairs:
            kinds[ord(first_and_last[0]) : ord(first_and_last[1]) + 1] = kind
    for code in range(0x4E00, 0xA000):
        kinds[code] = _kind_of_han(chr(code))
    return {"kinds": kinds}


def _kind_of_han(char: str) -> int:
    in_big5 = char.encode("big5", "ignore")
    if char.encode("gb2312", "ignore"):
        return COMMON if in_big5 else SIMPLIFIED
    simplified = converter("t2s").convert(char)
    # Both character sets list their everyday characters first.
    is_everyday = b"" < simplified.encode("gb2312", "ignore") < b"\xd8" or b"" < in_big5 < b"\xc7"
    return TRADITIONAL if simplified != char and is_everyday else RARE
