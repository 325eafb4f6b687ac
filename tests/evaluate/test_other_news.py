import json
import shutil
from pathlib import Path

import pytest

from invented import articles, reprint
from lanmu import Workspace
from support import HEALTH, LIST, SPORTS, dictionary, snapshot, table, write, write_folders


@pytest.fixture
def split(lanmu):
    """A trained work folder, whose test documents are in other/."""
    write_folders("c", articles(15, on_subject=0.03))
    write_folders("other", articles(10, start=100, on_subject=0.03))
    return lanmu.json("run", "c", "--test", "other", "--models", "nb,svm")


def test_it_gives_the_figures_and_table_of_run_and_changes_nothing(lanmu, split):
    table_of_run = lanmu("run").out.split("\n\n")[2]
    before = snapshot()
    found = lanmu.json("test", "other")
    assert (found["test_documents"], found["models"], found["unknown_categories"]) == (
        30,
        split["models"],
        {},
    )
    assert table_of_run.startswith("Category") and table_of_run in lanmu("test", "other").out
    assert list(lanmu.json("test", "other", "--model", "NB")["models"]) == ["nb"]
    assert Workspace().test("other", model="svm").models["svm"].accuracy == split["models"]["svm"]["accuracy"]
    assert snapshot() == before


def test_a_model_file_needs_no_work_folder(lanmu, split):
    shutil.move("work/models/svm.lanmu", "saved.lanmu")
    shutil.rmtree("work")
    svm = lanmu.json("test", "other", "--model", "saved.lanmu")["models"]["svm"]
    assert "not at hand" in lanmu("test", "other", "--model", "saved.lanmu").out
    assert svm == split["models"]["svm"] | {"accuracy_without_overlap": None} and not Path("work").exists()


def test_an_outdated_model_is_scored_as_it_is(lanmu, split):
    write(LIST, "\n".join(dictionary()))
    before = snapshot("work/models")
    result = lanmu("test", "other", "--json")
    assert "train them again: nb, svm" in result.err and json.loads(result.out)["models"] == split["models"]
    shutil.rmtree("c")
    assert lanmu.json("test", "other")["models"]["nb"]["accuracy"] == split["models"]["nb"]["accuracy"]
    assert snapshot("work/models") == before


def test_training_documents_and_their_reprints_are_named(lanmu, split):
    write_folders("other", [(c, n, reprint(text, n)) for c, n, text in articles(2, on_subject=0.03)])
    found = lanmu.json("test", "other")
    assert found["problems"]["also_in_training"]["count"] == 6
    assert found["models"]["nb"]["accuracy_without_overlap"] == split["models"]["nb"]["accuracy"]


def test_unknown_categories_are_counted_apart_or_renamed(trained):
    rows = [("體育", SPORTS), ("C000013", HEALTH), ("医疗", HEALTH), ("医疗", HEALTH), ("", SPORTS)]
    write("new.csv", table(["类别", "正文"], rows=rows), "gb18030")
    found = trained.json("test", "new.csv")
    assert (found["test_documents"], found["unknown_categories"]) == (2, {"医疗": 2})
    assert found["models"]["nb"]["accuracy"] == 1 and found["problems"]["unlabelled"]["count"] == 1
    assert "lacks their categories: 2 (医疗 2)" in trained("test", "new.csv").out
    renamed = trained.json("test", "new.csv", "--rename", "医疗=健康")
    assert (renamed["models"]["nb"]["correct"], renamed["unknown_categories"]) == (4, {})
    chosen = trained.json("test", "new.csv", "--categories", "体育")
    assert (chosen["test_documents"], chosen["outside"]) == (1, 3)


def test_a_damaged_file_is_left_out_and_named(trained):
    write_folders("new", [("体育", 1, SPORTS), ("健康", 1, HEALTH)])
    write("new/健康/2.txt", b"\xff\x81\xff\x81" * 20)
    found = trained.json("test", "new")
    assert (found["test_documents"], found["problems"]["damaged"]["ids"]) == (2, ["健康/2.txt"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["new.csv"], "Match them with --rename"),
        (["new.csv", "--rename", "x=天气"], "the model has no such category"),
        (["new.csv", "--rename", "z=体育"], "the corpus has no z"),
        (["new.csv", "--rename", "x"], "one new name"),
        (["new.csv", "--test-ids", "50-60"], "no document is within"),
        (["new.csv", "--model", "svm"], "svm has not been trained"),
        (["new.csv", "--model", "gone.lanmu"], "no such file"),
        (["new.csv", "--work", "elsewhere"], "no model has been trained"),
        (["gone.csv"], "no such file or folder"),
    ],
)
def test_mistakes_get_a_message(trained, arguments, message):
    write("new.csv", table(["label", "text"], rows=[("x", SPORTS), ("y", HEALTH)]))
    assert message in trained.error("test", *arguments)


def test_it_says_when_predict_would_use_a_final_model_instead(lanmu, split):
    assert "final" not in lanmu("test", "other").err
    lanmu("train", "--final", "--models", "nb")
    assert "nb-final.lanmu" in lanmu("test", "other").err
