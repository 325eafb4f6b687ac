"""The reports' tables as pandas DataFrames, for notebooks."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from lanmu.evaluate.scores import Answers, ModelScores, confusion_matrix
from lanmu.segment.index import CorpusSummary, SegmentedCorpus
from lanmu.tools.changes import PastRun
from lanmu.tools.predict import Prediction


def of_records(records: Iterable[Any], kind: Any) -> pd.DataFrame:
    """A row for each dataclass of this kind."""
    return pd.DataFrame(map(asdict, records), columns=list(kind.__dataclass_fields__))


def of_predictions(predictions: list[Prediction]) -> pd.DataFrame:
    rows = [
        [one.id, one.category, one.confidence, one.top[1][0] if one.top else None, one.reason]
        for one in predictions
    ]
    return pd.DataFrame(rows, columns=["id", "category", "confidence", "runner_up", "reason"])


def of_runs(runs: list[PastRun]) -> pd.DataFrame:
    names = ("time", "dictionary_size", "stop_words_added", "stop_words_removed", "options")
    rows = [run.accuracies | {name: getattr(run, name) for name in names} for run in runs]
    return pd.DataFrame(rows, pd.Index([run.number for run in runs], name="run"))


def category_sizes(summary: CorpusSummary) -> pd.DataFrame:
    return pd.DataFrame(
        map(asdict, summary.categories.values()), pd.Index(summary.categories, name="category")
    )


def word_frequencies(words: list[str], frequencies: list[int]) -> pd.DataFrame:
    return pd.DataFrame(zip(words, frequencies, strict=True), columns=["word", "frequency"])


def accuracy(models: dict[str, ModelScores]) -> pd.DataFrame:
    columns = ["model", "accuracy", "interval_low", "interval_high", "macro_f1", "correct", "unanswered"]
    rows = [
        [name, m.accuracy, *m.interval, m.macro_f1, m.correct, m.unanswered] for name, m in models.items()
    ]
    return pd.DataFrame(rows, columns=columns).set_index("model")


def by_category(models: dict[str, ModelScores]) -> pd.DataFrame:
    rows = [
        {"model": name, "category": category, **asdict(scores)}
        for name, model in models.items()
        for category, scores in model.categories.items()
    ]
    return pd.DataFrame(rows).set_index(["model", "category"])


def confusion(corpus: SegmentedCorpus, answers: Answers) -> pd.DataFrame:
    matrix = confusion_matrix(corpus.test.labels, answers.categories, len(corpus.categories))
    columns = pd.Index([*corpus.categories, "(no answer)"], name="answer")
    return pd.DataFrame(matrix, pd.Index(corpus.categories, name="category"), columns)


def predictions(corpus: SegmentedCorpus, answers: dict[str, Answers]) -> pd.DataFrame:
    names = np.array([*corpus.categories, None], object)  # NO_ANSWER is -1, which picks the last.
    columns = {name: names[own.categories] for name, own in answers.items()}
    return pd.DataFrame({"id": corpus.test_ids, "category": names[corpus.test.labels], **columns})
