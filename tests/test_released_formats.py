"""What release 0.2.0 stored must open in every later release. Never write these files again."""

import shutil

import pytest

from support import ROOT

STORED = ROOT / "tests" / "data" / "0.2.0"
TEXT = "球队的医生表扬了球员"


@pytest.mark.parametrize(
    ("name", "category", "confidence"),
    [
        ("nb", "运动", 0.835858),
        ("nb-final", "运动", 0.850592),
        ("svm", "运动", 0.940326),
        ("svm-of-articles", "健康", 0.503962),
    ],
)
def test_models_give_their_answers(lanmu, name, category, confidence):
    (row,) = lanmu.json_lines("predict", "--model", STORED / f"{name}.lanmu", stdin=TEXT)
    assert (row["category"], row["confidence"]) == (category, pytest.approx(confidence, abs=1e-5))


@pytest.mark.slow
def test_bert_gives_its_answer(lanmu, monkeypatch):
    pytest.importorskip("transformers", reason="the extra `bert` is not installed")
    monkeypatch.setenv("LANMU_FULL_PRECISION", "1")
    (row,) = lanmu.json_lines(
        "predict", "--model", STORED / "bert.lanmu", "--encoder", STORED / "encoder", stdin=TEXT
    )
    assert (row["category"], row["confidence"]) == ("运动", pytest.approx(0.964045, abs=1e-3))


def test_settings_sheets_and_history_still_apply(lanmu):
    shutil.copytree(STORED, ".", dirs_exist_ok=True)
    report = lanmu.json("run")
    assert "--min-count 2" in report["command"]
    assert set(report["models"]["nb"]["categories"]) == {
        "健康",
        "运动",
    }
    assert (
        report["corrections"]["relabelled"],
        report["corrections"]["added"],
        report["dictionary_size"],
    ) == (1, 1, 9)
    assert [run["stop_words_added"] for run in lanmu.json("history")["runs"][:2]] == [[], ["病人"]]
    assert lanmu("history", "--stop-list", 1).out.split() == ["#", "我的停用词", "球迷"]
