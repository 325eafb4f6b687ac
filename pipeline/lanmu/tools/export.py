"""The tagged corpus as readable `word/pos` files, in a layout that reads back as the same corpus."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from lanmu.base.digests import checksum
from lanmu.base.files import write_bytes
from lanmu.base.messages import LanmuError
from lanmu.base.outputs import Outputs
from lanmu.base.paths import is_inside
from lanmu.base.settings import Settings
from lanmu.base.workers import Workers
from lanmu.corpus.names import TEST, TRAIN
from lanmu.corpus.tree import README
from lanmu.segment.index import SegmentedCorpus
from lanmu.segment.store import ShardSlice

_FORBIDDEN_ON_WINDOWS = r'[\x00-\x1f\x7f<>:"/\\|?*]|[. ]$'
_DEVICE_ON_WINDOWS = r"^(?=(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[\d¹²³]) *(?:\.|$))."
_TAKEN_FOR_CLUTTER = r"^[.~$_ ]|~$|\.(?=bak$|tmp$|swp$)"
_UNSAFE = re.compile(f"%|{_FORBIDDEN_ON_WINDOWS}|{_DEVICE_ON_WINDOWS}|{_TAKEN_FOR_CLUTTER}", re.IGNORECASE)


@dataclass(frozen=True)
class _Task:
    documents: ShardSlice
    names: list[str]

    def contents(self) -> Iterator[tuple[str, bytes]]:
        texts = self.documents.open().tagged_texts(self.documents.rows)
        return ((name, f"{text.strip()}\n".encode()) for name, text in zip(self.names, texts, strict=True))


def check_target(folder: Path, settings: Settings) -> None:
    if folder.is_file():
        raise LanmuError("--export {folder}: this is a file. Name a folder.", folder=folder)
    for corpus in (settings.corpus_path, *([Path(settings.test)] if settings.test else [])):
        if is_inside(folder, corpus) or any(is_inside(corpus, folder / part) for part in (TRAIN, TEST)):
            raise LanmuError(
                "--export {folder}: this would write into the corpus. Name a folder elsewhere.", folder=folder
            )


def export_corpus(corpus: SegmentedCorpus, folder: Path, workers: Workers) -> None:
    """Write folder/train/<category>/<name>.txt, and the same under test/."""
    names = _file_names(corpus)
    tasks = [
        _Task(part, [names[position] for position in part.positions]) for part in corpus.documents.slices()
    ]
    outputs = Outputs(folder, folder / ".lanmu-export.json", "--export")
    outputs.sweep()
    # The checksums go into the ledger first. After a failure, they tell lanmu's files from edited ones.
    outputs.claim({name: value for part in workers.map(_checksums, tasks) for name, value in part.items()})
    for _ in workers.map(_write, tasks, folder):
        pass


def _checksums(task: _Task) -> dict[str, str]:
    return {name: checksum(content) for name, content in task.contents()}


def _write(task: _Task, folder: Path) -> None:
    for name, content in task.contents():
        write_bytes(folder / name, content)


def _escaped(name: str) -> str:
    """_escaped("a/b") == "a%2Fb" """
    return _UNSAFE.sub(lambda match: "".join(f"%{byte:02X}" for byte in match[0].encode()), name)


def _file_names(corpus: SegmentedCorpus) -> list[str]:
    names, taken = [], set()
    category_folders = [_escaped(category) for category in corpus.categories]
    documents = zip(corpus.ids, corpus.documents.labels, corpus.is_test, strict=True)
    for position, (document_id, label, is_test) in enumerate(documents):
        folder = f"{TEST if is_test else TRAIN}/{category_folders[label]}"
        stem = re.sub(r"(?i)\.txt$", "", PurePosixPath(document_id.rpartition(":")[2]).name)
        stem = str(position) if not stem or README.fullmatch(f"{stem}.txt") else _escaped(stem[:60])
        while f"{folder}/{stem}".casefold() in taken:
            stem = f"{position}-{stem}"
        taken.add(f"{folder}/{stem}".casefold())
        names.append(f"{folder}/{stem}.txt")
    return names
