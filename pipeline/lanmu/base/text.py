"""Text as arrays of code points: cleaning, case folding and 64-bit word keys."""

import html
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

_ENTITY = re.compile(r"&(?:amp;){0,3}(#[0-9]{1,8}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,30})(;?)")
# Sogou's dumps widen every ASCII character, those of entities too.
_WIDE_ENTITY = re.compile(r"＆[＃０-９Ａ-Ｚａ-ｚ]{2,31}；?")
_WIDE_SHIFT = ord("Ａ") - ord("A")
_NARROW = {code + _WIDE_SHIFT: code for code in range(0x21, 0x7F)}
_DROP = 0xFFFFFFFF
_KEY_BASE = 0x9E3779B97F4A7C15
# The key of one or two characters is GRAM + 2^21 · first + second, which sets it apart from words'.
# In zone z of a document, any key is XORed with z · ZONE.
GRAM, ZONE = 1 << 62, 1 << 50


class Strings(NamedTuple):
    """Many strings end to end: string i is codes[starts[i]:starts[i + 1]]."""

    codes: np.ndarray
    starts: np.ndarray

    @classmethod
    def of(cls, strings: Sequence[str]) -> "Strings":
        return cls(to_codes("".join(strings)), running_total([len(string) for string in strings]))

    def take(self, chosen: np.ndarray) -> "Strings":
        places, starts = spans(self.starts[chosen], self.starts[chosen + 1])
        return Strings(self.codes[places], starts)

    def folded(self) -> "Strings":
        return Strings(to_codes(fold(to_text(self.codes))), self.starts)

    def tolist(self) -> list[str]:
        text = to_text(self.codes)
        return [text[start:end] for start, end in pairwise(self.starts.tolist())]

    def keys(self) -> np.ndarray:
        """A 64-bit number per non-empty string: Σ (code[i] + 1) · base^i.

        Words are compared by key, so that vocabularies merge as arrays. Among ten million words the
        chance that any two share a key is three in a million.
        """
        lengths = np.diff(self.starts)
        places = np.arange(len(self.codes)) - np.repeat(self.starts[:-1], lengths)
        terms = (self.codes + np.uint64(1)) * key_powers(lengths.max(initial=0))[places]
        return np.add.reduceat(terms, self.starts[:-1])


def to_codes(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def to_text(codes: np.ndarray) -> str:
    return codes.astype(np.uint32, copy=False).tobytes().decode("utf-32-le", "surrogatepass")


def running_total(lengths: Sequence[int] | np.ndarray) -> np.ndarray:
    """running_total([2, 3]) == [0, 2, 5]"""
    totals = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=totals[1:])
    return totals


def spans(begins: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Ranges end to end, and where each starts: spans([7, 2], [9, 3]) == [7, 8, 2], [0, 2, 3]."""
    lengths = ends - begins
    starts = running_total(lengths)
    return np.arange(starts[-1]) + np.repeat(begins - starts[:-1], lengths), starts


def key_powers(most: int) -> np.ndarray:
    """base^0 ... base^most. A string's key is key(head) + base^len(head) · key(tail)."""
    factors = np.full(most + 1, _KEY_BASE, np.uint64)
    factors[0] = 1
    return np.cumprod(factors)


def word_keys(words: Sequence[str]) -> np.ndarray:
    return Strings.of(words).keys()


def fold(text: str) -> str:
    """Lower case, one character for one and regardless of its neighbours."""
    return text.replace("İ", "i").replace("Σ", "σ").lower()


def clean(texts: Sequence[str]) -> Strings:
    """Resolve HTML entities, drop control characters, and make letters and digits half-width."""
    codes, starts = Strings.of([_resolve_entities(text) for text in texts])
    codes = _replacements().take(codes)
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
