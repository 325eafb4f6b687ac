import os
import re
import shutil
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from serving import serving
from support import HEALTH, LIST, SAMPLE, dictionary, outcome, sample_documents, snapshot, write


def fresh_outcome(lanmu, *arguments):
    lanmu("run", *arguments, "--work", "fresh")
    return outcome("fresh")


@pytest.mark.system
def test_tick_keeps_the_file_and_gives_the_figures_of_a_fresh_run(lanmu):
    original = write(LIST, "# 我的停用词\r\n记者\r\n\r\n# 其他\r\n问题\r\n", "gbk").read_bytes()
    lanmu("run")
    with serving() as live:
        assert live.edit(add=["医生", "记者"]) == {"added": ["医生"], "removed": []}
        state = live.wait()
        assert LIST.read_bytes() == original + "医生\r\n".encode("gbk")
        assert outcome() == fresh_outcome(lanmu)
        assert "医生" not in dictionary()
        assert f"nb {100 * outcome('fresh')[2]['nb']['accuracy']:.2f}%" in state["summary"]
        assert "Stop words added: 医生" in Path("work/report.html").read_text("utf-8")
        live.edit(remove=["医生"])
        live.wait()
        assert LIST.read_bytes() == original
        assert "医生" in dictionary()


def test_edits_at_once_are_all_kept(lanmu, live):
    words = list(dictionary())[:24]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda word: live.edit(add=[word]), words))
    assert set(words) <= set(live.wait()["stop_words"])
    assert outcome() == fresh_outcome(lanmu)


def test_editor_and_terminal_show_up(lanmu, live):
    opened_in_editor = LIST.read_bytes()
    live.edit(add=["医生"])
    live.wait()
    write(LIST, opened_in_editor + "球队\n".encode())
    assert live.wait(lambda state: "球队" in state["stop_words"])["overwritten"] == ["医生"]
    live.edit(add=["医生"])
    assert live.wait()["overwritten"] == []

    write(LIST, b"\xff\xff\xff")
    assert "stopword.txt" in live.wait(lambda state: state["problem"])["problem"]
    assert live("/predict", {"texts": [HEALTH]}).json()[0]["category"] == "健康"
    write(LIST, opened_in_editor)
    live.wait(lambda state: not state["problem"])

    lanmu("run", "--models", "sum")
    live.wait(lambda state: state["summary"].startswith("sum"))
    assert live("/health").json()["model"] == "sum"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "cause"), [("work", "no model"), (LIST, "is gone"), ("news", "no such file")]
)
def test_what_is_moved_away_is_named_and_never_replaced(lanmu, name, cause):
    lanmu("run", shutil.copytree(SAMPLE, "news"))
    with serving() as live:
        Path(name).rename("away")
        live("/api/options", {})
        assert cause in live.wait(lambda state: state["problem"])["problem"]
        assert not Path(name).exists()
        assert live("/predict", {"texts": [HEALTH]}).json()[0]["category"] == "健康"
        Path("away").rename(name)
        live.wait(lambda state: not state["problem"])


@pytest.mark.slow
def test_memory_stays_level_over_many_edits(lanmu, sogou):
    lanmu("run", sogou, "--train-ids", "1000-1999", "--test-ids", "10-140")
    with serving() as live:
        sizes = []
        for word in list(dictionary())[:30]:
            live.edit(add=[word])
            live.wait()
            sizes.append(psutil.Process(live.process.pid).memory_info().rss)
    assert sizes[-1] < sizes[14] + 150e6  # Each run's results take about 25 MB.


def test_another_list_is_no_lost_edit(lanmu, live):
    live.edit(add=["医生"])
    live.wait()
    lanmu("run", "--stopwords", write("other.txt", "球队\n"))
    state = live.wait(lambda state: state["stop_words"] == ["球队"])
    assert state["overwritten"] == state["notes"] == []


def test_options_are_applied_or_else_forgotten(lanmu, live):
    live("/api/options", {"min_count": "5", "pos": "n,v", "models": "nb"})
    live.wait()
    expected = fresh_outcome(lanmu, "--min-count", 5, "--pos", "n,v", "--models", "nb")
    assert outcome() == expected
    assert "nbb" in live.ask("/api/options", {"models": "nbb"}).json()["error"]
    live("/api/options", {"min_count": 10**6})
    assert "--min-count" in live.wait()["problem"]
    lanmu("run")
    assert outcome() == expected


def test_tick_notices_a_changed_corpus(lanmu):
    lanmu("run", shutil.copytree(SAMPLE, "news"))
    with serving() as live:
        write("news/健康/41.txt", "护士护士护士照顾病人")
        live.edit(add=["医生"])
        live.wait()
        assert outcome() == fresh_outcome(lanmu, "news")


@pytest.mark.skipif(os.name == "nt", reason="a test cannot press Ctrl-C on Windows")
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_files_are_current_after_a_stop(lanmu, live, how):
    live.edit(add=["医生"])
    live.edit(add=["球队"])
    Path("work/predictions.csv").unlink()
    said = live.stop(how)
    assert "Traceback" not in said
    assert outcome() == fresh_outcome(lanmu)
    assert how != signal.SIGINT or (live.process.returncode == 0 and "has stopped" in said)


@pytest.mark.system
def test_port_in_use(lanmu):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in lanmu.error("serve", "--port", port)


def test_empty_folder_says_what_to_run(lanmu):
    assert "lanmu run CORPUS" in lanmu.error("serve", "--port", 0)
    assert not list(Path().iterdir())


def test_word_counts_are_those_of_the_dictionary(project, server):
    html = server("/api/word", word="醫生").text
    counts = {name: int(count) for name, count in re.findall(r"<tr><td[^>]*>(\w+)</td><td>(\d+)</td>", html)}
    assert sum(counts.values()) == dictionary(project / "work")["医生"]
    assert next(iter(counts)) == "健康"
    assert "<mark>医生</mark>" in html
    assert "Weight in nb-idf" in html


def test_document_is_shown_whole(server):
    texts = {"".join(text.split()) for _, _, text in sample_documents()}
    for position in (0, 77, 199):
        shown = server("/api/document", position=position).text.partition('class="text" lang="zh">')[2]
        assert "<mark>" in shown
        assert re.sub(r"<[^>]+>|\s", "", shown) in texts


@pytest.mark.parametrize(
    "query",
    [{"position": -1}, {"position": 200}, {"position": "x"}, {"model": "../models/nb.lanmu"}],
    ids=str,
)
def test_document_that_is_not_there(server, query):
    assert "Reload the page" in server.ask("/api/document", **query).json()["error"]


@pytest.mark.parametrize("arguments", [(), ("--model", "nb-idf")], ids=["the page", "one model"])
def test_a_server_never_trains_on_changed_documents_unasked(lanmu, arguments):
    lanmu("run", shutil.copytree(SAMPLE, "news"))
    saved = snapshot("work/models")
    with serving(*arguments) as live:
        assert live("/health").json()["out_of_date"] is False
        Path("news/健康").rename("news/其他")
        deadline = time.monotonic() + 30
        while not live("/health").json()["out_of_date"]:
            assert time.monotonic() < deadline
    with serving(*arguments) as live:
        assert live("/health").json()["out_of_date"] is True
        assert live("/predict", {"texts": [HEALTH]}).json()[0]["category"] == "健康"
        assert snapshot("work/models") == saved
        if not arguments:
            assert "Train again" in live("/").text
            live("/api/options", {})
            live.wait(lambda state: state["page"])
            assert live("/predict", {"texts": [HEALTH]}).json()[0]["category"] == "其他"
            assert live("/health").json()["out_of_date"] is False
