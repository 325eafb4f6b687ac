"""MinHash sketches, by which `segment/reprints.py` finds near copies."""

import numpy as np
from numpy import uint64

from lanmu.tagger.batch import SKETCH_SIZE
from lanmu.tagger.kernels.counting import MIX
from lanmu.tagger.kernels.jit import array, kernel

EMPTY = uint64(2**64 - 1)


@kernel(array("int32"), array("int64"), array("uint64"), array("int64"))
def sketch(tokens: np.ndarray, starts: np.ndarray, keys: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """One-permutation MinHash of these documents' runs of three words.

    Each run's hash falls into one bin, which keeps the least. Two documents then agree in about the same
    share of bins as of runs.
    """
    sketches, least = np.empty((len(rows), SKETCH_SIZE), np.uint16), np.empty(SKETCH_SIZE, uint64)
    for index, row in enumerate(rows):
        least[:] = EMPTY
        first = second = uint64(0)
        for term in tokens[starts[row] : starts[row + 1]]:
            third = keys[uint64(term)]
            if third:  # White space is passed over.
                mixed = (first * uint64(31) + second) * uint64(31) + third
                mixed = (mixed ^ mixed >> uint64(32)) * MIX
                mixed ^= mixed >> uint64(32)
                place = mixed % uint64(SKETCH_SIZE)
                least[place] = min(least[place], mixed)
                first, second = second, third
        for own in range(SKETCH_SIZE):
            # An empty bin borrows from the next that is filled, or else short texts would all look alike.
            step = 0
            while step < SKETCH_SIZE and least[(own + step) % SKETCH_SIZE] == EMPTY:
                step += 1
            sketches[index, own] = least[(own + step) % SKETCH_SIZE] >> uint64(8)
    return sketches
