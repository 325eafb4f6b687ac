"""`svm`: a linear SVM for each category over words and character n-grams, with naive Bayes scaling.

This file counts the documents, and calibrates and stores the model. `svm_solver.py` fits the weights.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import sparse

from lanmu.base.archive import Archive
from lanmu.base.matrices import Matrix, SparseRows, find_keys, renumber_columns, unique_keys
from lanmu.base.messages import LanmuError
from lanmu.base.settings import Settings
from lanmu.base.workers import Workers
from lanmu.dictionary.counts import DocumentCounts, count_words
from lanmu.dictionary.filters import keeps_tag
from lanmu.models import memory
from lanmu.models.gram_features import ARTICLE_WORDS, GramCounts, GramFeatures, GramReader
from lanmu.models.svm_scorer import BlendedScorer, UnitVectors, read_weights, weight_arrays
from lanmu.models.svm_solver import fit_svm
from lanmu.segment.store import DocumentSet, ShardSlice, document_order
from lanmu.tagger.batch import ARTICLE_LENGTH, EDGE_SHARE
from lanmu.train.calibration import Calibration
from lanmu.train.counted_words import CountedWords, Ranking
from lanmu.train.learner import (
    MAX_PIECES,
    Fitted,
    Fold,
    Purpose,
    SavedParts,
    TrainingData,
    Trial,
    calibrate_on,
    calibration_folds,
)
from lanmu.train.model import LinearScorer

COUNTED_WORDS = 500  # for each category
BYTES_PER_ENTRY, BASE_BYTES = 75, 4e8
MAX_ENTRIES = 2**31  # Beyond this, the solver's indices overflow.
# A trial SVM costs as much as the real one, so on a large corpus it trains on a part.
TRIAL_SHARE, MIN_TRIAL_ENTRIES, MIN_TRIAL_DOCUMENTS = 1 / 8, 300_000, 100
ENOUGH_HELD_BACK = 200
PIECE_LENGTHS = (8, 16, 32, 64, 128)  # in characters


@dataclass(frozen=True)
class Examples:
    """The shuffled training documents, counted over every feature that they have."""

    features: GramFeatures
    counts: DocumentCounts
    middles: Matrix

    def fit(self, rows: np.ndarray, data: TrainingData) -> tuple[np.ndarray, LinearScorer]:
        return fit_svm(
            self.counts[rows],
            self.middles[rows],
            len(data.categories),
            len(data.documents),
            data.workers.jobs,
        )

    def features_of(self, columns: np.ndarray) -> GramFeatures:
        return GramFeatures(self.features.reader, self.features.keys[columns])

    def trial(self, rows: np.ndarray, columns: np.ndarray, scorer: LinearScorer) -> Trial:
        held = self.counts[rows]
        return Trial(
            scorer.score(held.matrix[:, columns]),
            held.labels,
            len(columns),
            self.features_of(columns),
            scorer,
        )


def affordable(fold: Fold, matrix: Matrix) -> Fold:
    entries = np.cumsum(np.diff(matrix.indptr)[fold.kept])
    count = np.searchsorted(entries, max(TRIAL_SHARE * matrix.nnz, MIN_TRIAL_ENTRIES))
    return Fold(fold.kept[: max(count, MIN_TRIAL_DOCUMENTS)], fold.held)


def count_examples(data: TrainingData) -> Examples:
    documents, reader = data.shuffled_documents, GramReader(sorted(data.stop_words))
    _check_memory(documents.lengths)
    slices = list(documents.slices())
    wholes, middles = zip(*data.workers.map(_count_slice, slices, reader, data.purpose), strict=True)
    keys = unique_keys(np.concatenate([block.keys for block in wholes]))
    keys = keys[find_keys(np.sort(reader.forbidden_keys()), keys) < 0]

    def over_all_keys(block: GramCounts) -> Matrix:
        return renumber_columns(block.counts, find_keys(keys, block.keys), len(keys))

    def joined(blocks: Sequence[GramCounts]) -> Matrix:
        return in_document_order(list(data.workers.local().map(over_all_keys, blocks)), slices)

    counts = DocumentCounts(joined(wholes), documents.labels, documents.groups, documents.weights)
    return Examples(GramFeatures(reader, keys), counts, joined(middles))


def in_document_order(blocks: list[Matrix], slices: list[ShardSlice]) -> Matrix:
    """One matrix from a block for each slice, with its rows in the documents' order."""
    return sparse.vstack(blocks)[document_order(slices)]


def _count_slice(part: ShardSlice, reader: GramReader, purpose: Purpose) -> tuple[GramCounts, GramCounts]:
    """The counts of the whole documents, and of their middles.

    For an audit the middles stay empty. It then finds more wrong labels, and in half the time.
    """
    batch = part.open()
    middles = batch.middles(part.rows[:0] if purpose is Purpose.AUDIT else part.rows)
    return _compact(reader.count(batch, part.rows)), _compact(reader.count(middles, part.rows))


def _compact(grams: GramCounts) -> GramCounts:
    """Copies let go of the kernels' spare room."""
    counts = SparseRows(grams.counts.data.copy(), grams.counts.indices.copy(), grams.counts.indptr)
    return GramCounts(counts, grams.keys.copy())


def _check_memory(lengths: np.ndarray) -> None:
    """A text of n characters has about 7 n^0.72 different features, and never more than 2.6 n."""
    middles = lengths[lengths > ARTICLE_LENGTH] * (1 - 2 * EDGE_SHARE)
    sizes = np.concatenate([lengths, middles])
    entries = np.minimum(2.6 * sizes, 7 * sizes**0.72).sum()
    needed, usable = BYTES_PER_ENTRY * entries + BASE_BYTES, memory.usable_bytes()
    if entries > MAX_ENTRIES:
        raise LanmuError(
            "{count:,} training documents are too many for svm's solver. Train on fewer (--train-ids, "
            "--categories), or use --models cnb.",
            count=len(lengths),
        )
    if needed > usable:
        raise LanmuError(
            "svm needs about {needed:.1f} GB of memory for {count:,} training documents, and "
            "{usable:.1f} GB is available. Train on fewer (--train-ids, --categories), or use --models "
            "cnb. If there is more, set the environment variable {override} to the number of gigabytes.",
            needed=needed / 1000000000.0,
            count=len(lengths),
            usable=usable / 1000000000.0,
            override=memory.OVERRIDE,
        )


def counted_words(data: TrainingData, features: GramFeatures, scorer: LinearScorer) -> CountedWords:
    """A model knows its features only by their keys. This spells and counts its most telling words."""
    vocabulary = count_words(data.documents, partial(keeps_tag, pos=["all"]), data.workers).vocabulary
    columns = find_keys(features.keys, vocabulary.keys)
    known = np.flatnonzero(columns >= 0)

    def of(words: np.ndarray) -> CountedWords:
        return CountedWords.of(
            vocabulary.words_at(words), columns[words], vocabulary.class_counts.of_words(words)
        )

    return of(known[np.unique(Ranking.of(of(known), scorer.weights, COUNTED_WORDS).words)])


@dataclass(frozen=True)
class _Header:
    stop_words: list[str]
    # Format 1 lacks these, and the defaults describe its models.
    edge_words: int = 24
    short_evidence: float | None = None  # if it has weights for short texts
    keys_are_steps: bool = False  # whether each key is stored as its distance from the one before


class Svm:
    uses_dictionary, options = False, ()

    def inputs(self, settings: Settings, workers: Workers) -> object:
        return None

    def fit(self, data: TrainingData) -> Fitted:
        examples = count_examples(data)
        calibration = _calibrate(examples, data)
        columns, scorer = fit_svm(
            examples.counts, examples.middles, len(data.categories), len(data.documents), data.workers.jobs
        )
        features = examples.features_of(columns)
        return Fitted(features, scorer, calibration, counted_words(data, features, scorer))

    def cross_validate(self, data: TrainingData, folds: Sequence[Fold]) -> Iterator[Trial]:
        examples = count_examples(data)
        for fold in folds:
            columns, scorer = examples.fit(fold.kept, data)
            yield examples.trial(fold.held, columns, scorer)

    def save(self, features: GramFeatures, scorer: LinearScorer) -> SavedParts:
        assert isinstance(scorer.vectors, UnitVectors)
        arrays = weight_arrays("weights", scorer.weights) | {
            "bias": scorer.bias,
            "keys": np.diff(features.keys, prepend=np.uint64(0)),  # Small steps compress well.
            "idf": scorer.vectors.idf,
        }
        header = _Header(features.reader.stop_words, features.reader.edge_words, keys_are_steps=True)
        if not isinstance(scorer, BlendedScorer):
            return SavedParts(header, arrays, compresses=True)
        header = replace(header, short_evidence=scorer.short_evidence)
        return SavedParts(
            header, arrays | weight_arrays("short_weights", scorer.short_weights), compresses=True
        )

    def load(self, stored: Archive, category_count: int) -> tuple[GramFeatures, LinearScorer]:
        header, keys, idf = stored.header(_Header), stored["keys"], stored["idf"]
        keys = np.cumsum(keys) if header.keys_are_steps else keys
        parts = UnitVectors(idf), read_weights(stored, "weights"), stored["bias"]
        if header.short_evidence is None:
            scorer = LinearScorer(*parts)
        else:
            scorer = BlendedScorer(*parts, read_weights(stored, "short_weights"), header.short_evidence)
        scorer.check_shape(len(keys), category_count)
        if (
            idf.shape != keys.shape
            or np.any(keys[:-1] >= keys[1:])
            or not 0 <= header.edge_words <= ARTICLE_WORDS
        ):
            raise ValueError("the features do not fit together")
        return GramFeatures(GramReader(header.stop_words, header.edge_words), keys), scorer


SVM = Svm()


def _calibrate(examples: Examples, data: TrainingData) -> Calibration:
    counts, trials, short_trials = examples.counts, [], []
    for whole_fold in calibration_folds(
        counts.groups, counts.labels, data.enough_held_back(ENOUGH_HELD_BACK)
    ):
        fold = whole_fold if data.purpose is Purpose.FINAL else affordable(whole_fold, counts.matrix)
        if not counts.matrix[fold.kept].nnz:
            continue
        columns, scorer = examples.fit(fold.kept, data)
        trials.append(examples.trial(fold.held, columns, scorer))
        features = examples.features_of(columns)
        documents = data.shuffled_documents[fold.held[:MAX_PIECES]]
        short_trials += [
            Trial(scorer.score(pieces), documents.labels, len(columns))
            for pieces in _count_pieces(documents, features)
        ]
    return calibrate_on(trials, short_trials)


def _count_pieces(documents: DocumentSet, features: GramFeatures) -> list[Matrix]:
    """For each of the lengths, the first words of each document. They stand in for headlines and leads."""
    slices, blocks = list(documents.slices()), []
    for part in slices:
        batch = part.open()
        blocks.append([features.extract(batch.pieces(part.rows, size), part.rows) for size in PIECE_LENGTHS])
    return [in_document_order(list(own), slices) for own in zip(*blocks, strict=True)]
