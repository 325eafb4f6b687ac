"""Stage 4 in a work folder: evaluating the models, and writing the reports and the comparison."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from lanmu.base.digests import digest
from lanmu.base.files import read_json, write_json
from lanmu.base.paths import command_line, short_path
from lanmu.base.version import VERSION
from lanmu.evaluate.changes import RunInputs, RunRecord, Snapshot, find_changes
from lanmu.evaluate.compare import SettingResult
from lanmu.evaluate.passages import recurring_passages
from lanmu.evaluate.results import Changes, Passage, Report
from lanmu.evaluate.stage import Evaluation, evaluate_models
from lanmu.report.curves import curves_svg
from lanmu.report.layout import safe
from lanmu.report.page import PageInputs, render_page
from lanmu.report.spreadsheet import comparison_csv, predictions_csv
from lanmu.report.terminal import report_text
from lanmu.train.models import suggested_model
from lanmu.workspace.pipeline import Pipeline
from lanmu.workspace.results import EvaluationResult

COMPARISON_FILES = ("compare.csv", "compare.svg")


def write_reports(pipeline: Pipeline) -> EvaluationResult:
    corpus, work = pipeline.corpus, pipeline.work
    models = {name: pipeline.model(name) for name in pipeline.settings.models}
    evaluation = evaluate_models(corpus, list(models.values()), pipeline.workers)
    snapshot_file = work.cache / "last-run.zip"
    before, snapshot = Snapshot.load(snapshot_file), _snapshot(pipeline, evaluation)
    report = _report(pipeline, evaluation, find_changes(before, snapshot, corpus.test_ids))

    comparison = _stored_comparison(pipeline)
    is_comparable = comparison and comparison.training == corpus.training_digest
    page = PageInputs(
        report=report,
        corpus=corpus,
        dictionary=pipeline.dictionary,
        models=models,
        answers=evaluation.answers,
        stop_lines=pipeline.stop_lines,
        comparison=comparison.results if comparison and is_comparable else [],
        is_comparison_outdated=comparison is not None and comparison.inputs != _comparison_inputs(pipeline),
    )
    texts = {
        "report.json": json.dumps(asdict(report), ensure_ascii=False, indent=1) + "\n",
        "report.txt": f"{safe(report.command)}\n\n{report_text(report, in_full=True)}\n",
        "predictions.csv": predictions_csv(corpus, evaluation.answers),
        "report.html": render_page(page, pipeline.workers),
    }
    work.outputs.write({name: text.encode(errors="replace") for name, text in texts.items()})
    snapshot.with_changes(report.changes).save(snapshot_file)
    is_repeat = before is not None and before.record.inputs == snapshot.record.inputs
    return EvaluationResult(report, is_repeat, pipeline.lists_read, corpus, evaluation.answers)


def _snapshot(pipeline: Pipeline, evaluation: Evaluation) -> Snapshot:
    corpus = pipeline.corpus
    inputs = RunInputs(
        test=corpus.test_digest,
        training=corpus.training_digest,
        code=pipeline.code["evaluate"],
        options=pipeline.settings.arguments(show_path=pipeline.work.in_project),
        stop_words=sorted(pipeline.stop_words),
    )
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
    inputs, stored = (
        digest(pipeline.code["evaluate"], corpus.training_digest),
        read_json(path, _StoredPassages),
    )
    if stored is None or stored.inputs != inputs or "evaluate" in pipeline.forced:
        stored = _StoredPassages(
            inputs, recurring_passages(corpus.train, corpus.categories, pipeline.workers)
        )
        write_json(path, stored)
    return stored.passages


@dataclass(frozen=True)
class _StoredComparison:
    corpus: str
    training: str  # a digest of the documents
    inputs: str  # a digest of all that it was made from
    results: list[SettingResult]


def _stored_comparison(pipeline: Pipeline) -> _StoredComparison | None:
    return read_json(pipeline.work.cache / "compare.json", _StoredComparison)


def _comparison_inputs(pipeline: Pipeline) -> str:
    return pipeline.inputs("train", "pos", "min_count", "alpha", "prior", "encoder")


def _corpus_name(pipeline: Pipeline, corpus: str | None) -> str:
    return pipeline.work.portable(corpus) if corpus else "sample"


def comparison_files_of_this_corpus(pipeline: Pipeline) -> tuple[str, ...]:
    """`compare` may have tried a corpus before `run` took it up."""
    stored = _stored_comparison(pipeline)
    return (
        COMPARISON_FILES
        if stored and stored.corpus == _corpus_name(pipeline, pipeline.settings.corpus)
        else ()
    )


def write_comparison(pipeline: Pipeline, results: list[SettingResult]) -> None:
    work, stored = pipeline.work, _stored_comparison(pipeline)
    corpus = _corpus_name(pipeline, pipeline.settings.corpus)
    earlier_corpus = stored.corpus if stored else _corpus_name(pipeline, work.remembered.settings.corpus)
    if earlier_corpus != corpus:
        work.set_aside(
            [name for name in work.outputs.existing() if name in COMPARISON_FILES], Path(earlier_corpus).stem
        )
    contents = (comparison_csv(results).encode(), curves_svg(results).encode())
    work.outputs.write(dict(zip(COMPARISON_FILES, contents, strict=True)))
    record = _StoredComparison(corpus, pipeline.corpus.training_digest, _comparison_inputs(pipeline), results)
    write_json(work.cache / "compare.json", record)
