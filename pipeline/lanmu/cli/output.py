"""Where the data of `predict` and `tag` go: standard output, or a new file."""

import sys
from collections.abc import Iterable
from pathlib import Path

from lanmu.base.decoding import BOM
from lanmu.base.errors import LanmuError
from lanmu.base.files import write_new
from lanmu.cli import console


def check_is_new(output: Path | None) -> None:
    if output and (output.exists() or output.is_symlink()):
        raise LanmuError(f"{output}: the file exists, and lanmu will not overwrite it. Give a new name.")


def write_file(chunks: Iterable[str], output: Path) -> None:
    written = write_new(output, (chunk.encode(errors="replace") for chunk in chunks))
    if written != output:
        raise LanmuError(
            f"{output}: another file appeared here meanwhile, and lanmu will not overwrite it. "
            f"The results are in {written}."
        )


def print_csv(chunks: Iterable[str]) -> None:
    """Away from a screen, CSV is always UTF-8, as its byte order mark promises."""
    if sys.stdout.isatty():
        for chunk in chunks:
            console.write(chunk.removeprefix(BOM))
        return
    for chunk in chunks:
        console.write(chunk.encode(errors="replace"))
    if not console.is_unicode_output():
        console.notice(
            "This CSV is in UTF-8. If the shell garbles it, as PowerShell's > can, use --output FILE."
        )
