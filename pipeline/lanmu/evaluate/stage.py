"""Stage 4: the models' answers on the test documents, and the figures that follow from them."""

from typing import Any, NamedTuple

import numpy as np

from lanmu.base.workers import Workers
from lanmu.corpus.document import display_name
from lanmu.evaluate.stats import wilson_interval
from lanmu.segment.indexer import oddities
from lanmu.segment.stage import Segmented
from lanmu.segment.store import Documents, Piece
from lanmu.train.model import NO_ANSWER, Model

MOST_CONFUSIONS = 10
_BINS = 15


class Answers(NamedTuple):
    categories: np.ndarray  # NO_ANSWER for a document with no known word
    confidences: np.ndarray


def _answer_piece(piece: Piece, models: list[Model]) -> tuple[np.ndarray, list[Answers]]:
    tagged = piece.open()
    counts = {
        features: features.counts(tagged, piece.rows) for features in {model.features for model in models}
    }
    answers = []
    for model in models:
        scores = model.scorer.score(counts[model.features])
        answers.append(Answers(scores.answers(), model.probabilities(scores).max(axis=1)))
    return piece.places, answers


def answer(documents: Documents, models: list[Model], workers: Workers) -> dict[str, Answers]:
    answers = {
        model.name: Answers(np.empty(len(documents), np.int16), np.empty(len(documents))) for model in models
    }
    for places, found in workers.map(_answer_piece, documents.pieces(), models):
        for whole, part in zip(answers.values(), found, strict=True):
            whole.categories[places], whole.confidences[places] = part
    return answers


def confusion_matrix(labels: np.ndarray, answers: np.ndarray, categories: int) -> np.ndarray:
    """[true, answered]. The last column is for no answer."""
    cells = labels * (categories + 1) + np.where(answers == NO_ANSWER, categories, answers)
    return np.bincount(cells, minlength=categories * (categories + 1)).reshape(categories, -1)


def calibration_error(right: np.ndarray, confidences: np.ndarray) -> float:
    """The mean gap between confidence and accuracy, over 15 equal bins of confidence."""
    bins = np.minimum(confidences * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, confidences - right)).sum() / max(len(right), 1))


def model_figures(
    categories: list[str], labels: np.ndarray, answers: Answers, leaked: np.ndarray
) -> dict[str, Any]:
    matrix = confusion_matrix(labels, answers.categories, len(categories))
    hits, documents, chosen = matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)[:-1]
    f1 = 2 * hits / np.maximum(documents + chosen, 1)
    right, answered = answers.categories == labels, answers.categories != NO_ANSWER
    mistakes = matrix[:, :-1] - np.diag(hits)
    worst = np.argsort(-mistakes, axis=None, kind="stable")[
        : min(MOST_CONFUSIONS, np.count_nonzero(mistakes))
    ]
    return {
        "accuracy": float(right.mean()),
        "interval": list(wilson_interval(int(right.sum()), len(right))),
        "macro_f1": float(f1[documents > 0].mean()),
        "correct": int(right.sum()),
        "unanswered": int((~answered).sum()),
        "accuracy_without_overlap": None if leaked.all() else float(right[~leaked].mean()),
        "calibration_error": round(calibration_error(right[answered], answers.confidences[answered]), 6),
        "categories": {
            category: {
                "name": display_name(category),
                "documents": int(documents[at]),
                "accuracy": float(hits[at] / documents[at]),
                "precision": float(hits[at] / max(chosen[at], 1)),
                "f1": float(f1[at]),
            }
            for at, category in enumerate(categories)
            if documents[at]
        },
        "confusions": [
            {
                "category": categories[true],
                "taken_for": categories[taken],
                "documents": int(mistakes[true, taken]),
            }
            for true, taken in (divmod(cell, len(categories)) for cell in worst)
        ],
    }


def build_report(corpus: Segmented, dictionary_size: int, answers: dict[str, Answers]) -> dict[str, Any]:
    """What report.json holds, apart from the changes and the command."""
    everything = corpus.documents
    leaked = oddities(everything.fingerprints, everything.labels, corpus.tested)["also_in_training"][
        corpus.tested
    ]
    trained, tested = corpus.sizes(corpus.train), corpus.sizes(corpus.test)
    return {
        "train_documents": len(corpus.train),
        "test_documents": len(corpus.test),
        "dictionary_size": dictionary_size,
        "models": {
            name: model_figures(corpus.categories, corpus.test.labels, found, leaked)
            for name, found in answers.items()
        },
        "problems": corpus.header["problems"],
        "untrained_categories": [
            name for name, size in zip(corpus.categories, trained, strict=True) if not size
        ],
        "untested_categories": [
            name for name, size in zip(corpus.categories, tested, strict=True) if not size
        ],
    }
