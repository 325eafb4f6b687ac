"""The sections on `audit`, --precision, and a large workbook that comes back with its answers."""

import datetime
import json
import random
import shutil
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from statistics import mean

import xlsxwriter
from python_calamine import load_workbook

from benchmarks.jobs import PEERS, Benchmark, Rows, fresh_run, lanmu, ratio, start_afresh
from benchmarks.timing import Job, once, side_by_side

AUDITED_EACH, WRONG_SHARE = 400, 0.05
WORKBOOK_ROWS = 100_000


def _with_wrong_labels(sogou: Path, target: Path, seed: int) -> set[str]:
    """The first articles of each category, a few of them in another's folder. It returns those ones' ids."""
    chance, categories = random.Random(seed), sorted(folder.name for folder in sogou.glob("C*"))
    articles = [(category, number) for category in categories for number in range(10, 10 + AUDITED_EACH)]
    moved, wrong_ids = set(chance.sample(articles, int(WRONG_SHARE * len(articles)))), set()
    shutil.rmtree(target, ignore_errors=True)
    for serial, (category, number) in enumerate(articles):
        label = category
        if (category, number) in moved:
            label = chance.choice([other for other in categories if other != category])
            wrong_ids.add(f"{label}/{serial}.txt")
        (target / label).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(sogou / category / f"{number}.txt", target / label / f"{serial}.txt")
    return wrong_ids


def audit(bench: Benchmark) -> Rows:
    yield ["Draw", "lanmu audit", "cleanlab", "Speed", "Found by lanmu", "Found by cleanlab"]
    for seed in range(3):
        wrong = _with_wrong_labels(bench.data / "sogou", corpus := Path("mislabelled"), seed)
        jobs = [
            lanmu("audit", corpus, "--top", len(wrong), "--json", before=start_afresh),
            Job([PEERS, "cleanlab", corpus]),
        ]
        ours, peer = side_by_side(jobs, 1)
        tops = [one["id"] for one in json.loads(ours.output)["labels"]], json.loads(peer.output)[: len(wrong)]
        yield [
            seed + 1,
            ours,
            peer,
            ratio(ours, peer),
            *(f"{mean(name in wrong for name in top):.1%}" for top in tops),
        ]


def precision(bench: Benchmark) -> Rows:
    yield ["Corpus", "Model", "Accuracy", "Answered at --precision 0.95", "Right among those"]
    for name in ("fifth", "thuc-titles"):
        report = json.loads(once(fresh_run(bench.corpus(name), "--models", "nb,nb-idf,svm", "--json")).output)
        for model, scores in report["models"].items():
            point = scores["precision_targets"]["0.95"]
            yield [
                name,
                model,
                f"{scores['accuracy']:.1%}",
                f"{point['answered']:.1%}",
                f"{point['precision']:.1%}",
            ]


def _articles(sogou: Path) -> Iterator[str]:
    texts = [
        file.read_bytes().decode("gb18030", "replace").replace("\0", "")[:30_000]
        for file in sorted(sogou.glob("*/*.txt"))
    ]
    return (f"{text} {number}" for number, text in enumerate(islice(cycle(texts), WORKBOOK_ROWS)))


def _write_workbook(path: Path, sogou: Path) -> None:
    """With shared strings, as Excel saves it. No two texts are the same."""
    with xlsxwriter.Workbook(path) as book:
        sheet, day = book.add_worksheet(), book.add_format({"num_format": "yyyy-mm-dd"})
        sheet.write_row(0, 0, ["编号", "日期", "正文", "阅读数"])
        for row, text in enumerate(_articles(sogou), 1):
            sheet.write_string(row, 0, f"{row:020}")
            sheet.write_datetime(row, 1, datetime.date(2024, 1, 1) + datetime.timedelta(row % 366), day)
            sheet.write_string(row, 2, text)
            sheet.write_number(row, 3, row % 977)


def workbook(bench: Benchmark) -> Rows:
    yield ["Model", f"{WORKBOOK_ROWS:,} articles, .xlsx to .xlsx", "Rows that came back unchanged"]
    source, output = Path("articles.xlsx"), Path("answered.xlsx")
    if not source.exists():
        _write_workbook(source, bench.data / "sogou")
    once(fresh_run(bench.corpus("fifth"), "--models", "nb,svm"))
    for model in ("nb", "svm"):
        output.unlink(missing_ok=True)
        timing = once(lanmu("predict", source, "--model", model, "--precision", "0.95", "--output", output))
        before, after = (load_workbook(path).get_sheet_by_index(0).iter_rows() for path in (source, output))
        unchanged = sum(
            old == new[: len(old)] and bool(new[-1]) for old, new in zip(before, after, strict=True)
        )
        yield [model, timing, f"{unchanged - 1:,}"]
