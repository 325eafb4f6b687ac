"""The ordered list of readers, and the two ways in: a corpus to train on, and new text to classify."""

from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name

from lanmu.base.messages import LanmuError
from lanmu.base.settings import Settings
from lanmu.corpus.document import Document
from lanmu.corpus.forms.archive import note_passed_over
from lanmu.corpus.names import TEST, TRAIN, readable
from lanmu.corpus.request import Request, Source, as_part, joined
from lanmu.corpus.tree import Entry, File, Folder, list_path
from lanmu.corpus.unpacking import Spool

# The first reader that recognises a file or folder reads it. A new form needs a module in forms/
# and a line here.
FORMS = [
    "archive",
    # Folders
    "new_files",
    "parts",
    "flat_folder",
    "loose_files",
    "nested_folders",
    "category_folders",
    "lone_folder",
    # Files that are not text
    "unreadable",
    "workbook",
    "parquet",
    # Text files
    "json_records",
    "sogou_dump",
    "fasttext",
    "file_list",
    "chapters",
    "spaced_labels",
    "delimited",
    "plain_text",
]


@contextmanager
def open_request(settings: Settings, scratch: Path | None) -> Iterator[Request]:
    """How to read under these options. Archives are unpacked into a temporary file in `scratch`."""
    # The readers are imported only now, because a run after a stop-list edit reads no corpus.
    readers = [resolve_name(f"lanmu.corpus.forms.{form}") for form in FORMS]
    with closing(Spool(scratch)) as spool:
        yield Request(readers, settings, spool)


@dataclass(frozen=True)
class CorpusFiles:
    """The files of a corpus and of its --test corpus, listed but not read."""

    corpus: Entry
    test: Entry | None

    @classmethod
    def find(cls, settings: Settings, own_paths: Collection[Path] = ()) -> "CorpusFiles":
        """`own_paths` are lanmu's, such as the stop list. They may lie inside the corpus."""
        test = Path(settings.test) if settings.test else None
        for path in filter(None, (settings.corpus_path, test)):
            check_exists(path)
        corpus = list_path(settings.corpus_path, [*own_paths, *filter(None, [test])])
        return cls(corpus, list_path(test, own_paths) if test else None)

    def paths(self) -> list[str]:
        files: list[File] = []
        for entry in filter(None, (self.corpus, self.test)):
            files += (
                entry.all_files() if isinstance(entry, Folder) else filter(None, (entry, entry.class_file()))
            )
        return [file.path for file in files]


def check_exists(corpus: Path) -> None:
    if not corpus.exists():
        raise LanmuError("{corpus}: no such file or folder. Check the path of the corpus.", corpus=corpus)


def read_corpus(files: CorpusFiles, request: Request) -> Source:
    """The labelled documents. With a --test corpus, those of the corpus itself are all for training."""
    source = request.read(files.corpus)
    note_passed_over(files.corpus, request)
    if files.test is None:
        return source
    if source.has_test_part:
        request.note("own_test_part_unused", [files.test.name])
        source = Source(source.forms, (document for document in source.documents if document.part != TEST))
    test_request = request.within(files.test.name) if isinstance(files.test, Folder) else request
    test = test_request.read(files.test)
    note_passed_over(files.test, test_request)
    return joined([], [as_part(source, TRAIN), as_part(test, TEST)])


def read_new_text(path: Path, request: Request) -> Iterator[Document]:
    """The documents of a file or folder that `predict` was given. Their ids start with its path."""
    entry, shown = list_path(path), readable(str(path))
    if isinstance(entry, Folder):
        request = replace(request, prefix="" if shown == "." else f"{shown}/")
    elif request.by_line or request.reader_for(entry) is request.readers[-1]:
        request = replace(request, prefix=shown.removesuffix(entry.name))
    note_passed_over(entry, request)
    return request.read(entry).documents
