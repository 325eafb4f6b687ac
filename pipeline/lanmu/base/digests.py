"""Short names for contents, which tell whether something has changed."""

import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import xxhash

_COARSE_NANOSECONDS = 10_000_000


def checksum(content: bytes) -> str:
    return xxhash.xxh3_128_hexdigest(content)


def file_checksum(path: Path) -> str:
    """The same as `checksum` of the file's bytes, without holding them all in memory."""
    state = xxhash.xxh3_128()
    for block in _blocks(path):
        state.update(block)
    return state.hexdigest()


def _blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            yield block


def digest(*values: object) -> str:
    """A short name for plain values, the same in every process."""
    return xxhash.xxh3_64_hexdigest(ascii(values).encode())


def stamp(paths: Iterable[str]) -> str:
    """A digest that changes when any of the files is edited, moved or replaced.

    A program can restore a file's modification time, but not its change time. Disks such as USB sticks
    keep no change time, or only a coarse one, so there the contents are read.
    """
    state = xxhash.xxh3_64()
    for path in paths:
        stat = os.stat(path)  # noqa: PTH116  A Path for each of a million files costs seconds.
        changed = _windows_change_time(path) if sys.platform == "win32" else stat.st_ctime_ns
        line = f"{path} {stat.st_size} {stat.st_mtime_ns} {changed} {stat.st_ino}\n"
        state.update(line.encode(errors="surrogatepass"))
        if changed % _COARSE_NANOSECONDS == 0:
            for block in _blocks(Path(path)):
                state.update(block)
    return state.hexdigest()


def _windows_change_time(path: str) -> int:
    """The change time in nanoseconds, or 0 if there is none. Python's st_ctime is the creation time here."""
    if sys.platform != "win32":
        return 0
    import _winapi
    import ctypes

    read_attributes, share_all, file_basic_info = 0x80, 0x7, 0
    try:
        handle = _winapi.CreateFile(path, read_attributes, share_all, 0, _winapi.OPEN_EXISTING, 0, 0)
    except OSError:
        return 0
    fields = (ctypes.c_int64 * 5)()  # They stay 0 if the call fails.
    ctypes.windll.kernel32.GetFileInformationByHandleEx(
        ctypes.c_void_p(handle), file_basic_info, fields, ctypes.sizeof(fields)
    )
    _winapi.CloseHandle(handle)
    _created, _accessed, _written, changed, _attributes = fields
    return 100 * changed
