"""A real Dask scheduler and two workers, all on loopback."""

import json
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from lanmu.base import workers
from lanmu.corpus import document
from support import outcome, sample_documents, write

DASK = [sys.executable, "-m", "dask"]


@pytest.fixture
def cluster(tmp_path):
    """Yields the address, and a function that starts a worker."""
    file, started = tmp_path / "scheduler.json", []

    def start(*arguments):
        options = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [*DASK, *arguments, *options, "--scheduler-file", str(file)]
        started.append(subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=Path(sys.prefix)))
        return started[-1]

    start("scheduler", "--port", "0")
    try:
        deadline = time.monotonic() + 60
        while not (file.exists() and file.stat().st_size):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        worker = ["worker", "--no-nanny", "--nthreads", "1", "--local-directory", str(tmp_path / "dask")]
        yield json.loads(file.read_text())["address"], lambda: start(*worker)
    finally:
        for process in started:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_local_results_even_when_a_worker_dies(lanmu, cluster, monkeypatch):
    from distributed import Client

    address, start_worker = cluster
    with monkeypatch.context() as patch:
        patch.setattr(workers, "WORKER_SECONDS", 0.2)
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
    assert outcome() == outcome("local") and "wi-fi 160" in Path("work/dict.txt").read_text("utf-8")
    assert lanmu.json_lines("predict", "news.tsv", "--scheduler", address) == expected

    real, shards = workers._Parcel.__init__, iter(range(10**6))

    def kill_part_way(self, content):
        if next(shards) == 9:
            doomed.kill()
        real(self, content)

    monkeypatch.setattr(workers._Parcel, "__init__", kill_part_way)
    lanmu("run", *options, "--scheduler", address, "--work", "again")
    assert doomed.poll() is not None and outcome("again") == outcome("local")


def test_an_unreachable_scheduler(lanmu, monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.5)
    with socket.socket() as closed:  # Ours, and not listening.
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        assert "no Dask scheduler answers" in lanmu.error("run", "--scheduler", address)


def test_a_missing_extra(lanmu, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert '".[dask]"' in lanmu.error("run", "--scheduler", "tcp://127.0.0.1:1")
