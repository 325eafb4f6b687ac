"""`bert`: logistic regression on a frozen, pretrained encoder's vectors, mixed with `svm`.

The encoder wins with few labels or short texts, and svm with many articles. So the mix and the
regularisation are both fitted on held-back training documents. docs/bert.md gives the reasons for the rest.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from types import SimpleNamespace

import numpy as np

from lanmu.base.archive import Archive
from lanmu.base.matrices import Columns
from lanmu.base.settings import Settings
from lanmu.base.workers import Workers
from lanmu.corpus.categories import display_name
from lanmu.models.bert_features import BertFeatures, lengths_with_letters
from lanmu.models.bert_scorer import (
    DEFAULT_MIX,
    LONG_LENGTH,
    PIECE_LENGTH,
    Head,
    Mix,
    MixedScorer,
    Reading,
    fit_head,
    fit_mix,
)
from lanmu.models.encoder import Encoder, leads
from lanmu.models.encoder_files import find_encoder
from lanmu.models.svm import SVM, count_examples, counted_words, in_document_order
from lanmu.segment.store import DocumentSet, document_order
from lanmu.train.learner import (
    MAX_HELD_BACK,
    Fitted,
    Fold,
    SavedParts,
    TrainingData,
    Trial,
    calibrate_on,
    calibration_folds,
)
from lanmu.train.model import Scores

COSTS = (1.0, 3.0, 10.0)
ENOUGH_INSIDE_A_FOLD = 300


@dataclass(frozen=True)
class _Header:
    encoder: str
    weights_hash: str
    long_mix: Mix
    short_mix: Mix


@dataclass(frozen=True)
class _HeldBack(Columns):
    """What each part makes of some texts that it did not train on."""

    by_words: np.ndarray
    evidence: np.ndarray
    logits: np.ndarray  # texts × COSTS × categories
    lengths: np.ndarray
    labels: np.ndarray

    def trial(self, scorer: MixedScorer, cost_number: int) -> Trial:
        scores = scorer.mixed(Scores(self.by_words, self.evidence), self.logits[:, cost_number], self.lengths)
        return Trial(scores, self.labels, feature_count=0)


class _Trainer:
    """The shuffled training documents, counted and encoded.

    An article also has a short piece of its middle.
    """

    def __init__(self, data: TrainingData) -> None:
        self.data, self.examples, documents = data, count_examples(data), data.shuffled_documents
        files = find_encoder(data.settings.encoder, data.workers.on_event, may_download=True)
        self.encoder, self.labels = Encoder(files, data.workers), documents.labels
        self.has_piece = documents.lengths >= LONG_LENGTH
        self.encoder.expect(len(documents) + int(self.has_piece.sum()))
        self.wholes = self._read(documents, in_pieces=False)
        self.pieces = self._read(documents[self.has_piece], in_pieces=True) if self.has_piece.any() else None
        self.piece_rows = np.cumsum(self.has_piece) - 1
        # A category's own name is one more example of it, unless the name is only a code.
        names = [display_name(category).lower().replace("_", " ") for category in data.categories]
        self.is_named = np.array([not any(map(str.isdigit, name)) for name in names])
        self.name_vectors = self.encoder.vectors(names)

    def _read(self, documents: DocumentSet, *, in_pieces: bool) -> Reading:
        slices, counts, vectors, lengths = list(documents.slices()), [], [], []
        for part in slices:
            batch = part.open()
            if in_pieces:
                batch = batch.pieces(part.rows, PIECE_LENGTH, from_middle=True)
                counts.append(self.examples.features.extract(batch, part.rows))
            texts = leads(batch, part.rows)
            vectors.append(self.encoder.vectors(texts))
            lengths.append(lengths_with_letters(batch.lengths[part.rows], texts))
        order = document_order(slices)
        matrix = in_document_order(counts, slices) if in_pieces else self.examples.counts.matrix
        return Reading(matrix, np.concatenate(vectors)[order], np.concatenate(lengths)[order])

    def _head(self, rows: np.ndarray, cost: float) -> Head:
        with_piece = rows[self.has_piece[rows]]
        named = np.intersect1d(np.flatnonzero(self.is_named), self.labels[rows])
        vectors = [
            self.wholes.vectors[rows],
            *([self.pieces.vectors[self.piece_rows[with_piece]]] if self.pieces else []),
            self.name_vectors[named],
        ]
        labels = np.concatenate([self.labels[rows], self.labels[with_piece], named])
        weights = self.examples.counts.weights
        if weights is not None:
            weights = (
                np.concatenate([weights[rows], weights[with_piece], np.full(len(named), weights.mean())])
                / weights.mean()
            )
        return fit_head(np.concatenate(vectors), labels, weights, len(self.data.categories), cost)

    def _hold_back(self, fold: Fold) -> tuple[_HeldBack, _HeldBack]:
        """The held documents whole, and their pieces."""
        columns, words = self.examples.fit(fold.kept, self.data)
        heads = [self._head(fold.kept, cost) for cost in COSTS]

        def answers(reading: Reading, rows: np.ndarray, labels: np.ndarray) -> _HeldBack:
            scores = words.score(reading.counts[rows][:, columns])
            logits = [head.logits(reading.vectors[rows]) for head in heads]
            return _HeldBack(
                scores.values, scores.evidence, np.stack(logits, axis=1), reading.lengths[rows], labels
            )

        wholes = answers(self.wholes, fold.held, self.labels[fold.held])
        with_piece = fold.held[self.has_piece[fold.held]]
        return wholes, answers(
            self.pieces, self.piece_rows[with_piece], self.labels[with_piece]
        ) if self.pieces else wholes[:0]

    def fit(self, rows: np.ndarray, enough: int) -> tuple[np.ndarray, Fitted]:
        """The columns of svm's counts that the model of these rows uses, and the model."""
        folds = [
            Fold(rows[own.kept], rows[own.held])
            for own in calibration_folds(self.examples.counts.groups[rows], self.labels[rows], enough)
        ]
        held = [self._hold_back(fold) for fold in folds if self.examples.counts.matrix[fold.kept].nnz]
        sets = [_HeldBack.join(parts) for parts in zip(*held, strict=True)]
        cost_number, long_mix, short_mix = _choose(*sets) if sets else (1, DEFAULT_MIX, DEFAULT_MIX)
        columns, words = self.examples.fit(rows, self.data)
        scorer = MixedScorer(words, self._head(rows, COSTS[cost_number]), long_mix, short_mix)
        calibration = (
            calibrate_on(*([own.trial(scorer, cost_number)] for own in sets)) if sets else calibrate_on([])
        )
        files = self.encoder.files
        features = BertFeatures(
            self.examples.features_of(columns),
            files.name,
            files.weights_hash,
            len(scorer.head.mean),
            self.encoder,
        )
        return columns, Fitted(features, scorer, calibration)


def _choose(wholes: _HeldBack, pieces: _HeldBack) -> tuple[int, Mix, Mix]:
    """Which of the COSTS has the least loss, and its mixes for long and for short texts."""
    choices = []
    for number in range(len(COSTS)):
        loss, long_mix = fit_mix(wholes.by_words, wholes.logits[:, number], wholes.labels)
        has_enough_pieces = len(pieces.labels) >= len(wholes.labels) / 4
        short_loss, short_mix = (
            fit_mix(pieces.by_words, pieces.logits[:, number], pieces.labels)
            if has_enough_pieces
            else (0.0, long_mix)
        )
        choices.append((loss + short_loss, number, long_mix, short_mix))
    return min(choices)[1:]


class Bert:
    uses_dictionary, options = False, ("encoder",)

    def inputs(self, settings: Settings, workers: Workers) -> object:
        files = find_encoder(settings.encoder, workers.on_event, may_download=True)
        return settings.encoder, Encoder(files, workers).identity

    def fit(self, data: TrainingData) -> Fitted:
        _, fitted = _Trainer(data).fit(np.arange(len(data.documents)), MAX_HELD_BACK)
        assert isinstance(fitted.features, BertFeatures) and isinstance(fitted.scorer, MixedScorer)
        return replace(fitted, counted_words=counted_words(data, fitted.features.words, fitted.scorer.words))

    def cross_validate(self, data: TrainingData, folds: Sequence[Fold]) -> Iterator[Trial]:
        trainer = _Trainer(data)
        for fold in folds:  # The mix is fitted inside each fold too.
            columns, fitted = trainer.fit(fold.kept, ENOUGH_INSIDE_A_FOLD)
            wholes = trainer.wholes
            reading = Reading(
                wholes.counts[fold.held][:, columns], wholes.vectors[fold.held], wholes.lengths[fold.held]
            )
            feature_count = len(columns) + wholes.vectors.shape[1]
            yield Trial(
                fitted.scorer.score(reading),
                trainer.labels[fold.held],
                feature_count,
                fitted.features,
                fitted.scorer,
            )

    def save(self, features: BertFeatures, scorer: MixedScorer) -> SavedParts:
        of_words = SVM.save(features.words, scorer.words)
        header = _Header(features.encoder_name, features.weights_hash, scorer.long_mix, scorer.short_mix)
        head = {f"head_{name}": array for name, array in vars(scorer.head).items()}
        return SavedParts(
            SimpleNamespace(**vars(of_words.header), **vars(header)), of_words.arrays | head, compresses=True
        )

    def load(self, stored: Archive, category_count: int) -> tuple[BertFeatures, MixedScorer]:
        header, (word_features, words) = stored.header(_Header), SVM.load(stored, category_count)
        head = Head(*(stored[f"head_{field.name}"] for field in fields(Head)))
        size, shapes = len(head.mean), [array.shape for array in vars(head).values()]
        if shapes != [(size,), (size,), (size, category_count), (category_count,)]:
            raise ValueError("the encoder's weights do not fit the categories")
        features = BertFeatures(word_features, header.encoder, header.weights_hash, size)
        return features, MixedScorer(words, head, header.long_mix, header.short_mix)


BERT = Bert()
