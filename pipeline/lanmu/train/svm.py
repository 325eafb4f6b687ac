"""`svm`: a linear SVM for each category over words and character n-grams, with naive Bayes scaling.

This file gathers the features, calibrates and stores the model. `svm_solver.py` fits the weights.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from lanmu.base import memory
from lanmu.base.archive import Archive
from lanmu.base.errors import LanmuError
from lanmu.base.matrices import Matrix, SparseRows, find_keys, renumber_columns, unique_keys
from lanmu.base.workers import Workers
from lanmu.dictionary.counts import DocumentCounts
from lanmu.segment.store import DocumentSet, ShardSlice, document_order
from lanmu.tagger.batch import ARTICLE_LENGTH, EDGE_SHARE
from lanmu.train.calibration import Calibration
from lanmu.train.gram_features import ARTICLE_WORDS, GramCounts, GramFeatures, GramReader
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
from lanmu.train.svm_scorer import BlendedScorer, UnitVectors
from lanmu.train.svm_solver import fit_svm

BYTES_PER_ENTRY, BASE_BYTES = 75, 4e8
MAX_ENTRIES = 2**31  # Beyond this, the solver's indices overflow.
# A trial SVM costs as much as the real one, so on a large corpus it trains on a part.
TRIAL_SHARE, MIN_TRIAL_ENTRIES, MIN_TRIAL_DOCUMENTS = 1 / 8, 300_000, 100
ENOUGH_HELD_BACK = 200
PIECE_LENGTHS = (10, 26, 80)  # in characters


@dataclass(frozen=True)
class _Header:
    stop_words: list[str]
    # Format 1 lacks these, and the defaults describe its models.
    edge_words: int = 24
    short_evidence: float | None = None  # if it has weights for short texts


@dataclass(frozen=True)
class _Examples:
    """The shuffled training documents, counted over every feature that they have."""

    features: GramFeatures
    counts: DocumentCounts
    middles: Matrix

    def fit(self, rows: np.ndarray, data: TrainingData) -> tuple[np.ndarray, LinearScorer]:
        return fit_svm(self.counts[rows], self.middles[rows], len(data.categories), data.workers.jobs)

    def trial(self, rows: np.ndarray, columns: np.ndarray, scorer: LinearScorer) -> Trial:
        held = self.counts[rows]
        features = GramFeatures(self.features.reader, self.features.keys[columns])
        return Trial(scorer.score(held.matrix[:, columns]), held.labels, len(columns), features, scorer)


class Svm:
    uses_dictionary = False

    def fit(self, data: TrainingData) -> Fitted:
        examples = _count_examples(data)
        features, counts = examples.features, examples.counts
        calibration = _calibrate(examples, data)
        columns, scorer = fit_svm(counts, examples.middles, len(data.categories), data.workers.jobs)
        return Fitted(GramFeatures(features.reader, features.keys[columns]), scorer, calibration)

    def cross_validate(self, data: TrainingData, folds: Sequence[Fold]) -> Iterator[Trial]:
        examples = _count_examples(data)
        for fold in folds:
            columns, scorer = examples.fit(fold.kept, data)
            yield examples.trial(fold.held, columns, scorer)

    def save(self, features: GramFeatures, scorer: LinearScorer) -> SavedParts:
        assert isinstance(scorer.vectors, UnitVectors)
        arrays = {
            "weights": scorer.weights,
            "bias": scorer.bias,
            "keys": features.keys,
            "idf": scorer.vectors.idf,
        }
        header = _Header(features.reader.stop_words, features.reader.edge_words)
        if not isinstance(scorer, BlendedScorer):
            return SavedParts(header, arrays)
        header = replace(header, short_evidence=scorer.short_evidence)
        return SavedParts(header, arrays | {"short_weights": scorer.short_weights})

    def load(self, stored: Archive, category_count: int) -> tuple[GramFeatures, LinearScorer]:
        header, keys, idf = stored.header(_Header), stored["keys"], stored["idf"]
        parts = UnitVectors(idf), stored["weights"], stored["bias"]
        if header.short_evidence is None:
            scorer = LinearScorer(*parts)
        else:
            scorer = BlendedScorer(*parts, stored["short_weights"], header.short_evidence)
        scorer.check_shape(len(keys), category_count)
        if (
            idf.shape != keys.shape
            or np.any(keys[:-1] >= keys[1:])
            or not 0 <= header.edge_words <= ARTICLE_WORDS
        ):
            raise ValueError("the features do not fit together")
        return GramFeatures(GramReader(header.stop_words, header.edge_words), keys), scorer


SVM = Svm()


def _calibrate(examples: _Examples, data: TrainingData) -> Calibration:
    counts, trials, short_trials = examples.counts, [], []
    for whole_fold in calibration_folds(
        counts.groups, counts.labels, data.enough_held_back(ENOUGH_HELD_BACK)
    ):
        fold = whole_fold if data.purpose is Purpose.FINAL else _affordable(whole_fold, counts.matrix)
        if not counts.matrix[fold.kept].nnz:
            continue
        columns, scorer = examples.fit(fold.kept, data)
        trials.append(examples.trial(fold.held, columns, scorer))
        features = GramFeatures(examples.features.reader, examples.features.keys[columns])
        documents = data.shuffled_documents[fold.held[:MAX_PIECES]]
        short_trials.append(
            Trial(scorer.score(_count_pieces(documents, features)), documents.labels, len(columns))
        )
    return calibrate_on(trials, short_trials)


def _count_pieces(documents: DocumentSet, features: GramFeatures) -> Matrix:
    """The first few words of each document, which stand in for headlines and leads."""
    slices, blocks = list(documents.slices()), []
    for part in slices:
        batch = part.open()
        # The text chooses its piece's size, so that its copies, which share a row, agree.
        sizes = np.take(PIECE_LENGTHS, batch.lengths[part.rows], mode="wrap")
        ends = np.minimum(sizes, batch.lengths[part.rows])
        blocks.append(features.extract(batch.excerpts(part.rows, np.zeros_like(ends), ends), part.rows))
    return _in_order(blocks, slices)


def _affordable(fold: Fold, matrix: Matrix) -> Fold:
    entries = np.cumsum(np.diff(matrix.indptr)[fold.kept])
    count = np.searchsorted(entries, max(TRIAL_SHARE * matrix.nnz, MIN_TRIAL_ENTRIES))
    return Fold(fold.kept[: max(count, MIN_TRIAL_DOCUMENTS)], fold.held)


def _count_examples(data: TrainingData) -> _Examples:
    documents, reader = data.shuffled_documents, GramReader(sorted(data.stop_words))
    _check_memory(documents.lengths)
    slices = list(documents.slices())
    wholes, middles = zip(*data.workers.map(_count_slice, slices, reader, data.purpose), strict=True)
    keys = unique_keys(np.concatenate([block.keys for block in wholes]))
    keys = keys[find_keys(np.sort(reader.forbidden_keys()), keys) < 0]

    def over_all_keys(block: GramCounts) -> Matrix:
        return renumber_columns(block.counts, find_keys(keys, block.keys), len(keys))

    def joined(blocks: Sequence[GramCounts]) -> Matrix:
        return _in_order(list(Workers(data.workers.jobs).map(over_all_keys, blocks)), slices)

    counts = DocumentCounts(joined(wholes), documents.labels, documents.groups, documents.weights)
    return _Examples(GramFeatures(reader, keys), counts, joined(middles))


def _in_order(blocks: list[Matrix], slices: list[ShardSlice]) -> Matrix:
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
            f"{len(lengths):,} training documents are too many for svm's solver. "
            "Train on fewer (--train-ids, --categories), or use --models cnb."
        )
    if needed > usable:
        raise LanmuError(
            f"svm needs about {needed / 1e9:.1f} GB of memory for {len(lengths):,} training documents, and "
            f"{usable / 1e9:.1f} GB is available. Train on fewer (--train-ids, --categories), or "
            "use --models cnb. "
            f"If there is more, set the environment variable {memory.OVERRIDE} to the number of gigabytes."
        )
