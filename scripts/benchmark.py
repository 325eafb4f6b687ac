"""Time lanmu against its peers, and print Markdown tables. docs/benchmarks.md gives the method.

pip install -e ".[benchmark]"
python scripts/benchmark.py DATA [--only run,svm] [--repeat 5]
"""

import argparse
import json
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import chdir
from pathlib import Path
from statistics import mean, median
from typing import Any

from benchmarks.corpora import lay_out, other_news, write_table
from benchmarks.peers import SIZES
from benchmarks.timing import Job, Timing, once, side_by_side
from lanmu.base.settings import SHIPPED_STOP_LIST, sample_corpus

HERE = Path(__file__).resolve().parent
PEERS = HERE / "benchmarks" / "peers.py"
STOP_LIST, HEADLINE = Path("stopwords", "stopword.txt"), Path("headline.txt")
Rows = Iterator[Sequence[object]]  # The first is the header.


def lanmu(*arguments: object, before: Any = None) -> Job:
    return Job(["-m", "lanmu", *arguments], before)


def probe(*arguments: object) -> Job:
    return Job(["-m", "benchmarks.probes", *arguments], env={"PYTHONPATH": str(HERE)})


def start_afresh() -> None:
    shutil.rmtree("work", ignore_errors=True)
    STOP_LIST.parent.mkdir(exist_ok=True)
    shutil.copyfile(SHIPPED_STOP_LIST, STOP_LIST)


def edit_stop_list() -> None:
    """Add the dictionary's commonest word."""
    with STOP_LIST.open("ab") as file:
        file.write(Path("work", "dict.txt").read_bytes().partition(b"\n")[0] + b"\n")


def fresh_run(*arguments: object) -> Job:
    return lanmu("run", *arguments, before=start_afresh)


def ratio(ours: Timing, theirs: Timing) -> str:
    return f"{theirs.seconds / ours.seconds:.1f}×"


def reported() -> dict[str, Any]:
    return json.loads(Path("work", "report.json").read_bytes())["models"]


class Benchmark:
    def __init__(self, data: Path, repeat: int) -> None:
        self.data, self.repeat = data, repeat

    def corpus(self, name: str) -> Path:
        return sample_corpus() if name == "sample" else lay_out(name, self.data, Path.cwd())

    def tagging(self) -> Rows:
        yield ["Tagger, one core", "Million characters/s", "Against rjieba"]
        runs = [json.loads(once(probe("tagging", self.corpus("fifth"))).output) for _ in range(self.repeat)]
        rates = {
            name: median(run["characters"] / run[name] / 1e6 for run in runs) for name in ("lanmu", "rjieba")
        }
        yield from ([name, f"{rate:.1f}", f"{rate / rates['rjieba']:.1f}×"] for name, rate in rates.items())
        with tempfile.TemporaryDirectory() as empty:
            first = once(Job(["-m", "lanmu", "tag", HEADLINE], env={"LANMU_CACHE": empty}))
        yield ["lanmu's one-time compile", f"{first.seconds:.1f} s", ""]

    def run(self) -> Rows:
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
            corpus = self.corpus(name)
            jobs = [
                fresh_run(corpus, "--json"),
                lanmu("run", before=edit_stop_list),
                Job([PEERS, "fastest", corpus]),
            ]
            full, again, peer = side_by_side(jobs, self.repeat)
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

    def svm(self) -> Rows:
        yield [
            "Corpus",
            "svm",
            "Most accurate peer",
            "Speed",
            "Accuracy",
            "Peer's",
            "Calibration error: svm, nb",
        ]
        for name in ("fifth", "classic", "nine", "fifth-cars", "thuc-titles", "tnews", "sogou-xml"):
            corpus = self.corpus(name)
            jobs = [fresh_run(corpus, "--models", "svm"), Job([PEERS, "accurate", corpus])]
            ours, peer = side_by_side(
                jobs, self.repeat if name in ("thuc-titles", "tnews", "sogou-xml") else 1
            )
            once(lanmu("run", "--models", "svm,nb"))
            accuracies = [
                f"{share:.2%}" for share in (reported()["svm"]["accuracy"], json.loads(peer.output)["svm"])
            ]
            errors = ", ".join(f"{model['calibration_error']:.3f}" for model in reported().values())
            yield [name, ours, peer, ratio(ours, peer), *accuracies, errors]

    def other(self) -> Rows:
        yield [
            "Test documents",
            "Count",
            "svm",
            "Its confidence",
            "nb",
            "Its confidence",
            "Most accurate peer",
        ]
        corpus = self.corpus("fifth")
        once(fresh_run(corpus, "--models", "nb,svm"))
        once(Job([PEERS, "accurate", corpus, "accurate.pickle"]))
        for title, rows in other_news(corpus, self.data).items():
            write_table(Path("other"), "test", rows)
            table, cells = Path("other", "test.txt"), []
            scores = json.loads(once(lanmu("test", table, "--json")).output)
            for name in ("svm", "nb"):
                answers = once(
                    lanmu("predict", table, "--text-column", "1", "--model", name, "--json")
                ).output
                confidence = mean(json.loads(line)["confidence"] or 0 for line in answers.splitlines())
                cells += [f"{scores['models'][name]['accuracy']:.2%}", f"{confidence:.1%}"]
            peer = json.loads(once(Job([PEERS, "score", "accurate.pickle", "other"])).output)
            yield [title, f"{scores['test_documents']:,}", *cells, f"{peer:.2%}"]

    def compare(self) -> Rows:
        yield ["4 selectors × 6 sizes × 5 folds", "lanmu compare", "GridSearchCV", "Speed"]
        once(fresh_run(self.corpus("fifth")))
        once(probe("counts", "work", "counts.pickle"))
        sweep = lanmu("compare", "--models", "nb", "--max-words", ",".join(map(str, SIZES)))
        ours, peer = side_by_side([sweep, Job([PEERS, "grid", "counts.pickle"])], self.repeat)
        yield ["fifth", ours, peer, ratio(ours, peer)]

    def predict(self) -> Rows:
        yield ["Model", "17,910 files", "Matching peer", "Speed", "One headline"]
        corpus = self.corpus("fifth")
        once(fresh_run(corpus, "--models", "nb,svm"))
        for name, peer_name in {"nb": "fastest", "svm": "accurate"}.items():
            saved = f"{peer_name}.pickle"
            once(Job([PEERS, peer_name, corpus, saved]))
            jobs = [lanmu("predict", path, "--model", name, "--csv") for path in (corpus, HEADLINE)]
            ours, one, peer = side_by_side([*jobs, Job([PEERS, "predict", saved, corpus])], self.repeat)
            yield [name, ours, peer, ratio(ours, peer), one]

    def commands(self) -> Rows:
        names = ("sample", "thuc-titles", "fifth", "fifth-x10")
        yield ["Command", *names]
        columns = [self._every_command(self.corpus(name)) for name in names]
        yield from ([label, *(column[label] for column in columns)] for label in columns[0])

    def _every_command(self, corpus: Path) -> dict[str, Timing]:
        text, encoding = Path("text.txt"), "gb18030" if corpus.name.startswith("fifth") else "utf-8"
        with text.open("w", encoding="utf-8") as file:
            file.writelines(
                path.read_text(encoding, "replace") + "\n" for path in sorted(corpus.rglob("*.txt"))
            )
        new_text = ["--lines", text] if corpus.name == "thuc-titles" else [corpus]
        jobs = {
            "--help": lanmu("--help"),
            "segment": lanmu("segment", corpus, before=start_afresh),
            "dictionary": lanmu("dictionary"),
            "train": lanmu("train"),
            "evaluate": lanmu("evaluate"),
            "scripts/4_evaluate.py": Job(
                [HERE / "4_evaluate.py", "--work", "work", "--stopwords", STOP_LIST]
            ),
            "run, from nothing": fresh_run(corpus),
            "run, after an edit": lanmu("run", before=edit_stop_list),
            "dictionary --why": lanmu("dictionary", "--why", "表示"),
            "suggest": lanmu("suggest"),
            "compare, 225 settings": lanmu("compare"),
            "predict, the whole corpus": lanmu("predict", *new_text, "--csv"),
            "explain, one headline": lanmu("explain", HEADLINE),
            "tag, the whole corpus": lanmu("tag", text),
        }
        return dict(zip(jobs, side_by_side(list(jobs.values()), 1), strict=True))

    def python(self) -> Rows:
        yield [
            "Corpus",
            "Model",
            "fit",
            "predict, all",
            "predict, one headline",
            "explain",
            "lanmu.tag",
            "Peak",
        ]
        for name in ("sample", "thuc-titles", "fifth", "fifth-x10"):
            for model in ["nb"] if name == "fifth-x10" else ["nb", "svm"]:
                timing = once(probe("interface", self.corpus(name), model))
                times = [
                    f"{s:.2f} s" if s >= 0.1 else f"{1000 * s:.2f} ms"
                    for s in json.loads(timing.output).values()
                ]
                yield [name, model, *times, f"{timing.megabytes:,.0f} MB"]


SECTIONS = ("tagging", "run", "svm", "other", "compare", "predict", "commands", "python")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds the public corpora")
    parser.add_argument("--only", default=",".join(SECTIONS), help="sections: %(default)s")
    parser.add_argument("--repeat", type=int, default=5, help="runs of each side-by-side timing")
    parser.add_argument("--scratch", type=Path, help="keep the laid-out corpora (1 GB) in this folder")
    options = parser.parse_args()
    sections, benchmark = options.only.split(","), Benchmark(options.data.resolve(), options.repeat)
    if not (options.data / "sogou").is_dir() or not set(sections) <= set(SECTIONS):
        parser.error(f"DATA must hold sogou/, and --only must choose from {', '.join(SECTIONS)}")
    with tempfile.TemporaryDirectory() as temporary:
        # Always a folder of its own, since the benchmark deletes work/ and rewrites the stop list.
        scratch = Path(options.scratch or temporary, "lanmu-benchmark")
        scratch.mkdir(parents=True, exist_ok=True)
        with chdir(scratch):
            HEADLINE.write_text("央行下调存款准备金率，银行股午后走强", "utf-8")
            once(fresh_run(sample_corpus(), "--models", "nb,svm"))  # Compile, and write the bytecode.
            for section in sections:
                for number, row in enumerate(getattr(benchmark, section)()):
                    rule = "\n" + "|---" * len(row) + "|" if number == 0 else ""
                    print(f"| {' | '.join(map(str, row))} |{rule}", flush=True)
                print()


if __name__ == "__main__":
    main()
