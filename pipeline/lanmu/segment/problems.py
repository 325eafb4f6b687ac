"""What can be wrong with a corpus's documents."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lanmu.base.messages import MAX_NAMED, LanmuError, list_names
from lanmu.segment.store import DocumentSet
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
    return {flaw.name.lower(): Problem.of(ids[flaws == flaw]) for flaw in Flaw if flaw}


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


def copy_problems(documents: DocumentSet, is_test: np.ndarray) -> dict[str, np.ndarray]:
    """For each problem that comes from copies of a text, which documents have it."""
    fingerprints, labels = documents.fingerprints, documents.labels
    has_text, numbers = fingerprints != 0, np.arange(len(fingerprints))
    _, first_copies, text_of = np.unique(fingerprints, return_index=True, return_inverse=True)
    _, first_members, group_of = np.unique(documents.groups, return_index=True, return_inverse=True)
    first_copy = first_copies[text_of]
    text_is_disputed = np.bincount(text_of, labels != labels[first_copy]) > 0
    group_is_trained_on = np.bincount(group_of, ~is_test) > 0
    return {
        "empty": ~has_text,
        "repeated": has_text & (first_copy != numbers),
        "reprints": (first_copy == numbers) & (first_members[group_of] != numbers),
        "labelled_two_ways": has_text & text_is_disputed[text_of],
        "also_in_training": has_text & is_test & group_is_trained_on[group_of],
    }


def no_shared_category(where: str, trained: list[str], tested: list[str]) -> LanmuError:
    return LanmuError(
        "{where}: none of the test categories ({tested}) is among the trained ones ({trained}). Give the "
        "categories the same names on both sides.",
        where=where,
        tested=list_names(tested),
        trained=list_names(trained),
    )
