"""Giving text its normal form before it is tagged: no entities or control characters, and one script."""

import html
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np

from lanmu.base.strings import Strings

_ENTITY = re.compile(r"&(?:amp;){0,3}(#[0-9]{1,8}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,30})(;?)")
# Sogou's dumps widen every ASCII character, those of entities too.
_WIDE_ENTITY = re.compile(r"＆[＃０-９Ａ-Ｚａ-ｚ]{2,31}；?")
_WIDE_SHIFT = ord("Ａ") - ord("A")
_NARROW = {code + _WIDE_SHIFT: code for code in range(0x21, 0x7F)}
_DROP = 0xFFFFFFFF
_HAN = re.compile("[\u4e00-\u9fff]")


def clean(texts: Sequence[str]) -> Strings:
    """Resolve HTML entities, drop control characters, and make letters and digits half-width."""
    resolved = Strings.of([_resolve_entities(text) for text in texts])
    codes, starts = _replacements().take(resolved.codes), resolved.starts
    dropped = np.flatnonzero(codes == _DROP)
    if len(dropped):
        codes, starts = np.delete(codes, dropped), starts - np.searchsorted(dropped, starts)
    return Strings(codes, starts)


def normal_forms(words: Sequence[str]) -> list[str]:
    """Words as the dictionary has them: normal_forms(["ＮＢＡ"]) == ["nba"]."""
    return clean(words).folded().tolist()


def _resolve_entities(text: str) -> str:
    if "＆" in text:
        text = _WIDE_ENTITY.sub(lambda match: _wide_entity(match[0]), text)
    if "&" in text:
        text = text.replace("&nbsp;", "\xa0").replace("&nbsp", "\xa0")  # Nearly all of them, quickly.
        text = _ENTITY.sub(lambda match: _entity(match[1], match[2]), text)
    return text


def _wide_entity(wide: str) -> str:
    narrow = wide.translate(_NARROW)
    return wide if html.unescape(narrow) == narrow else narrow


@lru_cache(maxsize=4096)
def _entity(name: str, end: str) -> str:
    return html.unescape(f"&{name.replace('NBSP', 'nbsp')}{end}")


@cache
def _replacements() -> np.ndarray:
    table = np.arange(0x110000, dtype=np.uint32)
    for first, last in ("０９", "ＡＺ", "ａｚ"):
        table[ord(first) : ord(last) + 1] -= _WIDE_SHIFT
    # Controls other than white space, zero-width marks, and halves of surrogate pairs.
    for first, last in ("\0\b", "\x0e\x1f", "\x7f\x9f", "\u200b\u200f", "\ufeff\ufeff", "\ud800\udfff"):
        table[ord(first) : ord(last) + 1] = _DROP
    return table


@cache
def converter(configuration: str) -> Any:
    import opencc

    return opencc.OpenCC(configuration)


def simplify(text: str) -> str:
    """One character for one, so that each word keeps its place in the original text.

    Taiwan's variants are included, but not its own terms: 軟體 becomes 软体, and not 软件.
    """
    simplified: str = converter("tw2s").convert(text)
    if len(simplified) == len(text):
        return simplified
    return "".join(converter("t2s").convert(char)[:1] or char for char in text)


def simplify_words(words: Sequence[str]) -> list[str]:
    """A list's words in Simplified Chinese. In a mostly Simplified list, words such as 著 and 乾 stay."""
    are_traditional = [_has_unusual_character(word) for word in words]
    is_traditional_list = 5 * sum(are_traditional) >= len(words) > 0
    return [
        simplify(word) if is_traditional or (is_traditional_list and _HAN.search(word)) else word
        for word, is_traditional in zip(words, are_traditional, strict=True)
    ]


def _has_unusual_character(word: str) -> bool:
    """Whether a character is outside GB2312, the everyday Simplified set. If not, OpenCC need not load."""
    han = "".join(_HAN.findall(word))
    return len(han.encode("gb2312", "ignore")) < 2 * len(han) and word.isprintable()
