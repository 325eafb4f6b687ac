"""A .zip, .tar.gz or .gz file as it was downloaded, or a folder that holds only such files."""

from dataclasses import replace

from lanmu.corpus.file_types import data_files, unpacked_size
from lanmu.corpus.request import Request, Source, joined
from lanmu.corpus.tree import Entry, File, Folder
from lanmu.corpus.unpacking import is_archive, unpack


def recognises(entry: Entry, request: Request) -> bool:
    if isinstance(entry, File):
        return is_archive(entry)
    # An archive that lies beside its unpacked folder is not the corpus a second time.
    archives = [file for file in data_files(entry) if is_archive(file)]
    return bool(archives) and sum(file.size() for file in archives) > 2 * unpacked_size(entry.all_files())


def read(entry: Entry, request: Request) -> Source:
    if isinstance(entry, File):
        content = unpack(entry, request.spool)
        if request.is_new_text and isinstance(content, Folder):
            request = request.within(entry.name)
        note_passed_over(content, request)
        return replace(joined(["archive"], [source := request.read(content)]), own_labels=source.own_labels)
    unpacked = Folder(entry.name, entry.path, folders=list(entry.folders))
    for file in entry.files:
        content = unpack(file, request.spool) if is_archive(file) else file
        if isinstance(content, Folder):
            note_passed_over(content, request.within(content.name))
            unpacked.folders.append(_without_wrapper(content))
        else:
            unpacked.files.append(content)
    return joined(["archive"], [request.read(unpacked)])


def _without_wrapper(folder: Folder) -> Folder:
    """train.zip usually holds one folder, train/."""
    is_wrapper = not folder.files and [inner.name for inner in folder.folders] == [folder.name]
    return folder.folders[0] if is_wrapper else folder


def note_passed_over(entry: Entry, request: Request) -> None:
    if isinstance(entry, Folder):
        folders = entry.walk(request.prefix)
        request.note("passed_over", (path + name for path, folder in folders for name in folder.passed_over))
