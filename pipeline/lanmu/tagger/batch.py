"""A batch of tagged documents, in memory or on disk."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from enum import IntEnum
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from lanmu.base import archive
from lanmu.base.strings import Strings, running_total, spans

T = TypeVar("T")
EDGE_TOKENS = 12
SKETCH_SIZE = 64
ARTICLE_LENGTH, EDGE_SHARE = 300, 0.15  # A longer text has an opening and an ending, of this share each.
_SMALL_NUMBERS = ("tokens", "letters", "term_tags", "count_values", "count_terms", "original_letters")


class Flaw(IntEnum):
    """What was wrong with a document's bytes or text."""

    NONE = 0
    DAMAGED = 1  # It could not be decoded, and is stored as empty.
    GIBBERISH = 2  # It is hardly made of words, and is stored as empty.
    GARBLED = 3  # It had bytes that --encoding replaced.


@dataclass(eq=False, repr=False)
class TaggedBatch:
    """A *term* is one spelling with one tag, and is numbered within its batch. A *token* is one use of it.

    For the documents "他买书" and "书", the terms are 他/r, 买/v and 书/n. Then `tokens` is [0, 1, 2, 2], and
    `token_starts` is [0, 3, 4]. Every array named `..._starts` divides the one before it in this way.
    """

    tags: list[str]
    # For each term:
    letters: np.ndarray  # its spelling, as code points
    letter_starts: np.ndarray
    term_tags: np.ndarray  # its index in `tags`
    keys: np.ndarray  # its word's key, with letter case folded, or 0 for white space
    # For each document:
    tokens: np.ndarray  # its terms in order, which spell its cleaned text
    token_starts: np.ndarray
    count_terms: np.ndarray  # its different terms
    count_values: np.ndarray  # how often it uses each of them
    count_starts: np.ndarray
    original_letters: np.ndarray  # its text before conversion, if it was in Traditional Chinese
    original_starts: np.ndarray
    fingerprints: np.ndarray  # its text's key, blind to white space and case, or 0 if it is empty
    lengths: np.ndarray  # its number of characters, without white space
    sketches: np.ndarray  # its MinHash sketch
    sketch_places: np.ndarray  # where in the text each part of that comes from
    is_pretagged: np.ndarray
    is_web_page: np.ndarray
    flaws: np.ndarray  # a `Flaw`
    content_keys: np.ndarray  # the key of its bytes or raw text, by which the store finds it again

    @staticmethod
    def open(path: Path) -> "TaggedBatch":
        return _StoredBatch(archive.Archive(path))

    def compact(self) -> "TaggedBatch":
        """A copy for keeping, without the kernels' spare room and with the narrowest integers."""
        arrays: dict[str, Any] = self.arrays()
        for name, array in arrays.items():
            is_small = name in _SMALL_NUMBERS
            arrays[name] = array.astype(np.min_scalar_type(array.max(initial=0)) if is_small else array.dtype)
        return replace(self, **arrays)

    def save(self, path: Path) -> None:
        archive.save(path, self.tags, self.compact().arrays())

    def arrays(self) -> dict[str, np.ndarray]:
        return {field.name: getattr(self, field.name) for field in fields(self) if field.name != "tags"}

    def __len__(self) -> int:
        return len(self.count_starts) - 1

    @cached_property
    def derived(self) -> dict[object, np.ndarray]:
        """A place for arrays that others work out from the terms. The batch's excerpts share it."""
        return {}

    @property
    def terms(self) -> Strings:
        return Strings(self.letters, self.letter_starts)

    def terms_tagged(self, keeps: Callable[[str], bool]) -> np.ndarray:
        """Which terms have a tag that `keeps` accepts. White space never has."""
        return np.array([keeps(tag) for tag in self.tags], bool)[self.term_tags] & (self.keys != 0)

    def tokens_of(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """These documents' tokens end to end, and where each document's start."""
        positions, starts = spans(self.token_starts[rows], self.token_starts[rows + 1])
        return self.tokens[positions].astype(np.intp), starts

    def excerpts(self, rows: np.ndarray, begins: np.ndarray, ends: np.ndarray) -> "TaggedBatch":
        """A batch for a model to read, in which these documents run from `begins` to `ends`.

        Those count characters without white space, so layout changes nothing. Other documents are empty.
        """
        tokens, own_starts = self.tokens_of(rows)
        characters = running_total((np.diff(self.letter_starts) * (self.keys != 0))[tokens])
        firsts, lasts = self.token_starts[:-1].copy(), self.token_starts[:-1].copy()
        for bounds, offsets in ((firsts, begins), (lasts, ends)):
            places = np.searchsorted(characters, characters[own_starts[:-1]] + offsets)
            bounds[rows] += np.maximum(places - own_starts[:-1], 0)
        positions, starts = spans(firsts, lasts)
        cut = copy.copy(self)
        cut.derived = self.derived
        cut.tokens, cut.token_starts = self.tokens[positions], starts
        cut.lengths = np.zeros_like(self.lengths)
        cut.lengths[rows] = ends - begins
        # A sparse matrix may list a cell several times, and adds them up, so the tokens need no counting.
        cut.count_terms = cut.tokens
        cut.count_values = np.ones(len(positions), np.int32)
        cut.count_starts = starts
        return cut

    def middles(self, rows: np.ndarray) -> "TaggedBatch":
        """Excerpts of those of these documents that are articles, without their openings and endings."""
        rows = rows[self.lengths[rows] > ARTICLE_LENGTH]
        sizes = self.lengths[rows]
        edges = (EDGE_SHARE * sizes).astype(np.int64)
        return self.excerpts(rows, edges, sizes - edges)

    def pieces(self, rows: np.ndarray, length: int, *, from_middle: bool = False) -> "TaggedBatch":
        """Excerpts of this length, which stand in for headlines and leads. A shorter document has none."""
        sizes = self.lengths[rows]
        begins = sizes // 3 if from_middle else np.zeros_like(sizes)
        return self.excerpts(rows, begins, begins + np.where(sizes > length, length, 0))

    def edge_tokens(self, rows: np.ndarray) -> np.ndarray:
        """The first and last few tokens of those documents that are long enough to have a middle."""
        begins, ends = self.token_starts[rows], self.token_starts[rows + 1]
        is_long = ends - begins >= 5 * EDGE_TOKENS
        firsts = np.concatenate([begins[is_long], ends[is_long] - EDGE_TOKENS])
        return self.tokens[(firsts[:, None] + np.arange(EDGE_TOKENS)).ravel()]

    def term_counts(self, rows: np.ndarray) -> Any:
        """A sparse matrix of these documents × all terms."""
        from lanmu.base.matrices import SparseRows  # `lanmu tag` does not wait for scipy.

        arrays = (self.count_values, self.count_terms, self.count_starts)
        matrix = SparseRows(*(array.astype(np.int32, copy=False) for array in arrays)).to_matrix(
            len(self.keys)
        )
        return matrix if np.array_equal(rows, np.arange(len(self))) else matrix[rows]

    def as_written(self, row: int, positions: np.ndarray) -> list[str]:
        """The tokens at these positions in one document, in the user's own script."""
        return self.letters_as_written(row, positions).tolist()

    def letters_as_written(self, row: int, positions: np.ndarray) -> Strings:
        tokens = self.tokens[self.token_starts[row] : self.token_starts[row + 1]].astype(np.intp)
        original = self.original_letters[self.original_starts[row] : self.original_starts[row + 1]]
        if not len(original) or self.is_pretagged[row]:
            return self.terms.take(tokens[positions])
        token_lengths = self.letter_starts[tokens + 1] - self.letter_starts[tokens]
        return Strings(original, running_total(token_lengths)).take(positions)

    def text(self, row: int, limit: int) -> str:
        """The first `limit` characters of one document's cleaned text."""
        token_count = self.token_starts[row + 1] - self.token_starts[row]
        return "".join(self.as_written(row, np.arange(min(token_count, limit))))[:limit]

    def term_pairs(self) -> list[tuple[str, str]]:
        """Each term as (word, tag)."""
        tags = [self.tags[tag] for tag in self.term_tags.tolist()]
        return list(zip(self.terms.tolist(), tags, strict=True))

    def pairs(self) -> list[list[tuple[str, str]]]:
        """Each document's (word, tag) pairs."""
        return self.spelled(self.term_pairs(), np.arange(len(self)))

    def tagged_texts(self, rows: np.ndarray) -> list[str]:
        """These documents as `word/pos` text. Line breaks stay, and other white space goes."""
        forms = [
            f"{word}/{tag} " if not word.isspace() else "\n" * word.endswith("\n")
            for word, tag in self.term_pairs()
        ]
        return ["".join(parts).replace(" \n", "\n").rstrip(" ") for parts in self.spelled(forms, rows)]

    def spelled(self, forms: list[T], rows: np.ndarray) -> list[list[T]]:
        """These documents, with forms[term] in place of each token."""
        tokens, starts = self.tokens_of(rows)
        stream = np.fromiter(forms, object, len(forms))[tokens].tolist()
        return [stream[start:end] for start, end in pairwise(starts.tolist())]


class _StoredBatch(TaggedBatch):
    """Reads each array from its file on first use. Most tasks need only a few of them."""

    def __init__(self, file: archive.Archive) -> None:
        self.file, self.tags = file, file.header(list[str])

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> np.ndarray:
            if name not in self.__dataclass_fields__:
                raise AttributeError(name)
            setattr(self, name, self.file[name])
            return getattr(self, name)
