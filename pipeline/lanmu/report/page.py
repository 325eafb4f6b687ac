"""report.html: one file, which stays under 2 MB for any corpus because everything in it is capped.

The page has a template for each section, and this file has a function for what each of those needs.
"""

import base64
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import groupby

from markupsafe import Markup

from lanmu.base.digests import digest
from lanmu.base.messages import tr
from lanmu.base.paths import command_line
from lanmu.base.settings import Settings
from lanmu.base.workers import Workers
from lanmu.dictionary.stage import Dictionary
from lanmu.dictionary.stopwords import can_be_listed
from lanmu.evaluate.scores import PRECISION_TARGETS, Answers
from lanmu.models.bert_features import has_encoder
from lanmu.report import changes_text, curves, terminal, wording
from lanmu.report.caveats import caveats
from lanmu.report.confusion_map import HeatMap, fill_cells
from lanmu.report.examples import MAX_WORD_LENGTH
from lanmu.report.layout import percent, safe
from lanmu.report.model_text import history_rows, optimism_text
from lanmu.report.report import Report
from lanmu.report.templating import template
from lanmu.segment.index import SegmentedCorpus
from lanmu.tagger.user_words import UserWord
from lanmu.tools.changes import PastRun
from lanmu.tools.compare import SettingResult
from lanmu.tools.inspection import telling_words
from lanmu.tools.suggest import Suggestion, suggest_stop_words
from lanmu.train.model import Model
from lanmu.train.models import default_model, rank_of

MAX_MAPS, MAX_BARS, MAX_DRAWN_BARS = 3, 1000, 200
TELLING_CATEGORIES, TELLING_WORDS, SUGGESTIONS = 200, 10, 15
LEADERS, MAX_MOVED, NAMED_DOCUMENTS, MAX_RUNS = 8, 40, 10, 30
MAX_CELLS_BESIDE_TRAINING = 4_000_000  # words × categories
Values = dict[str, object]  # for a template


@dataclass(frozen=True)
class Download:
    name: str
    address: str  # a data: URL

    @classmethod
    def of(cls, stem: str, lines: list[str]) -> "Download":
        """The name follows from the lines, so that an earlier download is never taken for this one."""
        content = "".join(f"{line}\n" for line in lines).encode("utf-8-sig", "replace")
        return cls(
            f"{stem}-{digest(lines)[:6]}.txt", f"data:text/plain;base64,{base64.b64encode(content).decode()}"
        )


@dataclass(frozen=True)
class Recipe:
    files: list[Download]
    command: str


def build_recipe(settings: Settings, stop_lines: list[str], user_words: tuple[UserWord, ...]) -> Recipe:
    """The command names the corpus by its full path, so that it works in any folder."""
    files = [Download.of("stopwords", stop_lines)]
    if user_words:
        files.append(Download.of("user-dict", [" ".join(map(str, entry)) for entry in user_words]))
    settings = replace(settings, stopwords=(files[0].name,), user_dict=files[1].name if user_words else None)
    arguments = settings.arguments(always=("pos", "min_count", "models"), show_path=str)
    return Recipe(files, command_line(["lanmu", "run", *arguments]))


@dataclass(frozen=True)
class Comparison:
    results: list[SettingResult]  # the best first
    command: str  # that chooses the best
    is_outdated: bool  # whether the page's run had other stop words or options
    suggested_words: int  # stop words that it left out, because `suggest` chose them


@dataclass(frozen=True)
class PageInputs:
    report: Report
    settings: Settings
    corpus: SegmentedCorpus
    dictionary: Dictionary
    models: dict[str, Model]
    answers: dict[str, Answers]
    stop_lines: list[str]
    comparison: Comparison | None
    digests: str  # by which a later comparison tells whether it belongs on this page
    history: list[PastRun]

    @property
    def ranked_models(self) -> list[str]:
        """Their names, starting with the default model."""
        return sorted(self.models, key=rank_of)


@dataclass(frozen=True)
class Page:
    inputs: PageInputs
    values: Values

    @classmethod
    def of(cls, inputs: PageInputs, suggestions: Future[list[Suggestion]], workers: Workers) -> "Page":
        maps = [heat_map(inputs, name) for name in inputs.ranked_models[:MAX_MAPS]]
        confident = fill_cells(inputs.corpus, maps, inputs.models, workers)
        with_encoder = [heat.model for heat in maps if has_encoder(inputs.models[heat.model])]
        confusions = {"maps": maps, "confident": confident, "with_encoder": with_encoder}
        return cls(
            inputs,
            overall_values(inputs)
            | _categories(inputs, maps[0])
            | confusions
            | _words(inputs)
            | _details(inputs)
            | {"suggestions": suggestions.result()},
        )

    def html(self) -> str:
        return template("report.html").render(self.values, is_live=False)


def start_suggestions(dictionary: Dictionary) -> Future[list[Suggestion]]:
    """They are the slowest part of the page and need only the dictionary, so another thread starts early."""
    pool = ThreadPoolExecutor(1)
    suggestions = pool.submit(suggest_stop_words, dictionary, SUGGESTIONS)
    # With many categories, their tables and those of the models would not fit in half a gigabyte at once.
    cells = len(dictionary) * len(dictionary.vocabulary.class_counts.category_sizes)
    pool.shutdown(wait=cells > MAX_CELLS_BESIDE_TRAINING)
    return suggestions


def heat_map(inputs: PageInputs, model: str) -> HeatMap:
    return HeatMap(model, list(map(_name, inputs.corpus.categories)), inputs.corpus, inputs.answers[model])


def _name(category: str) -> str:
    return safe(wording.category_name(category))


def overall_values(inputs: PageInputs) -> Values:
    report, changes = inputs.report, inputs.report.changes
    values = {
        "report": report,
        "category_count": len(inputs.corpus.categories),
        "caveats": caveats(report),
        "optimism": optimism_text(len(inputs.history)),
    }
    if changes is None or changes.unchanged:
        return values | {
            "edits": [tr("Nothing has changed.")] if changes else [],
            "verdicts": {},
            "moved": [],
            "changed_documents": [],
        }
    moved = [
        category
        for category in terminal.categories_to_show(report.models)[0]
        if any(
            own.categories_before[category] != report.models[name].categories[category].accuracy
            for name, own in changes.models.items()
        )
    ]
    idle = wording.idle_lines(changes.idle_stop_words, changes.idle_count, inputs.settings)
    return values | {
        "edits": changes_text.edit_lines(changes, report.dictionary_size) + idle,
        "verdicts": {
            name: tr(
                "It was {accuracy}. {result}.",
                accuracy=percent(own.accuracy_before, 2),
                result=changes_text.paired_result(own),
            )
            for name, own in changes.models.items()
        },
        "moved": changes_text.before_and_after(report, changes, moved[:MAX_MOVED]) if moved else [],
        "changed_documents": [
            f"{name} {line}"
            for name, own in changes.models.items()
            for line in changes_text.document_lines(own, NAMED_DOCUMENTS)
        ],
    }


def _categories(inputs: PageInputs, best: HeatMap) -> Values:
    models = inputs.report.models
    categories, open_bars = terminal.categories_to_show(models)
    weakest = {inputs.corpus.categories[label] for label in best.weakest}
    bars = [
        (
            _name(category),
            category in weakest,
            {name: model.categories[category] for name, model in models.items()},
        )
        for category in categories[: MAX_BARS // len(models)]
    ]
    return {
        "bars": bars,
        "drawn_bars": bars[: MAX_DRAWN_BARS // len(models)],
        "open_bars": open_bars,
        "tested_count": len(categories),
    }


def _words(inputs: PageInputs) -> Values:
    best = default_model(inputs.models)
    words = telling_words(inputs.models[best], TELLING_WORDS)
    allowed = can_be_listed([one.word for one in words if len(one.word) <= MAX_WORD_LENGTH])
    telling = [
        (_name(category), [one for one in own if one.word in allowed])
        for category, own in groupby(words, lambda one: one.category)
    ]
    return {
        "telling_model": best,
        "telling": telling[:TELLING_CATEGORIES],
    }


def comparison_html(comparison: Comparison) -> Markup:
    charts, leaders = curves.comparison_charts(comparison.results), comparison.results[:LEADERS]
    section = template("sections/comparison.html")
    return Markup(section.render(comparison=comparison, leaders=leaders, comparison_charts=charts))


def _details(inputs: PageInputs) -> Values:
    report, comparison, settings = inputs.report, inputs.comparison, inputs.settings
    head, *runs = history_rows(inputs.history)
    return {
        "comparison": comparison_html(comparison) if comparison else "",
        "digests": inputs.digests,
        "precision_rows": [
            ["--precision", *map(str, PRECISION_TARGETS)],
            *(
                [name, *map(terminal.precision_cell, model.precision_targets.values())]
                for name, model in report.models.items()
            ),
        ],
        "precision_chart": curves.precision_chart(report.models),
        "history_rows": [head, *runs[-MAX_RUNS:]],
        "history_chart": curves.history_chart(inputs.history),
        "problems": wording.problem_lines(report.problems, named=5),
        "passages": [terminal.passage_line(passage, 120) for passage in report.boilerplate],
        "recipe": build_recipe(settings, inputs.stop_lines, inputs.corpus.preparation.user_words),
        "split": wording.split_text(inputs.corpus.summary.split, settings),
    }
