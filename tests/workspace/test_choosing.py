from pathlib import Path

import pytest

from filling import SPLIT, mislabelled_rows, write_corpus
from lanmu import Classifier, Workspace
from support import HEALTH, SAMPLE, sample_documents, snapshot, write_folders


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
