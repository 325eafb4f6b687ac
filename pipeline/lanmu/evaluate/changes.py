"""What an edit did: this evaluation against the one before it."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lanmu.base import archive
from lanmu.evaluate.stats import paired_p_value, verdict
from lanmu.segment.indexer import MOST_NAMED


@dataclass
class Snapshot:
    """What is kept of an evaluation."""

    inputs: str  # a digest of everything that shaped it
    test_digest: str
    training_digest: str
    options: list[str]
    stop_words: list[str]
    report: dict[str, Any]
    right: dict[str, np.ndarray]  # for each model, which test documents it got right

    def save(self, path: Path) -> None:
        archive.save(path, {name: value for name, value in vars(self).items() if name != "right"}, self.right)

    @classmethod
    def load(cls, path: Path) -> "Snapshot | None":
        with suppress(FileNotFoundError, archive.DamagedArchive):
            stored = archive.Archive(path)
            header = stored.header()
            return cls(**header, right={name: stored[name] for name in header["report"]["models"]})
        return None


def compare_runs(before: Snapshot | None, after: Snapshot, ids: list[str]) -> dict[str, Any] | None:
    """None unless both ran on the same test documents, whose `ids` these are."""
    if before is None or before.test_digest != after.test_digest:
        return None
    old, new = set(before.stop_words), set(after.stop_words)
    return {
        "unchanged": before.inputs == after.inputs,
        "stop_words_added": sorted(new - old),
        "stop_words_removed": sorted(old - new),
        "options_before": before.options if before.options != after.options else None,
        "training_changed": before.training_digest != after.training_digest,
        "dictionary_size_before": before.report["dictionary_size"],
        "models": {
            name: _model_changes(name, before, after, ids) for name in after.right if name in before.right
        },
    }


def _model_changes(name: str, before: Snapshot, after: Snapshot, ids: list[str]) -> dict[str, Any]:
    was, now, figures = before.right[name], after.right[name], before.report["models"][name]
    fixed, broken = int((now & ~was).sum()), int((was & ~now).sum())
    return {
        "accuracy_before": figures["accuracy"],
        "categories_before": {category: own["accuracy"] for category, own in figures["categories"].items()},
        "fixed": fixed,
        "broken": broken,
        "fixed_ids": [ids[place] for place in np.flatnonzero(now & ~was)[:MOST_NAMED]],
        "broken_ids": [ids[place] for place in np.flatnonzero(was & ~now)[:MOST_NAMED]],
        "p_value": paired_p_value(fixed, broken),
        "verdict": verdict(fixed, broken),
    }
