"""Tagged documents, stored in shards and found again by their content."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xxhash

from lanmu.base.archive import DamagedArchive
from lanmu.base.digests import checksum
from lanmu.base.files import discard
from lanmu.base.matrices import Columns, find_keys
from lanmu.base.strings import owners, running_total
from lanmu.corpus.document import Content
from lanmu.tagger.batch import TaggedBatch
from lanmu.tagger.documents import Preparation, tag_contents


@dataclass(frozen=True)
class ShardSlice:
    """Some documents of one shard. This is the unit of work for a thread or a Dask worker."""

    shard: Path | TaggedBatch
    rows: np.ndarray  # in the shard
    positions: np.ndarray  # in the `DocumentSet` that they came from
    labels: np.ndarray
    weights: np.ndarray | None

    def open(self) -> TaggedBatch:
        return self.shard if isinstance(self.shard, TaggedBatch) else TaggedBatch.open(self.shard)


@dataclass(frozen=True)
class DocumentSet:
    """A list of stored documents. It holds a few numbers for each, and no text."""

    shards: list[Path] | list[TaggedBatch]
    shard_numbers: np.ndarray
    rows: np.ndarray
    labels: np.ndarray  # each document's index in the list of categories
    fingerprints: np.ndarray
    lengths: np.ndarray  # in characters, without white space
    groups: np.ndarray  # a key that copies and reprints share, so that no split or fold parts them
    weights: np.ndarray | None = None  # how many documents each counts as

    @classmethod
    def in_memory(cls, batches: list[TaggedBatch]) -> "DocumentSet":
        """Every document of these batches. The caller goes on to give them labels and groups."""
        fingerprints = np.concatenate([batch.fingerprints for batch in batches])
        return cls(
            shards=batches,
            shard_numbers=np.repeat(np.arange(len(batches)), [len(batch) for batch in batches]),
            rows=np.concatenate([np.arange(len(batch)) for batch in batches]),
            labels=np.zeros(sum(map(len, batches)), np.int64),
            fingerprints=fingerprints,
            lengths=np.concatenate([batch.lengths for batch in batches]),
            groups=fingerprints,
        )

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: np.ndarray) -> "DocumentSet":
        return DocumentSet(
            self.shards,
            self.shard_numbers[chosen],
            self.rows[chosen],
            self.labels[chosen],
            self.fingerprints[chosen],
            self.lengths[chosen],
            self.groups[chosen],
            None if self.weights is None else self.weights[chosen],
        )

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


@dataclass(frozen=True)
class DocumentFacts(Columns):
    """What the index needs to know of stored documents. `TaggedBatch` describes the arrays."""

    content_keys: np.ndarray
    fingerprints: np.ndarray
    lengths: np.ndarray
    flaws: np.ndarray
    is_pretagged: np.ndarray
    is_web_page: np.ndarray
    is_converted: np.ndarray

    @classmethod
    def of(cls, batch: TaggedBatch) -> "DocumentFacts":
        return cls(
            batch.content_keys,
            batch.fingerprints,
            batch.lengths,
            batch.flaws,
            batch.is_pretagged,
            batch.is_web_page,
            np.diff(batch.original_starts) > 0,
        )


@dataclass(frozen=True)
class Shard:
    name: str
    facts: DocumentFacts

    def __len__(self) -> int:
        return len(self.facts.lengths)


@dataclass(frozen=True)
class Store:
    """The documents of some shards, end to end."""

    shards: list[Shard]
    folder: Path
    facts: DocumentFacts

    @classmethod
    def of(cls, shards: list[Shard], folder: Path, content_keys: Sequence[int]) -> "Store":
        """Only those of the shards that these documents need."""
        whole = cls(shards, folder, DocumentFacts.join([shard.facts for shard in shards]))
        used = [
            shards[number] for number in np.unique(whole.documents(whole.find(content_keys)).shard_numbers)
        ]
        return cls(used, folder, DocumentFacts.join([shard.facts for shard in used]))

    def find(self, content_keys: Sequence[int]) -> np.ndarray:
        """The positions of stored documents."""
        order = np.argsort(self.facts.content_keys, kind="stable")
        return order[find_keys(self.facts.content_keys[order], np.array(content_keys, np.uint64))]

    def documents(self, positions: np.ndarray) -> DocumentSet:
        """The documents at these positions, as yet without labels."""
        starts = running_total([len(shard) for shard in self.shards])
        numbers, facts = owners(positions, starts), self.facts[positions]
        return DocumentSet(
            shards=[self.folder / shard.name for shard in self.shards],
            shard_numbers=numbers,
            rows=positions - starts[numbers],
            labels=np.zeros(len(positions), np.int64),
            fingerprints=facts.fingerprints,
            lengths=facts.lengths,
            groups=facts.fingerprints,
        )


def tag_shard(contents: list[Content], folder: Path, encoding: str | None, preparation: Preparation) -> Shard:
    """Tag these documents, and store them as one file in `folder`."""
    if not folder.is_dir():  # A worker on another file system would write where nobody reads.
        raise FileNotFoundError(2, "No such folder", str(folder))
    batch = tag_contents(contents, encoding, preparation)
    batch.content_keys[:] = np.array([content_key(content.body) for content in contents], np.uint64)
    name = f"{checksum(batch.content_keys.tobytes())[:16]}.zip"
    batch.save(folder / name)
    return Shard(name, DocumentFacts.of(batch))


def stored_shards(folder: Path) -> list[Shard]:
    """The whole shards in `folder`, including those of a run that was interrupted."""
    shards = []
    for path in sorted(folder.glob("*.zip")):
        try:
            shards.append(Shard(path.name, DocumentFacts.of(TaggedBatch.open(path))))
        except DamagedArchive:
            discard(path)
    return shards
