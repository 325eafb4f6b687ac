"""The tagger's one-time work, kept in the user's own cache folder: jieba's tables and compiled kernels."""

import atexit
import logging
import os
import platform
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TypeVar

import numpy as np
from filelock import FileLock

from lanmu.base import archive
from lanmu.base.digests import checksum, digest
from lanmu.base.files import read_json, write_json
from lanmu.base.messages import tr
from lanmu.tagger import tables

T = TypeVar("T")
Tables = dict[str, np.ndarray]
log = logging.getLogger("lanmu")


def once(function: Callable[[], T]) -> Callable[[], T]:
    """Like functools.cache, but a second thread waits for the first one's result."""
    lock, cached = threading.Lock(), cache(function)

    def locked() -> T:
        with lock:
            return cached()

    return locked


@once
def folder() -> Path:
    import platformdirs

    path = Path(os.environ.get("LANMU_CACHE") or platformdirs.user_cache_dir("lanmu", appauthor=False))
    try:
        path.mkdir(parents=True, exist_ok=True, mode=0o700)
        tempfile.TemporaryFile(dir=path).close()
    except OSError:
        log.warning(
            tr(
                "{path} cannot be written. Set LANMU_CACHE to a folder that can, to compile only once.",
                path=path,
            )
        )
        path = Path(tempfile.mkdtemp(prefix="lanmu-"))  # Private, and new for this process.
        atexit.register(shutil.rmtree, path, ignore_errors=True)
    return path


def _contents(files: Iterable[str | Path]) -> str:
    return digest([checksum(Path(file).read_bytes()) for file in sorted(map(str, files))])


def cached_tables(name: str, sources: list[str | Path], build: Callable[[], Tables]) -> Tables:
    """The arrays that `build` makes. They are built again when one of the files `sources` changes."""
    path = folder() / f"{name}-{_contents(sources)}.zip"
    with suppress(FileNotFoundError, archive.DamagedArchive):
        stored = archive.Archive(path)
        return {array: stored[array] for array in stored.header(list[str])}
    arrays = build()
    with suppress(PermissionError):  # On Windows, another process has built them too and is reading them.
        archive.save(path, list(arrays), arrays)
    return arrays


def table_sources() -> list[str | Path]:
    return [tables.jieba_folder() / "dict.txt", tables.__file__]


@once
def jieba_tables() -> tables.JiebaTables:
    return tables.JiebaTables.from_arrays(cached_tables("tables", table_sources(), tables.build_arrays))


@once
def load_kernels() -> ModuleType:
    """The `kernels` package, compiled.

    numba trusts its cache files and does not notice a change in a function's helpers. So the folder
    is named after every source, and holds a checksum of what was compiled into it.
    """
    import numba

    here = Path(__file__).parent
    sources = _contents(
        [here / "tables.py", here.parent / "base" / "strings.py", *(here / "kernels").glob("*.py")]
    )
    compiled = (
        folder() / f"kernels-{digest(sources, here, numba.__version__, sys.version, platform.machine())}"
    )
    receipt = compiled / "receipt.json"
    with FileLock(compiled.with_suffix(".lock")):
        before = _contents(compiled.rglob("*.nb?"))
        if read_json(receipt, str) != before:
            log.warning(tr("Compiling the tagger. This happens once after installing, and takes about 10 s."))
            shutil.rmtree(compiled, ignore_errors=True)
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(compiled)
        try:
            module = import_module("lanmu.tagger.kernels")
        finally:
            numba.config.CACHE_DIR = usual
        if (after := _contents(compiled.rglob("*.nb?"))) != before:
            write_json(receipt, after)
    return module
