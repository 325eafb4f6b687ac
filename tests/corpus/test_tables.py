import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lanmu import LanmuError
from reading import read
from support import DOCUMENTS, FRAME, NAMES, ROWS, lines, table, write


@pytest.mark.parametrize(
    "content",
    [
        table(["label", "text"]),
        table([" Label", "TEXT "], ";"),
        table(["类别", "内容"], "\t"),
        table(["类别", "内容"], above="2024年新闻,\r\n导出时间,今天\r\n\r\n"),
        table(["label", "text"], ";", above="sep=;\n"),
        table(["label", "text"]).replace("\r\n", "\n\n,\n"),
        table(["label", "text"]).replace("\r\n", "\r"),
        table(["label", "text"]) + "label,text\n",
        table(None, "|"),
        "label\ttext\n" + "".join(f"{label}\t{text}\n" for label, text in ROWS),
        "新闻数据\n" + "".join(f"{label}\t{text}\n" for label, text in ROWS),
        "".join(json.dumps({"Label": label, "text": text}) + "\n\n" for label, text in ROWS),
        json.dumps({"version": 1, "data": [{"category": label, "content": text} for label, text in ROWS]}),
    ],
)
def test_tables_as_people_save_them(tmp_path, content):
    assert read(write(tmp_path / "news.txt", content)) == ROWS


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize("label_first", [True, False])
def test_stray_quotes_lose_no_row(tmp_path, separator, label_first):
    rows = [("ab"[n % 2], f"第{n}篇文章") for n in range(40)]
    rows[5], rows[20], rows[30], rows[35] = (
        ("b", '"开头'),
        ("a", '结尾"'),
        ("a", '"你好"他说'),
        ("b", '"又一个'),
    )
    content = "".join(separator.join(row if label_first else row[::-1]) + "\n" for row in rows)
    assert read(write(tmp_path / "news.txt", content)) == rows


TEXTS = st.text('新闻a,;\t"\n ', max_size=8).map(lambda text: f"文{text}章")


@settings(max_examples=150)
@given(
    st.lists(st.tuples(st.sampled_from(["体育", "01"]), TEXTS), min_size=1, max_size=6),
    st.sampled_from(",;\t"),
)
def test_whatever_a_csv_writer_saves_reads_back(tmp_path, rows, separator):
    assert read(write(tmp_path / "news.csv", table(["label", "text"], separator, rows))) == rows


def test_columns_that_are_evident(tmp_path):
    rows = [(n, 100 + n % 2, "ab"[n % 2], f"标题{n}", f"正文{n}") for n in range(6)]
    path = write(tmp_path / "news.csv", table(["id", "label", "label_desc", "title", "content"], rows=rows))
    assert read(path)[1] == ("b", "标题1\n正文1")
    assert read(path, label_column="LABEL", text_column="5")[1] == ("101", "正文1")
    unknown = write(tmp_path / "other.csv", table(["版面", "稿件"], rows=FRAME.to_numpy()))
    assert read(unknown) == [(c, text) for c, _, text in DOCUMENTS]
    assert read(write(tmp_path / "own.txt", "a@@文章一\nb@@文章@@二\na@@三\n"), separator="@@")[1] == (
        "b",
        "文章@@二",
    )


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (
            "a.csv",
            "x,y,text\n" + "a,c,文章\nb,c,文章\na,d,文章\n" * 3,
            "x (a), y (c), text (文章). Give --text-column",
        ),
        ("a.csv", 'label,text\na,文章\nb,"被截断的\n文章\n', "line 3"),
        ("a.csv", "id,text\n" + "".join(f"{n},文章\n" for n in range(20)), "which column holds the category"),
        ("a.csv", "label,甲,乙\na,球队赢得比赛,银行下调利率\n", "which column holds the text"),
        ("a.csv", "label,text\n", "a header and no rows"),
        ("a.csv", "text,label,date\n文章,a,1\n文,章,b,2\n", "row 3: 4 fields"),
        ("a.jsonl", '{"label": 1, "text": "a"}\n{"label": 1,\n', "line 2: this is not valid JSON"),
        ("a.xlsx", "not a workbook", "not a readable .xlsx"),
        ("a.docx", "old", "Save it as .txt, .csv or .xlsx"),
        ("a.txt", "只是一篇文章\n", "--separator"),
        ("a.txt", b"caf\xe9 \xa7 1.\n", "--encoding"),
        ("a.txt", "\n", "empty"),
    ],
)
def test_unclear_files_name_the_cause(tmp_path, name, content, cause):
    with pytest.raises(LanmuError) as error:
        read(write(tmp_path / name, content))
    assert cause in str(error.value)
    assert name in str(error.value)


URL = "https://news.example.com/2021/04/24/a-very-long-generated-name-for-the-article-{c}-{n}.shtml"
SHORT = [(c, n, text[:14].replace(",", "").strip() + "。") for c, n, text in DOCUMENTS]


@pytest.mark.parametrize(
    ("header", "pattern"),
    [
        ("", "655{c}{n}000_!_10{k}_!_{c}_!_{text}_!_球队,主教练,联赛,冠军,球迷,主场,积分榜,{c}{n}"),
        ("", "7000{k}{n:02}\t" + URL + "\t{text}\t{c}\thttp://list.example.com/n?class={c}"),
        ("", "2021-04-0{k} 10:00\t{c}\t{text}\t9f86d081884c7d65{k}{n}"),
        ("链接,标题,发布时间,来源,新闻类别\n", URL + ",{text},2021-04-24,新浪,{c}"),
        ("label|,|ques\n", "{c}|,|{text}"),
        ("", "{c}|||{text}"),
        ("", "{text}@@{c}"),
    ],
)
def test_links_ids_dates_and_keywords_are_neither_text_nor_category(tmp_path, header, pattern):
    kinds = list(NAMES.values())
    rows = "".join(pattern.format(c=c, n=n, k=kinds.index(c), text=text) + "\n" for c, n, text in SHORT)
    assert read(write(tmp_path / "news.txt", header + rows)) == [(c, text) for c, _, text in SHORT]


@pytest.mark.parametrize("name", ["brief", "详情"])
def test_a_title_is_joined_to_the_longer_text(tmp_path, name):
    rows = [(text[:6], URL, text, c) for c, _, text in DOCUMENTS]
    path = write(tmp_path / "news.csv", table(["标题", "标题链接", name, "新闻类别"], rows=rows))
    assert read(path) == [(c, f"{text[:6]}\n{text}") for c, _, text in DOCUMENTS]


def test_a_sorted_table_whose_first_rows_hide_the_category(tmp_path):
    rows = [("ab"[n // 2500], "xy"[n % 2], f"第{n}篇文章的正文") for n in range(5000)]
    with pytest.raises(LanmuError, match="which column holds the category"):
        read(write(tmp_path / "news.tsv", table(None, "\t", rows)))


def test_a_second_column_with_a_name_like_a_label(tmp_path):
    rows = [("新闻", "ab"[n // 2100], f"球队,教练,第{n}", f"第{n}篇文章的正文") for n in range(4200)]
    path = write(tmp_path / "news.csv", table(["频道", "类别", "标签", "正文"], rows=rows))
    assert read(path) == [(row[1], row[3]) for row in rows]


def test_records_inside_a_web_services_answer(tmp_path):
    answer = {"code": 0, "data": {"total": 60, "list": FRAME.to_dict("records")}}
    assert read(write(tmp_path / "news.json", json.dumps(answer))) == [(c, text) for c, _, text in DOCUMENTS]


def test_an_unknown_header_in_a_tsv_file(tmp_path):
    assert len(read(write(tmp_path / "news.tsv", "新闻类型\t新闻\n" + lines("{c}\t{text}")))) == 60
