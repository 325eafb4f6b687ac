"""Reading the small files that users edit, such as stop lists."""

import re
from dataclasses import dataclass
from pathlib import Path

from lanmu.base.decoding import BYTE_ORDERS, best_match, gbk_reading
from lanmu.base.errors import LanmuError
from lanmu.base.files import patiently

_CHINESE_WORD = re.compile(r"[\u4e00-\u9fff]{2}")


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
