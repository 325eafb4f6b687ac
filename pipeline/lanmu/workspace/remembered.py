"""settings.json, the options that a work folder remembers.

The *project* is the folder that holds the work folder and, as a rule, the stop list and the corpus. Paths
inside it are stored from the work folder, so that a copy of the project uses its own files.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from lanmu.base.errors import LanmuError
from lanmu.base.files import from_json, patiently, read_json, write_json
from lanmu.base.messages import Note
from lanmu.base.settings import Settings
from lanmu.corpus.tree import WORK_MARK

FORMAT = 2
STOP_LIST = Path("stopwords", "stopword.txt")
_FORMAT_1_STOP_LIST = "stop-list.json"


@dataclass(frozen=True)
class Remembered:
    """Its paths are absolute."""

    settings: Settings
    project: Path
    stop_list: Path | None = None  # the default list that was last used


@dataclass(frozen=True)
class _Header:
    """The fields of the file beside those of `Settings`. Format 1 has only the first."""

    format: int
    work: str = ""  # where the work folder was when it was written
    project: str = ".."
    stop_list: str | None = None


def portable(path: str | Path, work: Path, project: Path) -> str:
    """The path from the work folder, with forward slashes, if it lies inside the project."""
    return Path(os.path.relpath(path, work)).as_posix() if Path(path).is_relative_to(project) else str(path)


def save_remembered(remembered: Remembered, file: Path, work: Path) -> None:
    def stored(path: str | Path) -> str:
        return portable(path, work, remembered.project)

    stop_list = stored(remembered.stop_list) if remembered.stop_list else None
    header = _Header(FORMAT, str(work), stored(remembered.project), stop_list)
    write_json(file, vars(header) | vars(remembered.settings.with_paths(stored)))


def load_remembered(file: Path, work: Path, on_note: Callable[[Note], None]) -> Remembered | None:
    if not file.is_file():
        return None
    content = patiently(file.read_bytes)
    try:
        header = from_json(content, _Header)
        settings = from_json(content, Settings) if header.format <= FORMAT else None
    except ValueError:
        raise LanmuError(
            f"{file}: the remembered options are damaged. Delete the file, and give them again."
        ) from None
    if settings is None:
        raise LanmuError(f"{file}: a newer lanmu wrote this. Upgrade lanmu, or give another --work.")
    if header.format == 1:
        return _from_format_1(settings, work)
    return _from_format_2(settings, header, work, on_note)


def _joined(folder: Path, stored: str) -> Path:
    return Path(os.path.normpath(folder / stored))


def _from_format_2(
    settings: Settings, header: _Header, work: Path, on_note: Callable[[Note], None]
) -> Remembered:
    old_work = Path(header.work)

    def find(stored: str, *, is_written_to: bool = False) -> str:
        """The work folder may have gone without the file. Even so, a copy never writes to the original's."""
        here, there = _joined(work, stored), _joined(old_work, stored)
        if here.exists() or not there.exists() or (is_written_to and (old_work / WORK_MARK).is_dir()):
            return str(here)
        on_note(Note("old_path_used", str(there)))
        return str(there)

    stop_lists = tuple(find(path, is_written_to=True) for path in settings.stopwords)
    return Remembered(
        settings=replace(replace(settings, stopwords=()).with_paths(find), stopwords=stop_lists),
        project=_joined(work, header.project),
        stop_list=Path(find(header.stop_list, is_written_to=True)) if header.stop_list else None,
    )


def _from_format_1(settings: Settings, work: Path) -> Remembered:
    """Format 1 has absolute paths, which are wrong if the project has been copied or moved since."""
    last_list = read_json(work / WORK_MARK / _FORMAT_1_STOP_LIST, str)
    stop_list = Path(_in_this_copy(last_list, work)) if last_list else None
    is_own_list = stop_list and len(stop_list.parents) > 1 and work.is_relative_to(stop_list.parents[1])
    project = stop_list.parents[1] if stop_list and is_own_list else work.parent
    return Remembered(settings.with_paths(lambda path: _in_this_copy(path, work)), project, stop_list)


def _in_this_copy(path: str, work: Path) -> str:
    """The same file beside this work folder, if `path` is gone or lies beside the work folder's original."""
    old = Path(path)
    for project in work.parents[:3]:
        for old_project in old.parents:
            if old_project == project:
                return path
            new = project / old.relative_to(old_project)
            is_original = (old_project / work.relative_to(project) / WORK_MARK).is_dir()
            if new.exists() and (is_original or not old.exists()):
                return str(new)
    return path
