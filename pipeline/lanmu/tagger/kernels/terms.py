"""Tag a batch of documents, and number its distinct (spelling, tag) terms."""

import numpy as np
from numba import types
from numpy import int64, uint64

from lanmu.tagger.kernels.counting import MIX, home_slot, number_of, with_room
from lanmu.tagger.kernels.cut import follow, keep_blocks, split_at_spaces
from lanmu.tagger.kernels.hmm import Scratch
from lanmu.tagger.kernels.jit import array, helper, kernel, prefetch
from lanmu.tagger.kernels.route import best_route, find_pairs
from lanmu.tagger.tables import STATES, Hmm, Lexicon

_BYTES, _FLOATS = types.uint8[::1], types.float64[::1]
_HMM = types.NamedTuple([types.int64[::1], _BYTES, _FLOATS, _FLOATS, types.float64[:, ::1], _BYTES], Hmm)
_LEXICON = types.NamedTuple([types.uint32[:, ::1], types.uint64[::1], _FLOATS], Lexicon)


@helper
def _term_key(codes: np.ndarray, begin: int, end: int, tag: int) -> uint64:
    # Nine tokens in ten have one or two characters, and need no loop.
    last = (uint64(codes[uint64(end - 1)]) + uint64(1)) * uint64(end - begin > 1)
    key = last << uint64(29) | uint64(codes[uint64(begin)]) << uint64(8) | uint64(tag)
    for place in range(begin + 1, end - 1):
        key *= MIX
        key = (key ^ key >> uint64(29)) * MIX + uint64(codes[uint64(place)])
    return key


@helper
def _number_tokens(
    codes: np.ndarray, cuts: np.ndarray, table: np.ndarray, distinct: int, tokens: np.ndarray, terms: tuple
) -> int:
    """Write each cut's term number to `tokens`, add new terms to `terms`, and return how many there are."""
    letters, letter_starts, tags, keys = terms
    begin = 0
    for index in range(len(cuts)):
        keys[index] = _term_key(codes, begin, cuts[index] >> 8, cuts[index] & 255)
        prefetch(table, int64(home_slot(table, keys[index])))
        begin = cuts[index] >> 8
    begin = 0
    for index in range(len(cuts)):
        end, tag = cuts[index] >> 8, cuts[index] & 255
        tokens[index] = number = number_of(table, keys[index], distinct)
        if number == distinct:
            for place in range(end - begin):
                letters[letter_starts[number] + place] = codes[begin + place]
            letter_starts[number + 1], tags[number] = letter_starts[number] + end - begin, tag
            distinct += 1
        begin = end
    return distinct


@kernel(
    *(array("uint32"), array("int64"), array("boolean"), array("boolean")),
    *(_LEXICON, array("int32", 2), _HMM, types.uint64[:, ::1]),
)
def cut(
    codes: np.ndarray,
    starts: np.ndarray,
    is_pretagged: np.ndarray,
    spaces: np.ndarray,
    lexicon: Lexicon,
    loose: np.ndarray,
    hmm: Hmm,
    memo: np.ndarray,
) -> tuple[np.ndarray, ...]:
    """tokens, token_starts, letters, letter_starts and term_tags, as `TaggedBatch` describes them."""
    capacity, room = len(codes), 2
    for document in range(len(is_pretagged)):
        room = max(room, starts[document + 1] - starts[document] + 2)
    tokens, token_starts = np.empty(capacity, np.int32), np.empty(len(starts), np.int64)
    letters, letter_starts = np.empty(capacity, np.uint32), np.empty(capacity + 1, np.int64)
    tags, table = np.empty(capacity, np.uint8), np.zeros((2, 2), uint64)
    text, nodes, places = np.empty(room, np.uint32), np.empty(room, np.uint32), np.empty(room, np.uint32)
    totals, steps, cuts = np.empty(room, np.float64), np.empty(room, np.int64), np.empty(room, np.int64)
    scores, lists = np.empty((3, STATES), np.float64), np.empty((3, STATES), np.uint8)
    keys, back = np.empty(room, uint64), np.empty((64, STATES), np.uint8)
    token_starts[0] = letter_starts[0] = distinct = 0

    for document in range(len(is_pretagged)):
        first, last = starts[document], starts[document + 1]
        own = codes[first:last]
        if is_pretagged[document]:
            found = split_at_spaces(own, spaces, cuts)
        else:
            keep_blocks(own, loose[first:last], text)
            find_pairs(lexicon, text, len(own), nodes, places)
            best_route(lexicon, text, len(own), nodes, loose[first:last], totals, steps)
            while True:
                scratch = Scratch(scores, lists, back, memo)
                found = follow(lexicon, hmm, own, text, nodes, steps, scratch, cuts)
                if found >= 0:
                    break
                back = np.empty((-2 * found, STATES), np.uint8)
        table = with_room(table, distinct + found)
        done, terms = token_starts[document], (letters, letter_starts, tags, keys)
        distinct = _number_tokens(own, cuts[:found], table, distinct, tokens[done:], terms)
        token_starts[document + 1] = done + found
    letters, letter_starts = letters[: letter_starts[distinct]], letter_starts[: distinct + 1]
    return tokens[: token_starts[-1]], token_starts, letters, letter_starts, tags[:distinct]
