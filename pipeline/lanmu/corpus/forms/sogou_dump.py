"""Sogou's news dumps: <doc> records, whose category is in each record's address."""

import re
from collections.abc import Iterator

from lanmu.base.decoding import MAX_CHARACTERS, too_long
from lanmu.corpus.document import Document
from lanmu.corpus.request import OwnLabels, Request, Source
from lanmu.corpus.tree import Entry, File

# A dump is not XML: it has no root, and holds bare & and <.
_FIELD = re.compile(r"<(url|contenttitle|content)>(.*?)(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE)
_DOC = re.compile(r"<doc(?:\s[^<>]*)?>", re.IGNORECASE)
_URL = re.compile(r"(?:\w+://)?([^/:?#]*)[^/]*(?:/([a-z]+)/)?")
_DOMAIN_ENDINGS = {"com", "net", "org", "gov", "edu", "co"}


def recognises(entry: Entry, request: Request) -> bool:
    head = request.head(entry) if isinstance(entry, File) and not request.by_line else []
    return bool(head) and head[0].lstrip().startswith("<") and any(_DOC.search(line) for line in head[:5])


def read(file: File, request: Request) -> Source:
    channels = {
        channel(_fields(record).get("url", "")) for record in _records(iter(request.head(file)), file)
    }
    labels = OwnLabels(frozenset(channels), is_certain=True) if any(channels) else None
    return Source(["sogou_dump"], _documents(file, request), own_labels=labels)


def channel(url: str) -> str:
    """The name before the site's own: "women" in try.women.sohu.com, "auto" in www.xinhuanet.com/auto/."""
    match = _URL.match(url.strip().lower())
    assert match
    host, first_folder = match[1], match[2] or ""
    names = host.split(".")[:-1]
    names = names[:-2] if names and names[-1] in _DOMAIN_ENDINGS else names[:-1]
    return names[-1] if names and names[-1] != "www" else first_folder


def _documents(file: File, request: Request) -> Iterator[Document]:
    for number, record in enumerate(_records(request.lines(file), file), 1):
        fields = _fields(record)
        text = "\n".join(filter(None, (fields.get("contenttitle"), fields.get("content"))))
        category = request.category or channel(fields.get("url", ""))
        yield Document(f"{request.prefix}{file.name}:{number}", category, number, text)


def _fields(record: str) -> dict[str, str]:
    return {tag.lower(): value for tag, value in _FIELD.findall(record)}


def _records(lines: Iterator[str], file: File) -> Iterator[str]:
    pieces: list[str] | None = None  # None until the first <doc>
    length = 0
    for line in lines:
        rest_of_record, *new_records = _DOC.split(line)
        if pieces is not None:
            pieces.append(rest_of_record)
            length += len(rest_of_record)
        for start in new_records:
            if pieces is not None:
                yield "".join(pieces)
            pieces, length = [start], len(start)
        if length > MAX_CHARACTERS:
            raise too_long(file.path)
    if pieces is not None:
        yield "".join(pieces)
