import json
import os
import socket
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import closing
from pathlib import Path

import opencc
import pytest

from lanmu import LanmuError
from lanmu.base import cluster as clusters
from lanmu.corpus import document
from support import HEALTH, lines, outcome, sample_documents, write

DASK = [sys.executable, "-m", "dask"]


pytestmark = pytest.mark.slow
NO_LANMU = "import sys; sys.path[:] = [path for path in sys.path if not path.endswith('pipeline')]"
OLD_LANMU = "import lanmu; lanmu.__version__ = '0.0.9'"
OLD_DASK = "import dask, distributed; dask.__version__ = '2020.1.0'"
OTHER_CODE = "from lanmu.base import source; source._read = lambda *_: ('', [])"


def altered(folder, code):
    """An environment in which Python runs this code as it starts."""
    site = write(Path(tempfile.mkdtemp(dir=folder), "sitecustomize.py"), code).parent
    return os.environ | {"PYTHONPATH": os.pathsep.join([str(site), os.environ.get("PYTHONPATH", "")])}


@pytest.fixture
def cluster(tmp_path, request):
    """Yields the address, a function that starts a worker, and the scheduler's process."""
    file, started = tmp_path / "scheduler.json", []

    def start(*arguments, env=None):
        options = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [*DASK, *arguments, *options, "--scheduler-file", str(file)]
        started.append(subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=Path(sys.prefix), env=env))
        return started[-1]

    scheduler = start("scheduler", "--port", "0", env=altered(tmp_path, getattr(request, "param", "")))
    try:
        deadline = time.monotonic() + 60
        while not (file.exists() and file.stat().st_size):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        worker = ["worker", "--no-nanny", "--nthreads", "1", "--local-directory", str(tmp_path / "dask")]
        yield (
            json.loads(file.read_text())["address"],
            lambda code="": start(*worker, env=altered(tmp_path, code)),
            scheduler,
        )
    finally:
        for process in started:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_local_results_even_when_a_worker_dies(lanmu, cluster, monkeypatch):
    from distributed import Client

    address, start_worker, _ = cluster
    with monkeypatch.context() as patch:
        patch.setattr(clusters, "WORKER_SECONDS", 0.2)
        assert "has no workers" in lanmu.error("run", "--scheduler", address)
    doomed, _ = start_worker(), start_worker()
    rows = (f"{c}\t{text.replace(chr(10), ' ')}，元宇宙WI-FI\n" for c, _, text in sample_documents())
    options = [
        write("news.tsv", "".join(rows)),
        "--user-dict",
        write("user.txt", "元宇宙\nWi-Fi"),
        "--models",
        "nb,svm",
    ]
    lanmu("run", *options, "--work", "local")
    expected = lanmu.json_lines("predict", "news.tsv", "--work", "local")
    monkeypatch.setattr(document, "BATCH_DOCUMENTS", 10)
    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=60)
        lanmu("run", *options, "--scheduler", address)
        assert all(client.run(lambda: "lanmu.tagger.kernels" in sys.modules).values())
    assert outcome() == outcome("local")
    assert "wi-fi 160" in Path("work/dict.txt").read_text("utf-8")
    assert lanmu.json_lines("predict", "news.tsv", "--scheduler", address) == expected

    real, shards = clusters.Parcel.__init__, iter(range(10**6))

    def kill_part_way(self, content):
        if next(shards) == 9:
            doomed.kill()
        real(self, content)

    monkeypatch.setattr(clusters.Parcel, "__init__", kill_part_way)
    lanmu("run", *options, "--scheduler", address, "--work", "again")
    assert doomed.poll() is not None
    assert outcome("again") == outcome("local")


def test_a_cluster_reads_and_checks_as_one_machine_does(lanmu, cluster, monkeypatch):
    address, start_worker, _ = cluster
    start_worker()
    traditional, page = opencc.OpenCC("s2t").convert, "<html><body><article><p>{}</p></article></body></html>"
    with zipfile.ZipFile("news.zip", "w") as archive:
        for category, number, text in sample_documents(20):
            own = [text, traditional(text), page.format(text)][number % 3]
            archive.writestr(f"{category}/{number}.txt", own.encode("gb18030"))
            archive.writestr(
                f"{category}/{number + 100}.txt", f"据报道，{text}" if number == 3 else own + "。"
            )
        archive.writestr("健康/900.txt", b"\xff\xff\xff")
        archive.writestr("健康/901.txt", traditional(HEALTH * 9).encode("big5", "ignore"))
    table = write("new.csv", lines("{c},{text}", [("label", 0, "text"), *[("健康", 0, HEALTH)] * 30]), "gbk")
    monkeypatch.setattr(document, "BATCH_DOCUMENTS", 25)

    def results(work, *where):
        options = ["--work", work, *where]
        report = lanmu.json("run", "news.zip", "--models", "nb,svm", *options)
        audit, tested = lanmu.json("audit", *options), lanmu.json("test", table, *options)
        lanmu("train", "--final", *options)
        lanmu("predict", table, "--output", f"{work}.csv", *options)
        return report["problems"], outcome(work), audit, tested, Path(f"{work}.csv").read_bytes()

    local = results("local")
    assert all(local[0][kind]["count"] for kind in ("damaged", "gibberish", "reprints"))
    assert results("far", "--scheduler", address) == local


def test_an_unreachable_scheduler(lanmu, monkeypatch):
    monkeypatch.setattr(clusters, "CONNECT_SECONDS", 0.5)
    with socket.socket() as closed:  # Ours, and not listening.
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        assert "no Dask scheduler answers" in lanmu.error("run", "--scheduler", address)


def test_a_missing_extra(lanmu, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert '".[dask]"' in lanmu.error("run", "--scheduler", "tcp://127.0.0.1:1")


def test_a_worker_with_other_code_is_named(lanmu, cluster):
    from distributed import Client

    address, start_worker, _ = cluster
    causes = {
        NO_LANMU: "not have lanmu",
        OLD_LANMU: "lanmu 0.0.9",
        OLD_DASK: "dask 2020.1.0",
        OTHER_CODE: "differs",
    }
    for code, cause in causes.items():
        worker = start_worker(code)
        message = lanmu.error("run", "--scheduler", address)
        assert cause in message
        assert "the worker tcp://127.0.0.1" in message
        worker.kill()
        with Client(address, set_as_default=False) as client:
            while client.nthreads():
                time.sleep(0.05)


@pytest.mark.parametrize("cluster", [NO_LANMU], indirect=True)
def test_a_scheduler_without_lanmu_is_named(lanmu, cluster):
    address, start_worker, _ = cluster
    start_worker()
    assert "the scheduler does not have lanmu" in lanmu.error("run", "--scheduler", address)


@pytest.mark.parametrize(
    ("victim", "cause"), [("worker", "has no workers"), ("scheduler", "the cluster failed")]
)
def test_losing_the_last_worker_or_the_scheduler_ends_the_run(lanmu, cluster, monkeypatch, victim, cause):
    address, start_worker, scheduler = cluster
    processes = {"worker": start_worker(), "scheduler": scheduler}
    monkeypatch.setattr(document, "BATCH_DOCUMENTS", 10)
    monkeypatch.setattr(clusters, "REPLACEMENT_SECONDS", 0.5)
    monkeypatch.setattr(clusters, "CONNECT_SECONDS", 1)
    real, parcels = clusters.Parcel.__init__, iter(range(10**6))

    def kill_part_way(self, content):
        if next(parcels) == 5:
            processes[victim].kill()
        real(self, content)

    monkeypatch.setattr(clusters.Parcel, "__init__", kill_part_way)
    assert cause in lanmu.error("run", "--scheduler", address)


def test_the_last_worker_dies_with_a_result_that_was_not_fetched(cluster, monkeypatch):
    address, start_worker, _ = cluster
    worker = start_worker()
    monkeypatch.setattr(clusters, "WORKER_SECONDS", 60)
    monkeypatch.setattr(clusters, "REPLACEMENT_SECONDS", 0.2)
    with closing(clusters.Cluster(address, 1)) as workers:
        future = workers.client.submit(abs, -1)
        while not future.done():
            time.sleep(0.05)
        worker.kill()
        worker.wait()
        monkeypatch.setattr(type(future), "done", lambda _: True)  # as it is until the client hears of it
        with pytest.raises(LanmuError, match="has no workers"):
            workers._result(future)
