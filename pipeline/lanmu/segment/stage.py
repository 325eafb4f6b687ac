"""Stage 1: read the corpus, tag what is new, split it, and keep an index of the result."""

import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from lanmu.base import archive
from lanmu.base.files import checksum, digest, stamp
from lanmu.base.settings import CORPUS_OPTIONS, Settings
from lanmu.base.workers import Workers
from lanmu.corpus import find_corpus, with_test_set
from lanmu.corpus.document import Reading, in_batches
from lanmu.segment.indexer import Roll
from lanmu.segment.store import Documents, content_key, stored_shards, tag_shard
from lanmu.tagger.user_words import UserWord, read_lines, resolve

# Raise this when reading, cleaning or tagging changes, so that work folders tag again.
STORE_VERSION = 1
Progress = Callable[[int, int | None], None]  # how many are done, and of how many if that is known


@dataclass
class Segmented:
    """The corpus's index: what each document is, and where its tags are stored."""

    header: dict[str, Any]
    arrays: dict[str, np.ndarray]
    folder: Path
    newly_tagged: int | None = None  # None where the index was up to date

    @property
    def categories(self) -> list[str]:
        return self.header["categories"]

    @property
    def user_words(self) -> tuple[UserWord, ...]:
        return tuple(UserWord(*entry) for entry in self.header["user_words"])

    @property
    def tested(self) -> np.ndarray:
        return self.arrays["tested"]

    @cached_property
    def ids(self) -> list[str]:
        return archive.to_strings(self.arrays["ids"])

    @cached_property
    def test_ids(self) -> list[str]:
        return list(compress(self.ids, self.tested.tolist()))

    @cached_property
    def documents(self) -> Documents:
        shards = [self.folder / name for name in self.header["shards"]]
        columns = ("shard", "row", "labels", "fingerprints", "lengths")
        return Documents(shards, *(self.arrays[name] for name in columns))

    @cached_property
    def train(self) -> Documents:
        return self.documents[~self.tested]

    @cached_property
    def test(self) -> Documents:
        return self.documents[self.tested]

    def sizes(self, documents: Documents) -> list[int]:
        return np.bincount(documents.labels, minlength=len(self.categories)).tolist()

    @cached_property
    def training_digest(self) -> str:
        """Changes whenever the training documents, their labels or their tags do."""
        columns = (self.arrays[name][~self.tested].tobytes() for name in ("sources", "labels"))
        return digest(self.folder.name, self.categories, [checksum(column) for column in columns])

    @cached_property
    def test_digest(self) -> str:
        """Changes whenever the test documents or their categories do."""
        names = np.array([int(digest(name), 16) for name in self.categories], np.uint64)
        return checksum((self.arrays["sources"][self.tested] ^ names[self.test.labels]).tobytes())


def segment(
    settings: Settings, cache: Path, skip: Collection[str], workers: Workers, progress: Progress
) -> Segmented:
    reading = Reading(**settings.only("encoding", "separator", "text_column", "label_column"))
    source = find_corpus(settings.corpus_path, reading, skip)
    if settings.test:
        source = with_test_set(
            source, find_corpus(Path(settings.test), reading, skip), Path(settings.test).name
        )
    user_lines = read_lines(Path(settings.user_dict)) if settings.user_dict else []
    folder = cache / f"tagged-{digest(STORE_VERSION, settings.encoding, user_lines)}"
    inputs = digest(folder.name, settings.only(*CORPUS_OPTIONS), source.notes, stamp(source.files))

    index = archive.Archive(cache / "index.zip")
    with suppress(FileNotFoundError, archive.DamagedArchive):
        header = index.header()
        if header["inputs"] == inputs and header["sizes"] == _sizes(folder, header["shards"]):
            return Segmented(header, {name: index[name] for name in header["arrays"]}, folder)

    folder.mkdir(parents=True, exist_ok=True)
    user_words, shards = resolve(user_lines), stored_shards(folder)
    known = {key for shard in shards for key in shard.sources.tolist()}
    roll, newly_tagged, old = Roll(settings, source), 0, len(known)

    def new_contents() -> Iterator[tuple[str, str | bytes]]:
        for document in roll.wanted():
            content = document.content()
            key = content_key(content)
            roll.sources.append(key)
            if key not in known:
                known.add(key)
                yield document.id, content

    batches = in_batches(new_contents(), itemgetter(1))
    for shard in workers.map(tag_shard, batches, folder, settings.encoding, user_words):
        shards.append(shard)
        newly_tagged += len(shard.sources)
        progress(newly_tagged, roll.expected(len(known) - old))
    header, arrays = roll.index(shards)
    sizes = _sizes(folder, header["shards"])
    header |= {"inputs": inputs, "user_words": user_words, "arrays": list(arrays), "sizes": sizes}
    archive.save(index.path, header, arrays)
    _remove_unused(folder, header["shards"])
    return Segmented(header, arrays, folder, newly_tagged)


def _sizes(folder: Path, names: list[str]) -> list[int]:
    return [(folder / name).stat().st_size for name in names]


def _remove_unused(folder: Path, used: list[str]) -> None:
    for other in set(folder.parent.glob("tagged-*")) - {folder}:
        shutil.rmtree(other)
    for path in set(folder.iterdir()) - {folder / name for name in used}:
        path.unlink()
