"""The tagger's one-time work, kept in the user's own cache folder: jieba's tables and compiled kernels."""

import atexit
import logging
import os
import platform
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TypeVar

import numpy as np
from filelock import FileLock

from lanmu.base import archive
from lanmu.base.files import checksum, digest, read_json, write_json
from lanmu.tagger import tables

T = TypeVar("T")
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
        log.warning(f"{path} cannot be written. Set LANMU_CACHE to a folder that can, to compile only once.")
        path = Path(tempfile.mkdtemp(prefix="lanmu-"))  # Private, and new for this process.
        atexit.register(shutil.rmtree, path, ignore_errors=True)
    return path


def _contents(files: list[Path]) -> str:
    return digest([checksum(file.read_bytes()) for file in sorted(files)])


@once
def jieba_tables() -> tuple[dict, dict[str, np.ndarray]]:
    path = folder() / f"tables-{_contents([tables.jieba_folder() / 'dict.txt', Path(tables.__file__)])}.zip"
    with suppress(FileNotFoundError, archive.DamagedArchive):
        stored = archive.Archive(path)
        header = stored.header()
        return header, {name: stored[name] for name in header["arrays"]}
    header, arrays = tables.build()
    archive.save(path, {**header, "arrays": list(arrays)}, arrays)
    return header, arrays


@once
def load_kernels() -> ModuleType:
    """The `kernels` package, compiled.

    numba trusts its cache files and does not notice a change in a function's helpers. So the folder
    is named after every source, and holds a checksum of what was compiled into it.
    """
    import numba

    here = Path(__file__).parent
    sources = _contents(
        [here / "tables.py", here.parent / "base" / "text.py", *(here / "kernels").glob("*.py")]
    )
    place = folder() / f"kernels-{digest(sources, here, numba.__version__, sys.version, platform.machine())}"
    receipt = place / "receipt.json"
    with FileLock(place.with_suffix(".lock")):
        before = _contents(list(place.rglob("*.nb?")))
        if read_json(receipt) != before:
            log.warning("Compiling the tagger for this machine. This happens once and takes about 10 s.")
            shutil.rmtree(place, ignore_errors=True)
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(place)
        try:
            module = import_module("lanmu.tagger.kernels")
        finally:
            numba.config.CACHE_DIR = usual
        if (after := _contents(list(place.rglob("*.nb?")))) != before:
            write_json(receipt, after)
    return module
