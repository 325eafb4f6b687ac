"""How `svm` turns a document's counts into scores, and how its weights are rounded.

One byte for each weight makes the file a quarter of the size. Most weights are small, so the levels lie
closer together near zero: weight = scale · sign · (code / 127)². On held-back Sogou articles this changed
the accuracy by less than 0.1 points.
"""

from dataclasses import dataclass

import numpy as np

from lanmu.base.archive import Archive
from lanmu.base.matrices import Matrix, with_values
from lanmu.train.model import LinearScorer, Scores

SHORT_SHARE = 0.25  # A text is short if it has less than this share of the median article's features.
MAX_CODE = 127


@dataclass(frozen=True)
class UnitVectors:
    """√count · idf, with each document scaled to length 1."""

    idf: np.ndarray

    def __call__(self, counts: Matrix) -> Matrix:
        values = np.sqrt(counts.data, dtype=np.float32) * self.idf[counts.indices]
        sizes = np.diff(counts.indptr)
        lengths = np.sqrt(np.add.reduceat(values * values, counts.indptr[:-1][sizes > 0]))
        values /= np.repeat(lengths, sizes[sizes > 0])
        return with_values(counts, values)


@dataclass(frozen=True)
class BlendedScorer(LinearScorer):
    """score = vectors(counts) · (weights + share · short_weights) + bias.

    An SVM learns only as much as it needs to tell whole articles apart, and a headline may have none of
    that. Naive Bayes knows something about every word. So its weights are blended in, with a share that
    falls from 1 to 0 as a text's evidence grows to `short_evidence`.
    """

    short_weights: np.ndarray  # features × categories
    short_evidence: float

    def share(self, evidence: np.ndarray) -> np.ndarray:
        return np.maximum(1 - evidence / self.short_evidence, 0)

    def bias_at(self, evidence: np.ndarray) -> np.ndarray:
        """It was fitted on articles, and at its full size it would decide every headline."""
        median_article = self.short_evidence / SHORT_SHARE
        return np.sqrt(np.clip(evidence, 1, median_article) / median_article)[:, None] * self.bias

    def score(self, counts: Matrix) -> Scores:
        scores = super().score(counts)
        short = np.flatnonzero(scores.evidence < self.short_evidence)
        if len(short):
            shares = self.share(scores.evidence[short])
            scores.values[short] += shares[:, None] * (self.vectors(counts[short]) @ self.short_weights)
        return scores

    def weights_at(self, columns: np.ndarray, categories: np.ndarray, evidence: np.ndarray) -> np.ndarray:
        short_weights = self.short_weights[columns[:, None], categories]
        return (
            super().weights_at(columns, categories, evidence) + self.share(evidence)[:, None] * short_weights
        )

    def check_shape(self, feature_count: int, category_count: int) -> None:
        super().check_shape(feature_count, category_count)
        fits = self.short_weights.shape == self.weights.shape and self.short_evidence > 0
        if not fits or not np.isfinite(self.short_weights).all():
            raise ValueError("the weights for short texts do not fit the others")


def quantize(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The codes, and the scale of each column."""
    sizes = np.abs(weights, dtype=np.float32)
    scales = np.maximum(sizes.max(axis=0), np.finfo(np.float32).tiny)
    sizes /= scales
    np.sqrt(sizes, out=sizes)
    sizes *= MAX_CODE
    return np.copysign(sizes.round(out=sizes), weights, out=sizes).astype(np.int8), scales


def dequantize(codes: np.ndarray, scales: np.ndarray) -> np.ndarray:
    weights = codes.astype(np.float32)
    weights *= np.abs(codes)
    weights /= MAX_CODE**2
    weights *= scales
    return weights


def rounded(weights: np.ndarray) -> np.ndarray:
    """A model is rounded as soon as it is fitted, so that its file gives exactly its answers."""
    return dequantize(*quantize(weights))


def weight_arrays(name: str, weights: np.ndarray) -> dict[str, np.ndarray]:
    """The weights of a model that was opened from format 1 were never rounded, and stay as they are."""
    codes, scales = quantize(weights)
    is_exact = np.array_equal(dequantize(codes, scales), weights)
    return {name: codes, f"{name}_scales": scales} if is_exact else {name: weights}


def read_weights(stored: Archive, name: str) -> np.ndarray:
    weights = stored[name]
    return dequantize(weights, stored[f"{name}_scales"]) if weights.dtype == np.int8 else weights
