"""The test documents, counted over the whole vocabulary.

An edit to the stop list cannot change these counts.
"""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from lanmu.base import archive
from lanmu.base.matrices import Matrix, SparseRows, find_keys, renumber_columns
from lanmu.base.workers import Workers
from lanmu.segment.store import DocumentSet, ShardSlice, document_order
from lanmu.train.dictionary_learner import WordFeatures


@dataclass(frozen=True)
class CountedTest:
    keys: np.ndarray  # of the vocabulary's words
    counts: Matrix  # a row for each test document, and then one for each one's middle

    @classmethod
    def of(
        cls, documents: DocumentSet, keys: np.ndarray, pos: tuple[str, ...], workers: Workers
    ) -> "CountedTest":
        slices = list(documents.slices())
        wholes, middles = zip(*workers.map(_count_slice, slices, WordFeatures([], keys, pos)), strict=True)
        order = document_order(slices)
        return cls(keys, sparse.vstack([*wholes, *middles])[np.concatenate([order, order + len(order)])])

    def over(self, features: WordFeatures) -> Matrix:
        """The same rows, with a column for each word of this dictionary."""
        return renumber_columns(self.counts, find_keys(features.keys, self.keys), len(features.keys))

    def save(self, path: Path, inputs: str) -> None:
        archive.save(
            path,
            inputs,
            {"data": self.counts.data, "indices": self.counts.indices, "indptr": self.counts.indptr},
        )

    @classmethod
    def load(cls, path: Path, inputs: str, keys: np.ndarray) -> "CountedTest | None":
        """The stored counts, if they are whole and were made from these inputs."""
        with suppress(FileNotFoundError, archive.DamagedArchive):
            if (stored := archive.Archive(path)).header(str) == inputs:
                return cls(
                    keys, SparseRows(stored["data"], stored["indices"], stored["indptr"]).to_matrix(len(keys))
                )
        return None


def _count_slice(part: ShardSlice, features: WordFeatures) -> tuple[Matrix, Matrix]:
    batch = part.open()
    return features.extract(batch, part.rows), features.extract(batch.middles(part.rows), part.rows)
