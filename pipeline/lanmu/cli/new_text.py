"""The commands for new text: `predict`, `explain` and `tag`."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lanmu.base.settings import Settings
from lanmu.base.workers import Workers, start_workers
from lanmu.cli import console
from lanmu.cli import options as shared
from lanmu.cli.options import Checked, Running
from lanmu.train.models import is_model_file
from lanmu.workspace.options import SHARE, Options, parse_options, parse_value

if TYPE_CHECKING:
    from lanmu.corpus.document import Content
    from lanmu.corpus.request import Request
    from lanmu.train.model import Model

PATH = click.Path(path_type=Path, allow_dash=True)
READING = ("encoding", "text_column", "separator", "sheet")
model_option = click.option(
    "--model",
    metavar="NAME|FILE",
    help="Use this model. [default: the most accurate kind in the work folder]",
)


@contextmanager
def opened_model(choice: str | None, running: Running) -> Iterator[tuple["Model", Workers, Path | None]]:
    """A model file as it is, or one of the work folder's.

    With it come workers, and a folder for unpacking.
    """
    if choice and is_model_file(choice):
        from lanmu.train.storage import load_model

        model = load_model(Path(choice))
        console.notice(f"Model: {model.name}, from {choice}")
        with closing(start_workers(running.jobs, running.scheduler)) as workers:
            yield model, workers, None
        return
    from lanmu.cli.printer import Printer
    from lanmu.corpus.tree import WORK_MARK
    from lanmu.workspace.pipeline import model_file

    printer = Printer(running)
    with printer.workspace as workspace:
        model = workspace.model(choice)
        console.notice(f"Model: {model.name}, from {printer.path(model_file(model.name))}")
        yield model, workspace.workers, workspace.path / WORK_MARK


def _contents(paths: list[Path], request: "Request") -> Iterator["Content"]:
    from lanmu.cli.inputs import STANDARD_INPUT, input_lines
    from lanmu.corpus.document import Content
    from lanmu.corpus.readers import read_new_text

    for path in paths:
        if path == STANDARD_INPUT:
            lines = input_lines(path, request.options.encoding)
            yield from (Content(str(number), line) for number, line in enumerate(lines, 1))
        else:
            yield from (document.content() for document in read_new_text(path, request))


@click.command()
@click.argument("paths", nargs=-1, type=PATH, metavar="[PATH]...")
@model_option
@click.option("--lines", is_flag=True, help="Take each line of a file as a document.")
@click.option(
    "--top", type=click.IntRange(1), default=1, metavar="K", help="Show the K likeliest categories."
)
@click.option("--min-confidence", type=Checked(SHARE), help="Give no category below this confidence.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@click.option("--output", type=PATH, metavar="FILE", help="Write a new .csv or .jsonl file.")
@shared.settings(READING, READING)
@shared.running
def predict(
    paths: tuple[Path, ...],
    model: str | None,
    lines: bool,
    top: int,
    min_confidence: str | None,
    as_csv: bool,
    output: Path | None,
    options: Options,
    running: Running,
) -> None:
    """Classify new text.

    A PATH is a text file, a web page, a table, or a folder or archive of them.
    Without one, each line of standard input is a document.
    """
    from lanmu.cli import answers
    from lanmu.cli.inputs import STANDARD_INPUT, batches_of, existing_paths, is_typed
    from lanmu.cli.output import check_is_new
    from lanmu.corpus.document import Content
    from lanmu.corpus.readers import readers
    from lanmu.corpus.request import Request
    from lanmu.corpus.unpacking import Spool
    from lanmu.report.wording import reading_lines
    from lanmu.train.predict import predict_batch

    form = answers.choose_form(as_csv, running.as_json, output)
    output = None if output == STANDARD_INPUT else output
    check_is_new(output)
    sources, reading = existing_paths(paths or [STANDARD_INPUT]), Settings().updated(parse_options(options))
    threshold = parse_value("--min-confidence", min_confidence, SHARE) or 0.0
    with opened_model(model, running) as (chosen, workers, scratch), closing(Spool(scratch)) as spool:
        columns, top = chosen.about.text_columns, min(top, len(chosen.categories))
        request = Request(readers(), reading, spool, is_new_text=True, trained_columns=columns, by_line=lines)
        batches = batches_of(_contents(sources, request), Content.size, sources)
        workers = Workers(1) if is_typed(sources) else workers
        predictions = workers.map(predict_batch, batches, chosen, reading.encoding, top, threshold)
        answers.write(predictions, answers.Format(form, top, chosen.categories, output), is_typed(sources))
    for line in reading_lines(request.log.notes, request.log.tables):
        console.notice(line)


@click.command()
@click.argument("path", type=PATH, default="-")
@model_option
@click.option(
    "--top",
    type=click.IntRange(1),
    default=10,
    metavar="N",
    help="Show this many words on each side. [default: 10]",
)
@shared.settings(["encoding"], ["encoding"])
@shared.running
def explain(path: Path, model: str | None, top: int, options: Options, running: Running) -> None:
    """Show the words behind one decision.

    The file PATH, or else all of standard input, is one document.
    """
    from lanmu.cli.explanation import explanation_text
    from lanmu.cli.inputs import STANDARD_INPUT, input_lines
    from lanmu.corpus.document import Content
    from lanmu.tagger.documents import check_mostly_words, tag_contents
    from lanmu.train.explain import explain as explain_decision

    name = "standard input" if path == STANDARD_INPUT else str(path)
    text = "\n".join(input_lines(path, Settings().updated(parse_options(options)).encoding))
    with opened_model(model, running) as (chosen, _, _):
        batch = tag_contents([Content(name, text)], None, chosen.preparation)
    check_mostly_words(name, batch.flaws)
    explanation = explain_decision(chosen, batch)
    if running.as_json:
        console.say_json({"model": chosen.name, **asdict(explanation)})
    else:
        console.say(explanation_text(explanation, top))


@click.command()
@click.argument("file", type=PATH, default="-")
@click.option(
    "--user-dict",
    type=PATH,
    metavar="FILE",
    help="Keep the words in this file whole. It is in jieba's format.",
)
@click.option("--output", type=PATH, metavar="FILE", help="Write a new file, in UTF-8.")
@shared.settings(["encoding"], ["encoding"])
@shared.jobs_option
@click.option("--json", "as_json", is_flag=True, help="Print a list of [word, tag] for each line.")
def tag(
    file: Path, user_dict: Path | None, output: Path | None, options: Options, jobs: int | None, as_json: bool
) -> None:
    """Print text as word/pos, exactly as jieba tags it.

    It reads FILE, or else standard input.
    """
    import numpy as np

    from lanmu.cli.inputs import STANDARD_INPUT, batches_of, input_lines, is_typed
    from lanmu.cli.output import check_is_new, write_file
    from lanmu.corpus.document import text_size
    from lanmu.report.layout import safe
    from lanmu.tagger.tagger import get_tagger
    from lanmu.tagger.user_words import load_user_words

    output = None if output == STANDARD_INPUT else output
    check_is_new(output)
    user_words, on_screen = load_user_words(user_dict), sys.stdout.isatty() and not output

    def tag_lines(lines: list[str]) -> str:
        batch = get_tagger(user_words).tag_texts(lines)
        if as_json:
            forms = console.to_json_items(
                batch.term_pairs(), is_unicode=bool(output) or console.is_unicode_output()
            )
        else:
            forms = [f"{safe(word) if on_screen else word}/{tag}" for word, tag in batch.term_pairs()]
        rows = batch.spelled(forms, np.arange(len(lines)))
        return "".join([f"[{', '.join(row)}]\n" if as_json else f"{' '.join(row)}\n" for row in rows])

    lines = input_lines(file, Settings().updated(parse_options(options)).encoding)
    chunks = Workers(1 if is_typed([file]) else jobs).map(tag_lines, batches_of(lines, text_size, [file]))
    if output:
        write_file(chunks, output)
    else:
        for chunk in chunks:
            console.write_exactly(chunk)


COMMANDS = [predict, explain, tag]
