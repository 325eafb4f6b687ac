import os
import zipfile

import openpyxl
import pandas as pd
import pytest
import xlwt

from lanmu import LanmuError
from reading import read
from support import DOCUMENTS, NAMES, ROWS, capped

pytestmark = pytest.mark.system


def test_excel_keeps_labels_as_typed(tmp_path):
    pd.DataFrame([*ROWS, (7, "数字")], columns=["类别", "内容"]).to_excel(tmp_path / "news.xlsx", index=False)
    assert read(tmp_path / "news.xlsx") == [*ROWS, ("7", "数字")]


PAIRS = [(c, text) for c, _, text in DOCUMENTS]
HEADER = ("类别", "正文")


def workbook(path, sheets, change=None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if change:
        change(book)
    book.save(path)
    return path


def test_a_merged_cell_labels_all_its_rows(tmp_path):
    def merge(book):
        book["新闻"].merge_cells("A1:B1")
        for first in range(3, 63, 12):
            book["新闻"].merge_cells(f"A{first}:A{first + 11}")

    assert read(workbook(tmp_path / "a.xlsx", {"新闻": [["一月新闻"], HEADER, *PAIRS]}, merge)) == PAIRS


def test_hidden_sheets_and_notes_are_not_the_corpus(lanmu):
    def hide(book):
        book["旧稿"].sheet_state = "hidden"
        book["说明"]["A500"] = "完"

    sheets = {"说明": [["请勿外传"]], "旧稿": [HEADER, *PAIRS * 2], "新闻": [HEADER, *PAIRS]}
    path = workbook("a.xlsx", sheets, hide)
    assert read(path) == read(path, sheet="2") == PAIRS
    assert read(path, sheet="旧稿") == PAIRS * 2
    assert "not read are 说明, 旧稿" in lanmu("segment", path).out
    assert "Give --sheet one of 说明, 旧稿, 新闻" in lanmu.error("segment", "--sheet", "无")


def test_a_sheet_for_each_category(trained):
    sheets = {
        name: [("正文", "来源"), *((text, "新浪") for c, text in PAIRS if c == name)]
        for name in NAMES.values()
    }
    path = workbook("a.xlsx", sheets | {"说明": [["请勿外传"]]})
    assert read(path) == PAIRS
    answers = trained.json_lines("predict", path)
    assert len(answers) == 60
    assert answers[-1]["id"] == "a.xlsx:money:12"
    assert len(trained.json_lines("predict", path, "--sheet", "auto")) == 12


def test_sheets_for_the_parts(lanmu):
    path = workbook("a.xlsx", {"训练集": [HEADER, *PAIRS[::2]], "测试集": [HEADER, *PAIRS[1::4]]})
    summary = lanmu.json("segment", path)
    assert (summary["train_documents"], summary["test_documents"]) == (30, 15)


def test_two_labelled_sheets_are_not_guessed_between(tmp_path):
    path = workbook(tmp_path / "a.xlsx", {"原始": [HEADER, *PAIRS], "清洗后": [HEADER, *PAIRS[1:]]})
    with pytest.raises(LanmuError, match=r"原始, 清洗后.*--sheet all"):
        read(path)
    assert read(path, sheet="清洗后") == PAIRS[1:]
    assert len(read(path, sheet="all")) == 119


def test_a_carriage_return_in_a_cell(tmp_path):
    path = workbook(tmp_path / "a.xlsx", {"a": [HEADER, ("体育", "球队_x000D_\n冠军")]})
    assert read(path) == [("体育", "球队\r\n冠军")]


def test_formulas_without_a_stored_value(tmp_path):
    unused = workbook(
        tmp_path / "a.xlsx", {"a": [(*HEADER, "字数"), *((c, text, "=LEN(B2)") for c, text in PAIRS)]}
    )
    assert read(unused) == PAIRS
    for row in (("=A2", "文章"), ("it", "=B2&B3")):
        with pytest.raises(LanmuError, match=r"row 62: .* formula .* save it again"):
            read(workbook(tmp_path / "b.xlsx", {"a": [HEADER, *PAIRS, row]}))


def test_xls(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("新闻")
    for row, (category, text) in enumerate([HEADER, *PAIRS]):
        sheet.write(row, 1, text)
        if row % 12 == 1 or row == 0:
            sheet.write_merge(row, row + 11 * bool(row), 0, 0, category)
    book.save(str(tmp_path / "a.xls"))
    assert read(tmp_path / "a.xls") == PAIRS


@pytest.mark.skipif(os.name == "nt", reason="caps a process with setrlimit")
def test_a_far_cell_and_a_workbook_that_unpacks_a_thousandfold(lanmu):
    def far(book):
        book["a"]["XFD20000"] = " "

    result = capped("run", workbook("far.xlsx", {"a": [HEADER, *PAIRS]}, far))
    assert result.status == 1
    assert "XFD and row 20,000" in result.err
    assert "10,000,000 empty cells" in result.err
    with zipfile.ZipFile(workbook("bomb.xlsx", {"a": [HEADER]}), "a", zipfile.ZIP_DEFLATED) as package:
        package.writestr("xl/sharedStrings2.xml", " " * 60_000_000)
    result = capped("run", "bomb.xlsx")
    assert result.status == 1
    assert "over 300 times its size" in result.err
