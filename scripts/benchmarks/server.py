"""The sections on `lanmu serve`. Every server here listens on a free port of the loopback address."""

import itertools
import json
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

import psutil

from benchmarks.jobs import PEERS, Benchmark, Rows, fresh_run, trained_with_peers
from benchmarks.peers import read, text_of
from benchmarks.timing import ENVIRONMENT, Job, once

SERVE = ["-m", "lanmu", "serve", "--port", "0", "--no-browser"]
TICKS_A_ROUND, CLIENTS, LOAD_SECONDS, WINDOW_SECONDS = 5, 16, 2, 15

# It gives the seconds from a click until the browser has drawn a frame with the new figures.
TIME_A_TICK = """box => new Promise((done) => {
  const start = performance.now(), before = document.getElementById("overall");
  const look = () => document.getElementById("overall") === before
    ? requestAnimationFrame(look) : setTimeout(() => done((performance.now() - start) / 1000));
  box.click();
  look();
})"""


@contextmanager
def serving(*arguments: object) -> Iterator[tuple[str, psutil.Process]]:
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=ENVIRONMENT
    ) as child:
        assert child.stdout
        process = psutil.Process(child.pid)
        try:
            yield child.stdout.readline().decode().strip(), process
        finally:
            for one in [*process.children(True), process]:
                one.kill()  # The peer's workers inherit uvicorn's handler, and so ignore a request to end.


def post(connection: HTTPConnection, path: str, body: bytes) -> bytes:
    connection.request("POST", path, body)
    response = connection.getresponse()
    if response.status != 200:
        sys.exit(f"{path} failed: {response.read().decode()}")
    return response.read()


def bodies_of(corpus: Path, size: int) -> list[bytes]:
    texts = list(map(text_of, read(corpus, "test")[0]))
    starts = range(0, len(texts) - size + 1, size)
    return [json.dumps({"texts": texts[at : at + size]}, ensure_ascii=False).encode() for at in starts]


def texts_a_second(address: str, bodies: list[bytes], seconds: float) -> float:
    def client(number: int) -> int:
        count, own = 0, itertools.cycle(bodies[number::CLIENTS])
        with closing(HTTPConnection(urlsplit(address).netloc)) as connection:
            while time.perf_counter() < start + seconds:
                count += len(json.loads(post(connection, "/predict", next(own))))
        return count

    start = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        return sum(pool.map(client, range(CLIENTS))) / (time.perf_counter() - start)


def tick(bench: Benchmark) -> Rows:
    from playwright.sync_api import sync_playwright

    yield ["Corpus", "From a tick to the figures", "Fastest peer", "Speed"]
    for name in ("thuc-titles", "fifth"):
        corpus, ticks, peers = bench.corpus(name), [], []
        once(fresh_run(corpus))
        with serving(*SERVE) as (address, _), sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(address)
            for _round in range(bench.repeat):
                for _tick in range(TICKS_A_ROUND):
                    ticks.append(page.locator(".words input:not(:checked)").first.evaluate(TIME_A_TICK))
                    page.wait_for_selector("#live[data-busy=false]")
                peers.append(once(Job([PEERS, "fastest", corpus])).seconds)
        ours, theirs = median(ticks), median(peers)
        yield [name, f"{ours:.2f} s", f"{theirs:.2f} s", f"{theirs / ours:.1f}×"]


def http(bench: Benchmark) -> Rows:
    yield ["Model", "Articles a request", "Articles a second", "Matching peer", "Speed"]
    corpus = bench.corpus("fifth")
    for name, saved in trained_with_peers(corpus):
        with serving(*SERVE, "--model", name) as (own, _), serving(PEERS, "serve", saved) as (other, _):
            for size in (1, 100):
                bodies = bodies_of(corpus, size)
                rounds = [
                    [texts_a_second(address, bodies, LOAD_SECONDS) for address in (own, other)]
                    for _ in range(1 + bench.repeat)
                ]
                ours, theirs = map(median, zip(*rounds[1:], strict=True))  # The first round warms them up.
                yield [name, size, f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.1f}×"]


def endurance(bench: Benchmark) -> Rows:
    """Clients predict for a minute while a stop word is added every second. Any error ends the benchmark."""
    yield ["Seconds", "Articles a second", "Memory"]
    corpus = bench.corpus("fifth")
    once(fresh_run(corpus))
    bodies = bodies_of(corpus, 10)
    words = (line.split()[0] for line in Path("work", "dict.txt").read_text("utf-8").splitlines())
    with serving(*SERVE) as (address, process), ThreadPoolExecutor(1) as pool:
        parts = urlsplit(address)
        for start in range(0, 60, WINDOW_SECONDS):
            rate, sizes = pool.submit(texts_a_second, address, bodies, WINDOW_SECONDS), []
            while not rate.done():
                with closing(HTTPConnection(parts.netloc)) as connection:
                    post(
                        connection,
                        f"/api/stop-words?{parts.query}",
                        json.dumps({"add": [next(words)]}).encode(),
                    )
                time.sleep(1)
                sizes.append(process.memory_info().rss / 1e6)
            yield [f"{start} to {start + WINDOW_SECONDS}", f"{rate.result():,.0f}", f"{max(sizes):,.0f} MB"]
