"""What the readers of folders and workbooks share: reading many files, and deciding what names mean."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from lanmu.base.messages import LanmuError, list_names
from lanmu.corpus.document import Document
from lanmu.corpus.file_types import is_readable, is_table
from lanmu.corpus.forms import plain_text
from lanmu.corpus.names import is_serial
from lanmu.corpus.request import OwnLabels, Request, Source, joined
from lanmu.corpus.tree import File, Folder
from lanmu.corpus.unpacking import is_archive

T = TypeVar("T")
SAMPLE_SIZE, FEW_FILES = 9, 3


def spread_sample(items: Sequence[T]) -> Sequence[T]:
    """A few of the items, from all over the list."""
    return items[:: max(len(items) // SAMPLE_SIZE, 1)]


def are_plain_texts(files: Sequence[File], request: Request) -> bool:
    """One plain text settles it, because an article, such as a list of results, can look like a table."""
    if request.option("documents") and not any(map(is_table, files)):
        return True
    return any(plain_text.is_plain(file, request) for file in spread_sample(files) if not is_table(file))


def read_files(root: Folder, request: Request) -> Source:
    """The documents of every file below `root`."""
    sources, unread = [], list[str]()
    for path, folder in root.walk(request.prefix):
        files = _files_to_read(folder, request)
        unread += (
            path + file.name for file in folder.files if len(files) < len(folder.files) and file not in files
        )
        sources.append(_read_siblings(list(files), replace(request, prefix=path)))
    request.note("not_read", unread)
    return joined([], sources)


def _files_to_read(folder: Folder, request: Request) -> dict[File, None]:
    """A stray table among a category's articles is an index of them or the like, and not more articles."""
    files = [file for file in folder.files if is_readable(file)]
    plain = [file for file in files if not is_table(file) and not is_archive(file)]
    return dict.fromkeys(plain if len(plain) > 0.8 * len(files) and not request.is_new_text else files)


def _read_siblings(files: list[File], request: Request) -> Source:
    if not files:
        return Source([], iter([]), document_count=0)
    # Looking into each of thousands of articles would take as long as reading them, so a few stand for all.
    are_articles = (
        not request.by_line
        and not request.needs_labels
        and not any(is_table(file) or is_archive(file) for file in files)
        and (len(files) > FEW_FILES or not request.is_new_text)
        and are_plain_texts(files, request)
    )
    if are_articles:
        return Source([], (plain_text.whole_file(file, request) for file in files), document_count=len(files))
    first = request.read(files[0])

    def documents() -> Iterator[Document]:
        yield from first.documents
        for file in files[1:]:
            yield from request.read(file).documents

    return Source(first.forms, documents())


def names_are_categories(labels: Mapping[str, OwnLabels | None], where: str, request: Request) -> bool:
    """Whether these files, folders or sheets give their names to their documents, or keep their own labels.

    `labels` has the labels that were found inside each of them, by its name.
    """
    category_from, found = request.option("category_from"), [own for own in labels.values() if own]
    if category_from in ("name", "column") or request.option("label_column"):
        return category_from == "name"
    are_serial = all(map(is_serial, labels))
    every_value = frozenset().union(*(own.values for own in found))
    if 2 * len(found) < len(labels):
        if not are_serial:
            return True
    elif are_serial:
        return False
    elif len(every_value) == 1 < len(found):  # The same in every row of every file, as the outlet may be
        return True
    elif _are_plainly_categories(found):
        return False
    if not found:
        raise LanmuError(
            "{where}: no column holds a category. Name one with --label-column, or give --category-from "
            "name if the categories are the names ({labels}).",
            where=where,
            labels=list_names(labels, 3),
        )
    raise LanmuError(
        "{where}: the categories may be the names ({labels}) or the labels inside ({names}). Give "
        "--category-from name or --category-from column.",
        where=where,
        labels=list_names(labels, 3),
        names=list_names(sorted(every_value), 3),
    )


def _are_plainly_categories(found: list[OwnLabels]) -> bool:
    """If each file has several labels of its own, they may be subcategories of the files' names."""
    values = [value for own in found for value in own.values]
    are_shared = len(set(values)) < len(values) or len(found) == 1
    return all(own.is_certain for own in found) and (are_shared or len(values) == len(found))
