"""Stage 4: ask each model about each test document, and score its answers with `scores.py`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from lanmu.base.workers import THREADS, Workers
from lanmu.evaluate.scores import Answers, ModelScores, score_answers
from lanmu.segment.index import SegmentedCorpus
from lanmu.segment.store import DocumentSet, ShardSlice
from lanmu.tagger.batch import TaggedBatch
from lanmu.train.model import Features, Model

# What features find in documents, a part at a time, each with its documents' positions
Extracted = Iterable[tuple[np.ndarray, Any]]
Extracting = Callable[..., Extracted]  # a function like `extract_features`
Cut = Callable[[TaggedBatch, np.ndarray], TaggedBatch]


@dataclass(frozen=True)
class Evaluation:
    """Each model's answers on the test documents and its scores, by its name."""

    answers: dict[str, Answers]
    scores: dict[str, ModelScores]


def extract_features(
    documents: DocumentSet, features: Features, workers: Workers, cut: Cut | None = None
) -> Extracted:
    """For naive Bayes, how often each document has each dictionary word. `cut` may shorten the documents."""
    return workers.map(_extract_slice, documents.slices(), features, cut)


def _extract_slice(part: ShardSlice, features: Features, cut: Cut | None) -> tuple[np.ndarray, Any]:
    batch = part.open()
    return part.positions, features.extract(cut(batch, part.rows) if cut else batch, part.rows)


def evaluate_models(
    corpus: SegmentedCorpus,
    models: list[Model],
    workers: Workers = THREADS,
    extract: Extracting = extract_features,
) -> Evaluation:
    """A work folder gives an `extract` that remembers the test documents' counts."""
    labels, is_overlap = corpus.test.labels, corpus.is_also_in_training[corpus.is_test]
    answers = classify(corpus.test, models, workers, extract)
    scores = {
        model.name: score_answers(
            corpus.categories, labels, answers[model.name], is_overlap, model.calibration
        )
        for model in models
    }
    return Evaluation(answers, scores)


def classify(
    documents: DocumentSet,
    models: list[Model],
    workers: Workers = THREADS,
    extract: Extracting = extract_features,
) -> dict[str, Answers]:
    """Each model's answer for each document, which is the category with the highest score."""
    parts: dict[str, list[Answers]] = {model.name: [] for model in models}
    positions: dict[Features, list[np.ndarray]] = {model.features: [] for model in models}
    for features in positions:  # Models of one dictionary read the documents together.
        for own_positions, extracted in extract(documents, features, workers):
            positions[features].append(own_positions)
            for model in (model for model in models if model.features is features):
                scores = model.scorer.score(extracted)
                confidences = model.probabilities(scores).max(axis=1)
                parts[model.name].append(Answers(scores.answers(), confidences, scores.evidence))
    return {
        model.name: Answers.join(parts[model.name])[np.argsort(np.concatenate(positions[model.features]))]
        for model in models
    }
