"""Finding reprints: texts that are copied with small changes, such as a new lead, a credit line or (图).

Comparing every pair would take quadratic time. So texts are sorted by a short band of their MinHash
sketches, and only neighbours are compared (locality-sensitive hashing).
"""

import numpy as np
from scipy import sparse

from lanmu.base.matrices import unique_keys
from lanmu.segment.sketches import INCIDENTAL, Texts, is_article

# These are shares of two sketches' filled bins that agree, which estimate the texts' Jaccard similarity.
SIMILAR, NEARLY_THE_SAME = 0.4, 0.7
MIN_STORY_SHARE = 0.15  # The last few bins of a sketch could agree by chance.
MIN_TEMPLATE_TEXTS = 5
_BANDS_AT_ONCE, _PAIRS_AT_ONCE = 8, 20_000


def find_groups(texts: Texts) -> np.ndarray:
    """A key for each document, which its copies and reprints share: the least of their fingerprints."""
    # In the order of their fingerprints, the texts give the same groups for every form of a corpus.
    fingerprints, first_copies, text_of_document = np.unique(
        texts.fingerprints, return_index=True, return_inverse=True
    )
    sketches = texts.sketches[first_copies]
    left, right = _candidate_pairs(sketches)
    is_reprint = np.zeros(len(left), bool)
    for start in range(0, len(left), _PAIRS_AT_ONCE):
        pairs = slice(start, start + _PAIRS_AT_ONCE)
        is_reprint[pairs] = _are_reprints(sketches[left[pairs]], sketches[right[pairs]])
    leaders = _leaders(len(sketches), left[is_reprint], right[is_reprint])
    return fingerprints[leaders][text_of_document]


def are_among(texts: Texts, others: Texts) -> np.ndarray:
    """Which of the texts are copies or reprints of one of the others."""
    own, theirs = np.split(find_groups(Texts.join([texts, others])), [len(texts.fingerprints)])
    return np.isin(own, theirs) & (texts.fingerprints != 0)


def without_templates(groups: np.ndarray, fingerprints: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Break up any group that is nearly all of its category, as weather reports on one form would be.

    Kept whole, it would leave the category with next to nothing on one side of a split.
    """
    if np.array_equal(groups, fingerprints):
        return groups
    _, leaders, group_of = np.unique(groups, return_index=True, return_inverse=True)
    _, first_copies = np.unique(fingerprints, return_index=True)
    texts = np.bincount(group_of[first_copies], minlength=len(leaders))
    category_texts = np.bincount(labels[first_copies], minlength=labels.max() + 1)
    is_template = (texts >= MIN_TEMPLATE_TEXTS) & (
        category_texts[labels[leaders]] - texts < MIN_TEMPLATE_TEXTS
    )
    return np.where(is_template[group_of], fingerprints, groups)


def groups_for_splitting(texts: Texts, labels: np.ndarray) -> np.ndarray:
    return without_templates(find_groups(texts), texts.fingerprints, labels)


def _candidate_pairs(sketches: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of rows that agree in some band: a filled bin, and the last filled one before it."""
    half, before = np.uint64(32), np.zeros(len(sketches), np.uint16)
    pairs = [np.zeros(0, np.uint64)]
    for values in np.ascontiguousarray(sketches.T[1:]) & ~INCIDENTAL:
        filled = np.flatnonzero(values)
        rows = filled[before[filled] != 0]
        bands = values[rows].astype(np.uint64) << np.uint64(16) | before[rows]
        before[filled] = values[filled]
        # With the row's number in its low half, one plain sort orders the rows by the band.
        ordered = np.sort(bands << half | rows.astype(np.uint64))
        matches = np.flatnonzero(ordered[1:] >> half == ordered[:-1] >> half)
        pairs.append(ordered[matches] << half | ordered[matches + 1] & np.uint64(2**32 - 1))
        if len(pairs) > _BANDS_AT_ONCE:  # A reprint turns up in most bands, and need be kept only once.
            pairs = [unique_keys(np.concatenate(pairs))]
    left, right = np.divmod(unique_keys(np.concatenate(pairs)), np.uint64(2**32))
    return left.astype(np.intp), right.astype(np.intp)


def _are_reprints(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For two lists of sketches, side by side."""
    has_same_frame = first[:, 0] | INCIDENTAL == second[:, 0] | INCIDENTAL
    first, second = first[:, 1:], second[:, 1:]
    in_both = (first != 0) & (second != 0)
    agrees = in_both & (first | INCIDENTAL == second | INCIDENTAL)
    shared, filled = agrees.sum(axis=1), np.count_nonzero(first | second, axis=1)

    # Two notices may be similar through a long disclaimer alone, so articles must share their stories.
    is_incidental = np.where(agrees, first | second, first & second) & INCIDENTAL != 0
    in_story = (first | second != 0) & ~is_incidental
    needed = np.maximum(SIMILAR * in_story.sum(axis=1), MIN_STORY_SHARE * filled)
    are_articles = is_article(first) & is_article(second)
    is_similar = are_articles & ((agrees & in_story).sum(axis=1) >= needed)

    # Headlines on one pattern are similar too, so one must hold the other, or differ only in its middle.
    # Added runs may take a few of the shorter one's bins.
    shorter = np.minimum(np.count_nonzero(first, axis=1), np.count_nonzero(second, axis=1))
    is_held = (in_both.sum(axis=1) == shorter) & (shared >= NEARLY_THE_SAME * shorter)
    is_near_copy = ~are_articles & (is_held | has_same_frame) & (shared >= SIMILAR * filled)
    return is_similar | is_near_copy | (shared >= NEARLY_THE_SAME * filled)


def _leaders(count: int, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """For each item, the least item that these pairs link it to."""
    from scipy.sparse.csgraph import (
        connected_components,  # A run after a stop-list edit does not wait for it.
    )

    links = sparse.coo_array(
        (np.ones(len(left), bool), (left.astype(np.int32), right.astype(np.int32))), shape=(count, count)
    )
    _, component_of = connected_components(links, directed=False)
    return np.unique(component_of, return_index=True)[1][component_of]
