"""The commands for new text: `predict`, `explain` and `tag`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lanmu.base.files import check_is_new
from lanmu.base.messages import later, tr
from lanmu.base.paths import short_path
from lanmu.base.settings import Options, Settings, Use, options_for, parse_options
from lanmu.base.values import PRECISION, SHARE
from lanmu.base.workers import Workers
from lanmu.cli import console
from lanmu.cli import options as shared
from lanmu.cli.help import command
from lanmu.cli.options import FILE, Checked, WholeNumber

if TYPE_CHECKING:
    from lanmu.cli.printer import Printer
    from lanmu.corpus.document import Document
    from lanmu.corpus.request import Request
    from lanmu.workspace.choosing import ChosenModel
    from lanmu.workspace.workspace import Workspace

model_option = click.option(
    "--model",
    metavar="NAME|FILE",
    help=later("Use this model. [default: the most accurate kind in the work folder]"),
)


@contextmanager
def opened_model(
    choice: str | None, options: Options, printer: "Printer", *, for_server: bool = False
) -> Iterator[tuple["ChosenModel", "Workspace"]]:
    """A model file as it is, or one of the work folder's. With it comes the workspace."""
    with printer.open() as workspace:
        chosen = workspace.model_for_new_text(choice, options.get("encoder"), for_server=for_server)
        name, path, documents = chosen.model.name, short_path(chosen.path), chosen.model.about.train_documents
        if chosen.model.is_final:
            console.notice(
                tr(
                    "Model: the final {name}, trained on all {documents:,} labelled documents, from {path}",
                    name=name,
                    documents=documents,
                    path=path,
                )
            )
        else:
            console.notice(tr("Model: {name}, from {path}", name=name, path=path))
        yield chosen, workspace


def _documents(paths: list[Path], request: "Request") -> Iterator["Document"]:
    from lanmu.cli.inputs import STANDARD_INPUT, input_lines
    from lanmu.corpus.document import Document
    from lanmu.corpus.readers import read_new_text

    for path in paths:
        if path == STANDARD_INPUT:
            lines = input_lines(path, request.option("encoding"))
            yield from (Document(str(number), "", number, line) for number, line in enumerate(lines, 1))
        else:
            yield from read_new_text(path, request)


@command(
    later(
        "Classify new text.\n\n"
        "A PATH is a text file, a web page, a table, or a folder or archive of them. Without one, "
        "each line of standard input is a document."
    )
)
@click.argument("paths", nargs=-1, type=FILE, metavar="[PATH]...")
@model_option
@click.option("--lines", is_flag=True, help=later("Take each line of a file as a document."))
@click.option(
    "--top", type=WholeNumber(1), default=1, metavar="K", help=later("Show the K likeliest categories.")
)
@click.option(
    "--precision",
    type=Checked(PRECISION),
    help=later("Withhold doubtful answers, so that this share of the other answers is right."),
)
@click.option("--min-confidence", type=Checked(SHARE), help=later("Give no category below this confidence."))
@click.option("--csv", "as_csv", is_flag=True, help=later("Give only the ids and the answers, as CSV."))
@click.option(
    "--output",
    type=FILE,
    metavar="FILE",
    help=later("Write a new .xlsx, .csv or .jsonl file. A table comes back whole, with the answers added."),
)
@shared.settings(options_for(Use.PREDICT), options_for(Use.PREDICT))
@shared.running
def predict(
    paths: tuple[Path, ...],
    model: str | None,
    lines: bool,
    top: int,
    precision: str | None,
    min_confidence: str | None,
    as_csv: bool,
    output: Path | None,
    options: Options,
    printer: "Printer",
) -> None:
    from lanmu.cli import answers
    from lanmu.cli.inputs import STANDARD_INPUT, batches_of, existing_paths, is_typed
    from lanmu.corpus.document import Content
    from lanmu.tools.predictor import find_table

    form = answers.choose_form(as_csv, printer.as_json, output)
    output = None if output == STANDARD_INPUT else output
    check_is_new(output)
    sources = existing_paths(paths or [STANDARD_INPUT])
    with (
        opened_model(model, options, printer) as (chosen, workspace),
        workspace.predictor(chosen, precision, min_confidence, top, lines, options) as predictor,
    ):
        predictor.expect(sources)
        documents = _documents(sources, predictor.request)
        table, documents = find_table(sources, documents) if form == "sheet" else (None, documents)
        if form == "sheet" and output and (table or output.suffix.lower() != ".csv"):
            predictor.write_table(documents, table, output)
        else:
            form = "csv" if form == "sheet" else form
            batches = batches_of((document.content() for document in documents), Content.size, sources)
            answers.write(
                predictor.predict(batches, is_typed=is_typed(sources)),
                answers.Format(form, predictor.top, chosen.model.categories, output),
            )
    answers.sum_up(predictor, output, is_sheet=form == "sheet")


@command(
    later(
        "Show the words behind one decision.\n\n"
        "The file PATH, or else all of standard input, is one document."
    )
)
@click.argument("path", type=FILE, default="-")
@model_option
@click.option(
    "--top",
    type=WholeNumber(1),
    default=10,
    metavar="N",
    help=later("Show this many words on each side. [default: 10]"),
)
@shared.settings(["encoding", "encoder"], ["encoding", "encoder"])
@shared.running
def explain(path: Path, model: str | None, top: int, options: Options, printer: "Printer") -> None:
    from lanmu.cli.inputs import STANDARD_INPUT, input_lines
    from lanmu.report.explanation import explanation_text

    name = tr("standard input") if path == STANDARD_INPUT else str(path)
    text = "\n".join(input_lines(path, Settings().updated(parse_options(options)).encoding))
    with opened_model(model, options, printer) as (chosen, _):
        explanation, _ = chosen.explain(name, text)
    if printer.as_json:
        console.say_json({"model": chosen.model.name, **asdict(explanation)})
    else:
        console.say(explanation_text(explanation, top))


@command(later("Print text as word/pos, exactly as jieba tags it.\n\nIt reads FILE, or else standard input."))
@click.argument("file", type=FILE, default="-")
@click.option(
    "--user-dict",
    type=FILE,
    metavar="FILE",
    help=later("Keep the words in this file whole. It is in jieba's format."),
)
@click.option("--output", type=FILE, metavar="FILE", help=later("Write a new file, in UTF-8."))
@shared.settings(["encoding"], ["encoding"])
@shared.jobs_option
@click.option("--json", "as_json", is_flag=True, help=later("Print a list of [word, tag] for each line."))
def tag(
    file: Path, user_dict: Path | None, output: Path | None, options: Options, jobs: int | None, as_json: bool
) -> None:
    import numpy as np

    from lanmu.cli.inputs import STANDARD_INPUT, batches_of, input_lines, is_typed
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
        console.write_file(chunks, output)
    else:
        for chunk in chunks:
            console.write_exactly(chunk)


COMMANDS = [predict, explain, tag]
