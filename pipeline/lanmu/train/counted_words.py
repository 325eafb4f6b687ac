"""The training counts that a model keeps of its words, so that `inspect` needs only its file."""

from dataclasses import dataclass

import numpy as np

from lanmu.base import archive
from lanmu.base.matrices import Matrix, SparseRows, entry_rows, row_blocks, with_values
from lanmu.dictionary.counts import ClassCounts


@dataclass(frozen=True)
class CountedWords:
    words: list[str]
    columns: np.ndarray  # of each word among the model's features
    occurrences: Matrix  # words × categories
    documents: Matrix  # the same, with its entries in the same order

    @classmethod
    def of(cls, words: list[str], columns: np.ndarray, counts: ClassCounts) -> "CountedWords":
        return cls(words, columns, counts.occurrences.sorted_indices(), counts.documents.sorted_indices())

    def arrays(self, *, with_words: bool) -> dict[str, np.ndarray]:
        """A model of the dictionary has its words in its file already, and counts all of them."""
        arrays = {
            "counts": np.array([self.occurrences.data, self.documents.data], np.float32),
            "count_categories": self.occurrences.indices.astype(np.int16),
            "count_starts": self.occurrences.indptr.astype(np.int32),
        }
        words = (
            {"counted_words": archive.from_strings(self.words), "counted_columns": self.columns}
            if with_words
            else {}
        )
        return arrays | words

    @classmethod
    def load(cls, stored: archive.Archive, words: list[str] | None, category_count: int) -> "CountedWords":
        occurrences, documents = stored["counts"]
        counts = SparseRows(
            occurrences, stored["count_categories"].astype(np.int32), stored["count_starts"]
        ).to_matrix(category_count)
        counts.check_format(full_check=True)
        columns = stored["counted_columns"] if words is None else np.arange(len(words))
        words = archive.to_strings(stored["counted_words"]) if words is None else words
        if not len(words) == len(columns) == counts.shape[0]:
            raise ValueError("the counts do not fit the words")
        return cls(words, columns, counts, with_values(counts, documents))


@dataclass(frozen=True)
class Ranking:
    """A row for each word and category that occur together, by category and then by documents × advantage."""

    entries: np.ndarray  # positions in the data of `CountedWords`' matrices
    words: np.ndarray
    labels: np.ndarray
    weights: np.ndarray
    advantages: np.ndarray

    @classmethod
    def of(cls, counted: CountedWords, weights: np.ndarray, top: int | None) -> "Ranking":
        """With `top`, it has only that many words for each category, and only words that favour it."""
        second, first = top_two = np.empty((2, len(counted.columns)), weights.dtype)
        for block in row_blocks(len(counted.columns), weights.shape[1]):
            top_two[:, block] = np.partition(weights[counted.columns[block]], -2, axis=1)[:, -2:].T
        words, labels = entry_rows(counted.documents), counted.documents.indices
        weights = weights[counted.columns[words], labels]
        advantages = weights - np.where(weights == first[words], second[words], first[words])
        entries = np.flatnonzero(advantages > 0) if top else np.arange(len(words))
        entries = entries[np.lexsort((-(counted.documents.data * advantages)[entries], labels[entries]))]
        if top:
            entries = entries[
                np.arange(len(entries)) - np.searchsorted(labels[entries], labels[entries]) < top
            ]
        return cls(entries, words[entries], labels[entries], weights[entries], advantages[entries])
