import json
import shutil
import zipfile
from pathlib import Path

import pytest

from invented import articles, reprint
from lanmu import Classifier, Workspace
from support import HEALTH, LIST, ROOT, SPORTS, dictionary, snapshot, table, write, write_folders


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
    assert table_of_run.startswith("Category")
    assert table_of_run in lanmu("test", "other").out
    assert list(lanmu.json("test", "other", "--model", "NB")["models"]) == ["nb"]
    assert Workspace().test("other", model="svm").models["svm"].accuracy == split["models"]["svm"]["accuracy"]
    assert snapshot() == before


def test_a_model_file_needs_no_work_folder(lanmu, split):
    shutil.move("work/models/svm.lanmu", "saved.lanmu")
    shutil.rmtree("work")
    svm = lanmu.json("test", "other", "--model", "saved.lanmu")["models"]["svm"]
    assert svm == split["models"]["svm"]
    assert not Path("work").exists()


def test_an_outdated_model_is_scored_as_it_is(lanmu, split):
    write(LIST, "\n".join(dictionary()))
    before = snapshot("work/models")
    result = lanmu("test", "other", "--json")
    assert "The svm model is out of date" in result.err
    assert json.loads(result.out)["models"] == split["models"]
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
    assert found["models"]["nb"]["accuracy"] == 1
    assert found["problems"]["unlabelled"]["count"] == 1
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


@pytest.mark.parametrize("model", [(), ("--model", "work/models/nb.lanmu")], ids=["by name", "as a file"])
def test_overlap_is_judged_by_what_the_model_learned(lanmu, split, model):
    Path("moved").mkdir()
    for category in "abc":
        Path("moved", category).mkdir()
        Path("c", category, "1.txt").rename(Path("moved", category, "1.txt"))
    write_folders("moved", articles(1, start=200))
    write_folders("c", articles(1, start=200))  # The corpus has these by now, but no model has seen them.
    overlap = lanmu.json("test", "moved", *model)["problems"]["also_in_training"]
    assert overlap["ids"] == ["a/1.txt", "b/1.txt", "c/1.txt"]


@pytest.mark.parametrize("words", [6, 200], ids=["headlines", "articles"])
def test_a_final_model_is_not_scored_on_reprints_of_its_texts(lanmu, words):
    documents = articles(30, words=words, on_subject=0.6)
    lanmu("segment", write_folders("c", documents))
    lanmu("train", "--final", "--min-count", "1")
    write_folders("again", [(c, n, f"转载：{text}") for c, n, text in documents] + articles(2, start=100))
    report = lanmu.json("test", "again", "--model", "work/models/nb-final.lanmu")
    assert (report["test_documents"], report["problems"]["learned_by_final"]["count"]) == (6, 90)


def test_a_classifiers_file_knows_its_texts_without_holding_them(lanmu):
    labels, _, texts = zip(*articles(100), strict=True)
    Classifier(min_count=10).fit(texts, labels).save("saved.lanmu")
    write_folders("again", [(c, n, reprint(text, n)) for c, n, text in articles(5)])
    assert (
        lanmu.json("test", "again", "--model", "saved.lanmu")["problems"]["also_in_training"]["count"] == 15
    )
    with zipfile.ZipFile("saved.lanmu") as file:
        kept = [one.file_size for one in file.infolist() if one.filename.startswith(("sketch", "finger"))]
    assert sum(kept) < 80 * len(texts)
    assert texts[0][:6].encode() not in Path("saved.lanmu").read_bytes()


@pytest.mark.parametrize("name", ["nb", "nb-final"])
def test_an_older_file_says_that_it_cannot_be_checked(lanmu, name):
    write("new.csv", table(["label", "text"], rows=[("健康", HEALTH + "了"), ("运动", SPORTS + "了")]))
    Classifier.load(ROOT / f"tests/data/0.2.0/{name}.lanmu").save("again.lanmu")
    assert "cannot tell which of these documents" in lanmu("test", "new.csv", "--model", "again.lanmu").out
