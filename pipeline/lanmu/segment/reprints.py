"""Finding reprints: articles that are copied with small changes, such as a new lead and credit line.

Comparing every pair would take quadratic time. So documents are sorted by a short band of their MinHash
sketches, and only neighbours are compared (locality-sensitive hashing).
"""

from dataclasses import dataclass

import numpy as np

from lanmu.base.columns import Columns
from lanmu.base.matrices import unique_keys
from lanmu.segment.store import DocumentSet
from lanmu.tagger.batch import MIN_SKETCHED_LENGTH, SKETCH_SIZE, TaggedBatch

# These are shares of two sketches' bins that agree, which estimate the Jaccard similarity of the texts.
SIMILAR, NEARLY_THE_SAME = 0.4, 0.7
BOILERPLATE_DOCUMENTS = 30  # A run of words in more documents than this is taken for a disclaimer.
MIN_TEMPLATE_TEXTS = 5
_PAIRS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Texts(Columns):
    """What it takes to compare some documents. `TaggedBatch` describes the arrays."""

    fingerprints: np.ndarray
    is_sketched: np.ndarray
    sketches: np.ndarray  # a row for each document that is sketched

    @classmethod
    def of_batch(cls, batch: TaggedBatch) -> "Texts":
        return cls(batch.fingerprints, batch.lengths >= MIN_SKETCHED_LENGTH, batch.sketches)

    @classmethod
    def of(cls, documents: DocumentSet) -> "Texts":
        is_sketched = documents.lengths >= MIN_SKETCHED_LENGTH
        sketches = np.empty((is_sketched.sum(), SKETCH_SIZE), np.uint16)
        for part in documents[is_sketched].slices():
            sketches[part.positions] = cls.of_batch(part.open())[part.rows].sketches
        return cls(documents.fingerprints, is_sketched, sketches)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Texts":
        sketch_rows, is_sketched = np.cumsum(self.is_sketched) - 1, self.is_sketched[chosen]
        return Texts(self.fingerprints[chosen], is_sketched, self.sketches[sketch_rows[chosen][is_sketched]])


def find_groups(texts: Texts) -> np.ndarray:
    """A key for each document, which its copies and reprints share: the least of their fingerprints."""
    # In the order of their fingerprints, the texts give the same groups for every form of a corpus.
    fingerprints, first_copies, text_of_document = np.unique(
        texts.fingerprints[texts.is_sketched], return_index=True, return_inverse=True
    )
    sketches = texts.sketches[first_copies]
    left, right = _candidate_pairs(sketches)
    is_reprint = _are_reprints(sketches, left, right)
    leaders = _connected_components(len(sketches), left[is_reprint], right[is_reprint])
    groups = texts.fingerprints.copy()
    groups[texts.is_sketched] = fingerprints[leaders][text_of_document]
    return groups


def are_among(texts: Texts, others: Texts) -> np.ndarray:
    """Which of the texts are copies or reprints of one of the others."""
    own, theirs = np.split(find_groups(Texts.join([texts, others])), [len(texts.fingerprints)])
    return np.isin(own, theirs) & (texts.fingerprints != 0)


def without_templates(groups: np.ndarray, fingerprints: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Break up any group that is most of its category, as weather reports on one form would be.

    Kept whole, it would leave the category with next to nothing on one side of a split.
    """
    if np.array_equal(groups, fingerprints):
        return groups
    _, leaders, group_of = np.unique(groups, return_index=True, return_inverse=True)
    _, first_copies = np.unique(fingerprints, return_index=True)
    texts = np.bincount(group_of[first_copies], minlength=len(leaders))
    category_texts = np.bincount(labels[first_copies], minlength=labels.max() + 1)
    is_template = (texts >= MIN_TEMPLATE_TEXTS) & (2 * texts > category_texts[labels[leaders]])
    return np.where(is_template[group_of], fingerprints, groups)


def groups_for_splitting(texts: Texts, labels: np.ndarray) -> np.ndarray:
    return without_templates(find_groups(texts), texts.fingerprints, labels)


def _candidate_pairs(sketches: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of rows that agree in some band of two bins."""
    half = np.uint64(32)
    numbers, pairs = np.arange(len(sketches), dtype=np.uint64), []
    for band in sketches.view(np.uint32).T:
        # With the row's number in its low half, one plain sort orders the rows by the band.
        ordered = np.sort(band.astype(np.uint64) << half | numbers)
        values, rows = np.divmod(ordered, np.uint64(2**32))
        matches = np.flatnonzero(values[1:] == values[:-1])
        pairs.append(rows[matches] << half | rows[matches + 1])
    left, right = np.divmod(unique_keys(np.concatenate(pairs)), np.uint64(2**32))
    return left.astype(np.intp), right.astype(np.intp)


def _are_reprints(sketches: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Two short notices may be similar through a long disclaimer alone, so they must share more than that."""
    is_reprint = np.zeros(len(left), bool)
    if not len(left):
        return is_reprint
    by_chance = len(sketches) / 2**16
    is_common = np.column_stack(
        [np.bincount(values)[values] > BOILERPLATE_DOCUMENTS + 2 * by_chance for values in sketches.T]
    )
    for start in range(0, len(left), _PAIRS_AT_ONCE):
        pairs = slice(start, start + _PAIRS_AT_ONCE)
        agrees = sketches[left[pairs]] == sketches[right[pairs]]
        shared = agrees.sum(axis=1)
        boilerplate = (agrees & is_common[left[pairs]]).sum(axis=1)
        is_similar = shared - boilerplate >= SIMILAR * (SKETCH_SIZE - boilerplate)
        is_reprint[pairs] = is_similar | (shared >= NEARLY_THE_SAME * SKETCH_SIZE)
    return is_reprint


def _connected_components(count: int, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """For each item, the least item that these pairs link it to. scipy's is slow to import."""
    leaders = np.arange(count)
    while not np.array_equal(ours := leaders[left], theirs := leaders[right]):
        np.minimum.at(leaders, np.maximum(ours, theirs), np.minimum(ours, theirs))
        while not np.array_equal(leaders, leaders[leaders]):
            leaders = leaders[leaders]
    return leaders
