import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from filling import write_corpus
from invented import articles, body
from lanmu import Classifier
from lanmu.train.precision import PrecisionCurve
from serving import serving
from support import HEALTH, ROOT, csv_rows, sample_documents


def test_a_threshold_allows_for_the_number_of_documents():
    def curve(size):
        return PrecisionCurve.of(np.linspace(0.5, 1, size), np.ones(size, bool), size)

    # With n of n right, the lower end of the one-sided Wilson interval is n / (n + 1.645²).
    assert curve(20).best_precision() == pytest.approx(20 / 22.7055, abs=1e-5)
    assert curve(51).threshold_for(0.95) is None
    assert curve(52).threshold_for(0.95).answered == 1


def test_the_promise_holds_on_new_documents_for_most_draws():
    chance, precisions = np.random.default_rng(0), []
    for _ in range(200):
        confidences = chance.uniform(0.5, 1, 1000)
        threshold = PrecisionCurve.of(confidences, chance.random(1000) < confidences, 1000).threshold_for(0.9)
        precisions.append((threshold.confidence + 1) / 2)  # the true precision above it
    assert np.mean(np.array(precisions) >= 0.9) > 0.85
    assert np.mean(precisions) < 0.93


@given(st.lists(st.tuples(st.sampled_from([0.2, 0.5, 0.9, 1.0]), st.booleans()), max_size=40))
def test_each_point_counts_all_the_answers_that_reach_it(answers):
    confidences, is_right = np.array([a for a, _ in answers]), np.array([b for _, b in answers], bool)
    for least, answered, right in PrecisionCurve.of(confidences, is_right, 40, size=3).points:
        assert (answered, right) == ((confidences >= least).sum(), is_right[confidences >= least].sum())


def test_predict_the_report_and_the_classifier_agree(lanmu):
    write_corpus([(f"{c}{n}", c, text) for c, n, text in articles(500, words=16, on_subject=0.14)])
    scores = lanmu.json("run", "news.csv", "--models", "nb")["models"]["nb"]
    point, tested = (
        scores["precision_targets"]["0.95"],
        {row["id"] for row in csv_rows("work/predictions.csv")},
    )
    assert scores["accuracy"] < 0.92 < point["precision"]
    assert 0.3 < point["answered"] < 0.95
    result = lanmu("predict", "news.csv", "--precision", "0.95", "--model", "work/models/nb.lanmu", "--json")
    answers = [json.loads(line) for line in result.out.splitlines()]
    given = [one for one in answers if one["id"] in tested and one["category"]]
    assert len(given) == round(point["answered"] * 300)
    assert "expects to answer" in result.err
    assert np.mean([one["category"] == one["id"][0] for one in given]) == point["precision"]
    assert "below --precision" in {one.get("reason") for one in answers}
    texts = [row["text"] for row in csv_rows("news.csv")]
    assert Classifier.load("work/models/nb.lanmu").predict_or_none(texts, precision=0.95) == [
        one["category"] for one in answers
    ]
    assert f"at {point['precision']:.1%}" in Path("work/report.txt").read_text("utf-8")


def test_a_precision_that_cannot_be_promised_is_refused(trained):
    assert "cannot be reached" in trained.error("predict", "--precision", "0.999", stdin=HEALTH)
    assert "not both" in trained.error("predict", "--precision", "0.9", "--min-confidence", "0.5")
    assert "such as 0.95" in trained.error("predict", "--precision", "95")
    old = ROOT / "tests" / "data" / "nb-format-1.lanmu"
    assert "Train it again" in trained.error("predict", "--precision", "0.9", "--model", old)


@pytest.fixture(scope="module", params=["nb", "svm"])
def of_articles(request):
    labels, _, texts = zip(*articles(300, words=150, on_subject=0.1), strict=True)
    return Classifier(request.param).fit(texts, labels)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("length", [30, 100, 400])
def test_the_promise_holds_at_each_length(of_articles, length):
    labels, _, texts = zip(*articles(300, start=1000, words=150, on_subject=0.1), strict=True)
    answers = of_articles.predict_or_none([text[:length] for text in texts], precision=0.9)
    are_right = [answer == label for answer, label in zip(answers, labels, strict=True) if answer]
    assert len(are_right) > 100
    assert np.mean(are_right) >= 0.88


def test_no_promise_is_made_for_subjects_that_the_model_lacks(lanmu):
    write_corpus([(f"{c}{n}", c, text) for c, n, text in articles(200, words=60) if c != "c"])
    lanmu("run", "news.csv")
    new = {c: [body(c, f"new {n}", words=60) for n in range(100)] for c in "abc"}
    alike = lanmu("predict", "--precision", "0.9", stdin="\n".join(new["a"] + new["b"])).err
    assert "To be right 90%" in alike
    assert "promises no" not in alike

    unlike = lanmu("predict", "--precision", "0.9", stdin="\n".join(new["a"] + new["c"])).err
    assert "clearly unlike the training documents" in unlike
    assert "To be right" not in unlike
    with pytest.warns(UserWarning, match="clearly unlike"):
        Classifier.load("work/models/nb.lanmu").predict_or_none(new["c"], precision=0.9)
    with serving("--model", "nb") as server:
        assert (
            "clearly unlike"
            in server("/predict", {"texts": new["c"], "precision": 0.9}).json()[0]["no_promise"]
        )


@pytest.mark.parametrize("name", ["nb", "svm"])
def test_sinas_other_subjects_get_no_promise(lanmu, public_data, sogou, name):
    lanmu("run", sogou, "--models", name)
    assert "clearly unlike" in lanmu("predict", public_data / "sina", "--precision", "0.9").err


def test_a_file_of_format_2_keeps_its_threshold_and_promises_nothing(lanmu):
    result = lanmu(
        "predict", "--model", ROOT / "tests/data/0.2.0/nb.lanmu", "--precision", "0.5", stdin=HEALTH
    )
    assert "健康" in result.out
    assert "promises no precision" in result.err


def test_predict_ends_with_each_categorys_answers(trained):
    texts = [text.replace("\n", "")[:25] for _, _, text in sample_documents(20)]
    result = trained("predict", "--precision", "0.8", "--top", "2", "--json", stdin="\n".join(texts))
    answers = [one for one in map(json.loads, result.out.splitlines()) if one["top"]]
    counts = Counter((one["top"][0]["category"], one["category"] is None) for one in answers)
    names = sorted({category for category, _, _ in sample_documents(1)})
    assert any(is_withheld for _, is_withheld in counts)
    assert sorted(line.split() for line in result.err.splitlines()[-5:]) == [
        [name, str(counts[name, False]), str(counts[name, True])] for name in names
    ]


def test_suggested_words_do_not_lower_the_threshold(lanmu):
    write_corpus([(f"{c}{n}", c, text) for c, n, text in articles(100, words=60, on_subject=0.12)])
    before = lanmu.json("run", "news.csv")["models"]["nb"]["precision_targets"]["0.9"]
    assert len(lanmu.json("suggest", "--apply")) > 50
    assert lanmu.json("run")["models"]["nb"]["precision_targets"]["0.9"]["confidence"] == before["confidence"]


def test_the_promise_holds_on_the_first_words_of_sogous_articles(sogou):
    def read(numbers):
        files = [folder / f"{number}.txt" for folder in sorted(sogou.glob("C*")) for number in numbers]
        return [file.read_text("gb18030", "replace") for file in files], [file.parent.name for file in files]

    model = Classifier().fit(*read([number for number in range(141, 2000) if number % 5 > 1]))
    texts, labels = read(list(range(141, 2000, 5)))
    answers = model.predict_or_none(["".join(text.split())[:30] for text in texts], precision=0.9)
    assert np.mean([answer == label for answer, label in zip(answers, labels, strict=True) if answer]) >= 0.9
