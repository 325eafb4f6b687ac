"""Cross-validation of models, selectors and dictionary sizes, on the training documents."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from lanmu.base.errors import LanmuError
from lanmu.base.settings import MODELS, Settings
from lanmu.base.workers import Workers
from lanmu.corpus.split import folds, shuffled
from lanmu.dictionary.counts import Sample, Tally, Vocabulary
from lanmu.dictionary.selection import ranking
from lanmu.dictionary.stage import build_dictionary, leave_out
from lanmu.evaluate.stats import SIGNIFICANCE, paired_p_value
from lanmu.segment.stage import Progress, Segmented
from lanmu.train import svm
from lanmu.train.stage import bayes_scorer

log = logging.getLogger("lanmu")


class Setting(NamedTuple):
    model: str
    select: str | None = None
    max_words: int | None = None


@dataclass(frozen=True)
class Row:
    model: str
    select: str | None
    max_words: int | None
    words: int  # the dictionary's size, or svm's number of features, averaged over the folds
    accuracy: float  # the mean over the folds
    spread: float  # their standard deviation
    fold_accuracies: list[float]
    tied_with_best: bool


Trial = tuple[Setting, int, np.ndarray]  # with the number of words, and which documents were right


def default_sizes(words: int) -> list[int]:
    """Six round sizes below that of the whole dictionary."""
    sizes = [step * 10**power for power in range(1, 7) for step in (1, 2, 5)]
    return [size for size in sizes if size < 0.7 * words][-6:]


def _bayes_fold(
    held: np.ndarray,
    sample: Sample,
    whole: Tally,
    stopped: np.ndarray,
    settings: Settings,
    grid: list[Setting],
) -> list[Trial]:
    """Only the other folds' counts reach the threshold, the selectors, the IDF and the weights."""
    tally, counts, labels = leave_out(held, sample, whole, stopped, settings)
    rankings = {select: ranking(tally, select) for select in {setting.select for setting in grid} if select}
    trials = []
    for select, size in dict.fromkeys(setting[1:] for setting in grid):
        chosen = np.sort(rankings[select][:size]) if select else np.arange(counts.shape[1])
        own_tally, own_counts = tally[chosen], counts[:, chosen]
        for setting in grid:
            if setting[1:] == (select, size):
                answers = bayes_scorer(setting.model, own_tally, settings).score(own_counts).answers()
                trials.append((setting, len(chosen), answers == labels))
    return trials


def _svm_folds(
    corpus: Segmented, stop_words: frozenset[str], held: list[np.ndarray], workers: Workers
) -> Iterator[list[Trial]]:
    documents = corpus.train[shuffled(corpus.train.fingerprints, corpus.train.labels)]
    _, counts = svm.count_grams(documents, stop_words, workers)
    for rows in held:
        kept = np.setdiff1d(np.arange(len(documents)), rows)
        columns, scorer = svm.fit(counts[kept], documents.labels[kept], len(corpus.categories), workers.jobs)
        answers = scorer.score(counts[rows][:, columns]).answers()
        yield [(Setting("svm"), len(columns), answers == documents.labels[rows])]


@dataclass(frozen=True)
class Plan:
    models: Sequence[str]
    selectors: Sequence[str]
    sizes: Sequence[int] | None  # None for `default_sizes`
    folds: int


def compare(
    corpus: Segmented,
    counts: tuple[Vocabulary, Sample],
    stop_words: frozenset[str],
    settings: Settings,
    plan: Plan,
    workers: Workers,
    progress: Progress,
) -> list[Row]:
    """Every setting's result, the best first."""
    settings = replace(settings, select=None, max_words=None)
    vocabulary, sample = counts
    dictionary = build_dictionary(vocabulary, stop_words, settings)
    fold = folds(sample.fingerprints, sample.labels, plan.folds, settings.seed)
    held = [np.flatnonzero(fold == number) for number in range(plan.folds)]
    if not all(map(len, held)):
        raise LanmuError(
            f"--folds {plan.folds}: too few different texts. Give fewer folds, or add documents."
        )

    asked = sorted(plan.sizes or default_sizes(len(dictionary)))
    sizes = [size for size in asked if size < len(dictionary)]
    if sizes != asked:
        log.warning(f"The whole dictionary has {len(dictionary):,} words, so larger sizes are left out.")
    dictionaries = [(None, None), *((select, size) for select in plan.selectors for size in sizes)]
    grid = [Setting(model, *choice) for choice in dictionaries for model in plan.models if model != "svm"]
    runs = [workers.map(_bayes_fold, held, sample, vocabulary.tally, dictionary.stopped, settings, grid)]
    if "svm" in plan.models:
        runs.append(_svm_folds(corpus, stop_words, held, workers))
    results: dict[Setting, list[tuple[int, np.ndarray]]] = {}
    progress(0, len(runs) * plan.folds)
    for done, trials in enumerate((trials for run in runs for trials in run), 1):
        for setting, words, right in trials:
            results.setdefault(setting, []).append((words, right))
        progress(done, len(runs) * plan.folds)
    return _ranked(results)


def _ranked(results: dict[Setting, list[tuple[int, np.ndarray]]]) -> list[Row]:
    accuracies = {setting: [float(right.mean()) for _, right in runs] for setting, runs in results.items()}
    words = {setting: round(np.mean([size for size, _ in runs])) for setting, runs in results.items()}
    right = {setting: np.concatenate([right for _, right in runs]) for setting, runs in results.items()}
    order = sorted(
        results, key=lambda s: (-np.mean(accuracies[s]), words[s], bool(s.select), MODELS.index(s.model))
    )
    best = right[order[0]]
    return [
        Row(
            *setting,
            words[setting],
            float(np.mean(accuracies[setting])),
            float(np.std(accuracies[setting], ddof=1)),
            accuracies[setting],
            paired_p_value(int((best & ~right[setting]).sum()), int((right[setting] & ~best).sum()))
            >= SIGNIFICANCE,
        )
        for setting in order
    ]
