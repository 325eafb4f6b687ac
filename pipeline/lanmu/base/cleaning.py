"""Cleaning text before it is tagged: HTML entities, control characters and full-width letters."""

import html
import re
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from lanmu.base.strings import Strings

_ENTITY = re.compile(r"&(?:amp;){0,3}(#[0-9]{1,8}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,30})(;?)")
# Sogou's dumps widen every ASCII character, those of entities too.
_WIDE_ENTITY = re.compile(r"＆[＃０-９Ａ-Ｚａ-ｚ]{2,31}；?")
_WIDE_SHIFT = ord("Ａ") - ord("A")
_NARROW = {code + _WIDE_SHIFT: code for code in range(0x21, 0x7F)}
_DROP = 0xFFFFFFFF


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
