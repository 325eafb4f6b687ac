"""The last `compare` of a work folder: its files, and what the page shows of it."""

from dataclasses import dataclass, replace
from pathlib import Path

from lanmu.base.files import read_json, write_json
from lanmu.base.paths import command_line, short_path
from lanmu.base.settings import Settings
from lanmu.evaluate.compare import SettingResult
from lanmu.report.curves import curves_svg
from lanmu.report.page import Comparison
from lanmu.report.spreadsheet import comparison_csv
from lanmu.workspace.pipeline import Pipeline

COMPARISON_FILES = ("compare.csv", "compare.svg")
COMPARED_OPTIONS = ("pos", "min_count", "alpha", "prior", "encoder")


@dataclass(frozen=True)
class _StoredComparison:
    corpus: str
    training: str  # a digest of the documents
    inputs: str  # a digest of all that it was made from
    results: list[SettingResult]
    settings: Settings  # under which it was made


def _stored_comparison(pipeline: Pipeline) -> _StoredComparison | None:
    return read_json(pipeline.work.cache / "compare.json", _StoredComparison)


def _comparison_inputs(pipeline: Pipeline) -> str:
    return pipeline.inputs("train", *COMPARED_OPTIONS)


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
    record = _StoredComparison(
        corpus, pipeline.corpus.training_digest, _comparison_inputs(pipeline), results, pipeline.settings
    )
    write_json(work.cache / "compare.json", record)


def with_best(settings: Settings, results: list[SettingResult]) -> Settings:
    best = results[0]
    return replace(settings, models=(best.model,), select=best.select, max_words=best.max_words)


def comparison_for_page(pipeline: Pipeline) -> Comparison | None:
    stored, work = _stored_comparison(pipeline), pipeline.work
    if stored is None or stored.training != pipeline.corpus.training_digest:
        return None
    then = replace(pipeline.settings, **stored.settings.only(*COMPARED_OPTIONS))  # type: ignore[arg-type]
    arguments = with_best(then, stored.results).arguments(since=pipeline.settings, always=("models",))
    arguments += ["--work", short_path(work.path)] if work.path != work.home / "work" else []
    return Comparison(
        stored.results,
        command_line(["lanmu", "run", *arguments]),
        stored.inputs != _comparison_inputs(pipeline),
    )
