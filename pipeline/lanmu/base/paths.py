"""Comparing paths, and showing them."""

import os
import re
import shlex
from pathlib import Path


def is_same(first: Path, second: Path) -> bool:
    """Asks the disk, which may ignore letter case."""
    try:
        return first == second or first.samefile(second)
    except OSError:
        return False


def is_inside(path: Path, folder: Path) -> bool:
    """Whether `path` is `folder` or lies below it. `path` need not exist."""
    return any(is_same(ancestor, folder) for ancestor in (path, *path.parents))


def short_path(path: str | Path) -> str:
    """The path from the current folder, if it lies below that."""
    path, here = Path(path), Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)


def command_line(words: list[str]) -> str:
    """The words, quoted for this system's shell."""
    return " ".join(map(_quoted, words))


def lanmu_command(work: Path, *arguments: str) -> str:
    """A command for this work folder, to be run from the current folder."""
    return command_line(
        ["lanmu", *arguments, *([] if work == Path.cwd() / "work" else ["--work", short_path(work)])]
    )


def _quoted(word: str) -> str:
    if os.name == "nt":
        return word if re.fullmatch(r"[\w.:\\/-]+", word) else '"{}"'.format(word.replace('"', '""'))
    return word if re.fullmatch(r"[\w.,:/+-]+", word) else shlex.quote(word)
