"""Labels that are probably wrong.

Each document is scored by a model that was trained on the other folds, and so saw neither it nor its
reprints. The labels are ranked by that model's confidence in them (Northcutt and others, 2021).
"""

from dataclasses import dataclass

import numpy as np

from lanmu.base.messages import LanmuError, Progress
from lanmu.base.workers import Workers
from lanmu.corpus.split import shuffled
from lanmu.segment.index import SegmentedCorpus
from lanmu.segment.store import ShardSlice
from lanmu.tools.explain import strongest_words
from lanmu.train.calibration import Calibration
from lanmu.train.learner import MAX_HELD_BACK, TrainingData, Trial, calibrate_on, make_folds
from lanmu.train.model import NO_ANSWER, Features, Scorer
from lanmu.train.models import learner_for

LARGE_CORPUS = 1500  # From here on, three folds find as many wrong labels as five.
MAX_CHANCE = 0.2  # A label is probably wrong below this confidence, and below that of a blind guess.
MAX_LISTED, WORDS = 2000, 6


@dataclass(frozen=True)
class DoubtfulLabel:
    id: str
    category: str
    suggested: str
    confidence: float  # in the suggestion
    label_confidence: float  # in the category that it has
    words: list[str]  # those that most favour the suggestion over that


@dataclass(frozen=True)
class Verdicts:
    """For each document, what a model that never saw it makes of it."""

    answers: np.ndarray
    confidences: np.ndarray
    log_chances: np.ndarray  # of its own label, or 0 if that could not be judged
    folds: np.ndarray
    judges: list[tuple[Features | None, Scorer | None]]  # the model of each fold


@dataclass(frozen=True)
class Doubts:
    labels: list[DoubtfulLabel]
    positions: np.ndarray
    probably_wrong: int


def cross_examine(model: str, data: TrainingData) -> Verdicts:
    documents, size = data.shuffled_documents, len(data.documents)
    folds = make_folds(
        documents.groups, documents.labels, 3 if size >= LARGE_CORPUS else 5, data.settings.seed
    )
    folds = [fold for fold in folds if len(fold.held)]
    if len(folds) < 2:
        raise LanmuError(
            "The corpus has too few different texts for one to be judged by the others. Add documents."
        )
    trials: list[Trial] = []
    data.workers.on_event(Progress("auditing", 0, len(folds)))
    for trial in learner_for(model).cross_validate(data, folds):
        trials.append(trial)
        data.workers.on_event(Progress("auditing", len(trials), len(folds)))

    calibration, order = _calibration(trials), shuffled(data.documents.fingerprints, data.documents.labels)
    judges = [(trial.features, trial.scorer) for trial in trials]
    verdicts = Verdicts(
        np.zeros(size, np.intp), np.zeros(size), np.zeros(size), np.zeros(size, np.intp), judges
    )
    for number, (fold, trial) in enumerate(zip(folds, trials, strict=True)):
        positions, scores = order[fold.held], trial.scores
        log_chances = calibration.log_probabilities(scores.values, scores.evidence)
        own = log_chances[np.arange(len(positions)), trial.labels]
        verdicts.answers[positions], verdicts.folds[positions] = scores.answers(), number
        verdicts.confidences[positions] = np.exp(log_chances.max(axis=1))
        # A fold may lack a small category.
        verdicts.log_chances[positions] = np.where(np.isfinite(own), own, 0)
    return verdicts


def _calibration(trials: list[Trial]) -> Calibration:
    """The first documents of each fold are enough."""
    return calibrate_on(
        [Trial(one.scores[:MAX_HELD_BACK], one.labels[:MAX_HELD_BACK], one.feature_count) for one in trials]
    )


def doubtful_labels(
    verdicts: Verdicts, corpus: SegmentedCorpus, is_checked: np.ndarray, top: int | None, workers: Workers
) -> Doubts:
    """Those that are probably wrong, or else the `top` of all that the model disagrees with.

    A label that the user has confirmed or corrected is not doubted again.
    """
    documents, names = corpus.documents, corpus.categories
    disagrees = (
        (verdicts.answers != documents.labels) & (verdicts.answers != NO_ANSWER) & (verdicts.log_chances < 0)
    )
    ranked = np.flatnonzero(disagrees & ~is_checked)
    ranked = ranked[np.argsort(verdicts.log_chances[ranked], kind="stable")]
    probably_wrong = int((verdicts.log_chances[ranked] < np.log(min(MAX_CHANCE, 1 / len(names)))).sum())
    ranked = ranked[: top or min(probably_wrong, MAX_LISTED)]

    words: dict[int, list[str]] = {}
    shared = verdicts.answers[ranked], verdicts.folds[ranked], verdicts.judges
    for found in workers.map(_words_behind, documents[ranked].slices(), *shared):
        words |= found
    labels = [
        DoubtfulLabel(
            id=corpus.ids[position],
            category=names[documents.labels[position]],
            suggested=names[verdicts.answers[position]],
            confidence=round(float(verdicts.confidences[position]), 6),
            label_confidence=round(float(np.exp(verdicts.log_chances[position])), 6),
            words=words.get(rank, []),
        )
        for rank, position in enumerate(ranked.tolist())
    ]
    return Doubts(labels, ranked, probably_wrong)


def _words_behind(
    part: ShardSlice,
    answers: np.ndarray,
    folds: np.ndarray,
    judges: list[tuple[Features | None, Scorer | None]],
) -> dict[int, list[str]]:
    batch, words = part.open(), dict[int, list[str]]()
    for number, (features, scorer) in enumerate(judges):
        is_own = folds[part.positions] == number
        if is_own.any() and features and scorer:
            positions = part.positions[is_own]
            categories = np.column_stack([answers[positions], part.labels[is_own]])
            lists = strongest_words(features, scorer, batch, part.rows[is_own], categories, WORDS)
            words |= dict(zip(positions.tolist(), lists, strict=True))
    return words
