"""Choosing a corpus's documents by their labels, and numbering their categories."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lanmu.base.matrices import Columns
from lanmu.base.messages import LanmuError, later, list_names, tr
from lanmu.base.settings import Settings
from lanmu.corpus.categories import MAX_CATEGORIES, Renames, category_key, find_multiple_label, tidy_label
from lanmu.corpus.document import Document
from lanmu.corpus.names import natural_order
from lanmu.corpus.request import Source
from lanmu.corpus.sheet_format import label_hash
from lanmu.segment.store import DocumentSet

_WRONG_COLUMN = later("If the text was taken for the category, name the right column with --label-column.")


@dataclass(frozen=True)
class Labelled(Columns):
    """Tagged documents, with what the corpus says of each."""

    documents: DocumentSet
    ids: np.ndarray
    categories: np.ndarray  # their names, after --rename
    label_hashes: np.ndarray  # of the labels as they were written, by which a correction knows them
    is_test: np.ndarray


class Chooser:
    """Goes through a source's documents, and takes note of those that the options choose."""

    def __init__(self, source: Source, settings: Settings) -> None:
        self.source, self.corpus, self.renames = source, settings.corpus_path, Renames(settings.rename)
        self.asked = {category_key(name): name for name in settings.categories}
        self.outside = 0  # documents outside the chosen categories or ids
        self.unlabelled_ids: list[str] = []
        self.ids: list[str] = []
        self._labels: list[str] = []
        self._is_test: list[bool] = []
        self._category_of: dict[str, str | None] = {}  # by the label, or None if --categories leaves it out

    def choose(self, is_test: Callable[[Document], bool | None]) -> Iterator[Document]:
        """`is_test` gives None for a document outside the id ranges."""
        for document in self.source.documents:
            if not document.category:
                self.unlabelled_ids.append(document.id)
            elif not self._is_chosen(document.category) or (side := is_test(document)) is None:
                self.outside += 1
            else:
                self.ids.append(document.id)
                self._labels.append(sys.intern(document.category))  # A million rows share a few strings.
                self._is_test.append(side)
                yield document
        self._check_asked_exist()

    def unread(self) -> int | None:
        total = self.source.document_count
        return None if total is None else total - len(self.ids) - len(self.unlabelled_ids) - self.outside

    def labelled(self, documents: DocumentSet) -> Labelled:
        """`documents` are the chosen ones, tagged."""
        hashes = {label: label_hash(label) for label in self._category_of}
        return Labelled(
            documents,
            ids=np.array(self.ids, object),
            categories=np.array([self._category_of[label] for label in self._labels], object),
            label_hashes=np.array([hashes[label] for label in self._labels], np.uint32),
            is_test=np.array(self._is_test, bool),
        )

    def _is_chosen(self, label: str) -> bool:
        if label not in self._category_of:
            name = self.renames.apply(label)
            is_asked = not self.asked or category_key(name) in self.asked or category_key(label) in self.asked
            self._category_of[label] = tidy_label(name) if is_asked else None
            if is_asked and len(self._category_of) > MAX_CATEGORIES:
                self._check_not_too_many()
        return self._category_of[label] is not None

    def _chosen_categories(self) -> list[str]:
        return [name for name in dict.fromkeys(self._category_of.values()) if name is not None]

    def _check_not_too_many(self) -> None:
        if len(names := self._chosen_categories()) > MAX_CATEGORIES:
            _check_single_labels(names, self.corpus)
            raise LanmuError(
                "{corpus}: it is over the limit of {limit:,} categories. {wrong_column}",
                corpus=self.corpus,
                limit=MAX_CATEGORIES,
                wrong_column=tr(_WRONG_COLUMN),
            )

    def _check_asked_exist(self) -> None:
        if self._category_of:
            self.renames.check_exist(self._category_of)
        present = set(map(category_key, [*self._category_of, *self._chosen_categories()]))
        if missing := [name for key, name in self.asked.items() if key not in present]:
            raise LanmuError(
                "--categories: the corpus has no {missing}. Choose from {names}.",
                missing=list_names(missing),
                names=list_names(self._category_of, 20),
            )


def number_categories(labelled: Labelled, settings: Settings) -> tuple[list[list[str]], np.ndarray]:
    """The spellings of each category, such as IT and it, and each document's index among the categories.

    A category's first spelling is the one that most of its training documents have. Categories without
    training documents come last.
    """
    names = labelled.categories.tolist()
    in_training, anywhere = Counter(labelled.categories[~labelled.is_test].tolist()), Counter(names)
    by_key: dict[str, list[str]] = {}
    for name in sorted(anywhere, key=lambda name: (-in_training[name], -anywhere[name], name)):
        by_key.setdefault(category_key(name), []).append(name)
    spellings = sorted(by_key.values(), key=lambda own: (not in_training[own[0]], natural_order(own[0])))
    _check_count([own[0] for own in spellings], len(names), settings)
    _check_single_labels(list(anywhere), settings.corpus_path)
    label_of = {name: label for label, own in enumerate(spellings) for name in own}
    return spellings, np.array([label_of[name] for name in names], np.int64)


def _check_single_labels(names: list[str], corpus: Path) -> None:
    if label := find_multiple_label(names):
        raise LanmuError(
            "{corpus}: the label {label} names several categories, but each document may have only "
            "one category. Keep one label for each, or choose the labels to use with "
            "--categories. {wrong_column}",
            corpus=corpus,
            label=label[:40],
            wrong_column=tr(_WRONG_COLUMN),
        )


def _check_count(names: list[str], documents: int, settings: Settings) -> None:
    corpus = settings.corpus_path
    if len(names) < 2 and settings.categories:
        raise LanmuError(
            "{corpus}: one category only ({name}) is chosen. Add another to --categories.",
            corpus=corpus,
            name=names[0],
        )
    if len(names) < 2 and settings.rename:
        raise LanmuError(
            "--rename leaves one category only ({name}), and training takes two. Merge fewer.", name=names[0]
        )
    if len(names) < 2:
        raise LanmuError(
            "{corpus}: it has one category only ({name}), and training takes two. Name the folder "
            "or table that holds them all.",
            corpus=corpus,
            name=names[0],
        )
    if len(names) > max(20, 0.8 * documents):
        raise LanmuError(
            "{corpus}: it has {count} categories for {documents:,} documents. {wrong_column}",
            corpus=corpus,
            count=len(names),
            documents=documents,
            wrong_column=tr(_WRONG_COLUMN),
        )
