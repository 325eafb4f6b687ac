"""Stop lists as people type, paste and save them."""

import os
import re
import stat
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path

from lanmu.base.cleaning import normal_forms
from lanmu.base.errors import LanmuError
from lanmu.base.files import read_if_there, replacing
from lanmu.base.list_files import ListFile, read_list
from lanmu.base.traditional import simplify_words

SUGGEST_MARK = "lanmu suggest"  # Its comment has this in every language.
_SEPARATOR = re.compile(r"[,，、;；]")
_TAGGED = re.compile(r"(.+)/([a-z][a-z0-9_]*)")
_QUOTED = re.compile(r"""(["'])(\w.*)\1""")
_COUNTED = re.compile(r"(\S+)\s+[0-9]+(?:\s+[a-z]{1,4})?")
_COMMENT = re.compile(r"(?:^|\s|(?<=[\u4e00-\u9fff]))[#＃](?:$|[^/]).*")


def parse_stop_words(lines: Iterable[str], *, simplify: bool = True) -> frozenset[str]:
    """The lines "# bylines", "记者 5120", "編輯/n" and "ＮＢＡ，时" give 记者, 编辑, nba and 时."""
    words = [word for line in normal_forms(list(lines)) for word in _words_on(line)]
    return frozenset(simplify_words(words) if simplify else words)


def _words_on(line: str) -> list[str]:
    line = _COMMENT.sub("", line.strip()).strip()
    counted = _COUNTED.fullmatch(line)
    words = []
    for field in [counted[1]] if counted else line.split():
        # A separator that stands alone on its line is itself the word.
        for word in [field] if len(field) == 1 and (counted or field == line) else _SEPARATOR.split(field):
            word = quoted[2] if (quoted := _QUOTED.fullmatch(word)) else word
            tagged = _TAGGED.fullmatch(word)
            words.append(tagged[1] if tagged and _is_tag(tagged[1], tagged[2]) else word)
    return [word for word in words if word]


def _is_tag(word: str, tag: str) -> bool:
    """Not in tcp/ip or i/o, where both halves are English."""
    return (
        not word.isascii()
        or tag in ("eng", "m", "x", "nr", "ns", "nt", "nz", "nx")
        or len(tag) == 1 < len(word)
    )


def read_stop_lists(paths: Iterable[Path]) -> list[str]:
    """The lines of all these files."""
    return [line for path in paths for line in read_list(path).text.splitlines()]


def suggested_lines(lines: list[str]) -> list[int]:
    """The numbers of the lines from a comment of `suggest` to a blank line or another comment."""
    numbers, is_inside = [], False
    for number, line in enumerate(map(str.strip, lines)):
        if not line or line.startswith("#"):
            is_inside = SUGGEST_MARK in line
        elif is_inside:
            numbers.append(number)
    return numbers


def can_be_listed(words: list[str]) -> set[str]:
    """Those words, in normal form, that read back as themselves from a line of their own."""
    return {word for word in words if _words_on(word) == [word]}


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
    comment = match[0].strip() if (match := _COMMENT.search(body)) else ""
    typed = _SEPARATOR.sub(" ", body.removesuffix(comment)).split()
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
