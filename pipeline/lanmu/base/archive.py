"""The one binary format: a zip of .npy arrays and a JSON header. It has checksums and no pickle."""

import io
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import numpy as np

from lanmu.base.files import from_json, patiently, replacing, to_json
from lanmu.base.messages import LanmuError, later

T = TypeVar("T")
HEADER = "header.json"
MAX_EXPANSION = 50  # of the file's size, for any one part


class DamagedArchive(LanmuError):
    def __init__(self, path: Path) -> None:
        super().__init__(later("{path}: the file is damaged."), path=path)
        self.path = path

    def __reduce__(self) -> tuple[Any, ...]:
        return DamagedArchive, (self.path,)


class OversizedArchive(LanmuError):
    pass


class Archive:
    """Reads a part only when it is asked for."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def header(self, kind: type[T]) -> T:
        """The header as the dataclass `kind`, which may leave out fields that the caller does not need."""
        with self._open(HEADER) as member:
            return from_json(member.read(), kind)

    def __getitem__(self, name: str) -> np.ndarray:
        with self._open(f"{name}.npy") as member:
            # numpy parses an array's header as Python code. In early releases of Python 3.11, that fails
            # now and then if another thread is parsing too, and the file is not at fault.
            with suppress(SystemError):
                return np.lib.format.read_array(member, allow_pickle=False)
            member.seek(0)
            return np.lib.format.read_array(member, allow_pickle=False)

    @contextmanager
    def _open(self, name: str) -> Iterator[Any]:
        with patiently(lambda: self.path.open("rb")) as file:
            try:
                with zipfile.ZipFile(file) as archive, archive.open(name) as member:
                    if archive.getinfo(name).file_size > self.path.stat().st_size * MAX_EXPANSION:
                        raise OversizedArchive(
                            "{path}: it unpacks to over {limit} times its size, which is the limit. Use "
                            "the file as lanmu wrote it.",
                            path=self.path,
                            limit=MAX_EXPANSION,
                        )
                    yield member
            except (MemoryError, OversizedArchive):
                raise
            except Exception as error:  # zipfile and numpy raise a dozen kinds for broken bytes.
                raise DamagedArchive(self.path) from error


def pack(file: BinaryIO, header: object, arrays: Mapping[str, np.ndarray]) -> None:
    # ZipInfo's fixed date makes equal contents give equal bytes.
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(HEADER), to_json(header))
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def pack_compressed(file: BinaryIO, header: object, arrays: Mapping[str, np.ndarray]) -> None:
    """The same archive made smaller, unless it would then be over the limit for reading it."""
    plain, smaller = io.BytesIO(), io.BytesIO()
    pack(plain, header, arrays)
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(smaller, "w") as new:
        for name in old.namelist():
            new.writestr(zipfile.ZipInfo(name), old.read(name), zipfile.ZIP_DEFLATED, compresslevel=1)
    is_within_limit = len(plain.getbuffer()) <= MAX_EXPANSION * len(smaller.getbuffer())
    file.write((smaller if is_within_limit else plain).getbuffer())


def save(path: Path, header: object, arrays: Mapping[str, np.ndarray]) -> None:
    with replacing(path) as file:
        pack(file, header, arrays)


def from_strings(strings: list[str]) -> np.ndarray:
    """Strings without NUL as one array of UTF-8 bytes."""
    return np.frombuffer("\0".join([*strings, ""]).encode(errors="replace"), np.uint8)


def to_strings(array: np.ndarray) -> list[str]:
    return array.tobytes().decode().split("\0")[:-1]
