"""What the readers of folders and workbooks share: reading many files, and deciding what names mean."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from lanmu.base.errors import LanmuError
from lanmu.base.messages import list_names
from lanmu.corpus.document import Document
from lanmu.corpus.file_types import is_readable, is_table
from lanmu.corpus.forms import plain_text
from lanmu.corpus.names import is_serial
from lanmu.corpus.request import OwnLabels, Request, Source, joined
from lanmu.corpus.tree import File, Folder
from lanmu.corpus.unpacking import is_archive

T = TypeVar("T")
SAMPLE_SIZE = 9


def spread_sample(items: Sequence[T]) -> Sequence[T]:
    """A few of the items, from all over the list."""
    return items[:: max(len(items) // SAMPLE_SIZE, 1)]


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
    # Looking into each of thousands of articles would take as long as reading them, so one stands for all.
    are_articles = (
        not request.by_line
        and not request.needs_labels
        and (len(files) > SAMPLE_SIZE or not request.is_new_text)
        and not any(is_table(file) or is_archive(file) for file in files)
        and plain_text.is_plain(files[len(files) // 2], request)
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
    options, found = request.options, [own for own in labels.values() if own]
    if options.category_from in ("name", "column") or options.label_column:
        return options.category_from == "name"
    are_serial = all(map(is_serial, labels))
    if 2 * len(found) < len(labels):
        if not are_serial:
            return True
    elif are_serial or all(len(own.values) == 1 for own in found) or _share_certain_labels(found):
        # A column that says the same in every row of every file, such as the outlet, is no category.
        return (
            len(found) > 1 and len(frozenset().union(*(own.values for own in found))) == 1 and not are_serial
        )
    if not found:
        raise LanmuError(
            f"{where}: no column holds a category. Name one with --label-column, or give "
            "--category-from name "
            f"if the categories are the names ({list_names(labels, 3)})."
        )
    values = sorted(frozenset().union(*(own.values for own in found)))
    raise LanmuError(
        f"{where}: the categories may be the names ({list_names(labels, 3)}) or the labels inside "
        f"({list_names(values, 3)}). Give --category-from name or --category-from column."
    )


def _share_certain_labels(found: list[OwnLabels]) -> bool:
    """If the labels differ from file to file, they may be subcategories of the files' names."""
    every_value = [value for own in found for value in own.values]
    overlap = len(found) == 1 or len(set(every_value)) < len(every_value)
    return overlap and all(own.is_certain for own in found)
