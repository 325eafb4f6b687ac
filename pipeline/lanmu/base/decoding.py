"""Bytes to text."""

import codecs
import math
import re

import charset_normalizer

from lanmu.base.errors import LanmuError

ENCODINGS = ["utf_8", "gb18030", "utf_16"]
MAX_CHARACTERS = 10_000_000  # in one document
MAX_BYTES = 4 * MAX_CHARACTERS
BOM = "\ufeff"
BYTE_ORDERS = {codecs.BOM_UTF16_LE: "utf_16_le", codecs.BOM_UTF16_BE: "utf_16_be"}
_WESTERN_WORD = re.compile(r"[\xc0-\u017f]*[A-Za-z][A-Za-z\xc0-\u017f]*")


def best_match(raw: bytes) -> charset_normalizer.CharsetMatch | None:
    # A finite threshold of "mess" rejects valid articles. With chunks of 1, valid UTF-8 always wins.
    return charset_normalizer.from_bytes(
        raw,
        cp_isolation=ENCODINGS,
        threshold=math.inf,
        steps=1,
        chunk_size=1,
        preemptive_behaviour=False,
    ).best()


def decode(raw: bytes, encoding: str | None = None) -> str | None:
    """The text, or None if the bytes are damaged. A named encoding replaces bad bytes instead."""
    if encoding:
        return raw.decode(encoding, "replace").removeprefix(BOM)
    match = best_match(raw)
    return None if match is None else str(match)


def gbk_reading(text: str) -> str | None:
    """The Chinese that a text with no Chinese in it may have been: 学院 in GBK is also ѧԺ in UTF-8."""
    if text.isascii() or max(text) >= "\u0800" or _WESTERN_WORD.sub("", text).isascii():
        return None
    try:
        return text.encode().decode("gb2312")
    except UnicodeError:
        return None


def check_length(name: str, text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise too_long(name)


def too_long(name: str) -> LanmuError:
    return LanmuError(
        "{name}: this is over the limit of {limit:,} characters for one document. Split it or remove it.",
        name=name,
        limit=MAX_CHARACTERS,
    )
