"""The likeliest way to read a document as dictionary words.

Whether a word starts at a place is unpredictable, and a mispredicted branch costs more than the
look-up. So words of one and two characters, nearly all of them, are handled without branches.
What then remains is waiting for memory, so rows of the trie are fetched before they are needed.
"""

import numpy as np
from numpy import int64, uint64

from lanmu.tagger.kernels.jit import helper, prefetch
from lanmu.tagger.kernels.trie import CHILDREN, DIRECT, ROOT, WORD, child, home_row, may_have_child
from lanmu.tagger.tables import Lexicon

_LOOK_AHEAD = 12


@helper
def find_pairs(lexicon: Lexicon, text: np.ndarray, size: int, nodes: np.ndarray, places: np.ndarray) -> None:
    """nodes[i] = the trie's node for text[i:i + 2]."""
    found = uint64(0)
    for place in range(size):
        nodes[place], places[found] = ROOT, place
        first, second = int64(text[place]), int64(text[place + 1])  # Below DIRECT, a character is its node.
        found += uint64(may_have_child(lexicon.edges, first, second) | (first >= DIRECT))
    trie, count = lexicon.trie, int(int64(found))
    for index in range(count):
        ahead = places[min(index + _LOOK_AHEAD, count - 1)]
        prefetch(trie, home_row(trie, int64(text[ahead]), int64(text[ahead + 1])))
        place = places[index]
        first, third = child(trie, int64(ROOT), int64(text[place])), int64(text[place + 2])
        nodes[place] = node = child(trie, first, int64(text[place + 1])) if first != ROOT else int64(ROOT)
        prefetch(trie, home_row(trie, node, third) * _may_go_on(lexicon, node, third))


@helper
def _may_go_on(lexicon: Lexicon, node: int64, character: int64) -> bool:
    listed = lexicon.trie[uint64(node), CHILDREN] >> (character & 31) & 1 == 1
    return (node != ROOT) & listed & may_have_child(lexicon.edges, node, character)


@helper
def best_route(
    lexicon: Lexicon,
    text: np.ndarray,
    size: int,
    nodes: np.ndarray,
    loose: np.ndarray,
    totals: np.ndarray,
    steps: np.ndarray,
) -> None:
    """steps[i] = 256 · end + tag of the first word on the best path from i. Ties go to the longer word.

    `text` has 0 between blocks and after its end. Totals restart there, so they round as jieba's do.
    """
    trie, _, weights = lexicon
    totals[size] = totals[size + 1] = following = 0.0
    for begin in range(size - 1, -1, -1):
        at = uint64(begin)
        one = trie[text[at] if text[at] < DIRECT else np.uint32(ROOT), WORD]
        node = int64(nodes[at])
        two = trie[uint64(node), WORD]
        best, total = weights[one >> 8] + following, weights[two >> 8] + totals[at + uint64(2)]
        longer = (total >= best) & (total > -np.inf)
        step = (begin + 1 + longer) << 8 | (two if longer else one) & 255
        best = max(best, total)

        end = begin + 2
        while _may_go_on(lexicon, node, int64(text[uint64(end)])):
            node = child(trie, node, int64(text[uint64(end)]))
            end += 1
            word = trie[uint64(node), WORD]
            total = weights[word >> 8] + totals[uint64(min(end, size))]
            if total >= best and total > -np.inf:
                best, step = total, end << 8 | word & 255
        # Only where no word starts is a lone character taken as seen once.
        best = best if best > -np.inf else weights[-1] + following
        if len(loose) and loose[at, 0]:
            end, word = begin + loose[at, 0], loose[at, 1]
            if weights[word >> 8] + totals[end] >= best and not is_word(
                lexicon, int64(ROOT), text[begin:end]
            ):
                best, step = weights[word >> 8] + totals[end], end << 8 | word & 255
        totals[at] = following = best if text[at] else 0.0
        steps[at] = step


@helper
def is_word(lexicon: Lexicon, node: int64, codes: np.ndarray) -> bool:
    """Whether `codes` lead from this node of the trie to a word."""
    for code in codes:
        node = child(lexicon.trie, node, int64(code))
        if node == ROOT:
            return False
    return lexicon.weights[lexicon.trie[node, WORD] >> 8] > -np.inf
