"""Listing folders: what is clutter, what cannot be text, and how names are shown and ordered."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from lanmu.base.decoding import decode
from lanmu.base.errors import LanmuError

WORK_MARK = ".lanmu"
ARCHIVES = (".zip", ".rar", ".7z", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".zst")
NOT_TEXT = (
    *ARCHIVES,
    *(".jpg", ".jpeg", ".png", ".gif", ".bmp", ".webp", ".mp3", ".mp4", ".pdf", ".doc", ".docx", ".wps"),
    *(".ppt", ".pptx", ".xls", ".parquet", ".exe", ".dll", ".lnk", ".db", ".pyc", ".pkl", ".npy", ".npz"),
    *(".py", ".ipynb", ".lanmu"),
)
_CLUTTER = re.compile(
    r"\..*|~\$.*|.*(~|\.bak|\.tmp|\.swp|:zone\.identifier)|thumbs\.db|desktop\.ini|__macosx|__pycache__"
    r"|\$recycle\.bin",
    re.IGNORECASE | re.DOTALL,
)
NOTICE = re.compile(r"readme([._-]\D*)?|(licen[cs]e|说明)(\.\w+)?", re.IGNORECASE)
_DIGITS = re.compile(r"([0-9]+)")
_LAST_NUMBER = re.compile(r"([0-9]{1,18})[^0-9]*$")


def entries(folder: str | Path, skip: Collection[str]) -> tuple[list[os.DirEntry], list[os.DirEntry]]:
    """The folders and the files in `folder`, without clutter, work folders and the paths in `skip`."""
    folders, files = [], []
    with os.scandir(folder) as found:
        for entry in found:
            if _CLUTTER.fullmatch(entry.name) or entry.path in skip:
                continue
            if not entry.is_dir():
                if not NOTICE.fullmatch(entry.name):
                    files.append(entry)
            elif not Path(entry.path, WORK_MARK).is_dir():
                folders.append(entry)
    return sorted(folders, key=_by_length), sorted(files, key=_by_length)


def _by_length(entry: os.DirEntry) -> tuple[int, str]:
    """Puts 9.txt before 10.txt."""
    return len(entry.name), entry.name


def walk(folder: str | Path, skip: Collection[str] = ()) -> Iterator[str]:
    """Every file below `folder`. A link that leads back up is not followed."""
    folders, files = entries(folder, skip)
    yield from (file.path for file in files)
    for inner in folders:
        if not Path(folder).resolve().is_relative_to(Path(inner.path).resolve()):
            yield from walk(inner.path, skip)


def is_text(name: str) -> bool:
    return not name.lower().endswith(NOT_TEXT)


def check_is_text(path: Path) -> None:
    if path.name.lower().endswith(ARCHIVES):
        raise LanmuError(f"{path}: an archive. Unpack it, and name the folder that comes out.")
    if not is_text(path.name):
        raise LanmuError(f"{path}: lanmu does not read {path.suffix} files. Save it as .csv or .xlsx.")


def readable(path: str) -> str:
    """A path to show, with / between names. Unzipping on Linux leaves GBK bytes in them."""
    names = path.split(os.sep)  # noqa: PTH206
    return "/".join(name if name.isprintable() else _decoded(name) for name in names)


def _decoded(name: str) -> str:
    if not any("\ud800" <= char <= "\udfff" for char in name):
        return name
    raw = os.fsencode(name)
    return decode(raw) or raw.decode(errors="replace")


def number_in(name: str) -> int | None:
    """number_in("sports/1_re_20.txt") == 20"""
    match = _LAST_NUMBER.search(name.rpartition("/")[2])
    return int(match[1]) if match else None


def natural_order(name: str) -> list[object]:
    """A sort key that puts "9" before "10"."""
    parts = _DIGITS.split(name)
    return [[(len(part.lstrip("0")), part) if index % 2 else part for index, part in enumerate(parts)], name]
