"""What it takes to recognise a text or its reprints, without the text. `reprints.py` compares these."""

from dataclasses import dataclass

import numpy as np

from lanmu.base.matrices import Columns
from lanmu.segment.store import DocumentSet, document_order
from lanmu.tagger.batch import SKETCH_SIZE, TaggedBatch

INCIDENTAL = np.uint16(1)  # This bit of a bin marks a run that is no part of the story, as a disclaimer is.
ARTICLE_RUNS = 50  # A text of about 60 characters has this many runs.
# A run is rare in so many texts at most. It is common, and then boilerplate, in more than the next two.
RARE_TEXTS, COMMON_TEXTS, BOILERPLATE_TEXTS = 2, 10, 30
# A story that many texts share has this many characters, with this many of their own on each side.
STORY_LENGTH, OWN_LENGTH = 200, 15
STORY_SHARE = 0.35  # With less of it, an article only quotes the story.


@dataclass(frozen=True)
class Texts(Columns):
    fingerprints: np.ndarray
    sketches: np.ndarray  # texts × bins, with the incidental runs marked

    @classmethod
    def of(cls, documents: DocumentSet) -> "Texts":
        if not len(documents):
            return cls(documents.fingerprints, np.zeros((0, SKETCH_SIZE), np.uint16))
        slices = list(documents.slices())
        sketched = Sketched.join([Sketched.of(part.open())[part.rows] for part in slices])
        return sketched[document_order(slices)].texts()

    def halved(self) -> "Texts":
        """The same with half of the bins. An empty one takes the run of its partner in the other half."""
        kept, partners = np.hsplit(self.sketches, 2)
        return Texts(self.fingerprints, np.where(kept != 0, kept, partners))

    def for_keeping(self) -> "Texts":
        """What a model keeps of its training documents: each different text once, halved."""
        return self[np.unique(self.fingerprints, return_index=True)[1]].halved()

    def arrays(self) -> dict[str, np.ndarray]:
        """For a file. A headline leaves most of its bins empty, so only the filled ones are stored."""
        is_filled = self.sketches != 0
        return {
            "fingerprints": self.fingerprints,
            "sketch_bins": np.packbits(is_filled, axis=1),
            "sketch_values": self.sketches[is_filled],
        }

    @classmethod
    def from_arrays(cls, fingerprints: np.ndarray, bins: np.ndarray, values: np.ndarray) -> "Texts":
        is_filled = np.unpackbits(bins, axis=1).view(bool)
        if is_filled.shape != (len(fingerprints), SKETCH_SIZE // 2):
            raise ValueError("the sketches do not fit the fingerprints")
        sketches = np.zeros(is_filled.shape, np.uint16)
        sketches[is_filled] = values
        return cls(fingerprints, sketches)


def is_article(sketches: np.ndarray) -> np.ndarray:
    """Whether each sketch has as many filled bins as ARTICLE_RUNS runs are expected to fill."""
    bins = sketches.shape[1]
    return np.count_nonzero(sketches, axis=1) >= bins * (1 - np.exp(-ARTICLE_RUNS / bins))


@dataclass(frozen=True)
class Sketched(Columns):
    """Documents as the tagger sketched them. `TaggedBatch` describes the arrays."""

    fingerprints: np.ndarray
    lengths: np.ndarray
    sketches: np.ndarray
    places: np.ndarray

    @classmethod
    def of(cls, batch: TaggedBatch) -> "Sketched":
        return cls(batch.fingerprints, batch.lengths, batch.sketches, batch.sketch_places)

    def texts(self) -> Texts:
        """Which runs are incidental follows from these documents alone."""
        rows = np.flatnonzero(is_article(self.sketches))
        _, firsts, text_of_row = np.unique(self.fingerprints[rows], return_index=True, return_inverse=True)
        sketches = self.sketches.copy()
        sketches[rows] |= _find_incidental(self[rows[firsts]])[text_of_row] * INCIDENTAL
        return Texts(self.fingerprints, sketches)


def _find_incidental(articles: Sketched) -> np.ndarray:
    """Articles × bins: the runs that many articles have. If those are a story, it is the other runs."""
    sketches = articles.sketches
    uses = np.empty(sketches.shape, np.uint16)  # how many articles have each run
    for column, values in enumerate(sketches.T):
        uses[:, column] = np.minimum(np.bincount(values), 2**16 - 1)[values]
    by_chance = 2 * len(sketches) / 2**15
    is_common = (uses > COMMON_TEXTS + by_chance) & (sketches != 0)
    rows = np.flatnonzero(is_common.any(axis=1))
    is_rare = (uses[rows] <= RARE_TEXTS + by_chance) & (sketches[rows] != 0)
    is_rare[:, 0] = False  # The frame stands nowhere in the text.
    is_story = _is_story(articles[rows], is_common[rows], is_rare)
    is_reprint = is_story.mean(axis=1, keepdims=True) >= STORY_SHARE
    is_incidental = is_common & (uses > BOILERPLATE_TEXTS + by_chance)
    is_incidental[rows] = np.where(is_reprint, sketches[rows] != 0, is_incidental[rows]) & ~is_story
    return is_incidental


def _is_story(articles: Sketched, is_common: np.ndarray, is_rare: np.ndarray) -> np.ndarray:
    """A disclaimer stands at the start or end of its articles, and a story between their leads and endings.

    One sketch measures that only roughly, so each run goes by the mean over all the articles that have it.
    """
    common_bins = is_common.sum(axis=1)
    ordered_places = np.sort(np.where(is_common, articles.places, 255), axis=1)
    middle = np.take_along_axis(ordered_places, common_bins[:, None] // 2, axis=1)
    bins_before = (is_rare & (articles.places < middle)).sum(axis=1)
    bins_after = (is_rare & (articles.places > middle)).sum(axis=1)

    characters_per_bin = articles.lengths / np.count_nonzero(articles.sketches, axis=1)
    shared = characters_per_bin * common_bins
    on_each_side = characters_per_bin * np.minimum(bins_before, bins_after)
    is_story = np.zeros_like(is_common)
    for column in range(SKETCH_SIZE):
        rows = np.flatnonzero(is_common[:, column])
        runs = articles.sketches[rows, column]
        # A mean reaches its limit if the differences from that add up to 0 or more.
        is_long = np.bincount(runs, shared[rows] - STORY_LENGTH) >= 0
        is_inside = np.bincount(runs, on_each_side[rows] - OWN_LENGTH) >= 0
        is_story[rows, column] = (is_long & is_inside)[runs]
    return is_story
