"""Cross-validation of models, selectors and dictionary sizes, on the training documents."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lanmu.base.messages import LanmuError, Progress
from lanmu.base.stats import SIGNIFICANCE, paired_p_value
from lanmu.dictionary.selection import rank_words
from lanmu.dictionary.stage import Dictionary
from lanmu.train.dictionary_learner import DictionaryLearner, FoldCounts, with_every_document
from lanmu.train.learner import Fold, TrainingData, Trial, make_folds
from lanmu.train.models import learner_for, rank_of


@dataclass(frozen=True)
class Plan:
    models: Sequence[str]
    selectors: Sequence[str]
    sizes: Sequence[int] | None  # None for `default_sizes`
    folds: int


@dataclass(frozen=True)
class Setting:
    model: str
    select: str | None = None
    max_words: int | None = None


@dataclass(frozen=True)
class FoldResult:
    setting: Setting
    feature_count: int
    is_right: np.ndarray  # for each held document

    @classmethod
    def of(cls, setting: Setting, trial: Trial) -> "FoldResult":
        return cls(setting, trial.feature_count, trial.scores.answers() == trial.labels)


@dataclass(frozen=True)
class SettingResult:
    """A row of compare.csv."""

    model: str
    select: str | None
    max_words: int | None
    words: int  # the number of words or other features, averaged over the folds
    accuracy: float  # the mean over the folds
    spread: float  # their standard deviation
    fold_accuracies: list[float]
    tied_with_best: bool


def default_sizes(words: int) -> list[int]:
    """Six round sizes below that of the whole dictionary."""
    sizes = [step * 10**power for power in range(1, 7) for step in (1, 2, 5)]
    return [size for size in sizes if size < 0.7 * words][-6:]


def compare_settings(data: TrainingData, plan: Plan) -> list[SettingResult]:
    """Every setting's result, the best first. `data` must have no selector of its own."""
    documents = data.shuffled_documents
    folds = make_folds(documents.groups, documents.labels, plan.folds, data.settings.seed)
    if not all(len(fold.held) for fold in folds):
        raise LanmuError(
            "--folds {folds}: the corpus has too few different texts for that. Give fewer folds, "
            "or add documents.",
            folds=plan.folds,
        )

    # The dictionary's models share each fold's counts and rankings, so they go through the folds together.
    together = [name for name in plan.models if isinstance(learner_for(name), DictionaryLearner)]
    rounds = [_compare_over_dictionaries(together, data, plan, folds)] if together else []
    rounds += [_compare_alone(name, data, folds) for name in plan.models if name not in together]
    results: dict[Setting, list[FoldResult]] = {}
    data.workers.on_event(Progress("comparing", 0, len(rounds) * plan.folds))
    for done, fold_results in enumerate((fold for each in rounds for fold in each), 1):
        for result in fold_results:
            results.setdefault(result.setting, []).append(result)
        data.workers.on_event(Progress("comparing", done, len(rounds) * plan.folds))
    return _ranked(results)


def _compare_alone(name: str, data: TrainingData, folds: list[Fold]) -> Iterator[list[FoldResult]]:
    for trial in learner_for(name).cross_validate(data, folds):
        yield [FoldResult.of(Setting(name), trial)]


def _compare_over_dictionaries(
    models: list[str], data: TrainingData, plan: Plan, folds: list[Fold]
) -> Iterator[list[FoldResult]]:
    dictionary = with_every_document(data)
    sizes = [size for size in sorted(plan.sizes or default_sizes(len(dictionary))) if size < len(dictionary)]
    return data.workers.map(try_dictionaries, folds, dictionary, models, plan.selectors, sizes)


def try_dictionaries(
    fold: Fold, dictionary: Dictionary, models: list[str], selectors: Sequence[str], sizes: list[int]
) -> list[FoldResult]:
    """Each model on one fold, with the whole dictionary and with each selector's best words."""
    whole, results = FoldCounts.of(dictionary, fold), []

    def try_models(counts: FoldCounts, select: str | None, size: int | None) -> None:
        for name in models:
            learner = learner_for(name)
            assert isinstance(learner, DictionaryLearner)
            results.append(
                FoldResult.of(Setting(name, select, size), learner.try_fold(counts, dictionary.settings))
            )

    try_models(whole, None, None)
    for select in selectors if sizes else ():
        ranking = rank_words(whole.kept.by_category, select)
        for size in sizes:
            try_models(whole.of_words(np.sort(ranking[:size])), select, size)
    return results


def _ranked(results: dict[Setting, list[FoldResult]]) -> list[SettingResult]:
    accuracies = {
        setting: [float(fold.is_right.mean()) for fold in folds] for setting, folds in results.items()
    }
    words = {
        setting: round(np.mean([fold.feature_count for fold in folds])) for setting, folds in results.items()
    }
    is_right = {
        setting: np.concatenate([fold.is_right for fold in folds]) for setting, folds in results.items()
    }

    def merit(setting: Setting) -> tuple[float, int, bool, int]:
        """Of two settings that are equally accurate, the simpler comes first."""
        return (
            -float(np.mean(accuracies[setting])),
            words[setting],
            bool(setting.select),
            rank_of(setting.model),
        )

    order = sorted(results, key=merit)
    best = is_right[order[0]]

    def is_tied_with_best(own: np.ndarray) -> bool:
        return paired_p_value(int((best & ~own).sum()), int((own & ~best).sum())) >= SIGNIFICANCE

    return [
        SettingResult(
            model=setting.model,
            select=setting.select,
            max_words=setting.max_words,
            words=words[setting],
            accuracy=float(np.mean(accuracies[setting])),
            spread=float(np.std(accuracies[setting], ddof=1)),
            fold_accuracies=accuracies[setting],
            tied_with_best=is_tied_with_best(is_right[setting]),
        )
        for setting in order
    ]
