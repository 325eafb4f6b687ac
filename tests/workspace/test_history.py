from pathlib import Path

import pandas as pd

from lanmu import Workspace
from support import LIST, write


def test_each_different_run_is_listed_and_its_list_comes_back(lanmu):
    assert "no runs yet" in lanmu("history").out
    assert not Path("work").exists()
    write(LIST, "# 注释\n医院\n", "gbk")
    first = lanmu.json("run")
    write(LIST, "球队\n")
    second = lanmu.json("run")
    lanmu("run")
    lanmu("run", "--models", "cnb")
    runs = lanmu.json("history")["runs"]
    assert [run["accuracies"].get("nb") for run in runs] == [
        first["models"]["nb"]["accuracy"],
        second["models"]["nb"]["accuracy"],
        None,
    ]
    assert (runs[1]["stop_words_added"], runs[1]["stop_words_removed"]) == (["球队"], ["医院"])
    assert "--models cnb" in lanmu("history").out
    assert Workspace().history().table().cnb.count() == 1

    assert "will not overwrite" in lanmu.error("history", "--stop-list", "1", "--output", LIST)
    lanmu("history", "--stop-list", "1", "--output", "first.txt")
    assert (
        Path("first.txt").read_text("utf-8-sig")
        == lanmu("history", "--stop-list", "1").out
        == "# 注释\n医院\n"
    )
    assert lanmu.json("run", "--stopwords", "first.txt", "--models", "none")["models"] == first["models"]


def test_other_test_documents_have_their_own_history_and_many_tries_get_a_warning(trained):
    for count in range(4, 13):
        assert ("optimistic" in trained("run", "--min-count", count).err) == (count == 12)
    assert "lanmu compare" in trained("history").out
    assert "optimistic" in Path("work/report.html").read_text("utf-8")
    with Path("work/.lanmu/history.jsonl").open("ab") as file:
        file.write(b'\n{"format": 1, "te')  # as a crash might leave it
    trained("run", "--seed", "1")
    assert len(trained.json("history")["runs"]) == 1
    trained("run", "--seed", "none")
    assert len(trained.json("history")["runs"]) == 10


def test_confusion_csv_equals_scikit_learn(trained):
    from sklearn.metrics import confusion_matrix

    answers, table = (
        pd.read_csv("work/predictions.csv").fillna("no_answer"),
        pd.read_csv("work/confusion.csv"),
    )
    for model, rows in table.groupby("model"):
        expected = confusion_matrix(answers.category, answers[model], labels=table.columns[2:])
        assert rows.iloc[:, 2:].to_numpy().tolist() == expected[:-1].tolist()


def test_runs_on_other_test_documents_stay_within_reach(trained):
    write(LIST, "医生\n")
    trained("run", "--seed", "1")
    assert len(trained.json("history")["runs"]) == 1
    assert [run["number"] for run in trained.json("history", "--all")["runs"]] == [1, 2]
    assert "医生" not in trained("history", "--all", "--stop-list", 1).out
