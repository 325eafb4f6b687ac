from pathlib import Path

import pytest

from support import HEALTH, write, write_folders


def test_punctuation_alone_gets_no_category_from_svm(trained):
    rows = trained.json_lines("predict", "--model", "svm", stdin=f"，。\n{HEALTH}。\n\n鼀，")
    assert [row["category"] for row in rows] == [None, "健康", None, None]


def test_the_report_shows_a_test_document_of_punctuation_alone(lanmu):
    held = write_folders("held", [("体育", 1, "，。"), ("体育", 2, HEALTH), ("健康", 1, HEALTH)])
    assert lanmu.json("run", "--test", held, "--models", "svm")["models"]["svm"]["unanswered"] == 1
    page = Path("work/report.html").read_text("utf-8")
    assert "体育 with no known word" in page and "<mark>医生</mark>" in page


@pytest.mark.parametrize("command", ["run", "compare"])
def test_svm_needs_no_dictionary(lanmu, command):
    words = {"1": "The river flows to the sea.", "2": "A king rules the land."}
    write("books.tsv", "".join(f"{c}\t{text} Page {n}\n" for c, text in words.items() for n in range(9)))
    assert "100.00%" in lanmu(command, "books.tsv", "--models", "svm").out
    assert "svm" in lanmu(command, "--models", "svm", "--min-count", "9999", "--work", "sample").out
