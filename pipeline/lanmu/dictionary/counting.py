"""Counting the training documents' words, shard by shard, so that memory follows the vocabulary."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lanmu.base.matrices import (
    Matrix,
    find_keys,
    membership_matrix,
    merge_columns,
    renumber_columns,
    unique_keys,
)
from lanmu.base.strings import Strings
from lanmu.base.workers import Workers
from lanmu.corpus.split import shuffled
from lanmu.dictionary.counts import ClassCounts, DocumentCounts, TrainingCounts, Vocabulary
from lanmu.dictionary.filters import kept_terms
from lanmu.segment.store import DocumentSet, ShardSlice

# Suggestions and calibration look at single documents. These caps keep them quick on any corpus.
MAX_SAMPLE_DOCUMENTS, MAX_SAMPLE_CHARACTERS, MIN_SAMPLE_DOCUMENTS = 40_000, 25_000_000, 100
_MERGE_EVERY = 16


@dataclass(frozen=True)
class _SampleBlock:
    """One shard's part of the sample."""

    matrix: Matrix  # documents × the words that they use
    keys: np.ndarray  # of those words
    positions: np.ndarray  # of the documents


def count_words(
    documents: DocumentSet,
    category_count: int,
    pos: Sequence[str],
    workers: Workers,
    *,
    sample_all: bool = False,
) -> TrainingCounts:
    """Count the words that pass the noun filter `pos`. `sample_all` lifts the caps on the sample."""
    sampled = _choose_sample(documents, sample_all)
    is_sampled = np.zeros(len(documents), bool)
    is_sampled[sampled] = True
    tasks = ((part, is_sampled[part.positions]) for part in documents.slices())
    vocabularies, blocks = list[Vocabulary](), []
    for vocabulary, block in workers.map(_count_slice, tasks, pos, category_count):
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
    task: tuple[ShardSlice, np.ndarray], pos: Sequence[str], category_count: int
) -> tuple[Vocabulary, _SampleBlock]:
    part, is_sampled = task
    batch = part.open()
    by_term = batch.term_counts(part.rows)  # documents × terms
    documents_with_term = np.bincount(by_term.indices, minlength=by_term.shape[1])
    is_used = (documents_with_term > 0) & (batch.keys != 0)

    # Terms that differ only in tag or letter case are one word.
    terms = np.flatnonzero(is_used & kept_terms(batch, pos))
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
        english_uses=int(documents_with_term[kept_terms(batch, ["eng"])].sum()),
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
