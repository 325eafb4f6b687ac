"""A folder with one folder in it: the real corpus one level down, or else a single category."""

from dataclasses import replace

from lanmu.corpus.file_types import corpus_folders, data_files, is_table
from lanmu.corpus.forms import category_folders, flat_folder, plain_text
from lanmu.corpus.names import is_serial, part_of
from lanmu.corpus.request import Request, Source
from lanmu.corpus.tree import Entry, Folder


def recognises(entry: Entry, request: Request) -> bool:
    return isinstance(entry, Folder) and len(corpus_folders(entry)) == 1


def read(folder: Folder, request: Request) -> Source:
    (inner,) = corpus_folders(folder)
    if _is_one_category(inner, request):
        return category_folders.read(folder, request)
    request.note("inside_folder", [inner.name])
    request.note_unread(folder, [inner])
    return request.read(inner)


def _is_one_category(folder: Folder, request: Request) -> bool:
    """Whether the folder holds plain articles that carry no category of their own."""
    files = data_files(folder)
    if folder.folders or not files or flat_folder.recognises(folder, request):
        return False
    if any(is_table(file) or part_of(file.name) for file in files) or not plain_text.is_plain(
        files[0], request
    ):
        return False
    has_many_lines = len(replace(request, category="").head(files[0])) >= category_folders.MIN_LINES
    return is_serial(files[0].stem) or (len(files) > 1 and not has_many_lines)
