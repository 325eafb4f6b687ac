"""Stage 2: the dictionary, a choice among the vocabulary's words."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from lanmu.base.errors import LanmuError, some
from lanmu.base.matrices import Matrix, find
from lanmu.base.settings import Settings
from lanmu.base.text import word_keys
from lanmu.dictionary.counts import Sample, Tally, Vocabulary
from lanmu.dictionary.selection import ranking
from lanmu.tagger.batch import tag_matches


@dataclass
class Dictionary:
    vocabulary: Vocabulary
    settings: Settings
    stop_words: frozenset[str]
    stopped: np.ndarray  # for each word of the vocabulary
    columns: np.ndarray  # the vocabulary's words that are in, ascending

    def __len__(self) -> int:
        return len(self.columns)

    @cached_property
    def tally(self) -> Tally:
        return self.vocabulary.tally[self.columns]

    def removed(self) -> dict[str, int]:
        """How many words each filter took, in the order in which they apply."""
        frequent = self.vocabulary.tally.frequencies >= self.settings.min_count
        return {
            "tag_filter": len(self.vocabulary.all_keys) - len(frequent),
            "threshold": int((~frequent).sum()),
            "stop_list": int((frequent & self.stopped).sum()),
            "selection": int((frequent & ~self.stopped).sum()) - len(self),
        }

    def idle(self, stop_words: list[str]) -> list[str]:
        """Those of the stop words that another filter removes anyway."""
        places = find(self.vocabulary.keys, word_keys(stop_words))
        frequent = self.vocabulary.tally.frequencies[places] >= self.settings.min_count
        return list(compress(stop_words, (places < 0) | ~frequent))

    def text(self) -> str:
        """`word frequency` lines, the most frequent first."""
        frequencies = self.vocabulary.tally.frequencies
        order = self.columns[np.argsort(-frequencies[self.columns], kind="stable")]
        return "".join(
            map("{} {}\n".format, self.vocabulary.words[order].tolist(), frequencies[order].tolist())
        )


def _choose(tally: Tally, stopped: np.ndarray, settings: Settings) -> np.ndarray:
    columns = np.flatnonzero((tally.frequencies >= settings.min_count) & ~stopped)
    if settings.select:
        columns = np.sort(columns[ranking(tally[columns], settings.select)[: settings.max_words]])
    return columns


def leave_out(
    held: np.ndarray, sample: Sample, whole: Tally, stopped: np.ndarray, settings: Settings
) -> tuple[Tally, Matrix, np.ndarray]:
    """The tally without the `held` rows, and their counts and labels, under the dictionary of the rest."""
    counts, labels = sample.counts[held], sample.labels[held]
    tally = whole - Tally.of(counts, labels, len(whole.sizes))
    columns = _choose(tally, stopped, settings)
    return tally[columns], counts[:, columns], labels


def build_dictionary(vocabulary: Vocabulary, stop_words: frozenset[str], settings: Settings) -> Dictionary:
    _check_tags(vocabulary, settings.pos)
    places = find(vocabulary.keys, word_keys(list(stop_words)))
    stopped = np.zeros(len(vocabulary.keys), bool)
    stopped[places[places >= 0]] = True
    dictionary = Dictionary(
        vocabulary, settings, stop_words, stopped, _choose(vocabulary.tally, stopped, settings)
    )
    if not len(dictionary):
        if dictionary.removed()["stop_list"]:
            cause = "the stop list removes every word that is frequent enough. Take words off it"
        else:
            cause = f"no word occurs {settings.min_count} times in the training documents. Lower --min-count"
        raise LanmuError(f"The dictionary is empty: {cause}, or keep more tags with --pos all.")
    return dictionary


def _check_tags(vocabulary: Vocabulary, pos: tuple[str, ...]) -> None:
    tags = vocabulary.all_tags
    if not tags:
        raise LanmuError("The training documents are all empty. Check the corpus, or its --text-column.")
    # English text has a few nouns too, such as C++ and a stray Chinese name.
    if pos == Settings.pos and vocabulary.english > 20 * vocabulary.tally.frequencies.sum():
        raise LanmuError("The text is English, in which jieba finds no nouns. Give --pos eng or --pos all.")
    for pattern in pos:
        if not any(tag_matches(tag, [pattern]) for tag in tags):
            raise LanmuError(
                f"--pos {pattern} matches no tag in the training documents. "
                f"Give --pos all, or choose from {some(tags, 60)}."
            )
