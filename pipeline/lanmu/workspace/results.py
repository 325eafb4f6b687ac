"""What a `Workspace` returns. Each result holds facts, and has its tables as pandas DataFrames."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

import numpy as np

from lanmu.base.messages import LanmuError, Note, Progress
from lanmu.base.settings import Settings
from lanmu.dictionary.stage import Dictionary, RemovedWords
from lanmu.evaluate.scores import Answers
from lanmu.report.report import Report
from lanmu.segment.index import CorpusSummary, SegmentedCorpus
from lanmu.tools.changes import PastRun
from lanmu.tools.compare import SettingResult
from lanmu.tools.inspection import Inspection, TellingWord, telling_words
from lanmu.tools.suggest import Suggestion
from lanmu.tools.words import WordStatus
from lanmu.train.model import Model
from lanmu.train.models import default_model

if TYPE_CHECKING:
    import pandas as pd

    from lanmu.tools.audit.audit import Audit
    from lanmu.tools.predict import Cutoff, Prediction, PredictionCounts, Promise


def _frames() -> ModuleType:
    from lanmu.report import frames  # pandas takes half a second to import.

    return frames


@dataclass(frozen=True)
class SegmentResult:
    summary: CorpusSummary
    was_redone: bool
    newly_tagged: int
    _corpus: SegmentedCorpus = field(repr=False, compare=False)

    def table(self) -> "pd.DataFrame":
        """A row for each category, with its numbers of training and test documents."""
        return _frames().category_sizes(self.summary)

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
        return _frames().word_frequencies(*self._dictionary.by_frequency())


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
        return _frames().accuracy(self.report.models)

    def category_table(self) -> "pd.DataFrame":
        """A row for each model and category."""
        return _frames().by_category(self.report.models)

    def confusion_table(self, model: str | None = None) -> "pd.DataFrame":
        """True categories down and answers across, for this model or else the default one."""
        if model and model not in self._answers:
            raise LanmuError(
                "model={model!r}: give one of {names}.", model=model, names=", ".join(self._answers)
            )
        return _frames().confusion(self._corpus, self._answers[model or default_model(self._answers)])

    def prediction_table(self) -> "pd.DataFrame":
        """predictions.csv: each test document's id, its category and each model's answer."""
        return _frames().predictions(self._corpus, self._answers)


@dataclass(frozen=True)
class SuggestResult:
    suggestions: list[Suggestion]
    stop_list: Path  # the list that they were added to, or would be
    arguments: list[str]  # the options that applied to this command only

    def table(self) -> "pd.DataFrame":
        return _frames().of_records(self.suggestions, Suggestion)


@dataclass(frozen=True)
class CompareResult:
    results: list[SettingResult]  # the best first
    train_documents: int
    best_arguments: list[str]  # those of `lanmu run` that choose the best setting
    is_in_page: bool  # whether report.html shows it already

    def table(self) -> "pd.DataFrame":
        return _frames().of_records(self.results, SettingResult)


@dataclass(frozen=True)
class AuditResult:
    audit: "Audit"
    output: Path | None
    sheet_rows: int

    def table(self) -> "pd.DataFrame":
        """The doubtful labels, the most doubtful first."""
        from lanmu.tools.audit.doubts import DoubtfulLabel

        return _frames().of_records(self.audit.labels, DoubtfulLabel)


@dataclass(frozen=True)
class InspectResult:
    inspection: Inspection
    _model: Model = field(repr=False, compare=False)

    def table(self) -> "pd.DataFrame":
        """The whole table of words, with a row for each word and category that occur together."""
        return _frames().of_records(telling_words(self._model, None), TellingWord)


@dataclass(frozen=True)
class HistoryResult:
    runs: list[PastRun]

    def table(self) -> "pd.DataFrame":
        """A row for each run, with a column for each model's accuracy."""
        return _frames().of_runs(self.runs)


@dataclass(frozen=True)
class PredictResult:
    model_path: Path
    is_final: bool
    cutoff: "Cutoff"
    counts: "PredictionCounts"
    promise: "Promise | None"  # None if no precision was asked for
    predictions: "list[Prediction]" = field(repr=False)  # empty if they were written to a file

    def table(self) -> "pd.DataFrame":
        return _frames().of_predictions(self.predictions)


# A call reports its settings first. Then come notes, progress, and the result of each stage as it ends.
Event = Settings | Note | Progress | SegmentResult | DictionaryResult | TrainResult
OnEvent = Callable[[Event], None]
