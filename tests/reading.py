"""Reading a corpus without tagging it, for the readers' tests."""

from pathlib import Path

from lanmu.base.decoding import decode
from lanmu.base.settings import Settings
from lanmu.corpus.readers import CorpusFiles, open_request, read_corpus


def documents_in(path, **options):
    settings = Settings(str(Path(path).resolve()), **options)
    with open_request(settings, None) as request:
        yield from read_corpus(CorpusFiles.find(settings), request).documents


def read(path, **options):
    """Each document's (category, text)."""
    return [
        (document.category, decode(document.content().body) if document.file else document.text)
        for document in documents_in(path, **options)
    ]
