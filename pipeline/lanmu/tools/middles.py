"""The accuracy without the articles' openings and endings, where bylines give a category away."""

from dataclasses import replace
from functools import partial

import numpy as np

from lanmu.base.workers import Workers
from lanmu.evaluate.scores import Answers, ModelScores
from lanmu.evaluate.stage import Extracting, classify, extract_features
from lanmu.models.bert_features import workers_for
from lanmu.segment.store import DocumentSet
from lanmu.tagger.batch import ARTICLE_LENGTH, TaggedBatch
from lanmu.train.model import Model

MIN_ARTICLE_SHARE = 0.25  # With fewer articles, cutting them says little about the whole.
FAR_APART, MIN_LOST = 0.05, 4  # a share of the documents, and a number that is hardly chance


def answers_on_middles(
    documents: DocumentSet,
    answers: dict[str, Answers],
    models: list[Model],
    workers: Workers,
    extract: Extracting = extract_features,
) -> dict[str, np.ndarray]:
    """Each model's categories for the articles' middles. A shorter text keeps its answer."""
    is_article = documents.lengths > ARTICLE_LENGTH
    categories = {name: own.categories.copy() for name, own in answers.items()}
    if is_article.any():
        workers, of_middles = (
            workers_for(models, workers, int(is_article.sum())),
            partial(extract, cut=TaggedBatch.middles),
        )
        for name, own in classify(documents[is_article], models, workers, of_middles).items():
            categories[name][is_article] = own.categories
    return categories


def with_middles(scores: ModelScores, is_right: np.ndarray, lengths: np.ndarray) -> ModelScores:
    """`is_right` marks the documents that the model gets right on their middles."""
    if (lengths > ARTICLE_LENGTH).mean() < MIN_ARTICLE_SHARE:
        return scores
    is_far_lower = scores.correct - int(is_right.sum()) >= max(FAR_APART * len(lengths), MIN_LOST)
    return replace(scores, accuracy_on_middles=float(is_right.mean()), rests_on_edges=is_far_lower)
