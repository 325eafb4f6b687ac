"""MinHash sketches, by which `segment/reprints.py` finds near copies.

Model files hold sketches, so the same text must get the same sketch in every release.
"""

import numpy as np
from numpy import uint64

from lanmu.tagger.batch import SKETCH_SIZE
from lanmu.tagger.kernels.counting import MIX
from lanmu.tagger.kernels.jit import array, helper, kernel

EMPTY = uint64(2**64 - 1)
RUN_LENGTH, UNIT_BITS = 5, uint64(13)  # After five shifts by this many bits, a unit has left the run.
FIRST_CHINESE = 0x2E80


@helper
def _mixed(value: uint64) -> uint64:
    value = (value ^ value >> uint64(32)) * MIX
    return (value ^ value >> uint64(32)) * MIX


@helper
def _bin_value(mixed: uint64) -> uint64:
    return max(mixed >> uint64(16) & uint64(0xFFFE), uint64(2))


@kernel(array("int32"), array("int64"), array("uint64"), array("uint32"), array("int64"))
def sketch(
    tokens: np.ndarray, starts: np.ndarray, keys: np.ndarray, letters: np.ndarray, letter_starts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """One-permutation MinHash of each document's runs of five units. Terms with the key 0 are passed over.

    A unit is a Chinese character, or a whole Latin word or number. Each run's hash falls into one bin, which
    keeps the least. Two documents then agree in about the same share of their filled bins as of their runs.
    A bin gets an even number, or 0 if it stays empty. The second result says where each bin's run stands in
    its document, from 0 to 255.

    The first bin is the text's frame instead: a hash of its first run, its last run and its numbers.
    """
    shape = (len(starts) - 1, SKETCH_SIZE)
    sketches, places = np.zeros(shape, np.uint16), np.zeros(shape, np.uint8)
    least = np.empty(SKETCH_SIZE, uint64)
    for row in range(len(sketches)):
        least[:] = EMPTY
        run, frame, units, own_tokens = uint64(0), uint64(0), 0, tokens[starts[row] : starts[row + 1]]
        for position in range(len(own_tokens)):
            term = uint64(own_tokens[position])
            if not keys[term]:
                continue
            first, end = letter_starts[term], letter_starts[term + uint64(1)]
            is_chinese = letters[uint64(first)] >= FIRST_CHINESE
            frame += keys[term] * uint64(letters[uint64(first)] <= ord("9"))
            for letter in range(first, end if is_chinese else first + 1):
                run = (run << UNIT_BITS) + (uint64(letters[uint64(letter)]) if is_chinese else keys[term])
                mixed, units = _mixed(run), units + 1
                own_bin = (mixed >> uint64(32)) % uint64(SKETCH_SIZE)
                if mixed < least[own_bin] and units >= RUN_LENGTH:
                    least[own_bin], sketches[row, own_bin] = mixed, _bin_value(mixed)
                    places[row, own_bin] = 256 * position // len(own_tokens)
                    frame += mixed * uint64(units == RUN_LENGTH)
        sketches[row, 0] = _bin_value(_mixed(frame + run))
    return sketches, places
