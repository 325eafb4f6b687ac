"""The command `test`."""

from dataclasses import asdict

import click

from lanmu.base.language import later
from lanmu.base.settings import TEST_OPTIONS
from lanmu.cli import console
from lanmu.cli import options as shared
from lanmu.cli.help import command
from lanmu.cli.options import Checked, Running
from lanmu.workspace.options import PATH, Options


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
@shared.settings(TEST_OPTIONS, TEST_OPTIONS)
@shared.running
def test(corpus: str, model: str | None, options: Options, running: Running) -> None:
    from lanmu.cli.printer import Printer
    from lanmu.report.terminal import other_news_text
    from lanmu.report.wording import reading_lines

    with Printer(running, shows_options=False).workspace as workspace:
        report = workspace.test(corpus, model=model, **options)
    notes = reading_lines(report.notes, report.tables)
    for line in notes:
        console.notice(line)
    if running.as_json:
        facts = {name: value for name, value in asdict(report).items() if name != "tables"}
        console.say_json(facts | {"notes": notes})
    else:
        console.say(other_news_text(report))


COMMANDS = [test]
