import datetime
import re
import zipfile
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter

from lanmu import Workspace
from lanmu.corpus.tables import excel
from support import DOCUMENTS, HEALTH, SPORTS, csv_rows, snapshot, table, write

ADDED = ["category", "confidence", "runner_up", "best_guess", "check", "correction", "key"]


def analysts_workbook(path, **options):
    """A title, a table with typed cells, a blank row, a chart, stray formats and a second sheet."""
    with xlsxwriter.Workbook(path, options) as workbook:
        sheet, bold = workbook.add_worksheet("新闻"), workbook.add_format({"bold": True})
        day, code = (workbook.add_format({"num_format": own}) for own in ("yyyy年m月d日", "000000"))
        sheet.write("A1", "三月新闻")
        sheet.write_row("A3", ["编号", "日期", "代码", "正文", "字数"], bold)
        for row, text in {3: HEALTH, 5: SPORTS + "\r\n<&>_x000D_", 6: "=" + HEALTH, 7: ""}.items():
            sheet.write_string(row, 0, f"000123456789012345678{row}")
            sheet.write_datetime(row, 1, datetime.datetime(2024, 3, row, 8, 30), day)
            sheet.write_number(row, 2, 17, code)
            sheet.write_string(row, 3, text)
            sheet.write_formula(row, 4, f"=LEN(D{row + 1})", None, len(text))
            sheet.write_blank(row, 6, None, bold)
            sheet.write_blank(row, 20, None, bold)
        sheet.autofilter("A3:E8")
        sheet.set_column("F:XFD", None, None, {"hidden": True})
        sheet.conditional_format("C4:C8", {"type": "data_bar", "data_bar_2010": True})
        sheet.data_validation("C4", {"validate": "integer", "criteria": ">", "value": 0})
        chart = workbook.add_chart({"type": "bar"})
        chart.add_series({"values": "=新闻!$E$4:$E$8"})
        sheet.insert_chart("B12", chart)
        workbook.add_worksheet("说明").write("A1", "备注")


def cells(path, width):
    rows = openpyxl.load_workbook(path).worksheets[0].iter_rows(max_col=width)
    return [[(cell.value, cell.data_type, cell.number_format, cell.font.b) for cell in row] for row in rows]


def parts(path):
    with zipfile.ZipFile(path) as package:
        return {name: package.read(name) for name in package.namelist()}


def repack(path, change):
    contents = parts(path)
    with zipfile.ZipFile(path, "w") as package:
        for name, content in contents.items():
            package.writestr(name, change(content) if name.endswith("sheet1.xml") else content)


STORAGE = {
    "as Excel saves it": lambda xml: xml,
    "indented": lambda xml: re.sub(rb"(<row|</row>|<c |</sheetData>)", rb"\n  \1", xml),
    "with a prefix": lambda xml: re.sub(rb"<(/?)(\w+[ />])", rb"<\1x:\2", xml).replace(
        b"xmlns=", b"xmlns:x=", 1
    ),
}


@pytest.mark.filterwarnings("ignore:.*extension is not supported")
@pytest.mark.parametrize("storage", STORAGE)
def test_a_workbook_comes_back_whole(trained, storage):
    analysts_workbook("new.xlsx")
    repack("new.xlsx", STORAGE[storage])
    before = parts("new.xlsx")
    trained("predict", "new.xlsx", "--output", "out.xlsx")
    assert parts("new.xlsx") == before
    assert cells("out.xlsx", 5) == cells("new.xlsx", 5)
    assert {name for name, content in parts("out.xlsx").items() if content != before[name]} == {
        "xl/worksheets/sheet1.xml"
    }
    assert parts("out.xlsx").keys() == before.keys()
    sheet = openpyxl.load_workbook("out.xlsx")["新闻"]
    assert [cell.value for cell in sheet[3][5:12]] == ADDED
    assert sheet["F3"].font.b
    assert sheet["U4"].font.b
    assert [cell.value for cell in sheet["F"]] == [None, None, "category", "健康", None, "体育", "健康", None]
    assert (sheet["J8"].value, sheet["G4"].value) == (
        "no known word",
        trained.json_lines("predict", "new.xlsx")[0]["confidence"],
    )
    assert sheet.auto_filter.ref == "A3:L8"
    assert not sheet.column_dimensions["F"].hidden
    assert [str(rule.sqref) for rule in sheet.data_validations.dataValidation] == ["C4", "K3:K8"]


def test_a_formatted_table_takes_the_columns_in_and_every_sheet_is_answered(trained):
    with xlsxwriter.Workbook("new.xlsx") as workbook:
        for name, text in {"一月": HEALTH, "二月": SPORTS}.items():
            columns = [{"header": "正文"}, {"header": "Category"}]
            workbook.add_worksheet(name).add_table("A1:B3", {"data": [[text, "?"]] * 2, "columns": columns})
    Workspace().predict("new.xlsx", output="out.xlsx")
    for sheet, category in zip(openpyxl.load_workbook("out.xlsx"), ["健康", "体育"], strict=True):
        (own,) = sheet.tables.values()
        assert own.ref == own.autoFilter.ref == "A1:I3"
        assert sheet["C3"].value == category
        assert (
            own.column_names
            == [cell.value for cell in sheet[1]]
            == ["正文", "Category", *(f"lanmu_{name}" for name in ADDED)]
        )
    assert "one sheet" in trained.error("predict", "new.xlsx", "--output", "out.csv")
    assert not Path("out.csv").exists()


@pytest.mark.parametrize("options", [{}, {"constant_memory": True}], ids=["shared strings", "inline strings"])
def test_texts_that_wait_on_disk_are_read_the_same(trained, monkeypatch, options):
    texts = [text * 3 + " <&>\r\x01_x000D_ 𠮷" for _, _, text in DOCUMENTS]
    with xlsxwriter.Workbook("new.xlsx", options) as workbook:
        workbook.add_worksheet().write_column(0, 0, ["正文", *texts])
    trained("predict", "new.xlsx", "--output", "in-memory.csv")
    monkeypatch.setattr(excel, "LARGE_BYTES", 0)
    trained("predict", "new.xlsx", "--output", "on-disk.csv")
    assert csv_rows("on-disk.csv") == csv_rows("in-memory.csv")
    assert [row["正文"] for row in csv_rows("on-disk.csv")] == texts


def test_the_input_is_never_overwritten_and_a_failure_leaves_no_file(trained):
    analysts_workbook("new.xlsx")
    assert "will not overwrite" in trained.error("predict", "new.xlsx", "--output", "new.xlsx")
    write("long.csv", table(["text"], rows=[[HEALTH], [HEALTH * 3000]]))
    before = snapshot()
    assert "row 3 has a cell of over 32,767" in trained.error("predict", "long.csv", "--output", "out.xlsx")
    assert snapshot() == before
