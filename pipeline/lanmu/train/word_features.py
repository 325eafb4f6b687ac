"""What the dictionary's models read in a document: how often it has each dictionary word."""

from dataclasses import dataclass

import numpy as np

from lanmu.base.matrices import Matrix, find_keys, merge_columns
from lanmu.dictionary.filters import kept_terms
from lanmu.tagger.batch import TaggedBatch
from lanmu.tools.explain import Occurrences


@dataclass(frozen=True, eq=False)
class WordFeatures:
    words: list[str]
    keys: np.ndarray  # of the words, ascending
    pos: tuple[str, ...]

    def extract(self, batch: TaggedBatch, rows: np.ndarray) -> Matrix:
        """Documents × words."""
        return merge_columns(batch.term_counts(rows), self._word_of_term(batch), len(self.keys))

    def occurrences(self, batch: TaggedBatch, rows: np.ndarray) -> Occurrences:
        tokens, _ = batch.tokens_of(rows)
        columns = self._word_of_term(batch)[tokens]
        positions = np.flatnonzero(columns >= 0)
        return Occurrences(columns[positions], positions, positions)

    def _word_of_term(self, batch: TaggedBatch) -> np.ndarray:
        """Each term's index among the words, or -1. A word counts only where its tag passes the filter."""
        if self not in batch.derived:
            terms = np.flatnonzero(kept_terms(batch, self.pos))
            columns = np.full(len(batch.keys), -1)
            columns[terms] = find_keys(self.keys, batch.keys[terms])
            batch.derived[self] = columns
        return batch.derived[self]
