"""The list of commands, and how one is run and ends."""

import sys
from pathlib import Path

import click

from lanmu.base.messages import LanmuError, later, tr
from lanmu.base.version import VERSION
from lanmu.cli import auditing, console, looking, new_text, previews, serving, stages
from lanmu.cli.help import Sections, choose_language
from lanmu.report.events import describe


@click.group(
    cls=Sections,
    help=later(
        "Sort Chinese news into categories.\n\n"
        "Start with `lanmu run`, which uses the bundled sample, or `lanmu run CORPUS`. Then edit "
        "stopwords/stopword.txt and run it again to see what the edit did."
    ),
    sections={
        later("The four stages"): stages.COMMANDS,
        later("Improve a model"): [*previews.COMMANDS, *auditing.COMMANDS, *serving.COMMANDS],
        later("Look into a model"): looking.COMMANDS,
        later("Use a model"): new_text.COMMANDS,
    },
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(VERSION, prog_name="lanmu", help=later("Show the version and exit."))
def lanmu() -> None:
    pass


def run_command(name: str | None, home: Path | None) -> int:
    """Run the command `name`, or else the one on the command line, and return the exit status."""
    choose_language(sys.argv[1:])
    console.set_up()
    try:
        return _run_and_report(lanmu.commands[name] if name else lanmu, home)
    except console.ClosedPipe:
        return 1


def _run_and_report(command: click.Command, home: Path | None) -> int:
    program = "lanmu" if command is lanmu else None
    try:
        # Expanding wildcards, as click does on Windows, would turn --pos n* into file names.
        return (
            command.main(prog_name=program, obj=home, standalone_mode=False, windows_expand_args=False) or 0
        )
    except click.exceptions.NoArgsIsHelpError as error:
        console.say(error.format_message())
        return 0
    except click.UsageError as error:
        hint = " " + tr("See `{command} --help`.", command=error.ctx.command_path) if error.ctx else ""
        console.error(error.format_message() + hint)
        return 2
    except (click.Abort, KeyboardInterrupt):
        console.notice(tr("Interrupted. Finished work is kept."))
        return 130
    except (LanmuError, OSError, MemoryError) as error:
        if isinstance(error, OSError) and error.filename is None:
            console.write("")  # If click was printing help into a closed pipe, this ends quietly.
        console.error(describe(error))
        return 1
