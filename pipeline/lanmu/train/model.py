"""A trained model. Its features turn documents into numbers, and its scorer turns those into scores."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from lanmu.base.matrices import Columns, Matrix, with_values
from lanmu.corpus.request import TextColumns
from lanmu.segment.sketches import Texts
from lanmu.tagger.batch import TaggedBatch
from lanmu.tagger.documents import Preparation
from lanmu.train.calibration import Calibration
from lanmu.train.counted_words import CountedWords

NO_ANSWER = -1


@dataclass(frozen=True)
class Scores(Columns):
    values: np.ndarray  # documents × categories
    evidence: np.ndarray  # how many known features each document has

    def answers(self) -> np.ndarray:
        """The winning categories. A document with nothing known in it gets NO_ANSWER."""
        return np.where(self.evidence > 0, self.values.argmax(axis=1), NO_ANSWER)


class Features(Protocol):
    """What a model reads in a document. Models that share one such object read each document once."""

    def extract(self, batch: TaggedBatch, rows: np.ndarray) -> Any:
        """What the scorer needs to know of these documents, such as a matrix of documents × words."""


class Scorer(Protocol):
    def score(self, extracted: Any) -> Scores: ...


@dataclass(frozen=True)
class LinearScorer:
    """score = vectors(counts) · weights + bias. A model of this kind can be explained word by word."""

    vectors: Callable[[Matrix], Matrix]
    weights: np.ndarray  # features × categories
    bias: np.ndarray

    def score(self, counts: Matrix) -> Scores:
        vectors = self.vectors(counts)
        vectors = with_values(vectors, vectors.data.astype(self.weights.dtype, copy=False))
        evidence = np.diff(counts.indptr)
        return Scores(vectors @ self.weights + self.bias_at(evidence), evidence)

    def bias_at(self, evidence: np.ndarray) -> np.ndarray:
        """Documents × categories: the bias in documents with that much evidence."""
        return np.broadcast_to(self.bias, (len(evidence), len(self.bias)))

    def weights_at(self, columns: np.ndarray, categories: np.ndarray, evidence: np.ndarray) -> np.ndarray:
        """The weights of each feature for its row of `categories`, in a document with that much evidence."""
        return self.weights[columns[:, None], categories]

    def check_shape(self, feature_count: int, category_count: int) -> None:
        """Raise ValueError unless the arrays, which came from a file, are what they should be."""
        fits = self.weights.shape == (feature_count, category_count) and self.bias.shape == (category_count,)
        if not fits or not np.isfinite(self.weights.sum() + self.bias.max()):
            raise ValueError("the weights do not fit the features and categories")


@dataclass(frozen=True)
class About:
    """How a model was made."""

    lanmu: str  # the version
    train_documents: int
    options: dict[str, str | int | float | list[str] | None]  # as the parameters of `Classifier`
    text_columns: TextColumns | None = None  # if it was trained on a table
    rename: tuple[str, ...] = ()  # what --rename did to the corpus, and `lanmu test` does again
    category_sizes: list[int] | None = None
    classes: list[str | int | float | bool] | None = None  # the categories as `Classifier.fit` was given them


@dataclass(frozen=True)
class Model:
    """All that prediction needs."""

    name: str
    categories: list[str]
    preparation: Preparation
    features: Features
    scorer: Scorer
    calibration: Calibration
    about: About
    counted_words: CountedWords | None = None
    # Its training texts, so that no test takes them for new ones. Format 2 has only a final model's
    # fingerprints, whose sketches then have no bins, and format 1 has nothing.
    learned: Texts | None = None
    is_final: bool = False

    @property
    def knows_reprints(self) -> bool:
        return self.learned is not None and self.learned.sketches.shape[1] > 0

    def score(self, batch: TaggedBatch, rows: np.ndarray | None = None) -> Scores:
        """The scores of these documents of the batch, or of all of them."""
        return self.scorer.score(
            self.features.extract(batch, np.arange(len(batch)) if rows is None else rows)
        )

    def probabilities(self, scores: Scores) -> np.ndarray:
        return self.calibration.probabilities(scores.values, scores.evidence)


@dataclass(frozen=True)
class Occurrences:
    """Each use of a known feature in some documents. A pair of characters may span two tokens."""

    columns: np.ndarray
    first_tokens: np.ndarray  # positions in `TaggedBatch.tokens_of(rows)`
    last_tokens: np.ndarray
