import shutil
from pathlib import Path

import numpy as np
import pytest

from filling import sheet_rows
from lanmu import Workspace
from support import ROOT, csv_rows, write


def test_counts_and_weights_worked_on_paper(lanmu):
    write("c/train.tsv", "体育\t球队，球队，市场\n体育\t球队\n财经\t银行，市场，市场\n")
    write("c/test.tsv", "体育\t球队，冠军\n")
    lanmu("run", "c", "--min-count", "1", "--models", "nb", "--stopwords", write("none.txt", ""))
    shutil.move("work/models/nb.lanmu", "alone.lanmu")
    shutil.rmtree("work")
    about = lanmu.json("inspect", "--model", "alone.lanmu", "--output", "words.csv")
    assert (about["model"], about["categories"], about["features"], about["format"]) == (
        "nb",
        {"体育": 2, "财经": 1},
        3,
        3,
    )
    assert about["options"]["min_count"] == 1
    assert [one["word"] for one in about["words"]] == [
        "球队",
        "银行",
        "市场",
    ]
    # 体育 has 4 words and 财经 3, and the dictionary has 3.
    expected = {
        "documents": 2,
        "count": 3,
        "total_count": 3,
        "weight": np.log(4 / 7),
        "advantage": np.log(4 / 7 / (1 / 6)),
    }
    assert {name: about["words"][0][name] for name in expected} == pytest.approx(expected, rel=1e-5)
    rows = [(row["category"], row["word"], row["count"]) for row in csv_rows("words.csv")]
    assert rows == [
        ("体育", "球队", "3"),
        ("体育", "市场", "1"),
        ("财经", "银行", "1"),
        ("财经", "市场", "2"),
    ]


def test_svm_spells_its_words_and_the_page_shows_the_same(lanmu):
    lanmu("run", "--models", "svm")
    result = Workspace().inspect(top=10, output="words.xlsx")
    words = [one.word for one in result.inspection.words]
    assert "患者" in [one.word for one in result.inspection.words if one.category == "健康"]
    page = Path("work/report.html").read_text("utf-8")
    assert all(f'value="{word}"' in page for word in words if word.isalpha())
    assert len(result.table()) == len(sheet_rows("words.xlsx")) > len(words) == 50
    Workspace().add_stop_words("患者")
    assert "out of date" in lanmu("inspect").err
    assert "has not been trained" in lanmu.error("inspect", "--model", "nb")


def test_files_of_format_1_are_described_without_counts(lanmu):
    for path in (ROOT / "tests" / "data").glob("*-format-1.lanmu"):
        about = lanmu.json("inspect", "--model", path)
        assert about["format"] == 1
        assert {one["count"] for one in about["words"]} == (set() if about["model"] == "svm" else {None})
        assert about["model"] in lanmu("inspect", "--model", path).out
