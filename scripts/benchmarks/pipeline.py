"""The sections on tagging, training and prediction."""

import json
import tempfile
from pathlib import Path
from statistics import mean, median

from benchmarks.corpora import other_news, write_table
from benchmarks.jobs import (
    HEADLINE,
    HERE,
    PEERS,
    STOP_LIST,
    Benchmark,
    Rows,
    edit_stop_list,
    fresh_run,
    lanmu,
    probe,
    ratio,
    reported,
    start_afresh,
    trained_with_peers,
    with_warm_files,
)
from benchmarks.peers import SIZES
from benchmarks.timing import Job, Timing, once, side_by_side


def tagging(bench: Benchmark) -> Rows:
    yield ["Tagger, one core", "Million characters/s", "Against rjieba"]
    runs = [json.loads(once(probe("tagging", bench.corpus("fifth"))).output) for _ in range(bench.repeat)]
    rates = {
        name: median(run["characters"] / run[name] / 1e6 for run in runs) for name in ("lanmu", "rjieba")
    }
    yield from ([name, f"{rate:.1f}", f"{rate / rates['rjieba']:.1f}×"] for name, rate in rates.items())
    with tempfile.TemporaryDirectory() as empty:
        first = once(Job(["-m", "lanmu", "tag", HEADLINE], env={"LANMU_CACHE": empty}))
    yield ["lanmu's one-time compile", f"{first.seconds:.1f} s", ""]


def run(bench: Benchmark) -> Rows:
    yield [
        "Corpus",
        "Full run",
        "Re-run after an edit",
        "Fastest peer",
        "Full",
        "Re-run",
        "nb",
        "Peer's nb",
    ]
    for name in ("thuc-titles", "fifth", "fifth-x10"):
        corpus = bench.corpus(name)
        jobs = [
            with_warm_files(fresh_run(corpus, "--json"), corpus),
            lanmu("run", before=edit_stop_list),
            with_warm_files(Job([PEERS, "fastest", corpus]), corpus),
        ]
        full, again, peer = side_by_side(jobs, bench.repeat)
        ours, theirs = json.loads(full.output)["models"]["nb"]["accuracy"], json.loads(peer.output)["nb"]
        yield [
            name,
            full,
            again,
            peer,
            ratio(full, peer),
            ratio(again, peer),
            f"{ours:.2%}",
            f"{theirs:.2%}",
        ]


def scaling(bench: Benchmark) -> Rows:
    yield ["Full run", "Time and memory", "Against one core"]
    job = fresh_run(bench.corpus("fifth"))
    one, two = side_by_side([job._replace(cores=1), job._replace(cores=2)], bench.repeat)
    yield ["fifth, one core", one, ""]
    yield ["fifth, two cores", two, ratio(two, one)]
    yield ["fifth-200", once(fresh_run(bench.corpus("fifth-200"))), ""]


def svm(bench: Benchmark) -> Rows:
    yield [
        "Corpus",
        "svm",
        "Most accurate peer",
        "Speed",
        "Accuracy",
        "Peer's",
        "Calibration error: svm, nb",
        "Model file",
    ]
    for name in ("fifth", "classic", "nine", "fifth-cars", "thuc-titles", "tnews", "sogou-xml"):
        corpus = bench.corpus(name)
        jobs = [fresh_run(corpus, "--models", "svm"), Job([PEERS, "accurate", corpus])]
        ours, peer = side_by_side(jobs, bench.repeat if name in ("thuc-titles", "tnews", "sogou-xml") else 1)
        once(lanmu("run", "--models", "svm,nb"))
        accuracies = [
            f"{share:.2%}" for share in (reported()["svm"]["accuracy"], json.loads(peer.output)["svm"])
        ]
        errors = ", ".join(f"{model['calibration_error']:.3f}" for model in reported().values())
        size = Path("work", "models", "svm.lanmu").stat().st_size / 1e6
        yield [name, ours, peer, ratio(ours, peer), *accuracies, errors, f"{size:.1f} MB"]


def other(bench: Benchmark) -> Rows:
    yield [
        "Test documents",
        "Count",
        "svm",
        "Its confidence",
        "nb",
        "Its confidence",
        "Most accurate peer",
    ]
    corpus = bench.corpus("fifth")
    once(fresh_run(corpus, "--models", "nb,svm"))
    once(Job([PEERS, "accurate", corpus, "accurate.pickle"]))
    for title, rows in other_news(corpus, bench.data).items():
        write_table(Path("other"), "test", rows)
        table, cells = Path("other", "test.txt"), []
        scores = json.loads(once(lanmu("test", table, "--json")).output)
        for name in ("svm", "nb"):
            answers = once(lanmu("predict", table, "--text-column", "1", "--model", name, "--json")).output
            confidence = mean(json.loads(line)["confidence"] or 0 for line in answers.splitlines())
            cells += [f"{scores['models'][name]['accuracy']:.2%}", f"{confidence:.1%}"]
        peer = json.loads(once(Job([PEERS, "score", "accurate.pickle", "other"])).output)
        yield [title, f"{scores['test_documents']:,}", *cells, f"{peer:.2%}"]


def compare(bench: Benchmark) -> Rows:
    yield ["4 selectors × 6 sizes × 5 folds", "lanmu compare", "GridSearchCV", "Speed"]
    once(fresh_run(bench.corpus("fifth")))
    once(probe("counts", "work", "counts.pickle"))
    sweep = lanmu("compare", "--models", "nb", "--max-words", ",".join(map(str, SIZES)))
    ours, peer = side_by_side([sweep, Job([PEERS, "grid", "counts.pickle"])], bench.repeat)
    yield ["fifth", ours, peer, ratio(ours, peer)]


def predict(bench: Benchmark) -> Rows:
    yield ["Model", "17,910 files", "Matching peer", "Speed", "One headline"]
    corpus = bench.corpus("fifth")
    for name, saved in trained_with_peers(corpus):
        jobs = [lanmu("predict", path, "--model", name, "--csv") for path in (corpus, HEADLINE)]
        ours, one, peer = side_by_side([*jobs, Job([PEERS, "predict", saved, corpus])], bench.repeat)
        yield [name, ours, peer, ratio(ours, peer), one]


def commands(bench: Benchmark) -> Rows:
    names = ("sample", "thuc-titles", "fifth", "fifth-x10")
    yield ["Command", *names]
    columns = [_every_command(bench.corpus(name)) for name in names]
    yield from ([label, *(column[label] for column in columns)] for label in columns[0])


def _every_command(corpus: Path) -> dict[str, Timing]:
    text, encoding = Path("text.txt"), "gb18030" if corpus.name.startswith("fifth") else "utf-8"
    with text.open("w", encoding="utf-8") as file:
        file.writelines(path.read_text(encoding, "replace") + "\n" for path in sorted(corpus.rglob("*.txt")))
    new_text = ["--lines", text] if corpus.name == "thuc-titles" else [corpus]
    jobs = {
        "--help": lanmu("--help"),
        "segment": with_warm_files(lanmu("segment", corpus, before=start_afresh), corpus),
        "dictionary": lanmu("dictionary"),
        "train": lanmu("train"),
        "evaluate": lanmu("evaluate"),
        "scripts/4_evaluate.py": Job([HERE / "4_evaluate.py", "--work", "work", "--stopwords", STOP_LIST]),
        "run, from nothing": fresh_run(corpus),
        "run, after an edit": lanmu("run", before=edit_stop_list),
        "dictionary --why": lanmu("dictionary", "--why", "表示"),
        "suggest": lanmu("suggest"),
        "inspect": lanmu("inspect"),
        "history": lanmu("history"),
        "audit --model nb": lanmu("audit", "--model", "nb"),
        "test, the test part": lanmu("test", next(corpus.glob("test*"), corpus)),
        "compare, 225 settings": lanmu("compare"),
        "predict, the whole corpus": lanmu("predict", *new_text, "--csv"),
        "explain, one headline": lanmu("explain", HEADLINE),
        "tag, the whole corpus": lanmu("tag", text),
        "train --final": lanmu("train", "--final"),
    }
    return dict(zip(jobs, side_by_side(list(jobs.values()), 1), strict=True))


def python(bench: Benchmark) -> Rows:
    yield [
        "Corpus",
        "Model",
        "fit",
        "predict, all",
        "predict, one headline",
        "explain",
        "lanmu.tag",
        "Workspace.run",
        "After an edit",
        "Peak",
    ]
    for name in ("sample", "thuc-titles", "fifth"):
        for model in ("nb", "svm"):
            timing = once(probe("interface", bench.corpus(name), model)._replace(before=start_afresh))
            times = [
                f"{s:.2f} s" if s >= 0.1 else f"{1000 * s:.2f} ms" for s in json.loads(timing.output).values()
            ]
            yield [name, model, *times, f"{timing.megabytes:,.0f} MB"]
