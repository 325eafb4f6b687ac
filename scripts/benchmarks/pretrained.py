"""The sections on `bert`, which need its extra and download its encoder."""

import json
import random
import shutil
from collections import defaultdict
from pathlib import Path
from statistics import mean

from benchmarks.corpora import documents_of, other_news, write_table
from benchmarks.jobs import PEERS, Benchmark, Rows, fresh_run, lanmu, ratio, start_afresh
from benchmarks.timing import Job, once, side_by_side
from lanmu.base.decoding import decode
from lanmu.base.settings import DEFAULT_ENCODER

DRAWS = 5
Labelled = list[tuple[str, str]]


def _read(corpus: Path) -> Labelled:
    bodies = ((document.content().body, document.category) for document in documents_of(corpus))
    return [
        ((body if isinstance(body, str) else decode(body) or "").replace("\0", ""), label)
        for body, label in bodies
    ]


def _draw(rows: Labelled, each: int, seed: int = 0) -> Labelled:
    by_category, chance = defaultdict(list), random.Random(seed)
    for row in rows:
        by_category[row[1]].append(row)
    return [row for own in by_category.values() for row in chance.sample(own, each)]


def _corpus(name: str, train: Labelled, test: Labelled) -> Path:
    shutil.rmtree(name, ignore_errors=True)
    write_table(Path(name), "train", train)
    write_table(Path(name), "test", test)
    return Path(name)


def _accuracies(*arguments: object) -> list[float]:
    """One work folder serves all the rows, so that a text is encoded once."""
    models = json.loads(once(lanmu(*arguments, "--json")).output)["models"]
    return [models[name]["accuracy"] for name in ("svm", "bert")]


def bert(bench: Benchmark) -> Rows:
    yield ["Training documents", "Test documents", "svm", "bert"]

    def run(corpus: Path, *options: str) -> list[float]:
        return _accuracies("run", corpus, "--models", "svm,bert", *options)

    def row(training: str, test: str, *runs: list[float]) -> list[str]:
        return [training, test, *(f"{mean(own):.1%}" for own in zip(*runs, strict=True))]

    start_afresh()
    train, test = (_read(bench.data / "thuc-titles" / name) for name in ("train.txt", "test.txt"))
    draws = [run(_corpus(f"few-{seed}", _draw(train, 16, seed), test)) for seed in range(DRAWS)]
    yield row(f"thuc-titles, 16 a category, the mean of {DRAWS} draws", "Its 10,000", *draws)
    yield row("thuc-titles, 300 a category", "Its 10,000", run(_corpus("more", _draw(train, 300), test)))
    yield row("tnews, all 1,185", "Its 2,010", run(bench.corpus("tnews")))
    fifth = bench.corpus("fifth")
    sogou = _corpus("sogou-100", _draw(_read(fifth / "train"), 100), _draw(_read(fifth / "test"), 100))
    yield row("Sogou, 100 a category", "900 of Fifth's", run(sogou))
    write_table(Path("other"), "test", other_news(fifth, bench.data)["Headlines"])
    yield row("The same", "5,000 headlines", _accuracies("test", Path("other", "test.txt")))
    for name, corpus in {
        "sogou-xml": bench.corpus("sogou-xml"),
        "sina": bench.data / "sina",
        "books": bench.data / "books",
    }.items():
        yield row(
            f"{name}, four fifths", "The rest", run(corpus, *["--encoding", "cp1252"] * (name == "books"))
        )


def bert_speed(bench: Benchmark) -> Rows:
    yield [
        "Training + test documents",
        "bert",
        "sentence-transformers",
        "Speed",
        "Speed without bfloat16",
        "Accuracy",
        "Peer's",
    ]
    fifth, thuc = bench.corpus("fifth"), bench.data / "thuc-titles"
    samples = {
        "1,000 + 2,000 headlines": (
            _draw(_read(thuc / "train.txt"), 100),
            _draw(_read(thuc / "test.txt"), 200),
        ),
        "144 + 90 articles": (_draw(_read(fifth / "train"), 16), _draw(_read(fifth / "test"), 10)),
    }
    once(fresh_run("--models", "bert"))  # The download is not timed.
    for title, parts in samples.items():
        job = fresh_run(corpus := _corpus("timed", *parts), "--models", "bert", "--json")
        jobs = [
            job,
            job._replace(env={"LANMU_FULL_PRECISION": "1"}),
            Job([PEERS, "encoder", corpus, DEFAULT_ENCODER]),
        ]
        ours, in_full, peer = side_by_side(jobs, 1)
        accuracies = json.loads(ours.output)["models"]["bert"]["accuracy"], json.loads(peer.output)
        yield [
            title,
            ours,
            peer,
            ratio(ours, peer),
            ratio(in_full, peer),
            *(f"{share:.1%}" for share in accuracies),
        ]
