"""Looking a word up: what became of it on its way to the dictionary, and where it occurs."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from lanmu.base.matrices import find_keys
from lanmu.base.strings import to_codes, word_keys
from lanmu.base.workers import Workers
from lanmu.dictionary.stage import Dictionary
from lanmu.segment.index import SegmentedCorpus
from lanmu.segment.store import DocumentSet, ShardSlice
from lanmu.tagger.batch import TaggedBatch
from lanmu.tagger.tagger import get_tagger

TagCounts = Counter[tuple[int, str]]  # by word key and tag
REACH = 30  # tokens on each side of the word, unless its sentence ends sooner
_SENTENCE_ENDS = to_codes("。！？!?；\n")


class Cause(StrEnum):
    KEPT = "kept"
    SELECTION = "selection"
    STOP_LIST = "stop_list"
    THRESHOLD = "threshold"
    TAG_FILTER = "tag_filter"
    SPLIT = "split"
    ABSENT = "absent"


@dataclass(frozen=True)
class WordStatus:
    """Why a word is in the dictionary or out of it."""

    word: str
    cause: Cause
    frequency: int = 0  # in the training documents, if it passes the tag filter
    tags: dict[str, int] = field(default_factory=dict)  # how often it has each tag, if it does not
    pieces: list[str] = field(default_factory=list)  # what the tagger splits it into, as word/pos
    is_in_test_documents: bool = False  # for a word that is absent from the training documents


def word_statuses(
    words: list[str], dictionary: Dictionary, corpus: SegmentedCorpus, workers: Workers
) -> list[WordStatus]:
    """`words` are in normal form."""
    keys = word_keys(words)
    columns = find_keys(dictionary.vocabulary.keys, keys)
    is_in_training = find_keys(dictionary.vocabulary.all_keys, keys) >= 0
    training_tags = _count_tags(corpus.train, keys[is_in_training & (columns < 0)], workers)
    test_keys = {key for key, _ in _count_tags(corpus.test, keys[~is_in_training], workers)}

    statuses = []
    for word, key, column in zip(words, keys.tolist(), columns, strict=True):
        tags = {tag: times for (own_key, tag), times in training_tags.most_common() if own_key == key}
        if column >= 0:
            frequency = int(dictionary.vocabulary.class_counts.frequencies[column])
            statuses.append(WordStatus(word, _cause_in_vocabulary(dictionary, column), frequency))
        elif tags:
            statuses.append(WordStatus(word, Cause.TAG_FILTER, tags=tags))
        elif key not in test_keys and len(pieces := _pieces(word, corpus)) > 1:
            statuses.append(WordStatus(word, Cause.SPLIT, pieces=pieces))
        else:
            statuses.append(WordStatus(word, Cause.ABSENT, is_in_test_documents=key in test_keys))
    return statuses


def _cause_in_vocabulary(dictionary: Dictionary, column: int) -> Cause:
    if not dictionary.is_frequent[column]:
        return Cause.THRESHOLD
    if dictionary.is_stopped[column]:
        return Cause.STOP_LIST
    return Cause.KEPT if column in dictionary.columns else Cause.SELECTION


def _count_tags(documents: DocumentSet, keys: np.ndarray, workers: Workers) -> TagCounts:
    slices = documents.slices() if len(keys) else ()
    return sum(workers.map(_count_tags_in_slice, slices, keys), TagCounts())


def _count_tags_in_slice(part: ShardSlice, keys: np.ndarray) -> TagCounts:
    batch, counts = part.open(), TagCounts()
    terms = np.flatnonzero(np.any([batch.keys == key for key in keys], axis=0))
    if len(terms):
        for term, times in zip(terms, batch.term_counts(part.rows)[:, terms].sum(axis=0), strict=True):
            counts[int(batch.keys[term]), batch.tags[batch.term_tags[term]]] += int(times)
    return counts


def _pieces(word: str, corpus: SegmentedCorpus) -> list[str]:
    if len(word) == 1 or corpus.summary.pretagged:
        return []
    (pairs,) = get_tagger(corpus.preparation.user_words).tag_texts([word]).pairs()
    return [f"{piece}/{tag}" for piece, tag in pairs]


@dataclass(frozen=True)
class Sentence:
    position: int  # of its document
    before: str
    word: str
    after: str


def count_uses(documents: DocumentSet, word: str, workers: Workers) -> np.ndarray:
    """How often each document has the word, which is in normal form."""
    slices, counts = list(documents.slices()), np.zeros(len(documents), np.int64)
    for part, own in zip(slices, workers.map(_count_slice, slices, word_keys([word])[0]), strict=True):
        counts[part.positions] = own
    return counts


def _count_slice(part: ShardSlice, key: np.uint64) -> np.ndarray | int:
    batch = part.open()
    is_word = batch.keys == key
    return batch.term_counts(part.rows) @ is_word.astype(np.int64) if is_word.any() else 0


def sentences(documents: DocumentSet, word: str, positions: np.ndarray) -> list[Sentence]:
    """The first one with the word in each of these documents."""
    found = {}
    for part in documents[positions].slices():
        batch = part.open()
        for row, index in zip(part.rows, part.positions, strict=True):
            found[index] = Sentence(int(positions[index]), *_around(batch, row, word_keys([word])[0]))
    return [found[index] for index in range(len(positions))]


def _around(batch: TaggedBatch, row: int, key: np.uint64) -> tuple[str, str, str]:
    tokens, _ = batch.tokens_of(np.array([row]))
    place = int(np.argmax(batch.keys[tokens] == key))
    ends = np.flatnonzero(np.isin(batch.letters[batch.letter_starts[tokens]], _SENTENCE_ENDS))
    first = max(ends[ends < place].max(initial=-1) + 1, place - REACH)
    last = min(ends[ends >= place].min(initial=len(tokens) - 1), place + REACH)
    words = batch.as_written(row, np.arange(first, last + 1))
    return (
        "".join(words[: place - first]).lstrip(),
        words[place - first],
        "".join(words[place - first + 1 :]).rstrip(),
    )
