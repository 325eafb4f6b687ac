"""The counts that a dictionary and naive Bayes are made from. `counting.py` makes them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from lanmu.base import archive
from lanmu.base.matrices import Matrix, SparseRows, membership_matrix, with_values
from lanmu.base.strings import Strings


@dataclass(frozen=True)
class DocumentCounts:
    """How often each word occurs in each of some training documents."""

    matrix: Matrix  # documents × words
    labels: np.ndarray
    groups: np.ndarray  # of copies and reprints
    weights: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: np.ndarray) -> "DocumentCounts":
        weights = None if self.weights is None else self.weights[rows]
        return DocumentCounts(self.matrix[rows], self.labels[rows], self.groups[rows], weights)


@dataclass
class ClassCounts:
    """All that naive Bayes or a feature selector needs to know about the training documents."""

    occurrences: Matrix  # words × categories: n(t,c), how often word t occurs in category c
    documents: Matrix  # words × categories: d(t,c), how many documents of c hold t
    category_sizes: np.ndarray  # d(c), how many documents c has

    @classmethod
    def of(
        cls, counts: Matrix, labels: np.ndarray, category_count: int, weights: np.ndarray | None = None
    ) -> "ClassCounts":
        """Add up a matrix of documents × words by category."""
        members = membership_matrix(labels, category_count, weights)
        presence = with_values(counts, np.ones(counts.nnz, np.int64))
        return cls(
            occurrences=(members @ counts).T.tocsr(),
            documents=(members @ presence).T.tocsr(),
            category_sizes=members.sum(axis=1),
        )

    def __sub__(self, other: "ClassCounts") -> "ClassCounts":
        return ClassCounts(
            self.occurrences - other.occurrences,
            self.documents - other.documents,
            (self.category_sizes - other.category_sizes).round(6),  # Weights may leave a rounding error.
        )

    def of_words(self, words: np.ndarray) -> "ClassCounts":
        return ClassCounts(self.occurrences[words], self.documents[words], self.category_sizes)

    def of_categories(self, chosen: np.ndarray) -> "ClassCounts":
        return ClassCounts(
            self.occurrences[:, chosen], self.documents[:, chosen], self.category_sizes[chosen]
        )

    @cached_property
    def frequencies(self) -> np.ndarray:
        """How often each word occurs in all."""
        return self.occurrences.sum(axis=1)

    @cached_property
    def document_frequencies(self) -> np.ndarray:
        """How many documents hold each word."""
        return self.documents.sum(axis=1)


@dataclass(frozen=True)
class Vocabulary:
    """The training documents' words that pass the noun filter, in the order of their keys."""

    keys: np.ndarray
    spellings: Strings
    class_counts: ClassCounts
    edge_frequencies: np.ndarray  # how often each is among a document's first or last tokens, as bylines are
    # These are of all words, whatever their tags:
    all_keys: np.ndarray
    all_tags: list[str]
    english_uses: int  # the documents that hold each English word, added up

    def words_at(self, columns: np.ndarray) -> list[str]:
        """Strings are slow to make, so only the words that are wanted get one."""
        return self.spellings.take(columns).tolist()


@dataclass(frozen=True)
class TrainingCounts:
    vocabulary: Vocabulary
    sample: DocumentCounts  # the training documents in shuffled order, or the first of them if there are many


@dataclass(frozen=True)
class _Header:
    inputs: str
    all_tags: list[str]
    english_uses: int


def save_counts(path: Path, inputs: str, counts: TrainingCounts) -> None:
    """`inputs` is a digest of what the counts were made from."""
    vocabulary, class_counts, sample = counts.vocabulary, counts.vocabulary.class_counts, counts.sample
    arrays = {
        "keys": vocabulary.keys,
        "letters": vocabulary.spellings.codes,
        "letter_starts": vocabulary.spellings.starts,
        "edge_frequencies": vocabulary.edge_frequencies,
        "all_keys": vocabulary.all_keys,
        "category_sizes": class_counts.category_sizes,
        "labels": sample.labels,
        "groups": sample.groups,
    }
    matrices = {
        "occurrences": class_counts.occurrences,
        "documents": class_counts.documents,
        "sample": sample.matrix,
    }
    for name, matrix in matrices.items():
        arrays |= {
            f"{name}_data": matrix.data,
            f"{name}_indices": matrix.indices,
            f"{name}_indptr": matrix.indptr,
        }
    archive.save(path, _Header(inputs, vocabulary.all_tags, vocabulary.english_uses), arrays)


def load_counts(path: Path, inputs: str) -> TrainingCounts | None:
    """The stored counts, if they are whole and were made from these inputs."""
    stored = archive.Archive(path)
    try:
        header = stored.header(_Header)
        return _read_counts(stored, header) if header.inputs == inputs else None
    except (FileNotFoundError, archive.DamagedArchive):
        return None


def _read_counts(stored: archive.Archive, header: _Header) -> TrainingCounts:
    def matrix(name: str, width: int) -> Matrix:
        return SparseRows(
            stored[f"{name}_data"], stored[f"{name}_indices"], stored[f"{name}_indptr"]
        ).to_matrix(width)

    keys, sizes = stored["keys"], stored["category_sizes"]
    vocabulary = Vocabulary(
        keys=keys,
        spellings=Strings(stored["letters"], stored["letter_starts"]),
        class_counts=ClassCounts(matrix("occurrences", len(sizes)), matrix("documents", len(sizes)), sizes),
        edge_frequencies=stored["edge_frequencies"],
        all_keys=stored["all_keys"],
        all_tags=header.all_tags,
        english_uses=header.english_uses,
    )
    sample = DocumentCounts(matrix("sample", len(keys)), stored["labels"], stored["groups"])
    return TrainingCounts(vocabulary, sample)
