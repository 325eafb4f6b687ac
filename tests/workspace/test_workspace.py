import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lanmu import Classifier, LanmuError, Workspace
from support import HEALTH, LIST, csv_rows, dictionary, write


def test_a_notebook_gets_what_the_commands_give(lanmu):
    expected = lanmu.json("run", "--work", "commands", "--min-count", "2", "--models", "nb,cnb")
    events = []
    workspace = Workspace(on_event=events.append)
    assert workspace.segment().table().sum().to_dict() == {"train": 160, "test": 40}
    words = workspace.dictionary(min_count=2).table()
    assert dict(words.to_numpy()) == dictionary("commands")
    assert words.frequency.is_monotonic_decreasing
    assert workspace.train(models=["nb", "cnb"]).retrained == ["nb", "cnb"]
    result = workspace.evaluate()
    assert json.loads(json.dumps(asdict(result.report))) == expected
    assert result.table().loc["cnb", "accuracy"] == expected["models"]["cnb"]["accuracy"]
    assert (
        result.category_table().loc["nb", "体育"].f1 == expected["models"]["nb"]["categories"]["体育"]["f1"]
    )
    assert np.trace(result.confusion_table("nb")) == expected["models"]["nb"]["correct"]
    assert result.prediction_table().fillna("").to_dict("records") == csv_rows("commands/predictions.csv")
    assert {"Settings", "Progress", "SegmentResult", "TrainResult"} <= {
        type(event).__name__ for event in events
    }
    assert Classifier.load(workspace.model_path()).model == "cnb"


def test_a_notebook_changes_the_stop_list(lanmu):
    write(LIST, "# 我的词\r\n记者 编辑 # 署名\r\n市场 120\r\n", "gbk")
    workspace = Workspace()
    workspace.run()
    workspace.add_stop_words(["医院", "记者", "ＮＢＡ"])
    workspace.remove_stop_words(["编辑", "市场"])
    assert LIST.read_bytes().decode("gbk") == "# 我的词\r\n记者 # 署名\r\nnba\r\n医院\r\n"
    changes = workspace.run().report.changes
    assert (changes.stop_words_added, changes.stop_words_removed) == (["nba", "医院"], ["市场", "编辑"])
    assert workspace.stop_words == {"记者", "医院", "nba"}
    assert workspace.stop_lists == [LIST.resolve()]
    assert workspace.dictionary(why="医院").why[0].cause == "stop_list"


def test_previews_as_tables(trained):
    workspace = Workspace()
    assert workspace.suggest(3).table().word.tolist() == [
        row["word"] for row in trained.json("suggest", "--top", "3")
    ]
    rows = workspace.compare(models="nb", selectors=["ig"], sizes=[20], folds=3).table()
    assert sorted(rows["select"].fillna("")) == ["", "ig"]
    assert rows.accuracy.is_monotonic_decreasing


@pytest.mark.parametrize(
    "options", [{"min_count": 0}, {"models": ["bayes"]}, {"colour": 1}, {"test_size": "x"}], ids=str
)
def test_bad_arguments_are_named(lanmu, options):
    with pytest.raises(LanmuError, match=next(iter(options))):
        Workspace().run(**options)
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    "words", [[None], pd.DataFrame({"word": ["医院"]}), 5], ids=["None", "DataFrame", "number"]
)
def test_only_strings_go_into_the_stop_list(lanmu, words):
    with pytest.raises(LanmuError, match="list of strings"):
        Workspace().add_stop_words(words)
    assert not list(Path().iterdir())


def test_explain_gives_what_the_command_does(trained):
    explanation = Workspace().explain(HEALTH, model="nb")
    printed = trained.json("explain", "--model", "nb", stdin=HEALTH)
    assert json.loads(json.dumps({"model": "nb", **asdict(explanation)})) == printed
    assert explanation.category == "健康"
    with pytest.raises(LanmuError, match="one text"):
        Workspace().explain([HEALTH])
