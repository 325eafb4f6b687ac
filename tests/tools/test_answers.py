import csv
import datetime
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from filling import sheet_rows
from lanmu import Workspace
from support import HEALTH, SPORTS, csv_rows, sample_documents, table, write

AWKWARD = [
    "007",
    "12345678901234567890",
    "1e5",
    "2024-03-01",
    "=1+1",
    "<r>x</r>",
    'a,"b"\nc',
    " x ",
    "http://a.example",
]


def test_csv_cells_come_back_as_the_same_text_in_place(trained):
    rows = [[HEALTH, cell] for cell in AWKWARD]
    write("new.csv", table(["正文", "其他"], ";", [*rows, [], [SPORTS, ""]], above="三月\r\n"), "gbk")
    trained("predict", "new.csv", "--output", "out.xlsx")
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert [cell.value for cell in sheet["B"]] == [None, "其他", *AWKWARD, None, None]
    assert {cell.data_type for cell in sheet["B"] if cell.value} == {"s"}
    assert [cell.value for cell in sheet["C"]] == [None, "category", *["健康"] * len(rows), None, "体育"]
    trained("predict", "new.csv", "--output", "out.csv")
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        written = list(csv.reader(file))
    assert [row[1] for row in written[2:-2]] == [cell.replace("=1", "'=1") for cell in AWKWARD]
    assert (written[0], written[-2], written[-1][2]) == (["三月"], [], "体育")


@settings(max_examples=15)
@given(st.lists(st.sampled_from([[], ["", "x"], [HEALTH, "1"], [SPORTS, ""], ["正文", "n"]]), max_size=8))
def test_every_answer_stands_beside_its_own_row(trained, rows):
    rows = [[HEALTH, "0"], *rows]
    write("new.csv", table(["正文", "n"], rows=rows))
    Path("out.xlsx").unlink(missing_ok=True)
    Workspace().predict("new.csv", output="out.xlsx")
    expected = {HEALTH: "健康", SPORTS: "体育", "正文": "category", None: None}
    written = list(openpyxl.load_workbook("out.xlsx").active.values)[1:]
    assert [row[0] or "" for row in written] == [row[0] if row else "" for row in rows][: len(written)]
    assert all(row[2] == expected[row[0]] for row in written)
    assert not any(rows[len(written) :])


def test_a_table_with_no_rows_is_refused(trained):
    assert "no rows" in trained.error("predict", write("new.csv", "编号,正文\n"), "--output", "out.xlsx")


def test_typed_values_stay_typed_from_other_formats(trained):
    pytest.importorskip("pyarrow")
    row = {"Text": HEALTH, "day": datetime.date(2024, 3, 1), "big": 2**62 + 1, "score": 0.5, "ok": True}
    pd.DataFrame([row]).to_parquet("new.parquet")
    trained("predict", "new.parquet", "--output", "out.xlsx")
    expected = row | {"day": datetime.datetime(2024, 3, 1), "big": str(2**62 + 1), "category": "健康"}
    assert expected.items() <= sheet_rows("out.xlsx")[0].items()


def test_doubtful_rows_are_marked_and_withheld_ones_keep_their_best_guess(trained):
    write("new.csv", table(["text"], rows=[[sample_documents()[0][2]], ["公司"], ["……"]]))
    trained("predict", "new.csv", "--output", "all.csv", "--top", "3")
    trained("predict", "new.csv", "--output", "sure.csv", "--min-confidence", "0.7")
    every, sure = csv_rows("all.csv"), csv_rows("sure.csv")
    assert (
        [row["check"] for row in every]
        == [row["check"] for row in sure]
        == ["", "low confidence", "no known word"]
    )
    assert (sure[1]["category"], sure[1]["best_guess"]) == ("", every[1]["category"])
    assert every[1]["runner_up"] == every[1]["category_2"] != every[1]["category_3"] != ""
    result = Workspace().predict("new.csv", min_confidence=0.7)
    assert (result.counts.answered, result.table().runner_up[1]) == (1, sure[1]["runner_up"])


def test_files_and_lines_are_listed_with_their_text_and_csv_keeps_the_short_form(trained):
    write("today/1.txt", HEALTH, "gbk")
    trained("predict", "today", "-", "--output", "out.xlsx", stdin=SPORTS)
    assert [tuple(row.values())[:3] for row in sheet_rows("out.xlsx")] == [
        ("today/1.txt", HEALTH, "健康"),
        ("1", SPORTS, "体育"),
    ]
    write("new.csv", table(["text"], rows=[[HEALTH]]))
    for name, arguments in {"a.csv": ["today"], "b.csv": ["new.csv", "--csv"]}.items():
        trained("predict", *arguments, "--output", name)
        assert list(csv_rows(name)[0]) == ["id", "category", "confidence"]
