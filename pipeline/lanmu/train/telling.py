"""What a model learned: the words that tell each category from the others."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lanmu.base.matrices import entry_rows, row_blocks
from lanmu.train.counted_words import CountedWords


@dataclass(frozen=True)
class TellingWord:
    """A model of format 1 has no counts, so they are None."""

    category: str
    word: str
    documents: int | None  # how many of the category's training documents hold it
    count: int | None  # how often it occurs in them
    total_count: int | None  # how often it occurs in all the training documents
    weight: float  # what it adds to the category's score
    advantage: float  # how much more that is than it adds to any other category's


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

    def rows(
        self, counted: CountedWords, categories: list[str], *, has_counts: bool
    ) -> Iterator[TellingWord]:
        counts = (
            counted.documents.data[self.entries],
            counted.occurrences.data[self.entries],
            counted.occurrences.sum(axis=1)[self.words],
        )
        all_counts = (
            np.column_stack(counts).round().astype(int).tolist()
            if has_counts
            else [[None] * 3] * len(self.words)
        )
        columns = (
            self.words.tolist(),
            self.labels.tolist(),
            all_counts,
            self.weights.tolist(),
            self.advantages.tolist(),
        )
        for word, label, (documents, count, total), weight, advantage in zip(*columns, strict=True):
            yield TellingWord(
                categories[label],
                counted.words[word],
                documents,
                count,
                total,
                float(f"{weight:.6g}"),
                float(f"{advantage:.6g}"),
            )
