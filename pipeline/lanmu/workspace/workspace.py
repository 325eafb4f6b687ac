"""`Workspace`: the four stages in one work folder. The commands, the scripts and notebooks all drive it."""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from lanmu.base.files import check_is_new, write_bytes
from lanmu.base.messages import LanmuError, Note, tr
from lanmu.base.paths import is_inside
from lanmu.base.settings import (
    SHIPPED_STOP_LIST,
    Options,
    Settings,
    Use,
    option_name,
    options_for,
    parse_options,
)
from lanmu.base.values import (
    COUNT,
    ENCODER,
    MODEL,
    MODEL_NAMES,
    SIZES,
    FilePath,
    Names,
    parse_value,
    several_of,
)
from lanmu.base.workers import Workers, ignore
from lanmu.corpus.readers import open_request, read_new_text
from lanmu.corpus.sheet_format import check_distinct_in_sheets
from lanmu.dictionary.selection import SELECTORS
from lanmu.dictionary.stage import check_usable
from lanmu.dictionary.stopwords import read_stop_lists
from lanmu.models.bert_features import with_encoder
from lanmu.report.page import Page, start_suggestions
from lanmu.report.wording import log_notes
from lanmu.tools.changes import Snapshot
from lanmu.tools.compare import Plan, compare_settings
from lanmu.tools.explain import Explanation
from lanmu.tools.export import check_target, export_corpus
from lanmu.tools.inspection import TellingWord, inspect_model, telling_words
from lanmu.tools.list_editing import append_words, remove_words
from lanmu.tools.other_news import OtherNewsReport, score_other_news
from lanmu.tools.predict import choose_cutoff
from lanmu.tools.suggest import suggest_stop_words
from lanmu.train.learner import Purpose
from lanmu.train.model import Model
from lanmu.train.models import AUDIT_MODEL, MODELS, any_uses_dictionary, is_model_file, learner_for
from lanmu.train.storage import load_model
from lanmu.workspace import choosing, comparison, stages
from lanmu.workspace.cache import Cache
from lanmu.workspace.folder import WorkFolder, no_corpus_yet
from lanmu.workspace.history import History
from lanmu.workspace.opening import Opener
from lanmu.workspace.pipeline import STAGES, Pipeline, Role
from lanmu.workspace.results import (
    AuditResult,
    CompareResult,
    DictionaryResult,
    EvaluationResult,
    HistoryResult,
    InspectResult,
    OnEvent,
    PredictResult,
    SegmentResult,
    SuggestResult,
    TrainResult,
)

if TYPE_CHECKING:
    from lanmu.tools.predictor import Predictor

MAX_SUGGESTIONS, DEFAULT_FOLDS, TELLING_WORDS = 600, 5, 10


class Workspace:
    """A work folder, in which each stage is redone only if it is out of date.

    The methods take the command line's options as keyword arguments, such as `min_count=5`. A stage first
    brings the earlier stages up to date, and remembers its options. `force=True` redoes it in any case.

    `home` is the folder that holds stopwords/ and, by default, work/. It is the current folder unless it is
    given. `on_event` receives the settings, notes, progress and each stage's result as they come.
    """

    def __init__(
        self,
        work: FilePath | None = None,
        *,
        home: FilePath | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
        on_event: OnEvent = log_notes,
    ) -> None:
        self.home = Path(home or ".").expanduser().resolve()
        self.path = Path(work or self.home / "work").expanduser().resolve()
        self._jobs, self._scheduler, self._on_event = parse_value("jobs", jobs, COUNT), scheduler, on_event

    def __repr__(self) -> str:
        return f"Workspace({str(self.path)!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def workers(self) -> Workers:
        if not self._scheduler:
            return Workers(self._jobs, self._on_event)
        from lanmu.base.cluster import Cluster

        return Cluster(self._scheduler, self._jobs, self._on_event)

    def close(self) -> None:
        """Disconnect from the Dask cluster, if there is one."""
        if workers := vars(self).pop("workers", None):
            workers.close()

    def _folder(self) -> WorkFolder:
        return WorkFolder(self.path, self.home, self._on_event)

    def _open(self) -> Opener:
        return Opener(self._folder(), self.workers, self._on_event)

    @property
    def settings(self) -> Settings:
        """The remembered options."""
        return self._folder().remembered.settings

    # The four stages

    def segment(
        self,
        corpus: FilePath | None = None,
        *,
        export: FilePath | None = None,
        force: bool = False,
        **options: Any,
    ) -> SegmentResult:
        """Stage 1: read, split and tag the corpus. `export` is a folder for its `word/pos` files."""
        target = Path(export).expanduser().resolve() if export else None
        with self._open().for_stage(parse_options(options, corpus), ["segment"] * force) as pipeline:
            if target:
                check_target(target, pipeline.settings)
            result = stages.segment(pipeline)
            if target:
                export_corpus(pipeline.corpus, target, self.workers)
            return result

    def dictionary(self, *, why: Names = (), force: bool = False, **options: Any) -> DictionaryResult:
        """Stage 2: choose the words, and write dict.txt. The result tells what became of the words `why`."""
        with self._open().for_stage(parse_options(options), ["dictionary"] * force) as pipeline:
            return stages.dictionary(pipeline, _lines(why))

    def train(self, *, final: bool = False, force: bool = False, **options: Any) -> TrainResult:
        """Stage 3: train the models.

        `final` ones learn from the test documents too, and are never evaluated.
        """
        if final and not self._folder().has_project:
            raise no_corpus_yet(self.path)
        with self._open().for_stage(parse_options(options), ["train"] * force) as pipeline:
            return stages.train(pipeline, final)

    def evaluate(self, **options: Any) -> EvaluationResult:
        """Stage 4: score the models on the test documents, and write the reports. It is always redone."""
        return self.run(**options)

    def run(self, corpus: FilePath | None = None, *, force: bool = False, **options: Any) -> EvaluationResult:
        """All four stages."""
        with self._open().for_stage(parse_options(options, corpus), STAGES if force else ()) as pipeline:
            stages.before_training(pipeline)
            suggestions = start_suggestions(pipeline.dictionary)
            pipeline.update_models()
            evaluated = stages.evaluate(pipeline)
            page = Page.of(stages.page_inputs(pipeline, evaluated), suggestions, self.workers)
            return stages.write_reports(pipeline, evaluated, page)

    # The stop list

    @property
    def stop_lists(self) -> list[Path]:
        """The files that hold the stop words."""
        folder = self._folder()
        return list(map(Path, folder.remembered.settings.stopwords)) or [
            folder.default_stop_list(may_switch=True)
        ]

    @property
    def stop_words(self) -> frozenset[str]:
        return self._list_reader().stop_words

    def add_stop_words(self, words: Names) -> None:
        """Append the words that are not stop words yet to the first list."""
        pipeline, path = self._list_reader(), self.stop_lists[0]
        new = pipeline.normal_words(_lines(words))
        if not path.exists() and not pipeline.settings.stopwords:
            write_bytes(path, SHIPPED_STOP_LIST.read_bytes(), durable=True)
        if new := new - pipeline.normal_words(read_stop_lists(self.stop_lists)):
            append_words(path, sorted(new))

    def remove_stop_words(self, words: Names) -> None:
        """Take the words off every list."""
        self.add_stop_words([])  # The default list may not exist yet.
        pipeline = self._list_reader()
        simplify = pipeline.settings.simplifies
        remove_words(self.stop_lists, pipeline.normal_words(_lines(words)), simplify=simplify)

    def _list_reader(self) -> Pipeline:
        folder = self._folder()
        return Pipeline(Cache(folder), folder.remembered.settings, Workers(1), self._on_event, Role.READER)

    # Previews, whose options last for the one call

    def suggest(self, top: int | None = None, *, apply: bool = False, **options: Any) -> SuggestResult:
        """Propose stop words from the training documents. `apply` appends them to the first list."""
        opener, top = self._open(), parse_value("top", top, COUNT) or MAX_SUGGESTIONS
        if apply and not opener.work.has_project:
            raise no_corpus_yet(self.path)
        given = parse_options(options)
        if idle := [option_name(name) for name in ("models", "prior", "encoder") if given.get(name)]:
            self._on_event(Note.listing("idle_options", idle, "`lanmu suggest`"))
        with opener.for_preview(given) as pipeline:
            pipeline.segment()
            check_usable(pipeline.dictionary)
            suggestions, settings = suggest_stop_words(pipeline.dictionary, top), pipeline.settings
            target = (
                Path(settings.stopwords[0])
                if settings.stopwords
                else pipeline.work.default_stop_list(may_switch=False)
            )
            if apply and suggestions:
                target = target if target.exists() else pipeline.work.adopt_stop_list()
                append_words(target, [one.word for one in suggestions], tr("Added by lanmu suggest"))
            return SuggestResult(
                suggestions, target, settings.arguments(since=pipeline.work.remembered.settings)
            )

    def compare(
        self,
        corpus: FilePath | None = None,
        *,
        selectors: Names | None = None,
        sizes: str | Iterable[int] | None = None,
        folds: int = DEFAULT_FOLDS,
        **options: Any,
    ) -> CompareResult:
        """Cross-validate `models`, `selectors` and dictionary `sizes` on the training documents.

        By default it tries every selector.
        """
        given = dict(parse_options(options, corpus))
        plan = _plan(given.pop("models", None), selectors, sizes, folds)
        selection = {"select": (selectors and plan.selectors) or None, "max_words": plan.sizes}
        self._open().name_idle_options(given | selection, plan.models)
        if plan.sizes and not plan.selectors:
            self._on_event(Note.listing("idle_options", ["--max-words"], "--select none"))
        with self._open().for_preview(_without_selector(given), starts_project=True) as pipeline:
            pipeline.segment()
            data = pipeline.data_for_folds()
            results = compare_settings(data, plan)
            if any_uses_dictionary(plan.models) and max(plan.sizes or [0]) >= len(data.dictionary):
                self._on_event(Note("sizes_left_out", count=len(data.dictionary)))
            if not options.get("models") and (
                left_out := [name for name in pipeline.settings.models if name not in plan.models]
            ):
                self._on_event(Note.listing("models_not_compared", left_out))
            comparison.write_comparison(pipeline, results)
            work = pipeline.work
            is_in_page = comparison.update_page(work)
        arguments = comparison.with_best(pipeline.settings, results).arguments(since=work.remembered.settings)
        return CompareResult(results, len(pipeline.corpus.train), arguments, is_in_page)

    def audit(
        self,
        corpus: FilePath | None = None,
        *,
        top: int | None = None,
        output: FilePath | None = None,
        model: str | None = None,
        **options: Any,
    ) -> AuditResult:
        """Find what is wrong with the corpus.

        `output` is a new .xlsx or .csv file to fill in for `corrections`.
        """
        from lanmu.tools.audit.audit import audit_corpus
        from lanmu.tools.audit.sheet import audit_sheet
        from lanmu.tools.sheets.writing import check_sheet_name, save_sheets

        judge = parse_value("model", model, MODEL) or AUDIT_MODEL
        top = parse_value("top", top, COUNT)
        given = parse_options(options, corpus)
        self._open().name_idle_options(given, [judge])
        with self._open().for_preview(given, starts_project=True) as pipeline:
            if target := _path(output):
                check_sheet_name(target)
                check_is_new(target)
                _check_apart_from_corpus(target, pipeline)
            pipeline.segment()
            index = pipeline.index
            if target:
                check_distinct_in_sheets(index.corpus.categories)
            is_checked = (
                index.corrected.is_checked if index.corrected else np.zeros_like(index.corpus.is_test)
            )
            data = pipeline.with_test_documents(pipeline.data_for_folds(), Purpose.AUDIT)
            findings = audit_corpus(index.corpus, is_checked, data, judge, top)
            if not target:
                return AuditResult(findings.audit, None, 0)
            save_sheets([sheet := audit_sheet(findings, index.corpus)], target)
            return AuditResult(findings.audit, target, len(list(sheet.rows)) - 1)

    # Looking back

    def inspect(
        self, model: FilePath | None = None, *, top: int | None = None, output: FilePath | None = None
    ) -> InspectResult:
        """What the model of this name or file is and learned. `output` is a new file for its whole table."""
        path = Path(model) if model and is_model_file(model) else self._saved_path(model, final=None)
        loaded, top = load_model(path), parse_value("top", top, COUNT) or TELLING_WORDS
        if target := _path(output):
            from lanmu.tools.sheets.writing import save_sheets, sheet_of

            check_is_new(target)
            save_sheets([sheet_of("words", telling_words(loaded, None), TellingWord)], target)
        return InspectResult(inspect_model(loaded, path, top), loaded)

    def history(self, *, all: bool = False) -> HistoryResult:
        """The different runs on the test documents of the last run, or on `all`, the earliest first."""
        return HistoryResult(History(self._folder().cache, all).runs(self._test_digest()))

    def earlier_stop_list(self, run: int, *, all: bool = False) -> str:
        """The text of the stop list that this run of `history` used."""
        history = History(self._folder().cache, all)
        return history.stop_list(self._test_digest(), parse_value("run", run, COUNT))

    def _test_digest(self) -> str | None:
        snapshot = Snapshot.load(self._folder().cache / stages.SNAPSHOT_FILE)
        return snapshot.record.inputs.test if snapshot else None

    # Other news

    def test(
        self,
        corpus: FilePath,
        *,
        model: FilePath | None = None,
        **options: Any,
    ) -> OtherNewsReport:
        """Score the trained models, or the one of this name or file, on another labelled corpus.

        `rename` gives the model's name for a category of the corpus, as in {"科技": "IT"}.
        """
        given = parse_options(options, corpus)
        if not given.get("corpus"):
            raise LanmuError("Name the corpus to test on.")
        settings = _reading_settings("test", given, ("corpus", *options_for(Use.TEST)))
        if from_file := self._model_from_file(model, options.get("encoder")):
            return score_other_news([from_file], settings, self.workers)
        with self._open().for_reading() as pipeline:
            models = choosing.saved_models(pipeline, str(model).lower() if model else None)
            own_lists = pipeline.work.default_stop_list(may_switch=False).parent
            return score_other_news(models, settings, pipeline.workers, [own_lists])

    def predict(
        self,
        source: FilePath,
        *,
        output: FilePath | None = None,
        model: FilePath | None = None,
        precision: float | None = None,
        min_confidence: float | None = None,
        top: int = 1,
        lines: bool = False,
        **options: Any,
    ) -> PredictResult:
        """Classify a table, a file or a folder.

        `output` is a new .xlsx or .csv file for it and the answers.
        """
        from lanmu.tools.predictor import find_table

        if not isinstance(source, str | os.PathLike):
            raise LanmuError(
                "predict() takes the path of a file or folder. For texts in memory, use lanmu.Classifier."
            )
        chosen = self.model_for_new_text(model, options.get("encoder"))
        path = Path(source).expanduser()
        target = _path(output)
        if not path.exists():
            raise LanmuError("{path}: no such file or folder. Check the path.", path=path)
        check_is_new(target)
        with self.predictor(chosen, precision, min_confidence, top, lines, options) as predictor:
            predictor.expect([path])
            documents, predictions = read_new_text(path, predictor.request), []
            if target:
                table, documents = find_table([path], documents)
                predictor.write_table(documents, table, target)
            else:
                predictions = [answer.prediction for answer in predictor.answers(documents)]
        for note in predictor.notes():
            self._on_event(note)
        return PredictResult(
            chosen.path,
            chosen.model.is_final,
            predictor.cutoff,
            predictor.counts,
            predictor.promise,
            predictions,
        )

    @contextmanager
    def predictor(
        self,
        chosen: choosing.ChosenModel,
        precision: object,
        min_confidence: object,
        top: int,
        lines: bool,
        options: Options,
    ) -> Iterator["Predictor"]:
        """What `predict` and the command of that name classify with."""
        from lanmu.tools.predictor import Predictor

        model = chosen.model
        settings = _reading_settings("predict", parse_options(options), options_for(Use.PREDICT))
        cutoff = choose_cutoff(model, min_confidence, precision)
        top = min(parse_value("top", top, COUNT) or 1, len(model.categories))
        with open_request(settings, self._folder().cache if chosen.saved else None) as request:
            request = replace(
                request, is_new_text=True, trained_columns=model.about.text_columns, by_line=lines
            )
            yield Predictor(model, request, self.workers, cutoff, top)

    def explain(
        self, text: str, *, model: FilePath | None = None, encoder: FilePath | None = None
    ) -> Explanation:
        """The answer for one text, its runner-up, and the words that pushed each way."""
        if not isinstance(text, str):
            raise LanmuError("explain() takes one text, as a string.")
        return self.model_for_new_text(model, encoder).explain(tr("The text"), text)[0]

    def model_for_new_text(
        self, choice: FilePath | None = None, encoder: FilePath | None = None, *, for_server: bool = False
    ) -> choosing.ChosenModel:
        """The model in this file, or else the work folder's of this name. A final model comes first."""
        if from_file := self._model_from_file(choice, encoder, for_server=for_server):
            return choosing.ChosenModel(from_file, Path(choice or ""))
        with self._open().for_reading() as pipeline:
            if not pipeline.settings.corpus:
                self._on_event(Note("sample_model"))
            return choosing.model_for_new_text(
                pipeline, parse_value("model", choice, MODEL), for_server=for_server
            )

    def is_outdated(self, chosen: choosing.ChosenModel) -> bool | None:
        """Whether training would now give another model than this one, or None if nobody can tell."""
        silent = Opener(WorkFolder(self.path, self.home, ignore), Workers(1), ignore)
        with suppress(LanmuError):
            if chosen.saved:
                with silent.for_reading() as pipeline:
                    return choosing.check_if_outdated(pipeline, chosen.saved)
        return None

    def _model_from_file(
        self, choice: FilePath | None, encoder: FilePath | None, *, for_server: bool = False
    ) -> Model | None:
        """None if `choice` is no file. `encoder` says where the file's encoder is, or allows its download."""
        named = parse_value("encoder", encoder, ENCODER)
        if choice and is_model_file(choice):
            model = load_model(Path(choice))
            self._open().name_idle_options({"encoder": named}, [model.name])
            return with_encoder(model, self.workers, named, for_server=for_server)
        if named:
            raise LanmuError(
                "Here --encoder goes only with --model FILE. To change the work folder's, give it "
                "to `lanmu run`."
            )
        return None

    def model_path(self, name: str | None = None, *, final: bool = False) -> Path:
        """A model's file as it was saved, for `Classifier.load`. The default kind is that of `predict`."""
        return self._saved_path(name, final)

    def _saved_path(self, name: object, final: bool | None) -> Path:
        with self._open().for_reading() as pipeline:
            saved = choosing.saved_model(pipeline, parse_value("model", name, MODEL), final=final)
            choosing.check_if_outdated(pipeline, saved)
            return saved.path


def _path(output: FilePath | None) -> Path | None:
    return Path(output).expanduser() if output else None


def _reading_settings(method: str, given: Options, allowed: Collection[str]) -> Settings:
    """The work folder's own options are for another corpus, so these start from the defaults."""
    if others := [name for name in given if name not in allowed]:
        raise LanmuError(
            "{method}() changes no model, so it takes no {option}. Give that to run().",
            method=method,
            option=others[0],
        )
    return Settings().updated(given)


def _check_apart_from_corpus(output: Path, pipeline: Pipeline) -> None:
    corpus = pipeline.settings.corpus_path
    # Beside the work folder, it is only a loose file that the readers pass over.
    if is_inside(output.resolve(), corpus) and not is_inside(pipeline.work.path, output.resolve().parent):
        raise LanmuError(
            "--output {output}: this would write into the corpus. Name a file elsewhere.", output=output
        )


def _lines(words: Names) -> list[str]:
    if isinstance(words, str):
        return words.splitlines()
    lines = list(words) if isinstance(words, Iterable) and getattr(words, "ndim", 1) == 1 else [words]
    if not all(isinstance(line, str) for line in lines):
        raise LanmuError(
            "Give the words as one string or a list of strings, such as the column table().word."
        )
    return [str(line) for line in lines]


def _plan(models: object, selectors: Names | None, sizes: str | Iterable[int] | None, folds: int) -> Plan:
    folds = parse_value("folds", folds, COUNT) or DEFAULT_FOLDS
    if not 2 <= folds <= 100:
        raise LanmuError("folds={folds!r}: give a whole number from 2 to 100.", folds=folds)
    quick_models = [name for name in MODELS if learner_for(name).uses_dictionary]
    return Plan(
        models=parse_value("models", models, MODEL_NAMES) or quick_models,
        selectors=parse_value(
            "selectors", "all" if selectors is None else selectors or None, several_of(SELECTORS)
        )
        or (),
        sizes=parse_value("sizes", sizes, SIZES),
        folds=folds,
    )


def _without_selector(given: Options) -> Options:
    if given.get("select") or given.get("max_words"):
        raise LanmuError(
            "compare() tries several selectors. Name them in `selectors`, and their sizes in `sizes`."
        )
    return {**given, "select": None}
