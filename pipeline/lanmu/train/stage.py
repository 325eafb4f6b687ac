"""Stage 3: fit each model on all the training documents, and calibrate it on held-back ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from lanmu import __version__
from lanmu.base.matrices import Matrix
from lanmu.base.settings import Settings
from lanmu.base.workers import Workers
from lanmu.corpus.split import folds, shuffled
from lanmu.dictionary.counts import Sample, Tally
from lanmu.dictionary.stage import Dictionary, leave_out
from lanmu.segment.store import Documents
from lanmu.tagger.user_words import UserWord
from lanmu.train import naive_bayes as bayes
from lanmu.train import svm
from lanmu.train.calibration import Calibration, calibrate
from lanmu.train.features import Grams, Words
from lanmu.train.model import Model, Scorer, Scores

FOLDS = 5
ENOUGH_HELD_BACK, MOST_HELD_BACK = 200, 2000
# A trial SVM costs as much as the real one, so on a large corpus it trains on a part.
TRIAL_SHARE, LEAST_TRIAL_ENTRIES = 1 / 8, 300_000


def held_back(fingerprints: np.ndarray, labels: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Rows to train on and rows to score, for as many folds as it takes to score enough documents."""
    count = max(FOLDS, len(labels) // MOST_HELD_BACK)
    fold, scored = folds(fingerprints, labels, count, 0), 0
    for number in range(count):
        kept, held = np.flatnonzero(fold != number), np.flatnonzero(fold == number)
        if len(kept) and len(held) and scored < ENOUGH_HELD_BACK:
            scored += len(held)
            yield kept, held


def _calibration(trials: list[tuple[Scores, np.ndarray]]) -> Calibration:
    if not trials:
        return Calibration()
    return calibrate(
        *map(np.concatenate, zip(*((*scores, labels) for scores, labels in trials), strict=True))
    )


def _about(documents: int, stop_words: frozenset[str], options: dict[str, Any]) -> dict[str, Any]:
    """`options` are the `Classifier` parameters that train such a model again."""
    options = options | {"stopwords": sorted(stop_words)}
    return {"lanmu": __version__, "train_documents": documents, "options": options}


def bayes_scorer(name: str, tally: Tally, settings: Settings) -> Scorer:
    return Scorer(name, *bayes.fit(name, tally, settings.alpha, settings.prior))


@dataclass
class BayesTrainer:
    """Holds what the naive Bayes models of one dictionary share."""

    categories: list[str]
    user_words: tuple[UserWord, ...]
    dictionary: Dictionary
    sample: Sample

    def train(self, name: str) -> Model:
        settings = self.dictionary.settings
        calibration = _calibration(
            [
                (bayes_scorer(name, tally, settings).score(counts), labels)
                for tally, counts, labels in self._trials
            ]
        )
        options = settings.only("min_count", "select", "max_words", "alpha", "prior") | {
            "pos": ",".join(settings.pos)
        }
        scorer = bayes_scorer(name, self.dictionary.tally, settings)
        about = _about(int(self.dictionary.tally.sizes.sum()), self.dictionary.stop_words, options)
        return Model(self.categories, self._features, scorer, calibration, self.user_words, about)

    @cached_property
    def _features(self) -> Words:
        vocabulary, columns = self.dictionary.vocabulary, self.dictionary.columns
        return Words(
            vocabulary.words[columns].tolist(), vocabulary.keys[columns], self.dictionary.settings.pos
        )

    @cached_property
    def _trials(self) -> list[tuple[Tally, Matrix, np.ndarray]]:
        dictionary, sample = self.dictionary, self.sample
        return [
            leave_out(held, sample, dictionary.vocabulary.tally, dictionary.stopped, dictionary.settings)
            for _, held in held_back(sample.fingerprints, sample.labels)
        ]


def train_svm(
    documents: Documents,
    names: list[str],
    user_words: tuple[UserWord, ...],
    stop_words: frozenset[str],
    workers: Workers,
) -> Model:
    categories = len(names)
    documents = documents[shuffled(documents.fingerprints, documents.labels)]
    grams, counts = svm.count_grams(documents, stop_words, workers)
    labels, trials = documents.labels, []
    affordable = max(TRIAL_SHARE * counts.nnz, LEAST_TRIAL_ENTRIES)
    for kept, held in held_back(documents.fingerprints, labels):
        kept = kept[: max(np.searchsorted(np.cumsum(np.diff(counts.indptr)[kept]), affordable), 100)]
        if counts[kept].nnz:
            columns, scorer = svm.fit(counts[kept], labels[kept], categories, workers.jobs)
            trials.append((scorer.score(counts[held][:, columns]), labels[held]))
    columns, scorer = svm.fit(counts, labels, categories, workers.jobs)
    features = Grams(grams.reader, grams.keys[columns])
    return Model(
        names, features, scorer, _calibration(trials), user_words, _about(len(documents), stop_words, {})
    )
