"""A batch of tagged documents, in memory or on disk."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from lanmu.base import archive
from lanmu.base.text import Strings, spans

EDGE_TOKENS = 12
_NARROWED = {"tokens", "letters", "term_tags", "data", "indices"}


class Tagged:
    """A *term* is one spelling with one tag, and is numbered within its batch. The arrays are:

    tokens, token_starts    each document's terms in order; end to end they spell its cleaned text
    letters, letter_starts  each term's spelling
    term_tags               each term's place in `tags`
    keys                    each term's word key, with letter case folded; 0 for white space
    data, indices, indptr   documents × terms counts, in CSR form
    fingerprints            each document's key, blind to white space and case; 0 if it is empty
    lengths                 each document's number of characters, without white space
    given                   whether the document came tagged

    The store adds `sources`, `damaged` and `garbled`: see `store.Shard`.
    """

    def __init__(self, arrays: dict[str, np.ndarray], tags: list[str], file: archive.Archive | None = None):
        self.arrays, self.tags, self._file = arrays, tags, file

    @classmethod
    def open(cls, path: Path) -> "Tagged":
        file = archive.Archive(path)
        return cls({}, file.header()["tags"], file)

    def compact(self) -> "Tagged":
        """A copy for keeping: without the kernels' spare room, and with the narrowest integers."""
        arrays = {
            name: array.astype(np.min_scalar_type(array.max(initial=0)) if name in _NARROWED else array.dtype)
            for name, array in self.arrays.items()
        }
        return Tagged(arrays, self.tags)

    def save(self, path: Path) -> None:
        archive.save(path, {"tags": self.tags}, self.compact().arrays)

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self.arrays and self._file:
            self.arrays[name] = self._file[name]
        return self.arrays[name]

    def __len__(self) -> int:
        return len(self["indptr"]) - 1

    @property
    def terms(self) -> Strings:
        return Strings(self["letters"], self["letter_starts"])

    def words(self, terms: np.ndarray) -> list[str]:
        """These terms as the dictionary spells them."""
        return self.terms.take(terms).folded().tolist()

    def matching(self, pos: Sequence[str]) -> np.ndarray:
        """Which terms are words with a tag that one of the patterns matches."""
        wanted = np.array([tag_matches(tag, pos) for tag in self.tags], bool)
        return wanted[self["term_tags"]] & (self["keys"] != 0)

    def tokens(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """These documents' terms end to end, and where each document's start."""
        places, starts = spans(self["token_starts"][rows], self["token_starts"][rows + 1])
        return self["tokens"][places].astype(np.intp), starts

    def edges(self, rows: np.ndarray) -> np.ndarray:
        """The first and last few tokens of those documents that are long enough to have a middle."""
        begins, ends = self["token_starts"][rows], self["token_starts"][rows + 1]
        long = ends - begins >= 5 * EDGE_TOKENS
        firsts = np.concatenate([begins[long], ends[long] - EDGE_TOKENS])
        return self["tokens"][(firsts[:, None] + np.arange(EDGE_TOKENS)).ravel()]

    def counts(self, rows: np.ndarray) -> Any:
        """These documents × all terms."""
        from scipy import sparse

        parts = (self[name].astype(np.int32, copy=False) for name in ("data", "indices", "indptr"))
        matrix = sparse.csr_array(tuple(parts), shape=(len(self), len(self["keys"])))
        return matrix if np.array_equal(rows, np.arange(len(self))) else matrix[rows]

    def term_pairs(self) -> list[tuple[str, str]]:
        return list(
            zip(self.terms.tolist(), map(self.tags.__getitem__, self["term_tags"].tolist()), strict=True)
        )

    def pairs(self) -> list[list[tuple[str, str]]]:
        """Each document's (word, tag) pairs."""
        return self.spelled(self.term_pairs(), np.arange(len(self)))

    def lines(self, rows: np.ndarray) -> list[str]:
        """These documents as `word/pos` text. Line breaks stay, and other white space goes."""
        forms = [
            f"{word}/{tag} " if not word.isspace() else "\n" * word.endswith("\n")
            for word, tag in self.term_pairs()
        ]
        return ["".join(parts).replace(" \n", "\n").rstrip(" ") for parts in self.spelled(forms, rows)]

    def spelled(self, forms: list[Any], rows: np.ndarray) -> list[list[Any]]:
        """These documents, with forms[term] in place of each token."""
        tokens, starts = self.tokens(rows)
        stream = np.fromiter(forms, object, len(forms))[tokens].tolist()
        return [stream[start:end] for start, end in pairwise(starts.tolist())]


def tag_matches(tag: str, pos: Sequence[str]) -> bool:
    return any(pattern == "all" or fnmatchcase(tag, pattern) for pattern in pos)
