"""From tokens to small numbers and counts, without a Python string for each."""

import numba
import numpy as np
from numpy import int64, uint64

from lanmu.tagger.kernels.jit import array, helper, kernel

MIX = uint64(0x9E3779B97F4A7C15)


@helper
def home_slot(table: np.ndarray, key: uint64) -> uint64:
    return (key * MIX) >> uint64(32) & uint64(len(table) - 1)


@helper
def _slot(table: np.ndarray, key: uint64) -> uint64:
    slot, last = home_slot(table, key), uint64(len(table) - 1)
    while table[slot, 1] and table[slot, 0] != key:
        slot = (slot + uint64(1)) & last
    return slot


@helper
def number_of(table: np.ndarray, key: uint64, distinct: int) -> int64:
    """The number of `key` in a hash table of (key, number + 1) rows. A new key gets `distinct`."""
    slot = _slot(table, key)
    if not table[slot, 1]:
        table[slot, 0], table[slot, 1] = key, distinct + 1
    return int64(table[slot, 1]) - 1


@numba.njit
def with_room(table: np.ndarray, keys: int) -> np.ndarray:
    """The table, or a larger copy, that stays half empty with this many keys."""
    size = len(table)
    while size < 2 * keys:
        size *= 2
    if size == len(table):
        return table
    larger = np.zeros((size, 2), uint64)
    for row in range(len(table)):
        if table[row, 1]:
            number_of(larger, table[row, 0], int64(table[row, 1]) - 1)
    return larger


@kernel(array("int32"), array("int64"))
def count(numbers: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """How often each number occurs in each document, as the data, indices and indptr of a CSR matrix."""
    largest = 0
    for number in numbers:
        largest = max(largest, number)
    times = np.zeros(largest + 1, np.int32)
    data, indices = np.empty(len(numbers), np.int32), np.empty(len(numbers) + 1, np.int32)
    indptr = np.zeros(len(starts), np.int32)
    size = 0
    for document in range(len(starts) - 1):
        for number in numbers[starts[document] : starts[document + 1]]:
            indices[uint64(size)] = number
            size += times[uint64(number)] == 0
            times[uint64(number)] += 1
        for place in range(indptr[document], size):
            number = uint64(indices[place])
            data[place], times[number] = times[number], 0
        indptr[document + 1] = size
    return data[:size], indices[:size], indptr


@kernel(array("int32"), array("int64"), array("uint64"), array("int64"), array("uint64"))
def fingerprint(
    tokens: np.ndarray, starts: np.ndarray, keys: np.ndarray, lengths: np.ndarray, powers: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each document's key and length, put together from those of its terms (see `strings.key_powers`)."""
    fingerprints, sizes = np.empty(len(starts) - 1, uint64), np.empty(len(starts) - 1, int64)
    for document in range(len(fingerprints)):
        total, power, size = uint64(0), uint64(1), 0
        for term in tokens[starts[document] : starts[document + 1]]:
            total += power * keys[uint64(term)]
            power *= powers[uint64(lengths[uint64(term)])]
            size += lengths[uint64(term)]
        fingerprints[document], sizes[document] = total, size
    return fingerprints, sizes
