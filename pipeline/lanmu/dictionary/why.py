"""What became of a word on its way to the dictionary."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from lanmu.base.errors import plural
from lanmu.base.matrices import find
from lanmu.base.text import word_keys
from lanmu.base.workers import Workers
from lanmu.dictionary.stage import Dictionary
from lanmu.segment.stage import Segmented
from lanmu.segment.store import Documents, Piece


class Fate(NamedTuple):
    word: str
    cause: str  # kept, stop_list, selection, threshold, tag_filter, split or absent
    detail: str


def _tag_counts(piece: Piece, keys: np.ndarray) -> Counter[tuple[int, str]]:
    tagged, found = piece.open(), Counter[tuple[int, str]]()
    terms = np.flatnonzero(np.isin(tagged["keys"], keys))
    if len(terms):
        for term, times in zip(terms, tagged.counts(piece.rows)[:, terms].sum(axis=0), strict=True):
            found[int(tagged["keys"][term]), tagged.tags[tagged["term_tags"][term]]] += int(times)
    return found


def _search(documents: Documents, keys: np.ndarray, workers: Workers) -> Counter[tuple[int, str]]:
    """How often each (word key, tag) occurs."""
    return sum(
        workers.map(_tag_counts, documents.pieces() if len(keys) else (), keys), Counter[tuple[int, str]]()
    )


def fates(words: list[str], dictionary: Dictionary, corpus: Segmented, workers: Workers) -> list[Fate]:
    """`words` are in normal form."""
    vocabulary, settings = dictionary.vocabulary, dictionary.settings
    keys, frequencies = word_keys(words), vocabulary.tally.frequencies
    columns = find(vocabulary.keys, keys)
    trained = find(vocabulary.all_keys, keys) >= 0
    tags = _search(corpus.train, keys[trained & (columns < 0)], workers)
    in_tests = _search(corpus.test, keys[~trained], workers)

    def fate(word: str, key: int, column: int) -> tuple[str, str]:
        if column >= 0:
            seen = f"occurs {plural(frequencies[column], 'time')} in the training documents"
            if frequencies[column] < settings.min_count:
                return "threshold", f"is too rare: it {seen}, and --min-count is {settings.min_count}"
            if dictionary.stopped[column]:
                return "stop_list", f"{seen}, and the stop list removes it"
            if column not in dictionary.columns:
                rule = f"--select {settings.select} --max-words {settings.max_words}"
                return "selection", f"{seen}, but is not among the best by {rule}"
            return "kept", f"is in the dictionary: it {seen}"
        if own := [_described(tag, times) for (of, tag), times in tags.most_common() if of == key]:
            return (
                "tag_filter",
                f"is tagged {' and '.join(own)}, which --pos {','.join(settings.pos)} leaves out",
            )
        if any(of == key for of, _ in in_tests):
            return "absent", "occurs only in test documents, and the dictionary comes from the training ones"
        if len(word) > 1 and not corpus.header["came_tagged"] and len(pieces := _cut(word, corpus)) > 1:
            return (
                "split",
                f"is not a word to the tagger, which splits it into {' '.join(pieces)}; see --user-dict",
            )
        return "absent", "is not a word in any training document"

    return [
        Fate(word, *fate(word, key, at)) for word, key, at in zip(words, keys.tolist(), columns, strict=True)
    ]


def _described(tag: str, times: int) -> str:
    kinds = {"a": "adjective", "d": "adverb", "m": "number", "n": "noun", "r": "pronoun", "v": "verb"}
    kind = "English" if tag == "eng" else kinds.get(tag[0])
    return f"{tag} ({f'{kind}, ' if kind else ''}{plural(times, 'time')})"


def _cut(word: str, corpus: Segmented) -> list[str]:
    from lanmu.tagger.tagger import tagger

    return [f"{piece}/{tag}" for piece, tag in tagger(corpus.user_words).as_given([word]).pairs()[0]]
