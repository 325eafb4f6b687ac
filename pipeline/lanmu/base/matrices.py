"""Small operations on sparse matrices, on arrays of word keys, and on dataclasses of arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from lanmu.base.strings import running_total

Matrix = Any  # a scipy.sparse.csr_array, which has no type stubs


@dataclass(frozen=True)
class SparseRows:
    """A matrix in compressed sparse row (CSR) form, before its width is known.

    Row i has the values data[indptr[i]:indptr[i + 1]], in the columns indices[indptr[i]:indptr[i + 1]].
    """

    data: np.ndarray
    indices: np.ndarray
    indptr: np.ndarray

    def to_matrix(self, width: int) -> Matrix:
        return sparse.csr_array((self.data, self.indices, self.indptr), shape=(len(self.indptr) - 1, width))


def find_keys(sorted_keys: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The position of each wanted key, or -1: find_keys([3, 7], [7, 5]) == [1, -1]."""
    positions = np.full(len(wanted), -1)
    if len(sorted_keys):
        order = np.argsort(wanted)  # In order, the searches stay in the processor's cache.
        positions[order] = np.minimum(np.searchsorted(sorted_keys, wanted[order]), len(sorted_keys) - 1)
        positions[sorted_keys[positions] != wanted] = -1
    return positions


def unique_keys(keys: np.ndarray) -> np.ndarray:
    """The same as np.unique, which is many times slower on large random keys."""
    keys = np.sort(keys)
    return keys[np.r_[True, keys[1:] != keys[:-1]]] if len(keys) else keys


def merge_columns(matrix: Matrix, new_columns: np.ndarray, width: int) -> Matrix:
    """Send column i to new_columns[i], or drop it for -1. Columns that meet are added up."""
    kept = new_columns >= 0
    mapping = SparseRows(
        data=np.ones(kept.sum(), matrix.dtype),
        indices=new_columns[kept].astype(np.int32),
        indptr=running_total(kept).astype(np.int32),
    )
    return matrix @ mapping.to_matrix(width)


def renumber_columns(matrix: SparseRows | Matrix, new_columns: np.ndarray, width: int) -> Matrix:
    """Like `merge_columns` when no two columns meet, but its cost does not grow with `width`."""
    indices = new_columns.astype(np.int32).take(matrix.indices)
    kept = indices >= 0
    dropped_before_row = np.searchsorted(np.flatnonzero(~kept), matrix.indptr)
    indptr = (matrix.indptr - dropped_before_row).astype(np.int32)
    return SparseRows(matrix.data[kept], indices[kept], indptr).to_matrix(width)


def membership_matrix(groups: np.ndarray, group_count: int, weights: np.ndarray | None = None) -> Matrix:
    """Groups × items. `membership_matrix(groups, n) @ rows` adds up the rows of each group."""
    values = np.ones(len(groups), np.int64) if weights is None else weights
    cells = groups.astype(np.int32), np.arange(len(groups), dtype=np.int32)
    return sparse.csr_array((values, cells), shape=(group_count, len(groups)))


def entry_rows(matrix: Matrix) -> np.ndarray:
    """The row of each stored entry."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def with_values(matrix: Matrix, values: np.ndarray) -> Matrix:
    """The same entries with other values."""
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def row_blocks(count: int, width: int) -> list[slice]:
    """Slices of about a million cells.

    With hundreds of categories, a copy of a whole table would be large.
    """
    size = max(1_000_000 // width, 1)
    return [slice(start, start + size) for start in range(0, max(count, 1), size)]


class Columns:
    """A base for a dataclass whose arrays have a row for each document. It is joined and indexed as one."""

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        joined = {}
        for name, first in _columns_of(parts[0]).items():
            join = first.join if isinstance(first, Columns) else np.concatenate
            joined[name] = join([vars(part)[name] for part in parts])
        return cls(**vars(parts[0]) | joined)

    def __getitem__(self, chosen: np.ndarray | slice) -> Self:
        return type(self)(**vars(self) | {name: own[chosen] for name, own in _columns_of(self).items()})


def _columns_of(table: Columns) -> dict[str, Any]:
    kinds = np.ndarray, sparse.csr_array, Columns
    return {name: value for name, value in vars(table).items() if isinstance(value, kinds)}
