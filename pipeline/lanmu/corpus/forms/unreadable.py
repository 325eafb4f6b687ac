"""Files that lanmu cannot read. They get a message that says what to do with them."""

from lanmu.base.messages import LanmuError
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
            "{path}: lanmu does not open {suffix} archives. Unpack it, and name the folder that comes out.",
            path=file.path,
            suffix=file.suffix,
        )
    raise LanmuError(
        "{path}: lanmu does not read {suffix} files. Save it as .txt, .csv or .xlsx.",
        path=file.path,
        suffix=file.suffix,
    )
