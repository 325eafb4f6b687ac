"""The page's confusion maps, with the documents behind each cell."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from lanmu.base.messages import list_names
from lanmu.base.workers import Workers
from lanmu.evaluate.scores import Answers, confusion_matrix
from lanmu.report.examples import UNWANTED, Excerpt, WantedMistakes, excerpts
from lanmu.report.layout import safe, shortened, width
from lanmu.segment.index import SegmentedCorpus
from lanmu.train.model import NO_ANSWER, Model

MAP_CATEGORIES, CONFIDENT_MISTAKES = 16, 8
MAX_QUOTED, MAX_QUOTED_PER_CELL = 400, 10
MAX_NAMED, MAX_NAMED_PER_CELL = 2500, 40


@dataclass(frozen=True)
class Example:
    id: str
    title: str
    confidence: float
    excerpt: Excerpt


@dataclass
class Cell:
    key: str
    title: str
    count: int
    is_right: bool
    level: float  # how dark it is
    positions: list[int]  # of its mistakes among the test documents, the most confident first
    examples: list[Example] = field(default_factory=list)
    others: str = ""


class HeatMap:
    def __init__(self, model: str, names: list[str], labels: np.ndarray, answers: Answers) -> None:
        self.model, self.answers = model, answers
        matrix = confusion_matrix(labels, answers.categories, len(names))
        mistakes = matrix.copy()
        np.fill_diagonal(mistakes, 0)
        shown = _most_confused(mistakes[:, :-1])
        columns = [*shown, NO_ANSWER] if matrix[shown, NO_ANSWER].any() else shown
        self.names = [names[category] for category in shown]
        self.columns = self.names + ["none"] * (len(columns) - len(shown))
        self.has_long_names = max(map(width, self.names)) > (6 if len(shown) <= 12 else 4)

        wrong = np.flatnonzero(answers.categories != labels)
        wrong = wrong[np.argsort(-answers.confidences[wrong].round(9), kind="stable")]
        self.confident = wrong[answers.categories[wrong] != NO_ANSWER][:CONFIDENT_MISTAKES].tolist()
        positions = defaultdict(list)
        for position, true, taken in zip(
            wrong.tolist(), labels[wrong].tolist(), answers.categories[wrong].tolist(), strict=True
        ):
            positions[true, taken].append(position)
        largest = max(mistakes[np.ix_(shown, columns)].max(), 1)

        def cell(true: int, taken: int) -> Cell:
            level = round(0.08 + 0.6 * float(mistakes[true, taken] / largest) ** 0.7, 2)
            title, count = _mistake_title(names, true, taken), int(matrix[true, taken])
            return Cell(f"{model}-{true}-{taken}", title, count, true == taken, level, positions[true, taken])

        self.rows = [[cell(true, taken) for taken in columns] for true in shown]
        self.cells = [cell for row in self.rows for cell in row if cell.positions]


@dataclass(frozen=True)
class Confusions:
    maps: list[HeatMap]
    quoted_per_cell: int
    named_per_cell: int
    confident: list[Example]  # the first model's surest mistakes


def build_confusions(
    corpus: SegmentedCorpus,
    names: list[str],
    models: list[Model],
    answers: dict[str, Answers],
    workers: Workers,
) -> Confusions:
    labels = corpus.test.labels
    maps = [HeatMap(model.name, names, labels, answers[model.name]) for model in models]
    sizes = np.array([len(cell.positions) for heat in maps for cell in heat.cells])
    quoted = _fair_share(sizes, MAX_QUOTED_PER_CELL, MAX_QUOTED)
    named = _fair_share(np.maximum(sizes - quoted, 0), MAX_NAMED_PER_CELL, MAX_NAMED)

    wanted = []
    for model, heat in zip(models, maps, strict=True):
        positions = [position for cell in heat.cells for position in cell.positions[:quoted]]
        positions += heat.confident if heat is maps[0] else []
        wrong_answers = np.full(len(labels), UNWANTED)
        wrong_answers[positions] = heat.answers.categories[positions]
        wanted.append(WantedMistakes(model, wrong_answers))
    texts = excerpts(corpus.test, wanted, workers)

    def example(heat: HeatMap, position: int) -> Example:
        title = _mistake_title(names, labels[position], heat.answers.categories[position])
        return Example(
            corpus.test_ids[position], title, heat.answers.confidences[position], texts[heat.model, position]
        )

    for heat in maps:
        for cell in heat.cells:
            cell.examples = [example(heat, position) for position in cell.positions[:quoted]]
            other_ids = [corpus.test_ids[position] for position in cell.positions[quoted:]]
            cell.others = list_names(
                (shortened(safe(name), 60) for name in other_ids[:named]), named, len(other_ids)
            )
    return Confusions(maps, quoted, named, [example(maps[0], position) for position in maps[0].confident])


def _mistake_title(names: list[str], true: int, taken: int) -> str:
    if taken == NO_ANSWER:
        return f"{names[true]} with no known word"
    return f"{names[true]} taken for {names[taken]}"


def _most_confused(mistakes: np.ndarray) -> list[int]:
    cells = np.argsort(-mistakes, axis=None, kind="stable")[: MAP_CATEGORIES**2]
    involved = dict.fromkeys(np.column_stack(np.divmod(cells, len(mistakes))).ravel().tolist())
    return sorted(list(involved)[:MAP_CATEGORIES])


def _fair_share(sizes: np.ndarray, limit: int, total: int) -> int:
    """How many each cell may show, up to `limit`, so that all together show no more than `total`."""
    return next((each for each in range(limit, 1, -1) if np.minimum(sizes, each).sum() <= total), 1)
