"""report.html: one file, which stays under 2 MB for any corpus because everything in it is capped."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from lanmu.base.workers import Workers
from lanmu.dictionary.stage import Dictionary
from lanmu.evaluate.compare import SettingResult
from lanmu.evaluate.results import CategoryScores, Report
from lanmu.evaluate.scores import PRECISION_TARGETS, Answers
from lanmu.evaluate.suggest import suggest_stop_words
from lanmu.report import terminal, wording
from lanmu.report.confusion_map import build_confusions
from lanmu.report.curves import panels
from lanmu.report.examples import telling_words
from lanmu.report.layout import percent, safe
from lanmu.report.recipe import build_recipe
from lanmu.report.templating import template
from lanmu.segment.index import SegmentedCorpus
from lanmu.train.model import Model

MAX_MAPS, MAX_BARS = 3, 1200
TELLING_CATEGORIES, SUGGESTIONS = 200, 15


@dataclass(frozen=True)
class PageInputs:
    report: Report
    corpus: SegmentedCorpus
    dictionary: Dictionary
    models: dict[str, Model]
    answers: dict[str, Answers]
    stop_lines: list[str]
    comparison: list[SettingResult]
    is_comparison_outdated: bool


def render_page(inputs: PageInputs, workers: Workers) -> str:
    report, corpus, dictionary = inputs.report, inputs.corpus, inputs.dictionary
    names = [safe(wording.category_name(category)) for category in corpus.categories]
    mapped = [inputs.models[name] for name in report.best_first()[:MAX_MAPS]]
    with ThreadPoolExecutor(1) as pool:  # The two slow parts overlap.
        suggestions = pool.submit(suggest_stop_words, dictionary, SUGGESTIONS)
        confusions = build_confusions(corpus, names, mapped, inputs.answers, workers)
        telling = telling_words(dictionary, TELLING_CATEGORIES)
        page_template = template("report.html")
    categories, open_bars = terminal.categories_to_show(report.models)
    return page_template.render(
        report=report,
        category_count=len(names),
        edits=_edit_lines(report),
        changes=_change_lines(report),
        caveats=terminal.caveats(report),
        precision={
            name: [terminal.precision_cell(point) for point in m.precision_targets.values()]
            for name, m in report.models.items()
        },
        precision_targets=PRECISION_TARGETS,
        with_encoder=[model.name for model in mapped if model.has_encoder],
        tested_count=len(categories),
        open_bars=open_bars,
        bars=_bars(report, categories[: MAX_BARS // len(report.models)]),
        confusions=confusions,
        telling=list(zip(names, telling, strict=False)),
        suggestions=suggestions.result(),
        passages=[(safe(wording.category_name(one.category)), one) for one in report.boilerplate],
        problems=wording.problem_lines(report.problems, named=5),
        curves=inputs.comparison and panels(inputs.comparison),
        curves_outdated=inputs.is_comparison_outdated,
        recipe=build_recipe(dictionary.settings, inputs.stop_lines, corpus.header.preparation.user_words),
        split=wording.split_text(corpus.summary.split, dictionary.settings),
    )


def _bars(report: Report, categories: list[str]) -> list[tuple[str, dict[str, CategoryScores]]]:
    """Each category's name, with its scores by model."""
    return [
        (
            safe(wording.category_name(category)),
            {name: m.categories[category] for name, m in report.models.items()},
        )
        for category in categories
    ]


def _edit_lines(report: Report) -> list[str]:
    if report.changes is None:
        return []
    if report.changes.unchanged:
        return ["Nothing has changed."]
    return terminal.edit_lines(report.changes, report.dictionary_size)


def _change_lines(report: Report) -> dict[str, str]:
    """A sentence for each model that ran before the edit too."""
    changes = report.changes.models if report.changes and not report.changes.unchanged else {}
    return {
        name: f"Was {percent(change.accuracy_before, 2)}. {terminal.paired_result(change)}."
        for name, change in changes.items()
    }
