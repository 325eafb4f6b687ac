"""What every reader yields, and the limits that hold for all of them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from lanmu.base.decoding import MAX_BYTES, check_length, too_long
from lanmu.corpus.tree import File

T = TypeVar("T")
BATCH_BYTES, BATCH_DOCUMENTS = 3 << 20, 12_000


@dataclass(slots=True)
class Document:
    """Its text is `text`, or else the whole of `file`, which is read only if the document is wanted."""

    id: str
    category: str  # empty if it has none
    number: int | None  # what --train-ids and --test-ids choose by
    text: str = ""
    file: File | None = None
    part: str = ""  # "train" or "test", if the corpus says so

    def content(self) -> "Content":
        if self.file is None:
            check_length(self.id, self.text)
            return Content(self.id, self.text)
        raw = self.file.read(MAX_BYTES)
        if raw is None:
            raise too_long(self.file.path)
        return Content(self.id, raw)


@dataclass(slots=True)
class Content:
    """A document as it goes to a worker. A file's bytes are decoded there."""

    id: str
    body: str | bytes

    def size(self) -> int:
        return len(self.body) if isinstance(self.body, bytes) else text_size(self.body)


def text_size(text: str) -> int:
    """About as many bytes as the text would take in GBK."""
    return 2 * len(text)


def in_batches(items: Iterable[T], size_of: Callable[[T], int]) -> Iterator[list[T]]:
    """Lists of about 3 MB: large enough to hide the cost of a call, and small enough to keep cores busy."""
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if size >= BATCH_BYTES or len(batch) >= BATCH_DOCUMENTS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
