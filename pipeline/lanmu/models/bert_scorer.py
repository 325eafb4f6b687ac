"""How `bert` turns a document's vector and its word counts into scores."""

from dataclasses import dataclass

import numpy as np

from lanmu.base.matrices import Matrix
from lanmu.train.model import LinearScorer, Scores

PIECE_LENGTH, LONG_LENGTH = 30, 200  # in characters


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
