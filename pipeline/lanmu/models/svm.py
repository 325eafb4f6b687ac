"""`svm`: a linear SVM for each category over words and character n-grams, with naive Bayes scaling.

This file calibrates and stores the model. `svm_examples.py` counts the features, and `svm_solver.py` fits the
weights.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lanmu.base.archive import Archive
from lanmu.base.matrices import Matrix
from lanmu.base.settings import Settings
from lanmu.models.encoder import Workbench
from lanmu.models.gram_features import ARTICLE_WORDS, GramFeatures, GramReader
from lanmu.models.quantization import read_weights, weight_arrays
from lanmu.models.svm_examples import Examples, affordable, count_examples, counted_words, in_document_order
from lanmu.models.svm_scorer import BlendedScorer, UnitVectors
from lanmu.models.svm_solver import fit_svm
from lanmu.segment.store import DocumentSet
from lanmu.train.calibration import Calibration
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

ENOUGH_HELD_BACK = 200
PIECE_LENGTHS = (8, 16, 32, 64, 128)  # in characters


@dataclass(frozen=True)
class _Header:
    stop_words: list[str]
    # Format 1 lacks these, and the defaults describe its models.
    edge_words: int = 24
    short_evidence: float | None = None  # if it has weights for short texts
    keys_are_steps: bool = False  # whether each key is stored as its distance from the one before


class Svm:
    uses_dictionary, options = False, ()

    def inputs(self, settings: Settings, workbench: Workbench) -> object:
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
        batch, starts = part.open(), np.zeros(len(part.rows), np.int64)
        # A whole document is no piece, so it stays empty.
        ends = [np.where(batch.lengths[part.rows] > length, length, 0) for length in PIECE_LENGTHS]
        blocks.append([features.extract(batch.excerpts(part.rows, starts, own), part.rows) for own in ends])
    return [in_document_order(list(own), slices) for own in zip(*blocks, strict=True)]
