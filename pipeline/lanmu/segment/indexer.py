"""Taking the roll of a corpus: which documents count, their categories and sides, and what is odd."""

import unicodedata
from array import array
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from lanmu.base import archive
from lanmu.base.errors import LanmuError, plural, some
from lanmu.base.settings import Settings
from lanmu.corpus.document import MOST_CATEGORIES, Document, Source, display_name
from lanmu.corpus.listing import natural_order
from lanmu.corpus.split import Split, hold_out
from lanmu.segment.store import Shard

MOST_NAMED = 100
_WRONG_COLUMN = "If the text was taken for the category, name the right column with --label-column."


def _same_category(name: str) -> str:
    """Sports, sports and Sports. are one category."""
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".。") or name


class Roll:
    def __init__(self, settings: Settings, source: Source) -> None:
        self.settings, self.source = settings, source
        self.split = Split(settings, source.has_test_part)
        self.asked = {_same_category(name): name for name in settings.categories}
        self.spellings: dict[str, int | None] = {}  # category as written -> its number, if it is wanted
        self.ids: list[str] = []
        self.sources, self.spelling, self.tested = array("Q"), array("q"), array("b")
        self.unlabelled: list[str] = []
        self.outside = self.seen = 0

    def wanted(self) -> Iterator[Document]:
        """The documents that the options choose. The caller adds each one's content key to `sources`."""
        for document in self.source.documents():
            self.seen += 1
            if not document.category:
                self.unlabelled.append(document.id)
                continue
            if document.category not in self.spellings:
                self._add_spelling(document.category)
            spelling, tested = self.spellings[document.category], self.split.is_test(document)
            if spelling is None or tested is None:
                self.outside += 1
                continue
            self.ids.append(document.id)
            self.spelling.append(spelling)
            self.tested.append(tested)
            yield document

    def expected(self, new: int) -> int | None:
        """How many documents may need tagging in all, when `new` of those seen so far do."""
        return new + len(self.source.files) - self.seen if self.source.file_each else None

    def _add_spelling(self, name: str) -> None:
        wanted = not self.asked or self.asked.keys() & {
            _same_category(name),
            _same_category(display_name(name)),
        }
        self.spellings[name] = len(self.spellings) if wanted else None
        if wanted and sum(number is not None for number in self.spellings.values()) > MOST_CATEGORIES:
            raise self._error(f"over the limit of {MOST_CATEGORIES:,} categories. {_WRONG_COLUMN}")

    def _error(self, message: str) -> LanmuError:
        return LanmuError(f"{self.settings.corpus_path}: {message}")

    def index(self, shards: list[Shard]) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """The header and the arrays of the corpus's index."""
        self._check_choice()
        sources = np.array(self.sources, np.uint64)
        stored = {part: np.concatenate([getattr(s, part) for s in shards]) for part in Shard._fields[1:]}
        order = np.argsort(stored["sources"])
        places = order[np.searchsorted(stored["sources"][order], sources)]
        damaged = stored["damaged"][places]
        if damaged.all():
            raise self._error(
                "no file is valid UTF-8, GBK or UTF-16 text. Name the encoding with --encoding."
            )
        ids, whole = np.array(self.ids, object), ~damaged
        places, fingerprints = places[whole], stored["fingerprints"][places[whole]]
        categories, labels = self._categories(np.array(self.spelling)[whole])
        if self.split.at_random:
            tested = hold_out(fingerprints, labels, self.split.share, self.settings.seed)
        else:
            tested = np.array(self.tested, bool)[whole]
        self.split.check(tested)
        if len(set(labels[~tested].tolist())) < 2:
            raise self._error("the training documents are all of one category. Change the split.")

        starts = np.cumsum([0, *(len(shard.sources) for shard in shards)])
        owners = np.searchsorted(starts, places, "right") - 1
        used, shard = np.unique(owners, return_inverse=True)
        found = {"damaged": ids[damaged], "unlabelled": np.array(self.unlabelled, object)}
        found["garbled"] = ids[whole][stored["garbled"][places]]
        found |= {kind: ids[whole][odd] for kind, odd in oddities(fingerprints, labels, tested).items()}
        header = {
            "form": self.source.form,
            "split": str(self.split),
            "notes": self.source.notes,
            "outside": self.outside,
            "came_tagged": int(stored["given"][places].sum()),
            "problems": {k: {"count": len(v), "ids": v[:MOST_NAMED].tolist()} for k, v in found.items()},
            "categories": categories,
            "shards": [shards[number].name for number in used],
        }
        return header, {
            "ids": archive.from_strings([name.replace("\0", "") for name in ids[whole]]),
            "sources": sources[whole],
            "shard": shard,
            "row": places - starts[owners],
            "labels": labels,
            "fingerprints": fingerprints,
            "lengths": stored["lengths"][places],
            "tested": tested,
        }

    def _check_choice(self) -> None:
        there = {_same_category(form) for name in self.spellings for form in (name, display_name(name))}
        if missing := [name for same, name in self.asked.items() if same not in there]:
            raise LanmuError(
                f"--categories: the corpus has no {some(missing)}. Choose from {some(self.spellings, 20)}."
            )
        if self.outside and not self.ids:
            self.split.check(np.zeros(0, bool))
        if not self.ids:
            raise self._error("no documents with a category. Check that this is the corpus.")

    def _categories(self, spelling: np.ndarray) -> tuple[list[str], np.ndarray]:
        """The categories in order, each under its commonest spelling, and the documents' numbers in it."""
        written, groups = list(self.spellings), dict[str, list[int]]()
        uses = Counter(spelling.tolist())
        for number in sorted(uses, key=lambda number: (-uses[number], written[number])):
            groups.setdefault(_same_category(written[number]), []).append(number)
        ordered = sorted(groups.values(), key=lambda group: natural_order(written[group[0]]))
        labels = np.zeros(len(written), np.int64)
        for label, group in enumerate(ordered):
            labels[group] = label
            if len(group) > 1:
                self.source.notes.append(f"Taken as one category: {some(written[n] for n in group)}.")
        if len(ordered) < 2:
            fix = "Add one to --categories" if self.asked else "Name the folder or table that holds them all"
            raise self._error(f"one category only ({written[ordered[0][0]]}), and it takes two. {fix}.")
        if len(ordered) > max(20, 0.8 * len(spelling)):
            raise self._error(
                f"{len(ordered)} categories for {plural(len(spelling), 'document')}. {_WRONG_COLUMN}"
            )
        return [written[group[0]] for group in ordered], labels[spelling]


def oddities(fingerprints: np.ndarray, labels: np.ndarray, tested: np.ndarray) -> dict[str, np.ndarray]:
    """Which documents are empty, repeat an earlier one, have a copy under another label, or leak."""
    filled = fingerprints != 0
    _, firsts, group = np.unique(fingerprints, return_index=True, return_inverse=True)
    disputed = np.bincount(group, labels != labels[firsts][group]) > 0
    trained = np.bincount(group, ~tested) > 0
    return {
        "empty": ~filled,
        "repeated": filled & (firsts[group] != np.arange(len(group))),
        "labelled_two_ways": filled & disputed[group],
        "also_in_training": filled & tested & trained[group],
    }
