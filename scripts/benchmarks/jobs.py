"""What the benchmark's sections share. Each section is a function that yields the rows of a table."""

import json
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmarks.corpora import lay_out
from benchmarks.timing import Job, Timing, once
from lanmu.base.settings import SHIPPED_STOP_LIST, sample_corpus

HERE = Path(__file__).resolve().parents[1]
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


def with_warm_files(job: Job, corpus: Path) -> Job:
    """The job, after a reading of the corpus. Some machines drop unused files from memory within a minute."""

    def before() -> None:
        if job.before:
            job.before()
        for file in corpus.rglob("*.txt"):
            file.read_bytes()

    return job._replace(before=before)


def fresh_run(*arguments: object) -> Job:
    return lanmu("run", *arguments, before=start_afresh)


def trained_with_peers(corpus: Path) -> Iterator[tuple[str, str]]:
    """Train nb and svm, and yield each one's name with the saved model of its matching peer."""
    once(fresh_run(corpus, "--models", "nb,svm"))
    for name, peer_name in {"nb": "fastest", "svm": "accurate"}.items():
        saved = f"{peer_name}.pickle"
        once(Job([PEERS, peer_name, corpus, saved]))
        yield name, saved


def ratio(ours: Timing, theirs: Timing) -> str:
    return f"{theirs.seconds / ours.seconds:.1f}×"


def reported() -> dict[str, Any]:
    return json.loads(Path("work", "report.json").read_bytes())["models"]


class Benchmark:
    def __init__(self, data: Path, repeat: int) -> None:
        self.data, self.repeat = data, repeat

    def corpus(self, name: str) -> Path:
        return sample_corpus() if name == "sample" else lay_out(name, self.data, Path.cwd())
