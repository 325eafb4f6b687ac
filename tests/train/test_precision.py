import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from filling import write_corpus
from invented import articles
from lanmu import Classifier
from lanmu.train.precision import PrecisionCurve
from support import HEALTH, ROOT, csv_rows


def test_a_threshold_allows_for_the_number_of_documents():
    def curve(size):
        return PrecisionCurve.of(np.linspace(0.5, 1, size), np.ones(size, bool), size)

    # With n of n right, the lower end of the one-sided Wilson interval is n / (n + 1.645²).
    assert curve(20).best_precision() == pytest.approx(20 / 22.7055, abs=1e-5)
    assert curve(51).threshold_for(0.95) is None and curve(52).threshold_for(0.95).answered == 1


def test_the_promise_holds_on_new_documents_for_most_draws():
    chance, precisions = np.random.default_rng(0), []
    for _ in range(200):
        confidences = chance.uniform(0.5, 1, 1000)
        threshold = PrecisionCurve.of(confidences, chance.random(1000) < confidences, 1000).threshold_for(0.9)
        precisions.append((threshold.confidence + 1) / 2)  # the true precision above it
    assert np.mean(np.array(precisions) >= 0.9) > 0.85 and np.mean(precisions) < 0.93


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
    assert scores["accuracy"] < 0.92 < point["precision"] and 0.3 < point["answered"] < 0.95
    result = lanmu("predict", "news.csv", "--precision", "0.95", "--model", "work/models/nb.lanmu", "--json")
    answers = [json.loads(line) for line in result.out.splitlines()]
    given = [one for one in answers if one["id"] in tested and one["category"]]
    assert len(given) == round(point["answered"] * 300) and "expects to answer" in result.err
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
    old = next((ROOT / "tests" / "data").rglob("nb*.lanmu"))
    assert "Train it again" in trained.error("predict", "--precision", "0.9", "--model", old)
