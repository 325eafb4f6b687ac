"""Reading and writing files so that a crash, a full disk or another program never damages one."""

import json
import os
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NoReturn, TypeVar

import msgspec

from lanmu.base.messages import LanmuError

T = TypeVar("T")
PARTIAL = ".lanmu-partial"
HOLD_SECONDS = 3.0


def patiently(action: Callable[[], T]) -> T:
    """Wait out a brief refusal. On Windows, a virus scanner or an indexer holds new files for a moment."""
    deadline = time.monotonic() + HOLD_SECONDS
    while True:
        try:
            return action()
        except PermissionError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.05)


@contextmanager
def naming(path: str | Path) -> Iterator[None]:
    """Put `path` in an error that names no file, as those from reading and writing do not."""
    try:
        yield
    except OSError as error:
        if error.filename is None or PARTIAL in str(error.filename):
            raise OSError(error.errno, error.strerror or str(error), str(path)) from error
        raise


def read_if_there(path: Path) -> bytes | None:
    """None while the file cannot be read, as when an editor is replacing it."""
    try:
        return path.read_bytes()
    except OSError:
        return None


def discard(path: Path) -> None:
    """Remove a file that is no longer needed. One that another program holds is left for a later run."""
    with suppress(OSError):
        path.unlink()


class DamagedCache(LanmuError):
    """This is no fault of the options."""


def reject_cache_file(path: Path) -> NoReturn:
    """Remove a damaged file that the next run will make again, and say so."""
    discard(path)
    raise DamagedCache(
        "{path}: this cache file was damaged, and is now removed. Run again.", path=path
    ) from None


@contextmanager
def _partial_file(path: Path) -> Iterator[Path]:
    """A hidden name beside `path`. The file is removed afterwards unless it was renamed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.urandom(6).hex()}{PARTIAL}")
    try:
        yield partial
    finally:
        discard(partial)


@contextmanager
def _partial_file_of_users(path: Path) -> Iterator[Path]:
    """The same for a place that no work folder's lock covers. It lies in a folder of its own.

    That folder is locked while it is in use. One that is not was left by a killed run, and is removed.
    """
    from filelock import FileLock, Timeout  # `lanmu tag` and --help do not wait for it.

    path.parent.mkdir(parents=True, exist_ok=True)
    for left in path.parent.glob(f".*{PARTIAL}/content{PARTIAL}"):
        with suppress(Timeout, OSError):
            with FileLock(left.with_name("lock"), timeout=0):
                pass
            shutil.rmtree(left.parent, ignore_errors=True)
    folder = path.with_name(f".{os.urandom(6).hex()}{PARTIAL}")
    try:
        with naming(path):
            folder.mkdir()
        with FileLock(folder / "lock"):
            yield folder / f"content{PARTIAL}"
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _rename(partial: Path, path: Path) -> None:
    with naming(path):
        patiently(lambda: partial.replace(path))


@contextmanager
def replacing(path: Path, *, durable: bool = False) -> Iterator[BinaryIO]:
    """Write beside `path` and rename, so that it is always whole: the old file or the new one.

    `durable` is for a user's own file. It keeps the permissions, and waits for the disk.
    """
    with (_partial_file_of_users if durable else _partial_file)(path) as partial:
        with naming(path), partial.open("xb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if durable and path.exists():
            shutil.copymode(path, partial)
        _rename(partial, path)


def write_bytes(path: Path, content: bytes, *, durable: bool = False) -> None:
    with replacing(path, durable=durable) as file:
        file.write(content)


def check_is_new(path: Path | None) -> None:
    if path and (path.exists() or path.is_symlink()):
        raise LanmuError(
            "{path}: the file exists, and lanmu will not overwrite it. Give a new name.", path=path
        )


@contextmanager
def creating(path: Path) -> Iterator[BinaryIO]:
    """Write a file that replaces nothing. It appears only once it is whole.

    Until then it lies in a folder of its own, which may hold other temporary files.
    If another file has taken `path` by then, it becomes "name-2.csv" or the like, and an error says so.
    """
    with _partial_file_of_users(path) as partial:
        with naming(path), partial.open("xb") as file:
            yield file
        target = _reserve_name(path)
        _rename(partial, target)
    if target != path:
        raise LanmuError(
            "{path}: another file appeared here meanwhile, and lanmu will not overwrite it. The results "
            "are in {target}.",
            path=path,
            target=target,
        )


def _reserve_name(path: Path) -> Path:
    target, number = path, 1
    while True:
        try:
            target.touch(exist_ok=False)
        except FileExistsError:
            number += 1
            target = path.with_stem(f"{path.stem}-{number}")
        else:
            return target


def write_together(contents: Mapping[Path, bytes]) -> None:
    """Replace all of these files or none of them."""
    with ExitStack() as cleanup:
        partials = {path: cleanup.enter_context(_partial_file(path)) for path in contents}
        for path, content in contents.items():
            with naming(path):
                partials[path].write_bytes(content)
        # Renaming a file to itself fails if a program such as Excel has it open.
        existing = [path for path in contents if path.exists()]
        for path in existing:
            _rename(path, path)
        earlier = {path: patiently(path.read_bytes) for path in existing if len(contents) > 1}
        with ExitStack() as undo:
            for path, partial in partials.items():
                _rename(partial, path)
                if path in earlier:
                    undo.callback(write_bytes, path, earlier[path])
                elif path not in existing:
                    undo.callback(discard, path)
            undo.pop_all()


def to_json(value: object) -> bytes:
    """Plain values and dataclasses as JSON. Unlike msgspec's own writer, json takes any file name."""
    return json.dumps(msgspec.to_builtins(value)).encode()


def from_json(content: bytes, kind: type[T]) -> T:
    """Raises ValueError unless the JSON has the fields and types of `kind`."""
    try:
        return msgspec.convert(json.loads(content), kind)
    except msgspec.ValidationError as error:
        raise ValueError(error) from None


def write_json(path: Path, value: object) -> None:
    write_bytes(path, to_json(value))


def read_json(path: Path, kind: type[T]) -> T | None:
    """One of lanmu's own records, or None if it is missing or damaged."""
    try:
        return from_json(patiently(path.read_bytes), kind)
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None


class Watcher:
    """Tells when files have been saved. It polls their contents, which works for every editor and disk."""

    def __init__(self, seen: dict[Path, bytes | None]) -> None:
        self.seen = self.latest = seen

    @staticmethod
    def look(paths: Iterable[Path]) -> dict[Path, bytes | None]:
        """A model is large, so its time stands for its contents."""
        return {
            path: _time_if_there(path) if path.suffix == ".lanmu" else read_if_there(path) for path in paths
        }

    def is_saved(self) -> bool:
        """An editor may empty or remove a file as it saves, so two looks in a row must agree."""
        earlier, self.latest = self.latest, self.look(self.seen)
        return self.seen != self.latest == earlier


def _time_if_there(path: Path) -> bytes | None:
    try:
        return str(path.stat().st_mtime_ns).encode()
    except OSError:
        return None
