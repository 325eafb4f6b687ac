"""settings.json, the options that a work folder remembers.

The *project* is the folder that holds the work folder and, as a rule, the stop list and the corpus. Paths
inside it are stored from the work folder, so that a copy of the project uses its own files.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from lanmu.base.files import from_json, patiently, read_json, write_json
from lanmu.base.messages import LanmuError, Note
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
            "{file}: the remembered options are damaged. Delete the file, and give them again.", file=file
        ) from None
    if settings is None:
        raise LanmuError(
            "{file}: a newer lanmu wrote this. Upgrade lanmu, or give another --work.", file=file
        )
    if header.format == 1:
        return _from_format_1(settings, work)
    return _from_format_2(settings, header, work, on_note)


def _joined(folder: Path, stored: str) -> Path:
    return Path(os.path.normpath(folder / stored))


def _absolute(folder: Path, stored: str) -> str:
    return str(_joined(folder, stored))


def _from_format_2(
    settings: Settings, header: _Header, work: Path, on_note: Callable[[Note], None]
) -> Remembered:
    old_work = Path(header.work)
    old_project, project = _joined(old_work, header.project), _joined(work, header.project)
    if work.is_relative_to(old_project) and not _has_own_files(settings, header, work):
        work, project = old_work, old_project  # It has only moved within its project.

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
        project=project,
        stop_list=Path(find(header.stop_list, is_written_to=True)) if header.stop_list else None,
    )


def _has_own_files(settings: Settings, header: _Header, work: Path) -> bool:
    """Whether any of the project's files has come along to where the work folder is now."""
    stored = [*settings.files(), *filter(None, [header.stop_list])]
    return any(_joined(work, path).exists() for path in stored if not Path(path).is_absolute())


def _from_format_1(settings: Settings, work: Path) -> Remembered:
    """Format 1 has absolute paths, which are wrong if the project has been copied or moved since."""
    last_list = read_json(work / WORK_MARK / _FORMAT_1_STOP_LIST, str)
    paths = [Path(path) for path in (*settings.files(), last_list) if path]
    old_project, project = _find_move(paths, work, settings)

    def moved(path: str) -> str:
        return (
            str(project / Path(path).relative_to(old_project))
            if Path(path).is_relative_to(old_project)
            else path
        )

    def moved_if_there(path: str) -> str:
        return moved(path) if Path(moved(path)).exists() else path

    stop_list = Path(moved(last_list)) if last_list else None
    if stop_list and len(stop_list.parents) > 1 and work.is_relative_to(stop_list.parents[1]):
        project = stop_list.parents[1]
    stop_lists = tuple(map(moved, settings.stopwords))
    return Remembered(replace(settings.with_paths(moved_if_there), stopwords=stop_lists), project, stop_list)


def _find_move(paths: list[Path], work: Path, settings: Settings) -> tuple[Path, Path]:
    """Where the project was and where it is, which are the same unless there is proof of a copy or a move."""
    for project in work.parents[:3]:
        if any(path.is_relative_to(project) for path in paths):
            break
        for old in dict.fromkeys(folder for path in paths for folder in path.parents):
            inside = [path for path in paths if path.is_relative_to(old)]
            came_along = any((project / path.relative_to(old)).exists() for path in inside)
            if came_along and (not any(path.exists() for path in inside) or _holds_original(old, settings)):
                return old, project
    return work.parent, work.parent


def _holds_original(folder: Path, settings: Settings) -> bool:
    """Whether a work folder in this folder remembers the very same files."""
    for file in (
        *folder.glob(f"*/{WORK_MARK}/settings.json"),
        *folder.glob(f"*/*/{WORK_MARK}/settings.json"),
    ):
        if stored := read_json(file, Settings):
            theirs = stored.with_paths(partial(_absolute, file.parents[1]))
            if theirs.files() == settings.files():
                return True
    return False
