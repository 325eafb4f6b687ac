"""Reading a file or a pipe of any size as lines of text."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO

from lanmu.base.decoding import BOM, BYTE_ORDERS, ENCODINGS, MAX_BYTES, MAX_CHARACTERS, best_match, too_long
from lanmu.base.files import naming
from lanmu.base.messages import LanmuError, tr

HEAD_BYTES = 1 << 20
NEWLINE = b"\n"


class UnreadableText(LanmuError):
    """The bytes are valid in none of the encodings."""


@dataclass(frozen=True)
class _Head:
    """The start of a stream, which decides its encoding."""

    raw: bytes
    text: str
    encoding: str


def _read_head(binary: BinaryIO, name: str, encoding: str | None) -> _Head:
    raw = whole = binary.read(HEAD_BYTES)
    if len(raw) == HEAD_BYTES:
        # Read on to the end of a line, or else cut back, so that the head ends between two characters.
        raw = whole = raw + binary.readline(MAX_BYTES)
        if raw.startswith(tuple(BYTE_ORDERS)):
            raw = whole = raw + binary.read(len(raw) % 2)
        elif len(raw) == HEAD_BYTES + MAX_BYTES:
            whole = raw[: max(map(raw.rfind, b'\n",'), default=0) + 1]
            if len(whole) < HEAD_BYTES:
                raise too_long(tr("{path}, line {line}", path=name, line=whole.count(NEWLINE) + 1))
    if encoding:
        return _Head(raw, whole.decode(encoding, "replace"), encoding)
    match = best_match(whole)
    if match is None:
        raise _unreadable(name, _first_bad_line(whole))
    _check_not_question_marks(str(match), name)
    return _Head(raw, str(match), match.encoding)


def first_lines(binary: BinaryIO, name: str, encoding: str | None = None) -> Iterator[str]:
    """The lines of a stream's first megabyte, with their endings."""
    with naming(name):
        return io.StringIO(_read_head(binary, name, encoding).text.removeprefix(BOM), newline="")


def stream_lines(
    binary: BinaryIO, name: str, encoding: str | None = None, *, max_line: int | None = MAX_CHARACTERS
) -> Iterator[str]:
    """The lines of a stream of any size, with their endings. Its first megabyte decides the encoding."""
    with naming(name):
        head = _read_head(binary, name, encoding)
        rejoined = io.BufferedReader(_Rejoined(head.raw, binary))
        text = io.TextIOWrapper(rejoined, head.encoding, "replace" if encoding else "strict", newline="")
        del head
        number, limit = 0, max_line + len("\r\n") if max_line else -1
        try:
            while line := text.readline(limit):
                number += 1
                if len(line) == limit and not line.endswith("\n"):
                    raise too_long(tr("{path}, line {line}", path=name, line=number))
                # Files that were joined end to end have a byte order mark at each joint.
                yield line[1:] if line[0] == BOM else line
        except UnicodeDecodeError as error:
            raise _unreadable(name, number + 1 + error.object[: error.start].count(NEWLINE)) from None


def _first_bad_line(raw: bytes) -> int:
    """The line of the first bad byte, under the encoding that reads furthest."""
    furthest = 0
    for encoding in ENCODINGS:
        try:
            raw.decode(encoding if encoding != "utf_16" or raw[:2] in BYTE_ORDERS else "ascii")
        except UnicodeDecodeError as error:
            furthest = max(furthest, error.start)
    return raw.count(NEWLINE, 0, furthest) + 1


def _unreadable(name: str, line: int) -> UnreadableText:
    return UnreadableText(
        "{name}, line {line}: this is not valid text in the encoding of the lines above it, or not "
        "UTF-8, GBK or UTF-16 at all. Name the file's encoding, as in --encoding gb18030, utf-8, big5 or "
        "cp1252. Any bad bytes are then replaced, and the rest is read.",
        name=name,
        line=line,
    )


def _check_not_question_marks(text: str, name: str) -> None:
    """A program that writes ASCII puts a question mark in place of each Chinese character."""
    if not text.isascii() or "??" not in text:
        return
    marks, letters = text.count("?"), sum(map(str.isalpha, text))
    if marks > letters or ("????" in text and 4 * marks > letters):
        raise LanmuError(
            "{name}: its Chinese has been turned into question marks. Windows PowerShell does this to "
            "piped text: name the file instead, or first run $OutputEncoding = [Text.Encoding]::UTF8. "
            "Save a table as .xlsx or as CSV UTF-8. If the question marks are meant, give --encoding "
            "utf-8.",
            name=name,
        )


class _Rejoined(io.RawIOBase):
    """A stream with its head put back, since a pipe cannot be rewound."""

    def __init__(self, head: bytes, rest: BinaryIO) -> None:
        self.head, self.rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = self.head.read(len(buffer)) or self.rest.read(len(buffer))
        buffer[: len(chunk)] = chunk
        return len(chunk)
