"""A document per file: category folders, a flat folder of named files, or a list of files."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from urllib.parse import unquote

from lanmu.base.errors import LanmuError, some
from lanmu.corpus.document import Document, Source
from lanmu.corpus.listing import is_text, number_in, readable, walk

_FLAT_NAME = re.compile(r"(.+?)(?:_re)?[_-][0-9]+(?:\.txt)?", re.IGNORECASE)


def flat_category(name: str) -> str | None:
    """flat_category("3_re_17.txt") == "3" """
    match = _FLAT_NAME.fullmatch(name)
    return match[1] if match else None


def _source(form: str, root: Path, files: list[str], categories: list[str]) -> Source:
    def documents() -> Iterator[Document]:
        prefix = f"{root}{os.sep}"
        for path, category in zip(files, categories, strict=True):
            name = readable(path.removeprefix(prefix))
            yield Document(name, category, number_in(name), path=path)

    return Source(form, list(files), documents, file_each=True)


def category_folders(root: Path, folders: list[os.DirEntry], skip: Collection[str]) -> Source:
    files: list[str] = []
    categories: list[str] = []
    others, bare = [], []
    for folder in folders:
        found = list(walk(folder.path, skip))
        texts = [path for path in found if is_text(path)]
        if len(texts) < len(found):
            others += [readable(os.path.relpath(path, root)) for path in found if not is_text(path)]
        if not texts:
            bare.append(readable(folder.name))
        files += texts
        # --export escapes what a folder's name cannot hold.
        categories += [unquote(readable(folder.name)).strip()] * len(texts)
    source = _source("category folders", root, files, categories)
    source.notes += [f"Not text, so not read: {some(others)}."] if others else []
    source.notes += [f"Folders with no documents: {some(bare)}."] if bare else []
    return source


def flat_folder(root: Path, files: list[os.DirEntry]) -> Source:
    paths = [file.path for file in files]
    categories = [flat_category(readable(file.name)) or "" for file in files]
    return _source("files named category_number", root, paths, categories)


def listed_path(listing: Path, line: str) -> Path:
    return listing.parent / line.strip().partition("\t")[0].strip('"').replace("\\", "/")


def is_file_list(path: Path, head: list[str]) -> bool:
    names = head[:20]
    return 2 * sum(os.path.isfile(listed_path(path, line)) for line in names) >= len(names)  # noqa: PTH113


def file_list(path: Path, lines: Iterator[str]) -> Source:
    """Each line names a file. Its category is in its name, or else is its folder."""
    files, categories = [], []
    for number, line in enumerate(lines, 1):
        file = listed_path(path, line)
        if not line.strip() or file == path:  # `ls > ls.txt` lists itself.
            continue
        if not os.path.isfile(file):  # noqa: PTH113  Path.is_file raises for a line that is too long.
            raise LanmuError(f"{path}, line {number}: no such file as {file}. Correct or delete the line.")
        files.append(str(file))
        categories.append(readable(file.parent.name))
    named = [flat_category(readable(Path(file).name)) or "" for file in files]
    if len(set(categories)) == 1 and any(named):
        categories = named
    source = _source("a list of files", path.parent, files, categories)
    source.files.append(str(path))
    return source
