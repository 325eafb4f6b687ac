"""The commands of the four stages, and `run`."""

import time
from pathlib import Path
from typing import Any

import click

from lanmu.base.errors import LanmuError, plural
from lanmu.base.settings import short_path
from lanmu.base.workers import Workers
from lanmu.cli import console
from lanmu.cli import options as shared

ALL_STAGES = ("segment", "dictionary", "train", "evaluate")
POLL_SECONDS = 0.1


@click.command()
@shared.corpus_argument
@shared.remembered(shared.CORPUS)
@click.option("--export", metavar="DIR", help="Also write the documents as word/pos text files.")
@shared.running
def segment(export: str | None, **options: Any) -> None:
    """Stage 1: read, split and tag the corpus.

    CORPUS is a folder of category folders, a folder with train and test parts, a table, or a dump.
    Without it, the work folder's last corpus is used, and at first the bundled sample.
    """
    from lanmu.cli.session import visit
    from lanmu.segment.export import check_target, export_corpus

    with shared.workers_for(options) as workers, visit(options, workers, ("segment",)) as session:
        settings, folder = session.pipeline.settings, Path(export or ".").expanduser().resolve()
        if export:
            check_target(folder, [settings.corpus_path, *([Path(settings.test)] if settings.test else [])])
        session.segment()
        corpus = session.pipeline.corpus
        if export:
            export_corpus(corpus, folder, workers)
            session.say(f"  Exported {plural(len(corpus.documents), 'file')} to {short_path(folder)}.")
        if options["as_json"]:
            sizes = zip(corpus.categories, corpus.sizes(corpus.train), corpus.sizes(corpus.test), strict=True)
            console.say_json(
                {name: corpus.header[name] for name in ("form", "split", "notes", "problems")}
                | {"train_documents": len(corpus.train), "test_documents": len(corpus.test)}
                | {"newly_tagged": corpus.newly_tagged or 0}
                | {"categories": {name: {"train": train, "test": test} for name, train, test in sizes}}
            )
        session.next_step("dictionary")


@click.command()
@shared.remembered(shared.WORDS | shared.SELECTION)
@click.option(
    "--why", metavar="WORD", multiple=True, help="Tell what became of this word; repeat it for several."
)
@shared.running
def dictionary(why: tuple[str, ...], **options: Any) -> None:
    """Stage 2: choose the words, and write dict.txt.

    The words come from the training documents, and pass the tag filter, the threshold and the stop list.
    """
    from lanmu.cli.session import visit
    from lanmu.dictionary.stopwords import parse
    from lanmu.dictionary.why import fates

    words = [word for text in why for word in sorted(parse([text]))]
    if why and not words:
        raise LanmuError("--why needs a word, as in --why 记者.")
    with (
        shared.workers_for(options) as workers,
        visit(options, workers, () if why else ("dictionary",)) as session,
    ):
        session.dictionary()
        built = session.pipeline.dictionary
        found = fates(words, built, session.pipeline.corpus, workers)
        if options["as_json"]:
            why_list = [fate._asdict() for fate in found]
            console.say_json({"dictionary_size": len(built), "removed": built.removed(), "why": why_list})
        for fate in found:
            session.say(f"{fate.word} {fate.detail}.")
        if not why:
            session.next_step("train")


@click.command()
@shared.remembered(shared.MODEL_LIST | shared.ESTIMATES)
@shared.running
def train(**options: Any) -> None:
    """Stage 3: train the models."""
    from lanmu.cli.session import visit
    from lanmu.workspace.pipeline import model_file

    with shared.workers_for(options) as workers, visit(options, workers, ("train",)) as session:
        session.train()
        if options["as_json"]:
            console.say_json(
                {
                    "models": {
                        name: session.path(model_file(name)) for name in session.pipeline.settings.models
                    }
                }
            )
        session.next_step("evaluate")


@click.command()
@shared.remembered(shared.MODEL_LIST)
@shared.running
def evaluate(**options: Any) -> None:
    """Stage 4: print the accuracy, and write the reports."""
    with shared.workers_for(options) as workers:
        _evaluate(options, workers, ("evaluate",))


@click.command()
@shared.corpus_argument
@shared.remembered(shared.REMEMBERED)
@click.option("--watch", is_flag=True, help="Run again whenever the stop list or user dictionary is saved.")
@shared.running
def run(watch: bool, **options: Any) -> None:
    """All four stages, redoing only what is out of date.

    CORPUS is a folder of category folders, a folder with train and test parts, a table, or a dump.
    The work folder remembers it and the options; `none` unsets an option.
    """
    with shared.workers_for(options) as workers:
        read = _evaluate(options, workers, ALL_STAGES)
        if watch:
            _watch(options, workers, read)


def _contents(paths: list[Path]) -> dict[Path, bytes | None]:
    def content(path: Path) -> bytes | None:
        try:
            return path.read_bytes()
        except OSError:  # An editor is replacing it.
            return None

    return {path: content(path) for path in paths}


def _evaluate(options: dict[str, Any], workers: Workers, asked: tuple[str, ...]) -> dict[Path, bytes | None]:
    """Returns the user's lists as they stood before they were read."""
    from lanmu.cli.session import visit
    from lanmu.report import text

    with visit(options, workers, asked) as session:
        pipeline = session.pipeline
        user_dict = pipeline.settings.user_dict
        read = _contents(pipeline.stop_lists + ([Path(user_dict)] if user_dict else []))
        pipeline.stop_words  # noqa: B018  A missing list should not wait for the tagging.
        session.train()
        report = pipeline.evaluate()
        if options["as_json"]:
            console.say_json(report)
        else:
            console.say(f"\n{text.evaluation(report)}\n")
        session.say(f"Wrote {session.path('report.html')}, report.txt, report.json and predictions.csv.")
        again, suggest = session.command(["lanmu", "run"]), session.command(["lanmu", "suggest"])
        console.notice(f"Next: edit {short_path(pipeline.stop_lists[0])} or try `{suggest}`, then `{again}`.")
    return read


def _watch(options: dict[str, Any], workers: Workers, read: dict[Path, bytes | None]) -> None:
    """Polls the contents, which works for every editor and file system."""
    try:
        while True:
            console.notice(f"Watching {', '.join(map(short_path, read))}. Ctrl-C stops.")
            earlier, now = None, read
            while now == read or now != earlier or None in now.values():  # Until it has changed and settled.
                time.sleep(POLL_SECONDS)
                earlier, now = now, _contents(list(read))
            console.notice()
            try:
                read = _evaluate(options, workers, ALL_STAGES)
            except (LanmuError, OSError) as error:
                console.error(console.describe(error))
                read = now
    except KeyboardInterrupt:
        console.notice("Stopped watching.")


COMMANDS = [run, segment, dictionary, train, evaluate]
