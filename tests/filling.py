"""Filling in a sheet as a user would."""

import csv
from pathlib import Path

import openpyxl

from invented import articles
from support import csv_rows, table, write

WRONG = {("a", 3): "b", ("b", 7): "c", ("c", 11): "a", ("a", 28): "c"}
SPLIT = ("--test-ids", "25-30,55-60,85-90")  # Of those, only a28 is then a test document.


def mislabelled_rows():
    return [(f"{c}{n}", WRONG.get((c, n), c), text) for c, n, text in articles(30, words=120, on_subject=0.3)]


def write_corpus(rows, name="news.csv"):
    return write(name, table(["id", "label", "text"], rows=rows))


def sheet_rows(path):
    if Path(path).suffix == ".csv":
        return csv_rows(path)
    header, *rows = openpyxl.load_workbook(path).worksheets[0].iter_rows(values_only=True)
    return [dict(zip(header, row, strict=True)) for row in rows]


def save_rows(path, rows, encoding="utf-8-sig"):
    header, *values = [list(rows[0]), *(list(row.values()) for row in rows)]
    if Path(path).suffix == ".csv":
        with Path(path).open("w", encoding=encoding, newline="") as file:
            csv.writer(file).writerows([header, *values])
        return path
    workbook = openpyxl.Workbook()
    for row in (header, *values):
        workbook.active.append(row)
    workbook.save(path)
    return path


def fill(path, answers, column="correction", by="id", to=None):
    """Type answers[id] into each row that has one, and save the sheet with its rows in reverse order."""
    rows = [row | {column: answers.get(row[by], row[column])} for row in sheet_rows(path)]
    assert answers.keys() <= {row[by] for row in rows}
    return save_rows(to or path, rows[::-1])
