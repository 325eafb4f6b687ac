"""The page's confusion maps, with the documents behind each cell."""

from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np

from lanmu.base.messages import list_names, tr
from lanmu.base.workers import Workers
from lanmu.evaluate.scores import Answers, confusion_matrix, mistake_matrix
from lanmu.report.examples import UNWANTED, Excerpt, WantedMistakes, excerpts
from lanmu.report.layout import safe, shortened, width
from lanmu.segment.index import SegmentedCorpus
from lanmu.train.model import NO_ANSWER, Model

MAP_CATEGORIES, MAX_WEAKEST, CONFIDENT_MISTAKES = 16, 5, 8
MAX_QUOTED, MAX_NAMED = 1000, 2500  # on the whole page, to keep it under 2 MB
OTHERS = -2  # the column for all the categories that a map leaves out


@dataclass(frozen=True)
class Example:
    id: str
    position: int  # among the corpus's documents
    title: str
    confidence: float
    copies: int  # how many more documents have this text and this mistake
    excerpt: Excerpt


@dataclass
class Cell:
    key: str
    true: int
    taken: int
    title: str
    count: int
    is_right: bool
    level: float  # how dark it is
    positions: list[int]  # of its different texts among the test documents, the most confident first
    examples: list[Example] = field(default_factory=list)
    others: str = ""


def weakest_categories(matrix: np.ndarray) -> list[int]:
    """Those with the lowest accuracy: a quarter of the tested ones, and five at most."""
    tested = np.flatnonzero(matrix.sum(axis=1))
    accuracies = matrix.diagonal()[tested] / matrix.sum(axis=1)[tested]
    lowest = np.argsort(accuracies, kind="stable")[: min(len(tested) // 4, MAX_WEAKEST)]
    return tested[lowest[accuracies[lowest] < accuracies.max()]].tolist()


class HeatMap:
    def __init__(self, model: str, names: list[str], corpus: SegmentedCorpus, answers: Answers) -> None:
        self.model, self.answers, self._all_names, self._test = model, answers, names, corpus.test
        matrix = confusion_matrix(corpus.test.labels, answers.categories, len(names))
        self.weakest = weakest_categories(matrix)
        self.shown = shown = _categories_to_show(matrix, self.weakest)
        self.names = [names[category] for category in shown]
        self.has_long_names = max(map(width, self.names)) > (6 if len(shown) <= 12 else 4)

        # The last two columns are OTHERS and NO_ANSWER, which are their positions from the end.
        left_out = np.delete(matrix[:, :-1], shown, axis=1).sum(axis=1)
        matrix = np.column_stack([matrix[:, :-1], left_out, matrix[:, -1]])
        extra = {
            column: name
            for column, name in {OTHERS: tr("others"), NO_ANSWER: tr("none")}.items()
            if matrix[shown, column].any()
        }
        self.columns, columns = [*self.names, *extra.values()], [*shown, *extra]
        largest = max([matrix[true, taken] for true in shown for taken in columns if true != taken] + [1])

        mistakes, self.copies = self._different_mistakes()
        self.confident = [position for position in mistakes if answers.categories[position] != NO_ANSWER][
            :CONFIDENT_MISTAKES
        ]
        positions = defaultdict(list)
        labels = corpus.test.labels[mistakes]
        taken_for = answers.categories[mistakes]
        for position, true, taken in zip(
            mistakes,
            labels.tolist(),
            np.where(np.isin(taken_for, columns), taken_for, OTHERS).tolist(),
            strict=True,
        ):
            positions[true, taken].append(position)

        def cell(true: int, taken: int) -> Cell:
            count = int(matrix[true, taken])
            level = round(0.08 + 0.6 * min(count / largest, 1) ** 0.7, 2)
            return Cell(
                f"{model}-{true}-{taken}",
                true,
                taken,
                self.title(true, taken),
                count,
                true == taken,
                level,
                positions[true, taken],
            )

        self.rows = [[cell(true, taken) for taken in columns] for true in shown]
        self.cells = [cell for row in self.rows for cell in row if cell.positions]

    def _different_mistakes(self) -> tuple[list[int], dict[int, int]]:
        """Their positions, the most confident first, and how many copies each of them has."""
        wrong = np.flatnonzero(self.answers.categories != self._test.labels)
        wrong = wrong[np.argsort(-self.answers.confidences[wrong].round(9), kind="stable")]
        texts = list(
            zip(self._test.fingerprints[wrong].tolist(), self._test.labels[wrong].tolist(), strict=True)
        )
        firsts: dict[tuple[int, int], int] = {}
        for text, position in zip(texts, wrong.tolist(), strict=True):
            firsts.setdefault(text, position)
        return list(firsts.values()), {firsts[text]: count - 1 for text, count in Counter(texts).items()}

    def mistakes_in(self, true: int, taken: int) -> list[int]:
        """The positions for any cell, whether or not the map shows it."""
        mistakes = np.array(list(self.copies), np.intp)
        answers = self.answers.categories[mistakes]
        is_in_column = ~np.isin(answers, [*self.shown, NO_ANSWER]) if taken == OTHERS else answers == taken
        return mistakes[is_in_column & (self._test.labels[mistakes] == true)].tolist()

    def title(self, true: int, taken: int) -> str:
        if taken == NO_ANSWER:
            return tr("{category} with no known word", category=self._all_names[true])
        if taken == OTHERS:
            return tr("{category} taken for the other categories", category=self._all_names[true])
        return tr(
            "{category} taken for {answer}", category=self._all_names[true], answer=self._all_names[taken]
        )


def _categories_to_show(matrix: np.ndarray, weakest: list[int]) -> list[int]:
    """The weakest, and then those with the largest confusions."""
    mistakes = mistake_matrix(matrix)
    cells = np.argsort(-mistakes, axis=None, kind="stable")[: MAP_CATEGORIES**2]
    involved = np.column_stack(np.divmod(cells, len(mistakes))).ravel().tolist()
    return sorted(list(dict.fromkeys([*weakest, *involved]))[:MAP_CATEGORIES])


def quote(
    corpus: SegmentedCorpus, wanted: list[tuple[Model, HeatMap, list[int]]], workers: Workers
) -> dict[tuple[str, int], Example]:
    """These mistakes of each model, by its name and their positions."""
    test, mistakes = corpus.test, []
    for model, heat, positions in wanted:
        wrong_answers = np.full(len(test), UNWANTED)
        wrong_answers[positions] = heat.answers.categories[positions]
        mistakes.append(WantedMistakes(model, wrong_answers))
    texts, in_corpus = excerpts(test, mistakes, workers), np.flatnonzero(corpus.is_test)
    return {
        (heat.model, position): Example(
            id=corpus.test_ids[position],
            position=int(in_corpus[position]),
            title=heat.title(test.labels[position], heat.answers.categories[position]),
            confidence=heat.answers.confidences[position],
            copies=heat.copies[position],
            excerpt=texts[heat.model, position],
        )
        for _, heat, positions in wanted
        for position in positions
    }


def fill_cells(
    corpus: SegmentedCorpus, maps: list[HeatMap], models: dict[str, Model], workers: Workers
) -> list[Example]:
    """Quote as many documents as the page has room for, and name more.

    It returns the first map's surest mistakes.
    """
    sizes = np.array([len(cell.positions) for heat in maps for cell in heat.cells], int)
    quoted = _fair_share(sizes, MAX_QUOTED)
    named = _fair_share(np.maximum(sizes - quoted, 0), MAX_NAMED)
    wanted = [
        (models[heat.model], heat, [position for cell in heat.cells for position in cell.positions[:quoted]])
        for heat in maps
    ]
    wanted[0][2].extend(maps[0].confident)
    examples = quote(corpus, wanted, workers)
    for heat in maps:
        for cell in heat.cells:
            cell.examples = [examples[heat.model, position] for position in cell.positions[:quoted]]
            rest = cell.positions[quoted:]
            cell.others = list_names(
                (shortened(safe(corpus.test_ids[position]), 60) for position in rest[:named]),
                named,
                len(rest),
            )
    return [examples[maps[0].model, position] for position in maps[0].confident]


def _fair_share(sizes: np.ndarray, total: int) -> int:
    """How many each cell may show, so that all together show no more than `total`."""
    return bisect_right(range(1, total + 1), total, key=lambda each: np.minimum(sizes, each).sum())
