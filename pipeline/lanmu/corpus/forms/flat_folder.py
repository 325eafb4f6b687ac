"""One folder of documents whose names are a category and a number, such as 3_re_17.txt."""

import re

from lanmu.corpus.document import Document
from lanmu.corpus.file_types import data_files
from lanmu.corpus.forms import plain_text
from lanmu.corpus.names import number_in
from lanmu.corpus.request import Request, Source
from lanmu.corpus.tree import Entry, File, Folder

_NAME = re.compile(r"(.+?)(?:_re)?[_-][0-9]+(?:\.txt|\.html?)?", re.IGNORECASE)


def category_in(name: str) -> str:
    """category_in("3_re_17.txt") == "3". It is empty for a name of another shape."""
    match = _NAME.fullmatch(name)
    return match[1] if match else ""


def _named_files(folder: Folder) -> list[File]:
    return [file for file in folder.files if category_in(file.name)]


def recognises(entry: Entry, request: Request) -> bool:
    if not isinstance(entry, Folder):
        return False
    named = _named_files(entry)
    is_most_of_folder = 2 * len(named) > len(data_files(entry)) and len(named) > len(entry.folders)
    # news_1.txt or train_0.txt may be a table or a dump, and not one document.
    return is_most_of_folder and plain_text.is_plain(named[0], request)


def read(folder: Folder, request: Request) -> Source:
    files = _named_files(folder)
    request.note_unread(folder, files)
    documents = (
        Document(request.prefix + file.name, category_in(file.name), number_in(file.name), file=file)
        for file in files
    )
    return Source(["flat_folder"], documents, document_count=len(files))
