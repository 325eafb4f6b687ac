import random
import re
import shutil
from itertools import pairwise
from pathlib import Path

import pytest

from filling import SPLIT, mislabelled_rows, write_corpus
from lanmu import Classifier, Workspace
from support import HEALTH, LIST, SAMPLE, sample_documents, snapshot, write, write_folders


def test_the_final_model_learns_from_everything_and_leaves_the_evaluated_ones(trained):
    before = snapshot("work")
    assert "all 200 labelled documents" in trained("train", "--final").out
    assert all(
        Path(path).read_bytes() == content for path, content in before.items() if ".lanmu" not in path.parts
    )
    categories, _, texts = zip(*sample_documents(), strict=True)
    expected = Classifier("nb-idf").fit(texts, categories)
    final = Classifier.load(Workspace().model_path(final=True))
    assert final.decision_function(texts) == pytest.approx(expected.decision_function(texts))
    assert "the final nb-idf" in trained("predict", stdin=HEALTH).err
    assert "up to date" in trained("train", "--final").out
    assert (
        trained.json("run")["train_documents"]
        == Classifier.load(Workspace().model_path()).model_.about.train_documents
        == 160
    )


def test_an_outdated_final_model_is_used_as_it_is_and_says_so(lanmu):
    lanmu("segment", write_corpus(rows := mislabelled_rows()), *SPLIT)
    lanmu("train", "--models", "nb")
    lanmu("train", "--final", "--models", "svm")
    saved = Path("work/models/svm-final.lanmu").read_bytes()
    assert "out of date" not in lanmu("predict", stdin=HEALTH).err
    write_corpus(rows[:-1])  # Only a test document has gone.
    assert "The final svm model is out of date" in lanmu("predict", stdin=HEALTH).err
    assert "There is no final nb model" in lanmu("predict", "--model", "nb", stdin=HEALTH).err
    Path("news.csv").unlink()
    assert "cannot tell whether" in lanmu("explain", stdin=HEALTH).err
    assert Path("work/models/svm-final.lanmu").read_bytes() == saved


def test_a_final_model_is_never_scored_on_its_own_documents(trained):
    trained("train", "--final")
    Classifier.load("work/models/nb-final.lanmu").save("copy.lanmu")
    assert "cannot test it" in trained.error("test", SAMPLE, "--model", "copy.lanmu")
    write_folders("mixed", [*sample_documents(2), ("健康", 9, HEALTH)])
    report = trained.json("test", "mixed", "--model", "copy.lanmu")
    assert (report["test_documents"], report["problems"]["learned_by_final"]["count"]) == (1, 10)
    assert trained.json("test", "mixed")["test_documents"] == 11


def shift_labels(rows):
    return write_corpus([(row[0], following[1], row[2]) for row, following in pairwise(rows)])


def interleaved_rows():
    return random.Random(0).sample(mislabelled_rows(), 90)


CHANGES = {
    "shifted labels": shift_labels,
    "a new text": lambda rows: write_corpus([*rows, ("new", "a", HEALTH)]),
    "a stop word": lambda rows: write(LIST, rows[0][2][:2]),
}


@pytest.mark.parametrize("change", CHANGES)
def test_commands_that_answer_use_the_saved_model_and_change_nothing(lanmu, change):
    lanmu("run", write_corpus(rows := interleaved_rows()))
    write_corpus(rows[:9], "other.csv")
    commands = [("predict", "other.csv"), ("explain",), ("test", "other.csv"), ("inspect",)]
    expected = [lanmu(*command, stdin=rows[0][2]).out for command in commands]
    CHANGES[change](rows)
    before = snapshot()
    results = [lanmu(*command, stdin=rows[0][2]) for command in commands]
    Workspace().model_path()
    assert [result.out for result in results] == expected
    assert all("model is out of date" in result.err for result in results)
    assert snapshot() == before


def test_a_copied_project_is_not_out_of_date(lanmu, monkeypatch):
    Path("first").mkdir()
    monkeypatch.chdir("first")
    lanmu("run", write_corpus(mislabelled_rows()))
    monkeypatch.chdir(shutil.copytree(".", "../second"))
    assert "date" not in lanmu("predict", stdin=HEALTH).err


def test_a_model_that_was_never_trained_is_refused_with_a_command_that_trains_it(lanmu):
    lanmu("run", write_corpus(mislabelled_rows()), "--work", "mine")
    command = re.search("`lanmu (.*?)`", lanmu.error("predict", "--model", "cnb", "--work", "mine"))[1]
    lanmu(*command.replace('"', "").split())
    assert "Model: cnb" in lanmu("predict", "--model", "cnb", "--work", "mine").err


def test_a_model_that_has_learned_nothing_is_called_that(lanmu):
    rows = interleaved_rows()
    assert "learned nothing" not in lanmu("run", write_corpus(rows)).out
    shift_labels(rows)
    assert "nb has learned nothing" in lanmu("run").out
    assert "nb has learned nothing" in Path("work/report.html").read_text("utf-8")


def test_the_page_and_every_command_mean_the_same_model(lanmu):
    """On these documents `nb` is at least as accurate, so the test documents would choose that."""
    scores = lanmu.json("run", write_corpus(mislabelled_rows()))["models"]
    assert scores["nb"]["accuracy"] >= scores["nb-idf"]["accuracy"]
    assert "The most telling words for nb-idf<" in Path("work/report.html").read_text("utf-8")
    assert lanmu.json("inspect")["model"] == lanmu.json("explain", stdin=HEALTH)["model"] == "nb-idf"
