"""Keeping vectors by their text, so that each text is encoded once."""

import sqlite3
from collections import OrderedDict
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from lanmu.base.errors import LanmuError
from lanmu.base.files import reject_cache_file

MAX_IN_MEMORY = 50_000


@dataclass(frozen=True)
class DiskStore:
    """One encoder's vectors in a work folder."""

    path: Path

    def find(self, keys: list[str]) -> dict[str, bytes]:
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
