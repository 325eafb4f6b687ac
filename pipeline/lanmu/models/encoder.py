"""From documents to vectors. A text is looked up first, and PyTorch is loaded only if it is new."""

import re
import sqlite3
import threading
import time
from collections import OrderedDict
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from lanmu.base.digests import checksum, digest
from lanmu.base.files import reject_cache_file
from lanmu.base.messages import LanmuError, Progress
from lanmu.base.strings import fold, to_text
from lanmu.base.workers import Workers
from lanmu.models.encoder_files import EncoderFiles
from lanmu.tagger.batch import TaggedBatch

if TYPE_CHECKING:
    from lanmu.models.encoder_network import Network

LEAD_WORDS, LEAD_LENGTH = 130, 1000  # Either is more than the network reads.
SAVE_SECONDS = 2
MAX_IN_MEMORY = 50_000  # vectors
MIN_TEXTS_FOR_PROGRESS = 20
_NEEDLESS_SPACE = re.compile(r"(?<![a-z0-9]) | (?![a-z0-9])")
_lock = threading.Lock()  # The network uses every core by itself, so callers take turns.


@dataclass(frozen=True)
class DiskStore:
    """One encoder's vectors in a work folder."""

    path: Path

    def find(self, keys: list[str]) -> dict[str, bytes]:
        if not self.path.exists():
            return {}
        with self._connection() as database:
            rows = (
                database.execute("SELECT key, vector FROM vectors WHERE key = ?", [key]).fetchone()
                for key in keys
            )
            return dict(filter(None, rows))

    def add(self, vectors: Mapping[str, bytes]) -> None:
        with self._connection() as database:
            database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", vectors.items())

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self.path, timeout=60)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB)")
                yield database
        except sqlite3.OperationalError as error:
            raise LanmuError(
                "{path}: {error}. Check the disk's free space and permissions, and run again.",
                path=self.path,
                error=error,
            ) from None
        except sqlite3.DatabaseError:
            reject_cache_file(self.path)


@dataclass(frozen=True)
class MemoryStore:
    """The latest vectors, for a model that has no work folder."""

    vectors: OrderedDict[str, bytes] = field(default_factory=OrderedDict)

    def find(self, keys: list[str]) -> dict[str, bytes]:
        return {key: self.vectors[key] for key in keys if key in self.vectors}

    def add(self, vectors: Mapping[str, bytes]) -> None:
        self.vectors.update(vectors)
        while len(self.vectors) > MAX_IN_MEMORY:
            self.vectors.popitem(last=False)


def leads(batch: TaggedBatch, rows: np.ndarray) -> list[str]:
    """The start of each document in lower case. Spaces stay only between Latin words, so layout is lost."""
    texts, is_word = [], batch.keys != 0
    for row in rows.tolist():
        terms = batch.tokens[batch.token_starts[row] : batch.token_starts[row + 1]].astype(np.intp)
        end = np.searchsorted(np.cumsum(is_word[terms]), LEAD_WORDS) + 1
        text = " ".join(fold(to_text(batch.terms.take(terms[:end]).codes)).split())
        texts.append(_NEEDLESS_SPACE.sub("", text)[:LEAD_LENGTH])
    return texts


@lru_cache(maxsize=1)
def _network(files: EncoderFiles) -> "Network":
    from lanmu.models.encoder_network import Network

    return Network(files)


@lru_cache(maxsize=1)
def _memory_store(name: str) -> MemoryStore:
    """The clones of a `Classifier` in a grid search share it."""
    return MemoryStore()


class Encoder:
    """For a server, it keeps nothing on disk of what it reads, and reports no progress."""

    def __init__(self, files: EncoderFiles, workers: Workers, *, for_server: bool = False) -> None:
        self.files, self.workers, self.for_server = files, workers.local(), for_server
        # Encoding is slow, so only an edit to the network's own file makes the vectors out of date.
        self.identity = digest(
            files.identity, Path(__file__).with_name("encoder_network.py").read_text("utf-8")
        )
        self._encoded = self._expected = 0  # texts, since the progress last reached its end

    def expect(self, count: int) -> None:
        """Announce this many more texts, so that the progress can give the time that is left."""
        with _lock:
            self._expected += count

    def vectors(self, texts: list[str]) -> np.ndarray:
        """Texts × dimensions, in half precision. There must be at least one text."""
        keys, folder = [checksum(text.encode(errors="replace")) for text in texts], self.workers.folder
        memory = _memory_store(self.identity)
        store = DiskStore(folder / "vectors" / f"{self.identity}.sqlite") if folder else memory
        with _lock:
            vectors = store.find(keys) | (memory.find(keys) if self.for_server else {})
            new = {key: text for key, text in zip(keys, texts, strict=True) if key not in vectors}
            self._expected = max(self._expected - len(texts), 0)
            if new:
                vectors |= self._encode(new, memory if self.for_server else store)
            if not self._expected:
                self._encoded = 0
        return np.frombuffer(b"".join(vectors[key] for key in keys), np.float16).reshape(len(keys), -1)

    def _encode(self, texts: dict[str, str], store: DiskStore | MemoryStore) -> dict[str, bytes]:
        """They are stored as they come, so an interrupted run loses only seconds."""
        keys, vectors, unsaved = list(texts), dict[str, bytes](), dict[str, bytes]()
        total, saved_at = self._encoded + len(keys) + self._expected, time.monotonic()
        try:
            for positions, batch in _network(self.files).encode(list(texts.values()), self.workers.jobs):
                encoded = {
                    keys[position]: vector.tobytes()
                    for position, vector in zip(positions, batch, strict=True)
                }
                vectors |= encoded
                unsaved |= encoded
                self._encoded += len(positions)
                if time.monotonic() > saved_at + SAVE_SECONDS:
                    store.add(unsaved)
                    unsaved, saved_at = {}, time.monotonic()
                if total >= MIN_TEXTS_FOR_PROGRESS and not self.for_server:
                    self.workers.on_event(Progress("encoding", self._encoded, total))
        finally:
            store.add(unsaved)
        return vectors
