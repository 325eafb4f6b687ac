"""What the tests share: running commands, and small corpora."""

import csv
import gc
import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
import pandas as pd

from lanmu.cli import main

ROOT = Path(__file__).resolve().parents[1]
SAMPLE = ROOT / "corpus" / "sample"
COMMAND = [sys.executable, "-m", "lanmu"]
LIST = Path("stopwords/stopword.txt")
HEALTH, SPORTS = "医生建议患者到医院检查", "球队的主教练表扬了球员"


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def both(self):
        return self.out + self.err


class Lanmu:
    """Calls the command line's own entry point in this process, which saves loading numba each time."""

    def attempt(self, *arguments, stdin=b"", stdout=None):
        streams = [
            io.TextIOWrapper(raw or io.BytesIO(), "utf-8", write_through=True) for raw in (stdout, None)
        ]
        source = io.TextIOWrapper(io.BytesIO(stdin.encode() if isinstance(stdin, str) else stdin), "utf-8")
        with (
            mock.patch.multiple(sys, argv=["lanmu", *map(str, arguments)], stdin=source),
            mock.patch.dict(os.environ),
            mock.patch.object(gc, "freeze"),
            redirect_stdout(streams[0]),
            redirect_stderr(streams[1]),
        ):
            try:
                main()
            except SystemExit as stop:
                status = stop.code
        return Result(
            status, *(stream.buffer.getvalue().decode().replace(os.linesep, "\n") for stream in streams)
        )

    def __call__(self, *arguments, **options):
        result = self.attempt(*arguments, **options)
        assert result.status == 0, result.both
        return result

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).out)

    def json_lines(self, *arguments, **options):
        return [json.loads(line) for line in self(*arguments, "--json", **options).out.splitlines()]

    def error(self, *arguments, **options):
        """The one line of a command that must fail."""
        result = self.attempt(*arguments, **options)
        last = result.err.splitlines()[-1]
        assert result.status != 0, result.both
        assert last.startswith("Error: "), result.both
        return last


def process(*arguments, env=None, **options):
    """The command in a process of its own."""
    environment = os.environ | (env or {})
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, env=environment, **options)


def sample_documents(each=40):
    """(category, number, text) for the bundled sample."""
    return [
        (folder.name, number, (folder / f"{number}.txt").read_text("utf-8").strip())
        for folder in sorted(SAMPLE.iterdir())
        if folder.is_dir()
        for number in range(1, each + 1)
    ]


def write(path, content, encoding="utf-8"):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return path


def write_folders(root, documents, encoding="utf-8"):
    for category, number, text in documents:
        write(Path(root, category, f"{number}.txt"), text, encoding)
    return Path(root)


def csv_rows(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def dictionary(work="work"):
    lines = Path(work, "dict.txt").read_text("utf-8").splitlines()
    return {word: int(count) for word, count in (line.rsplit(" ", 1) for line in lines)}


def outcome(work="work"):
    """What must be the same for the same corpus in any form: the dictionary and the answers."""
    answers = sorted(tuple(row.values())[1:] for row in csv_rows(Path(work, "predictions.csv")))
    models = json.loads(Path(work, "report.json").read_bytes())["models"]
    return Path(work, "dict.txt").read_bytes(), answers, models


def snapshot(folder="."):
    """Every file below the folder, with its bytes."""
    return {
        path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file() and path.name != "lock"
    }


# Sixty documents of one line each, as (category, number, text). The last character needs four bytes.
NAMES = {"IT": "it", "体育": "sports", "健康": "health", "汽车": "auto", "财经": "money"}
DOCUMENTS = [(NAMES[c], n, text.replace("\n", " ") + "𠮷") for c, n, text in sample_documents(12)]
FRAME = pd.DataFrame([(c, text) for c, _, text in DOCUMENTS], columns=["label", "text"])
# Labels and texts that a careless reader of tables would change
ROWS = [
    ("01", "球队赢了, 很好"),
    ("NA", '他说"好"'),
    ("01", '"开头的引号'),
    ("NA", '结尾的引号"'),
    ("1.0", "银行"),
]


def lines(pattern, documents=DOCUMENTS):
    """A line for each document, from a pattern with {c}, {n} and {text}."""
    return "".join(pattern.format(c=c, n=n, text=text) + "\n" for c, n, text in documents)


def table(header, separator=",", rows=ROWS, above=""):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows([header, *rows] if header else rows)
    return above + buffer.getvalue()


def larger_corpus(copies):
    rows = (
        f"{c}\t{' '.join(text.split())} {copy}\n"
        for copy in range(copies)
        for c, _, text in sample_documents()
    )
    return write("news.tsv", "".join(rows))


def random_counts(seed, documents=40, words=12):
    """Documents × words, and labels from three categories."""
    chance = np.random.default_rng(seed)
    counts = chance.poisson(0.6, (documents, words))
    counts[0], counts[1] = 1, 0
    return counts, np.r_[0, 1, 2, chance.integers(0, 3, documents - 3)]


def capped(*arguments):
    """The command in a process that may take 1 GB of memory and 30 s of processor time."""
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    result = process(*arguments, preexec_fn=cap)
    return Result(result.returncode, result.stdout.decode(), result.stderr.decode())
