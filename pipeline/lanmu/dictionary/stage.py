"""Stage 2: the dictionary, which is the words that pass the filters of `filters.py` and any selector."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import compress

import numpy as np

from lanmu.base.matrices import find_keys
from lanmu.base.messages import LanmuError, list_names
from lanmu.base.settings import NOUNS, Settings
from lanmu.base.strings import word_keys
from lanmu.base.workers import THREADS, Workers
from lanmu.dictionary.counts import ClassCounts, DocumentCounts, TrainingCounts, Vocabulary, count_words
from lanmu.dictionary.filters import is_frequent, is_stop_word, keeps_tag
from lanmu.dictionary.selection import rank_words
from lanmu.segment.store import DocumentSet

Counting = Callable[[DocumentSet, Callable[[str], bool], Workers], TrainingCounts]


@dataclass(frozen=True)
class RemovedWords:
    """How many words each filter took out, in the order in which they apply."""

    tag_filter: int
    threshold: int
    stop_list: int
    selection: int


@dataclass
class Dictionary:
    vocabulary: Vocabulary
    sample: DocumentCounts
    settings: Settings
    is_stopped: np.ndarray  # for each word of the vocabulary
    columns: np.ndarray  # the indices of the vocabulary's words that are in the dictionary, ascending

    def __len__(self) -> int:
        return len(self.columns)

    @cached_property
    def words(self) -> np.ndarray:
        return np.array(self.vocabulary.words_at(self.columns), object)

    @cached_property
    def class_counts(self) -> ClassCounts:
        return self.vocabulary.class_counts.of_words(self.columns)

    @cached_property
    def is_frequent(self) -> np.ndarray:
        return is_frequent(self.vocabulary.class_counts.frequencies, self.settings.min_count)

    def removed(self) -> RemovedWords:
        return RemovedWords(
            tag_filter=len(self.vocabulary.all_keys) - len(self.vocabulary.keys),
            threshold=int((~self.is_frequent).sum()),
            stop_list=int((self.is_frequent & self.is_stopped).sum()),
            selection=int((self.is_frequent & ~self.is_stopped).sum()) - len(self),
        )

    def removed_anyway(self, stop_words: list[str]) -> list[str]:
        """Those of the stop words that another filter would remove without the stop list."""
        positions = find_keys(self.vocabulary.keys, word_keys(stop_words))
        would_be_kept = np.append(self.is_frequent, False)[positions]  # -1 picks the False.
        return list(compress(stop_words, ~would_be_kept))

    def by_frequency(self) -> tuple[list[str], list[int]]:
        """The words and their frequencies, the most frequent first."""
        frequencies = self.vocabulary.class_counts.frequencies[self.columns]
        order = np.argsort(-frequencies, kind="stable")
        return self.words[order].tolist(), frequencies[order].tolist()

    def text(self) -> str:
        """dict.txt, with a word and its frequency on each line."""
        return "".join([f"{word} {count}\n" for word, count in zip(*self.by_frequency(), strict=True)])


def build_dictionary(
    documents: DocumentSet,
    stop_words: frozenset[str],
    settings: Settings,
    workers: Workers = THREADS,
    count: Counting = count_words,
) -> Dictionary:
    """The dictionary of these training documents. It may be empty, so call `check_usable` before training.

    A work folder gives a `count` that remembers its result, since no edit to the stop list changes that.
    """
    is_noun = partial(keeps_tag, pos=settings.pos)
    counts = count(documents, is_noun, workers)
    vocabulary = counts.vocabulary
    if not vocabulary.all_tags:
        raise LanmuError("The training documents are all empty. Check the corpus, or its --text-column.")
    if settings.pos != NOUNS:
        _check_tags_occur(vocabulary, settings)
    is_stopped = is_stop_word(vocabulary.keys, stop_words)
    columns = choose_words(vocabulary.class_counts, is_stopped, settings)
    return Dictionary(vocabulary, counts.sample, settings, is_stopped, columns)


def choose_words(counts: ClassCounts, is_stopped: np.ndarray, settings: Settings) -> np.ndarray:
    """The words that are frequent and are not stop words, or the best of them under --select."""
    columns = np.flatnonzero(is_frequent(counts.frequencies, settings.min_count) & ~is_stopped)
    if settings.select:
        best = rank_words(counts.of_words(columns), settings.select)[: settings.max_words]
        columns = np.sort(columns[best])
    return columns


def check_usable(dictionary: Dictionary) -> None:
    """Raise an error if a model would have next to nothing to count."""
    vocabulary, settings = dictionary.vocabulary, dictionary.settings
    # English text has a few nouns too, such as C++ and a stray Chinese name.
    if settings.pos == NOUNS and vocabulary.english_uses > 20 * vocabulary.class_counts.frequencies.sum():
        raise LanmuError("The text is English, in which jieba finds no nouns. Give --pos eng or --pos all.")
    _check_tags_occur(vocabulary, settings)
    if len(dictionary):
        return
    if dictionary.removed().stop_list:
        raise LanmuError(
            "The dictionary is empty, because the stop list removes every word that is frequent enough. "
            "Take words off it, or keep more tags with --pos all."
        )
    raise LanmuError(
        "The dictionary is empty, because no word occurs {min_count} times in the training documents. "
        "Lower --min-count, or keep more tags with --pos all.",
        min_count=settings.min_count,
    )


def _check_tags_occur(vocabulary: Vocabulary, settings: Settings) -> None:
    for pattern in settings.pos:
        if not any(keeps_tag(tag, [pattern]) for tag in vocabulary.all_tags):
            raise LanmuError(
                "--pos {pattern} matches no tag in the training documents. Give --pos all, or choose "
                "from {all_tags}.",
                pattern=pattern,
                all_tags=list_names(vocabulary.all_tags, 60),
            )
