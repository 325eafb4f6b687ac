"""What a reader is given, and what it gives back."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, Protocol

from lanmu.base.messages import LanmuError, Note
from lanmu.base.settings import Settings, Use, option_name, options_for
from lanmu.base.streams import UnreadableText, first_lines, stream_lines
from lanmu.corpus.document import Document
from lanmu.corpus.file_types import is_class_file
from lanmu.corpus.tree import Entry, File, Folder
from lanmu.corpus.unpacking import Spool

HEAD_LINES = 300


@dataclass(frozen=True)
class TextColumns:
    """Where a table had its text. A model remembers this, so that `predict` reads the same columns."""

    names: list[str]  # empty if the table had no header
    numbers: list[int]  # counted from 1
    width: int


@dataclass(frozen=True)
class TableNote:
    """How a table was read. It stands for all later tables that were read in the same way."""

    name: str
    decisions: list[Note]


@dataclass(frozen=True)
class OwnLabels:
    """The categories that the start of a file gives its own documents."""

    values: frozenset[str]
    is_certain: bool  # False for a column that only looks like categories


@dataclass
class Source:
    """A corpus whose form is known. It is read as `documents` is gone through."""

    forms: list[str]  # the outermost first, such as ["archive", "category_folders"]
    documents: Iterator[Document]
    has_test_part: bool = False
    document_count: int | None = None  # if it is known before reading
    own_labels: OwnLabels | None = None


@dataclass
class ReadingLog:
    """What the readers of one command have found out so far."""

    notes: list[Note] = field(default_factory=list)
    tables: list[TableNote] = field(default_factory=list)
    text_columns: TextColumns | None = None  # of the first table
    other_files: list[str] = field(default_factory=list)  # files on disk that a list named
    class_names: dict[str, dict[str, str]] = field(default_factory=dict)  # by the path of each class.txt
    used_options: set[str] = field(default_factory=set)
    heads: dict[File, list[str]] = field(default_factory=dict)


class Reader(Protocol):
    """A form of corpus. Each module in `forms/` is one."""

    def recognises(self, entry: Entry, request: "Request") -> bool: ...

    def read(self, entry: Any, request: "Request") -> Source:
        """`entry` is a file or folder that `recognises` has accepted."""


@dataclass(frozen=True)
class Request:
    """How to read one file or folder."""

    readers: Sequence[Reader]
    options: Settings
    spool: Spool
    log: ReadingLog = field(default_factory=ReadingLog)
    is_new_text: bool = False  # for `predict`, which needs no categories and answers every row
    trained_columns: TextColumns | None = None
    category: str | None = None  # given by the name of a folder, file or sheet
    by_line: bool = False  # whether each line of a plain text file is a document
    prefix: str = ""  # what the documents' ids start with

    @property
    def needs_labels(self) -> bool:
        """Whether the entry itself must give each document's category."""
        return not self.is_new_text and self.category is None

    def option(self, name: str) -> str | None:
        """One of the readers' options. A reader asks only where it matters, so the rest had no effect."""
        self.log.used_options.add(name)
        return getattr(self.options, name)

    def notes(self) -> list[Note]:
        """What the user should be told after reading, such as the options that had no effect."""
        used = self.log.used_options
        if not self.log.tables:  # Whole files are decoded later.
            used = used | {"encoding"}
        unused = (name for name in options_for(Use.READERS) if name not in used)
        idle = [option_name(name) for name in unused if getattr(self.options, name)]
        return self.log.notes + ([Note.listing("idle_reading_options", idle)] if idle else [])

    def reader_for(self, entry: Entry) -> Reader | None:
        return next((reader for reader in self.readers if reader.recognises(entry, self)), None)

    def read(self, entry: Entry) -> Source:
        """Hand the entry to the first reader that recognises it."""
        if reader := self.reader_for(entry):
            return reader.read(entry, self)
        raise LanmuError(
            "{path}: it has no documents. Put text files in a folder for each category.", path=entry.path
        )

    def within(self, name: str) -> "Request":
        """The request for what lies in the folder `name`."""
        return replace(self, prefix=f"{self.prefix}{name}/")

    def note(self, kind: str, names: Iterable[str], subject: str = "") -> None:
        """Tell the user of these names, if there are any."""
        note = Note.listing(kind, names, subject)
        if note.count and note not in self.log.notes:
            self.log.notes.append(note)

    def note_unread(self, folder: Folder, used: Iterable[Entry]) -> None:
        """Tell the user of the folder's other files and folders."""
        known = {*used, *filter(is_class_file, folder.files)}
        entries: list[Entry] = [*folder.folders, *folder.files]
        self.note("not_read", (self.prefix + entry.name for entry in entries if entry not in known))

    def lines(self, file: File) -> Iterator[str]:
        with file.open() as binary:
            yield from stream_lines(binary, file.path, self.option("encoding"))

    def whole_text(self, file: File) -> str:
        with file.open() as binary:
            return "".join(stream_lines(binary, file.path, self.option("encoding"), max_line=None))

    def head(self, file: File) -> list[str]:
        """The first lines that are not blank."""
        if file not in self.log.heads:
            self.log.heads.clear()  # Readers look at one file after another, so one head is enough.
            self.log.heads[file] = self._read_head(file)
        return self.log.heads[file]

    def _read_head(self, file: File) -> list[str]:
        try:
            with file.open() as binary:
                lines = first_lines(binary, file.path, self.option("encoding"))
            return list(islice(filter(str.strip, lines), HEAD_LINES))
        except UnreadableText:
            if self.needs_labels:
                raise
            return []  # It may be one damaged article, which is reported with the others.


def joined(forms: list[str], sources: Sequence[Source]) -> Source:
    """One source with the documents of all these."""
    counts = [source.document_count for source in sources]
    return Source(
        forms=list(dict.fromkeys(forms + [form for source in sources for form in source.forms])),
        documents=(document for source in sources for document in source.documents),
        has_test_part=any(source.has_test_part for source in sources),
        document_count=None if None in counts else sum(filter(None, counts)),
    )


def as_part(source: Source, part: str) -> Source:
    """The source with each of its documents in this part of the split."""

    def documents() -> Iterator[Document]:
        for document in source.documents:
            document.part = part
            yield document

    return replace(source, documents=documents(), has_test_part=part == "test")
