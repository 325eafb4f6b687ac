"""The naive Bayes family. Each formula gives what a word adds to each category's score.

All take `n` (words × categories), `sizes` (the documents of each category, d(c)) and the smoothing
α. `n` is n(t,c), the occurrences of word t in category c, or for a "set" model d(t,c), the
documents of c that hold t. V is the number of words, and n(c) = Σ_t n(t,c).
A formula may overwrite `n`, because with many categories a second table would be large.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lanmu.base.matrices import Matrix, with_values
from lanmu.base.settings import Settings
from lanmu.train.dictionary_learner import DictionaryLearner, WordCounts

# Stands in for log 0. It rules a category out as -inf would, but sums of it can still be compared.
IMPOSSIBLE = -1e4
MAX_DOUBLES = 4_000_000  # A larger model is kept in single precision, at half the memory.


def _log_ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """log(top / bottom), written over `top`."""
    with np.errstate(divide="ignore", invalid="ignore"):
        top /= bottom
        return np.fmax(np.log(top, out=top), IMPOSSIBLE, out=top)


def _totals(n: np.ndarray) -> np.ndarray:
    return n.sum(axis=0, dtype=float)


def multinomial(n: np.ndarray, sizes: np.ndarray, alpha: float) -> np.ndarray:
    """log P(t|c) = log((n(t,c) + α) / (n(c) + αV))"""
    totals = _totals(n) + alpha * len(n)
    n += alpha
    return _log_ratio(n, totals)


def inverse_document_frequency(document_frequencies: np.ndarray, document_count: int) -> np.ndarray:
    """IDF(t) = log(N / df(t)), where df(t) of the N training documents hold word t."""
    return np.log(document_count / document_frequencies)


def log_prior(sizes: np.ndarray, prior: str) -> np.ndarray:
    """log P(c) = log(d(c) / N), or the same for every category under --prior uniform."""
    return np.log(sizes / sizes.sum() if prior == "shares" else np.full(len(sizes), 1 / len(sizes)))


def complement(n: np.ndarray, sizes: np.ndarray, alpha: float) -> np.ndarray:
    """-log P(t | not c), estimated as above from all other categories (Rennie and others, 2003)."""
    return -multinomial(n.sum(axis=1, keepdims=True) - n, sizes, alpha)


def probability_sum(n: np.ndarray, sizes: np.ndarray, alpha: float) -> np.ndarray:
    """(n(t,c) + α) / n(c) where n(t,c) > 0, with no log: probabilities are added, not multiplied."""
    return np.where(n > 0, (n + alpha) / np.maximum(_totals(n), 1).astype(n.dtype), 0)


def share_of_set(n: np.ndarray, sizes: np.ndarray, alpha: float) -> np.ndarray:
    """log((d(t,c) + α) / (Σ_t d(t,c) + 2α))"""
    return _log_ratio(n + alpha, np.maximum(_totals(n), 1) + 2 * alpha)


def share_of_documents(n: np.ndarray, sizes: np.ndarray, alpha: float) -> np.ndarray:
    """log((d(t,c) + α) / (d(c) + 2α))"""
    return _log_ratio(n + alpha, sizes + 2 * alpha)


def direct(n: np.ndarray, sizes: np.ndarray, alpha: float) -> np.ndarray:
    """log P(c|t) = log((n(t,c) + α) / Σ_c (n(t,c) + α))"""
    return _log_ratio(n + alpha, n.sum(axis=1, keepdims=True) + alpha * len(sizes))


@dataclass(frozen=True)
class NaiveBayes(DictionaryLearner):
    formula: Callable[[np.ndarray, np.ndarray, float], np.ndarray]
    adds_prior: bool = False
    uses_idf: bool = False  # whether each word's part is multiplied by its IDF
    counts_once: bool = False  # whether a word counts once in a document, however often it occurs

    @property
    def options(self) -> tuple[str, ...]:
        return tuple(name for name in super().options if name != "prior" or self.adds_prior)

    def fit_weights(self, counts: WordCounts, settings: Settings) -> tuple[np.ndarray, np.ndarray]:
        class_counts, sizes = counts.by_category, counts.by_category.category_sizes
        n = class_counts.documents if self.counts_once else class_counts.occurrences
        precision = np.float64 if n.shape[0] * n.shape[1] <= MAX_DOUBLES else np.float32
        weights = self.formula(n.astype(precision).toarray(), sizes, settings.alpha)
        if self.uses_idf:
            weights *= inverse_document_frequency(class_counts.document_frequencies, sizes.sum())[:, None]
        bias = log_prior(sizes, settings.prior) if self.adds_prior else np.zeros(len(sizes))
        return weights, bias

    def vectors(self, counts: Matrix) -> Matrix:
        return with_values(counts, counts.data > 0) if self.counts_once else counts


NB = NaiveBayes(multinomial, adds_prior=True)
NB_IDF = NaiveBayes(multinomial, adds_prior=True, uses_idf=True)
CNB = NaiveBayes(complement)
NB_SET = NaiveBayes(share_of_set, adds_prior=True, counts_once=True)
NB_DF = NaiveBayes(share_of_documents, adds_prior=True, counts_once=True)
DIRECT = NaiveBayes(direct)
DIRECT_SET = NaiveBayes(direct, counts_once=True)
SUM = NaiveBayes(probability_sum)
SUM_IDF = NaiveBayes(probability_sum, uses_idf=True)
