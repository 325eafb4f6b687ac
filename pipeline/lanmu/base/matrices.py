"""Small operations on sparse matrices and on arrays of word keys."""

from typing import Any

import numpy as np
from scipy import sparse

from lanmu.base.text import running_total

Matrix = Any  # a scipy.sparse.csr_array, which has no type stubs


def find(keys: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The place of each wanted key among the sorted `keys`, or -1."""
    places = np.full(len(wanted), -1)
    if len(keys):
        order = np.argsort(wanted)  # In order, the searches stay in the processor's cache.
        places[order] = np.minimum(np.searchsorted(keys, wanted[order]), len(keys) - 1)
        places[keys[places] != wanted] = -1
    return places


def distinct(keys: np.ndarray) -> np.ndarray:
    """np.unique, which for large random keys is many times slower."""
    keys = np.sort(keys)
    return keys[np.r_[True, keys[1:] != keys[:-1]]] if len(keys) else keys


def move_columns(matrix: Matrix, columns: np.ndarray, width: int) -> Matrix:
    """Send column i to columns[i], or drop it for -1. Columns that meet are added up."""
    kept = columns >= 0
    parts = (
        np.ones(kept.sum(), matrix.dtype),
        columns[kept].astype(np.int32),
        running_total(kept).astype(np.int32),
    )
    return matrix @ sparse.csr_array(parts, shape=(len(columns), width))


def renumbered(parts: tuple[np.ndarray, ...], columns: np.ndarray, width: int) -> Matrix:
    """Like `move_columns` where no two columns meet, but its cost does not grow with `width`."""
    data, indices, indptr = parts
    indices = columns.astype(np.int32).take(indices)
    kept = indices >= 0
    indptr = (indptr - np.searchsorted(np.flatnonzero(~kept), indptr)).astype(np.int32)
    return sparse.csr_array((data[kept], indices[kept], indptr), shape=(len(indptr) - 1, width))


def adder(groups: np.ndarray, count: int) -> Matrix:
    """adder(groups, count) @ matrix adds up the rows of each of `count` groups."""
    places = groups.astype(np.int32), np.arange(len(groups), dtype=np.int32)
    return sparse.csr_array((np.ones(len(groups), np.int64), places), shape=(count, len(groups)))


def entry_rows(matrix: Matrix) -> np.ndarray:
    """The row of each stored entry."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def with_values(matrix: Matrix, values: np.ndarray) -> Matrix:
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)
