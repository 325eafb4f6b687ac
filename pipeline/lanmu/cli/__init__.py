"""The command line. Only this folder prints and chooses exit codes.

Heavy libraries are imported inside the commands, so that --help does not wait for them.
"""

import gc
import sys
from pathlib import Path


def main(command: str | None = None, home: Path | None = None) -> None:
    """A numbered script gives its `command`, and the checkout as the `home` of work/ and stopwords/."""
    from lanmu.cli import startup

    startup.speed_up()  # before the libraries are imported
    from lanmu.cli import commands

    status = commands.run_command(command, home)
    gc.freeze()  # Collecting on the way out would add 14% to a run after an edit.
    sys.exit(status)
