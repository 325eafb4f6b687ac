"""fastText's lines, in which `__label__` marks the category, before or after the text."""

import re
from collections.abc import Iterator

from lanmu.base.messages import LanmuError
from lanmu.corpus.document import Document
from lanmu.corpus.file_types import DELIMITED
from lanmu.corpus.request import OwnLabels, Request, Source
from lanmu.corpus.tree import Entry, File

# fastText's own examples put " , " between the label and the text.
_LABEL = re.compile(r"[,，]?__label__([^\s,，]+)(?:\s*[,，](?!__label__))?")


def recognises(entry: Entry, request: Request) -> bool:
    if not isinstance(entry, File) or request.by_line or not (head := request.head(entry)):
        return False
    if entry.suffix in DELIMITED and "__label__" not in head[0]:  # It has a header, so it is a table.
        return False
    return 2 * sum("__label__" in line for line in head) > len(head)


def read(file: File, request: Request) -> Source:
    labels = frozenset(label for line in request.head(file) for label in _LABEL.findall(line))
    return Source(["fasttext"], _documents(file, request), own_labels=OwnLabels(labels, is_certain=True))


def _documents(file: File, request: Request) -> Iterator[Document]:
    for number, line in enumerate(request.lines(file), 1):
        labels = list(dict.fromkeys(_LABEL.findall(line)))
        if len(labels) > 1 and request.needs_labels:
            raise LanmuError(
                "{path}, line {number}: it has the categories {first} and {second}, but each document "
                "may have only one category. Keep one label on each line.",
                path=file.path,
                number=number,
                first=labels[0],
                second=labels[1],
            )
        if request.is_new_text or line.strip():
            category = request.category or next(iter(labels), "")
            yield Document(
                f"{request.prefix}{file.name}:{number}", category, number, _LABEL.sub("", line).strip()
            )
