"""What every reader yields, and the limits that hold for all of them."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from lanmu.base.errors import LanmuError

T = TypeVar("T")

MOST_CHARACTERS = 10_000_000
MOST_BYTES = 4 * MOST_CHARACTERS
MOST_CATEGORIES = 1000
BATCH_SIZE, BATCH_DOCUMENTS = 3 << 20, 12_000

SOGOU_NAMES = {
    "C000007": "汽车",
    "C000008": "财经",
    "C000010": "IT",
    "C000013": "健康",
    "C000014": "体育",
    "C000016": "旅游",
    "C000020": "教育",
    "C000022": "招聘",
    "C000023": "文化",
    "C000024": "军事",
}


class Document(NamedTuple):
    """Its text is `text`, or else the file at `path`, which is read only if the document is wanted."""

    id: str
    category: str
    number: int | None
    text: str = ""
    path: str = ""
    part: str = ""  # "train" or "test", where the corpus says

    def content(self) -> str | bytes:
        if not self.path:
            check_length(self.id, self.text)
            return self.text
        # Half the system calls of open(), which tells with thousands of small files.
        file = os.open(self.path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
        try:
            size = os.fstat(file).st_size
            if size > MOST_BYTES:
                raise _too_long(self.path)
            content = os.read(file, size)
            while len(content) < size and (more := os.read(file, size - len(content))):
                content += more
            return content
        finally:
            os.close(file)


@dataclass(frozen=True)
class Reading:
    """The options that say how to read files."""

    encoding: str | None = None
    separator: str | None = None
    text_column: str | None = None
    label_column: str | None = None
    usual_text: str | None = None  # the text column, if the table has one of this name


@dataclass
class Source:
    """A corpus that has been found but not read. Reading it may add to `notes`."""

    form: str
    files: list[str]
    documents: Callable[[], Iterator[Document]]
    notes: list[str] = field(default_factory=list)
    has_test_part: bool = False
    file_each: bool = False  # whether each document is a file, so that their number is known


def display_name(category: str) -> str:
    return SOGOU_NAMES.get(category.upper(), category)


def check_length(name: str, text: str) -> None:
    if len(text) > MOST_CHARACTERS:
        raise _too_long(name)


def _too_long(name: str) -> LanmuError:
    return LanmuError(
        f"{name}: over the limit of {MOST_CHARACTERS:,} characters for one document. Split it or remove it."
    )


def in_batches(items: Iterable[T], content: Callable[[T], str | bytes]) -> Iterator[list[T]]:
    """Lists of about 3 MB: enough to make the cost of a call vanish, and few enough to keep cores busy."""
    batch, size = [], 0
    for item in items:
        batch.append(item)
        held = content(item)
        size += len(held) * (2 if isinstance(held, str) else 1)
        if size >= BATCH_SIZE or len(batch) >= BATCH_DOCUMENTS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
