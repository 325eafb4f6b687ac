"""Which documents train and which test, and the folds for cross-validation.

Choices follow from each text's fingerprint, not from its place in the corpus. So every form of a
corpus is split alike. A text, its copies and its reprints are a group, which has one key and stays together.
"""

import re
from dataclasses import dataclass

import numpy as np

from lanmu.base.matrices import find_keys
from lanmu.base.messages import LanmuError
from lanmu.base.settings import Settings
from lanmu.corpus.document import Document
from lanmu.corpus.names import TEST

DEFAULT_TEST_SIZE = 0.2
LARGE_SHARE, MIN_LARGE = 0.1, 5  # A group is large from this share of its category, and this size.


def _shuffle_keys(fingerprints: np.ndarray, seed: int) -> np.ndarray:
    """Sorting by these shuffles the texts (SplitMix64's finaliser)."""
    keys = fingerprints + np.uint64((seed + 1) * 0x9E3779B97F4A7C15 % 2**64)
    keys = (keys ^ keys >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ keys >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return keys ^ keys >> np.uint64(31)


def shuffled(fingerprints: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """An order of the documents that is the same for every form and layout of a corpus."""
    return np.lexsort((labels, _shuffle_keys(fingerprints, 1 << 40)))


def quantiles(groups: np.ndarray, labels: np.ndarray, seed: int) -> np.ndarray:
    """Each document's position, between 0 and 1, in a shuffle of its category. A group shares one."""
    _, group_of_document, copies = np.unique(
        _shuffle_keys(groups, seed), return_inverse=True, return_counts=True
    )
    # A group with several labels is shuffled with the first of them.
    group_labels = np.full(len(copies), labels.max())
    np.minimum.at(group_labels, group_of_document, labels)

    # One story would decide its category's accuracy, so a large group comes last and counts as one document.
    is_large = copies >= np.maximum(LARGE_SHARE * np.bincount(group_labels, copies), MIN_LARGE)[group_labels]
    copies[is_large] = 1

    order = np.lexsort((is_large, group_labels))
    category_sizes = np.bincount(group_labels, copies)
    category_starts = np.cumsum(category_sizes) - category_sizes
    middles = np.cumsum(copies[order]) - copies[order] / 2
    positions = np.empty(len(copies))
    positions[order] = (middles - category_starts[group_labels[order]]) / category_sizes[group_labels[order]]
    return positions[group_of_document]


def hold_out(groups: np.ndarray, labels: np.ndarray, share: float, seed: int) -> np.ndarray:
    """Which documents are for testing. A category is on both sides, unless it has only one group."""
    positions = quantiles(groups, labels, seed)
    first, last = np.ones(labels.max() + 1), np.zeros(labels.max() + 1)
    np.minimum.at(first, labels, positions)
    np.maximum.at(last, labels, positions)
    is_test = ((positions < share) | (positions == first[labels])) & (positions < last[labels])
    # A group with two labels is judged under each, and must not end up on both sides.
    return is_test & (find_keys(np.sort(groups[~is_test]), groups) < 0)


def folds(groups: np.ndarray, labels: np.ndarray, count: int, seed: int) -> np.ndarray:
    # Another seed than the split's, which would order the documents that it left in the same way.
    return (quantiles(groups, labels, seed + 1) * count).astype(np.intp)


@dataclass(frozen=True)
class IdRanges:
    spans: tuple[tuple[int, int], ...]

    @classmethod
    def parse(cls, text: str, option: str) -> "IdRanges":
        spans = []
        for piece in re.split(r"[,，]", text):
            match = re.fullmatch(r"\s*(\d{1,18})\s*(?:[-–~]\s*(\d{1,18})\s*)?", piece)
            if not match or int(match[1]) > int(match[2] or match[1]):
                raise LanmuError(
                    "{option} {text}: this is not a range. Write it from low to high, as in 1000-1999.",
                    option=option,
                    text=text,
                )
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
                "--train-ids {train_ids} and --test-ids {test_ids} overlap, so the model would be tested "
                "on what it trained on. Give ranges that do not.",
                train_ids=settings.train_ids,
                test_ids=settings.test_ids,
            )

    def is_test(self, document: Document) -> bool | None:
        """None for a document outside the id ranges. A random split comes later, from the texts."""
        if self.by_part:
            is_test = document.part == TEST
        elif self.test_ids:
            is_test = document.number in self.test_ids
        else:
            is_test = bool(self.train_ids and document.number not in self.train_ids)
        ids = self.test_ids if is_test else self.train_ids
        return is_test if ids is None or document.number in ids else None

    def check(self, is_test: np.ndarray) -> None:
        """Raise an error if either side has no documents."""
        settings = self.settings
        for option, ids, side in (
            ("--train-ids", settings.train_ids, ~is_test),
            ("--test-ids", settings.test_ids, is_test),
        ):
            if ids and not side.any():
                raise LanmuError(
                    "{option} {ids} matches no document. Give a range of the numbers in the files' "
                    "names, or of a table's rows.",
                    option=option,
                    ids=ids,
                )
        if is_test.all() or not is_test.any():
            if self.at_random:
                raise LanmuError(
                    "{corpus}: no documents are left to test on. Add documents: a category needs two "
                    "texts that are not copies or reprints of each other.",
                    corpus=settings.corpus_path,
                )
            raise LanmuError(
                "{corpus}: one side of the split has no documents. Change the split.",
                corpus=settings.corpus_path,
            )

    @property
    def kind(self) -> str:
        if self.at_random:
            return "random"
        if not self.by_part:
            return "by_number"
        return "test_corpus" if self.settings.test else "own_parts"
