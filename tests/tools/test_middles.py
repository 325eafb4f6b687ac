from pathlib import Path

import numpy as np
import pytest

from invented import articles
from lanmu import Classifier
from lanmu.tagger.documents import Preparation, tag_documents
from support import DOCUMENTS, write_folders


def test_a_model_that_rests_on_credits_is_called_out(lanmu):
    documents = articles(40, on_subject=0, credit="（{c}{c}{c}{c}{c}{c}{c}{c}{c}{c}）")
    shown = lanmu("run", write_folders("c", documents), "--pos", "all").out
    nb = lanmu.json("run")["models"]["nb"]
    assert nb["accuracy"] == 1
    assert nb["accuracy_on_middles"] < 0.6
    assert nb["rests_on_edges"]
    for text in (
        shown,
        Path("work/report.html").read_text("utf-8"),
        Path("work/report.txt").read_text("utf-8"),
    ):
        assert "nb falls from 100.0% to" in text
        assert "Middles only" in text


def test_a_model_of_the_subject_is_not(lanmu):
    assert "falls from" not in lanmu("run", write_folders("c", articles(20))).out
    assert lanmu.json("run")["models"]["nb"]["accuracy_on_middles"] == 1


def test_short_texts_have_no_middles(lanmu):
    assert "Middles" not in lanmu("run", write_folders("c", DOCUMENTS)).out
    assert lanmu.json("run")["models"]["nb"]["accuracy_on_middles"] is None


@pytest.mark.parametrize("name", ["nb", "nb-set", "svm"])
def test_a_middle_scores_as_the_cut_text_does(name):
    labels, _, texts = zip(*articles(6), strict=True)
    model = Classifier(name).fit(texts, labels).model_
    batch, rows = tag_documents([texts[0], "短文", texts[9]], Preparation()), np.array([0, 2])
    cut = []
    for row in rows:
        pairs, length = batch.pairs()[row], batch.lengths[row]
        offsets, edge = np.cumsum([0, *(len(word) for word, _ in pairs[:-1])]), int(0.15 * length)
        kept = [pair for pair, offset in zip(pairs, offsets, strict=True) if edge <= offset < length - edge]
        cut.append(" ".join(f"{word}/{tag}" for word, tag in kept))
    expected = model.score(tag_documents(cut, Preparation())).values
    assert model.score(batch.middles(np.arange(3)), rows).values == pytest.approx(
        expected, rel=1e-4, abs=1e-5
    )
