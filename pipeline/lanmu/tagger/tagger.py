"""Words and parts of speech, exactly as `jieba.posseg.cut` gives them."""

import math
import re
import threading
from collections.abc import Sequence
from functools import cache, lru_cache, partial

import numpy as np

from lanmu.base.messages import LanmuError
from lanmu.base.strings import Strings, key_powers
from lanmu.tagger.batch import TaggedBatch
from lanmu.tagger.prepared import Tables, cached_tables, jieba_tables, load_kernels, table_sources
from lanmu.tagger.pretagged import split_token
from lanmu.tagger.tables import PRETAGGED, Lexicon
from lanmu.tagger.user_words import UserDictionary, UserWord, load_user_words

MAX_TAGS = 256
_ALL_HAN = re.compile("[\u4e00-\u9fd5]+")
_MEMO_SLOTS = 1 << 19
_NO_LOOSE_WORDS = np.zeros((0, 2), np.int32)
_building = threading.Lock()
_this_thread = threading.local()


class Tagger:
    """Safe to share between threads. Get one from `get_tagger()`."""

    def __init__(self, user_words: tuple[UserWord, ...]) -> None:
        self.kernels, self.tables = load_kernels(), jieba_tables()
        self.tags = list(dict.fromkeys([*self.tables.tags, *(entry.tag for entry in user_words)]))
        if len(self.tags) > MAX_TAGS:
            raise LanmuError(
                "The user dictionary has more than {limit} tags of its own. Write each line as: word "
                "frequency tag.",
                limit=MAX_TAGS - len(self.tables.tags),
            )
        # The user's words are numbered after jieba's, in the form of `JiebaTables.entries`.
        first_index = 1 + len(self.tables.frequencies)
        entries = {
            word: 256 * index + self.tags.index(tag)
            for index, (word, _, tag) in enumerate(user_words, first_index)
        }
        build = partial(self._build_lexicon, user_words, entries)
        sources = [*table_sources(), __file__, self.kernels.trie.__file__]
        self.lexicon = Lexicon(**(build() if user_words else cached_tables("lexicon", sources, build)))
        self.loose_trie = self._build_loose_trie(user_words, entries)

    def _build_lexicon(self, user_words: tuple[UserWord, ...], entries: dict[str, int]) -> Tables:
        tables = self.tables
        words = Strings.join([tables.words, Strings.of(list(entries))])
        trie, edges = self.kernels.build_trie(
            words.codes,
            words.starts,
            np.concatenate([tables.entries, np.array(list(entries.values()), np.int64)]),
        )
        user_frequencies = [entry.frequency for entry in user_words]
        frequencies = [0, *tables.frequencies.tolist(), *user_frequencies, 1]
        # math.log, as in jieba: numpy's may differ in the last bit and break a tie the other way.
        log_total = math.log(tables.total + sum(user_frequencies))
        weights = np.array([math.log(n) - log_total if n else -math.inf for n in frequencies])
        return Lexicon(trie, edges, weights)._asdict()

    def _build_loose_trie(
        self, user_words: tuple[UserWord, ...], entries: dict[str, int]
    ) -> np.ndarray | None:
        """User words such as Wi-Fi, which jieba finds only exactly as they are spelled, or not at all."""
        frequencies = {entry.word: entry.frequency for entry in user_words}
        loose = [word for word in entries if frequencies[word] and not _ALL_HAN.fullmatch(word)]
        if not loose:
            return None
        folded = Strings.of(loose).folded()
        trie, _ = self.kernels.build_trie(
            folded.codes, folded.starts, np.array([entries[word] for word in loose], np.int64)
        )
        return trie

    def tag_texts(self, texts: Sequence[str]) -> TaggedBatch:
        """Tag the texts exactly as they stand."""
        return self.tag(Strings.of(texts), np.zeros(len(texts), bool))

    def tag(self, texts: Strings, is_pretagged: np.ndarray) -> TaggedBatch:
        """A text that is already tagged keeps its own words and tags."""
        tokens, token_starts, letters, letter_starts, term_tags = self._cut(texts, is_pretagged)
        terms, tags = Strings(letters, letter_starts), self.tags
        if is_pretagged.any():
            terms, term_tags, tags = _split_pretagged(terms, term_tags, tags)

        first_letters = terms.codes[terms.starts[:-1]]
        is_space = _spaces()[first_letters]
        keys = np.where(is_space, 0, terms.folded().keys())
        term_lengths = np.where(is_space, 0, np.diff(terms.starts))
        powers = key_powers(term_lengths.max(initial=0))
        fingerprints, lengths = self.kernels.fingerprint(tokens, token_starts, keys, term_lengths, powers)
        count_values, count_terms, count_starts = self.kernels.count(tokens, token_starts)
        keys_of_words = np.where(_punctuation()[first_letters], 0, keys)
        sketches, sketch_places = self.kernels.sketch(
            tokens, token_starts, keys_of_words, terms.codes, terms.starts
        )
        return TaggedBatch(
            tags=tags,
            letters=terms.codes,
            letter_starts=terms.starts,
            term_tags=term_tags,
            keys=keys,
            tokens=tokens,
            token_starts=token_starts,
            count_terms=count_terms,
            count_values=count_values,
            count_starts=count_starts,
            original_letters=np.zeros(0, np.uint32),
            original_starts=np.zeros(len(token_starts), np.int64),
            fingerprints=fingerprints,
            lengths=lengths,
            sketches=sketches,
            sketch_places=sketch_places,
            is_pretagged=is_pretagged,
            is_web_page=np.zeros(len(lengths), bool),
            flaws=np.zeros(len(lengths), np.uint8),
            content_keys=np.zeros(len(lengths), np.uint64),
        )

    def _cut(self, texts: Strings, is_pretagged: np.ndarray) -> tuple[np.ndarray, ...]:
        if not hasattr(_this_thread, "memo"):
            _this_thread.memo = np.zeros((_MEMO_SLOTS, 2), np.uint64)
        loose = _NO_LOOSE_WORDS
        if self.loose_trie is not None:
            loose = self.kernels.find_loose(texts.folded().codes, texts.starts, self.loose_trie)
        return self.kernels.cut(
            texts.codes,
            texts.starts,
            is_pretagged,
            _spaces(),
            self.lexicon,
            loose,
            self.tables.hmm,
            _this_thread.memo,
        )


def _split_pretagged(
    terms: Strings, term_tags: np.ndarray, tags: list[str]
) -> tuple[Strings, np.ndarray, list[str]]:
    """The terms, their tags' numbers and the tags, with each `word/pos` term taken apart."""
    pairs = [
        split_token(term) if tag == PRETAGGED else (term, tags[tag])
        for term, tag in zip(terms.tolist(), term_tags.tolist(), strict=True)
    ]
    numbers: dict[str, int] = {}
    term_tags = np.array([numbers.setdefault(tag, len(numbers)) for _, tag in pairs], np.int64)
    return Strings.of([word for word, _ in pairs]), term_tags, list(numbers)


@cache
def _spaces() -> np.ndarray:
    """Whether each code point is white space."""
    table = np.zeros(0x110000, bool)
    table[[code for code in range(0x3001) if chr(code).isspace()]] = True
    return table


@cache
def _punctuation() -> np.ndarray:
    """Whether each code point is a mark or a symbol, in the blocks where Chinese text has them."""
    table = np.zeros(0x110000, bool)
    for block in range(0x100), range(0x2000, 0x3040), range(0xFE10, 0xFF66):
        table[block] = [not chr(code).isalnum() for code in block]
    return table


_cached_tagger = lru_cache(maxsize=4)(Tagger)


def get_tagger(user_words: tuple[UserWord, ...] = ()) -> Tagger:
    with _building:
        return _cached_tagger(user_words)


def tag(text: str, user_dict: UserDictionary = None) -> list[tuple[str, str]]:
    """The words of `text` with their parts of speech, the same as from `jieba.posseg.cut`.

    >>> tag("他买了书")
    [('他', 'r'), ('买', 'v'), ('了', 'ul'), ('书', 'n')]
    """
    if not isinstance(text, str):
        raise LanmuError("tag() takes one string, not {kind}.", kind=type(text).__name__)
    return get_tagger(load_user_words(user_dict)).tag_texts([text]).pairs()[0]
