"""A folder whose own files are the corpus: several tables or dumps, or one file for each category."""

from dataclasses import replace
from statistics import median

from lanmu.base.messages import LanmuError, list_names
from lanmu.corpus.file_types import corpus_folders, data_files, is_table, unpacked_size
from lanmu.corpus.forms import plain_text
from lanmu.corpus.forms.file_groups import names_are_categories, spread_sample
from lanmu.corpus.names import is_serial
from lanmu.corpus.request import Request, Source, joined
from lanmu.corpus.tree import Entry, File, Folder
from lanmu.corpus.unpacking import is_archive

# Beyond these bounds, the files are more likely to be articles that are named by their titles.
MAX_CATEGORY_FILES, MAX_NAME_LENGTH, MIN_LINES, MIN_LINE_LENGTH = 100, 20, 10, 8


def _corpus_files(folder: Folder) -> list[File]:
    """The tables, unless the other files are larger or there are none."""
    files = [file for file in data_files(folder) if not is_archive(file)]
    tables = [file for file in files if is_table(file)]
    others = [file for file in files if not is_table(file)]
    return tables if tables and 10 * unpacked_size(tables) > unpacked_size(others) else others


def recognises(entry: Entry, request: Request) -> bool:
    if not isinstance(entry, Folder) or not (files := _corpus_files(entry)):
        return False
    # Where files lie beside folders, the larger of the two is the corpus.
    in_folders = [file for folder in corpus_folders(entry) for file in folder.all_files()]
    size, files_size = 0, unpacked_size(files)
    for file in in_folders:
        size += unpacked_size([file])
        if size >= files_size:
            return False
    return not in_folders or is_table(files[0]) or len(corpus_folders(entry)) < 2


def read(folder: Folder, request: Request) -> Source:
    files = _corpus_files(folder)
    request.note_unread(folder, files)
    if len(files) == 1 and not is_serial(files[0].stem):
        return request.read(files[0])
    sample = spread_sample(files)
    if all(plain_text.is_plain(file, request) for file in sample) and not request.option("label_column"):
        _check_a_line_each(folder, files, request)
        request = replace(request, by_line=True)
    else:
        labels = {file.stem: replace(request, category=file.stem).read(file).own_labels for file in sample}
        if not names_are_categories(labels, folder.path, request):
            return joined([], [request.read(file) for file in files])
    sources = [replace(request, category=file.stem).read(file) for file in files]
    return joined(["file_per_category"], sources)


def _have_many_lines(files: list[File], request: Request) -> bool:
    """Lines of text, that is. Lists of words are no corpus."""
    heads = [replace(request, category="").head(file) for file in spread_sample(files)]
    lengths = [len(line.strip()) for head in heads for line in head]
    return median(map(len, heads)) >= MIN_LINES and median(lengths) >= MIN_LINE_LENGTH


def _check_a_line_each(folder: Folder, files: list[File], request: Request) -> None:
    """Plain files are a corpus only if each is a category, with a document on each line."""
    could_be_categories = 1 < len(files) <= MAX_CATEGORY_FILES and all(
        len(file.stem) <= MAX_NAME_LENGTH and not is_serial(file.stem) for file in files
    )
    if request.option("documents") == "lines" or (
        could_be_categories and not request.option("documents") and _have_many_lines(files, request)
    ):
        return
    raise LanmuError(
        "{path}: its files ({names}) carry no category. Name the folder that holds a folder for each "
        "category, or the one file that is the corpus. If each file is a category with a document on "
        "each line, give --documents lines.",
        path=folder.path,
        names=list_names((file.name for file in files), 3),
    )
