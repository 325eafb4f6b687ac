"""What a model reads in a document: dictionary words, or all words and their characters."""

import sys
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lanmu.base.matrices import Matrix, find, move_columns, renumbered, with_values
from lanmu.base.text import GRAM, ZONE, running_total, spans, word_keys
from lanmu.tagger.batch import Tagged
from lanmu.tagger.prepared import load_kernels

EDGE_WORDS = 24
_ZONES = np.array([1, 2, 0, 1, 2], np.uint8)


def _term_columns(tagged: Tagged, pos: tuple[str, ...], keys: np.ndarray) -> np.ndarray:
    """Each term's place among the words with these `keys`, or -1."""
    matching = np.flatnonzero(tagged.matching(pos))
    columns = np.full(len(tagged["keys"]), -1)
    columns[matching] = find(keys, tagged["keys"][matching])
    return columns


class Occurrences(NamedTuple):
    """Where the known features of some documents stand. A pair of characters may span two tokens."""

    columns: np.ndarray
    first_tokens: np.ndarray  # places in Tagged.tokens(rows)
    last_tokens: np.ndarray


@dataclass(frozen=True, eq=False)
class Words:
    """Counts of the dictionary's words, in the order of their keys."""

    words: list[str]
    keys: np.ndarray
    pos: tuple[str, ...]

    def counts(self, tagged: Tagged, rows: np.ndarray) -> Matrix:
        return move_columns(tagged.counts(rows), _term_columns(tagged, self.pos, self.keys), len(self.keys))

    def occurrences(self, tagged: Tagged, rows: np.ndarray) -> Occurrences:
        tokens, _ = tagged.tokens(rows)
        columns = _term_columns(tagged, self.pos, self.keys)[tokens]
        places = np.flatnonzero(columns >= 0)
        return Occurrences(columns[places], places, places)


class Stream(NamedTuple):
    """The features of some documents, in the order in which they are read."""

    numbers: np.ndarray
    starts: np.ndarray  # of each document
    keys: np.ndarray  # of each number
    tokens: np.ndarray  # the places in Tagged.tokens(rows) that gave them, with stop words among them


class GramReader:
    """Reads every word, character and pair of characters, except those of stop words.

    White space is passed over, so that line endings and layout change nothing. An article's title and
    credits say more than its middle, so its first and last words are read twice more, as zones 1 and 2.
    """

    def __init__(self, stop_words: list[str]) -> None:
        self.stop_words = stop_words
        self.stop_keys = np.sort(word_keys(stop_words))

    def forbidden(self) -> np.ndarray:
        """Keys that are never features: none at all, and a stop word's characters inside a longer word."""
        short = [word.rjust(2, "\0") for word in self.stop_words if len(word) <= 2]
        keys = [0, *(GRAM | ord(word[0]) << 21 | ord(word[1]) for word in short)]
        return np.array([key ^ zone * ZONE for key in keys for zone in range(3)], np.uint64)

    def stopped(self, tagged: Tagged) -> np.ndarray:
        return find(self.stop_keys, tagged["keys"]) >= 0

    def stream(self, tagged: Tagged, rows: np.ndarray) -> Stream:
        tokens, starts = tagged.tokens(rows)
        words = np.flatnonzero((tagged["keys"] != 0)[tokens])
        starts = np.searchsorted(words, starts)
        first, last = starts[:-1], starts[1:]
        edge = EDGE_WORDS * (last - first >= 3 * EDGE_WORDS)
        begins = np.array([first, last - edge, first, first, last - edge]).T.ravel()
        ends = np.array([first + edge, last, last, first + edge, last]).T.ravel()
        route, route_starts = spans(begins, ends)
        places, zones = words[route], np.repeat(np.tile(_ZONES, len(rows)), ends - begins)
        terms = *tagged.terms.folded(), tagged["keys"], self.stopped(tagged)
        found = load_kernels().number_grams(
            tokens[places], zones, route_starts[:: len(_ZONES)].copy(), *terms
        )
        return Stream._make((*found, places))

    def count(self, tagged: Tagged, rows: np.ndarray) -> tuple[tuple[np.ndarray, ...], np.ndarray]:
        """CSR arrays of documents × the features that occur in them, and those features' keys."""
        stream = self.stream(tagged, rows)
        return load_kernels().count(stream.numbers, stream.starts), stream.keys


@dataclass(frozen=True, eq=False)
class Grams:
    """Counts of the words and character n-grams with these sorted keys."""

    reader: GramReader
    keys: np.ndarray

    def counts(self, tagged: Tagged, rows: np.ndarray) -> Matrix:
        parts, keys = self.reader.count(tagged, rows)
        counts = renumbered(parts, find(self.keys, keys), len(self.keys))
        # Punctuation tells a style, but by itself it is no ground for an answer.
        known = self._is_letter.take(counts.indices)
        filled = np.diff(counts.indptr) > 0
        worded = np.logical_or.reduceat(known, counts.indptr[:-1][filled])
        if not worded.all():
            counts.data *= np.repeat(worded, np.diff(counts.indptr)[filled])
            counts.eliminate_zeros()
        return counts

    @cached_property
    def _is_letter(self) -> np.ndarray:
        """Which features are single characters that words are made of."""
        first, last = np.searchsorted(self.keys, np.array([GRAM, GRAM + sys.maxunicode + 1], np.uint64))
        flags = np.zeros(len(self.keys), bool)
        flags[first:last] = [chr(key - GRAM).isalnum() for key in self.keys[first:last].tolist()]
        return flags

    def occurrences(self, tagged: Tagged, rows: np.ndarray) -> Occurrences:
        tokens, _ = tagged.tokens(rows)
        numbers, _, keys, places = self.reader.stream(tagged, rows)
        read = places[~self.reader.stopped(tagged)[tokens[places]]]
        sizes = 1 + 2 * np.diff(tagged["letter_starts"])[tokens[read]]
        last = np.repeat(read, sizes)
        first = last.copy()
        first[running_total(sizes)[1:-1] + 1] = read[:-1]  # A token's first pair begins in the one before.
        columns = find(self.keys, keys)[numbers]
        return Occurrences(columns[columns >= 0], first[columns >= 0], last[columns >= 0])


def unit_vectors(counts: Matrix, idf: np.ndarray) -> Matrix:
    """√count · idf, with each document scaled to length 1."""
    values = np.sqrt(counts.data, dtype=np.float32) * idf[counts.indices]
    sizes = np.diff(counts.indptr)
    lengths = np.sqrt(np.add.reduceat(values * values, counts.indptr[:-1][sizes > 0]))
    values /= np.repeat(lengths, sizes[sizes > 0])
    return with_values(counts, values)
