"""The three filters that a word must pass: the noun filter, the frequency threshold and the stop list."""

from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase

import numpy as np

from lanmu.base.matrices import find_keys
from lanmu.base.strings import word_keys


def keeps_tag(tag: str, pos: Sequence[str]) -> bool:
    """The noun filter. `pos` is --pos, whose default ("n*",) keeps n, nr, ns and jieba's other nouns."""
    return any(pattern == "all" or fnmatchcase(tag, pattern) for pattern in pos)


def is_frequent(frequencies: np.ndarray, min_count: int) -> np.ndarray:
    """The threshold: which words occur at least --min-count times in the training documents."""
    return frequencies >= min_count


def is_stop_word(sorted_keys: np.ndarray, stop_words: Collection[str]) -> np.ndarray:
    """The stop list: which of the words with these keys are on it."""
    positions = find_keys(sorted_keys, word_keys(list(stop_words)))
    is_stopped = np.zeros(len(sorted_keys), bool)
    is_stopped[positions[positions >= 0]] = True
    return is_stopped
