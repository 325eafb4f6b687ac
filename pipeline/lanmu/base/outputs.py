"""Writing into a folder that may hold the user's own files."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from lanmu.base.digests import checksum, file_checksum
from lanmu.base.files import PARTIAL, discard, patiently, read_json, replacing, write_json, write_together
from lanmu.base.messages import LanmuError
from lanmu.base.paths import is_inside

# A file's name -> {a checksum that lanmu wrote there: a digest of the inputs that it was made from}
Ledger = dict[str, dict[str, str]]


class FileInTheWay(LanmuError):
    """A file may not be overwritten. This is no fault of the options."""


class Outputs:
    """Keeps a ledger of what lanmu wrote in `folder`, and replaces nothing else.

    `option` is the command-line option that names the folder.
    """

    def __init__(self, folder: Path, ledger_file: Path, option: str) -> None:
        self.folder, self.ledger_file, self.option = folder, ledger_file, option
        self.ledger: Ledger = read_json(ledger_file, Ledger) or {}

    def _checksum_on_disk(self, name: str) -> str | None:
        try:
            return patiently(lambda: file_checksum(self.folder / name))
        except FileNotFoundError:
            return None

    def inputs_of(self, name: str) -> str | None:
        """What the file on disk was made from, or None if it is not as lanmu wrote it."""
        return self.ledger.get(name, {}).get(self._checksum_on_disk(name) or "")

    def is_current(self, name: str, inputs: str) -> bool:
        # The first test saves reading a large file that cannot be current.
        return inputs in self.ledger.get(name, {}).values() and self.inputs_of(name) == inputs

    def check(self, name: str, replacement: str | None = None, ledger_name: str | None = None) -> str | None:
        """The file's checksum, if it is there. It is an error if replacing the file would lose anything."""
        on_disk, versions = self._checksum_on_disk(name), self.ledger.get(ledger_name or name, {})
        if on_disk in (None, replacement) or on_disk in versions:
            return on_disk
        path = self.folder / name
        if versions:
            raise FileInTheWay(
                "{path}: it has changed since lanmu wrote it, so lanmu will not overwrite it. Move or "
                "delete it, or give another {option}.",
                path=path,
                option=self.option,
            )
        raise FileInTheWay(
            "{path}: lanmu did not write it, so lanmu will not overwrite it. Move or delete it, or give "
            "another {option}.",
            path=path,
            option=self.option,
        )

    def _record(self, name: str, old: str | None, new: str, inputs: str) -> None:
        """Both versions are recorded before writing, so that the file is lanmu's wherever a crash falls."""
        before = {old: self.ledger.get(name, {}).get(old, "")} if old else {}
        self.ledger[name] = before | {new: inputs}

    def write(self, contents: Mapping[str, bytes], inputs: str = "") -> None:
        """Write all the files or, if one of them may not be replaced, none."""
        new = {name: checksum(content) for name, content in contents.items()}
        old = {name: self.check(name, new[name]) for name in contents}
        for name in contents:
            self._record(name, old[name], new[name], inputs)
        write_json(self.ledger_file, self.ledger)
        write_together({self.folder / name: contents[name] for name in contents if old[name] != new[name]})

    @contextmanager
    def writing(self, name: str, inputs: str) -> Iterator[BinaryIO]:
        """Write one file bit by bit, so that a large model is not in memory twice."""
        with replacing(self.folder / name) as file:
            yield file
            file.flush()
            new = file_checksum(Path(file.name))
            self._record(name, self.check(name, new), new, inputs)
            write_json(self.ledger_file, self.ledger)

    def claim(self, checksums: Mapping[str, str]) -> None:
        """Make way for exactly these files, which the caller then writes. lanmu's other files are removed."""
        # On a disk that ignores case, it/1.txt is the file that the ledger has as IT/1.txt.
        spellings = {name.casefold(): name for name in self.ledger}
        old = {name: self.check(name, new, spellings.get(name.casefold())) for name, new in checksums.items()}
        for name in self.ledger.keys() - checksums.keys():
            self._remove_if_unchanged(name)
        self.ledger = {}
        for name, new in checksums.items():
            self._record(name, old[name], new, "")
        write_json(self.ledger_file, self.ledger)

    def _remove_if_unchanged(self, name: str) -> None:
        path = self.folder / name
        if is_inside(path.resolve(), self.folder) and self._checksum_on_disk(name) in self.ledger[name]:
            patiently(path.unlink)
            with suppress(OSError):  # It goes only if it is empty now.
                path.parent.rmdir()

    def existing(self) -> list[str]:
        """The names that lanmu wrote, of the files that are still there."""
        return [name for name in self.ledger if (self.folder / name).is_file()]

    def move(self, names: Iterable[str], target: Path) -> None:
        """Move these files into the folder `target`. After a failure, calling it again moves the rest."""
        for name in names:
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            patiently(partial((self.folder / name).rename, target / name))
            del self.ledger[name]
        write_json(self.ledger_file, self.ledger)

    def sweep(self, *unrecorded_folders: str) -> None:
        """Remove the half-written files of a run that was killed.

        `writing` records a file only once it is whole, so name the folders that it is used in.
        """
        folders = {(self.folder / name).parent for name in self.ledger} | {self.ledger_file.parent}
        folders.update(self.folder / name for name in unrecorded_folders)
        for folder in folders:
            for path in folder.glob(f".*{PARTIAL}"):
                discard(path)
