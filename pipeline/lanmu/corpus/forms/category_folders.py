"""A folder for each category. Its files are documents, tables, or have a document on each line."""

from dataclasses import replace
from statistics import median
from urllib.parse import unquote

from lanmu.base.messages import LanmuError
from lanmu.corpus.file_types import corpus_folders, is_readable, is_table
from lanmu.corpus.forms.file_groups import are_plain_texts, names_are_categories, read_files, spread_sample
from lanmu.corpus.request import HEAD_LINES, Request, Source, joined
from lanmu.corpus.tree import Entry, File, Folder

# A category with fewer files than this may have a document on each line. Articles seldom have 50 lines.
FEW_FILES, MIN_LINES, MANY_LINES = 20, 5, 50


def recognises(entry: Entry, request: Request) -> bool:
    return isinstance(entry, Folder) and len(corpus_folders(entry)) > 1


def read(root: Folder, request: Request) -> Source:
    folders = corpus_folders(root)
    files = {folder: list(filter(is_readable, folder.all_files())) for folder in folders}
    filled = [folder for folder in folders if files[folder]]
    if not filled:
        raise LanmuError(
            "{path}: it has no documents. Put text files in a folder for each category.", path=root.path
        )
    request.note_unread(root, folders)
    request.note("empty_folders", (request.prefix + folder.name for folder in folders if not files[folder]))
    request.note("inner_folders_joined", (folder.name for folder in filled if folder.folders))

    examples = {folder.name: files[folder][len(files[folder]) // 2] for folder in spread_sample(filled)}
    tables = [file for file in examples.values() if is_table(file)]
    if not tables and are_plain_texts(list(examples.values()), request):
        groups = [files[folder] for folder in filled]
        request = replace(request, by_line=_has_a_line_each(root, groups, request))
    else:
        labels = {
            name: replace(request, category=name).read(file).own_labels for name, file in examples.items()
        }
        if not names_are_categories(labels, root.path, request):
            return joined([], [read_files(folder, request.within(folder.name)) for folder in filled])
    # --export escapes what a folder's name cannot hold.
    sources = [
        read_files(folder, replace(request.within(folder.name), category=unquote(folder.name)))
        for folder in folders
    ]
    return joined(["category_folders"], sources)


def _has_a_line_each(root: Folder, groups: list[list[File]], request: Request) -> bool:
    """Whether the files, which are given by category, have a document on each line."""
    if request.option("documents"):
        return request.option("documents") == "lines"
    sample = spread_sample([file for files in groups for file in files])
    lines = median(len(replace(request, category="").head(file)) for file in sample)
    files_each = median(map(len, groups))
    are_numbered = all(file.stem.isdecimal() for file in sample)
    if files_each == 1 and lines >= MIN_LINES and not are_numbered:
        return True
    if lines >= (MANY_LINES if files_each < FEW_FILES else HEAD_LINES):
        raise LanmuError(
            "{path}: its files are long, so each may be one document or have a document on each line. "
            "Give --documents files or --documents lines.",
            path=root.path,
        )
    return False
