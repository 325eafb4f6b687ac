"""A trained model. Its features turn documents into numbers, and its scorer turns those into scores."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Protocol, cast

import numpy as np

from lanmu.base.matrices import Columns, Matrix, with_values
from lanmu.base.workers import Workers
from lanmu.corpus.request import TextColumns
from lanmu.models.encoder import Encoder, Workbench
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


class EncodedFeatures(Features, Protocol):
    """Features that come from a pretrained encoder. That is slow, and is not in the model's file."""

    @property
    def encoder(self) -> Encoder: ...

    def attached(self, workbench: Workbench) -> "EncodedFeatures":
        """The same with the encoder found and checked. Features from a file need this before any use."""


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
class TrainingOptions:
    """The parameters of `Classifier` that train the same model again."""

    stopwords: list[str]
    pos: str = "n*"
    min_count: int = 3
    select: str | None = None
    max_words: int | None = None
    alpha: float = 1.0
    prior: str = "shares"
    encoder: str | None = None


@dataclass(frozen=True)
class About:
    """How a model was made."""

    lanmu: str  # the version
    train_documents: int
    options: TrainingOptions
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

    @property
    def has_encoder(self) -> bool:
        return hasattr(type(self.features), "attached")

    def attached(self, workbench: Workbench) -> "Model":
        """A loaded model, made ready to classify."""
        if not self.has_encoder:
            return self
        return replace(self, features=cast(EncodedFeatures, self.features).attached(workbench))

    def for_serving(self, jobs: int) -> "Model":
        """An attached model that stores nothing of what it reads, and reports no progress."""
        if not self.has_encoder:
            return self
        name = cast(EncodedFeatures, self.features).encoder.files.name
        return self.attached(Workbench(lambda _: None, jobs, named_encoder=name))

    def expect(self, count: int) -> None:
        """Announce this many texts, so that an encoder's progress can give the time that is left."""
        if self.has_encoder:
            cast(EncodedFeatures, self.features).encoder.expect(count)

    def score(self, batch: TaggedBatch, rows: np.ndarray | None = None) -> Scores:
        """The scores of these documents of the batch, or of all of them."""
        return self.scorer.score(
            self.features.extract(batch, np.arange(len(batch)) if rows is None else rows)
        )

    def probabilities(self, scores: Scores) -> np.ndarray:
        return self.calibration.probabilities(scores.values, scores.evidence)


def workers_for(models: Iterable[Model], workers: Workers) -> Workers:
    """An encoder runs on this machine, and not on a cluster."""
    return Workers(workers.jobs) if any(model.has_encoder for model in models) else workers


@dataclass(frozen=True)
class Occurrences:
    """Each use of a known feature in some documents. A pair of characters may span two tokens."""

    columns: np.ndarray
    first_tokens: np.ndarray  # positions in `TaggedBatch.tokens_of(rows)`
    last_tokens: np.ndarray
