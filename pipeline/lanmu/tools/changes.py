"""What an edit did: this evaluation against the last one that was different."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from lanmu.base import archive
from lanmu.base.messages import MAX_NAMED
from lanmu.base.stats import Verdict, paired_p_value, verdict
from lanmu.evaluate.scores import ModelScores
from lanmu.tools.words import WordStatus


@dataclass(frozen=True)
class ModelChanges:
    accuracy_before: float
    categories_before: dict[str, float]
    fixed: int
    broken: int
    fixed_ids: list[str]
    broken_ids: list[str]
    p_value: float
    verdict: Verdict


@dataclass(frozen=True)
class Changes:
    """What the last edit did. It stays in the reports until something else changes."""

    unchanged: bool  # true only if no run on these test documents has been different
    stop_words_added: list[str]
    stop_words_removed: list[str]
    options_before: list[str] | None
    training_changed: bool
    code_changed: bool
    dictionary_size_before: int
    models: dict[str, ModelChanges]
    # The first of the added ones that did nothing
    idle_stop_words: list[WordStatus] = field(default_factory=list)
    idle_count: int = 0


@dataclass(frozen=True)
class PastRun:
    """A row of `lanmu history`."""

    number: int
    time: str
    accuracies: dict[str, float]
    dictionary_size: int
    options: list[str]
    training: str  # a digest of the training documents
    code: str  # a digest of lanmu's code
    stop_words_added: list[str] = field(default_factory=list)
    stop_words_removed: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class RunInputs:
    """Everything that shapes an evaluation. The strings are digests."""

    test: str
    training: str
    code: str
    options: list[str]
    stop_words: list[str]


@dataclass(frozen=True)
class RunRecord:
    inputs: RunInputs
    dictionary_size: int
    scores: dict[str, ModelScores]
    changes: Changes | None = None


@dataclass(frozen=True)
class Snapshot:
    """What is kept of an evaluation."""

    record: RunRecord
    is_right: dict[str, np.ndarray]  # for each model, which test documents it got right

    def with_changes(self, changes: Changes | None) -> "Snapshot":
        return Snapshot(replace(self.record, changes=changes), self.is_right)

    def save(self, path: Path) -> None:
        archive.save(path, self.record, self.is_right)

    @classmethod
    def load(cls, path: Path) -> "Snapshot | None":
        with suppress(FileNotFoundError, archive.DamagedArchive):
            stored = archive.Archive(path)
            record = stored.header(RunRecord)
            return cls(record, {name: stored[name] for name in record.scores})
        return None


def find_changes(before: Snapshot | None, after: Snapshot, test_ids: list[str]) -> Changes | None:
    """None unless both ran on the same test documents. A repeat of a run keeps that run's changes."""
    if before is None or before.record.inputs.test != after.record.inputs.test:
        return None
    old, new = before.record.inputs, after.record.inputs
    if old == new and before.record.changes:
        return before.record.changes
    return Changes(
        unchanged=old == new,
        stop_words_added=sorted(set(new.stop_words) - set(old.stop_words)),
        stop_words_removed=sorted(set(old.stop_words) - set(new.stop_words)),
        options_before=old.options if old.options != new.options else None,
        training_changed=old.training != new.training,
        code_changed=old.code != new.code,
        dictionary_size_before=before.record.dictionary_size,
        models={
            name: _model_changes(before.record.scores[name], before.is_right[name], is_right, test_ids)
            for name, is_right in after.is_right.items()
            if name in before.is_right
        },
    )


def _model_changes(
    before: ModelScores, was_right: np.ndarray, is_right: np.ndarray, ids: list[str]
) -> ModelChanges:
    fixed, broken = np.flatnonzero(is_right & ~was_right), np.flatnonzero(was_right & ~is_right)
    return ModelChanges(
        accuracy_before=before.accuracy,
        categories_before={category: scores.accuracy for category, scores in before.categories.items()},
        fixed=len(fixed),
        broken=len(broken),
        fixed_ids=[ids[position] for position in fixed[:MAX_NAMED]],
        broken_ids=[ids[position] for position in broken[:MAX_NAMED]],
        p_value=paired_p_value(len(fixed), len(broken)),
        verdict=verdict(len(fixed), len(broken)),
    )
