"""What a `Workspace` returns. Each result holds facts, and has its tables as pandas DataFrames."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, dataclass, field, fields
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from lanmu.base.messages import LanmuError, Note, Progress
from lanmu.base.settings import Settings
from lanmu.dictionary.stage import Dictionary, RemovedWords
from lanmu.evaluate.scores import Answers, CategoryScores, confusion_matrix
from lanmu.report.report import Report
from lanmu.segment.index import CorpusSummary, SegmentedCorpus
from lanmu.tools.changes import PastRun
from lanmu.tools.compare import SettingResult
from lanmu.tools.corrections.correcting import CorrectionCounts
from lanmu.tools.inspection import Inspection, TellingWord, telling_words
from lanmu.tools.predict import Cutoff, Prediction, PredictionCounts, Promise
from lanmu.tools.suggest import Suggestion
from lanmu.tools.words import WordStatus
from lanmu.train.model import Model
from lanmu.train.models import default_model

if TYPE_CHECKING:
    import pandas as pd

    from lanmu.tools.audit.audit import Audit


def _table(rows: Iterable[Sequence[object]], columns: Iterable[str]) -> "pd.DataFrame":
    import pandas as pd  # It takes half a second to import.

    return pd.DataFrame(list(rows), columns=list(columns))


def _table_of(records: Iterable[Any], kind: Any) -> "pd.DataFrame":
    """A row for each dataclass of this kind."""
    return _table(map(astuple, records), (own.name for own in fields(kind)))


@dataclass(frozen=True)
class SegmentResult:
    summary: CorpusSummary
    corrections: CorrectionCounts | None
    was_redone: bool
    newly_tagged: int
    _corpus: SegmentedCorpus = field(repr=False, compare=False)

    def table(self) -> "pd.DataFrame":
        """A row for each category, with its numbers of training and test documents."""
        rows = ((name, size.train, size.test) for name, size in self.summary.categories.items())
        return _table(rows, ["category", "train", "test"]).set_index("category")

    def examples(self, count: int = 3) -> list[str]:
        """The first document of each of the first categories, as `word/pos` text."""
        documents = self._corpus.documents
        firsts = documents[np.unique(documents.labels, return_index=True)[1][:count]]
        return [text for part in firsts.slices() for text in part.open().tagged_texts(part.rows)]


@dataclass(frozen=True)
class DictionaryResult:
    size: int
    removed: RemovedWords
    path: Path
    was_redone: bool
    idle_stop_words: list[WordStatus]  # the first of the new stop words that changed nothing
    idle_count: int
    why: list[WordStatus]  # for the words that were asked about
    _dictionary: Dictionary = field(repr=False, compare=False)

    def table(self) -> "pd.DataFrame":
        """dict.txt: each word with its frequency, the most frequent first."""
        return _table(zip(*self._dictionary.by_frequency(), strict=True), ["word", "frequency"])


@dataclass(frozen=True)
class TrainResult:
    files: dict[str, Path]  # by the models' names
    retrained: list[str]
    train_documents: int
    is_final: bool  # whether they learned from the test documents too


@dataclass(frozen=True)
class EvaluationResult:
    report: Report
    is_repeat: bool  # whether the last run had the same inputs
    tries: int  # how many different runs these test documents have had
    lists_read: dict[Path, bytes | None] = field(repr=False)  # the user's lists as they stood at the start
    _corpus: SegmentedCorpus = field(repr=False, compare=False)
    _answers: dict[str, Answers] = field(repr=False, compare=False)

    def table(self) -> "pd.DataFrame":
        """A row for each model, with its overall scores."""
        columns = ["model", "accuracy", "interval_low", "interval_high", "macro_f1", "correct", "unanswered"]
        rows = (
            (name, own.accuracy, *own.interval, own.macro_f1, own.correct, own.unanswered)
            for name, own in self.report.models.items()
        )
        return _table(rows, columns).set_index("model")

    def category_table(self) -> "pd.DataFrame":
        """A row for each model and category."""
        rows = (
            (name, category, *astuple(scores))
            for name, model in self.report.models.items()
            for category, scores in model.categories.items()
        )
        columns = ["model", "category", *(own.name for own in fields(CategoryScores))]
        return _table(rows, columns).set_index(["model", "category"])

    def confusion_table(self, model: str | None = None) -> "pd.DataFrame":
        """True categories down and answers across, for this model or else the default one."""
        if model and model not in self._answers:
            raise LanmuError(
                "model={model!r}: give one of {names}.", model=model, names=", ".join(self._answers)
            )
        names, answers = self._corpus.categories, self._answers[model or default_model(self._answers)]
        table = _table(
            confusion_matrix(self._corpus.test.labels, answers.categories, len(names)),
            [*names, "(no answer)"],
        )
        return table.set_axis(names).rename_axis(index="category", columns="answer")

    def prediction_table(self) -> "pd.DataFrame":
        """predictions.csv: each test document's id, its category and each model's answer."""
        names = np.array([*self._corpus.categories, None], object)  # NO_ANSWER is -1, which picks the last.
        columns = [self._corpus.test.labels, *(own.categories for own in self._answers.values())]
        rows = zip(self._corpus.test_ids, *(names[column] for column in columns), strict=True)
        return _table(rows, ["id", "category", *self._answers])


@dataclass(frozen=True)
class SuggestResult:
    suggestions: list[Suggestion]
    stop_list: Path  # the list that they were added to, or would be
    arguments: list[str]  # the options that applied to this command only

    def table(self) -> "pd.DataFrame":
        return _table_of(self.suggestions, Suggestion)


@dataclass(frozen=True)
class CompareResult:
    results: list[SettingResult]  # the best first
    train_documents: int
    best_arguments: list[str]  # those of `lanmu run` that choose the best setting
    is_in_page: bool  # whether report.html shows it already

    def table(self) -> "pd.DataFrame":
        return _table_of(self.results, SettingResult)


@dataclass(frozen=True)
class AuditResult:
    audit: "Audit"
    output: Path | None
    sheet_rows: int

    def table(self) -> "pd.DataFrame":
        """The doubtful labels, the most doubtful first."""
        from lanmu.tools.audit.doubts import DoubtfulLabel

        return _table_of(self.audit.labels, DoubtfulLabel)


@dataclass(frozen=True)
class InspectResult:
    inspection: Inspection
    _model: Model = field(repr=False, compare=False)

    def table(self) -> "pd.DataFrame":
        """The whole table of words, with a row for each word and category that occur together."""
        return _table_of(telling_words(self._model, None), TellingWord)


@dataclass(frozen=True)
class HistoryResult:
    runs: list[PastRun]

    def table(self) -> "pd.DataFrame":
        """A row for each run, with a column for each model's accuracy."""
        models = list(dict.fromkeys(name for run in self.runs for name in run.accuracies))
        facts = ("time", "dictionary_size", "stop_words_added", "stop_words_removed", "options")
        rows = ((run.number, *map(run.accuracies.get, models), *attrgetter(*facts)(run)) for run in self.runs)
        return _table(rows, ["run", *models, *facts]).set_index("run")


@dataclass(frozen=True)
class PredictResult:
    model_path: Path
    is_final: bool
    cutoff: Cutoff
    counts: PredictionCounts
    promise: Promise | None  # None if no precision was asked for
    predictions: list[Prediction] = field(repr=False)  # empty if they were written to a file

    def table(self) -> "pd.DataFrame":
        rows = (
            (one.id, one.category, one.confidence, one.top[1][0] if one.top else None, one.reason)
            for one in self.predictions
        )
        return _table(rows, ["id", "category", "confidence", "runner_up", "reason"])


# A call reports its settings first. Then come notes, progress, and the result of each stage as it ends.
Event = Settings | Note | Progress | SegmentResult | DictionaryResult | TrainResult
OnEvent = Callable[[Event], None]
