"""What can be wrong with a corpus's documents."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lanmu.base.messages import MAX_NAMED


@dataclass(frozen=True)
class Problem:
    """How many documents have one kind of problem, and the ids of the first of them."""

    count: int
    ids: list[str]

    @classmethod
    def of(cls, ids: Sequence[str] | np.ndarray) -> "Problem":
        return cls(len(ids), list(ids[:MAX_NAMED]))


@dataclass(frozen=True)
class Copies:
    """For each document, whether it has each problem that comes from copies of a text."""

    is_empty: np.ndarray
    is_repeat: np.ndarray  # of an earlier document
    is_labelled_two_ways: np.ndarray
    is_also_in_training: np.ndarray  # for test documents only


def find_copies(fingerprints: np.ndarray, labels: np.ndarray, is_test: np.ndarray) -> Copies:
    has_text = fingerprints != 0
    _, first_copies, text_of = np.unique(fingerprints, return_index=True, return_inverse=True)
    first_copy = first_copies[text_of]
    text_is_disputed = np.bincount(text_of, labels != labels[first_copy]) > 0
    text_is_trained_on = np.bincount(text_of, ~is_test) > 0
    return Copies(
        is_empty=~has_text,
        is_repeat=has_text & (first_copy != np.arange(len(first_copy))),
        is_labelled_two_ways=has_text & text_is_disputed[text_of],
        is_also_in_training=has_text & is_test & text_is_trained_on[text_of],
    )
