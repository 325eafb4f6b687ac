"""The command line. Only this package prints and chooses exit codes.

Heavy libraries are imported inside the commands, so that --help does not wait for them.
"""

import gc
import sys
from pathlib import Path

import click

from lanmu import __version__
from lanmu.base.errors import LanmuError
from lanmu.cli import console, improve, stages, startup, use


class _InOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_InOrder,
    commands=[*stages.COMMANDS, *improve.COMMANDS, *use.COMMANDS],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="lanmu")
def lanmu() -> None:
    """Sort Chinese news into categories.

    Start with `lanmu run`, which uses the bundled sample, or `lanmu run CORPUS`. Then edit
    stopwords/stopword.txt and run it again to see what the edit did.
    """


def main(command: str | None = None, home: Path | None = None) -> None:
    """A numbered script gives its `command`, and the checkout as the `home` of work/ and stopwords/."""
    startup.speed_up()
    console.set_up()
    status = _run(command, home)
    gc.freeze()  # Collecting on the way out would only delay the prompt.
    sys.exit(status)


def _run(command: str | None, home: Path | None) -> int:
    target = lanmu.commands[command] if command else lanmu
    try:
        # Expanding wildcards, as click does on Windows, would turn --pos n* into file names.
        status = target.main(
            prog_name=None if command else "lanmu", obj=home, standalone_mode=False, windows_expand_args=False
        )
        return status or 0
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        return 0
    except click.UsageError as error:
        hint = f" See `{error.ctx.command_path} --help`." if error.ctx else ""
        console.error(error.format_message() + hint)
        return 2
    except (click.Abort, KeyboardInterrupt):
        console.notice("Interrupted. Finished work is kept.")
        return 130
    except (LanmuError, OSError, MemoryError) as error:
        console.error(console.describe(error))
        return 1
