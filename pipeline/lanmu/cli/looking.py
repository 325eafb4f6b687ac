"""The commands that look into a model and its runs: `test`, `inspect` and `history`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lanmu.base.decoding import BOM
from lanmu.base.files import check_is_new
from lanmu.base.messages import later, tr
from lanmu.base.settings import Options, Use, options_for
from lanmu.base.values import PATH
from lanmu.cli import console
from lanmu.cli import options as shared
from lanmu.cli.help import command
from lanmu.cli.options import FILE, Checked, WholeNumber

if TYPE_CHECKING:
    from lanmu.cli.printer import Printer


@command(
    later(
        "Score a trained model on other labelled news.\n\n"
        "CORPUS may have any form that `lanmu run` reads. All of it is scored, and no model changes."
    )
)
@click.argument("corpus", type=Checked(PATH), metavar="CORPUS")
@click.option(
    "--model", metavar="NAME|FILE", help=later("Score this model. [default: those of the last run]")
)
@shared.settings(options_for(Use.TEST), options_for(Use.TEST))
@shared.running
def test(corpus: str, model: str | None, options: Options, printer: "Printer") -> None:
    from lanmu.report.terminal import other_news_text
    from lanmu.report.wording import reading_lines

    with printer.open(shows_options=False) as workspace:
        report = workspace.test(corpus, model=model, **options)
    notes = reading_lines(report.notes, report.tables)
    for line in notes:
        console.notice(line)
    if printer.as_json:
        facts = {name: value for name, value in asdict(report).items() if name != "tables"}
        console.say_json(facts | {"notes": notes})
    else:
        console.say(other_news_text(report))


@command(later("Say what a model is, and which words it learned."))
@click.option(
    "--model", metavar="NAME|FILE", help=later("Inspect this model. [default: the one that predict uses]")
)
@click.option(
    "--top",
    type=WholeNumber(1),
    metavar="N",
    help=later("Show this many words for each category. [default: 10]"),
)
@click.option(
    "--output",
    type=FILE,
    metavar="FILE",
    help=later("Write the whole table of words to a new .xlsx or .csv file."),
)
@shared.running
def inspect(model: str | None, top: int | None, output: Path | None, printer: "Printer") -> None:
    from lanmu.report.model_text import inspection_text

    with printer.open(shows_options=False) as workspace:
        inspection = workspace.inspect(model, top=top, output=output).inspection
    if printer.as_json:
        console.say_json(asdict(inspection))
    else:
        console.say(inspection_text(inspection))
    if output:
        console.notice(tr("Wrote {path}.", path=output))


@command(later("List the runs on the current test documents."))
@click.option(
    "--stop-list",
    "run",
    type=WholeNumber(1),
    metavar="RUN",
    help=later("Print the stop list that this run used."),
)
@click.option("--output", type=FILE, metavar="FILE", help=later("Write that stop list to a new file."))
@click.option("--all", is_flag=True, help=later("Include the runs on other test documents."))
@shared.running
def history(run: int | None, output: Path | None, all: bool, printer: "Printer") -> None:
    from lanmu.report.model_text import MANY_TRIES, history_text

    if output and not run:
        raise click.UsageError(tr("--output is for the list that --stop-list RUN names."))
    workspace = printer.workspace
    if run and output:
        check_is_new(output)
        console.write_file([BOM, workspace.earlier_stop_list(run, all=all)], output)
        again = printer.command("run", "--stopwords", str(output))
        console.notice(tr("Wrote {path}. To use it, run `{command}`.", path=output, command=again))
    elif run and printer.as_json:
        console.say_json(workspace.earlier_stop_list(run, all=all).splitlines())
    elif run:
        console.say(workspace.earlier_stop_list(run, all=all).replace("\t", " ").rstrip("\n"))
    elif printer.as_json:
        runs = workspace.history(all=all).runs
        console.say_json({"runs": list(map(asdict, runs)), "is_optimistic": len(runs) >= MANY_TRIES})
    else:
        console.say(history_text(workspace.history(all=all).runs))


COMMANDS = [test, inspect, history]
