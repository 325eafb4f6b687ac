"""Which documents train and which test, and the folds for cross-validation.

Choices follow from each text's fingerprint, not from its place in the corpus. So every form of a
corpus is split alike, and copies of a text stay together.
"""

import re
from dataclasses import dataclass

import numpy as np

from lanmu.base.errors import LanmuError
from lanmu.base.settings import Settings
from lanmu.corpus.document import Document

DEFAULT_TEST_SIZE = 0.2


def _shuffle_keys(fingerprints: np.ndarray, seed: int) -> np.ndarray:
    """Sorting by these shuffles the texts (SplitMix64's finaliser)."""
    keys = fingerprints + np.uint64((seed + 1) * 0x9E3779B97F4A7C15 % 2**64)
    keys = (keys ^ keys >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ keys >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return keys ^ keys >> np.uint64(31)


def shuffled(fingerprints: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """An order of the documents that is the same for every form and layout of a corpus."""
    return np.lexsort((labels, _shuffle_keys(fingerprints, 1 << 40)))


def quantiles(fingerprints: np.ndarray, labels: np.ndarray, seed: int) -> np.ndarray:
    """Each document's place, between 0 and 1, in a shuffle of its category. Copies share a place."""
    _, group, sizes = np.unique(_shuffle_keys(fingerprints, seed), return_inverse=True, return_counts=True)
    owners = np.full(len(sizes), labels.max())
    np.minimum.at(owners, group, labels)
    order = np.argsort(owners, kind="stable")
    totals = np.bincount(owners, sizes)
    before = (np.cumsum(totals) - totals)[owners[order]]
    places = np.empty(len(sizes))
    places[order] = (np.cumsum(sizes[order]) - sizes[order] / 2 - before) / totals[owners[order]]
    return places[group]


def hold_out(fingerprints: np.ndarray, labels: np.ndarray, share: float, seed: int) -> np.ndarray:
    """The test documents. A category with two texts or more is on both sides; one with one only trains."""
    places = quantiles(fingerprints, labels, seed)
    first, last = np.ones(labels.max() + 1), np.zeros(labels.max() + 1)
    np.minimum.at(first, labels, places)
    np.maximum.at(last, labels, places)
    tested = ((places < share) | (places == first[labels])) & (places < last[labels])
    # A text with two labels is judged under each, and must not end up on both sides.
    return tested & ~np.isin(fingerprints, fingerprints[~tested])


def folds(fingerprints: np.ndarray, labels: np.ndarray, count: int, seed: int) -> np.ndarray:
    # Another seed than the split's, which would order the documents that it left in the same way.
    return (quantiles(fingerprints, labels, seed + 1) * count).astype(np.intp)


@dataclass(frozen=True)
class IdRanges:
    spans: tuple[tuple[int, int], ...]

    @classmethod
    def parse(cls, text: str, option: str) -> "IdRanges":
        spans = []
        for piece in re.split(r"[,，]", text):
            match = re.fullmatch(r"\s*(\d{1,18})\s*(?:[-–~]\s*(\d{1,18})\s*)?", piece)
            if not match or int(match[1]) > int(match[2] or match[1]):
                raise LanmuError(f"{option} {text}: not a range. Write it low to high, as in 1000-1999.")
            spans.append((int(match[1]), int(match[2] or match[1])))
        return cls(tuple(spans))

    def __contains__(self, number: int | None) -> bool:
        return number is not None and any(low <= number <= high for low, high in self.spans)

    def overlaps(self, other: "IdRanges") -> bool:
        return any(low <= end and start <= high for low, high in self.spans for start, end in other.spans)


class Split:
    """The rule that the settings give."""

    def __init__(self, settings: Settings, has_test_part: bool) -> None:
        self.settings = settings
        self.train_ids = IdRanges.parse(settings.train_ids, "--train-ids") if settings.train_ids else None
        self.test_ids = IdRanges.parse(settings.test_ids, "--test-ids") if settings.test_ids else None
        self.by_part = has_test_part and not settings.test_size
        self.at_random = not (self.by_part or self.train_ids or self.test_ids)
        self.share = settings.test_size or DEFAULT_TEST_SIZE
        if not self.by_part and self.train_ids and self.test_ids and self.train_ids.overlaps(self.test_ids):
            raise LanmuError(
                f"--train-ids {settings.train_ids} and --test-ids {settings.test_ids} overlap, so the model "
                "would be tested on what it trained on. Give ranges that do not."
            )

    def is_test(self, document: Document) -> bool | None:
        """None for a document outside the id ranges. A random split comes later, from the texts."""
        if self.by_part:
            tested = document.part == "test"
        elif self.test_ids:
            tested = document.number in self.test_ids
        else:
            tested = bool(self.train_ids and document.number not in self.train_ids)
        ids = self.test_ids if tested else self.train_ids
        return tested if ids is None or document.number in ids else None

    def check(self, tested: np.ndarray) -> None:
        for side, count, ids in (
            ("train", int((~tested).sum()), self.settings.train_ids),
            ("test", int(tested.sum()), self.settings.test_ids),
        ):
            if count:
                continue
            if ids:
                raise LanmuError(
                    f"--{side}-ids {ids} matches no document. Give a range of the numbers in the files' "
                    "names, or of a table's rows."
                )
            fix = (
                "Add documents: a category needs two different texts"
                if self.at_random
                else "Change the split"
            )
            raise LanmuError(f"{self.settings.corpus_path}: no documents are left to {side} on. {fix}.")

    def __str__(self) -> str:
        if self.at_random:
            percent = 100 * self.share
            return f"a stratified {100 - percent:g}/{percent:g} split, seed {self.settings.seed}"
        if not self.by_part:
            return "by number"
        return "by --test" if self.settings.test else "the corpus's own parts"
