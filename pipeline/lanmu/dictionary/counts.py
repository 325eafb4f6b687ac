"""From tagged documents to counts: the vocabulary, its words × categories, and a sample of documents."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from lanmu.base import archive
from lanmu.base.matrices import Matrix, adder, distinct, find, move_columns, renumbered, with_values
from lanmu.base.workers import Workers
from lanmu.corpus.split import shuffled
from lanmu.segment.store import Documents, Piece

# Suggestions and calibration look at single documents. These caps keep them quick on any corpus.
SAMPLE_DOCUMENTS, SAMPLE_LENGTH = 40_000, 25_000_000
_MERGE_EVERY = 16


@dataclass
class Tally:
    """All that a naive Bayes model or a feature selector needs to know of the training documents."""

    occurrences: Matrix  # n(t, c), words × categories
    documents: Matrix  # d(t, c)
    sizes: np.ndarray  # d(c)

    @classmethod
    def of(cls, counts: Matrix, labels: np.ndarray, categories: int) -> "Tally":
        """From documents × words."""
        members = adder(labels, categories)
        present = with_values(counts, np.ones(counts.nnz, np.int64))
        sizes = np.bincount(labels, minlength=categories)
        return cls((members @ counts).T.tocsr(), (members @ present).T.tocsr(), sizes)

    def __sub__(self, other: "Tally") -> "Tally":
        return Tally(
            self.occurrences - other.occurrences, self.documents - other.documents, self.sizes - other.sizes
        )

    def __getitem__(self, words: np.ndarray) -> "Tally":
        return Tally(self.occurrences[words], self.documents[words], self.sizes)

    @cached_property
    def frequencies(self) -> np.ndarray:
        return self.occurrences.sum(axis=1)


@dataclass
class Vocabulary:
    """The words of the training documents whose tags pass the filter, in the order of their keys."""

    keys: np.ndarray
    words: np.ndarray  # of str
    tally: Tally
    at_edges: np.ndarray  # how often each is among a document's first or last tokens, as bylines are
    all_keys: np.ndarray  # whatever the tag
    all_tags: list[str]
    english: int  # in how many documents each English word occurs, summed


class Sample(NamedTuple):
    """Training documents one by one: all of them, or as many as the caps allow."""

    counts: Matrix  # documents × the vocabulary
    labels: np.ndarray
    fingerprints: np.ndarray


def _count_piece(
    task: tuple[Piece, np.ndarray], pos: Sequence[str], categories: int
) -> tuple[Vocabulary, Matrix]:
    piece, sampled = task
    tagged = piece.open()
    by_term = tagged.counts(piece.rows)
    spread = np.bincount(by_term.indices, minlength=by_term.shape[1])
    used = (spread > 0) & (tagged["keys"] != 0)
    terms = np.flatnonzero(used & tagged.matching(pos))
    keys, firsts, word = np.unique(tagged["keys"][terms], return_index=True, return_inverse=True)
    columns = np.full(len(used), -1)
    columns[terms] = word
    counts = move_columns(by_term, columns, len(keys))
    vocabulary = Vocabulary(
        keys,
        np.array(tagged.words(terms[firsts]), object),
        Tally.of(counts, piece.labels, categories),
        np.bincount(columns[tagged.edges(piece.rows)] + 1, minlength=len(keys) + 1)[1:],
        tagged["keys"][used],
        [tagged.tags[tag] for tag in np.flatnonzero(np.bincount(tagged["term_tags"][used]))],
        int(spread[tagged.matching(["eng"])].sum()),
    )
    return vocabulary, counts[np.flatnonzero(sampled)]


def _merge(parts: list[Vocabulary]) -> Vocabulary:
    keys, firsts, word = np.unique(np.concatenate([part.keys for part in parts]), True, True)
    gather = adder(word, len(keys))
    tally = Tally(
        gather @ sparse.vstack([part.tally.occurrences for part in parts]),
        gather @ sparse.vstack([part.tally.documents for part in parts]),
        np.sum([part.tally.sizes for part in parts], axis=0),
    )
    return Vocabulary(
        keys,
        np.concatenate([part.words for part in parts])[firsts],
        tally,
        gather @ np.concatenate([part.at_edges for part in parts]),
        distinct(np.concatenate([part.all_keys for part in parts])),
        sorted({tag for part in parts for tag in part.all_tags}),
        sum(part.english for part in parts),
    )


def count_words(
    documents: Documents, categories: int, pos: Sequence[str], workers: Workers, *, keep_all: bool = False
) -> tuple[Vocabulary, Sample]:
    """Count shard by shard, so that memory follows the vocabulary. `keep_all` lifts the sample's caps."""
    order = shuffled(documents.fingerprints, documents.labels)
    if not keep_all:
        affordable = np.cumsum(documents.lengths[order]) <= SAMPLE_LENGTH
        order = order[: min(SAMPLE_DOCUMENTS, max(affordable.sum(), 100))]
    sampled = np.zeros(len(documents), bool)
    sampled[order] = True
    pieces = list(documents.pieces())
    results = workers.map(_count_piece, ((piece, sampled[piece.places]) for piece in pieces), pos, categories)
    parts: list[Vocabulary] = []
    blocks = []
    for part, block in results:
        used = np.flatnonzero(np.bincount(block.indices, minlength=block.shape[1]))
        blocks.append((part.keys[used], block if len(used) == block.shape[1] else block[:, used]))
        parts.append(part)
        if len(parts) > _MERGE_EVERY:
            parts = [_merge(parts)]
    vocabulary = _merge(parts)

    width = len(vocabulary.keys)
    counts = sparse.vstack(
        [
            renumbered((block.data, block.indices, block.indptr), find(vocabulary.keys, keys), width)
            for keys, block in blocks
        ]
    )
    rows = np.empty(len(documents), np.intp)
    rows[np.concatenate([piece.places[sampled[piece.places]] for piece in pieces])] = np.arange(len(order))
    return vocabulary, Sample(counts[rows[order]], documents.labels[order], documents.fingerprints[order])


def save_counts(path: Path, inputs: str, vocabulary: Vocabulary, sample: Sample) -> None:
    tally = vocabulary.tally
    arrays = {"keys": vocabulary.keys, "words": archive.from_strings(vocabulary.words.tolist())}
    arrays |= {"at_edges": vocabulary.at_edges, "all_keys": vocabulary.all_keys}
    arrays |= {"sizes": tally.sizes, "labels": sample.labels, "fingerprints": sample.fingerprints}
    for name, matrix in {"n": tally.occurrences, "d": tally.documents, "sample": sample.counts}.items():
        arrays |= {f"{name}_{part}": getattr(matrix, part) for part in ("data", "indices", "indptr")}
    header = {"inputs": inputs, "all_tags": vocabulary.all_tags, "english": vocabulary.english}
    archive.save(path, header, arrays)


def load_counts(stored: archive.Archive) -> tuple[Vocabulary, Sample]:
    header, keys, sizes = stored.header(), stored["keys"], stored["sizes"]

    def matrix(name: str, width: int) -> Matrix:
        data, indices, indptr = (stored[f"{name}_{part}"] for part in ("data", "indices", "indptr"))
        return sparse.csr_array((data, indices, indptr), shape=(len(indptr) - 1, width))

    tally = Tally(matrix("n", len(sizes)), matrix("d", len(sizes)), sizes)
    words = np.array(archive.to_strings(stored["words"]), object)
    vocabulary = Vocabulary(
        keys, words, tally, stored["at_edges"], stored["all_keys"], header["all_tags"], header["english"]
    )
    return vocabulary, Sample(matrix("sample", len(keys)), stored["labels"], stored["fingerprints"])
