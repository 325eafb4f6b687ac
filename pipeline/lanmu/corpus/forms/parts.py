"""A folder with train and test parts, each of them a folder or files in any form."""

from dataclasses import replace

from lanmu.corpus.file_types import corpus_folders, data_files
from lanmu.corpus.forms import flat_folder, plain_text
from lanmu.corpus.names import DEV, PART_NAMES, TEST, TRAIN, is_serial, part_of, without_part
from lanmu.corpus.request import Request, Source, as_part, joined
from lanmu.corpus.tables.layout import NoLabelColumn
from lanmu.corpus.tree import Entry, File, Folder
from lanmu.corpus.unpacking import is_archive


def recognises(entry: Entry, request: Request) -> bool:
    if not isinstance(entry, Folder):
        return False
    parts = _find_parts(entry, request)
    # Beside other folders, "job training" or a lone "training" is a category.
    has_other_folders = any(part_of(folder.name) is None for folder in corpus_folders(entry))
    are_plainly_parts = all(any(map(_is_plainly_part, parts[part])) for part in (TRAIN, TEST))
    return bool(parts[TRAIN]) and (are_plainly_parts or not has_other_folders)


def read(folder: Folder, request: Request) -> Source:
    parts = _find_parts(folder, request)
    train = _read_part(parts[TRAIN], request)
    try:
        test = _read_part(parts[TEST], request)
    except NoLabelColumn:  # A competition keeps its test labels secret, and gives a dev part to test on.
        request.note("test_part_unlabelled", (entry.name for entry in parts[TEST]))
        parts |= {"unlabelled": parts[TEST], TEST: parts[DEV], DEV: []}
        test = _read_part(parts[TEST], request)
    request.note("train_part", (entry.name for entry in parts[TRAIN]))
    request.note("test_part", (entry.name for entry in parts[TEST]))
    request.note("dev_part_unused", (entry.name for entry in parts[DEV]))
    request.note_unread(folder, (entry for entries in parts.values() for entry in entries))
    return joined(
        ["parts"],
        [*(as_part(source, TRAIN) for source in train), *(as_part(source, TEST) for source in test)],
    )


def _read_part(entries: list[Entry], request: Request) -> list[Source]:
    files = [entry for entry in entries if isinstance(entry, File) and plain_text.is_plain(entry, request)]
    categories = [without_part(file.stem) for file in files]
    if len(files) == len(entries) > 1 and all(name and not is_serial(name) for name in categories):
        # train_体育.txt and train_财经.txt, with a document on each line
        return [
            replace(request, category=name, by_line=True).read(file)
            for name, file in zip(categories, files, strict=True)
        ]
    return [
        (request.within(entry.name) if isinstance(entry, Folder) else request).read(entry)
        for entry in entries
    ]


def _find_parts(folder: Folder, request: Request) -> dict[str, list[Entry]]:
    files = [] if flat_folder.recognises(folder, request) else data_files(folder)
    entries: list[Entry] = [*folder.folders, *files]
    parts = {part: [entry for entry in entries if part_of(entry.name) == part] for part in PART_NAMES}
    # The test part is the first that is there of "test", "answer" and "eval". Beside "test", "answer" holds
    # that part's labels, and "eval" is a dev part.
    named_test = [entry for entry in parts[TEST] if not _is_only_answer(entry)]
    named_eval = [entry for entry in parts[DEV] if "eval" in entry.name.lower()]
    parts[TEST] = named_test or parts[TEST] or named_eval
    parts[DEV] = [entry for entry in parts[DEV] if entry not in parts[TEST]]
    return {part: _without_packed_copies(entries) for part, entries in parts.items()}


def _is_only_answer(entry: Entry) -> bool:
    return part_of(entry.name.lower().replace("answer", "")) != TEST and "answer" in entry.name.lower()


def _without_packed_copies(entries: list[Entry]) -> list[Entry]:
    """train.zip beside train/ holds the same documents."""
    return [entry for entry in entries if not (isinstance(entry, File) and is_archive(entry))] or entries


def _is_plainly_part(entry: Entry) -> bool:
    is_exact = any(entry.name.lower() in names for names in PART_NAMES.values())
    return isinstance(entry, File) or is_exact or bool(entry.folders)
