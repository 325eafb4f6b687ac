"""What all linear models over the dictionary's words share. A subclass supplies only the formula."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from scipy import sparse

from lanmu.base import archive
from lanmu.base.matrices import Matrix, find_keys, merge_columns, with_values
from lanmu.base.settings import Settings, Use, options_for
from lanmu.base.strings import word_keys
from lanmu.base.workers import Workers
from lanmu.dictionary.counts import ClassCounts, DocumentCounts, count_words
from lanmu.dictionary.filters import is_stop_word, keeps_tag
from lanmu.dictionary.stage import Dictionary, check_usable, choose_words
from lanmu.tagger.batch import TaggedBatch
from lanmu.train.calibration import Calibration
from lanmu.train.counted_words import CountedWords
from lanmu.train.learner import (
    MAX_PIECES,
    Fold,
    SavedParts,
    TrainingData,
    Trial,
    calibrate_on,
    calibration_folds,
)
from lanmu.train.model import LinearScorer, Occurrences

PIECE_WORDS = (2, 4, 8, 16, 32)
ENOUGH_HELD_BACK = 1000


@dataclass(frozen=True, eq=False)
class WordFeatures:
    words: list[str]
    keys: np.ndarray  # of the words, ascending
    pos: tuple[str, ...]

    def extract(self, batch: TaggedBatch, rows: np.ndarray) -> Matrix:
        """Documents × words."""
        return merge_columns(batch.term_counts(rows), self._word_of_term(batch), len(self.keys))

    def occurrences(self, batch: TaggedBatch, rows: np.ndarray) -> Occurrences:
        tokens, _ = batch.tokens_of(rows)
        columns = self._word_of_term(batch)[tokens]
        positions = np.flatnonzero(columns >= 0)
        return Occurrences(columns[positions], positions, positions)

    def _word_of_term(self, batch: TaggedBatch) -> np.ndarray:
        """Each term's index among the words, or -1. A word counts only where its tag passes the filter."""
        if self not in batch.derived:
            terms = np.flatnonzero(batch.terms_tagged(partial(keeps_tag, pos=self.pos)))
            columns = np.full(len(batch.keys), -1)
            columns[terms] = find_keys(self.keys, batch.keys[terms])
            batch.derived[self] = columns
        return batch.derived[self]


@dataclass
class WordCounts:
    """Some training documents, counted under one dictionary. Only categories that have documents are here."""

    by_category: ClassCounts
    _sample: DocumentCounts
    _rows: np.ndarray
    columns: np.ndarray  # of its words in the vocabulary

    @cached_property
    def by_document(self) -> DocumentCounts:
        """A learner that uses this must set `reads_documents`, or it may get only a sample of them."""
        documents = self._sample[self._rows]
        labels = np.unique(documents.labels, return_inverse=True)[1]
        return replace(documents, matrix=documents.matrix[:, self.columns], labels=labels)

    def of_words(self, words: np.ndarray) -> "WordCounts":
        return replace(self, by_category=self.by_category.of_words(words), columns=self.columns[words])


@dataclass(frozen=True)
class FoldCounts:
    """A fold under the dictionary that its kept documents give by themselves."""

    kept: WordCounts
    held: Matrix  # documents × words
    held_labels: np.ndarray

    @classmethod
    def of(cls, dictionary: Dictionary, fold: Fold) -> "FoldCounts":
        """The held documents' counts are subtracted, so they reach no threshold, selector or weight."""
        held, whole = dictionary.sample[fold.held], dictionary.vocabulary.class_counts
        kept = whole - ClassCounts.of(held.matrix, held.labels, len(whole.category_sizes), held.weights)
        columns = choose_words(kept, dictionary.is_stopped, dictionary.settings)
        counts = WordCounts(kept.of_words(columns), dictionary.sample, fold.kept, columns)
        return cls(counts, held.matrix[:, columns], held.labels)

    @cached_property
    def pieces(self) -> Matrix:
        """Words drawn from the first held documents, once for each size. They stand in for short texts.

        Reading `TaggedBatch.pieces` from the shards instead would add a tenth to a run after an edit.
        """
        documents = self.held[:MAX_PIECES].sorted_indices()  # In a set order, the draws are always the same.
        counts = sparse.vstack([documents] * len(PIECE_WORDS))
        sizes = np.repeat(PIECE_WORDS, documents.shape[0])
        shares = sizes / np.maximum(counts.sum(axis=1), 1)
        shares[shares >= 1] = 0  # A whole document is no piece.
        drawn = np.random.default_rng(0).binomial(counts.data, np.repeat(shares, np.diff(counts.indptr)))
        pieces = with_values(counts, drawn)
        pieces.eliminate_zeros()
        return pieces

    def of_words(self, words: np.ndarray) -> "FoldCounts":
        return FoldCounts(self.kept.of_words(words), self.held[:, words], self.held_labels)


@dataclass(frozen=True)
class _Header:
    pos: tuple[str, ...]


class DictionaryLearner(ABC):
    uses_dictionary = True
    reads_documents = False  # Set this if `fit_weights` uses `counts.by_document`.

    @abstractmethod
    def fit_weights(self, counts: WordCounts, settings: Settings) -> tuple[np.ndarray, np.ndarray]:
        """The weights (words × categories), and a bias for each category."""

    @property
    def options(self) -> tuple[str, ...]:
        return (*options_for(Use.WORDS), "alpha", "prior")

    def inputs(self, settings: Settings, workers: Workers) -> object:
        return settings.only(*options_for(Use.WORDS), "alpha", "prior")

    def vectors(self, counts: Matrix) -> Matrix:
        """What the weights are multiplied by.

        Unless a subclass says otherwise, it is the counts themselves.
        """
        return counts

    def fit_scorer(self, counts: WordCounts, settings: Settings) -> LinearScorer:
        """A fold may lack a small category. The formula never sees it, and it is never chosen."""
        is_trained = counts.by_category.category_sizes > 0
        if is_trained.all():
            return LinearScorer(self.vectors, *self.fit_weights(counts, settings))
        counts = replace(counts, by_category=counts.by_category.of_categories(is_trained))
        trained_weights, trained_bias = self.fit_weights(counts, settings)
        weights = np.zeros((len(trained_weights), len(is_trained)), trained_weights.dtype)
        bias = np.full(len(is_trained), -np.inf)
        weights[:, is_trained], bias[is_trained] = trained_weights, trained_bias
        return LinearScorer(self.vectors, weights, bias)

    def try_fold(self, fold: FoldCounts, settings: Settings) -> Trial:
        scorer = self.fit_scorer(fold.kept, settings)
        return Trial(scorer.score(fold.held), fold.held_labels, fold.held.shape[1], scorer=scorer)

    def calibrate(self, folds: list[FoldCounts], settings: Settings) -> Calibration:
        trials, short_trials = [], []
        for fold in folds:
            scorer, width = self.fit_scorer(fold.kept, settings), fold.held.shape[1]
            piece_labels = np.tile(fold.held_labels[:MAX_PIECES], len(PIECE_WORDS))
            trials.append(Trial(scorer.score(fold.held), fold.held_labels, width))
            short_trials.append(Trial(scorer.score(fold.pieces), piece_labels, width))
        return calibrate_on(trials, short_trials)

    def cross_validate(self, data: TrainingData, folds: Sequence[Fold]) -> Iterator[Trial]:
        dictionary = with_every_document(data)
        for counts in (FoldCounts.of(dictionary, fold) for fold in folds):
            features = _word_features(replace(dictionary, columns=counts.kept.columns))
            yield replace(self.try_fold(counts, data.settings), features=features)

    def save(self, features: WordFeatures, scorer: LinearScorer) -> SavedParts:
        arrays = {
            "weights": scorer.weights,
            "bias": scorer.bias,
            "words": archive.from_strings(features.words),
        }
        return SavedParts(_Header(features.pos), arrays)

    def load(self, stored: archive.Archive, category_count: int) -> tuple[WordFeatures, LinearScorer]:
        words = archive.to_strings(stored["words"])
        keys, scorer = word_keys(words), LinearScorer(self.vectors, stored["weights"], stored["bias"])
        scorer.check_shape(len(words), category_count)
        if np.any(keys[:-1] >= keys[1:]):
            raise ValueError("the words are out of order")
        return WordFeatures(words, keys, stored.header(_Header).pos), scorer


def _word_features(dictionary: Dictionary) -> WordFeatures:
    keys = dictionary.vocabulary.keys[dictionary.columns]
    return WordFeatures(dictionary.words.tolist(), keys, dictionary.settings.pos)


def with_every_document(data: TrainingData) -> Dictionary:
    """The dictionary, with all the training documents in its sample."""
    dictionary = data.dictionary
    check_usable(dictionary)
    if len(dictionary.sample) == len(data.documents):
        return dictionary
    counts = count_words(
        data.documents, partial(keeps_tag, pos=data.settings.pos), data.workers, sample_all=True
    )
    return replace(dictionary, sample=counts.sample)


@dataclass(frozen=True)
class DictionaryCounts:
    """The training documents under their dictionary. All the models of that dictionary share this."""

    features: WordFeatures
    whole: WordCounts
    counted_words: CountedWords
    folds: list[FoldCounts]  # for calibration

    @classmethod
    def of(cls, data: TrainingData, reads_documents: bool) -> "DictionaryCounts":
        if (cls, reads_documents) not in data.shared:
            dictionary = with_every_document(data) if reads_documents else data.dictionary
            check_usable(dictionary)
            sample, columns, features = dictionary.sample, dictionary.columns, _word_features(dictionary)
            folds = calibration_folds(sample.groups, sample.labels, data.enough_held_back(ENOUGH_HELD_BACK))
            # `suggest` saw the held-back documents, so with its words the model would seem surer than it is.
            own_words = data.stop_words - data.suggested_words
            unbiased = replace(dictionary, is_stopped=is_stop_word(dictionary.vocabulary.keys, own_words))
            data.shared[cls, reads_documents] = cls(
                features,
                WordCounts(dictionary.class_counts, sample, np.arange(len(sample)), columns),
                CountedWords.of(features.words, np.arange(len(columns)), dictionary.class_counts),
                [FoldCounts.of(unbiased, fold) for fold in folds],
            )
        return data.shared[cls, reads_documents]
