"""The dictionary as a hashed trie: one row of (parent, character, children, word) per node.

A word is 256 · its place in `Lexicon.weights` + its tag, and 0 is no word.

Rows below DIRECT are the root's children, by code point. `children` is a 32-bit mask of the next
characters, which rejects most misses without a second look-up. A common node has too many
children for that, so every (node, character) also sets a bit in `edges`, which fits the processor's cache.
"""

import numpy as np
from numpy import int64, uint64

from lanmu.tagger.kernels.jit import array, helper, kernel

PARENT, CHARACTER, CHILDREN, WORD = range(4)
DIRECT = 1 << 16
ROOT = 0  # The row of NUL, which no word holds.
_EDGE_BITS = 22


@helper
def _hash(node: int64, character: int64) -> uint64:
    return uint64(node << 21 | character) * uint64(0x9E3779B97F4A7C15)


@helper
def _edge_bit(node: int64, character: int64) -> tuple[uint64, uint64]:
    place = _hash(node, character) >> uint64(64 - _EDGE_BITS)
    return place >> uint64(6), uint64(1) << (place & uint64(63))


@helper
def may_have_child(edges: np.ndarray, node: int64, character: int64) -> bool:
    word, bit = _edge_bit(node, character)
    return edges[word] & bit != 0


@helper
def home_row(trie: np.ndarray, node: int64, character: int64) -> int64:
    """Where the search for a child that is not DIRECT begins."""
    return DIRECT + (int64(_hash(node, character) >> uint64(32)) & (len(trie) - DIRECT - 1))


@helper
def _slot(trie: np.ndarray, node: int64, character: int64) -> int64:
    """The row that holds this child, or the empty row where it belongs."""
    if node == ROOT and character < DIRECT:
        return character
    row = home_row(trie, node, character)
    while True:
        found = trie[uint64(row), CHARACTER]
        if found == 0 or (found == character and trie[uint64(row), PARENT] == node):
            return row
        row = row + 1 if row + 1 < len(trie) else int64(DIRECT)


@helper
def child(trie: np.ndarray, node: int64, character: int64) -> int64:
    """The node below `node`, or ROOT where there is none."""
    if not trie[uint64(node), CHILDREN] >> (character & 31) & 1:
        return int64(ROOT)
    row = _slot(trie, node, character)
    return row if trie[uint64(row), CHARACTER] else int64(ROOT)


@kernel(array("uint32"), array("int64"), array("int64"))
def build_trie(codes: np.ndarray, starts: np.ndarray, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The trie and its `edges`. A word that is listed again takes its later entry in `words`."""
    size = 16
    while size <= len(codes):
        size *= 2
    trie = np.zeros((DIRECT + size, 4), np.uint32)
    edges = np.zeros(1 << _EDGE_BITS - 6, uint64)
    for word in range(len(starts) - 1):
        node = int64(ROOT)
        for place in range(starts[word], starts[word + 1]):
            character = int64(codes[place])
            trie[node, CHILDREN] |= 1 << (character & 31)
            index, bit = _edge_bit(node, character)
            edges[index] |= bit
            row = _slot(trie, node, character)
            trie[row, PARENT], trie[row, CHARACTER] = node, character
            node = row
        trie[node, WORD] = words[word]
    return trie, edges


@helper
def _joined(left: int, right: int) -> bool:
    """Whether two lower-case characters belong to one Latin word or one number."""
    return (97 <= left <= 122 and 97 <= right <= 122) or (48 <= left <= 57 and 48 <= right <= 57)


@kernel(array("uint32"), array("int64"), array("uint32", 2))
def find_loose(folded: np.ndarray, starts: np.ndarray, trie: np.ndarray) -> np.ndarray:
    """(length, word) of the longest user word at each place, whatever its case and punctuation.

    "it" is not found in "with".
    """
    found = np.zeros((len(folded), 2), np.int32)
    for document in range(len(starts) - 1):
        first, last = starts[document], starts[document + 1]
        for begin in range(first, last):
            if begin > first and _joined(folded[begin - 1], folded[begin]):
                continue
            node = int64(ROOT)
            for end in range(begin + 1, last + 1):
                node = child(trie, node, int64(folded[end - 1]))
                if node == ROOT:
                    break
                if trie[node, WORD] and not (end < last and _joined(folded[end - 1], folded[end])):
                    found[begin, 0], found[begin, 1] = end - begin, trie[node, WORD]
    return found
