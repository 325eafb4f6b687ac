"""What the name of a file, folder or sheet says, and how names are shown and ordered."""

import os
import re

from lanmu.base.decoding import decode

TRAIN, TEST, DEV = "train", "test", "dev"
PART_NAMES = {
    TRAIN: {"train", "training", "trainset", "训练", "训练集", "训练数据", "训练语料"},
    TEST: {"test", "testing", "testset", "answer", "测试", "测试集", "测试数据", "测试语料"},
    DEV: {"dev", "val", "valid", "validation", "eval", "evaluation", "验证", "验证集"},
}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|[\u4e00-\u9fff]+")
_DATE = re.compile(
    r"[a-z_ -]*(19|20)\d\d(?!\d{5})[\d年月日q._ -]*"
    r"|[\d一二三四五六七八九十]{1,2}月份?|第?[\d一二三四]季度|q[1-4]",
    re.IGNORECASE,
)
_SERIAL = re.compile(
    r"(part|batch|data|news|file|sheet|shard|chunk|page|wiki|第|工作表|数据|新闻)?[._ -]*\d+[批部分页]*",
    re.IGNORECASE,
)
_DIGITS = re.compile(r"([0-9]+)")
_LAST_NUMBER = re.compile(r"([0-9]{1,18})[^0-9]*$")


def part_of(name: str) -> str | None:
    """The part that a name speaks of, as train/, cnews.train.txt and TrainData.csv all do."""
    words = {word.lower() for word in _WORD.findall(name)}
    parts = [part for part, names in PART_NAMES.items() if names & words]
    return parts[0] if len(parts) == 1 else None


def without_part(name: str) -> str:
    """without_part("train_pos") == "pos" """
    pieces = re.split(r"[._ -]+", name)
    return "_".join(piece for piece in pieces if not part_of(piece))


def is_date(name: str) -> bool:
    """True of 2024, 2024-03, news_20240301 and 3月."""
    return bool(_DATE.fullmatch(name))


def is_serial(name: str) -> bool:
    """True of a name that only tells pieces apart, such as 7, part-02, Sheet1 or a date."""
    return bool(_SERIAL.fullmatch(name)) or is_date(name)


def readable(path: str) -> str:
    """A path to show, with / between its names. Unzipping on Linux leaves GBK bytes in names."""
    names = path.split(os.sep)  # noqa: PTH206
    return "/".join(name if name.isprintable() else _decoded(name) for name in names)


def _decoded(name: str) -> str:
    if not any("\ud800" <= char <= "\udfff" for char in name):
        return name
    raw = os.fsencode(name)
    return decode(raw) or raw.decode(errors="replace")


def number_in(name: str) -> int | None:
    """number_in("1_re_20.txt") == 20"""
    match = _LAST_NUMBER.search(name)
    return int(match[1]) if match else None


def natural_order(name: str) -> list[object]:
    """A sort key that puts "9" before "10"."""
    parts = _DIGITS.split(name)
    return [[(len(part.lstrip("0")), part) if index % 2 else part for index, part in enumerate(parts)], name]
