"""The work folder: its lock, the settings that it remembers, and where the stop list is."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from lanmu.base.errors import LanmuError
from lanmu.base.files import read_json, write_bytes, write_json
from lanmu.base.settings import FORMAT, SHIPPED_STOP_LIST, Settings, sample_corpus, short_path
from lanmu.corpus.listing import WORK_MARK

log = logging.getLogger("lanmu")


@dataclass(frozen=True)
class WorkFolder:
    path: Path
    home: Path  # the folder that holds stopwords/

    @property
    def cache(self) -> Path:
        """lanmu's own files."""
        return self.path / WORK_MARK

    @cached_property
    def default_stop_list(self) -> Path:
        """The one under `home`. Where there is none, the one that this folder last used still holds."""
        here, last = self.home / "stopwords" / "stopword.txt", read_json(self.cache / "stop-list.json")
        return Path(last) if not here.exists() and last and Path(last).is_file() else here

    def stop_lists(self, settings: Settings) -> list[Path]:
        if settings.stopwords:
            return [Path(path) for path in settings.stopwords]
        path, note = self.default_stop_list, self.cache / "stop-list.json"
        if not path.exists():
            write_bytes(path, SHIPPED_STOP_LIST.read_bytes(), durable=True)
            log.warning(f"Created {short_path(path)} from the shipped list. It is yours to edit.")
        if (last := read_json(note)) != str(path):
            write_json(note, str(path))
            if last:
                log.warning(f"The stop list is now {short_path(path)}, and no longer {last}.")
        return [path]

    def remembered(self) -> Settings:
        path = self.cache / "settings.json"
        if not path.exists():
            return Settings()
        stored = read_json(path)
        if not isinstance(stored, dict) or not isinstance(stored.get("format"), int):
            raise LanmuError(
                f"{path}: the remembered options are damaged. Delete the file, and give them again."
            )
        if stored["format"] > FORMAT:
            raise LanmuError(f"{path}: written by a newer lanmu. Upgrade, or give another --work.")
        return Settings.from_json(stored)

    def remember(self, settings: Settings) -> None:
        write_json(self.cache / "settings.json", settings.to_json())

    def starting_point(self, given: dict[str, Any]) -> Settings:
        """The remembered settings, or the defaults where `given` names another corpus."""
        remembered = self.remembered()
        if "corpus" not in given or Path(given["corpus"] or sample_corpus()) == remembered.corpus_path:
            return remembered
        if (self.cache / "index.zip").exists() and Settings(given["corpus"]).corpus_path.exists():
            log.warning("This is another corpus than last time, so the options go back to their defaults.")
        return Settings()

    def check_apart_from(self, corpus: Path) -> None:
        """The reader passes over work folders, so one must never hold documents."""
        is_in_use = self.path.is_dir() and not self.cache.is_dir() and any(self.path.iterdir())
        if self.path == corpus or (is_in_use and self.path.is_relative_to(corpus)):
            raise LanmuError(
                f"--work {self.path}: this is the corpus, or part of it. Name a folder of its own."
            )

    @contextmanager
    def locked(self) -> Iterator[None]:
        if self.path.is_file():
            raise LanmuError(f"--work {self.path}: this is a file. Name a folder.")
        self.cache.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.cache / "lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            log.warning(f"Waiting for another run in {short_path(self.path)} to finish.")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()
