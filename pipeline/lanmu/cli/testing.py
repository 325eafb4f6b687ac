"""The command `test`."""

from dataclasses import asdict

import click

from lanmu.base.settings import TEST_OPTIONS
from lanmu.cli import console
from lanmu.cli import options as shared
from lanmu.cli.options import Checked, Running
from lanmu.workspace.options import PATH, Options


def _parse_renames(
    _context: click.Context, _option: click.Parameter, values: tuple[str, ...]
) -> dict[str, str]:
    renames: dict[str, str] = {}
    for value in values:
        old, _, new = (part.strip() for part in value.replace("＝", "=").partition("="))
        if not old or not new or "=" in new or renames.setdefault(old, new) != new:
            raise click.BadParameter(f"{value}: give each category one new name, as in --rename 科技=IT.")
    return renames


@click.command()
@click.argument("corpus", type=Checked(PATH), metavar="CORPUS")
@click.option("--model", metavar="NAME|FILE", help="Score this model. [default: those of the last run]")
@click.option(
    "--rename",
    metavar="OLD=NEW",
    multiple=True,
    callback=_parse_renames,
    help="Count the corpus's category OLD as the model's NEW. Repeat it for several.",
)
@shared.settings(TEST_OPTIONS, TEST_OPTIONS)
@shared.running
def test(corpus: str, model: str | None, rename: dict[str, str], options: Options, running: Running) -> None:
    """Score a trained model on other labelled news.

    CORPUS may have any form that `lanmu run` reads. All of it is scored, and no model changes.
    """
    from lanmu.cli.printer import Printer
    from lanmu.report.terminal import other_news_text
    from lanmu.report.wording import reading_lines

    with Printer(running).workspace as workspace:
        report = workspace.test(corpus, model=model, rename=rename, **options)
    notes = reading_lines(report.notes, report.tables)
    for line in notes:
        console.notice(line)
    if running.as_json:
        facts = {name: value for name, value in asdict(report).items() if name != "tables"}
        console.say_json(facts | {"notes": notes})
    else:
        console.say(other_news_text(report))


COMMANDS = [test]
