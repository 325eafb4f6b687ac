"""The figures of an evaluation. `Report` is report.json, field for field: see docs/files.md."""

from dataclasses import dataclass

from lanmu.evaluate.scores import ModelScores
from lanmu.segment.problems import Problem
from lanmu.tools.changes import Changes
from lanmu.tools.corrections.correcting import CorrectionCounts
from lanmu.tools.passages import Passage


@dataclass(frozen=True)
class Report:
    train_documents: int
    test_documents: int
    dictionary_size: int
    models: dict[str, ModelScores]
    problems: dict[str, Problem]
    corrections: CorrectionCounts | None
    boilerplate: list[Passage]
    untrained_categories: list[str]
    untested_categories: list[str]
    suggested_model: str | None  # for a corpus that is small or made of headlines
    changes: Changes | None
    command: str
    stop_lists: list[str]
    stop_words: int
    version: str
