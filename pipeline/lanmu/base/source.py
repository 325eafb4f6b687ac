"""A digest of lanmu's own code, so that a stage is redone after an edit to it."""

import os
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
_IMPORTED_AT = time.time_ns()


def source_digest(*folders: str) -> str:
    """Changes with any Python file in these folders of the package, whatever its line endings."""
    from lanmu.base.digests import digest

    times = {
        file.path: file.stat().st_mtime_ns for folder in folders for file in _python_files(PACKAGE / folder)
    }
    # A notebook may still be running the code from before an edit. Its results must not pass for new ones.
    edited_since_import = any(_IMPORTED_AT < modified < time.time_ns() for modified in times.values())
    return digest(sorted(_checksum(path, modified) for path, modified in times.items()), edited_since_import)


def _python_files(folder: str | Path) -> Iterator[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.endswith(".py") and not entry.name.startswith("."):
                yield entry
            elif entry.is_dir() and entry.name != "__pycache__":
                yield from _python_files(entry.path)


@cache
def _checksum(path: str, _modified: int) -> str:
    from lanmu.base.digests import checksum

    return checksum(Path(path).read_bytes().replace(b"\r\n", b"\n"))
