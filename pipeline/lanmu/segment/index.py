"""The result of stage 1: what each document is, and where its tags are stored."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress

import numpy as np

from lanmu.base import archive
from lanmu.base.digests import checksum, digest
from lanmu.base.matrices import unique_keys
from lanmu.base.messages import Note
from lanmu.corpus.request import TableNote, TextColumns
from lanmu.segment.labels import Labelled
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
class CorpusSummary:
    """What was found in a corpus."""

    forms: list[str]
    split: str  # random, by_number, test_corpus or own_parts
    notes: list[Note]
    tables: list[TableNote]
    text_columns: TextColumns | None  # if it is a table
    other_files: list[str] = field(repr=False)  # that a list of files named
    problems: dict[str, Problem]
    outside: int  # documents outside the chosen categories or ids
    # `index_documents` fills in the rest.
    categories: dict[str, CategorySize] = field(default_factory=dict)
    pretagged: int = 0
    web_pages: int = 0
    converted: int = 0  # from Traditional Chinese

    @property
    def train_documents(self) -> int:
        return sum(size.train for size in self.categories.values())

    @property
    def test_documents(self) -> int:
        return sum(size.test for size in self.categories.values())


@dataclass
class SegmentedCorpus:
    summary: CorpusSummary
    preparation: Preparation
    documents: DocumentSet
    # For each document:
    packed_ids: np.ndarray  # as `archive.from_strings` packs them
    label_hashes: np.ndarray
    is_test: np.ndarray
    is_also_in_training: np.ndarray  # whether it is a test document with a copy or reprint in training
    training_sketches: np.ndarray  # a row for each different training text, as a model keeps it

    def labelled(self) -> Labelled:
        categories = np.array(self.categories, object)[self.documents.labels]
        return Labelled(
            self.documents, np.array(self.ids, object), categories, self.label_hashes, self.is_test
        )

    @cached_property
    def categories(self) -> list[str]:
        return list(self.summary.categories)

    @cached_property
    def trained_categories(self) -> list[str]:
        """The start of `categories`, so that a label means the same to a model and to the corpus."""
        return [name for name, size in self.summary.categories.items() if size.train]

    @cached_property
    def ids(self) -> list[str]:
        return archive.to_strings(self.packed_ids)

    @cached_property
    def test_ids(self) -> list[str]:
        return list(compress(self.ids, self.is_test.tolist()))

    @cached_property
    def train(self) -> DocumentSet:
        return self.documents[~self.is_test]

    @cached_property
    def test(self) -> DocumentSet:
        return self.documents[self.is_test]

    @cached_property
    def training_texts(self) -> Texts:
        return Texts(unique_keys(self.train.fingerprints), self.training_sketches)

    @cached_property
    def whole_texts(self) -> Texts:
        return Texts.of(self.documents)

    @cached_property
    def whole(self) -> DocumentSet:
        """Every document, with groups for folds that cross the split."""
        documents = self.documents
        return replace(documents, groups=groups_for_splitting(self.whole_texts, documents.labels))

    @cached_property
    def training_digest(self) -> str:
        """Changes whenever the training documents, their labels or the way they are read does."""
        train = self.train
        columns = (train.content_keys, train.fingerprints, train.labels)
        sums = [checksum(column.tobytes()) for column in columns]
        return digest(self.preparation, self.summary.text_columns, self.trained_categories, sums)

    @cached_property
    def test_digest(self) -> str:
        """Changes whenever the test documents or their categories do."""
        name_keys = np.array([int(digest(name), 16) for name in self.categories], np.uint64)
        return checksum((self.test.content_keys ^ name_keys[self.test.labels]).tobytes())
