from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import f1_score

from invented import CATEGORIES, articles, body
from lanmu import Classifier
from support import HEALTH, write, write_folders


def test_punctuation_alone_gets_no_category_from_svm(lanmu):
    lanmu("train", "--models", "svm")
    rows = lanmu.json_lines("predict", stdin=f"，。\n{HEALTH}。\n\n鼀，")
    assert [row["category"] for row in rows] == [None, "健康", None, None]


def test_the_report_shows_a_test_document_of_punctuation_alone(lanmu):
    held = write_folders("held", [("体育", 1, "，。"), ("体育", 2, HEALTH), ("健康", 1, HEALTH)])
    assert lanmu.json("run", "--test", held, "--models", "svm")["models"]["svm"]["unanswered"] == 1
    page = Path("work/report.html").read_text("utf-8")
    assert "体育 with no known word" in page
    assert "<mark>医生</mark>" in page


@pytest.mark.parametrize("command", ["run", "compare"])
def test_svm_needs_no_dictionary(lanmu, command):
    words = {"1": "The river flows to the sea.", "2": "A king rules the land."}
    write("books.tsv", "".join(f"{c}\t{text} Page {n}\n" for c, text in words.items() for n in range(9)))
    assert "100.00%" in lanmu(command, "books.tsv", "--models", "svm").out
    assert "svm" in lanmu(command, "--models", "svm", "--min-count", "9999", "--work", "sample").out


@pytest.fixture(scope="module")
def of_articles():
    labels, _, texts = zip(*articles(40, on_subject=0.06, credit="（{c}值班编辑，{c}供稿）"), strict=True)
    return Classifier("svm").fit(texts, labels)


def test_svm_learns_the_subject_beside_the_credit(of_articles):
    labels, _, texts = zip(*articles(40, start=100, on_subject=0.06), strict=True)
    assert of_articles.score(texts, labels) > 0.95


def test_one_model_of_articles_answers_headlines_and_explains_them(of_articles, tmp_path):
    labels, _, headlines = zip(*articles(40, start=100, words=6, on_subject=0.5), strict=True)
    assert of_articles.score(headlines, labels) > 0.9
    of_articles.save(tmp_path / "svm.lanmu")
    loaded = Classifier.load(tmp_path / "svm.lanmu")
    assert np.array_equal(loaded.predict_proba(headlines), of_articles.predict_proba(headlines))
    for words in (4, 30, 200):
        text = body("b", "new", words=words)
        explanation = loaded.explain(text)
        assert explanation.scores[0] == pytest.approx(loaded.decision_function([text]).max())
        assert np.sum([parts for _, *parts in explanation.words], axis=0) + explanation.bias == pytest.approx(
            explanation.scores, abs=1e-4
        )


@pytest.mark.parametrize("name", ["nb", "svm"])
def test_confidence_on_short_texts_is_near_the_accuracy(name):
    labels, _, texts = zip(*articles(100), strict=True)
    model = Classifier(name).fit(texts, labels)
    labels, _, headlines = zip(*articles(200, start=500, words=8), strict=True)
    confidence = model.predict_proba(headlines).max(axis=1).mean()
    assert confidence == pytest.approx(model.score(headlines, labels), abs=0.1)


def test_small_categories_keep_their_documents_beside_a_large_one():
    def feed(sizes, start):
        return [(body(c, start + n, on_subject=0.1), c) for c, size in sizes.items() for n in range(size)]

    model = Classifier("svm").fit(*zip(*feed({"a": 80, "b": 10, "c": 10}, 0), strict=True))
    texts, truth = zip(*feed(dict.fromkeys(CATEGORIES, 60), 1000), strict=True)
    assert f1_score(truth, model.predict(texts), average="macro") > 0.93
