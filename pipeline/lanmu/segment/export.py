"""The tagged corpus as readable `word/pos` files, in a layout that reads back as the same corpus."""

import re
from pathlib import Path, PurePosixPath

from lanmu.base.errors import LanmuError
from lanmu.base.files import checksum, write_bytes
from lanmu.base.outputs import Outputs
from lanmu.base.workers import Workers
from lanmu.corpus.listing import NOTICE
from lanmu.segment.stage import Segmented
from lanmu.segment.store import Piece

# What Windows forbids in a name, and what the reader would take for clutter.
_UNSAFE = re.compile(
    r'[\x00-\x1f\x7f<>:"/\\|?*%]|^[.~$_ ]|[.~ ]$|\.(?=bak$|tmp$|swp$)'
    r"|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)).",
    re.IGNORECASE,
)


def _escaped(name: str) -> str:
    return _UNSAFE.sub(lambda match: "".join(f"%{byte:02X}" for byte in match[0].encode()), name)


def _file_names(corpus: Segmented) -> list[str]:
    names, taken = [], set()
    folders = [_escaped(category) for category in corpus.categories]
    for place, (name, label, tested) in enumerate(
        zip(corpus.ids, corpus.documents.labels, corpus.tested, strict=True)
    ):
        folder = f"{'test' if tested else 'train'}/{folders[label]}"
        stem = re.sub(r"(?i)\.txt$", "", PurePosixPath(name.rpartition(":")[2]).name)
        stem = str(place) if not stem or NOTICE.fullmatch(f"{stem}.txt") else _escaped(stem[:60])
        path = f"{folder}/{stem}.txt"
        while path.casefold() in taken:
            path = f"{folder}/{place}-{path.rpartition('/')[2]}"
        taken.add(path.casefold())
        names.append(path)
    return names


def _write_piece(task: tuple[Piece, list[str]], folder: Path) -> list[tuple[str, str]]:
    piece, names = task
    written = []
    for name, text in zip(names, piece.open().lines(piece.rows), strict=True):
        content = f"{text.strip()}\n".encode()
        write_bytes(folder / name, content)
        written.append((name, checksum(content)))
    return written


def check_target(folder: Path, corpora: list[Path]) -> None:
    for corpus in corpora:
        if folder.is_relative_to(corpus) or any(
            corpus.is_relative_to(folder / part) for part in ("train", "test")
        ):
            raise LanmuError(f"--export {folder}: this would write into the corpus. Name a folder elsewhere.")


def export_corpus(corpus: Segmented, folder: Path, workers: Workers) -> None:
    """Write folder/train/<category>/<name>.txt, and the same under test/."""
    names = _file_names(corpus)
    outputs = Outputs(folder, folder / ".lanmu-export.json", "--export")
    outputs.sweep()
    tasks = ((piece, [names[place] for place in piece.places]) for piece in corpus.documents.pieces())
    outputs.replace_all(names, (file for files in workers.map(_write_piece, tasks, folder) for file in files))
