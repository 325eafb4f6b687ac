"""The commands for new text: `predict`, `explain` and `tag`."""

import sys
from collections.abc import Iterator
from dataclasses import asdict
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lanmu.base.errors import LanmuError
from lanmu.base.settings import MODELS
from lanmu.base.workers import Workers
from lanmu.cli import console
from lanmu.cli import options as shared

if TYPE_CHECKING:
    from lanmu.train.model import Model

PATH = click.Path(path_type=Path, allow_dash=True)
model_option = click.option(
    "--model", metavar="NAME|FILE", help="[default: the most accurate kind among the work folder's models]"
)
encoding_option = click.option(
    "--encoding", "codec", type=shared.ENCODING, help="Of the text. [default: UTF-8, GBK or UTF-16]"
)


def _is_file(model: str | None) -> bool:
    return bool(model and model.lower() not in MODELS)


def _model(choice: str | None, options: dict[str, Any], workers: Workers) -> "Model":
    """A model file as it is, or one of the work folder's, brought up to date."""
    if choice and _is_file(choice):
        from lanmu.train.storage import load_model

        if not Path(choice).exists():
            raise LanmuError(
                f"--model {choice}: no such file. Give a .lanmu file, or one of {', '.join(MODELS)}."
            )
        model = load_model(Path(choice))
        console.notice(f"Model: {model.name}, from {choice}")
        return model
    from lanmu.cli.session import visit
    from lanmu.workspace.pipeline import model_file

    with visit(options, workers) as session:
        name = choice.lower() if choice else min(session.pipeline.settings.models, key=MODELS.index)
        path, corpus = session.path(model_file(name)), session.pipeline.settings.corpus_path
        if not corpus.exists():
            raise LanmuError(
                f"{corpus}: the corpus is gone, so lanmu cannot tell whether {name} is up to date. "
                f"To use the model as it is, give --model {path}."
            )
        session.train((name,))
        console.notice(f"Model: {name}, from {path}")
        return session.pipeline.model(name)


def _batches(items: Iterator[Any], content: Any, paths: list[Path]) -> Iterator[list[Any]]:
    """Someone who types gets an answer to each line."""
    from lanmu.corpus.document import in_batches
    from lanmu.train.predict import is_typed

    if is_typed(paths):
        console.notice("Type a text on each line. Ctrl-C stops.")
        return ([item] for item in items)
    return in_batches(items, content)


@click.command()
@click.argument("paths", nargs=-1, type=PATH, metavar="[PATH]...")
@model_option
@click.option("--lines", is_flag=True, help="Each line of a file is a document.")
@click.option(
    "--top", type=click.IntRange(1), default=1, metavar="K", help="Show the K likeliest categories."
)
@click.option(
    "--min-confidence",
    type=shared.number("P", float, lambda p: 0 <= p <= 1, "a share from 0 to 1, such as 0.8"),
    help="Give no category below this confidence.",
)
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@click.option("--output", type=PATH, metavar="FILE", help="Write a new .csv or .jsonl file.")
@encoding_option
@click.option("--text-column", "column", metavar="NAME", help="A table's text, by name or number.")
@click.option("--separator", "divider", type=shared.SEPARATOR, help="What divides a table's fields.")
@shared.running
def predict(paths: tuple[Path, ...], model: str | None, lines: bool, top: int, **options: Any) -> None:
    """Classify new text.

    A PATH is a text file, a folder of them, or a table.
    Without one, each line of standard input is a document.
    """
    from lanmu.cli import answers
    from lanmu.cli.session import work_folder
    from lanmu.corpus.document import Reading
    from lanmu.train.predict import STANDARD_INPUT, is_typed, new_documents, predict_batch

    output = None if options["output"] == STANDARD_INPUT else options["output"]
    form = answers.choose_form(options["as_csv"], options["as_json"], options["output"])
    sources, notes = list(paths) or [STANDARD_INPUT], list[str]()
    usual = None if _is_file(model) else work_folder(options).remembered().text_column
    encoding, separator = shared.if_set(options["codec"]), shared.if_set(options["divider"])
    reading = Reading(encoding, separator, options["column"], usual_text=usual)
    documents = new_documents(sources, lines, reading, notes)
    with shared.workers_for(options) as workers:
        chosen = _model(model, options, workers)
        top, least = min(top, len(chosen.categories)), shared.if_set(options["min_confidence"]) or 0.0
        batches = _batches(
            ((document.id, document.content()) for document in documents), itemgetter(1), sources
        )
        found = (Workers(1) if is_typed(sources) else workers).map(
            predict_batch, batches, chosen, reading.encoding, top, least
        )
        answers.write(found, form, top, output, chosen.categories)
    for note in notes[:12]:
        console.notice(note)


@click.command()
@click.argument("path", type=PATH, default="-")
@model_option
@click.option(
    "--top", type=click.IntRange(1), default=10, metavar="N", help="Words on each side. [default: 10]"
)
@encoding_option
@shared.running
def explain(path: Path, model: str | None, top: int, codec: str | None, **options: Any) -> None:
    """Show the words behind one decision.

    The file PATH, or else all of standard input, is one document.
    """
    from lanmu.cli import answers
    from lanmu.segment.store import tag_contents
    from lanmu.train import explain as explaining
    from lanmu.train.predict import input_lines

    text = "\n".join(input_lines(path, shared.if_set(codec)))
    with shared.workers_for(options) as workers:
        chosen = _model(model, options, workers)
    found = explaining.explain(chosen, tag_contents([(str(path), text)], None, chosen.user_words))
    if options["as_json"]:
        console.say_json({"model": chosen.name, **asdict(found)})
    else:
        console.say(answers.explanation(found, top))


@click.command()
@click.argument("file", type=PATH, default="-")
@click.option("--user-dict", type=PATH, metavar="FILE", help="Words to keep whole, in jieba's format.")
@encoding_option
@shared.jobs_option
@click.option("--json", "as_json", is_flag=True, help="Print a list of [word, tag] for each line.")
def tag(file: Path, user_dict: Path | None, codec: str | None, jobs: int | None, as_json: bool) -> None:
    """Print text as word/pos, exactly as jieba tags it.

    Reads FILE, or else standard input.
    """
    import numpy as np

    from lanmu.report.layout import safe
    from lanmu.tagger.tagger import load_user_words, tagger
    from lanmu.train.predict import input_lines, is_typed

    user_words, on_screen = load_user_words(user_dict), sys.stdout.isatty()

    def tag_lines(lines: list[str]) -> str:
        tagged = tagger(user_words).as_given(lines)
        if as_json:
            forms = console.to_json_items(tagged.term_pairs())
        else:
            forms = [f"{safe(word) if on_screen else word}/{tag}" for word, tag in tagged.term_pairs()]
        rows = tagged.spelled(forms, np.arange(len(lines)))
        return "".join([f"[{', '.join(row)}]\n" if as_json else f"{' '.join(row)}\n" for row in rows])

    workers = Workers(1 if is_typed([file]) else jobs)
    for text in workers.map(tag_lines, _batches(input_lines(file, shared.if_set(codec)), str, [file])):
        print(text, end="", flush=True)


COMMANDS = [predict, explain, tag]
