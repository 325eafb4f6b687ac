"""A text file that names a document's file on each line. The category is its folder, or is in its name."""

from pathlib import PurePosixPath

from lanmu.base.messages import LanmuError
from lanmu.corpus.document import Document
from lanmu.corpus.forms.flat_folder import category_in
from lanmu.corpus.names import number_in, readable
from lanmu.corpus.request import Request, Source
from lanmu.corpus.tree import Entry, File
from lanmu.corpus.unpacking import Member


def _path_on(line: str) -> str:
    return line.strip().partition("\t")[0].strip('"').replace("\\", "/")


def recognises(entry: Entry, request: Request) -> bool:
    if not isinstance(entry, File) or not request.needs_labels or not (lines := request.head(entry)[:20]):
        return False
    return 2 * sum(entry.sibling(_path_on(line)) is not None for line in lines) >= len(lines)


def read(listing: File, request: Request) -> Source:
    files: list[tuple[str, File]] = []
    for number, line in enumerate(request.lines(listing), 1):
        if not line.strip():
            continue
        path = PurePosixPath(_path_on(line))
        file = listing.sibling(str(path))
        if file is None:
            raise LanmuError(
                "{path}, line {number}: no such file as {listed}. Correct or delete the line.",
                path=listing.path,
                number=number,
                listed=path,
            )
        if file.path != listing.path:  # `ls > ls.txt` lists itself.
            files.append((str(path), file))
    request.log.other_files += [file.path for _, file in files if not isinstance(file, Member)]
    categories = [PurePosixPath(readable(file.path)).parent.name for _, file in files]
    in_names = [category_in(file.name) for _, file in files]
    if len(set(categories)) == 1 and any(in_names):
        categories = in_names
    documents = (
        Document(request.prefix + path, category, number_in(file.name), file=file)
        for (path, file), category in zip(files, categories, strict=True)
    )
    return Source(["file_list"], documents, document_count=len(files))
