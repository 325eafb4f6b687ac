"""`jieba.posseg.cut`, rule for rule, for one document.

A token is written as one number, 256 · (the place where it ends) + its tag.
"""

import numpy as np
from numpy import int64, uint64

from lanmu.tagger.kernels.hmm import Scratch, best_states, ends_word
from lanmu.tagger.kernels.jit import helper
from lanmu.tagger.kernels.route import is_word
from lanmu.tagger.kernels.trie import ROOT
from lanmu.tagger.tables import ENG, FIRST_HAN, LAST_HAN, NUMBER, OTHER, PRETAGGED, Hmm, Lexicon


@helper
def _is_han(code: int) -> bool:
    return (code >= FIRST_HAN) & (code <= LAST_HAN)


@helper
def _is_letter(code: int) -> bool:
    return (code | 32 >= 97) & (code | 32 <= 122)


@helper
def _is_digit(code: int) -> bool:
    return (code >= 48) & (code <= 57)


@helper
def _in_block(code: int) -> bool:
    """jieba looks for words among Han, letters, digits and + # & . _"""
    symbol = (code == 43) | (code == 35) | (code == 38) | (code == 46) | (code == 95)
    return _is_han(code) | _is_letter(code) | _is_digit(code) | symbol


@helper
def _kind(code: int) -> int:
    """The tag of a run that starts with this character, which is not Han."""
    return NUMBER if _is_digit(code) or code == 46 else ENG if _is_letter(code) else OTHER


@helper
def keep_blocks(codes: np.ndarray, loose: np.ndarray, text: np.ndarray) -> None:
    """Copy `codes` to `text` with 0 outside blocks. A user word brings its hyphens and spaces in."""
    for place in range(len(codes)):
        text[place] = codes[place] * _in_block(codes[place])
    text[len(codes)] = text[len(codes) + 1] = 0
    for begin in range(len(loose)):
        for place in range(begin, begin + loose[begin, 0]):
            text[place] = codes[place]


@helper
def _cut_unknown(
    hmm: Hmm, codes: np.ndarray, begin: int, last: int, scratch: Scratch, tokens: np.ndarray, count: int
) -> int:
    """Cut a run of lone characters: Han by the HMM, the rest into numbers, Latin words and symbols."""
    back = scratch.back
    while begin < last:
        end = begin + 1
        if _is_han(codes[begin]):
            while end < last and _is_han(codes[end]):
                end += 1
            best_states(hmm, codes[begin:end], scratch)
            done = 0
            for place in range(end - begin):
                state = back[place, 0]
                if ends_word(state):
                    done = place + 1
                    tokens[count] = (begin + done) << 8 | hmm.tags[state & 63]
                    count += 1
            if begin + done < end:  # An unfinished word takes the tag of its first character.
                tokens[count] = end << 8 | hmm.tags[back[done, 0] & 63]
                count += 1
        else:
            kind = _kind(codes[begin])
            while (
                end < last
                and not _is_han(codes[end])
                and (_kind(codes[end]) == kind or (kind == ENG and _is_digit(codes[end])))
            ):
                end += 1
            tokens[count] = end << 8 | kind
            count += 1
        begin = end
    return count


@helper
def _is_run_a_word(lexicon: Lexicon, text: np.ndarray, nodes: np.ndarray, begin: int, end: int) -> bool:
    """`nodes` has the trie's node for the first two characters already, and most runs end there."""
    return nodes[begin] != ROOT and is_word(lexicon, int64(nodes[begin]), text[begin + 2 : end])


@helper
def follow(
    lexicon: Lexicon,
    hmm: Hmm,
    codes: np.ndarray,
    text: np.ndarray,
    nodes: np.ndarray,
    steps: np.ndarray,
    scratch: Scratch,
    tokens: np.ndarray,
) -> int:
    """Write the route's tokens and return their number, or -n where `scratch` needs room for n characters."""
    size = len(codes)
    steps[size] = (size + 1) << 8  # A last step, outside any block, to close the last run.
    place = run = count = 0
    while True:
        step = steps[uint64(place)]
        lone = (step >> 8 == place + 1) & (text[uint64(place)] != 0)
        if (run > 1) & ~lone and not _is_run_a_word(lexicon, text, nodes, place - run, place):
            if run > len(scratch.back):
                return -run
            count = _cut_unknown(hmm, codes, place - run, place, scratch, tokens, count - run)
        if place == size:
            return count
        if codes[uint64(place)] == 13 and place + 1 < size and codes[place + 1] == 10:
            step += 1 << 8  # CR LF is one token.
        tokens[uint64(count)] = step
        count, place, run = count + 1, step >> 8, (run + 1) * lone


@helper
def split_at_spaces(codes: np.ndarray, spaces: np.ndarray, tokens: np.ndarray) -> int:
    """Write the tokens of text that came tagged, and return their number."""
    count = 0
    for end in range(1, len(codes) + 1):
        if spaces[codes[end - 1]] or end == len(codes) or spaces[codes[end]]:
            tokens[count] = end << 8 | (OTHER if spaces[codes[end - 1]] else PRETAGGED)
            count += 1
    return count
