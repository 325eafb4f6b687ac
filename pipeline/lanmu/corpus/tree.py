"""The files and folders that readers look at, whether they lie on a disk or inside an archive."""

import glob
import os
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from lanmu.base.files import naming, patiently
from lanmu.base.messages import LanmuError
from lanmu.base.paths import is_inside, is_same
from lanmu.corpus.names import readable

WORK_MARK = ".lanmu"
CLASS_FILES = ("class.txt", "classes.txt")
_LITTER = re.compile(
    r"\..*|~\$.*|.*(~|\.bak|\.tmp|\.swp|:zone\.identifier)|thumbs\.db|desktop\.ini|__macosx|__pycache__"
    r"|\$recycle\.bin",
    re.IGNORECASE | re.DOTALL,
)
README = re.compile(r"readme([._-]\D*)?|(licen[cs]e|说明)(\.\w+)?", re.IGNORECASE)


class File:
    """A file on a disk. `path` is also how messages name it."""

    __slots__ = ("folder", "name", "path")

    def __init__(self, name: str, path: str, folder: "Folder | None" = None) -> None:
        self.name, self.path, self.folder = name, path, folder

    @property
    def suffix(self) -> str:
        """In lower case, with its dot."""
        stem, dot, ending = self.name.rpartition(".")
        return dot + ending.lower() if stem else ""

    @property
    def stem(self) -> str:
        return self.name[: len(self.name) - len(self.suffix)]

    def size(self) -> int:
        return Path(self.path).stat().st_size

    def open(self) -> BinaryIO:
        return patiently(lambda: Path(self.path).open("rb"))

    def read(self, limit: int) -> bytes | None:
        """The whole file, or None if it has more than `limit` bytes."""
        try:
            return self._read(limit)
        except OSError:
            with naming(self.path):
                return patiently(lambda: self._read(limit))

    def _read(self, limit: int) -> bytes | None:
        # This makes half the system calls of open(), which tells with thousands of small files.
        descriptor = os.open(self.path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
        try:
            size = os.fstat(descriptor).st_size
            if size > limit:
                return None
            content = os.read(descriptor, size)
            while len(content) < size and (more := os.read(descriptor, size - len(content))):
                content += more
            return content
        finally:
            os.close(descriptor)

    def sibling(self, relative_path: str) -> "File | None":
        """The file at this path from this file's folder, if there is one."""
        path = Path(self.path).parent / relative_path
        # Path.is_file would raise an error for a name that is too long.
        return disk_file(path) if os.path.isfile(path) else None  # noqa: PTH113

    def class_file(self) -> "File | None":
        """The class.txt beside this file, in any letter case."""
        beside = (
            self.folder.files if self.folder else map(disk_file, sorted(Path(self.path).parent.glob("[cC]*")))
        )
        return next((file for file in beside if file.name.lower() in CLASS_FILES), None)


@dataclass(eq=False)
class Folder:
    name: str
    path: str
    files: list[File] = field(default_factory=list)
    folders: list["Folder"] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)  # the names of hidden files, backups and READMEs

    def sort(self) -> None:
        self.files.sort(key=_shortest_first)
        self.folders.sort(key=_shortest_first)

    def walk(self, prefix: str = "") -> Iterator[tuple[str, "Folder"]]:
        """This folder and each one below it, with the path that leads there, such as "体育/2024/"."""
        yield prefix, self
        for folder in self.folders:
            yield from folder.walk(f"{prefix}{folder.name}/")

    def all_files(self) -> list[File]:
        return [file for _, folder in self.walk() for file in folder.files]


Entry = File | Folder


def _shortest_first(entry: Entry) -> tuple[int, str]:
    """Puts 9.txt before 10.txt."""
    return len(entry.name), entry.name


def is_clutter(name: str, *, is_folder: bool) -> bool:
    return bool(_LITTER.fullmatch(name) or (not is_folder and README.fullmatch(name)))


def disk_file(path: Path) -> File:
    return File(readable(path.name), str(path))


def expand_wildcards(path: Path) -> list[Path]:
    """The path, or those that it matches. Windows' shells leave wildcards to the program."""
    # pathlib's versions raise errors for names that are too long, and for absolute patterns.
    matches = [str(path)] if os.path.exists(path) else sorted(glob.glob(str(path)))  # noqa: PTH110, PTH207
    if not matches:
        raise LanmuError(
            "{path}: no such file or folder. Check the path, or pipe the text itself in.", path=path
        )
    return [Path(match) for match in matches]


def list_path(path: Path, own_paths: Collection[Path] = ()) -> Entry:
    """The file at `path`, or the folder with all that is below it, except work folders and `own_paths`."""
    return _list_folder(readable(path.name), str(path), own_paths) if path.is_dir() else disk_file(path)


def _list_folder(name: str, path: str, own_paths: Collection[Path]) -> Folder:
    folder, own_names = Folder(name, path), {own.name.lower() for own in own_paths}
    with os.scandir(path) as listing:
        entries = list(listing)
    for entry in entries:
        name, is_folder = entry.name if entry.name.isprintable() else readable(entry.name), entry.is_dir()
        if entry.name.lower() in own_names and any(is_same(Path(entry.path), own) for own in own_paths):
            continue
        if is_clutter(name, is_folder=is_folder):
            folder.passed_over.append(name)
        elif not is_folder:
            folder.files.append(File(name, entry.path, folder))
        elif not Path(entry.path, WORK_MARK).is_dir() and not _leads_back_up(entry.path, path):
            folder.folders.append(_list_folder(name, entry.path, own_paths))
    folder.sort()
    return folder


def _leads_back_up(link: str, parent: str) -> bool:
    target = Path(link).resolve()
    return target.parent != Path(parent).resolve() and is_inside(Path(parent).absolute(), target)
