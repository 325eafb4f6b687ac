"""Bytes to text, for documents and for the small lists that users edit."""

import codecs
import math
import re
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer

from lanmu.base.files import patiently
from lanmu.base.messages import LanmuError

ENCODINGS = ["utf_8", "gb18030", "utf_16"]
MAX_CHARACTERS = 10_000_000  # in one document
MAX_BYTES = 4 * MAX_CHARACTERS
BOM = "\ufeff"
BYTE_ORDERS = {codecs.BOM_UTF16_LE: "utf_16_le", codecs.BOM_UTF16_BE: "utf_16_be"}
_WESTERN_WORD = re.compile(r"[\xc0-\u017f]*[A-Za-z][A-Za-z\xc0-\u017f]*")
_CHINESE_WORD = re.compile(r"[\u4e00-\u9fff]{2}")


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


@dataclass(frozen=True)
class ListFile:
    raw: bytes
    text: str
    encoding: str  # the codec for lines that are added to it


def read_list(path: Path) -> ListFile:
    if path.is_dir():
        raise LanmuError("{path}: this is a folder. Name a text file that you can read.", path=path)
    try:
        raw = patiently(path.read_bytes)
    except FileNotFoundError:
        raise LanmuError("{path}: no such file. Check the path.", path=path) from None
    return decode_list(raw, str(path))


def decode_list(raw: bytes, path: str) -> ListFile:
    match = best_match(raw)
    # `>>` in a shell adds lines in the shell's own encoding.
    is_partly_utf8 = (match is None or match.encoding == "gb18030") and any(
        map(_is_chinese_in_utf8, raw.splitlines())
    )
    if is_partly_utf8 or (match is not None and "\0" in str(match)):
        raise LanmuError(
            "{path}: its lines are in two encodings. Retype those that look wrong, and save it as UTF-8.",
            path=path,
        )
    if match is None:
        raise LanmuError("{path}: this is not valid UTF-8, GBK or UTF-16 text. Save it as UTF-8.", path=path)
    if match.encoding == "utf_8" and not match.bom and (chinese := gbk_reading(str(match))):
        example = next(line.strip() for line in chinese.splitlines() if not line.isascii())
        raise LanmuError(
            "{path}: this file is valid both as UTF-8 and as GBK, in which it has {example}. Add a "
            "comment line in Chinese, such as # 词表, or save it as UTF-8 with a BOM.",
            path=path,
            example=example[:20],
        )
    return ListFile(raw, str(match), BYTE_ORDERS.get(raw[:2], match.encoding))


def _is_chinese_in_utf8(line: bytes) -> bool:
    text = line.decode("utf-8", "replace")
    return "\ufffd" not in text and bool(_CHINESE_WORD.search(text))
