"""The result of stage 1: what each document is, and where its tags are stored."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import compress
from pathlib import Path

import numpy as np

from lanmu.base import archive
from lanmu.base.digests import checksum, digest
from lanmu.base.matrices import unique_keys
from lanmu.base.messages import Note
from lanmu.corpus.request import TableNote, TextColumns
from lanmu.segment.problems import Problem
from lanmu.segment.reprints import groups_for_splitting
from lanmu.segment.sketches import Texts
from lanmu.segment.store import DocumentSet
from lanmu.tagger.documents import Preparation


@dataclass(frozen=True)
class CategorySize:
    train: int
    test: int


@dataclass(frozen=True)
class CorrectionCounts:
    """How many documents --corrections touched in each way."""

    relabelled: int
    dropped: int
    confirmed: int  # whose labels were kept
    added: int
    test_changes: int  # test documents that were relabelled or dropped


@dataclass(frozen=True)
class CorpusSummary:
    """What was found in a corpus."""

    forms: list[str]
    split: str  # random, by_number, test_corpus or own_parts
    categories: dict[str, CategorySize]  # Those that have no training document come last.
    notes: list[Note]
    tables: list[TableNote]
    problems: dict[str, Problem]
    outside: int  # documents outside the chosen categories or ids
    pretagged: int
    web_pages: int
    converted: int  # from Traditional Chinese
    corrections: CorrectionCounts | None

    @property
    def train_documents(self) -> int:
        return sum(size.train for size in self.categories.values())

    @property
    def test_documents(self) -> int:
        return sum(size.test for size in self.categories.values())


@dataclass(frozen=True)
class IndexHeader:
    summary: CorpusSummary
    preparation: Preparation
    text_columns: TextColumns | None
    shard_sizes: dict[str, int]  # in bytes, by the shards' file names
    other_files: list[str]  # that a list of files named
    inputs: str  # a digest of everything that the index was made from


@dataclass(frozen=True)
class IndexArrays:
    """A number for each document."""

    content_keys: np.ndarray
    shard_numbers: np.ndarray
    rows: np.ndarray
    labels: np.ndarray
    fingerprints: np.ndarray
    lengths: np.ndarray
    groups: np.ndarray
    is_test: np.ndarray
    is_also_in_training: np.ndarray  # whether it is a test document with a copy or reprint in training
    label_hashes: np.ndarray  # of its label as the corpus has it
    is_checked: np.ndarray  # whether its label comes from --corrections
    training_sketches: np.ndarray  # a row for each different training text, as a model keeps it
    packed_ids: np.ndarray  # as `archive.from_strings` packs them


@dataclass(frozen=True)
class OriginalTest:
    """The test documents that --corrections relabelled or dropped, as they were before."""

    shard_numbers: np.ndarray
    rows: np.ndarray
    lengths: np.ndarray
    labels: np.ndarray  # past the last category if theirs is gone
    corrected_labels: np.ndarray  # likewise for those that were dropped


@dataclass
class SegmentedCorpus:
    header: IndexHeader
    arrays: IndexArrays
    original_test: OriginalTest
    shard_folder: Path
    newly_tagged: int | None = None  # None if the stored index was up to date

    def save(self, path: Path) -> None:
        original = {f"original_{name}": array for name, array in vars(self.original_test).items()}
        archive.save(path, self.header, vars(self.arrays) | original)

    @classmethod
    def load(cls, stored: archive.Archive, header: IndexHeader, shard_folder: Path) -> "SegmentedCorpus":
        arrays = IndexArrays(*(stored[field.name] for field in fields(IndexArrays)))
        original_test = OriginalTest(*(stored[f"original_{field.name}"] for field in fields(OriginalTest)))
        return cls(header, arrays, original_test, shard_folder)

    @property
    def summary(self) -> CorpusSummary:
        return self.header.summary

    @cached_property
    def categories(self) -> list[str]:
        return list(self.summary.categories)

    @cached_property
    def trained_categories(self) -> list[str]:
        """The start of `categories`, so that a label means the same to a model and to the corpus."""
        return [name for name, size in self.summary.categories.items() if size.train]

    @cached_property
    def ids(self) -> list[str]:
        return archive.to_strings(self.arrays.packed_ids)

    @cached_property
    def test_ids(self) -> list[str]:
        return list(compress(self.ids, self.arrays.is_test.tolist()))

    @cached_property
    def documents(self) -> DocumentSet:
        arrays, shards = self.arrays, [self.shard_folder / name for name in self.header.shard_sizes]
        return DocumentSet(
            shards,
            arrays.shard_numbers,
            arrays.rows,
            arrays.labels,
            arrays.fingerprints,
            arrays.lengths,
            arrays.groups,
        )

    @cached_property
    def train(self) -> DocumentSet:
        return self.documents[~self.arrays.is_test]

    @cached_property
    def test(self) -> DocumentSet:
        return self.documents[self.arrays.is_test]

    @cached_property
    def training_texts(self) -> Texts:
        return Texts(unique_keys(self.train.fingerprints), self.arrays.training_sketches)

    @cached_property
    def whole_texts(self) -> Texts:
        return Texts.of(self.documents)

    @cached_property
    def whole(self) -> DocumentSet:
        """Every document, with groups for folds that cross the split."""
        documents = self.documents
        return replace(documents, groups=groups_for_splitting(self.whole_texts, documents.labels))

    @cached_property
    def changed_test(self) -> DocumentSet:
        """The documents of `original_test`, for scoring only."""
        own, no_keys = self.original_test, np.zeros(len(self.original_test.rows), np.uint64)
        return DocumentSet(
            self.documents.shards, own.shard_numbers, own.rows, own.labels, no_keys, own.lengths, no_keys
        )

    @cached_property
    def training_digest(self) -> str:
        """Changes whenever the training documents, their labels or the way they are read does."""
        train = self.train
        columns = (self.arrays.content_keys[~self.arrays.is_test], train.fingerprints, train.labels)
        sums = [checksum(column.tobytes()) for column in columns]
        return digest(self.header.preparation, self.header.text_columns, self.trained_categories, sums)

    @cached_property
    def test_digest(self) -> str:
        """Changes whenever the test documents or their categories do."""
        name_keys = np.array([int(digest(name), 16) for name in self.categories], np.uint64)
        return checksum(
            (self.arrays.content_keys[self.arrays.is_test] ^ name_keys[self.test.labels]).tobytes()
        )
