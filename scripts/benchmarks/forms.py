"""The section on readers: the same articles, saved in each form that lanmu reads."""

import html
import shutil
from collections.abc import Callable
from pathlib import Path

import opencc
import pandas as pd

from benchmarks.jobs import Benchmark, Rows, lanmu, start_afresh
from benchmarks.peers import read, text_of
from benchmarks.timing import side_by_side

SMALL_STEP = 100  # The small corpus has one article in so many.
DUMP_RECORD = "<doc>\n<url>http://{0}.sohu.com/1.html</url>\n<content>{1}</content>\n</doc>\n"
WEB_PAGE = "<html><body><nav><a href='/'>首页</a></nav><article><p>{1}</p></article></body></html>"


def _folders(frame: pd.DataFrame, path: Path, pattern: str = "{1}") -> None:
    for number, label, text in frame.itertuples():
        (path / label).mkdir(parents=True, exist_ok=True)
        (path / label / f"{number}.txt").write_text(pattern.format(label, html.escape(text)), "gb18030")


def _lines(frame: pd.DataFrame, path: Path, pattern: str) -> None:
    path.write_text("".join(pattern.format(label, text) for _, label, text in frame.itertuples()), "utf-8")


def _traditional(frame: pd.DataFrame, path: Path) -> None:
    frame.assign(text=frame["text"].map(opencc.OpenCC("s2t").convert)).to_csv(path, index=False)


def _archive(kind: str) -> Callable[[pd.DataFrame, Path], object]:
    return lambda _, path: shutil.make_archive(str(path.parent / "news"), kind, path.parent / "folders")


FORMS: dict[str, tuple[str, Callable[[pd.DataFrame, Path], object]]] = {
    "Category folders, GBK": ("folders", _folders),
    "The same as .zip": ("news.zip", _archive("zip")),
    "The same as .tar.gz": ("news.tar.gz", _archive("gztar")),
    "Web pages": ("pages", lambda frame, path: _folders(frame, path, WEB_PAGE)),
    "CSV, GBK": ("news.csv", lambda frame, path: frame.to_csv(path, index=False, encoding="gb18030")),
    "CSV, Traditional Chinese": ("traditional.csv", _traditional),
    "JSON Lines": ("news.jsonl", lambda frame, path: frame.to_json(path, orient="records", lines=True)),
    "Parquet": ("news.parquet", lambda frame, path: frame.to_parquet(path)),
    "Workbook": ("news.xlsx", lambda frame, path: frame.to_excel(path, index=False, engine="xlsxwriter")),
    "fastText": ("fasttext.txt", lambda frame, path: _lines(frame, path, "__label__{0} {1}\n")),
    "Sogou's dump": ("dump.txt", lambda frame, path: _lines(frame, path, DUMP_RECORD)),
}


def forms(bench: Benchmark) -> Rows:
    files, labels = read(bench.corpus("fifth"), "train")
    texts = (" ".join(text_of(file).replace("\0", "").split())[:30_000] for file in files)
    whole = pd.DataFrame({"label": labels, "text": list(texts)})
    sizes = {Path("small-forms"): whole[::SMALL_STEP], Path("large-forms"): whole}
    yield ["lanmu segment", *(f"{len(frame):,} articles" for frame in sizes.values())]
    for title, (name, write) in FORMS.items():
        for folder, frame in sizes.items():
            folder.mkdir(exist_ok=True)
            if not (folder / name).exists():
                write(frame, folder / name)
        jobs = [lanmu("segment", folder / name, before=start_afresh) for folder in sizes]
        yield [title, *side_by_side(jobs, 1)]
