"""report.html: one file, under 2 MB for any corpus, because everything in it is capped."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lanmu.base.errors import some
from lanmu.base.settings import command_line
from lanmu.base.workers import Workers
from lanmu.dictionary.counts import Sample
from lanmu.dictionary.stage import Dictionary
from lanmu.evaluate.stage import Answers, confusion_matrix
from lanmu.evaluate.suggest import suggest
from lanmu.report import text
from lanmu.report.curves import panels
from lanmu.report.examples import UNWANTED, Wanted, excerpts, telling_words
from lanmu.report.layout import percent, safe, shortened, width
from lanmu.report.templating import template
from lanmu.segment.stage import Segmented
from lanmu.train.model import NO_ANSWER, Model

MOST_MAPS, MAP_CATEGORIES = 3, 16
MOST_EXAMPLES, MOST_PER_CELL, CONFIDENT = 400, 10, 8
MOST_NAMED, MOST_NAMED_PER_CELL = 2500, 40
MOST_BARS = 1200
TELLING_CATEGORIES, SUGGESTIONS = 200, 15


@dataclass
class Cell:
    key: str
    title: str
    count: int
    is_right: bool
    level: float
    places: list[int]  # among the test documents, the most confident first
    examples: list[dict[str, Any]] = field(default_factory=list)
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
        self.confident = wrong[answers.categories[wrong] != NO_ANSWER][:CONFIDENT].tolist()
        places = defaultdict(list)
        for place, *cell in zip(
            wrong.tolist(), labels[wrong].tolist(), answers.categories[wrong].tolist(), strict=True
        ):
            places[tuple(cell)].append(place)
        most = max(mistakes[np.ix_(shown, columns)].max(), 1)
        self.rows = [
            [
                Cell(
                    f"{model}-{true}-{taken}",
                    mistake_title(names, true, taken),
                    int(matrix[true, taken]),
                    true == taken,
                    round(0.08 + 0.6 * float(mistakes[true, taken] / most) ** 0.7, 2),
                    places[true, taken],
                )
                for taken in columns
            ]
            for true in shown
        ]
        self.cells = [cell for row in self.rows for cell in row if cell.places]


def mistake_title(names: list[str], true: int, taken: int) -> str:
    return (
        f"{names[true]} with no known word"
        if taken == NO_ANSWER
        else f"{names[true]} taken for {names[taken]}"
    )


def _most_confused(mistakes: np.ndarray) -> list[int]:
    cells = np.argsort(-mistakes, axis=None, kind="stable")[: MAP_CATEGORIES**2]
    involved = dict.fromkeys(np.column_stack(np.divmod(cells, len(mistakes))).ravel().tolist())
    return sorted(list(involved)[:MAP_CATEGORIES])


def _share(sizes: np.ndarray, most: int, total: int) -> int:
    """How many each cell may show, up to `most`, so that all together show no more than `total`."""
    return next((each for each in range(most, 1, -1) if np.minimum(sizes, each).sum() <= total), 1)


def _confusions(
    corpus: Segmented, names: list[str], models: list[Model], answers: dict[str, Answers], workers: Workers
) -> dict[str, Any]:
    labels = corpus.test.labels
    maps = [HeatMap(model.name, names, labels, answers[model.name]) for model in models]
    sizes = np.array([len(cell.places) for heat in maps for cell in heat.cells])
    per_cell = _share(sizes, MOST_PER_CELL, MOST_EXAMPLES)
    named = _share(np.maximum(sizes - per_cell, 0), MOST_NAMED_PER_CELL, MOST_NAMED)
    wanted = []
    for model, heat in zip(models, maps, strict=True):
        places = [place for cell in heat.cells for place in cell.places[:per_cell]]
        places += heat.confident if heat is maps[0] else []
        chosen = np.full(len(labels), UNWANTED)
        chosen[places] = heat.answers.categories[places]
        wanted.append(Wanted(model, chosen))
    found = excerpts(corpus.test, wanted, workers)

    def example(heat: HeatMap, place: int) -> dict[str, Any]:
        pieces, words = found[heat.model, place]
        confidence = heat.answers.confidences[place]
        return {"id": corpus.test_ids[place], "confidence": confidence, "pieces": pieces, "words": words}

    for heat in maps:
        for cell in heat.cells:
            cell.examples = [example(heat, place) for place in cell.places[:per_cell]]
            cell.others = some(
                (shortened(safe(corpus.test_ids[at]), 60) for at in cell.places[per_cell:]), named
            )
    best = maps[0]
    confident = [
        (mistake_title(names, labels[place], best.answers.categories[place]), example(best, place))
        for place in best.confident
    ]
    return {"maps": maps, "per_cell": per_cell, "named_per_cell": named, "confident": confident}


def _words(names: list[str], dictionary: Dictionary, sample: Sample) -> dict[str, Any]:
    shown = list(range(min(len(names), TELLING_CATEGORIES)))
    return {
        "telling": list(zip(names, telling_words(dictionary, shown), strict=False)),
        "suggestions": suggest(dictionary, sample, SUGGESTIONS),
    }


def _figures(report: text.Report) -> dict[str, Any]:
    models, changes = report["models"], report["changes"]
    shown, open_bars = text.categories_to_show(report)
    changed = changes and not changes["unchanged"]
    return {
        "tested_count": len(shown),
        "open_bars": open_bars,
        "bars": [
            (
                safe(text.category_name(category)),
                {name: model["categories"][category] for name, model in models.items()},
            )
            for category in shown[: MOST_BARS // len(models)]
        ],
        "edits": text.edit_lines(report) if changed else ["Nothing has changed."] if changes else [],
        "changes": {
            name: f"Was {percent(change['accuracy_before'], 2)}. {text.paired_result(change)}."
            for name, change in (changes["models"] if changed else {}).items()
        },
        "caveats": text.caveats(report),
        "problems": text.problem_lines(report["problems"], named=5),
    }


def render(
    report: text.Report,
    corpus: Segmented,
    dictionary: Dictionary,
    sample: Sample,
    models: list[Model],
    answers: dict[str, Answers],
    comparison: dict[str, Any] | None,
    workers: Workers,
) -> str:
    names = [safe(text.category_name(category)) for category in corpus.categories]
    by_name = {model.name: model for model in models}
    mapped = [by_name[name] for name in text.best_first(report)[:MOST_MAPS]]
    confusions, words = Workers(workers.jobs).map(
        lambda make: make(),
        [
            lambda: _confusions(corpus, names, mapped, answers, workers),
            lambda: _words(names, dictionary, sample),
        ],
    )
    return template("report.html").render(
        report=report,
        category_count=len(names),
        options=command_line(dictionary.settings.options(in_full=True)),
        split=corpus.header["split"],
        curves=comparison and panels(comparison["rows"]),
        curves_outdated=comparison and comparison["outdated"],
        **_figures(report),
        **confusions,
        **words,
    )
