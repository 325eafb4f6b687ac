"""Where `predict`, `explain` and `tag` get their text: files, a pipe or the keyboard."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from lanmu.base.messages import tr
from lanmu.base.streams import stream_lines
from lanmu.cli import console
from lanmu.corpus.document import in_batches
from lanmu.corpus.tree import disk_file, expand_wildcards

T = TypeVar("T")
STANDARD_INPUT = Path("-")


def is_typed(paths: Sequence[Path]) -> bool:
    return list(paths) == [STANDARD_INPUT] and sys.stdin.isatty()


def existing_paths(paths: Sequence[Path]) -> list[Path]:
    return [
        match for path in paths for match in ([path] if path == STANDARD_INPUT else expand_wildcards(path))
    ]


def input_lines(path: Path, encoding: str | None) -> Iterator[str]:
    """The lines of a file or of standard input, without their endings."""
    if path != STANDARD_INPUT:
        for file in expand_wildcards(path):
            with disk_file(file).open() as binary:
                yield from (line.rstrip("\r\n") for line in stream_lines(binary, str(file), encoding))
    else:
        lines = (
            sys.stdin if is_typed([path]) else stream_lines(sys.stdin.buffer, tr("standard input"), encoding)
        )
        yield from (line.rstrip("\r\n") for line in lines)


def batches_of(items: Iterable[T], size_of: Callable[[T], int], paths: Sequence[Path]) -> Iterator[list[T]]:
    """Someone who types gets an answer to each line."""
    if is_typed(paths):
        console.notice(tr("Type a text on each line. Ctrl-C stops."))
        return ([item] for item in items)
    return in_batches(items, size_of)
