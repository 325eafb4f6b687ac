"""Where a word occurs in the training documents, under any tag."""

from dataclasses import dataclass

import numpy as np

from lanmu.base.strings import to_codes, word_keys
from lanmu.base.workers import Workers
from lanmu.segment.store import DocumentSet, ShardSlice
from lanmu.tagger.batch import TaggedBatch

REACH = 30  # tokens on each side of the word, unless its sentence ends sooner
_SENTENCE_ENDS = to_codes("。！？!?；\n")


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
