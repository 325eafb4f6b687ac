"""Writing into a folder that may hold the user's own files."""

from collections.abc import Iterable
from pathlib import Path

from lanmu.base.errors import LanmuError
from lanmu.base.files import PARTIAL, checksum, read_json, write_bytes, write_json

_BEING_WRITTEN = "?"


class FileInTheWay(LanmuError):
    """No fault of the options."""


class Outputs:
    """Keeps a ledger of what lanmu wrote in `folder`, and replaces nothing else.

    The ledger maps a file's name to {its checksum: a digest of the inputs that it was made from}.
    """

    def __init__(self, folder: Path, ledger: Path, option: str) -> None:
        self.folder, self.ledger, self.option = folder, ledger, option
        stored = read_json(ledger)
        self.written: dict[str, dict[str, str]] = stored if isinstance(stored, dict) else {}

    def _checksum(self, name: str) -> str | None:
        try:
            return checksum((self.folder / name).read_bytes())
        except FileNotFoundError:
            return None

    def _is_ours(self, name: str, found: str | None) -> bool:
        return found is not None and not {found, _BEING_WRITTEN}.isdisjoint(self.written.get(name, ()))

    def is_current(self, name: str, inputs: str) -> bool:
        known = self.written.get(name, {})
        return inputs in known.values() and known.get(self._checksum(name) or "") == inputs

    def check(self, name: str, replacement: str | None = None) -> str | None:
        """The file's checksum, if it is there. An error if replacing it would lose anything."""
        found = self._checksum(name)
        if found not in (None, replacement) and not self._is_ours(name, found):
            cause = (
                "it has changed since lanmu wrote it" if name in self.written else "lanmu did not write it"
            )
            raise FileInTheWay(
                f"{self.folder / name}: {cause}, so lanmu will not overwrite it. "
                f"Move or delete it, or give another {self.option}."
            )
        return found

    def write(self, files: dict[str, bytes], inputs: str = "") -> None:
        """Write all the files or, if one may not be replaced, none."""
        new = {name: checksum(content) for name, content in files.items()}
        old = {name: self.check(name, new[name]) for name in files}
        for name, found in old.items():
            # Both versions are noted first, so that the file counts as ours wherever a crash falls.
            before = {found: self.written.get(name, {}).get(found, "")} if found else {}
            self.written[name] = before | {new[name]: inputs}
        write_json(self.ledger, self.written)
        for name, content in files.items():
            if old[name] != new[name]:
                write_bytes(self.folder / name, content)

    def replace_all(self, names: list[str], checksums: Iterable[tuple[str, str]]) -> None:
        """Claim `names`, let the lazy `checksums` write them, and remove what lanmu wrote under others."""
        for name in names:
            self.check(name)
        for name in self.written.keys() - set(names):
            path = self.folder / name
            if path.resolve().is_relative_to(self.folder.resolve()) and self._is_ours(
                name, self._checksum(name)
            ):
                path.unlink()
        self.written = {name: {_BEING_WRITTEN: ""} for name in names}
        write_json(self.ledger, self.written)
        self.written = {name: {found: ""} for name, found in checksums}
        write_json(self.ledger, self.written)

    def sweep(self) -> None:
        """Remove the half-written files of a run that was killed."""
        folders = {(self.folder / name).parent for name in self.written} | {self.ledger.parent}
        for folder in folders:
            for path in folder.glob(f".*{PARTIAL}"):
                path.unlink()
