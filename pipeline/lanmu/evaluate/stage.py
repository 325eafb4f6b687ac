"""Stage 4: ask each model about each test document, and score its answers with `scores.py`."""

from dataclasses import dataclass

import numpy as np

from lanmu.base.workers import Workers
from lanmu.evaluate.results import ModelScores
from lanmu.evaluate.scores import Answers, score_answers
from lanmu.segment.index import SegmentedCorpus
from lanmu.segment.problems import find_copies
from lanmu.segment.store import DocumentSet, ShardSlice
from lanmu.train.model import Model


@dataclass(frozen=True)
class Evaluation:
    """Each model's answers on the test documents and its scores, by its name."""

    answers: dict[str, Answers]
    scores: dict[str, ModelScores]


def evaluate_models(corpus: SegmentedCorpus, models: list[Model], workers: Workers) -> Evaluation:
    arrays = corpus.arrays
    is_overlap = find_copies(arrays.fingerprints, arrays.labels, arrays.is_test).is_also_in_training[
        arrays.is_test
    ]
    answers = answer_documents(corpus.test, models, workers)
    scores = {
        name: score_answers(corpus.categories, corpus.test.labels, own, is_overlap)
        for name, own in answers.items()
    }
    return Evaluation(answers, scores)


def answer_documents(documents: DocumentSet, models: list[Model], workers: Workers) -> dict[str, Answers]:
    answers = {
        model.name: Answers(np.empty(len(documents), np.int16), np.empty(len(documents))) for model in models
    }
    slices = list(documents.slices())
    for part, part_answers in zip(slices, workers.map(_answer_slice, slices, models), strict=True):
        for whole, own in zip(answers.values(), part_answers, strict=True):
            whole.categories[part.positions] = own.categories
            whole.confidences[part.positions] = own.confidences
    return answers


def _answer_slice(part: ShardSlice, models: list[Model]) -> list[Answers]:
    batch = part.open()
    extracted = {
        features: features.extract(batch, part.rows) for features in {model.features for model in models}
    }
    answers = []
    for model in models:
        scores = model.scorer.score(extracted[model.features])
        answers.append(Answers(scores.answers(), model.probabilities(scores).max(axis=1)))
    return answers
