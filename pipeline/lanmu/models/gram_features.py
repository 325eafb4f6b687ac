"""What `svm` reads in a document: every word, every character and every pair of characters."""

import sys
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lanmu.base.matrices import Matrix, SparseRows, find_keys, renumber_columns
from lanmu.base.strings import GRAM, ZONE, running_total, spans, word_keys
from lanmu.tagger.batch import TaggedBatch
from lanmu.tagger.prepared import load_kernels
from lanmu.train.model import Occurrences

EDGE_WORDS, ARTICLE_WORDS = 12, 72
BODY, OPENING, ENDING = ZONES = range(3)


@dataclass(frozen=True)
class Route:
    """The tokens of some documents in the order in which they are read."""

    positions: np.ndarray  # in `TaggedBatch.tokens_of(rows)`
    zones: np.ndarray
    starts: np.ndarray  # of each document


@dataclass(frozen=True)
class GramStream:
    """The features along a route. They are numbered as they first appear."""

    numbers: np.ndarray
    starts: np.ndarray  # of each document
    keys: np.ndarray  # of each number


@dataclass(frozen=True)
class GramCounts:
    counts: SparseRows  # documents × the features that occur in them
    keys: np.ndarray  # of those features


class GramReader:
    """Reads every word, character and pair of characters, except those of stop words.

    White space is passed over, so that line endings and layout change nothing. An article's title and
    credits say more than its middle, so its first and last words are read twice more, in zones of their own.
    """

    def __init__(self, stop_words: list[str], edge_words: int = EDGE_WORDS) -> None:
        self.stop_words, self.edge_words = stop_words, edge_words
        self.stop_keys = np.sort(word_keys(stop_words))

    def forbidden_keys(self) -> np.ndarray:
        """Keys that are never features: the key 0, and a stop word's characters inside a longer word."""
        short = [word.rjust(2, "\0") for word in self.stop_words if len(word) <= 2]
        keys = [0, *(GRAM | ord(word[0]) << 21 | ord(word[1]) for word in short)]
        return np.array([key ^ zone * ZONE for key in keys for zone in ZONES], np.uint64)

    def is_stopped(self, batch: TaggedBatch) -> np.ndarray:
        """For each term."""
        return find_keys(self.stop_keys, batch.keys) >= 0

    def route(self, batch: TaggedBatch, tokens: np.ndarray, starts: np.ndarray) -> Route:
        words = np.flatnonzero((batch.keys != 0)[tokens])
        word_starts = np.searchsorted(words, starts)
        first, last = word_starts[:-1], word_starts[1:]
        edge = self.edge_words * (last - first >= ARTICLE_WORDS)  # A short text has no edges.
        # These have a row for each document and a column for each stretch that is read, and go row by row.
        zones = [OPENING, ENDING, BODY, OPENING, ENDING]
        stretch_begins = np.column_stack([first, last - edge, first, first, last - edge]).ravel()
        stretch_ends = np.column_stack([first + edge, last, last, first + edge, last]).ravel()
        stretch_zones = np.tile(np.array(zones, np.uint8), len(first))
        word_numbers, stretch_starts = spans(stretch_begins, stretch_ends)
        return Route(
            positions=words[word_numbers],
            zones=np.repeat(stretch_zones, stretch_ends - stretch_begins),
            starts=stretch_starts[:: len(zones)].copy(),
        )

    def stream(self, batch: TaggedBatch, tokens: np.ndarray, route: Route) -> GramStream:
        terms = batch.terms.folded()
        numbers, starts, keys = load_kernels().number_grams(
            tokens[route.positions],
            route.zones,
            route.starts,
            terms.codes,
            terms.starts,
            batch.keys,
            self.is_stopped(batch),
        )
        return GramStream(numbers, starts, keys)

    def count(self, batch: TaggedBatch, rows: np.ndarray) -> GramCounts:
        tokens, starts = batch.tokens_of(rows)
        stream = self.stream(batch, tokens, self.route(batch, tokens, starts))
        return GramCounts(SparseRows(*load_kernels().count(stream.numbers, stream.starts)), stream.keys)


@dataclass(frozen=True, eq=False)
class GramFeatures:
    """Counts of the words and character n-grams with these sorted keys."""

    reader: GramReader
    keys: np.ndarray

    def extract(self, batch: TaggedBatch, rows: np.ndarray) -> Matrix:
        grams = self.reader.count(batch, rows)
        counts = renumber_columns(grams.counts, find_keys(self.keys, grams.keys), len(self.keys))
        # Punctuation tells a style, but by itself it is no ground for an answer.
        sizes = np.diff(counts.indptr)
        has_letter = np.logical_or.reduceat(
            self._is_letter.take(counts.indices), counts.indptr[:-1][sizes > 0]
        )
        if not has_letter.all():
            counts.data *= np.repeat(has_letter, sizes[sizes > 0])
            counts.eliminate_zeros()
        return counts

    @cached_property
    def _is_letter(self) -> np.ndarray:
        """Which features are single characters that words are made of."""
        first, last = np.searchsorted(self.keys, np.array([GRAM, GRAM + sys.maxunicode + 1], np.uint64))
        flags = np.zeros(len(self.keys), bool)
        flags[first:last] = [chr(key - GRAM).isalnum() for key in self.keys[first:last].tolist()]
        return flags

    def occurrences(self, batch: TaggedBatch, rows: np.ndarray) -> Occurrences:
        tokens, starts = batch.tokens_of(rows)
        route = self.reader.route(batch, tokens, starts)
        stream = self.reader.stream(batch, tokens, route)
        read = route.positions[~self.reader.is_stopped(batch)[tokens[route.positions]]]
        # A token gives its word, and then a pair and a character for each of its characters.
        features_per_token = 1 + 2 * np.diff(batch.letter_starts)[tokens[read]]
        last = np.repeat(read, features_per_token)
        first = last.copy()
        # Its first pair begins in the one before.
        first[running_total(features_per_token)[1:-1] + 1] = read[:-1]
        columns = find_keys(self.keys, stream.keys)[stream.numbers]
        is_known = columns >= 0
        return Occurrences(columns[is_known], first[is_known], last[is_known])
