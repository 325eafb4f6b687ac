"""Adding words to a user's stop list, and taking them off it, without changing anything else in it."""

import os
import re
import stat
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path

from lanmu.base.decoding import ListFile, read_list
from lanmu.base.files import read_if_there, replacing
from lanmu.base.messages import LanmuError
from lanmu.dictionary.stopwords import BETWEEN_WORDS, COMMENT, parse_stop_words, suggested_lines


def append_words(path: Path, words: list[str], comment: str | None = None) -> None:
    """Add to the list. Its bytes stay as they are, and the new ones match its encoding and line ending."""

    def appended(old: ListFile) -> bytes:
        newline = match[0] if (match := re.search(r"\r\n|\r|\n", old.text)) else "\n"
        lines = [f"# {comment}", *words] if comment else words
        old_lines = old.text.splitlines()
        if (comment and old.text) or len(old_lines) - 1 in suggested_lines(old_lines):
            lines = ["", *lines]
        if old.text and not old.text.endswith(("\r", "\n")):
            lines = ["", *lines]
        return old.raw + newline.join([*lines, ""]).encode(old.encoding)

    _edit(path, appended)


def remove_words(paths: Iterable[Path], words: Collection[str], *, simplify: bool = True) -> None:
    """Take words off the lists. Their encodings, their comments and their other words stay as they are."""

    def without_them(old: ListFile) -> bytes:
        text = "".join(_line_without(line, words, simplify) for line in old.text.splitlines(keepends=True))
        byte_order_mark = old.raw[: len(old.raw) - len(old.text.encode(old.encoding))]
        return old.raw if text == old.text else byte_order_mark + text.encode(old.encoding)

    changing = [path for path in paths if without_them(old := read_list(path)) != old.raw]
    for path in changing:  # Otherwise half of the edit could be made.
        _check_writable(path)
    for path in changing:
        _edit(path, without_them)


def _line_without(line: str, words: Collection[str], simplify: bool) -> str:
    def read(text: str) -> frozenset[str]:
        return parse_stop_words([text], simplify=simplify)

    if read(line).isdisjoint(words):
        return line
    body, kept = line.rstrip("\r\n"), read(line).difference(words)
    comment = match[0].strip() if (match := COMMENT.search(body)) else ""
    typed = BETWEEN_WORDS.sub(" ", body.removesuffix(comment)).split()
    fields = [field for field in typed if read(field) and read(field) <= kept]
    # With a space between them, 记者 and 2008 would read as a word and its count.
    rest = " ".join(fields) if read(" ".join(fields)) == kept else ",".join(sorted(kept))
    return f"{rest} {comment}".strip() + line[len(body) :] if kept or comment else ""


def _check_writable(path: Path) -> None:
    if not path.stat().st_mode & stat.S_IWUSR:
        raise LanmuError("{path}: the file is read-only. Make it writable, or edit it yourself.", path=path)


class _SavedMeanwhile(Exception):
    pass


def _edit(path: Path, change: Callable[[ListFile], bytes]) -> None:
    """If an editor saves the list meanwhile, the change is made again on what it saved."""
    target = path.resolve()  # through a link, so that the link stays
    while True:
        old = read_list(path)
        if (content := change(old)) == old.raw:
            return
        _check_writable(path)
        with suppress(_SavedMeanwhile):
            with replacing(target, durable=True) as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())  # The slow step comes before the last look at the list.
                if read_if_there(target) != old.raw:
                    raise _SavedMeanwhile
            return
