import subprocess
from pathlib import Path

import pytest

from lanmu.segment import store
from support import COMMAND, DOCUMENTS, HEALTH, outcome, sample_documents, write, write_folders

pytestmark = pytest.mark.system


def test_two_runs_in_one_work_folder(lanmu):
    runs = [subprocess.Popen([*COMMAND, "run"], stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    lanmu("run", "--work", "fresh")
    assert outcome() == outcome("fresh")


def test_a_work_folder_keeps_its_stop_list_from_another_folder(lanmu, monkeypatch):
    write("stopwords/stopword.txt", "医院")
    lanmu("train")
    Path("sub").mkdir()
    monkeypatch.chdir("sub")
    assert lanmu.json_lines("predict", "--work", "../work", stdin="医院")[0]["category"] is None
    assert not list(Path().iterdir())


def test_another_corpus_sets_the_earlier_results_aside(lanmu):
    lanmu("run", write_folders("first", sample_documents(20)), "--models", "nb,svm", "--min-count", "2")
    lanmu("compare", "--models", "nb")
    names = ["models/nb.lanmu", "models/svm.lanmu", "compare.csv", "compare.svg", "report.html", "dict.txt"]
    before = [Path("work", name).read_bytes() for name in names]
    write("work/notes.txt", "my own")
    assert "one category only" in lanmu.error("run", write_folders("one", DOCUMENTS[:5]))
    assert lanmu.json_lines("predict", stdin=HEALTH)[0]["category"] == "健康"

    aside = Path("work/earlier/first-1")
    assert f"now in {aside}" in lanmu("segment", write_folders("second", DOCUMENTS)).err
    assert [(aside / name).read_bytes() for name in names] == before
    assert "--min-count 2" in (aside / "command.txt").read_text("utf-8")
    assert not any(Path("work", name).exists() for name in names)
    assert Path("work/notes.txt").exists()
    assert "no model has been trained" in lanmu.error("predict", stdin=HEALTH)


def test_an_interrupted_change_of_corpus_loses_nothing(lanmu, monkeypatch):
    lanmu("run", write_folders("first", sample_documents(20)), "--min-count", "2")

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(store, "tag_shard", interrupt)
        assert lanmu.attempt("run", write_folders("second", DOCUMENTS)).status == 130
    assert "no model has been trained" in lanmu.error("predict", stdin=HEALTH)
    assert "earlier" in lanmu("run").err
    assert Path("work/earlier/first-1/models/nb.lanmu").exists()


def test_a_comparison_of_another_corpus_follows_that_corpus(trained):
    trained("compare", "--models", "nb")
    of_sample = Path("work/compare.csv").read_bytes()
    trained("compare", write_folders("second", DOCUMENTS), "--models", "nb")
    assert Path("work/earlier/sample-1/compare.csv").read_bytes() == of_sample
    assert trained.json_lines("predict", stdin=HEALTH)[0]["category"] == "健康"
    trained("run", "second")
    assert Path("work/compare.csv").exists()
    assert "<polyline" in Path("work/report.html").read_text("utf-8")
