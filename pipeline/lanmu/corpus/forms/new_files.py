"""A folder of new text for `predict`: every file below it, whatever the folders are called."""

from lanmu.corpus.forms.file_groups import read_files
from lanmu.corpus.request import Request, Source
from lanmu.corpus.tree import Entry, Folder


def recognises(entry: Entry, request: Request) -> bool:
    return isinstance(entry, Folder) and request.is_new_text


def read(folder: Folder, request: Request) -> Source:
    return read_files(folder, request)
