"""`svm`: a linear SVM for each category over words and character n-grams, with naive Bayes scaling.

This file gathers the features, calibrates and stores the model. `svm_solver.py` fits the weights.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lanmu.base import memory
from lanmu.base.archive import Archive
from lanmu.base.errors import LanmuError
from lanmu.base.matrices import Matrix, SparseRows, find_keys, renumber_columns, unique_keys
from lanmu.base.workers import Workers
from lanmu.dictionary.counts import DocumentCounts
from lanmu.segment.store import ShardSlice
from lanmu.train.gram_features import GramCounts, GramFeatures, GramReader
from lanmu.train.learner import Fitted, Fold, SavedParts, TrainingData, Trial, calibrate_on, calibration_folds
from lanmu.train.model import LinearScorer
from lanmu.train.svm_solver import UnitVectors, fit_svm

BYTES_PER_ENTRY, BASE_BYTES = 75, 4e8
MAX_ENTRIES = 2**31  # Beyond this, the solver's indices overflow.
# A trial SVM costs as much as the real one, so on a large corpus it trains on a part.
TRIAL_SHARE, MIN_TRIAL_ENTRIES, MIN_TRIAL_DOCUMENTS = 1 / 8, 300_000, 100


@dataclass(frozen=True)
class _Header:
    stop_words: list[str]


class Svm:
    uses_dictionary = False

    def fit(self, data: TrainingData) -> Fitted:
        features, counts = _count_grams(data)
        folds = [
            _affordable(fold, counts.matrix) for fold in calibration_folds(counts.fingerprints, counts.labels)
        ]
        trials = [_try_fold(fold, counts, data) for fold in folds if counts.matrix[fold.kept].nnz]
        columns, scorer = fit_svm(counts, len(data.categories), data.workers.jobs)
        return Fitted(GramFeatures(features.reader, features.keys[columns]), scorer, calibrate_on(trials))

    def cross_validate(self, data: TrainingData, folds: Sequence[Fold]) -> Iterator[Trial]:
        _, counts = _count_grams(data)
        return (_try_fold(fold, counts, data) for fold in folds)

    def save(self, features: GramFeatures, scorer: LinearScorer) -> SavedParts:
        assert isinstance(scorer.vectors, UnitVectors)
        arrays = {
            "weights": scorer.weights,
            "bias": scorer.bias,
            "keys": features.keys,
            "idf": scorer.vectors.idf,
        }
        return SavedParts(_Header(features.reader.stop_words), arrays)

    def load(self, stored: Archive, category_count: int) -> tuple[GramFeatures, LinearScorer]:
        keys, idf = stored["keys"], stored["idf"]
        scorer = LinearScorer(UnitVectors(idf), stored["weights"], stored["bias"])
        scorer.check_shape(len(keys), category_count)
        if idf.shape != keys.shape or np.any(keys[:-1] >= keys[1:]):
            raise ValueError("the features do not fit together")
        return GramFeatures(GramReader(stored.header(_Header).stop_words), keys), scorer


SVM = Svm()


def _try_fold(fold: Fold, counts: DocumentCounts, data: TrainingData) -> Trial:
    columns, scorer = fit_svm(counts[fold.kept], len(data.categories), data.workers.jobs)
    held = counts[fold.held]
    return Trial(scorer.score(held.matrix[:, columns]), held.labels, len(columns))


def _affordable(fold: Fold, matrix: Matrix) -> Fold:
    entries = np.cumsum(np.diff(matrix.indptr)[fold.kept])
    count = np.searchsorted(entries, max(TRIAL_SHARE * matrix.nnz, MIN_TRIAL_ENTRIES))
    return Fold(fold.kept[: max(count, MIN_TRIAL_DOCUMENTS)], fold.held)


def _count_grams(data: TrainingData) -> tuple[GramFeatures, DocumentCounts]:
    """Every feature of the shuffled training documents, and their counts."""
    documents, reader = data.shuffled_documents, GramReader(sorted(data.stop_words))
    _check_memory(documents.lengths)
    slices = list(documents.slices())
    blocks = list(data.workers.map(_count_slice, slices, reader))
    keys = unique_keys(np.concatenate([block.keys for block in blocks]))
    keys = keys[find_keys(np.sort(reader.forbidden_keys()), keys) < 0]

    def over_all_keys(block: GramCounts) -> Matrix:
        return renumber_columns(block.counts, find_keys(keys, block.keys), len(keys))

    stacked = sparse.vstack(list(Workers(data.workers.jobs).map(over_all_keys, blocks)))
    matrix = stacked[np.argsort(np.concatenate([part.positions for part in slices]))]
    counts = DocumentCounts(matrix, documents.labels, documents.fingerprints, documents.weights)
    return GramFeatures(reader, keys), counts


def _count_slice(part: ShardSlice, reader: GramReader) -> GramCounts:
    grams = reader.count(part.open(), part.rows)
    # Copies let go of the kernels' spare room.
    counts = SparseRows(grams.counts.data.copy(), grams.counts.indices.copy(), grams.counts.indptr)
    return GramCounts(counts, grams.keys.copy())


def _check_memory(lengths: np.ndarray) -> None:
    """A text of n characters has about 7 n^0.72 different features, and never more than 2.6 n."""
    entries = np.minimum(2.6 * lengths, 7 * lengths**0.72).sum()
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
