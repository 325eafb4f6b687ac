"""Text as arrays of code points: case folding and 64-bit word keys."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

_KEY_BASE = 0x9E3779B97F4A7C15
# The key of one or two characters is GRAM + 2^21 · first + second, which sets it apart from words'.
# In zone z of a document, any key is XORed with z · ZONE.
GRAM, ZONE = 1 << 62, 1 << 50


@dataclass(frozen=True)
class Strings:
    """Many strings end to end: string i is codes[starts[i]:starts[i + 1]]."""

    codes: np.ndarray
    starts: np.ndarray

    @classmethod
    def of(cls, strings: Sequence[str]) -> "Strings":
        return cls(to_codes("".join(strings)), running_total([len(string) for string in strings]))

    @classmethod
    def join(cls, parts: Sequence["Strings"]) -> "Strings":
        lengths = np.concatenate([np.diff(part.starts) for part in parts])
        return cls(np.concatenate([part.codes for part in parts]), running_total(lengths))

    def take(self, chosen: np.ndarray) -> "Strings":
        positions, starts = spans(self.starts[chosen], self.starts[chosen + 1])
        return Strings(self.codes[positions], starts)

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
        offsets = np.arange(len(self.codes)) - np.repeat(self.starts[:-1], lengths)
        terms = (self.codes + np.uint64(1)) * key_powers(lengths.max(initial=0))[offsets]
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
    return np.arange(starts[-1]) + (begins - starts[:-1]).repeat(lengths), starts


def owners(positions: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Which range each position lies in: owners([0, 1, 2], starts=[0, 2, 3]) == [0, 0, 1]."""
    return np.searchsorted(starts, positions, "right") - 1


def key_powers(max_length: int) -> np.ndarray:
    """base^0 ... base^max_length. A string's key is key(head) + base^len(head) · key(tail)."""
    factors = np.full(max_length + 1, _KEY_BASE, np.uint64)
    factors[0] = 1
    return np.cumprod(factors)


def word_keys(words: Sequence[str]) -> np.ndarray:
    return Strings.of(words).keys()


def fold(text: str) -> str:
    """Lower case, one character for one and regardless of its neighbours."""
    return text.replace("İ", "i").replace("Σ", "σ").lower()
