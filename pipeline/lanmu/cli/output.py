"""Where the data of `predict` and `tag` go: standard output, or a new file."""

import sys
from collections.abc import Iterable
from pathlib import Path

from lanmu.base.decoding import BOM
from lanmu.base.files import creating
from lanmu.base.language import tr
from lanmu.cli import console


def write_file(chunks: Iterable[str], output: Path) -> None:
    with creating(output) as file:
        file.writelines(chunk.encode(errors="replace") for chunk in chunks)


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
            tr("This CSV is in UTF-8. If the shell garbles it, as PowerShell's > can, use --output FILE.")
        )
