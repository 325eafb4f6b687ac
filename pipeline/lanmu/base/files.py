"""Writing files safely, and telling whether they have changed."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import xxhash

PARTIAL = ".lanmu-partial"


@contextmanager
def replacing(path: Path, *, durable: bool = False) -> Iterator[BinaryIO]:
    """Write beside `path` and rename, so that it is always whole: the old file or the new.

    `durable` is for a user's own file. It keeps the permissions, and waits for the disk.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.urandom(6).hex()}{PARTIAL}")
    try:
        with partial.open("xb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if durable and path.exists():
            shutil.copymode(path, partial)
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        partial.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes, *, durable: bool = False) -> None:
    with replacing(path, durable=durable) as file:
        file.write(content)


def write_json(path: Path, value: object) -> None:
    write_bytes(path, json.dumps(value).encode())


def read_json(path: Path) -> Any:
    """One of lanmu's own notes, or None where it is missing or damaged."""
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return None


def checksum(content: bytes) -> str:
    return xxhash.xxh3_128_hexdigest(content)


def digest(*values: object) -> str:
    """A short name for plain values, the same in every process."""
    return xxhash.xxh3_64_hexdigest(ascii(values).encode())


def stamp(paths: Iterable[str | Path]) -> str:
    """A digest that changes when any of the files is changed, moved or replaced."""
    state = xxhash.xxh3_64()
    for path in paths:
        stat = os.stat(path)  # noqa: PTH116  A Path for each of a million files costs seconds.
        line = f"{path} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns} {stat.st_ino}\n"
        state.update(line.encode(errors="surrogatepass"))
    return state.hexdigest()
