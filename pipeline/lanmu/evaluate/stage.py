"""Stage 4: ask each model about each test document, and score its answers with `scores.py`."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from lanmu.base.matrices import Matrix
from lanmu.base.workers import Workers
from lanmu.evaluate.counted_test import CountedTest
from lanmu.evaluate.scores import Answers, ModelScores, score_answers
from lanmu.segment.index import SegmentedCorpus
from lanmu.segment.store import DocumentSet, ShardSlice, document_order
from lanmu.tagger.batch import ARTICLE_LENGTH, TaggedBatch
from lanmu.train.dictionary_learner import WordFeatures
from lanmu.train.model import Model, Scores, workers_for


@dataclass(frozen=True)
class Evaluation:
    """Each model's answers on the test documents and its scores, by its name."""

    answers: dict[str, Answers]
    scores: dict[str, ModelScores]


def evaluate_models(
    corpus: SegmentedCorpus, models: list[Model], count_test: Callable[[], CountedTest], workers: Workers
) -> Evaluation:
    """`count_test` is called only for a model of the dictionary."""
    test, is_overlap = corpus.test, corpus.arrays.is_also_in_training[corpus.arrays.is_test]
    others = [model for model in models if not isinstance(model.features, WordFeatures)]
    answers, counts = answer_documents(test, others, workers) if others else {}, dict[WordFeatures, Matrix]()
    for model in models:
        if isinstance(model.features, WordFeatures):
            if model.features not in counts:
                counts[model.features] = count_test().over(model.features)
            scores_of_both = model.scorer.score(counts[model.features])
            is_article = test.lengths > ARTICLE_LENGTH
            answers[model.name] = _answers(
                model, scores_of_both[: len(test)], scores_of_both[len(test) :][is_article], is_article
            )
    answers = {model.name: answers[model.name] for model in models}
    scores = {
        model.name: score_answers(
            corpus.categories,
            test.labels,
            answers[model.name],
            test.lengths,
            is_overlap,
            model.calibration,
        )
        for model in models
    }
    if len(corpus.changed_test):
        for name, own in answer_documents(corpus.changed_test, models, workers).items():
            accuracy = _accuracy_on_original_labels(corpus, scores[name].correct, own.categories)
            scores[name] = replace(scores[name], accuracy_on_original_labels=accuracy)
    return Evaluation(answers, scores)


def _accuracy_on_original_labels(corpus: SegmentedCorpus, correct: int, answers: np.ndarray) -> float:
    """`answers` are for the test documents that were relabelled or dropped, and count as before."""
    original = corpus.original_test
    correct += int((answers == original.labels).sum() - (answers == original.corrected_labels).sum())
    return correct / (len(corpus.test) + int((original.corrected_labels == len(corpus.categories)).sum()))


def answer_documents(documents: DocumentSet, models: list[Model], workers: Workers) -> dict[str, Answers]:
    slices = list(documents.slices())
    for model in models:
        model.expect(len(documents) + int((documents.lengths > ARTICLE_LENGTH).sum()))
    by_slice = list(workers_for(models, workers).map(_answer_slice, slices, models))
    order = document_order(slices)
    return {model.name: Answers.join([part[model.name] for part in by_slice])[order] for model in models}


def _answer_slice(part: ShardSlice, models: list[Model]) -> dict[str, Answers]:
    return answer_batch(part.open(), part.rows, models)


def answer_batch(batch: TaggedBatch, rows: np.ndarray, models: list[Model]) -> dict[str, Answers]:
    """Each model's answers for these documents, and for the middles of those that are articles."""
    wholes, is_article = _score(batch, rows, models), batch.lengths[rows] > ARTICLE_LENGTH
    middles = _score(batch.middles(rows), rows[is_article], models) if is_article.any() else {}
    return {
        model.name: _answers(model, wholes[model.name], middles.get(model.name), is_article)
        for model in models
    }


def _answers(model: Model, wholes: Scores, middles: Scores | None, is_article: np.ndarray) -> Answers:
    on_middles = wholes.answers()
    if middles is not None:
        on_middles[is_article] = middles.answers()
    return Answers(wholes.answers(), model.probabilities(wholes).max(axis=1), wholes.evidence, on_middles)


def _score(batch: TaggedBatch, rows: np.ndarray, models: list[Model]) -> dict[str, Scores]:
    extracted = {features: features.extract(batch, rows) for features in {model.features for model in models}}
    return {model.name: model.scorer.score(extracted[model.features]) for model in models}
