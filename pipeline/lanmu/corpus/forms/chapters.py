"""Records that start with a line `book.chapter`. The book is the category."""

import re
from collections.abc import Iterator

from lanmu.corpus.document import Document
from lanmu.corpus.request import Request, Source
from lanmu.corpus.tree import Entry, File

_MARK = re.compile(r"\s*([^\s.,;|]{1,40})\.([0-9]{1,9})\s*")
MIN_MARKS_IN_NEW_TEXT = 10  # An article may have a few numbered sections.


def recognises(entry: Entry, request: Request) -> bool:
    if not isinstance(entry, File) or request.category is not None or request.by_line:
        return False
    is_mark = [bool(_MARK.fullmatch(line)) for line in request.head(entry)]
    enough = max(len(is_mark) / 4, MIN_MARKS_IN_NEW_TEXT if request.is_new_text else 1)
    return any(is_mark[:3]) and enough <= sum(is_mark) < len(is_mark)  # A title may come first.


def read(file: File, request: Request) -> Source:
    return Source(["chapters"], _documents(file, request))


def _documents(file: File, request: Request) -> Iterator[Document]:
    mark, lines = None, list[str]()
    for line in request.lines(file):
        if next_mark := _MARK.fullmatch(line):
            if mark:
                yield _chapter(mark, lines)
            elif "".join(lines).strip():
                request.note("lines_above_records", [file.name])
            mark, lines = next_mark, []
        else:
            lines.append(line)
    if mark:
        yield _chapter(mark, lines)


def _chapter(mark: re.Match[str], lines: list[str]) -> Document:
    return Document(mark[0].strip(), mark[1], int(mark[2]), "".join(lines).strip())
