"""The last `compare` of a work folder: its files, and what the page shows of it."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

from lanmu.base.files import read_json, write_json
from lanmu.base.paths import command_line
from lanmu.base.settings import Settings, Use, options_for
from lanmu.report.curves import curves_svg
from lanmu.report.page import Comparison, comparison_html
from lanmu.report.spreadsheet import comparison_csv
from lanmu.tools.compare import SettingResult
from lanmu.workspace.folder import WorkFolder
from lanmu.workspace.pipeline import Pipeline

COMPARISON_FILES = ("compare.csv", "compare.svg")
# report.html marks the comparison's place, with the `page_digests` of the run that the page shows.
_PLACE_IN_PAGE = re.compile(r"<!--comparison (\w+ \w+)-->(.*?)<!--/comparison-->", re.DOTALL)


@dataclass(frozen=True)
class _StoredComparison:
    corpus: str
    training: str  # a digest of the documents
    inputs: str  # a digest of all that it was made from
    results: list[SettingResult]
    settings: Settings  # under which it was made, with portable paths
    suggested_words: int = 0  # stop words that were left out, because `suggest` chose them


def _stored_comparison(work: WorkFolder) -> _StoredComparison | None:
    return read_json(work.cache / "compare.json", _StoredComparison)


def page_digests(pipeline: Pipeline) -> str:
    """Those of the training documents, and of all that a comparison is made from."""
    options = pipeline.settings.only("pos", "min_count", *options_for(Use.FORMULA))
    key = pipeline.key(("tools.compare", "train", "models"), sorted(pipeline.stop_words), options)
    return f"{pipeline.corpus.training_digest} {key}"


def _corpus_name(work: WorkFolder, corpus: str | None) -> str:
    return work.portable(corpus) if corpus else "sample"


def comparison_files_of_this_corpus(pipeline: Pipeline) -> tuple[str, ...]:
    """`compare` may have tried a corpus before `run` took it up."""
    stored = _stored_comparison(pipeline.work)
    return (
        COMPARISON_FILES
        if stored and stored.corpus == _corpus_name(pipeline.work, pipeline.settings.corpus)
        else ()
    )


def write_comparison(pipeline: Pipeline, results: list[SettingResult]) -> None:
    work, stored = pipeline.work, _stored_comparison(pipeline.work)
    corpus = _corpus_name(pipeline.work, pipeline.settings.corpus)
    earlier_corpus = stored.corpus if stored else _corpus_name(pipeline.work, work.remembered.settings.corpus)
    if earlier_corpus != corpus:
        work.set_aside(
            [name for name in work.outputs.existing() if name in COMPARISON_FILES], Path(earlier_corpus).stem
        )
    contents = (comparison_csv(results).encode(), curves_svg(results).encode())
    work.outputs.write(dict(zip(COMPARISON_FILES, contents, strict=True)))
    training, inputs = page_digests(pipeline).split()
    settings, suggested = pipeline.settings.with_paths(work.portable), len(pipeline.suggested_words)
    record = _StoredComparison(corpus, training, inputs, results, settings, suggested)
    write_json(work.cache / "compare.json", record)


def with_best(settings: Settings, results: list[SettingResult]) -> Settings:
    best = results[0]
    return replace(settings, models=(best.model,), select=best.select, max_words=best.max_words)


def comparison_for_page(work: WorkFolder, digests: str) -> Comparison | None:
    """The last comparison, if it had the training documents of the run with these `page_digests`."""
    stored, (training, inputs) = _stored_comparison(work), digests.split()
    if stored is None or stored.training != training:
        return None
    then = stored.settings.with_paths(lambda path: os.path.normpath(work.path / path))
    command = _command_for_anywhere(with_best(then, stored.results), work)
    return Comparison(stored.results, command, stored.inputs != inputs, stored.suggested_words)


def _command_for_anywhere(settings: Settings, work: WorkFolder) -> str:
    """It names each file in full for a new folder, and unsets what this work folder remembers."""
    if not settings.stopwords and (own_list := work.default_stop_list(may_switch=False)).is_file():
        settings = replace(settings, stopwords=(str(own_list),))
    changed = [
        name for name, value in vars(work.remembered.settings).items() if value != vars(settings)[name]
    ]
    arguments = settings.arguments(always=("models", *changed), show_path=str)
    folder = [] if work.path == work.remembered.project / "work" else ["--work", str(work.path)]
    return command_line(["lanmu", "run", *arguments, *folder])


def update_page(work: WorkFolder) -> bool:
    """Replace the comparison in report.html, whose other sections stay. It returns whether one is shown."""
    is_ours = work.outputs.inputs_of("report.html") is not None
    page = (work.path / "report.html").read_bytes().decode() if is_ours else ""
    if not (place := _PLACE_IN_PAGE.search(page)):
        return False
    comparison = comparison_for_page(work, place[1])
    section = comparison_html(comparison) if comparison else ""
    work.outputs.write(
        {"report.html": f"{page[: place.start(2)]}{section}{page[place.end(2) :]}".encode(errors="replace")}
    )
    return comparison is not None
