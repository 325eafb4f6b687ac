"""Reading a corpus without tagging it, for the readers' tests."""

from contextlib import closing
from pathlib import Path

from lanmu.base.decoding import decode
from lanmu.base.settings import Settings
from lanmu.corpus.readers import CorpusFiles, read_corpus, readers
from lanmu.corpus.request import Request
from lanmu.corpus.unpacking import Spool


def documents_in(path, **options):
    settings = Settings(str(Path(path).resolve()), **options)
    with closing(Spool(None)) as spool:
        yield from read_corpus(CorpusFiles.find(settings), Request(readers(), settings, spool)).documents


def read(path, **options):
    """Each document's (category, text)."""
    return [
        (document.category, decode(document.content().body) if document.file else document.text)
        for document in documents_in(path, **options)
    ]
