"""The naive Bayes family. Each formula gives what a word adds to each category's score.

All take `n` (words × categories), `sizes` (the documents of each category, d(c)) and the smoothing
α. `n` is n(t,c), the occurrences of word t in category c, or for a "set" model d(t,c), the
documents of c that hold t. V is the number of words, and n(c) = Σ_t n(t,c).
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lanmu.dictionary.counts import Tally

# Stands in for log 0. It rules a category out as -inf would, but sums of it can still be compared.
IMPOSSIBLE = -1e4
MOST_DOUBLES = 4_000_000  # A larger model is kept in single precision, at half the memory.


def _log_ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """Overwrites `top`, which with many categories is large."""
    with np.errstate(divide="ignore", invalid="ignore"):
        top /= bottom
        return np.fmax(np.log(top, out=top), IMPOSSIBLE, out=top)


def _totals(n: np.ndarray) -> np.ndarray:
    return n.sum(axis=0, dtype=float)


def multinomial(n: np.ndarray, sizes: np.ndarray, alpha: float) -> np.ndarray:
    """log P(t|c) = log((n(t,c) + α) / (n(c) + αV))"""
    return _log_ratio(n + alpha, _totals(n) + alpha * len(n))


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


class Variant(NamedTuple):
    formula: Callable[[np.ndarray, np.ndarray, float], np.ndarray]
    prior: bool = False  # whether log P(c) is added
    idf: bool = False  # whether each word's part is multiplied by log(N / documents with t)
    as_set: bool = False  # whether a word counts once per document


VARIANTS = {
    "nb": Variant(multinomial, prior=True),
    "nb-idf": Variant(multinomial, prior=True, idf=True),
    "sum": Variant(probability_sum),
    "sum-idf": Variant(probability_sum, idf=True),
    "nb-set": Variant(share_of_set, prior=True, as_set=True),
    "nb-df": Variant(share_of_documents, prior=True, as_set=True),
    "direct": Variant(direct),
    "direct-set": Variant(direct, as_set=True),
    "cnb": Variant(complement),
}


def fit(name: str, tally: Tally, alpha: float, prior: str) -> tuple[np.ndarray, np.ndarray]:
    """Weights (words × categories) and bias. A category with no training document is never chosen."""
    variant, trained = VARIANTS[name], tally.sizes > 0
    counts = tally.documents if variant.as_set else tally.occurrences
    counts, sizes = counts if trained.all() else counts[:, trained], tally.sizes[trained]
    precision = np.float64 if counts.shape[0] * counts.shape[1] <= MOST_DOUBLES else np.float32
    weights = variant.formula(counts.astype(precision).toarray(), sizes, alpha)
    if variant.idf:
        weights *= np.log(sizes.sum() / tally.documents.sum(axis=1))[:, None]
    bias = np.full(len(trained), -np.inf)
    bias[trained] = 0
    if variant.prior:
        bias[trained] = np.log(sizes / sizes.sum() if prior == "shares" else 1 / len(sizes))
    if not trained.all():
        padded = np.zeros((len(weights), len(trained)), precision)
        padded[:, trained] = weights
        weights = padded
    return weights, bias
