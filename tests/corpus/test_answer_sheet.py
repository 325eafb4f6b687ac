import csv
from pathlib import Path

import pytest

from filling import fill, mislabelled_rows, save_rows, sheet_rows, write_corpus
from invented import articles
from support import table, write

NEW = [(f"{c}{n}", text) for c, n, text in articles(10, start=100, on_subject=0.5)]
TYPED = {"a100": "b", "a101": "(keep)", "b100": "对", "c100": "a", "c101": "(drop)"}


@pytest.fixture
def model(lanmu):
    lanmu("run", write_corpus(mislabelled_rows()), "--models", "nb")
    return lanmu


def answered(lanmu, name, header=("id", "text"), rows=NEW):
    lanmu("predict", write("new.csv", table(header, rows=rows)), "--output", name)
    return name


def scored(lanmu, *arguments):
    report = lanmu.json("test", *arguments)
    return report["test_documents"], report["models"]["nb"]["correct"]


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx"])
@pytest.mark.parametrize("column", [(), ("--label-column", "category"), ("--label-column", "correction")])
def test_only_confirmed_rows_are_scored(model, name, column):
    assert scored(model, fill(answered(model, name), TYPED), *column) == (4, 2)


def test_a_category_that_was_typed_over_counts(model):
    assert scored(model, fill(answered(model, "sheet.csv"), {"a100": "b"}, column="category")) == (1, 0)


def test_run_and_its_test_option_take_only_confirmed_rows(model):
    sheet = fill(answered(model, "sheet.csv"), TYPED | {"b101": "b"})
    assert model.json("run", "--test", sheet)["test_documents"] == 5
    report = model.json("run", sheet, "--min-count", "1")
    assert report["train_documents"] + report["test_documents"] == 5


@pytest.mark.parametrize("deleted", [(), ("key",), ("key", "correction", "check")])
def test_a_sheet_with_nothing_confirmed_is_refused(model, deleted):
    rows = sheet_rows(answered(model, "sheet.csv"))
    save_rows("sheet.csv", [{name: row[name] for name in row if name not in deleted} for row in rows])
    assert "a model's answers are not labels" in model.error("test", "sheet.csv")


def test_a_sheet_without_a_header_is_recognised_by_its_keys(model):
    sheet = answered(model, "sheet.csv", None, [(number, text) for number, (_, text) in enumerate(NEW)])
    assert "a model's answers are not labels" in model.error("test", sheet)
    rows = list(csv.reader(Path(sheet).read_text("utf-8-sig").splitlines()))
    rows[0][-2] = "c"
    assert scored(model, write(sheet, table(None, rows=rows))) == (1, 0)


@pytest.mark.parametrize("name", ["label", "category"])
def test_the_users_own_labels_beside_the_answers_are_used(model, name):
    rows = [("a" if own.startswith("c") else own[0], text) for own, text in NEW]
    assert scored(model, answered(model, "sheet.csv", (name, "text"), rows)) == (30, 20)


@pytest.mark.parametrize(
    "edit",
    [
        {"category": "类别", "correction": "更正"},
        {"category": "label", "runner_up": None, "check": None},
        {"key": None, "confidence": None},
        {"key": None, "confidence": None, "runner_up": None, "best_guess": None, "check": None},
        {"check": "suggested"},
    ],
    ids=str,
)
def test_columns_that_were_renamed_or_deleted_change_nothing(model, edit):
    rows = sheet_rows(fill(answered(model, "sheet.csv"), TYPED))
    edited = [{edit.get(name, name): row[name] for name in row if edit.get(name, name)} for row in rows]
    assert scored(model, save_rows("sheet.csv", edited)) == (4, 2)


def test_a_table_that_only_looks_like_a_sheet_is_read_once_its_labels_are_named(model):
    write("own.csv", table(["text", "category", "confidence"], rows=[(text, own[0], 1) for own, text in NEW]))
    assert "--label-column" in model.error("test", "own.csv")
    assert scored(model, "own.csv", "--label-column", "category") == (30, 30)
