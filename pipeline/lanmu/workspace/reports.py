"""Stage 4 in a work folder: evaluating the models, and writing the reports."""

import json
from dataclasses import asdict, dataclass, replace

import numpy as np

from lanmu.base.digests import digest
from lanmu.base.files import read_json, write_json
from lanmu.base.paths import command_line, short_path
from lanmu.base.version import VERSION
from lanmu.evaluate.stage import Evaluation, evaluate_models
from lanmu.report.layout import safe
from lanmu.report.page import Page, PageInputs
from lanmu.report.report import Report
from lanmu.report.spreadsheet import confusion_csv, predictions_csv
from lanmu.report.terminal import report_text
from lanmu.tools.changes import Changes, RunInputs, RunRecord, Snapshot, find_changes
from lanmu.tools.passages import Passage, recurring_passages
from lanmu.train.model import Model
from lanmu.train.models import suggested_model
from lanmu.workspace.comparison import comparison_for_page, page_digests
from lanmu.workspace.history import History
from lanmu.workspace.pipeline import Pipeline
from lanmu.workspace.results import EvaluationResult

SNAPSHOT_FILE = "last-run.zip"


@dataclass(frozen=True)
class Evaluated:
    """Stage 4's figures, before any report is written."""

    report: Report
    evaluation: Evaluation
    models: dict[str, Model]
    snapshot: Snapshot
    is_repeat: bool


def evaluate(pipeline: Pipeline) -> Evaluated:
    corpus, models = pipeline.corpus, {name: pipeline.model(name) for name in pipeline.settings.models}
    evaluation = evaluate_models(corpus, list(models.values()), pipeline.counted_test, pipeline.workers)
    before, snapshot = Snapshot.load(pipeline.work.cache / SNAPSHOT_FILE), _snapshot(pipeline, evaluation)
    changes = find_changes(before, snapshot, corpus.test_ids)
    is_repeat = before is not None and before.record.inputs == snapshot.record.inputs
    if changes and not is_repeat:
        idle = pipeline.idle_words(changes.stop_words_added)
        changes = replace(changes, idle_stop_words=idle.statuses, idle_count=idle.count)
    return Evaluated(
        _report(pipeline, evaluation, changes), evaluation, models, snapshot.with_changes(changes), is_repeat
    )


def page_inputs(pipeline: Pipeline, evaluated: Evaluated) -> PageInputs:
    history = History(pipeline.work.cache).add(evaluated.snapshot.record, pipeline.stop_lines)
    digests = page_digests(pipeline)
    return PageInputs(
        report=evaluated.report,
        corpus=pipeline.corpus,
        dictionary=pipeline.dictionary,
        models=evaluated.models,
        answers=evaluated.evaluation.answers,
        stop_lines=pipeline.stop_lines,
        comparison=comparison_for_page(pipeline.work, digests),
        digests=digests,
        history=history,
    )


def write_reports(pipeline: Pipeline, evaluated: Evaluated, page: Page) -> EvaluationResult:
    corpus, report, answers = pipeline.corpus, evaluated.report, evaluated.evaluation.answers
    texts = {
        "report.json": json.dumps(asdict(report), ensure_ascii=False, indent=1) + "\n",
        "report.txt": f"{safe(report.command)}\n\n{report_text(report, in_full=True)}\n",
        "predictions.csv": predictions_csv(corpus, answers),
        "confusion.csv": confusion_csv(corpus, answers),
        "report.html": page.html(),
    }
    pipeline.work.outputs.write({name: text.encode(errors="replace") for name, text in texts.items()})
    evaluated.snapshot.save(pipeline.work.cache / SNAPSHOT_FILE)
    return EvaluationResult(
        report, evaluated.is_repeat, len(page.inputs.history), pipeline.lists_read, corpus, answers
    )


def _run_inputs(pipeline: Pipeline) -> RunInputs:
    corpus = pipeline.corpus
    return RunInputs(
        test=corpus.test_digest,
        training=corpus.training_digest,
        code=pipeline.code["evaluate"],
        options=pipeline.settings.arguments(show_path=pipeline.work.in_project),
        stop_words=sorted(pipeline.stop_words),
    )


def _snapshot(pipeline: Pipeline, evaluation: Evaluation) -> Snapshot:
    corpus, inputs = pipeline.corpus, _run_inputs(pipeline)
    is_right = {name: own.categories == corpus.test.labels for name, own in evaluation.answers.items()}
    return Snapshot(RunRecord(inputs, len(pipeline.dictionary), evaluation.scores), is_right)


def _report(pipeline: Pipeline, evaluation: Evaluation, changes: Changes | None) -> Report:
    summary = pipeline.corpus.summary
    return Report(
        train_documents=summary.train_documents,
        test_documents=summary.test_documents,
        dictionary_size=len(pipeline.dictionary),
        models=evaluation.scores,
        problems=summary.problems,
        corrections=summary.corrections,
        boilerplate=_boilerplate(pipeline),
        untrained_categories=[name for name, size in summary.categories.items() if not size.train],
        untested_categories=[name for name, size in summary.categories.items() if not size.test],
        suggested_model=suggested_model(
            evaluation.scores,
            float(np.median([size.train for size in summary.categories.values()])),
            float(np.median(pipeline.corpus.train.lengths)),
        ),
        changes=changes,
        command=command_line(["lanmu", "run", *pipeline.settings.arguments()]),
        stop_lists=[short_path(path) for path in pipeline.stop_lists],
        stop_words=len(pipeline.stop_words),
        version=VERSION,
    )


@dataclass(frozen=True)
class _StoredPassages:
    inputs: str
    passages: list[Passage]


def _boilerplate(pipeline: Pipeline) -> list[Passage]:
    """The passages do not depend on the stop list, so they are found once for the training documents."""
    corpus, path = pipeline.corpus, pipeline.work.cache / "passages.json"
    inputs = digest(pipeline.code["evaluate"], corpus.training_digest)
    stored = read_json(path, _StoredPassages)
    if stored is None or stored.inputs != inputs or "evaluate" in pipeline.forced:
        stored = _StoredPassages(
            inputs, recurring_passages(corpus.train, corpus.categories, pipeline.workers)
        )
        write_json(path, stored)
    return stored.passages
