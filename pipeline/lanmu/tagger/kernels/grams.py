"""The features of the `svm` model: words, characters and pairs of characters."""

import numpy as np
from numpy import uint64

from lanmu.base.strings import GRAM, ZONE
from lanmu.tagger.kernels.counting import number_of, with_room
from lanmu.tagger.kernels.jit import array, helper, kernel


@helper
def _number_document(
    tokens: np.ndarray,
    zones: np.ndarray,
    terms: tuple,
    table: np.ndarray,
    keys: np.ndarray,
    distinct: int,
    numbers: np.ndarray,
) -> tuple[int, int]:
    letters, letter_starts, word_keys, stopped = terms
    size, previous = 0, uint64(0)
    for index in range(len(tokens)):
        term = tokens[index]
        if stopped[term] or zones[index] != zones[index - 1]:
            previous = uint64(0)
        if stopped[term]:
            continue
        for item in range(1 + 2 * (letter_starts[term + 1] - letter_starts[term])):
            if item == 0:
                key = word_keys[term]
            elif item & 1:
                letter = uint64(letters[letter_starts[term] + (item >> 1)])
                key = uint64(GRAM) | previous << uint64(21) | letter if previous else uint64(0)
                previous = letter
            else:
                key = uint64(GRAM) | previous
            key ^= uint64(zones[index]) * uint64(ZONE)
            numbers[size] = number = number_of(table, key, distinct)
            if number == distinct:
                keys[number] = key
                distinct += 1
            size += 1
    return size, distinct


@kernel(*map(array, ("int64", "uint8", "int64", "uint32", "int64", "uint64", "boolean")))
def number_grams(
    tokens: np.ndarray,
    zones: np.ndarray,
    starts: np.ndarray,
    letters: np.ndarray,
    letter_starts: np.ndarray,
    word_keys: np.ndarray,
    stopped: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each document's features as numbers, where each document's start, and each number's key.

    A token that is not stopped gives its word and then, for each character, the pair that ends there
    (key 0 if there is none) and the character itself. Each zone has features of its own.
    """
    ends = np.zeros(len(starts), np.int64)
    for document in range(len(starts) - 1):
        capacity = ends[document]
        for term in tokens[starts[document] : starts[document + 1]]:
            capacity += 1 + 2 * (letter_starts[term + 1] - letter_starts[term])
        ends[document + 1] = capacity
    numbers, keys = np.empty(ends[-1], np.int32), np.empty(ends[-1], uint64)
    number_starts, table = np.zeros(len(starts), np.int64), np.zeros((2, 2), uint64)
    terms, distinct = (letters, letter_starts, word_keys, stopped), 0
    for document in range(len(starts) - 1):
        table = with_room(table, distinct + ends[document + 1] - ends[document])
        own, done = slice(starts[document], starts[document + 1]), number_starts[document]
        size, distinct = _number_document(
            tokens[own], zones[own], terms, table, keys, distinct, numbers[done:]
        )
        number_starts[document + 1] = done + size
    return numbers[: number_starts[-1]], number_starts, keys[:distinct]
