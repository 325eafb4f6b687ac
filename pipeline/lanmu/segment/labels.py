"""From the labels as they were written to numbered categories."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from lanmu.base.messages import LanmuError, later, list_names, tr
from lanmu.base.settings import Settings
from lanmu.corpus.categories import MAX_CATEGORIES, Renames, category_key, find_multiple_label, tidy_label
from lanmu.corpus.names import natural_order

_WRONG_COLUMN = later("If the text was taken for the category, name the right column with --label-column.")
NOT_CHOSEN = -1


@dataclass(frozen=True)
class Categories:
    names: list[str]
    labels: np.ndarray  # each document's index in `names`
    merged: list[list[str]]  # spellings that were taken as one category


class Spellings:
    """Numbers each different label as it comes. One category may have several, such as IT and it."""

    def __init__(self, settings: Settings) -> None:
        self.corpus = settings.corpus_path
        self.asked = {category_key(name): name for name in settings.categories}
        self.renames = Renames(settings.rename)
        self.numbers: dict[str, int] = {}  # by the label as it was written
        # The same for the tidied and renamed labels that --categories allows
        self.chosen: dict[str, int] = {}

    def number_of(self, label: str) -> int:
        """NOT_CHOSEN for a label that --categories leaves out."""
        if label not in self.numbers:
            name = self.renames.apply(label)
            is_chosen = (
                not self.asked or category_key(name) in self.asked or category_key(label) in self.asked
            )
            self.numbers[label] = self.number_of_name(tidy_label(name)) if is_chosen else NOT_CHOSEN
            if len(self.chosen) > MAX_CATEGORIES:
                self._check_single_labels()
                raise LanmuError(
                    "{corpus}: it is over the limit of {limit:,} categories. {wrong_column}",
                    corpus=self.corpus,
                    limit=MAX_CATEGORIES,
                    wrong_column=tr(_WRONG_COLUMN),
                )
        return self.numbers[label]

    def number_of_name(self, name: str) -> int:
        """The same for a name that needs no renaming."""
        return self.chosen.setdefault(name, len(self.chosen))

    def check_asked_exist(self) -> None:
        if self.numbers:
            self.renames.check_exist(self.numbers)
        present = set(map(category_key, [*self.numbers, *self.chosen]))
        if missing := [name for key, name in self.asked.items() if key not in present]:
            raise LanmuError(
                "--categories: the corpus has no {missing}. Choose from {names}.",
                missing=list_names(missing),
                names=list_names(self.numbers, 20),
            )

    def _check_single_labels(self) -> None:
        if label := find_multiple_label(self.chosen):
            raise LanmuError(
                "{corpus}: the label {label} names several categories, but each document may have only "
                "one category. Keep one label for each, or choose the labels to use with "
                "--categories. {wrong_column}",
                corpus=self.corpus,
                label=label[:40],
                wrong_column=tr(_WRONG_COLUMN),
            )

    def categories(self, numbers: np.ndarray, is_test: np.ndarray) -> Categories:
        """The categories in order. Each takes the spelling that most of its training documents have."""
        written = list(self.chosen)
        in_training, anywhere = Counter(numbers[~is_test].tolist()), Counter(numbers.tolist())
        groups: dict[str, list[int]] = {}
        for number in sorted(anywhere, key=lambda n: (-in_training[n], -anywhere[n], written[n])):
            groups.setdefault(category_key(written[number]), []).append(number)
        ordered = sorted(groups.values(), key=lambda g: (not in_training[g[0]], natural_order(written[g[0]])))
        names = [written[group[0]] for group in ordered]
        self._check_count(names, len(numbers))

        label_of_number = np.zeros(len(written), np.int64)
        for label, group in enumerate(ordered):
            label_of_number[group] = label
        merged = [[written[number] for number in group] for group in ordered if len(group) > 1]
        return Categories(names, label_of_number[numbers], merged)

    def labels_among(self, categories: Categories, numbers: np.ndarray) -> np.ndarray:
        """The labels of these spellings. One whose category is gone, or -1, gets a label past the last."""
        labels = {category_key(name): label for label, name in enumerate(categories.names)}
        return np.array(
            [*(labels.get(category_key(name), len(labels)) for name in self.chosen), len(labels)]
        )[numbers]

    def _check_count(self, names: list[str], documents: int) -> None:
        if len(names) < 2 and self.asked:
            raise LanmuError(
                "{corpus}: one category only ({name}) is chosen. Add another to --categories.",
                corpus=self.corpus,
                name=names[0],
            )
        if len(names) < 2 and self.renames.new_names:
            raise LanmuError(
                "--rename leaves one category only ({name}), and training takes two. Merge fewer.",
                name=names[0],
            )
        if len(names) < 2:
            raise LanmuError(
                "{corpus}: it has one category only ({name}), and training takes two. Name the folder "
                "or table that holds them all.",
                corpus=self.corpus,
                name=names[0],
            )
        if len(names) > max(20, 0.8 * documents):
            raise LanmuError(
                "{corpus}: it has {count} categories for {documents:,} documents. {wrong_column}",
                corpus=self.corpus,
                count=len(names),
                documents=documents,
                wrong_column=tr(_WRONG_COLUMN),
            )
        self._check_single_labels()
