"""The commands of the four stages, and `run`."""

from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from lanmu.base.messages import LanmuError, later, tr, trn
from lanmu.base.paths import short_path
from lanmu.base.settings import OPTIONS, Options, Use, options_for
from lanmu.cli import console
from lanmu.cli import options as shared
from lanmu.cli.help import command

if TYPE_CHECKING:
    from lanmu.cli.printer import Printer
    from lanmu.workspace.results import EvaluationResult


@command(
    later(
        "Stage 1: read, split and tag the corpus.\n\n"
        "CORPUS is a folder, a table, a workbook or an archive. Without it, the work folder's last "
        "corpus is used, and at first the bundled sample."
    )
)
@shared.corpus_argument
@shared.settings(options_for(Use.SEGMENT))
@click.option("--export", metavar="DIR", help=later("Also write the documents as word/pos text files."))
@shared.force_option
@shared.running
def segment(
    corpus: str | None, options: Options, export: str | None, force: bool, printer: "Printer"
) -> None:
    from lanmu.report import wording

    with printer.open("segment") as workspace:
        result = workspace.segment(corpus, export=export, force=force, **options)
    summary = result.summary
    if export:
        files = trn("{count:,} file", "{count:,} files", summary.train_documents + summary.test_documents)
        printer.say("  " + tr("Exported {files} to {path}.", files=files, path=short_path(export)))
    if printer.as_json:
        console.say_json(
            {
                "form": wording.form_text(summary.forms),
                "split": wording.split_text(summary.split, printer.settings),
                "notes": wording.reading_lines(summary.notes, summary.tables),
                "problems": {kind: asdict(problem) for kind, problem in summary.problems.items()},
                "train_documents": summary.train_documents,
                "test_documents": summary.test_documents,
                "newly_tagged": result.newly_tagged,
                "categories": {name: asdict(size) for name, size in summary.categories.items()},
            }
        )
    printer.next_stage("dictionary")


@command(
    later(
        "Stage 2: choose the words, and write dict.txt.\n\n"
        "The words come from the training documents, and pass the tag filter, the threshold and the "
        "stop list."
    )
)
@shared.settings(options_for(Use.DICTIONARY))
@click.option(
    "--why",
    metavar="WORD",
    multiple=True,
    help=later("Say why this word was kept or removed. Repeat the option for several words."),
)
@shared.force_option
@shared.running
def dictionary(options: Options, why: tuple[str, ...], force: bool, printer: "Printer") -> None:
    from lanmu.dictionary.stopwords import parse_stop_words
    from lanmu.report.wording import status_text

    if why and not parse_stop_words(why):
        raise LanmuError("--why needs a word, as in --why 记者.")
    with printer.open(*([] if why else ["dictionary"])) as workspace:
        result = workspace.dictionary(why=why, force=force, **options)
    sentences = [status_text(status, printer.settings) for status in result.why]
    if printer.as_json:
        answers = [
            {
                "word": status.word,
                "cause": status.cause,
                "detail": sentence.removeprefix(status.word).strip(" ."),
            }
            for status, sentence in zip(result.why, sentences, strict=True)
        ]
        console.say_json({"dictionary_size": result.size, "removed": asdict(result.removed), "why": answers})
    for sentence in sentences:
        printer.say(sentence)
    if not why:
        printer.next_stage("train")


@command(later("Stage 3: train the models."))
@shared.settings(options_for(Use.TRAIN))
@click.option(
    "--final", is_flag=True, help=later("Train on the test documents too, for `lanmu predict` to use.")
)
@shared.force_option
@shared.running
def train(options: Options, final: bool, force: bool, printer: "Printer") -> None:
    with printer.open("train") as workspace:
        result = workspace.train(final=final, force=force, **options)
    if printer.as_json:
        console.say_json({"models": {name: short_path(path) for name, path in result.files.items()}})
    if final:
        console.notice(
            tr(
                "Next: {command}",
                command=printer.command("predict", "TABLE", "--output", "answers.xlsx"),
            )
        )
    else:
        printer.next_stage("evaluate")


@command(later("Stage 4: print the accuracy, and write the reports."))
@shared.settings(["models"])
@click.option("--force", is_flag=True, expose_value=False, help=later("This stage is always done again."))
@shared.running
def evaluate(options: Options, printer: "Printer") -> None:
    with printer.open("evaluate") as workspace:
        _print_report(workspace.evaluate(**options), printer)


@command(
    later(
        "Do all four stages, redoing only what is out of date.\n\n"
        "CORPUS is a folder, a table, a workbook or an archive. The work folder remembers it and the "
        "options, and `none` unsets an option."
    )
)
@shared.corpus_argument
@shared.settings(OPTIONS)
@click.option(
    "--watch", is_flag=True, help=later("Run again whenever the stop list or user dictionary is saved.")
)
@shared.force_option
@shared.running
def run(corpus: str | None, options: Options, watch: bool, force: bool, printer: "Printer") -> None:
    from lanmu.cli.watch import watch_lists

    with printer.open("segment", "dictionary", "train", "evaluate") as workspace:
        result = workspace.run(corpus, force=force, **options)
        _print_report(result, printer)
        if watch:
            watch_lists(workspace, result, lambda again: _print_report(again, printer))


def _print_report(result: "EvaluationResult", printer: "Printer") -> None:
    from lanmu.report.model_text import optimism_text
    from lanmu.report.terminal import report_text

    report = result.report
    if printer.as_json:
        console.say_json(asdict(report))
    else:
        console.say(f"\n{report_text(report)}\n")
    if warning := optimism_text(result.tries):
        console.notice(warning)
    if result.is_repeat and report.changes and not report.changes.unchanged:
        console.notice(tr("This run repeats the last one, so the report still shows the edit before it."))
    printer.say(
        tr(
            "Wrote {path}, report.txt, report.json, predictions.csv and confusion.csv.",
            path=printer.path("report.html"),
        )
    )
    suggest, again = printer.command("suggest"), printer.command("run")
    console.notice(
        tr(
            "Next: edit {stop_list} or try `{suggest}`, then `{again}`.",
            stop_list=report.stop_lists[0],
            suggest=suggest,
            again=again,
        )
    )


COMMANDS = [run, segment, dictionary, train, evaluate]
