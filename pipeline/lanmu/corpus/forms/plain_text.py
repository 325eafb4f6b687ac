"""A text file or a web page with no labels in it: one document, or a document on each line."""

from collections.abc import Iterator
from dataclasses import replace

from lanmu.base.messages import LanmuError
from lanmu.corpus.document import Document
from lanmu.corpus.names import number_in
from lanmu.corpus.request import Request, Source
from lanmu.corpus.tree import Entry, File

FEW_LINES, MANY_LINES = 3, 20


def recognises(entry: Entry, request: Request) -> bool:
    return isinstance(entry, File)


def is_plain(file: File, request: Request) -> bool:
    """Whether the file would come to this reader, which is the last, if its category were known."""
    return replace(request, category="").reader_for(file) is request.readers[-1]


def read(file: File, request: Request) -> Source:
    if request.needs_labels:
        if not request.head(file):
            raise LanmuError("{path}: the file is empty. Name a corpus that has documents.", path=file.path)
        raise LanmuError(
            "{path}: this is not a form of corpus that lanmu knows, and no tab, comma or semicolon "
            "divides its lines. Give --separator, or name a folder that holds a folder for each category.",
            path=file.path,
        )
    if request.by_line:
        return Source(["lines"], _lines(file, request))
    if request.is_new_text and _may_be_list(request.head(file)):
        request.note("taken_as_one_document", [request.prefix + file.name])
    return Source([], iter([whole_file(file, request)]), document_count=1)


def _may_be_list(lines: list[str]) -> bool:
    """Whether each line may be a document. Headlines have no full stop, and an article's paragraphs do."""
    if len(lines) < FEW_LINES or lines[0].lstrip().startswith("<"):
        return False
    return len(lines) >= MANY_LINES or not any("。" in line for line in lines)


def whole_file(file: File, request: Request) -> Document:
    return Document(request.prefix + file.name, request.category or "", number_in(file.name), file=file)


def _lines(file: File, request: Request) -> Iterator[Document]:
    """In new text a blank line is a document too, so that the answers line up with the lines."""
    for number, line in enumerate(request.lines(file), 1):
        if request.is_new_text or line.strip():
            name = f"{request.prefix}{file.name}:{number}"
            yield Document(name, request.category or "", number, line.rstrip("\r\n"))
