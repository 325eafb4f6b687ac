"""Opening archives as folders.

Members are unpacked end to end into one temporary file. No member's name is ever used as a path, so
none can land outside the work folder or clash with another.
"""

import bz2
import gzip
import io
import lzma
import os
import posixpath
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, BinaryIO

from lanmu.base.decoding import decode
from lanmu.base.messages import LanmuError
from lanmu.corpus.tree import Entry, File, Folder, is_clutter

# Text packs to a third of its size, and the most repetitive tables to a thirtieth.
MAX_EXPANSION, ALWAYS_ALLOWED_BYTES = 300, 30 << 20
TAR_SUFFIXES = (".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
DECOMPRESSORS: dict[str, Callable[[BinaryIO], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
ARCHIVE_SUFFIXES = (".zip", *TAR_SUFFIXES, *DECOMPRESSORS)
MAX_DEPTH = 100
_NAME_IS_UTF8 = 0x800  # a flag of a zip's member
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile, lzma.LZMAError, zlib.error, EOFError)


def is_archive(file: File) -> bool:
    return file.name.lower().endswith(ARCHIVE_SUFFIXES)


def allowed_size(file: File) -> int:
    """How many bytes a packed file may unpack to."""
    packed = file.packed_size if isinstance(file, Member) else file.size()
    return max(MAX_EXPANSION * packed, ALWAYS_ALLOWED_BYTES)


def expands_too_far(file: File) -> LanmuError:
    return LanmuError(
        "{path}: it unpacks to over {limit} times its size, which is the limit. If it really is a "
        "corpus, unpack it yourself or save it as CSV.",
        path=file.path,
        limit=MAX_EXPANSION,
    )


@dataclass(frozen=True)
class Span:
    start: int
    size: int


class Spool:
    """The temporary file, which is made in `folder` on first use. The system removes it when it is closed."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self._file: IO[bytes] | None = None

    def add(self, source: IO[bytes], limit: int) -> Span | None:
        """Copy `source` to the end. Gives None if it has more than `limit` bytes."""
        self._file = self._file or tempfile.TemporaryFile(dir=self.folder)  # noqa: SIM115
        start, size = self._file.seek(0, os.SEEK_END), 0
        while block := source.read(1 << 20):
            size += len(block)
            if size > limit:
                return None
            self._file.seek(0, os.SEEK_END)  # An archive inside another is read from this file too.
            self._file.write(block)
        return Span(start, size)

    def read(self, start: int, size: int) -> bytes:
        assert self._file
        self._file.seek(start)
        return self._file.read(size)

    def close(self) -> None:
        if self._file:
            self._file.close()


class _SpanReader(io.RawIOBase):
    def __init__(self, spool: Spool, span: Span) -> None:
        self.spool, self.span, self.position = spool, span, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        origins = {os.SEEK_SET: 0, os.SEEK_CUR: self.position, os.SEEK_END: self.span.size}
        self.position = max(origins[whence] + offset, 0)
        return self.position

    def readinto(self, buffer: Any) -> int:
        wanted = max(min(len(buffer), self.span.size - self.position), 0)
        buffer[:wanted] = self.spool.read(self.span.start + self.position, wanted)
        self.position += wanted
        return wanted


class Member(File):
    """A file from an archive. `packed_size` is its share of the outermost archive."""

    __slots__ = ("packed_size", "root", "span", "spool")

    def __init__(self, name: str, path: str, folder: Folder | None, spool: Spool, span: Span) -> None:
        super().__init__(name, path, folder)
        self.spool, self.span, self.packed_size = spool, span, 0
        self.root: dict[str, Member] = {}  # the archive's members, by their paths

    def size(self) -> int:
        return self.span.size

    def open(self) -> BinaryIO:
        return io.BufferedReader(_SpanReader(self.spool, self.span))

    def read(self, limit: int) -> bytes | None:
        return self.spool.read(self.span.start, self.span.size) if self.span.size <= limit else None

    def sibling(self, relative_path: str) -> File | None:
        return self.root.get(posixpath.normpath(posixpath.join(posixpath.dirname(self.path), relative_path)))


def unpack(archive: File, spool: Spool) -> Entry:
    """The folder that an archive holds, or the one file of a .gz."""
    name = archive.name.lower()
    suffix = next(suffix for suffix in ARCHIVE_SUFFIXES if name.endswith(suffix))
    stem, unpacker = archive.name[: -len(suffix)], _Unpacker(archive, spool)
    try:
        with archive.open() as packed:
            if suffix in DECOMPRESSORS:
                return unpacker.single_file(stem, DECOMPRESSORS[suffix](packed))
            members = list(unpacker.zip_members(packed) if suffix == ".zip" else unpacker.tar_members(packed))
    except (RuntimeError, NotImplementedError):  # zipfile's errors for a password and an unknown method
        raise LanmuError(
            "{path}: it has a password, or is packed in a way that lanmu cannot read. Unpack it, and "
            "name the folder that comes out.",
            path=archive.path,
        ) from None
    except _DAMAGE:
        raise LanmuError(
            "{path}: the archive is damaged or incomplete. Download it again.", path=archive.path
        ) from None
    return unpacker.folder(stem, members)


class _Unpacker:
    def __init__(self, archive: File, spool: Spool) -> None:
        self.archive, self.spool = archive, spool
        self.allowed = self.room = allowed_size(archive)

    def _spooled(self, source: IO[bytes]) -> Span:
        span = self.spool.add(source, self.room)
        if span is None:
            raise expands_too_far(self.archive)
        self.room -= span.size
        return span

    def _member(self, name: str, path: str, folder: Folder | None, span: Span) -> Member:
        member = Member(name, path, folder, self.spool, span)
        member.packed_size = span.size * (self.allowed // MAX_EXPANSION) // max(self.allowed - self.room, 1)
        return member

    def single_file(self, name: str, source: IO[bytes]) -> Member:
        beside = Folder("", "", files=list(filter(None, [self.archive.class_file()])))
        return self._member(name, self.archive.path, beside, self._spooled(source))

    def zip_members(self, packed: BinaryIO) -> Iterator[tuple[str | bytes, Span | None]]:
        with zipfile.ZipFile(packed) as archive:
            if sum(info.file_size for info in archive.infolist()) > self.room:
                raise expands_too_far(self.archive)
            for info in archive.infolist():
                if not info.orig_filename.endswith(("/", "\\")):
                    # Without the flag, zipfile has taken the name's bytes for code page 437.
                    is_utf8 = info.flag_bits & _NAME_IS_UTF8
                    name = info.orig_filename if is_utf8 else info.orig_filename.encode("cp437")
                    with archive.open(info) as source:
                        yield name, self._spooled(source)

    def tar_members(self, packed: BinaryIO) -> Iterator[tuple[str | bytes, Span | None]]:
        with tarfile.open(fileobj=packed, mode="r:*", encoding="utf-8") as archive:
            for info in archive:
                self.room -= tarfile.BLOCKSIZE
                if info.size > self.room:
                    raise expands_too_far(self.archive)
                if not info.isdir():
                    source = archive.extractfile(info) if info.isfile() else None  # Links are not followed.
                    name = info.name.encode("utf-8", "surrogateescape")
                    yield name, self._spooled(source) if source else None
            while archive.fileobj.read(1 << 20) and self.room > 0:  # The checksum is at the very end.
                self.room -= 1 << 20

    def folder(self, name: str, members: list[tuple[str | bytes, Span | None]]) -> Folder:
        root = Folder(name, posixpath.normpath(self.archive.path.replace(os.sep, "/")))
        folders: dict[str, Folder] = {}
        by_path: dict[str, Member] = {}
        for path, (_, span) in zip(_decoded_names([name for name, _ in members]), members, strict=True):
            *parents, file_name = [
                name for name in path.replace("\\", "/").split("/") if name.strip(".")
            ] or ["."]
            if len(parents) > MAX_DEPTH:
                raise LanmuError(
                    "{path}: its folders are over {limit} deep, which is the limit.",
                    path=self.archive.path,
                    limit=MAX_DEPTH,
                )
            folder = _folder_at(root, parents, folders)
            if folder and span and not is_clutter(file_name, is_folder=False):
                member = self._member(file_name, f"{folder.path}/{file_name}", folder, span)
                member.root, by_path[member.path] = by_path, member
                folder.files.append(member)
            elif folder:
                folder.passed_over.append(file_name)
        for _, folder in root.walk():
            folder.sort()
        return root


def _decoded_names(names: list[str | bytes]) -> list[str]:
    """The names are decoded together, because a short one can be valid in two encodings."""
    raw = [name for name in names if isinstance(name, bytes)]
    together = decode(b"\0".join(raw))
    decoded = iter(together.split("\0") if together else (decode(name) or ascii(name)[2:-1] for name in raw))
    return [name if isinstance(name, str) else next(decoded) for name in names]


def _folder_at(root: Folder, names: list[str], folders: dict[str, Folder]) -> Folder | None:
    """The folder at the end of these names, which is added if it is new. None if it is clutter."""
    folder = root
    for name in names:
        if is_clutter(name, is_folder=True):
            folder.passed_over += [name] * (name not in folder.passed_over)
            return None
        path = f"{folder.path}/{name}"
        if path not in folders:
            folders[path] = Folder(name, path)
            folder.folders.append(folders[path])
        folder = folders[path]
    return folder
