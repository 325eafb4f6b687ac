"""The counts that a dictionary and naive Bayes are made from.

The training documents are counted shard by shard, so that memory follows the vocabulary. A *term* is one
spelling with one tag. A *word* is all the terms that are spelled alike, and has a 64-bit *key*.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from lanmu.base.matrices import (
    Columns,
    Matrix,
    find_keys,
    membership_matrix,
    merge_columns,
    renumber_columns,
    unique_keys,
    with_values,
)
from lanmu.base.strings import Strings
from lanmu.base.workers import Workers
from lanmu.corpus.split import shuffled
from lanmu.segment.store import DocumentSet, ShardSlice

# Suggestions and calibration look at single documents. These caps keep them quick on any corpus.
MAX_SAMPLE_DOCUMENTS, MAX_SAMPLE_CHARACTERS, MIN_SAMPLE_DOCUMENTS = 40_000, 25_000_000, 100
_MERGE_EVERY = 16


@dataclass(frozen=True)
class DocumentCounts(Columns):
    """How often each word occurs in each of some training documents."""

    matrix: Matrix  # documents × words
    labels: np.ndarray
    groups: np.ndarray  # of copies and reprints
    weights: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.labels)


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
class _SampleBlock:
    """One shard's part of the sample."""

    matrix: Matrix  # documents × the words that they use
    keys: np.ndarray  # of those words
    positions: np.ndarray  # of the documents


def count_words(
    documents: DocumentSet, keeps: Callable[[str], bool], workers: Workers, *, sample_all: bool = False
) -> TrainingCounts:
    """Count the words where `keeps` accepts their tag. `sample_all` lifts the caps on the sample."""
    sampled = _choose_sample(documents, sample_all)
    is_sampled = np.zeros(len(documents), bool)
    is_sampled[sampled] = True
    tasks = ((part, is_sampled[part.positions]) for part in documents.slices())
    vocabularies, blocks = list[Vocabulary](), []
    for vocabulary, block in workers.map(_count_slice, tasks, keeps, documents.labels.max() + 1):
        vocabularies.append(vocabulary)
        blocks.append(block)
        if len(vocabularies) > _MERGE_EVERY:
            vocabularies = [_merge(vocabularies)]
    vocabulary = _merge(vocabularies)
    return TrainingCounts(vocabulary, _join_sample(blocks, vocabulary, documents, sampled))


def _choose_sample(documents: DocumentSet, sample_all: bool) -> np.ndarray:
    order = shuffled(documents.fingerprints, documents.labels)
    affordable = (np.cumsum(documents.lengths[order]) <= MAX_SAMPLE_CHARACTERS).sum()
    return order if sample_all else order[: np.clip(affordable, MIN_SAMPLE_DOCUMENTS, MAX_SAMPLE_DOCUMENTS)]


def _count_slice(
    task: tuple[ShardSlice, np.ndarray], keeps: Callable[[str], bool], category_count: int
) -> tuple[Vocabulary, _SampleBlock]:
    part, is_sampled = task
    batch = part.open()
    by_term = batch.term_counts(part.rows)  # documents × terms
    documents_with_term = np.bincount(by_term.indices, minlength=by_term.shape[1])
    is_used = (documents_with_term > 0) & (batch.keys != 0)

    # Terms that differ only in tag or letter case are one word.
    terms = np.flatnonzero(is_used & batch.terms_tagged(keeps))
    keys, first_terms, words_of_terms = np.unique(batch.keys[terms], return_index=True, return_inverse=True)
    word_of_term = np.full(len(is_used), -1)
    word_of_term[terms] = words_of_terms
    by_word = merge_columns(by_term, word_of_term, len(keys))  # documents × words

    edge_words = word_of_term[batch.edge_tokens(part.rows)]
    vocabulary = Vocabulary(
        keys=keys,
        spellings=batch.terms.take(terms[first_terms]).folded(),
        class_counts=ClassCounts.of(by_word, part.labels, category_count, part.weights),
        edge_frequencies=np.bincount(edge_words[edge_words >= 0], minlength=len(keys)),
        all_keys=batch.keys[is_used],
        all_tags=[batch.tags[tag] for tag in np.flatnonzero(np.bincount(batch.term_tags[is_used]))],
        english_uses=int(documents_with_term[batch.terms_tagged(lambda tag: tag == "eng")].sum()),
    )
    if is_sampled.all():
        return vocabulary, _SampleBlock(by_word, keys, part.positions)
    sample = by_word[np.flatnonzero(is_sampled)]
    used_words = np.flatnonzero(np.bincount(sample.indices, minlength=len(keys)))
    return vocabulary, _SampleBlock(sample[:, used_words], keys[used_words], part.positions[is_sampled])


def _merge(parts: list[Vocabulary]) -> Vocabulary:
    """Stack the vocabularies, and add up the rows that are of one word."""
    stacked_keys = np.concatenate([part.keys for part in parts])
    keys, first_rows, word_of_row = np.unique(stacked_keys, return_index=True, return_inverse=True)
    rows_of_word = membership_matrix(word_of_row, len(keys))
    class_counts = ClassCounts(
        occurrences=rows_of_word @ sparse.vstack([part.class_counts.occurrences for part in parts]),
        documents=rows_of_word @ sparse.vstack([part.class_counts.documents for part in parts]),
        category_sizes=np.sum([part.class_counts.category_sizes for part in parts], axis=0),
    )
    return Vocabulary(
        keys=keys,
        spellings=Strings.join([part.spellings for part in parts]).take(first_rows),
        class_counts=class_counts,
        edge_frequencies=rows_of_word @ np.concatenate([part.edge_frequencies for part in parts]),
        all_keys=unique_keys(np.concatenate([part.all_keys for part in parts])),
        all_tags=sorted({tag for part in parts for tag in part.all_tags}),
        english_uses=sum(part.english_uses for part in parts),
    )


def _join_sample(
    blocks: list[_SampleBlock], vocabulary: Vocabulary, documents: DocumentSet, sampled: np.ndarray
) -> DocumentCounts:
    """The blocks as one matrix over the whole vocabulary, with its rows in the order of `sampled`."""
    width = len(vocabulary.keys)
    stacked = sparse.vstack(
        [renumber_columns(block.matrix, find_keys(vocabulary.keys, block.keys), width) for block in blocks]
    )
    row_of_document = np.empty(len(documents), np.intp)
    row_of_document[np.concatenate([block.positions for block in blocks])] = np.arange(len(sampled))
    chosen = documents[sampled]
    return DocumentCounts(stacked[row_of_document[sampled]], chosen.labels, chosen.groups, chosen.weights)
