import csv
import io
import json
import os
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lanmu as package
from lanmu.base.errors import LanmuError
from lanmu.corpus import find_corpus
from lanmu.corpus.document import Reading
from lanmu.corpus.records import channel
from support import Lanmu, csv_rows, dictionary, outcome, sample_documents, write, write_folders

NAMES = {"IT": "it", "体育": "sports", "健康": "health", "汽车": "auto", "财经": "money"}
DOCUMENTS = [(NAMES[c], n, text.replace("\n", " ") + "𠮷") for c, n, text in sample_documents(12)]
FRAME = pd.DataFrame([(c, text) for c, _, text in DOCUMENTS], columns=["label", "text"])


def lines(pattern, documents=DOCUMENTS):
    return "".join(pattern.format(c=c, n=n, text=text) + "\n" for c, n, text in documents)


def flat(encoding):
    for c, n, text in DOCUMENTS:
        write(f"flat/{c}_re_{n}" + ".txt" * (n % 2), text, encoding)
    return "flat"


def listed(encoding):
    write("flat/it_re_999", "不在名单里的文章")
    names = "\r\n".join(f"{c}_re_{n}" + ".txt" * (n % 2) for c, n, _ in DOCUMENTS)
    return write(f"{flat(encoding)}/ls.txt", names + "\r\nls.txt", encoding)


def tagged(encoding):
    def spelled(text):
        return "  ".join(f"{word}/{tag.upper()}" for word, tag in package.tag(text) if word.strip())

    return write_folders("tagged", [(c, n, spelled(text)) for c, n, text in DOCUMENTS], encoding)


def with_class_file(encoding):
    names = list(NAMES.values())
    write("ids/class.txt", "\n".join(names), encoding)
    return write("ids/all.txt", "".join(f"{text}\t{names.index(c)}\n" for c, _, text in DOCUMENTS), encoding)


def excel(_encoding):
    FRAME.to_excel("news.xlsx", index=False, startrow=2, startcol=1)
    return "news.xlsx"


DUMP = "<doc>\n<url>http://a.{c}.sohu.com/{n}.shtml</url>\n<contenttitle></contenttitle>\n<content>{text}</content>\n</doc>"
FORMS = {
    "folders": lambda e: write_folders("folders", DOCUMENTS, e),
    "flat": flat,
    "list": listed,
    "tagged": tagged,
    "csv": lambda e: write("news.csv", FRAME.to_csv(), e),
    "tsv": lambda e: write("news.tsv", FRAME.to_csv(sep="\t", index=False), e),
    "xlsx": excel,
    "json": lambda e: write("news.json", FRAME.to_json(orient="records", force_ascii=False, indent=1), e),
    "json columns": lambda e: write("news.json", FRAME.to_json(), e),
    "json split": lambda e: write("news.json", FRAME.to_json(orient="split"), e),
    "jsonl": lambda e: write("news.json", FRAME.to_json(orient="records", lines=True, force_ascii=False), e),
    "label tab text": lambda e: write("news.txt", lines("{c}\t{text}"), e),
    "text tab id": with_class_file,
    "_!_": lambda e: write("news.txt", lines("6{n}{n}_!_{c}_!_{text}_!_"), e),
    "dump": lambda e: write("news.dat", lines(DUMP), e),
    "chapters": lambda e: write("books.txt", lines("{c}.{n}\n{text}"), e),
}


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reference")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        Lanmu()("run", write_folders("corpus", DOCUMENTS), "--min-count", "2", "--models", "nb,svm")
    return outcome(folder / "work")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_and_encoding_gives_the_same_predictions(lanmu, reference, form, encoding):
    options = ["--label-column", "2"] * (form == "_!_")
    lanmu("run", FORMS[form](encoding), "--min-count", "2", "--models", "nb,svm", *options)
    assert outcome() == reference


def test_mixed_encodings_clutter_and_the_folder_above(lanmu, reference):
    for place, (c, n, text) in enumerate(DOCUMENTS):
        encoding = ["utf-8", "utf-8-sig", "gb18030", "utf-16"][place % 4]
        write(f"outer/Reduced/{c}/{n}.{'TXT' if n == 10 else 'txt'}", text, encoding)
    for name in (
        ".DS_Store",
        "it/Thumbs.db",
        "it/desktop.ini",
        "__MACOSX/it/._1.txt",
        "README.md",
        "it/1.txt~",
    ):
        write(f"outer/Reduced/{name}", b"\0\1")
    write("outer/Reduced/.ipynb_checkpoints/1.txt", "文章")
    write("outer/Reduced/it/photo.JPG", b"\xff\xd8")
    write("outer/ClassList.txt", "it IT")
    shown = lanmu("run", "outer", "--min-count", "2", "--models", "nb,svm").out
    assert outcome() == reference
    assert "photo.JPG" in shown and "ClassList.txt" in shown


def test_running_inside_the_corpus(lanmu, reference):
    write_folders(".", DOCUMENTS)
    for _ in range(2):
        lanmu("run", ".", "--min-count", "2", "--models", "nb,svm")
        assert outcome() == reference


@pytest.mark.parametrize("names", [("train", "test", "dev"), ("Training", "Test", "val")])
@pytest.mark.parametrize("as_files", [False, True])
def test_train_and_test_parts(lanmu, names, as_files):
    for name, part in zip(names, (range(1, 9), range(9, 12), [12]), strict=True):
        own = [document for document in DOCUMENTS if document[1] in part]
        write(f"c/news.{name}.txt", lines("{c}\t{text}", own)) if as_files else write_folders(
            f"c/{name}", own
        )
    summary = lanmu.json("segment", "c")
    assert (summary["train_documents"], summary["test_documents"]) == (40, 15)
    assert any("left alone" in note and names[2] in note for note in summary["notes"])


def test_export_reads_back_as_the_same_report(lanmu):
    odd = {"it": "a/b:c", "auto": "..", "money": "100%41"}
    write("news.csv", FRAME.replace(odd).to_csv(index=False))
    lanmu("segment", "news.csv", "--export", "out")
    assert "/n " in next(Path("out/train/sports").iterdir()).read_text("utf-8")
    lanmu("run", "--models", "nb,svm")
    lanmu("run", "out", "--work", "back", "--models", "nb,svm")
    assert outcome("back") == outcome()
    lanmu("segment", "--export", "out", "--categories", "sports,health")
    assert len(list(Path("out").rglob("*.txt"))) == 24


def read(path, **options):
    return [(d.category, d.text) for d in find_corpus(Path(path), Reading(**options)).documents()]


ROWS = [
    ("01", "球队赢了, 很好"),
    ("NA", '他说"好"'),
    ("01", '"开头的引号'),
    ("NA", '结尾的引号"'),
    ("1.0", "银行"),
]


def table(header, separator=",", rows=ROWS, above=""):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows([header, *rows] if header else rows)
    return above + buffer.getvalue()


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


def test_layouts_with_more_than_the_corpus_in_them(tmp_path):
    expected = sorted((c, text) for c, _, text in DOCUMENTS)
    write(tmp_path / "project" / "news.csv", FRAME.to_csv())
    write_folders(tmp_path / "project", [("docs", 1, "说明"), ("scripts", 1, "说明")])
    write_folders(tmp_path / "download" / "Reduced", DOCUMENTS)
    write(tmp_path / "download" / "meta.json", '{"name": "news"}')
    write_folders(tmp_path / "lists", DOCUMENTS)
    for part, numbers in {"train": range(1, 10), "test": range(10, 13)}.items():
        write(
            tmp_path / "lists" / f"{part}.txt",
            lines("{c}/{n}.txt\t7", [d for d in DOCUMENTS if d[1] in numbers]),
        )
    for name in ("project", "download", "lists"):
        found = find_corpus(tmp_path / name, Reading()).documents()
        assert sorted((d.category, d.text or d.content().decode()) for d in found) == expected
    names = ["job training", "test drive", "license", "说明"]
    write_folders(tmp_path / "odd", [(name, "说明_1", "文章") for name in names])
    assert {d.category for d in find_corpus(tmp_path / "odd", Reading()).documents()} == set(names)


def test_excel_keeps_labels_as_typed(tmp_path):
    pd.DataFrame([*ROWS, (7, "数字")], columns=["类别", "内容"]).to_excel(tmp_path / "news.xlsx", index=False)
    assert read(tmp_path / "news.xlsx") == [*ROWS, ("7", "数字")]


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
        ("a.csv", "label,title,详情\na,标题,很长很长很长的正文\n", "which column holds the text"),
        ("a.csv", "label,text\n", "a header and no rows"),
        ("a.csv", "text,label,date\n文章,a,1\n文,章,b,2\n", "row 2: 4 fields"),
        ("a.jsonl", '{"label": 1, "text": "a"}\n{"label": 1,\n', "line 2: not valid JSON"),
        ("a.xlsx", "not a workbook", "not a readable .xlsx"),
        ("a.xls", "old", "Save it as .csv or .xlsx"),
        ("a.txt", "只是一篇文章\n", "--separator"),
        ("a.txt", b"caf\xe9 \xa7 1.\n", "--encoding"),
        ("a.txt", "\n", "empty"),
    ],
)
def test_unclear_files_name_the_cause(tmp_path, name, content, cause):
    with pytest.raises(LanmuError) as error:
        read(write(tmp_path / name, content))
    assert cause in str(error.value) and name in str(error.value)


@pytest.mark.parametrize(
    ("url", "category"),
    [
        ("http://sports.sohu.com/1.shtml", "sports"),
        ("http://try.women.sohu.com/", "women"),
        ("https://finance.sina.com.cn:80/a", "finance"),
        ("http://www.xinhuanet.com/auto/1.htm", "auto"),
        ("", ""),
    ],
)
def test_channel(url, category):
    assert channel(url) == category


def test_corpora_that_cannot_work(lanmu):
    Path("empty/a").mkdir(parents=True)
    assert "no documents" in lanmu.error("run", "empty")
    assert "one category only" in lanmu.error("run", write_folders("one", DOCUMENTS[:12]))
    assert "a folder for each category" in lanmu.error("run", "one/it")
    assert "odd.json: " in lanmu.error("run", write("odd.json", '{"columns": ["label"], "data": null}'))
    zipfile.ZipFile("news.zip", "w").close()
    assert "Unpack it" in lanmu.error("run", "news.zip")
    write("list/ls.txt", "a_1\nb_1\n")
    write("list/a_1", "文章")
    assert "line 2: no such file" in lanmu.error("run", "list/ls.txt")


def test_limits(lanmu):
    write("wide.csv", "label,text\n" + "".join(f"{n % 2},文章{n}\n" for n in range(3000)))
    message = lanmu.error("run", "wide.csv", "--label-column", "text", "--text-column", "label")
    assert "1,000 categories" in message and "--label-column" in message
    root = write_folders("corpus", DOCUMENTS)
    for size in (10_000_001, 40_000_001):
        write(root / "it" / "big.txt", b"a" * size)
        assert "big.txt: over the limit of 10,000,000 characters" in lanmu.error("run", root)


def test_a_damaged_article_is_named_and_encoding_reads_it(lanmu):
    root = write_folders("corpus", DOCUMENTS, "gb18030")
    write(root / "it" / "cut.txt", "手机的芯片和软件".encode("gbk")[:-1])
    shown = lanmu("segment", root).out
    assert "60 documents" in shown and "--encoding" in shown and "1 (it/cut.txt)" in shown
    summary = lanmu.json("segment", "--encoding", "gb18030")
    assert summary["train_documents"] + summary["test_documents"] == 61
    assert summary["problems"]["garbled"]["ids"] == ["it/cut.txt"]


def test_cleaning_and_one_character_nouns(lanmu):
    write_folders("corpus", [(c, n, f"{text}他买了书和酒，ＩＴ&nbsp\0&nbsp;") for c, n, text in DOCUMENTS])
    lanmu("run", "corpus", "--pos", "all")
    assert dictionary()["it"] >= 48 and not any("nbsp" in word or not word.strip() for word in dictionary())
    lanmu("run", "--pos", "none")
    assert dictionary()["书"] == dictionary()["酒"] >= 48


def test_repeats_overlap_and_empty_documents_are_reported(lanmu):
    train, test = [d for d in DOCUMENTS if d[1] <= 9], [d for d in DOCUMENTS if d[1] > 9]
    write_folders("c/train", [*train, ("auto", 50, train[0][2] + "\n"), ("lone", 1, "只有一篇")])
    write_folders(
        "c/test", [*test, ("it", 50, " " + train[1][2]), ("it", 51, ""), ("unseen", 1, test[0][2] + "。")]
    )
    shown = lanmu("run", "c").out
    report = lanmu.json("run")
    counts = {kind: found["count"] for kind, found in report["problems"].items() if found["count"]}
    assert counts == {"empty": 1, "repeated": 2, "labelled_two_ways": 2, "also_in_training": 1}
    rows, nb = csv_rows("work/predictions.csv"), report["models"]["nb"]
    clean = [row["nb"] == row["category"] for row in rows if row["id"] != "test/it/50.txt"]
    assert nb["accuracy_without_overlap"] == sum(clean) / len(clean)
    assert next(row["nb"] for row in rows if row["id"] == "test/it/51.txt") == ""
    assert nb["categories"]["unseen"]["accuracy"] == 0 and "unseen" not in {row["nb"] for row in rows}
    for phrase in ("Without them", "counted as wrong", "scoring zero: unseen", "one document: lone"):
        assert phrase in shown


def test_labels_in_another_case_and_rows_without_one(lanmu):
    write("news.tsv", lines("{c}\t{text}") + "Sports\t球队\n\t没有类别\n")
    summary = lanmu.json("segment", "news.tsv")
    assert sum(summary["categories"]["sports"].values()) == 13
    assert summary["problems"]["unlabelled"]["ids"] == ["news.tsv:62"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows names that are not Unicode")
def test_folder_names_with_gbk_bytes_and_spaces(lanmu):
    names = {"sports": os.fsdecode("体育".encode("gbk")), "it": "信息 技术"}
    write_folders("corpus", [(names[c], n, text) for c, n, text in DOCUMENTS if c in names])
    assert set(lanmu.json("run", "corpus")["models"]["nb"]["categories"]) == {"体育", "信息 技术"}


def test_english_points_to_pos(lanmu):
    words = {"1": "The River flows to the sea, 42 times.", "2": "A king rules the land: 7 years."}
    write("books.txt", "".join(f"{c}.{n}\n{text} Page {n}\n" for c, text in words.items() for n in range(9)))
    assert "--pos eng" in lanmu.error("run", "books.txt")
    assert lanmu.json("run", "--pos", "eng")["models"]["nb"]["accuracy"] == 1
    assert "river" in dictionary() and all(word.isalpha() for word in dictionary())


def test_users_text_stays_text(lanmu):
    odd = {"it": "=1+1", "auto": "\x1b[2J", "money": "@a\nb"}
    frame = FRAME.replace(odd).assign(id=[f"=cmd{n}\x1b[0m" for n in range(60)])
    write("news.csv", frame.to_csv(index=False))
    shown = (
        lanmu("run", "news.csv").both
        + lanmu("predict", "news.csv").both
        + lanmu("predict", "news.csv", "--csv").out
    )
    assert "\x1b" not in shown + Path("work/report.txt").read_text("utf-8") and "\\x1b[2J" in shown
    cells = [cell for row in csv_rows("work/predictions.csv") for cell in row.values()]
    assert "'=1+1" in cells and not any(cell.startswith(("=", "@")) for cell in cells)
    assert Path("work/predictions.csv").read_bytes().startswith(b"\xef\xbb\xbf")
