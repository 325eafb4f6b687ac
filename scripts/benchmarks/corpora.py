"""The public corpora, laid out as train and test parts that lanmu and the peers both read."""

import json
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from lanmu.base.settings import Settings
from lanmu.corpus.document import Document
from lanmu.corpus.readers import CorpusFiles, open_request, read_corpus

CLASSIC = ("C000008", "C000010", "C000013", "C000014", "C000020")
# The categories of other outlets that Sogou has too
FROM_SINA = {"体育": "C000014", "教育": "C000020", "财经": "C000008", "科技": "C000010"}
FROM_THUC = {
    "sports": "C000014",
    "education": "C000020",
    "finance": "C000008",
    "stocks": "C000008",
    "science": "C000010",
}


def documents_of(corpus: Path) -> list[Document]:
    settings = Settings(str(corpus))
    with open_request(settings, None) as request:
        return list(read_corpus(CorpusFiles.find(settings), request).documents)


def _fifth(number: int) -> str:
    return "train" if number % 5 else "test"


def _nine(number: int) -> str | None:
    return "train" if number >= 1000 else "test" if number <= 140 else None


def _folders(
    target: Path, categories: Iterable[Path], part_of: Callable[[int], str | None], copies: int = 1
) -> None:
    for category in categories:
        for file in category.glob("*.txt"):
            if not (part := part_of(int(file.stem))):
                continue
            folder, raw = target / part / category.name, file.read_bytes()
            folder.mkdir(parents=True, exist_ok=True)
            (folder / file.name).write_bytes(raw)
            for copy in range(1, copies):
                # Each copy starts somewhere else and carries its number, so none is a repeat.
                text = raw.decode("gb18030", "replace")
                cut = len(text) * copy // copies
                turned = f"{text[cut:]}{text[:cut]} {category.name}-{file.stem}-{copy}"
                (folder / f"{copy}{int(file.stem):04}.txt").write_bytes(turned.encode("gb18030"))


def write_table(target: Path, part: str, rows: Iterable[tuple[str, str]]) -> None:
    target.mkdir(exist_ok=True)
    lines = (f"{' '.join(text.split())}\t{label}\n" for text, label in rows)
    (target / f"{part}.txt").write_text("".join(lines), "utf-8")


def lay_out(name: str, data: Path, scratch: Path) -> Path:
    """The corpus of this name, made in `scratch` on first use."""
    target, sogou = scratch / name, sorted((data / "sogou").glob("C*"))
    if name == "thuc-titles":
        return data / name
    if target.exists():
        return target
    partial = scratch / "partial"
    shutil.rmtree(partial, ignore_errors=True)
    if name == "tnews":
        for part in ("train", "test"):
            lines = next((data / name).glob(f"{part}_*.json")).read_text("utf-8").splitlines()
            write_table(
                partial, part, ((row["sentence"], row["label_desc"]) for row in map(json.loads, lines))
            )
    elif name == "sogou-xml":
        documents = documents_of(data / name)
        for part in ("train", "test"):
            write_table(
                partial, part, ((d.text, d.category) for d in documents if _fifth(d.number or 0) == part)
            )
    elif name == "fifth-200":
        for number, folder in enumerate(sogou):
            for file in folder.glob("*.txt"):
                # Five files in a row share a category, so each category has test documents.
                category = (1990 * number + int(file.stem) // 5 * 5 - 10) * 200 // (1990 * len(sogou))
                own = partial / _fifth(int(file.stem)) / f"c{category:03}"
                own.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, own / f"{number}{file.name:0>8}")
    elif name in ("classic", "nine"):
        _folders(partial, [folder for folder in sogou if name == "nine" or folder.name in CLASSIC], _nine)
    else:
        cars = [data / "sogou-cars" / "C000007"] if name == "fifth-cars" else []
        _folders(partial, sogou + cars, _fifth, copies=10 if name == "fifth-x10" else 1)
    return partial.rename(target)


def _middle(text: str) -> str:
    edge = int(0.15 * len(text)) if len(text) > 300 else 0
    return text[edge : len(text) - edge]


def other_news(fifth: Path, data: Path) -> dict[str, list[tuple[str, str]]]:
    """Sets of (text, Sogou category) for a model that was trained on `fifth`."""
    # Some Sogou files are padded with thousands of NULs, which are no part of their text.
    own = [
        (file.read_bytes().decode("gb18030", "replace").replace("\0", ""), file.parent.name)
        for file in sorted(fifth.glob("test/*/*.txt"))
        if file.name != "1170.txt" or file.parent.name != "C000023"  # It is damaged.
    ]
    sina, headlines = documents_of(data / "sina"), documents_of(data / "thuc-titles" / "test.txt")
    return {
        "Fifth's own": own,
        "Their middles": [(_middle(text), category) for text, category in own],
        "Sina articles": [(one.text, FROM_SINA[one.category]) for one in sina if one.category in FROM_SINA],
        "Headlines": [(one.text, FROM_THUC[one.category]) for one in headlines if one.category in FROM_THUC],
    }
