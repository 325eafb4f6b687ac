"""Bytes to text."""

import codecs
import io
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import charset_normalizer

from lanmu.base.errors import LanmuError

HEAD_BYTES = 1 << 20


def _match(raw: bytes) -> charset_normalizer.CharsetMatch | None:
    # Any finite threshold of "mess" rejects valid articles: the default 3% of Sogou, and 1.0 still six.
    return charset_normalizer.from_bytes(
        raw,
        cp_isolation=["utf_8", "gb18030", "utf_16"],
        threshold=math.inf,
        steps=1,
        chunk_size=64,
        preemptive_behaviour=False,
    ).best()


def decode(raw: bytes, encoding: str | None = None) -> str | None:
    """The text, or None where the bytes are damaged. A named encoding replaces bad bytes instead."""
    if encoding:
        return raw.decode(encoding, "replace").removeprefix("\ufeff")
    match = _match(raw)
    return None if match is None else str(match)


def unreadable(
    name: object, fix: str = "Name its encoding, as in --encoding gb18030 or cp1252"
) -> LanmuError:
    return LanmuError(f"{name}: not valid UTF-8, GBK or UTF-16 text. {fix}.")


def read_list(path: Path) -> tuple[str, str]:
    """The text of a small file that the user edits, and the codec that adds to it."""
    try:
        raw = path.read_bytes()
    except FileNotFoundError:
        raise LanmuError(f"{path}: no such file. Check the path.") from None
    except OSError as error:
        raise LanmuError(f"{path}: {error.strerror}. Name a text file that you can read.") from None
    match = _match(raw)
    if match is None:
        raise unreadable(path, "Save it as UTF-8")
    byte_orders = {codecs.BOM_UTF16_LE: "utf_16_le", codecs.BOM_UTF16_BE: "utf_16_be"}
    return str(match), byte_orders.get(raw[:2], match.encoding)


def file_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    with path.open("rb") as binary:
        yield from stream_lines(binary, path, encoding)


def stream_lines(binary: BinaryIO, name: object, encoding: str | None = None) -> Iterator[str]:
    """The lines of a stream of any size, with their endings. Its first megabyte decides the encoding."""
    head, errors = binary.read(HEAD_BYTES) + binary.readline(), "replace"
    if not encoding:
        if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            head += binary.read(len(head) % 2)
        match = _match(head)
        if match is None:
            raise unreadable(name)
        encoding, errors = match.encoding, "strict"
    lines = io.TextIOWrapper(io.BufferedReader(_Rejoined(head, binary)), encoding, errors, newline="")
    try:
        if first := lines.readline().removeprefix("\ufeff"):
            yield first
        yield from lines
    except UnicodeError:
        raise unreadable(name) from None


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
