"""Folders such as 2023/体育 and 2024/体育, in which the inner folders are the categories."""

from collections import Counter

from lanmu.base.messages import LanmuError, list_names
from lanmu.corpus.file_types import corpus_folders, data_files
from lanmu.corpus.forms import category_folders
from lanmu.corpus.names import is_date, is_serial
from lanmu.corpus.request import Request, Source, joined
from lanmu.corpus.tree import Entry, Folder

_WORDS, _NUMBERS, _DATES = range(3)


def recognises(entry: Entry, request: Request) -> bool:
    if not isinstance(entry, Folder) or not _has_two_levels(entry):
        return False
    if request.option("category_from") in ("inner", "outer"):
        return request.option("category_from") == "inner"
    outer = [folder.name for folder in entry.folders]
    inner = Counter(folder.name for parent in entry.folders for folder in parent.folders)
    inner_names_recur = 2 * len(inner) <= inner.total() + 1 or max(inner.values()) == len(outer)
    outer_doubt, inner_doubt = _doubt(outer), _doubt(list(inner))
    if outer_doubt == _DATES or (inner_names_recur and outer_doubt > inner_doubt):
        return True
    if inner_doubt > outer_doubt or not inner_names_recur:
        return False
    raise LanmuError(
        "{path}: the categories may be the outer folders ({outer}) or the inner ones ({inner}). Give "
        "--category-from outer or --category-from inner.",
        path=entry.path,
        outer=list_names(outer, 3),
        inner=list_names(inner, 3),
    )


def read(folder: Folder, request: Request) -> Source:
    request.note("outer_folders_joined", (outer.name for outer in folder.folders))
    request.note_unread(folder, folder.folders)
    sources = [_read_outer(outer, request.within(outer.name)) for outer in folder.folders]
    return joined([], sources)


def _read_outer(folder: Folder, request: Request) -> Source:
    """A year that has one category only must not be taken for a wrapper around the corpus."""
    if len(folder.folders) == 1 and not folder.folders[0].folders:
        return category_folders.read(folder, request)
    return request.read(folder)


def _has_two_levels(folder: Folder) -> bool:
    folders = corpus_folders(folder)
    nested = [outer for outer in folders if outer.folders and len(outer.folders) > len(data_files(outer))]
    return len(folders) > 1 and 2 * len(nested) > len(folders)


def _doubt(names: list[str]) -> int:
    """How unlike categories these names are. Numbers are often the ids of categories, but dates never."""
    return _DATES if all(map(is_date, names)) else _NUMBERS if all(map(is_serial, names)) else _WORDS
