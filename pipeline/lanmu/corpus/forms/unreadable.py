"""Files that lanmu cannot read. They get a message that says what to do with them."""

from lanmu.base.errors import LanmuError
from lanmu.corpus.file_types import OTHER_ARCHIVES, is_readable
from lanmu.corpus.request import Request, Source
from lanmu.corpus.tree import Entry, File


def recognises(entry: Entry, request: Request) -> bool:
    if isinstance(entry, File):
        return not is_readable(entry)
    return bool(entry.files) and not any(map(is_readable, entry.files))


def read(entry: Entry, request: Request) -> Source:
    file = entry if isinstance(entry, File) else entry.files[0]
    if file.suffix in OTHER_ARCHIVES:
        raise LanmuError(
            f"{file.path}: lanmu does not open {file.suffix} archives. "
            "Unpack it, and name the folder that comes out."
        )
    raise LanmuError(f"{file.path}: lanmu does not read {file.suffix} files. Save it as .txt, .csv or .xlsx.")
