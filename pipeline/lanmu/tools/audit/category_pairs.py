"""Pairs of categories that may be one: a model cannot tell them apart, or their names nearly match."""

import difflib
import re
from dataclasses import dataclass
from itertools import combinations, takewhile

import numpy as np

from lanmu.corpus.categories import category_key
from lanmu.evaluate.scores import confusion_matrix, mistake_matrix

MIN_CONFUSED_SHARE, MIN_CONFUSED = 0.25, 4
MIN_LIKENESS = 0.8
MAX_PAIRS = 50


@dataclass(frozen=True)
class ConfusedPair:
    category: str
    taken_for: str
    documents: int
    share: float  # of the first category's documents


def confused_pairs(categories: list[str], labels: np.ndarray, answers: np.ndarray) -> list[ConfusedPair]:
    """Each pair comes once, in its worse direction. The worst comes first."""
    matrix = confusion_matrix(labels, answers, len(categories))
    mistakes = mistake_matrix(matrix)
    shares = mistakes / np.maximum(matrix.sum(axis=1, keepdims=True), 1)
    cells = np.argwhere((shares >= MIN_CONFUSED_SHARE) & (mistakes >= MIN_CONFUSED)).tolist()
    pairs: dict[frozenset[int], ConfusedPair] = {}
    for true, taken in sorted(cells, key=lambda cell: -shares[cell[0], cell[1]]):
        pair = ConfusedPair(
            categories[true], categories[taken], int(mistakes[true, taken]), float(shares[true, taken])
        )
        pairs.setdefault(frozenset((true, taken)), pair)
    return list(pairs.values())[:MAX_PAIRS]


def similar_names(sizes: dict[str, int]) -> list[tuple[str, str]]:
    """Such as 体育新闻 and 体育, or sport and sports. The smaller category of each pair comes first."""
    names = sorted(sizes, key=lambda name: (sizes[name], -len(name)))
    stems = dict(zip(names, _without_common_ends([category_key(name) for name in names]), strict=True))
    return [
        (first, second)
        for first, second in combinations(names, 2)
        if _nearly_match(stems[first], stems[second])
    ][:MAX_PAIRS]


def _without_common_ends(keys: list[str]) -> list[str]:
    """If all names start or end alike, as news_car and news_edu do, that makes no two of them similar."""
    if len(keys) < 3:
        return keys
    start, end = _common_length(keys), _common_length([key[::-1] for key in keys])
    return [key[start : len(key) - end] for key in keys]


def _common_length(keys: list[str]) -> int:
    return len(list(takewhile(lambda letters: len(set(letters)) == 1, zip(*keys, strict=False))))


def _nearly_match(first: str, second: str) -> bool:
    if len(set(first) & set(second)) < 2 or re.findall(r"\d+", first) != re.findall(r"\d+", second):
        return False  # Numbered categories are meant to differ.
    shorter, longer = sorted((first, second), key=len)
    # "it" is part of "politics" only by chance.
    is_part = shorter in re.split("[^a-z0-9]+", longer) if shorter.isascii() else shorter in longer
    return is_part or difflib.SequenceMatcher(None, first, second).ratio() >= MIN_LIKENESS
