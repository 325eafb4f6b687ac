"""A digest of lanmu's own code, so that a result is made again after an edit to the code that makes it."""

import re
import time
from functools import cache
from pathlib import Path

from lanmu.base.digests import checksum, digest

PACKAGE = Path(__file__).parents[1]
_IMPORTED_AT = time.time_ns()
# Parsing the files would take a tenth of a run.
_FROM_IMPORT = re.compile(r"from (lanmu\b|\.+)([\w.]*) import (\([^)]*|.*)")
_PLAIN_IMPORT = re.compile(r"import lanmu\.([\w.]+)")


def code_digest(*modules: str) -> str:
    """Changes with these modules, such as "train.stage", and with any of lanmu's that they import.

    A folder stands for all of its modules.
    """
    places = [PACKAGE.joinpath(*name.removeprefix("lanmu.").split(".")) for name in modules]
    waiting = [file for place in places for file in (*place.glob("[!.]*.py"), *_modules_at(place))]
    checksums, is_edited = dict[Path, str](), False
    while waiting:
        if (file := waiting.pop()) not in checksums and file.is_file():
            modified = file.stat().st_mtime_ns
            checksums[file], imported = _read(file, modified)
            waiting += imported
            # A notebook may still run the code from before an edit. Its results must not pass for new ones.
            is_edited |= _IMPORTED_AT < modified < time.time_ns()
    return digest(sorted(checksums.values()), is_edited)


@cache
def _read(file: Path, _modified: int) -> tuple[str, list[Path]]:
    """A checksum of the file, whatever its line endings, and the files that it imports."""
    source = file.read_bytes().replace(b"\r\n", b"\n")
    text, imported = source.decode(errors="replace"), list[Path]()
    for start, module, names in _FROM_IMPORT.findall(text):
        root = PACKAGE if start == "lanmu" else file.parents[len(start) - 1]
        imported += _modules_at(root.joinpath(*module.split(".")), names)
    for module in _PLAIN_IMPORT.findall(text):
        imported += _modules_at(PACKAGE.joinpath(*module.split(".")))
    return checksum(source), imported


def _modules_at(place: Path, names: str = "") -> list[Path]:
    """The module there, or else the modules of these names in the folder there."""
    if place.is_dir():
        return [place / f"{name}.py" for name in re.findall(r"\w+", names)]
    return [place.with_suffix(".py")]
