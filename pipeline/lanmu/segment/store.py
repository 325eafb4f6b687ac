"""Tagged documents, stored in shards and found again by their content."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xxhash

from lanmu.base.archive import DamagedArchive
from lanmu.base.decoding import decode
from lanmu.base.files import checksum
from lanmu.corpus.document import check_length
from lanmu.tagger.batch import Tagged
from lanmu.tagger.user_words import UserWord


class Piece(NamedTuple):
    """Some documents of one shard: the unit of work for a thread or a Dask worker."""

    shard: Path | Tagged
    rows: np.ndarray
    places: np.ndarray  # where they stand in the `Documents` that this came from
    labels: np.ndarray

    def open(self) -> Tagged:
        return self.shard if isinstance(self.shard, Tagged) else Tagged.open(self.shard)


@dataclass
class Documents:
    """A list of stored documents. It holds a few numbers for each, and no text."""

    shards: list[Path] | list[Tagged]
    shard: np.ndarray
    row: np.ndarray
    labels: np.ndarray
    fingerprints: np.ndarray
    lengths: np.ndarray  # in characters, without white space

    @classmethod
    def in_memory(cls, shards: list[Tagged], labels: np.ndarray) -> "Documents":
        shard = np.repeat(np.arange(len(shards)), [len(tagged) for tagged in shards])
        row = np.concatenate([np.arange(len(tagged)) for tagged in shards])
        columns = (
            np.concatenate([tagged[name] for tagged in shards]) for name in ("fingerprints", "lengths")
        )
        return cls(shards, shard, row, labels, *columns)

    def __len__(self) -> int:
        return len(self.row)

    def __getitem__(self, chosen: np.ndarray) -> "Documents":
        columns = (self.shard, self.row, self.labels, self.fingerprints, self.lengths)
        return Documents(self.shards, *(column[chosen] for column in columns))

    def pieces(self) -> Iterator[Piece]:
        order = np.lexsort((self.row, self.shard))
        for places in np.split(order, np.flatnonzero(np.diff(self.shard[order])) + 1):
            if len(places):
                yield Piece(self.shards[self.shard[places[0]]], self.row[places], places, self.labels[places])


def content_key(content: str | bytes) -> int:
    if isinstance(content, str):
        return xxhash.xxh3_64_intdigest(content.encode("utf-16-le", "surrogatepass"), seed=1)
    return xxhash.xxh3_64_intdigest(content)


class Shard(NamedTuple):
    """What the index needs to know of a shard's rows."""

    name: str
    sources: np.ndarray  # content keys
    fingerprints: np.ndarray
    lengths: np.ndarray
    damaged: np.ndarray  # could not be decoded, so stored as empty
    garbled: np.ndarray  # had bytes that --encoding replaced
    given: np.ndarray

    @classmethod
    def of(cls, name: str, tagged: Tagged) -> "Shard":
        return cls(name, *(tagged[part] for part in cls._fields[1:]))


def tag_contents(
    contents: list[tuple[str, str | bytes]], encoding: str | None, user_words: tuple[UserWord, ...]
) -> Tagged:
    """Decode and tag (id, content) pairs. A damaged file becomes an empty document, and is marked."""
    from lanmu.tagger.tagger import tagger

    texts = [content if isinstance(content, str) else decode(content, encoding) for _, content in contents]
    for (name, _), text in zip(contents, texts, strict=True):
        check_length(name, text or "")
    tagged = tagger(user_words).documents([text or "" for text in texts])
    tagged.arrays["damaged"] = np.array([text is None for text in texts], bool)
    tagged.arrays["garbled"] = np.array(
        [bool(encoding and text and "\ufffd" in text) for text in texts], bool
    )
    return tagged


def tag_shard(
    contents: list[tuple[str, str | bytes]],
    folder: Path,
    encoding: str | None,
    user_words: tuple[UserWord, ...],
) -> Shard:
    if not folder.is_dir():  # A worker on another file system would write where nobody reads.
        raise FileNotFoundError(2, "No such folder", str(folder))
    tagged = tag_contents(contents, encoding, user_words)
    tagged.arrays["sources"] = np.array([content_key(content) for _, content in contents], np.uint64)
    name = f"{checksum(tagged['sources'].tobytes())[:16]}.zip"
    tagged.save(folder / name)
    return Shard.of(name, tagged)


def stored_shards(folder: Path) -> list[Shard]:
    """The whole shards in `folder`, those of an interrupted run too."""
    shards = []
    for path in sorted(folder.glob("*.zip")):
        try:
            shards.append(Shard.of(path.name, Tagged.open(path)))
        except DamagedArchive:
            path.unlink()
    return shards
