"""The protocol that every model follows, and what it is given to learn from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from lanmu.base.archive import Archive
from lanmu.base.settings import Settings
from lanmu.base.workers import THREADS, Workers
from lanmu.corpus.request import TextColumns
from lanmu.corpus.split import folds, shuffled
from lanmu.dictionary.counts import count_words
from lanmu.dictionary.stage import Counting, Dictionary, build_dictionary
from lanmu.segment.index import SegmentedCorpus
from lanmu.segment.sketches import Texts
from lanmu.segment.store import DocumentSet
from lanmu.tagger.documents import Preparation
from lanmu.train.calibration import Calibration, HeldBack, calibrate
from lanmu.train.counted_words import CountedWords
from lanmu.train.model import Features, Scorer, Scores

CALIBRATION_FOLDS = 5
MAX_HELD_BACK = 2000  # in one fold
MAX_PIECES = 900  # of held-back documents


class Purpose(Enum):
    EVALUATION = auto()  # The user is waiting, perhaps after every edit.
    FINAL = auto()  # The model is trained once, so calibration may take its time.
    AUDIT = auto()  # It judges only its own corpus, so it need not hold up on other news.


@dataclass
class TrainingData:
    documents: DocumentSet
    texts: Texts  # what a model keeps of them, in order to recognise them
    categories: list[str]
    preparation: Preparation
    stop_words: frozenset[str]
    settings: Settings
    workers: Workers = THREADS
    text_columns: TextColumns | None = None
    purpose: Purpose = Purpose.EVALUATION
    suggested_words: frozenset[str] = frozenset()  # the stop words that `suggest` chose on these documents
    count: Counting = count_words

    @classmethod
    def of(cls, corpus: SegmentedCorpus, stop_words: frozenset[str], settings: Settings) -> "TrainingData":
        """The corpus's training documents."""
        documents = corpus.train, corpus.training_texts, corpus.trained_categories, corpus.preparation
        return cls(*documents, stop_words, settings, text_columns=corpus.summary.text_columns)

    @cached_property
    def dictionary(self) -> Dictionary:
        """Stage 2. Only a model that uses the dictionary waits for it."""
        return build_dictionary(self.documents, self.stop_words, self.settings, self.workers, self.count)

    @cached_property
    def shared(self) -> dict[object, Any]:
        """A place for the work that several models have in common."""
        return {}

    def enough_held_back(self, in_a_hurry: int) -> int:
        return MAX_HELD_BACK if self.purpose is Purpose.FINAL else in_a_hurry

    @cached_property
    def shuffled_documents(self) -> DocumentSet:
        """In an order that is the same for every form of the corpus. Folds are rows of this."""
        return self.documents[shuffled(self.documents.fingerprints, self.documents.labels)]


@dataclass(frozen=True)
class Fold:
    """Rows to train on, and rows to score."""

    kept: np.ndarray
    held: np.ndarray


@dataclass(frozen=True)
class Trial:
    """How a model that was trained on a fold's kept rows scores its held rows."""

    scores: Scores
    labels: np.ndarray
    feature_count: int
    features: Features | None = None  # With the next, it lets `audit` show the words behind an answer.
    scorer: Scorer | None = None


@dataclass(frozen=True)
class Fitted:
    features: Features
    scorer: Scorer
    calibration: Calibration
    counted_words: CountedWords | None = None  # for `inspect` and the page


@dataclass(frozen=True)
class SavedParts:
    """A model's own part of its file."""

    header: object  # a dataclass, whose fields are added to header.json
    arrays: dict[str, np.ndarray]
    compresses: bool = False  # whether a much smaller file is worth the time


class Learner(Protocol):
    """A kind of model that reads documents in its own way. The others are `DictionaryLearner`s."""

    @property
    def uses_dictionary(self) -> bool:
        """If not, --pos, --min-count, --select, --alpha and --prior do not change the model."""

    @property
    def options(self) -> tuple[str, ...]:
        """The options that shape the model, beside the corpus and the stop list."""

    def inputs(self, settings: Settings, workers: Workers) -> object:
        """What the model is made from, beside the documents and the stop words. A change trains it again."""

    def fit(self, data: TrainingData) -> Fitted: ...

    def cross_validate(self, data: TrainingData, folds: Sequence[Fold]) -> Iterator[Trial]: ...

    def save(self, features: Any, scorer: Any) -> SavedParts:
        """`features` and `scorer` are those that `fit` or `load` gave."""

    def load(self, stored: Archive, category_count: int) -> tuple[Features, Scorer]:
        """Raises ValueError if the parts do not fit together."""


def make_folds(groups: np.ndarray, labels: np.ndarray, count: int, seed: int) -> list[Fold]:
    numbers = folds(groups, labels, count, seed)
    return [Fold(np.flatnonzero(numbers != fold), np.flatnonzero(numbers == fold)) for fold in range(count)]


def calibration_folds(groups: np.ndarray, labels: np.ndarray, enough: int) -> list[Fold]:
    """As many folds as it takes to hold back `enough` documents. On a large corpus, that is one."""
    count = max(CALIBRATION_FOLDS, len(labels) // MAX_HELD_BACK)
    numbers, chosen = folds(groups, labels, count, seed=0), list[Fold]()
    for number in range(count):
        if sum(len(fold.held) for fold in chosen) >= enough:
            break
        is_held = numbers == number
        if is_held.any() and not is_held.all():
            chosen.append(Fold(np.flatnonzero(~is_held), np.flatnonzero(is_held)))
    return chosen


def calibrate_on(trials: Sequence[Trial], short_trials: Sequence[Trial] = ()) -> Calibration:
    """`short_trials` are of short pieces of the held documents, which stand in for headlines and leads."""
    if not trials:
        return Calibration()
    return calibrate(_held_back(trials), _held_back(short_trials) if short_trials else None)


def _held_back(trials: Sequence[Trial]) -> HeldBack:
    scores = Scores.join([trial.scores for trial in trials])
    return HeldBack(scores.values, scores.evidence, np.concatenate([trial.labels for trial in trials]))
