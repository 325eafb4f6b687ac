"""Words and parts of speech, exactly as `jieba.posseg.cut` gives them."""

import math
import os
import re
import threading
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from lanmu.base.errors import LanmuError
from lanmu.base.text import Strings, clean, key_powers
from lanmu.tagger import pretagged as given
from lanmu.tagger.batch import Tagged
from lanmu.tagger.prepared import jieba_tables, load_kernels
from lanmu.tagger.tables import GIVEN, Hmm, Lexicon
from lanmu.tagger.user_words import UserWord, read_lines, resolve

UserDictionary = str | os.PathLike[str] | Sequence[str] | None  # a file, or its lines
MOST_TAGS = 256
_ALL_HAN = re.compile("[\u4e00-\u9fd5]+")
_MEMO_SLOTS = 1 << 19
_NO_LOOSE_WORDS = np.zeros((0, 2), np.int32)
_building = threading.Lock()
_this_thread = threading.local()


class Tagger:
    """Safe to share between threads. Get one from `tagger()`."""

    def __init__(self, user_words: tuple[UserWord, ...]) -> None:
        self.kernels = load_kernels()
        header, arrays = jieba_tables()
        self.hmm = Hmm(*(arrays[name] for name in Hmm._fields))
        self.tags = list(dict.fromkeys([*header["tags"], *(entry.tag for entry in user_words)]))
        if len(self.tags) > MOST_TAGS:
            raise LanmuError(
                f"The user dictionary has more than {MOST_TAGS - len(header['tags'])} tags of its own. "
                "Write each line as: word frequency tag."
            )
        frequencies = [0, *arrays["frequencies"].tolist()]
        own = {
            entry.word: 256 * place + self.tags.index(entry.tag)
            for place, entry in enumerate(user_words, len(frequencies))
        }
        frequencies += [*(entry.frequency for entry in user_words), 1]
        total = header["total"] + sum(entry.frequency for entry in user_words)
        # math.log, as in jieba: numpy's may differ in the last bit and break a tie the other way.
        weights = np.array([math.log(n) - math.log(total) if n else -math.inf for n in frequencies])
        added = Strings.of(list(own))
        trie, edges = self.kernels.build_trie(
            np.concatenate([arrays["codes"], added.codes]),
            np.concatenate([arrays["starts"], arrays["starts"][-1] + added.starts[1:]]),
            np.concatenate([arrays["words"], np.array(list(own.values()), np.int64)]),
        )
        self.lexicon = Lexicon(trie, edges, weights)

        # jieba finds these only as they are spelled, or not at all.
        loose = [word for word in own if frequencies[own[word] >> 8] and not _ALL_HAN.fullmatch(word)]
        self.loose_trie = None
        if loose:
            entries = np.array([own[word] for word in loose], np.int64)
            self.loose_trie, _ = self.kernels.build_trie(*Strings.of(loose).folded(), entries)

    def as_given(self, texts: Sequence[str]) -> Tagged:
        """Tag the texts as they stand."""
        return self._tag(Strings.of(texts), np.zeros(len(texts), bool))

    def documents(self, texts: Sequence[str]) -> Tagged:
        """Clean the texts and tag them. One that is already tagged keeps its own words and tags."""
        return self._tag(clean(texts), np.array([given.is_tagged(text) for text in texts], bool))

    def _tag(self, texts: Strings, is_given: np.ndarray) -> Tagged:
        if not hasattr(_this_thread, "memo"):
            _this_thread.memo = np.zeros((_MEMO_SLOTS, 2), np.uint64)
        loose = _NO_LOOSE_WORDS
        if self.loose_trie is not None:
            loose = self.kernels.find_loose(*texts.folded(), self.loose_trie)
        tokens, starts, letters, letter_starts, term_tags = self.kernels.cut(
            *texts, is_given, _spaces(), self.lexicon, loose, self.hmm, _this_thread.memo
        )
        terms, tags = Strings(letters, letter_starts), self.tags
        if is_given.any():
            terms, term_tags, tags = _split_given(terms, term_tags, tags)

        blank = _spaces()[terms.codes[terms.starts[:-1]]]
        keys = np.where(blank, 0, terms.folded().keys())
        lengths = np.where(blank, 0, np.diff(terms.starts))
        powers = key_powers(lengths.max(initial=0))
        fingerprints, sizes = self.kernels.fingerprint(tokens, starts, keys, lengths, powers)
        data, indices, indptr = self.kernels.count(tokens, starts)
        return Tagged(
            {
                "tokens": tokens,
                "token_starts": starts,
                "letters": terms.codes,
                "letter_starts": terms.starts,
                "term_tags": term_tags,
                "keys": keys,
                "data": data,
                "indices": indices,
                "indptr": indptr,
                "fingerprints": fingerprints,
                "lengths": sizes,
                "given": is_given,
            },
            tags,
        )


def _split_given(
    terms: Strings, term_tags: np.ndarray, tags: list[str]
) -> tuple[Strings, np.ndarray, list[str]]:
    pairs = [
        given.split(term) if tag == GIVEN else (term, tags[tag])
        for term, tag in zip(terms.tolist(), term_tags.tolist(), strict=True)
    ]
    numbers: dict[str, int] = {}
    term_tags = np.array([numbers.setdefault(tag, len(numbers)) for _, tag in pairs], np.int64)
    return Strings.of([word for word, _ in pairs]), term_tags, list(numbers)


@cache
def _spaces() -> np.ndarray:
    table = np.zeros(0x110000, bool)
    table[[code for code in range(0x3001) if chr(code).isspace()]] = True
    return table


_built = lru_cache(maxsize=4)(Tagger)
_resolved = lru_cache(maxsize=4)(resolve)


def tagger(user_words: tuple[UserWord, ...] = ()) -> Tagger:
    with _building:
        return _built(user_words)


def load_user_words(source: UserDictionary) -> tuple[UserWord, ...]:
    if isinstance(source, str | os.PathLike):
        source = read_lines(Path(source))
    if not isinstance(source, list | tuple | None) or not all(isinstance(line, str) for line in source or ()):
        raise LanmuError("user_dict: give the path of a file, or a list of its lines.")
    return _resolved(tuple(source or ()))


def tag(text: str, user_dict: UserDictionary = None) -> list[tuple[str, str]]:
    """The words of `text` with their parts of speech, the same as from `jieba.posseg.cut`.

    >>> tag("他买了书")
    [('他', 'r'), ('买', 'v'), ('了', 'ul'), ('书', 'n')]
    """
    if not isinstance(text, str):
        raise LanmuError(f"tag() takes one string, not {type(text).__name__}.")
    return tagger(load_user_words(user_dict)).as_given([text]).pairs()[0]
