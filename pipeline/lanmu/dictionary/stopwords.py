"""Stop lists as people type, paste and save them."""

import re
from collections.abc import Iterable
from pathlib import Path

from lanmu.base.decoding import read_list
from lanmu.base.errors import LanmuError
from lanmu.base.files import write_bytes
from lanmu.base.text import normal_forms

_SEPARATOR = re.compile(r"[,，、;；]")
_TAGGED = re.compile(r"(.+)/([a-z][a-z0-9_]*)")
_QUOTED = re.compile(r"""(["'])(\w.*)\1""")
_COUNTED = re.compile(r"(\S+)\s+[0-9]+(?:\s+[a-z]{1,4})?")
_COMMENT = re.compile(r"(?:^|\s|(?<=[\u4e00-\u9fff]))[#＃](?:$|[^/]).*")


def parse(lines: Iterable[str]) -> frozenset[str]:
    """parse(["# bylines", "记者 5120", "编辑/n", "ＮＢＡ，时"]) == {"记者", "编辑", "nba", "时"}"""
    return frozenset(word for line in normal_forms(list(lines)) for word in _words_on(line))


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


def read_stop_lists(paths: Iterable[Path]) -> frozenset[str]:
    return parse(line for path in paths for line in read_list(path)[0].splitlines())


def append(path: Path, comment: str, words: list[str]) -> None:
    """Add to the list. Its bytes stay as they are, and the new ones match its encoding and line ending."""
    text, encoding = read_list(path)
    newline = match[0] if (match := re.search(r"\r\n|\r|\n", text)) else "\n"
    lead = [] if not text else [""] if text.endswith(("\r", "\n")) else ["", ""]
    added = newline.join([*lead, f"# {comment}", *words, ""])
    target = path.resolve()  # Through a link, so that the link stays.
    if not target.stat().st_mode & 0o200:
        raise LanmuError(f"{path}: the file is read-only. Make it writable, or copy the words in yourself.")
    write_bytes(target, target.read_bytes() + added.encode(encoding), durable=True)


def listable(words: list[str]) -> set[str]:
    """Those words, in normal form, that read back as themselves from a line of their own."""
    return {word for word in words if _words_on(word) == [word]}
