"""The formulas of `bert`: its logistic regression on a document's vector, and the mix of that with svm."""

import warnings
from dataclasses import dataclass

import numpy as np

from lanmu.base.matrices import Matrix
from lanmu.train.calibration import smoothed_targets, softmax
from lanmu.train.model import LinearScorer, Scores

PIECE_LENGTH, LONG_LENGTH = 30, 200  # in characters
MIN_FACTOR = 1e-3


@dataclass(frozen=True)
class Reading:
    """What `bert` reads in some documents."""

    counts: Matrix  # of svm's features
    vectors: np.ndarray
    lengths: np.ndarray  # in characters, or 0 for a text without a letter or digit


@dataclass(frozen=True)
class Head:
    """Logistic regression on the encoder's vectors."""

    mean: np.ndarray
    spread: np.ndarray
    weights: np.ndarray  # dimensions × categories
    bias: np.ndarray

    def logits(self, vectors: np.ndarray) -> np.ndarray:
        return normalised(vectors, self.mean, self.spread) @ self.weights + self.bias


def normalised(vectors: np.ndarray, mean: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """Each dimension is standardised, and then each vector is scaled to length 1."""
    standard = (vectors - mean) / spread
    standard /= np.maximum(np.linalg.norm(standard, axis=1, keepdims=True), 1e-12)
    return standard


@dataclass(frozen=True)
class Mix:
    """The factors of the two parts' scores."""

    words: float
    encoder: float


DEFAULT_MIX = Mix(words=2.0, encoder=1.0)  # for a corpus that is too small to hold anything back


@dataclass(frozen=True)
class MixedScorer:
    """score = mix.words · svm's score + mix.encoder · the head's logit.

    A model of articles has one mix for those, and another for short texts. In between, it blends the two.
    """

    words: LinearScorer
    head: Head
    long_mix: Mix
    short_mix: Mix

    def factors(self, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each document, that of the words and that of the encoder."""
        place, ends = np.log(np.maximum(lengths, 1)), np.log([PIECE_LENGTH, LONG_LENGTH])
        short, long = self.short_mix, self.long_mix
        return np.interp(place, ends, [short.words, long.words]), np.interp(
            place, ends, [short.encoder, long.encoder]
        )

    def score(self, reading: Reading) -> Scores:
        return self.mixed(
            self.words.score(reading.counts), self.head.logits(reading.vectors), reading.lengths
        )

    def mixed(self, by_words: Scores, logits: np.ndarray, lengths: np.ndarray) -> Scores:
        of_words, of_encoder = self.factors(lengths)
        # The encoder can answer a text that has no known word.
        evidence = np.maximum(by_words.evidence, lengths > 0)
        return Scores(of_words[:, None] * by_words.values + of_encoder[:, None] * logits, evidence)


def fit_head(
    vectors: np.ndarray, labels: np.ndarray, weights: np.ndarray | None, category_count: int, cost: float
) -> Head:
    """`cost` is C. A category that a fold lacks is never chosen."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    mean, spread = vectors.mean(axis=0, dtype=np.float32), vectors.std(axis=0, dtype=np.float32) + 1e-6
    head = Head(
        mean, spread, np.zeros((len(mean), category_count), np.float32), np.full(category_count, -np.inf)
    )
    present = np.unique(labels)
    head.bias[present] = 0
    if len(present) > 1:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "The number of unique classes")
            fitted = LogisticRegression(C=cost, tol=1e-3).fit(
                normalised(vectors, mean, spread), labels, weights
            )
        scored = present[-len(fitted.intercept_) :]  # Of two categories, scikit-learn scores only the second.
        head.weights[:, scored], head.bias[scored] = fitted.coef_.T, fitted.intercept_
    return head


def fit_mix(by_words: np.ndarray, logits: np.ndarray, labels: np.ndarray) -> tuple[float, Mix]:
    """The least log loss of softmax(a · by_words + b · logits) on held-back documents, and its a and b."""
    from scipy.optimize import minimize

    is_possible = np.isfinite(by_words) & np.isfinite(logits)
    usable = np.flatnonzero(is_possible[np.arange(len(labels)), labels])
    if not len(usable):
        return 0.0, DEFAULT_MIX
    is_possible, parts = is_possible[usable], np.where(is_possible, [by_words, logits], 0)[:, usable]
    targets = smoothed_targets(is_possible, labels[usable])

    def loss_and_slopes(factors: np.ndarray) -> tuple[float, np.ndarray]:
        chances = softmax(np.where(is_possible, np.tensordot(factors, parts, 1), -np.inf))
        loss = -(targets * np.log(np.maximum(chances, 1e-300))).sum()
        return loss / len(usable), ((chances - targets) * parts).sum(axis=(1, 2)) / len(usable)

    start, bounds = [DEFAULT_MIX.words, DEFAULT_MIX.encoder], [(MIN_FACTOR, None)] * 2
    best = minimize(loss_and_slopes, start, jac=True, bounds=bounds)
    return float(best.fun), Mix(*best.x.round(6).tolist())
