"""Telling a corpus's form from its files. Every form yields the same `Document`s."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from lanmu.base.decoding import file_lines
from lanmu.base.errors import LanmuError, some
from lanmu.corpus import folders, records, tables
from lanmu.corpus.document import Document, Reading, Source
from lanmu.corpus.listing import check_is_text, entries, is_text, readable, walk
from lanmu.corpus.rows import is_json

_PARTS = {
    "train": {"train", "training", "trainset", "训练", "训练集", "训练数据", "训练语料"},
    "test": {"test", "testing", "testset", "测试", "测试集", "测试数据", "测试语料"},
    "dev": {"dev", "val", "valid", "validation", "验证", "验证集"},
}


def find_corpus(path: Path, reading: Reading, skip: Collection[str] = ()) -> Source:
    """Look at names and at the heads of files only. `skip` holds paths that are lanmu's own."""
    if not path.exists():
        raise LanmuError(f"{path}: no such file or folder. Check the path of the corpus.")
    return _folder(path, reading, skip) if path.is_dir() else _file(path, reading)


def _joined(parts: dict[str, list[tuple[str, Source]]]) -> Source:
    """Join named sources. The key is their part: "train", "test", or "" for neither."""
    sources = [(part, name, source) for part, named in parts.items() for name, source in named]
    notes: list[str] = []

    def documents() -> Iterator[Document]:
        for part, name, source in sources:
            for found in source.documents():
                shown = f"{name}/{found.id}" if name and found.path else found.id
                yield Document(shown, *found[1:5], part or found.part)
            notes.extend(source.notes)

    return Source(
        " and ".join(dict.fromkeys(source.form for _, _, source in sources)),
        [file for _, _, source in sources for file in source.files],
        documents,
        notes,
        has_test_part="test" in parts,
        file_each=all(source.file_each for _, _, source in sources),
    )


def with_test_set(corpus: Source, test: Source, name: str) -> Source:
    """Train on `corpus`, less any test part of its own, and test on `test`."""
    if corpus.has_test_part:
        everything = corpus.documents
        corpus.documents = lambda: (document for document in everything() if document.part != "test")
        corpus.notes.append("The corpus's own test part is left alone, because --test names another.")
    return _joined({"train": [("", corpus)], "test": [(readable(name), test)]})


def _part(entry: os.DirEntry) -> str | None:
    """The part that a name speaks of, as in train/, cnews.train.txt and TrainData.csv."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|[\u4e00-\u9fff]+", readable(entry.name))
    found = [part for part, names in _PARTS.items() if names.intersection(map(str.lower, words))]
    return found[0] if len(found) == 1 else None


def _folder(root: Path, reading: Reading, skip: Collection[str]) -> Source:
    inner, files = entries(root, skip)
    texts = [file for file in files if is_text(file.name)]
    flat = [file for file in texts if folders.flat_category(file.name)]
    is_flat = 2 * len(flat) > len(texts) and not _holds_many(Path(flat[0].path), reading)
    parts: dict[str | None, list[os.DirEntry]] = {}
    for entry in inner + ([] if is_flat else texts):
        parts.setdefault(_part(entry), []).append(entry)
    other_folders = [entry for entry in parts.get(None, []) if entry.is_dir()]
    loose = [file for file in texts if file.name.lower() not in tables.CLASS_FILES]
    table_files = [file for file in loose if file.name.lower().endswith(tables.SUFFIXES)]

    # Beside other folders, "job training" or a lone "training" is a category.
    if "train" in parts and (
        not other_folders or all(_is_plainly_part(parts.get(p, [])) for p in ("train", "test"))
    ):
        chosen = {part: parts[part] for part in ("train", "test") if part in parts}
        used = [entry for found in chosen.values() for entry in found]
        source = _joined(
            {
                part: [
                    (readable(entry.name), find_corpus(Path(entry.path), reading, skip)) for entry in found
                ]
                for part, found in chosen.items()
            }
        )
        source.form += f" in {some(readable(entry.name) for entry in used)}"
        if dev := parts.get("dev", []):
            source.notes.append(f"The dev part is left alone: {some(readable(entry.name) for entry in dev)}.")
        used += dev
    elif is_flat and len(flat) > len(inner):
        used, source = flat, folders.flat_folder(root, flat)
    elif table_files and _size(table_files, skip) > _size(inner, skip):
        used, source = table_files, _loose_files(root, table_files, reading)
    elif len(inner) > 1:
        used, source = inner, folders.category_folders(root, inner, skip)
    elif inner:
        used, source = inner, _lone_folder(root, inner[0], reading, skip)
    elif loose:
        used, source = loose, _loose_files(root, loose, reading)
    else:
        for file in files:
            check_is_text(Path(file.path))
        raise LanmuError(f"{root}: no documents. Put text files in a folder for each category.")
    taken = {entry.name for entry in used}
    names = [entry.name for entry in inner + files if entry.name not in taken]
    if unused := [readable(name) for name in names if name.lower() not in tables.CLASS_FILES]:
        source.notes.append(f"Not read: {some(unused)}.")
    return source


def _is_plainly_part(found: list[os.DirEntry]) -> bool:
    exact = _PARTS["train"] | _PARTS["test"]
    return any(e.is_file() or readable(e.name).lower() in exact or entries(e.path, ())[0] for e in found)


def _size(found: list[os.DirEntry], skip: Collection[str]) -> int:
    """Bytes of text. Where tables lie beside folders, the larger of the two is the corpus."""
    paths = (path for entry in found for path in (walk(entry.path, skip) if entry.is_dir() else [entry.path]))
    return sum(Path(path).stat().st_size for path in paths if is_text(path))


def _holds_many(path: Path, reading: Reading) -> bool:
    """Whether a file such as news_1.txt or train_0.txt is a dump or a table, not one document."""
    try:
        head = tables.head_of(path, reading)
    except LanmuError:
        return False
    is_table = len(head) > 20 and all("\t" in line.strip() for line in head)
    return bool(head) and (records.is_dump(head) or is_table)


def _are_documents(files: list[os.DirEntry], reading: Reading) -> bool:
    """Whether these are plain texts that carry no category of their own."""
    names = [file.name.lower() for file in files]
    if 2 * sum(bool(folders.flat_category(name)) for name in names) > len(names):
        return False
    named = any(map(_part, files)) or any(name.endswith((*tables.SUFFIXES, ".dat", ".xml")) for name in names)
    return (
        not named
        and not _holds_many(Path(files[0].path), reading)
        and (len(files) > 1 or names[0].removesuffix(".txt").isdecimal())
    )


def _lone_folder(root: Path, folder: os.DirEntry, reading: Reading, skip: Collection[str]) -> Source:
    """The real corpus, one level down, or else a single category."""
    inner, files = entries(folder.path, skip)
    if files and not inner and _are_documents(files, reading):
        return folders.category_folders(root, [folder], skip)
    source = _folder(Path(folder.path), reading, skip)
    source.form += f" under {readable(folder.name)}"
    return source


def _loose_files(root: Path, files: list[os.DirEntry], reading: Reading) -> Source:
    if not reading.separator and _are_documents(files, reading):
        raise LanmuError(
            f"{root}: its files ({some((readable(file.name) for file in files), 3)}) carry no category. "
            "Name the folder that holds a folder for each category, or else the one file that is the corpus."
        )
    return _joined({"": [("", _file(Path(file.path), reading)) for file in files]})


def _file(path: Path, reading: Reading) -> Source:
    check_is_text(path)
    notes: list[str] = []
    if path.suffix.lower() not in tables.EXCEL:
        head = tables.head_of(path, reading)
        if not head:
            raise LanmuError(f"{path}: the file is empty. Name a corpus that has documents.")

        def lines() -> Iterator[str]:
            return file_lines(path, reading.encoding)

        if records.is_dump(head):
            return Source("Sogou <doc> records", [str(path)], lambda: records.dump(path, lines()))
        if not is_json(path, head) and folders.is_file_list(path, head):
            return folders.file_list(path, lines())
        if records.is_chapters(head):
            return Source(
                "book.chapter records", [str(path)], lambda: records.chapters(path, lines(), notes), notes
            )
    files = [str(file) for file in (path, tables.class_file(path)) if file]
    return Source("table rows", files, lambda: tables.read_table(path, reading, notes), notes)
