"""The installed jieba's dictionary and HMM as flat arrays."""

import warnings
from collections import defaultdict
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import numpy as np

from lanmu.base import archive
from lanmu.base.strings import Strings, running_total

FIRST_HAN, LAST_HAN = 0x4E00, 0x9FD5
STATES = 256
MISSING_EMISSION = -3.14e100
# The tags that the kernel gives by rule. PRETAGGED marks a `word/tag` token of text that came tagged.
FIXED_TAGS = ["x", "m", "eng", ""]
OTHER, NUMBER, ENG, PRETAGGED = range(4)


# numba takes named tuples, but not dataclasses.
class Lexicon(NamedTuple):
    trie: np.ndarray
    edges: np.ndarray
    weights: np.ndarray  # log P(word), by frequency; first -inf for no word, last for a word seen once


class Hmm(NamedTuple):
    """Han character i has two lists of states with their emissions, end to end in `states`.

    List 2i holds the states that jieba tries first, and list 2i + 1 all that ever emit it.
    """

    list_starts: np.ndarray
    states: np.ndarray
    emissions: np.ndarray
    openings: np.ndarray
    arrivals: np.ndarray  # [to, from]: log transition probabilities
    tags: np.ndarray  # a state's low six bits -> tag number


@dataclass(frozen=True)
class JiebaTables:
    tags: list[str]
    words: Strings
    entries: np.ndarray  # for each word, 256 · (1 + its index in `frequencies`) + its index in `tags`
    frequencies: np.ndarray  # the different frequencies
    total: int  # of all words' frequencies
    hmm: Hmm

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> "JiebaTables":
        return cls(
            tags=archive.to_strings(arrays["tag_names"]),
            words=Strings(arrays["codes"], arrays["starts"]),
            entries=arrays["entries"],
            frequencies=arrays["frequencies"],
            total=int(arrays["total"]),
            hmm=Hmm(*(arrays[name] for name in Hmm._fields)),
        )


def jieba_folder() -> Path:
    spec = find_spec("jieba")
    assert spec and spec.origin
    return Path(spec.origin).parent


def import_jieba(module: str = "jieba") -> ModuleType:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # jieba has invalid escapes, and imports pkg_resources.
        return import_module(module)


def build_arrays() -> dict[str, np.ndarray]:
    """The arrays of `JiebaTables`, ready for the cache."""
    lines = [line.split() for line in (jieba_folder() / "dict.txt").read_text("utf-8").splitlines()]
    entries = {word: (int(frequency), tag) for word, frequency, tag in lines}
    # Common words go first, which keeps them close in memory and first in their hash chains.
    words = sorted(entries, key=lambda word: -entries[word][0])
    posseg = import_jieba("jieba.posseg")
    tags = FIXED_TAGS + sorted(
        ({tag for _, tag in entries.values()} | {tag for _, tag in posseg.trans_P}) - set(FIXED_TAGS)
    )
    numbers = {tag: number for number, tag in enumerate(tags)}
    frequencies, ranks = np.unique([entries[word][0] for word in words], return_inverse=True)
    spellings = Strings.of(words)
    return {
        "tag_names": archive.from_strings(tags),
        "codes": spellings.codes,
        "starts": spellings.starts,
        "entries": ((ranks + 1) * 256 + [numbers[entries[word][1]] for word in words]).astype(np.int32),
        "frequencies": frequencies,
        # jieba's total counts a word that is listed twice both times.
        "total": np.array(sum(int(frequency) for _, frequency, _ in lines)),
        **_hmm(posseg, numbers)._asdict(),
    }


def _hmm(posseg: ModuleType, tag_numbers: dict[str, int]) -> Hmm:
    states = {state: number for number, state in enumerate(sorted(posseg.trans_P))}
    emitted: dict[str, dict[int, float]] = defaultdict(dict)
    arrivals = np.full((STATES, STATES), -np.inf)
    for state, number in states.items():
        for char, score in posseg.emit_P[state].items():
            emitted[char][number] = score
        for target, score in posseg.trans_P[state].items():
            arrivals[states[target], number] = score
    lists = []
    for char in map(chr, range(FIRST_HAN, LAST_HAN + 1)):
        usual = sorted(states[state] for state in posseg.char_state_tab_P.get(char, ()))
        lists += [{state: emitted[char].get(state, MISSING_EMISSION) for state in usual}, emitted[char]]
    return Hmm(
        list_starts=running_total([len(entries) for entries in lists]),
        states=np.array([state for entries in lists for state in entries], np.uint8),
        emissions=np.array([score for entries in lists for score in entries.values()]),
        openings=np.array([posseg.start_P[state] for state in states]),
        arrivals=arrivals,
        tags=np.array([tag_numbers[tag] for position, tag in states if position == "B"], np.uint8),
    )
