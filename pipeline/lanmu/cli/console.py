"""Results go to standard output; progress, notices and errors go to standard error."""

import codecs
import errno
import io
import json
import logging
import os
import re
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO

from lanmu.base.decoding import BOM
from lanmu.base.files import creating
from lanmu.base.messages import LanmuError, Progress, tr
from lanmu.report.events import TASKS
from lanmu.report.layout import safe

# json.dumps escapes only the first 32 control characters.
_RAW_IN_JSON = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        notice(record.getMessage())


class ClosedPipe(Exception):
    """The program that was reading the output, such as `head`, has had enough."""


def set_up() -> None:
    """Make printing Chinese safe whatever the system's code page.

    A file gets UTF-8, which holds any text. A pipe keeps a Chinese code page, which its reader expects.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            has_chinese = bool("中".encode(stream.encoding, "ignore"))
            is_chosen = stream.isatty() or "PYTHONIOENCODING" in os.environ
            use_utf8 = not is_chosen and (_is_file(stream) or not has_chinese)
            stream.reconfigure(encoding="utf-8" if use_utf8 else None, errors="backslashreplace")
    logging.getLogger("lanmu").handlers = [_Notices()]


def _is_file(stream: TextIO) -> bool:
    try:
        return stat.S_ISREG(os.fstat(stream.fileno()).st_mode)
    except OSError:
        return False


def is_unicode_output() -> bool:
    return codecs.lookup(sys.stdout.encoding).name.startswith("utf")


def write(content: str | bytes, stream: TextIO | None = None) -> None:
    """Everything is printed through this function."""
    stream = stream or sys.stdout
    try:
        if isinstance(content, bytes):
            stream.buffer.write(content)
        else:
            stream.write(content)
        stream.flush()
    except OSError as problem:
        if problem.errno not in (errno.EPIPE, errno.EINVAL):  # Windows raises the second.
            raise
        with suppress(OSError):  # Otherwise Python would try the unwritten rest again as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise ClosedPipe from None


def write_exactly(text: str) -> None:
    """For data, in which an escape such as \\u20ac would pass for the text itself."""
    try:
        if not is_unicode_output():
            text.encode(sys.stdout.encoding)
    except UnicodeEncodeError as problem:
        raise LanmuError(
            "The output's encoding, {encoding}, has no character U+{code:04X}. Write a UTF-8 file with "
            "--output FILE instead.",
            encoding=sys.stdout.encoding,
            code=ord(text[problem.start]),
        ) from None
    write(text)


def _safe_lines(text: str) -> str:
    return "".join(f"{safe(line)}\n" for line in text.split("\n"))


def say(text: str = "") -> None:
    progress_bar.finish()
    write(_safe_lines(text))


def notice(text: str = "") -> None:
    progress_bar.finish()
    write(_safe_lines(text), sys.stderr)


def error(text: str) -> None:
    notice(tr("Error: {message}", message=text.replace("\n", " ")))


def to_json_items(values: Iterable[object], *, is_unicode: bool, indent: int | None = None) -> list[str]:
    """Each value as JSON. For an output that is not in Unicode, that is pure ASCII."""
    texts = map(json.JSONEncoder(ensure_ascii=not is_unicode, indent=indent).encode, values)
    return [_RAW_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text) for text in texts]


def say_json(value: object) -> None:
    progress_bar.finish()
    (text,) = to_json_items([value], is_unicode=is_unicode_output(), indent=1)
    write(f"{text}\n")


class _ProgressBar:
    """It appears with the first progress, and ends when anything else is printed."""

    def __init__(self) -> None:
        self._bar: Any = None
        self._task = ""

    def show(self, progress: Progress) -> None:
        if not sys.stderr.isatty():  # A bar is no use in a log.
            return
        if progress.task != self._task or (self._bar is not None and progress.done < self._bar.n):
            self.finish()
            self._task = progress.task
        if self._bar is None:
            from tqdm import tqdm

            label, unit = map(tr, TASKS[progress.task])
            # It shows no rate, because it starts with the first shard and would take that for instant.
            with_total = "{l_bar}{bar}| {n_fmt}/{total_fmt} {unit} [{elapsed}<{remaining}]"
            self._bar = tqdm(
                desc=label,
                unit=unit,
                total=progress.total,
                initial=progress.done,
                bar_format=with_total if progress.total else "{desc}: {n_fmt} {unit}",
                smoothing=0,  # The time that is left follows from the mean rate.
            )
        self._bar.total = progress.total
        self._bar.update(progress.done - self._bar.n)

    def finish(self) -> None:
        if self._bar is not None:
            bar, self._bar = self._bar, None
            bar.close()


progress_bar = _ProgressBar()


def write_file(chunks: Iterable[str], output: Path) -> None:
    with creating(output) as file:
        file.writelines(chunk.encode(errors="replace") for chunk in chunks)


def print_csv(chunks: Iterable[str]) -> None:
    """Away from a screen, CSV is always UTF-8, as its byte order mark promises."""
    if sys.stdout.isatty():
        for chunk in chunks:
            write(chunk.removeprefix(BOM))
        return
    for chunk in chunks:
        write(chunk.encode(errors="replace"))
    if not is_unicode_output():
        notice(tr("This CSV is in UTF-8. If the shell garbles it, as PowerShell's > can, use --output FILE."))
