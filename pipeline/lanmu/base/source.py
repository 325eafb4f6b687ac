"""A digest of lanmu's own code, so that a stage is redone after an edit to it."""

import time
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
_IMPORTED_AT = time.time_ns()


def source_digest(*folders: str) -> str:
    """Changes with any Python file in these folders of the package, whatever its line endings."""
    from lanmu.base.digests import checksum, digest

    files = sorted(str(file) for folder in folders for file in (PACKAGE / folder).rglob("*.py"))
    sums = sorted(checksum(Path(file).read_bytes().replace(b"\r\n", b"\n")) for file in files)
    # A notebook may still be running the code from before an edit. Its results must not pass for new ones.
    edited_since_import = any(_IMPORTED_AT < Path(file).stat().st_mtime_ns < time.time_ns() for file in files)
    return digest(sums, edited_since_import)
