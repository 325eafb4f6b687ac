"""The one binary format: a zip of .npy arrays and a JSON header. It has checksums and no pickle."""

import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from lanmu.base.errors import LanmuError
from lanmu.base.files import replacing

HEADER = "header.json"


class DamagedArchive(LanmuError):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.path = path

    def __str__(self) -> str:
        return f"{self.path}: the file is damaged."


class Archive:
    """Reads a part only when it is asked for."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def header(self) -> Any:
        with self._open(HEADER) as member:
            return json.load(member)

    def __getitem__(self, name: str) -> np.ndarray:
        with self._open(f"{name}.npy") as member:
            return np.lib.format.read_array(member, allow_pickle=False)

    @contextmanager
    def _open(self, name: str) -> Iterator[Any]:
        with self.path.open("rb") as file:
            try:
                with zipfile.ZipFile(file) as archive, archive.open(name) as member:
                    yield member
            except MemoryError:
                raise
            except Exception as error:  # zipfile and numpy raise a dozen kinds for broken bytes.
                raise DamagedArchive(self.path) from error


def pack(file: BinaryIO, header: object, arrays: Mapping[str, np.ndarray]) -> None:
    # ZipInfo's fixed date makes equal contents give equal bytes.
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(HEADER), json.dumps(header))
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def save(path: Path, header: object, arrays: Mapping[str, np.ndarray]) -> None:
    with replacing(path) as file:
        pack(file, header, arrays)


def from_strings(strings: list[str]) -> np.ndarray:
    """Strings without NUL as one array of UTF-8 bytes."""
    return np.frombuffer("\0".join([*strings, ""]).encode(errors="replace"), np.uint8)


def to_strings(array: np.ndarray) -> list[str]:
    return array.tobytes().decode().split("\0")[:-1]
