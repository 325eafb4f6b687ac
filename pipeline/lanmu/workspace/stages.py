"""Each stage of a work folder after those that come before it, and the reports of stage 4."""

import json
from dataclasses import asdict, dataclass, replace
from functools import partial

import numpy as np

from lanmu.base.messages import Note
from lanmu.base.paths import command_line, short_path
from lanmu.base.version import VERSION
from lanmu.evaluate.stage import Evaluation, classify, evaluate_models
from lanmu.models.bert_features import workers_for
from lanmu.report.layout import safe
from lanmu.report.page import Page, PageInputs
from lanmu.report.report import Report
from lanmu.report.spreadsheet import confusion_csv, predictions_csv
from lanmu.report.terminal import report_text
from lanmu.tools.changes import Changes, RunInputs, RunRecord, Snapshot, find_changes
from lanmu.tools.middles import answers_on_middles, with_middles
from lanmu.tools.passages import Passage, recurring_passages
from lanmu.train.model import Model
from lanmu.train.models import learner_for, suggested_model
from lanmu.workspace.comparison import comparison_files_of_this_corpus, comparison_for_page, page_digests
from lanmu.workspace.history import History
from lanmu.workspace.pipeline import ACCURACY_CODE, Pipeline
from lanmu.workspace.results import DictionaryResult, EvaluationResult, SegmentResult, TrainResult

SNAPSHOT_FILE = "last-run.zip"


def segment(pipeline: Pipeline) -> SegmentResult:
    result = pipeline.segment()
    pipeline.work.set_earlier_results_aside(keep=comparison_files_of_this_corpus(pipeline))
    return result


def dictionary(pipeline: Pipeline, why: list[str]) -> DictionaryResult:
    pipeline.stop_words  # noqa: B018  A missing list should not wait for the tagging.
    segment(pipeline)
    return pipeline.update_dictionary(why)


def before_training(pipeline: Pipeline) -> None:
    for name in pipeline.settings.models:  # A missing encoder should not wait for the tagging.
        learner_for(name).inputs(pipeline.settings, pipeline.workers)
    dictionary(pipeline, why=[])


def train(pipeline: Pipeline, final: bool = False) -> TrainResult:
    before_training(pipeline)
    if final and (outside := pipeline.corpus.summary.outside):
        pipeline.on_event(Note("outside_final", count=outside))
    result = pipeline.update_models(final)
    if final and not pipeline.settings.corpus:
        pipeline.on_event(Note("sample_model"))
    return result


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
    evaluation = _evaluate_with_extras(pipeline, list(models.values()))
    before, snapshot = Snapshot.load(pipeline.work.cache / SNAPSHOT_FILE), _snapshot(pipeline, evaluation)
    changes = find_changes(before, snapshot, corpus.test_ids)
    is_repeat = before is not None and before.record.inputs == snapshot.record.inputs
    if changes and not is_repeat:
        idle = pipeline.idle_words(changes.stop_words_added)
        changes = replace(changes, idle_stop_words=idle.statuses, idle_count=idle.count)
    return Evaluated(
        _report(pipeline, evaluation, changes), evaluation, models, snapshot.with_changes(changes), is_repeat
    )


def _evaluate_with_extras(pipeline: Pipeline, models: list[Model]) -> Evaluation:
    """Stage 4, and then the same models on the middles, and on the labels from before any corrections."""
    test, corrected = pipeline.corpus.test, pipeline.index.corrected
    workers = workers_for(models, pipeline.workers, len(test))
    evaluation = evaluate_models(pipeline.corpus, models, workers, pipeline.extract)
    scores = {
        name: with_middles(evaluation.scores[name], answers == test.labels, test.lengths)
        for name, answers in answers_on_middles(
            test, evaluation.answers, models, workers, pipeline.extract
        ).items()
    }
    if original := corrected and corrected.original_test:
        for name, own in classify(original, models, workers).items():
            accuracy = float((own.categories == original.labels).mean())
            scores[name] = replace(scores[name], accuracy_on_original_labels=accuracy)
    return Evaluation(evaluation.answers, scores)


def page_inputs(pipeline: Pipeline, evaluated: Evaluated) -> PageInputs:
    history = History(pipeline.work.cache).add(evaluated.snapshot.record, pipeline.stop_lines)
    digests = page_digests(pipeline)
    return PageInputs(
        report=evaluated.report,
        settings=pipeline.settings,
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
        code=pipeline.cache.key(ACCURACY_CODE),
        options=pipeline.settings.arguments(show_path=pipeline.work.in_project),
        stop_words=sorted(pipeline.stop_words),
    )


def _snapshot(pipeline: Pipeline, evaluation: Evaluation) -> Snapshot:
    corpus, inputs = pipeline.corpus, _run_inputs(pipeline)
    is_right = {name: own.categories == corpus.test.labels for name, own in evaluation.answers.items()}
    return Snapshot(RunRecord(inputs, len(pipeline.dictionary), evaluation.scores), is_right)


def _report(pipeline: Pipeline, evaluation: Evaluation, changes: Changes | None) -> Report:
    summary, corrected = pipeline.corpus.summary, pipeline.index.corrected
    return Report(
        train_documents=summary.train_documents,
        test_documents=summary.test_documents,
        dictionary_size=len(pipeline.dictionary),
        models=evaluation.scores,
        problems=summary.problems,
        corrections=corrected.counts if corrected else None,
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


def _boilerplate(pipeline: Pipeline) -> list[Passage]:
    find = partial(recurring_passages, pipeline.corpus.train, pipeline.corpus.categories, pipeline.workers)
    return pipeline.cache.get("evaluate", "passages", list[Passage], pipeline.key(("tools.passages",)), find)
