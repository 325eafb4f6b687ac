"""What a file's name says about its content."""

import re

from lanmu.corpus.tree import CLASS_FILES, File, Folder
from lanmu.corpus.unpacking import is_archive

WORKBOOKS = (".xlsx", ".xlsm", ".xls")
JSON = (".json", ".jsonl", ".ndjson")
DELIMITED = (".csv", ".tsv")
TABLES = (*DELIMITED, *JSON, *WORKBOOKS, ".parquet")
OTHER_ARCHIVES = (".rar", ".7z", ".zst")
UNREADABLE = (
    *OTHER_ARCHIVES,
    *(".jpg", ".jpeg", ".png", ".gif", ".bmp", ".webp", ".svg", ".ico", ".mp3", ".mp4", ".css", ".js"),
    *(".pdf", ".doc", ".docx", ".wps", ".ppt", ".pptx", ".xlsb", ".ods", ".et"),
    *(".exe", ".dll", ".lnk", ".db", ".pyc", ".pkl", ".npy", ".npz", ".py", ".ipynb", ".lanmu", ".log"),
)
# What data sets and projects keep beside their documents
_SIDE_FILE = re.compile(
    r".*(stop[_ -]?word|停用词|user_?dict|label_?(map|index|2id)|id2label|vocab).*"
    r"|(labels?|classlist|requirements|dict)\.\w+",
    re.IGNORECASE,
)


def is_readable(file: File) -> bool:
    return not file.name.lower().endswith(UNREADABLE)


def is_table(file: File) -> bool:
    return file.name.lower().endswith(TABLES)


def is_class_file(file: File) -> bool:
    return file.name.lower() in CLASS_FILES


def data_files(folder: Folder) -> list[File]:
    """The folder's own files that may hold documents."""
    files = [file for file in folder.files if is_readable(file) and not is_class_file(file)]
    return [file for file in files if not _SIDE_FILE.fullmatch(file.name)]


def corpus_folders(folder: Folder) -> list[Folder]:
    """The folders inside, other than those that hold only such things as a stop list."""
    return [inner for inner in folder.folders if inner.folders or not _has_only_side_files(inner)]


def _has_only_side_files(folder: Folder) -> bool:
    return bool(folder.files) and all(_SIDE_FILE.fullmatch(file.name) for file in folder.files)


def unpacked_size(files: list[File]) -> int:
    return sum(file.size() for file in files if is_readable(file) and not is_archive(file))
