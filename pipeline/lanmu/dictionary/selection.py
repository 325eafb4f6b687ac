"""Feature selectors: a score per word, higher for a more useful one (Yang and Pedersen, 1997).

Each takes d (words × categories), the documents of each category that hold each word, and `sizes`,
the documents of each category. N is their sum.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:  # --help lists the selectors, and should not wait for scipy.
    from lanmu.dictionary.counts import ClassCounts


def document_frequency(d: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Σ_c d(t,c)"""
    return d.sum(axis=1)


def information_gain(d: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """H(c) - P(t) H(c | t) - P(not t) H(c | not t), in nats."""

    def total_entropy(counts: np.ndarray) -> np.ndarray:
        total = counts.sum(axis=-1)
        return total * np.log(np.maximum(total, 1)) - (counts * np.log(np.maximum(counts, 1))).sum(axis=-1)

    return (total_entropy(sizes) - total_entropy(d) - total_entropy(sizes - d)) / sizes.sum()


def chi_squared(d: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Pearson's statistic for the 2 × C table of documents with and without the word.

    With p the share of documents that hold it: Σ_c (d(t,c) - p d(c))² / (p (1 - p) d(c)).
    """
    share = d.sum(axis=1) / sizes.sum()
    deviation = ((d - share[:, None] * sizes) ** 2 / sizes).sum(axis=1)
    return deviation / np.maximum(share * (1 - share), 1e-300)


def mutual_information(d: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Pointwise, in the word's best category: max_c log(P(c | t) / P(c)).

    P(c | t) = (d(t,c) + P(c)) / (Σ_c d(t,c) + 1). Without that one imagined document, every word that
    is confined to a category would tie, however rare.
    """
    prior = sizes / sizes.sum()
    return np.log((d / prior + 1).max(axis=1) / (d.sum(axis=1) + 1))


# A new selector needs a function above and a line here.
SELECTORS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "df": document_frequency,
    "ig": information_gain,
    "chi2": chi_squared,
    "mi": mutual_information,
}
_BLOCK_WORDS = 8192


def rank_words(counts: "ClassCounts", selector: str) -> np.ndarray:
    """The words from best to worst. The more frequent word wins a tie."""
    is_trained = counts.category_sizes > 0
    scores = []
    for start in range(0, max(len(counts.frequencies), 1), _BLOCK_WORDS):  # A block at a time saves memory.
        d = counts.documents[start : start + _BLOCK_WORDS].toarray()[:, is_trained]
        scores.append(SELECTORS[selector](d, counts.category_sizes[is_trained]))
    return np.lexsort((-counts.frequencies, -np.concatenate(scores).round(12)))
