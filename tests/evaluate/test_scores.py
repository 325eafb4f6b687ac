import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import f1_score, precision_score, recall_score

from lanmu.evaluate.scores import has_learned_nothing
from support import csv_rows


def test_report_agrees_with_scikit_learn(lanmu):
    report = lanmu.json("run")
    assert report == json.loads(Path("work/report.json").read_bytes())
    rows = csv_rows("work/predictions.csv")
    assert (report["train_documents"], report["test_documents"], len(rows)) == (160, 40, 40)
    for name, model in report["models"].items():
        true, answered = [row["category"] for row in rows], [row[name] for row in rows]
        names = list(model["categories"])
        assert model["accuracy"] == np.mean(np.array(true) == np.array(answered))
        assert model["unanswered"] == answered.count("")
        assert model["macro_f1"] == pytest.approx(f1_score(true, answered, labels=names, average="macro"))
        for key, metric in {"accuracy": recall_score, "precision": precision_score, "f1": f1_score}.items():
            expected = metric(true, answered, labels=names, average=None)
            assert [own[key] for own in model["categories"].values()] == pytest.approx(expected)
        mistakes = Counter(pair for pair in zip(true, answered, strict=True) if pair[1] not in ("", pair[0]))
        assert model["confusions"][0]["documents"] == max(mistakes.values())


@pytest.mark.parametrize(
    ("confusions", "is_useless"),
    [
        ([[30, 20, 0], [22, 28, 0]], True),
        ([[95, 0, 0], [5, 0, 0]], True),
        ([[90, 5, 0], [1, 4, 0]], False),  # It finds the small category, though 94% is below 95%.
        ([[9, 1, 0], [0, 0, 0]], False),  # With one category, there is nothing to beat.
    ],
)
def test_which_answers_show_that_nothing_was_learned(confusions, is_useless):
    assert has_learned_nothing(np.array(confusions)) == is_useless
