"""The charts of a comparison, of precision and of the history."""

import math
from statistics import median
from typing import Any

from lanmu.base.messages import tr
from lanmu.dictionary.selection import SELECTORS
from lanmu.evaluate.scores import ModelScores
from lanmu.report.charts import Chart, Point, Series, line_chart
from lanmu.report.layout import percent
from lanmu.report.templating import template
from lanmu.tools.changes import PastRun
from lanmu.tools.compare import SettingResult
from lanmu.train.models import learner_for

MIN_RANGE, MAX_RANGE = 0.02, 0.1  # of the accuracies that a model's chart shows
MAX_RUNS, MAX_MODELS = 200, 5


def comparison_charts(results: list[SettingResult]) -> list[Chart]:
    """One for each model, the best first. Sizes are on a log scale."""
    models = dict.fromkeys(row.model for row in results)
    return [_model_chart([row for row in results if row.model == model], results[0]) for model in models]


def _model_chart(rows: list[SettingResult], best: SettingResult) -> Chart:
    def point(row: SettingResult) -> Point:
        label = tr(
            "{selector}, {words:,} words: {accuracy}",
            selector=row.select or tr("all words"),
            words=row.words,
            accuracy=percent(row.accuracy, 2),
        )
        return Point(math.log(max(row.words, 1)), row.accuracy, label)

    by_size = sorted(rows, key=lambda row: row.words)
    series = [
        Series(selector or tr("all words"), style, points)
        for style, selector in enumerate([None, *SELECTORS])
        if (points := [point(row) for row in by_size if row.select == selector])
    ]
    ticks = {
        point(row).x: f"{row.words / 1000:.3g}k" if row.words >= 1000 else str(row.words) for row in rows
    }
    # The poorest settings would press the good ones together at the top, so the scale stops short of them.
    top = rows[0].accuracy
    lowest = max(
        top - min(max(top - median(row.accuracy for row in rows), MIN_RANGE), MAX_RANGE), rows[-1].accuracy
    )
    x_label = tr("words in the dictionary") if learner_for(rows[0].model).uses_dictionary else tr("features")
    return line_chart(
        rows[0].model, x_label, series, ticks, lowest=lowest, best=point(best) if rows[0] is best else None
    )


def curves_svg(results: list[SettingResult]) -> str:
    pictures: Any = template("pictures.svg").module
    return (
        str(
            pictures.charts(tr("Cross-validated accuracy by dictionary size"), comparison_charts(results))
        ).strip()
        + "\n"
    )


def precision_chart(models: dict[str, ModelScores]) -> Chart | None:
    series = [
        Series(
            name,
            style,
            [
                Point(
                    own.answered,
                    own.precision or 0,
                    f"{percent(own.answered, 0)}: {percent(own.precision or 0)}",
                )
                for own in model.precision_curve
            ],
        )
        for style, (name, model) in enumerate(list(models.items())[:MAX_MODELS], 1)
        if model.precision_curve
    ]
    ticks = {share / 100: f"{share}%" for share in range(0, 101, 20)}
    return line_chart(tr("Precision"), tr("share answered"), series, ticks) if series else None


def history_chart(runs: list[PastRun]) -> Chart | None:
    if len(runs) < 2:
        return None
    runs = runs[-MAX_RUNS:]
    models = list(dict.fromkeys(name for run in reversed(runs) for name in run.accuracies))[:MAX_MODELS]
    series = [
        Series(
            name,
            style,
            [
                Point(run.number, run.accuracies[name], f"{run.number}: {percent(run.accuracies[name], 2)}")
                for run in runs
                if name in run.accuracies
            ],
        )
        for style, name in enumerate(models, 1)
    ]
    return line_chart(tr("Accuracy"), tr("run"), series, {run.number: str(run.number) for run in runs})
