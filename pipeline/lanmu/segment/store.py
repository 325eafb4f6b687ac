"""Tagged documents, stored in shards and found again by their content."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
import xxhash

from lanmu.base.archive import DamagedArchive
from lanmu.base.digests import checksum
from lanmu.base.files import discard
from lanmu.base.matrices import Columns, find_keys
from lanmu.base.messages import Progress
from lanmu.base.workers import Workers
from lanmu.corpus.document import Content, in_batches
from lanmu.tagger.batch import TaggedBatch
from lanmu.tagger.documents import Preparation, tag_contents


@dataclass(frozen=True)
class ShardSlice:
    """Some documents of one shard. This is the unit of work for a thread or a Dask worker."""

    shard: str | TaggedBatch
    rows: np.ndarray  # in the shard
    positions: np.ndarray  # in the `DocumentSet` that they came from
    labels: np.ndarray
    weights: np.ndarray | None

    def open(self) -> TaggedBatch:
        return self.shard if isinstance(self.shard, TaggedBatch) else TaggedBatch.open(Path(self.shard))


@dataclass(frozen=True)
class DocumentSet(Columns):
    """A list of tagged documents. It holds a few numbers for each, and their words are in the shards."""

    shards: list[str | TaggedBatch]  # files, or batches in memory
    shard_numbers: np.ndarray
    rows: np.ndarray
    # `TaggedBatch` describes these:
    content_keys: np.ndarray
    fingerprints: np.ndarray
    lengths: np.ndarray
    flaws: np.ndarray
    is_pretagged: np.ndarray
    is_web_page: np.ndarray
    is_converted: np.ndarray  # from Traditional Chinese
    labels: np.ndarray  # each document's index in the list of categories
    groups: np.ndarray  # a key that copies and reprints share, so that no split or fold parts them
    weights: np.ndarray | None = None  # how many documents each counts as

    @classmethod
    def of(cls, batch: TaggedBatch, file: Path | None = None) -> "DocumentSet":
        """Every document of a batch, as yet without labels."""
        return cls(
            shards=[str(file) if file else batch],
            shard_numbers=np.zeros(len(batch), np.int32),
            rows=np.arange(len(batch)),
            content_keys=batch.content_keys,
            fingerprints=batch.fingerprints,
            lengths=batch.lengths,
            flaws=batch.flaws,
            is_pretagged=batch.is_pretagged,
            is_web_page=batch.is_web_page,
            is_converted=np.diff(batch.original_starts) > 0,
            labels=np.zeros(len(batch), np.int64),
            groups=batch.fingerprints,
        )

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        shards, renumbered = list[str | TaggedBatch](), []
        for part in parts:
            renumbered.append(replace(part, shard_numbers=part.shard_numbers + len(shards)))
            shards += part.shards
        return replace(super().join(renumbered), shards=shards)

    def __len__(self) -> int:
        return len(self.rows)

    def slices(self) -> Iterator[ShardSlice]:
        """The documents, shard by shard."""
        order = np.lexsort((self.rows, self.shard_numbers))
        shard_starts = np.flatnonzero(np.diff(self.shard_numbers[order])) + 1
        for positions in np.split(order, shard_starts) if len(self) else []:
            own = self[positions]
            yield ShardSlice(self.shards[own.shard_numbers[0]], own.rows, positions, own.labels, own.weights)

    def texts(self, limit: int) -> list[str]:
        """The first `limit` characters of each document."""
        texts = [""] * len(self)
        for part in self.slices():
            batch = part.open()
            for position, row in zip(part.positions, part.rows, strict=True):
                texts[position] = batch.text(row, limit)
        return texts


def document_order(slices: list[ShardSlice]) -> np.ndarray:
    """The index that puts the slices' results, end to end, back in the order of their `DocumentSet`."""
    return np.argsort(np.concatenate([part.positions for part in slices]))


def content_key(body: str | bytes) -> int:
    if isinstance(body, str):
        return xxhash.xxh3_64_intdigest(body.encode("utf-16-le", "surrogatepass"), seed=1)
    return xxhash.xxh3_64_intdigest(body)


class NeedsTagging(Exception):
    """A text is not in the store, and the store may not be added to."""


@dataclass
class TagStore:
    """Tags each different content once. The shards are files in `folder`, or else stay in memory."""

    preparation: Preparation
    encoding: str | None = None
    folder: Path | None = None
    may_tag: bool = True
    shards: list[DocumentSet] = field(default_factory=list)
    used_files: set[str] = field(default_factory=set)  # the shards that hold what `tag` has returned

    def load(self) -> None:
        """Take up the whole shards in the folder, including those of a run that was interrupted."""
        for path in sorted(self.folder.glob("*.zip") if self.folder else []):
            try:
                self.shards.append(DocumentSet.of(TaggedBatch.open(path), path))
            except DamagedArchive:
                discard(path)

    def tag(
        self, contents: Iterable[Content], workers: Workers, unread: Callable[[], int | None] = lambda: None
    ) -> DocumentSet:
        """The documents, in the order of `contents`. `unread` says how many more of those may come."""
        keys, known = array("Q"), {key for shard in self.shards for key in shard.content_keys.tolist()}
        stored = len(known)

        def new_contents() -> Iterator[Content]:
            for content in contents:
                keys.append(key := content_key(content.body))
                if key not in known:
                    if not self.may_tag:
                        raise NeedsTagging
                    known.add(key)
                    yield content

        batches, done = in_batches(new_contents(), Content.size), 0
        for shard in workers.read_and_map(tag_shard, batches, self.encoding, self.preparation, self.folder):
            self.shards.append(shard)
            done, more = done + len(shard), unread()
            workers.on_event(Progress("tagging", done, None if more is None else len(known) - stored + more))

        everything = DocumentSet.join(self.shards)
        order = np.argsort(everything.content_keys, kind="stable")
        documents = everything[order[find_keys(everything.content_keys[order], np.array(keys, np.uint64))]]
        used = (documents.shards[number] for number in np.unique(documents.shard_numbers))
        self.used_files.update(shard for shard in used if isinstance(shard, str))
        return documents


def tag_shard(
    contents: list[Content], encoding: str | None, preparation: Preparation, folder: Path | None
) -> DocumentSet:
    if folder and not folder.is_dir():  # A worker on another file system would write where nobody reads.
        raise FileNotFoundError(2, "No such folder", str(folder))
    batch = tag_contents(contents, encoding, preparation)
    batch.content_keys[:] = np.array([content_key(content.body) for content in contents], np.uint64)
    if folder is None:
        return DocumentSet.of(batch.compact())
    file = folder / f"{checksum(batch.content_keys.tobytes())[:16]}.zip"
    batch.save(file)
    return DocumentSet.of(batch, file)
