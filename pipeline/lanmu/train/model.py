"""A trained model: score = transform(counts) · weights + bias."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from lanmu.base.matrices import Matrix, with_values
from lanmu.tagger.batch import Tagged
from lanmu.tagger.user_words import UserWord
from lanmu.train.calibration import Calibration
from lanmu.train.features import Grams, Words, unit_vectors
from lanmu.train.naive_bayes import VARIANTS

NO_ANSWER = -1


class Scores(NamedTuple):
    values: np.ndarray  # documents × categories
    evidence: np.ndarray  # how many known features each document has

    def answers(self) -> np.ndarray:
        """The winning categories. A document with nothing known in it gets none."""
        return np.where(self.evidence > 0, self.values.argmax(axis=1), NO_ANSWER)


@dataclass(frozen=True)
class Scorer:
    name: str
    weights: np.ndarray  # features × categories
    bias: np.ndarray
    idf: np.ndarray | None = None  # for `svm`

    def vectors(self, counts: Matrix) -> Matrix:
        if self.idf is not None:
            return unit_vectors(counts, self.idf)
        values = counts.data > 0 if VARIANTS[self.name].as_set else counts.data
        return with_values(counts, values.astype(self.weights.dtype))

    def score(self, counts: Matrix) -> Scores:
        return Scores(self.vectors(counts) @ self.weights + self.bias, np.diff(counts.indptr))


@dataclass(frozen=True)
class Model:
    """All that prediction needs."""

    categories: list[str]
    features: Words | Grams
    scorer: Scorer
    calibration: Calibration
    user_words: tuple[UserWord, ...]
    about: dict[str, Any] = field(default_factory=dict)  # how it was made; plain JSON

    @property
    def name(self) -> str:
        return self.scorer.name

    def score(self, tagged: Tagged, rows: np.ndarray) -> Scores:
        return self.scorer.score(self.features.counts(tagged, rows))

    def probabilities(self, scores: Scores) -> np.ndarray:
        return self.calibration.probabilities(*scores)
