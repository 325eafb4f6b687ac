"""What can be wrong with a corpus's documents."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lanmu.base.messages import MAX_NAMED, LanmuError
from lanmu.tagger.batch import Flaw


@dataclass(frozen=True)
class Problem:
    """How many documents have one kind of problem, and the ids of the first of them."""

    count: int
    ids: list[str]

    @classmethod
    def of(cls, ids: Sequence[str] | np.ndarray) -> "Problem":
        return cls(len(ids), list(ids[:MAX_NAMED]))


def flaw_problems(ids: np.ndarray, flaws: np.ndarray) -> dict[str, Problem]:
    return {
        "damaged": Problem.of(ids[flaws == Flaw.DAMAGED]),
        "gibberish": Problem.of(ids[flaws == Flaw.GIBBERISH]),
        "garbled": Problem.of(ids[flaws == Flaw.GARBLED]),
    }


def usable_documents(where: str, ids: np.ndarray, flaws: np.ndarray) -> np.ndarray:
    """Which documents could be read. It is an error if none could."""
    is_usable = (flaws != Flaw.DAMAGED) & (flaws != Flaw.GIBBERISH)
    if not is_usable.any():
        raise LanmuError(
            "{where}: no file, such as {id}, is valid UTF-8, GBK or UTF-16 text. Name the encoding, as "
            "in --encoding big5 or cp1252.",
            where=where,
            id=ids[0],
        )
    return is_usable


@dataclass(frozen=True)
class Copies:
    """For each document, whether it has each problem that comes from copies of a text."""

    is_empty: np.ndarray
    is_repeat: np.ndarray  # of an earlier document
    is_reprint: np.ndarray  # of an earlier document, with changes
    is_labelled_two_ways: np.ndarray
    is_also_in_training: np.ndarray  # for test documents only


def find_copies(
    fingerprints: np.ndarray, groups: np.ndarray, labels: np.ndarray, is_test: np.ndarray
) -> Copies:
    has_text, numbers = fingerprints != 0, np.arange(len(fingerprints))
    _, first_copies, text_of = np.unique(fingerprints, return_index=True, return_inverse=True)
    _, first_members, group_of = np.unique(groups, return_index=True, return_inverse=True)
    first_copy = first_copies[text_of]
    text_is_disputed = np.bincount(text_of, labels != labels[first_copy]) > 0
    group_is_trained_on = np.bincount(group_of, ~is_test) > 0
    return Copies(
        is_empty=~has_text,
        is_repeat=has_text & (first_copy != numbers),
        is_reprint=(first_copy == numbers) & (first_members[group_of] != numbers),
        is_labelled_two_ways=has_text & text_is_disputed[text_of],
        is_also_in_training=has_text & is_test & group_is_trained_on[group_of],
    )


def copy_problems(ids: np.ndarray, copies: Copies) -> dict[str, Problem]:
    return {
        "empty": Problem.of(ids[copies.is_empty]),
        "repeated": Problem.of(ids[copies.is_repeat]),
        "reprints": Problem.of(ids[copies.is_reprint]),
        "labelled_two_ways": Problem.of(ids[copies.is_labelled_two_ways]),
        "also_in_training": Problem.of(ids[copies.is_also_in_training]),
    }
