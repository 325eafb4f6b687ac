"""Timing whole processes, side by side."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from statistics import median
from typing import NamedTuple

import psutil

# An installed package has its bytecode, so an editable one may write its own.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


class Job(NamedTuple):
    arguments: Sequence[object]  # for Python
    before: Callable[[], object] | None = None
    env: dict[str, str] | None = None
    cores: int | None = None  # if it may use only so many


class Timing(NamedTuple):
    seconds: float
    megabytes: float  # the peak resident memory of the process and its children, sampled
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def once(job: Job) -> Timing:
    if job.before:
        job.before()
    peak, done = 0, threading.Event()

    def watch(pid: int) -> None:
        nonlocal peak
        while not done.wait(0.05):
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                peak = max(peak, sum(one.memory_info().rss for one in [process, *process.children(True)]))

    command, env = [sys.executable, *map(str, job.arguments)], ENVIRONMENT | (job.env or {})
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=output, stderr=subprocess.PIPE, env=env) as child:
            if job.cores:  # Python takes longer than this to start its first thread.
                process = psutil.Process(child.pid)
                process.cpu_affinity(process.cpu_affinity()[: job.cores])
            threading.Thread(target=watch, args=[child.pid], daemon=True).start()
            _, errors = child.communicate()
        seconds = time.perf_counter() - start
        done.set()
        if child.returncode:
            sys.exit(f"{' '.join(command)} failed:\n{errors.decode(errors='replace')}")
        output.seek(0)
        return Timing(seconds, peak / 1e6, output.read(1 << 20).decode(errors="replace"))


def side_by_side(jobs: Sequence[Job], repeat: int) -> list[Timing]:
    """Each job's median time and highest peak. They take turns, so that a slow spell hits them all."""
    rounds = [[once(job) for job in jobs] for _ in range(repeat)]
    return [
        Timing(median(run.seconds for run in runs), max(run.megabytes for run in runs), runs[-1].output)
        for runs in zip(*rounds, strict=True)
    ]
