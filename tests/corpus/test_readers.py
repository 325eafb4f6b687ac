import json
import os
import sys
from pathlib import Path

import pytest

import lanmu as package
from lanmu import LanmuError
from reading import documents_in, read
from support import DOCUMENTS, FRAME, NAMES, Lanmu, lines, outcome, table, write, write_folders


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
    "_!_": lambda e: write("news.txt", lines("65524{n}{c}_!_{c}_!_{text}_!_"), e),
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
    lanmu("run", FORMS[form](encoding), "--min-count", "2", "--models", "nb,svm")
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
    assert "photo.JPG" in shown
    assert "ClassList.txt" in shown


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
        found = documents_in(tmp_path / name)
        assert sorted((d.category, d.text or d.content().body.decode()) for d in found) == expected
    names = ["job training", "test drive", "license", "说明"]
    write_folders(tmp_path / "odd", [(name, "说明_1", "文章") for name in names])
    assert {d.category for d in documents_in(tmp_path / "odd")} == set(names)


def test_corpora_that_cannot_work(lanmu):
    Path("empty/a").mkdir(parents=True)
    assert "no documents" in lanmu.error("run", "empty")
    assert "one category only" in lanmu.error("run", write_folders("one", DOCUMENTS[:12]))
    assert "a folder for each category" in lanmu.error("run", "one/it")
    assert "odd.json: " in lanmu.error("run", write("odd.json", '{"columns": ["label"], "data": null}'))
    assert "Unpack it" in lanmu.error("run", write("news.rar", b"Rar!"))
    write("list/ls.txt", "a_1\nb_1\n")
    write("list/a_1", "文章")
    assert "line 2: no such file" in lanmu.error("run", "list/ls.txt")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows names that are not Unicode")
def test_folder_names_with_gbk_bytes_and_spaces(lanmu):
    names = {"sports": os.fsdecode("体育".encode("gbk")), "it": "信息 技术"}
    write_folders("corpus", [(names[c], n, text) for c, n, text in DOCUMENTS if c in names])
    assert set(lanmu.json("run", "corpus")["models"]["nb"]["categories"]) == {"体育", "信息 技术"}


EXPECTED = sorted((c, text) for c, _, text in DOCUMENTS)
CATEGORIES = {name: [document for document in DOCUMENTS if document[0] == name] for name in NAMES.values()}


def rows_of(documents):
    return table(
        ["title", "content", "source"],
        rows=[("", text, "新浪搜狐"[n % 2 * 2 :][:2]) for _, n, text in documents],
    )


LAYOUTS = {
    "train and answer": lambda c, own: {
        f"{'train' if n > 3 else 'answer'}/{c}/{n}.txt": text for _, n, text in own
    },
    "train and eval": lambda c, own: {
        f"{'train' if n > 3 else 'eval'}/{c}/{n}.txt": text for _, n, text in own
    },
    "years outside": lambda c, own: {f"{2023 + n % 2}/{c}/{n}.txt": text for _, n, text in own},
    "years and months": lambda c, own: {
        f"{2023 + n % 2}年/0{1 + n % 3}月/{c}/{n}.txt": text for _, n, text in own
    },
    "batches outside": lambda c, own: {f"batch{n % 2}/{c}/{n}.txt": text for _, n, text in own},
    "years inside": lambda c, own: {f"{c}/{2023 + n % 2}/{n}.txt": text for _, n, text in own},
    "subcategories": lambda c, own: {f"{c}/{c}-{'ab'[n % 2]}/{n}.txt": text for _, n, text in own},
    "a file each": lambda c, own: {f"{c}.txt": lines("{text}\n", own)},
    "a file each in a wrapper": lambda c, own: {f"data/{c}.txt": lines("{text}", own)},
    "a file of lines in each folder": lambda c, own: {f"{c}/all.txt": lines("{text}", own)},
    "lines in parts": lambda c, own: {
        f"train/{c}/{c}.txt": lines("{text}", own[:7]),
        f"test/{c}/{c}.txt": lines("{text}", own[7:]),
    },
    "a table each": lambda c, own: {f"{c}.csv": rows_of(own)},
    "a table each, with its label": lambda c, own: {
        f"{c}_news.csv": table(["label", "text"], rows=[(c, d[2]) for d in own])
    },
    "tables in folders": lambda c, own: {f"{c}/{half}.csv": rows_of(own[half::2]) for half in (0, 1)},
    "a record in each file": lambda c, own: {
        f"{c}/{n}.json": json.dumps({"content": text}) for _, n, text in own
    },
    "an index among the articles": lambda c, own: (
        {f"{c}/index.csv": "file,text\n1,目录"} | {f"{c}/{n}.txt": text for _, n, text in own}
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_that_need_no_option(tmp_path, layout):
    for category, own in CATEGORIES.items():
        for name, content in LAYOUTS[layout](category, own).items():
            write(tmp_path / name, content)
    assert sorted((category, text.strip()) for category, text in read(tmp_path)) == EXPECTED


def test_answer_and_eval_are_test_parts_and_eval_beside_test_is_not(lanmu):
    for part, numbers in {"train": range(1, 9), "eval": range(9, 12)}.items():
        write_folders(f"c/{part}", [document for document in DOCUMENTS if document[1] in numbers])
    assert lanmu.json("segment", "c")["test_documents"] == 15
    write_folders("c/answer", DOCUMENTS[11::12])
    assert lanmu.json("segment", "c")["test_documents"] == 5


def test_outlets_or_categories(tmp_path):
    for c, n, text in DOCUMENTS:
        write(tmp_path / ("sina", "sohu")[n % 2] / c / f"{n}.txt", text)
    with pytest.raises(LanmuError, match="--category-from outer or --category-from inner"):
        read(tmp_path)
    assert sorted(read(tmp_path, category_from="inner")) == EXPECTED
    assert {category for category, _ in read(tmp_path, category_from="outer")} == {"sina", "sohu"}


def test_long_files_may_be_documents_or_lists_of_them(tmp_path):
    for c, own in CATEGORIES.items():
        for number in (1, 2):
            write(tmp_path / c / f"{number}.txt", lines("{text}", own * 5))
    with pytest.raises(LanmuError, match="--documents files or --documents lines"):
        read(tmp_path)
    assert (len(read(tmp_path, documents="files")), len(read(tmp_path, documents="lines"))) == (10, 600)


def test_tables_whose_names_or_columns_may_be_the_categories(tmp_path):
    for c, own in CATEGORIES.items():
        write(
            tmp_path / f"{c}.csv",
            table(["topic", "text"], rows=[(f"{c}{n % 2}", text) for _, n, text in own]),
        )
    with pytest.raises(LanmuError, match="--category-from name or --category-from column"):
        read(tmp_path)
    assert sorted(read(tmp_path, category_from="name")) == EXPECTED
    assert len({category for category, _ in read(tmp_path, category_from="column")}) == 10


def test_labelled_tables_from_several_sources_are_one_corpus(tmp_path):
    for half, name in enumerate(("sina", "sohu")):
        write(tmp_path / f"{name}.csv", FRAME[half::2].to_csv(index=False))
    assert sorted(read(tmp_path)) == EXPECTED


@pytest.mark.parametrize(
    "pattern", ["__label__{c} {text}", "{text}\t__label__{c}", "__label__{c} , {text}", "{c} {text}"]
)
def test_a_label_at_either_end_of_a_line(tmp_path, pattern):
    assert sorted(read(write(tmp_path / "news.txt", lines(pattern)))) == EXPECTED


def test_two_fasttext_labels(tmp_path):
    with pytest.raises(LanmuError, match=r"line 61: .* only one category"):
        read(write(tmp_path / "news.txt", lines("__label__{c} {text}") + "__label__it __label__auto 文章"))


@pytest.mark.parametrize(
    "article",
    ["&nbsp;&nbsp;{text}\n" * 5, "标题\t{text}\n来源\t新华网\n时间\t2020-01-01\n正文\t{text}{text}\n"],
    ids=["entities", "named fields"],
)
def test_articles_that_look_a_little_like_tables(tmp_path, article):
    write_folders(tmp_path, [(c, n, article.format(text=text.replace(",", ""))) for c, n, text in DOCUMENTS])
    assert len(read(tmp_path)) == 60


def test_one_list_of_results_among_the_articles(tmp_path):
    results = "".join(f"{n}\t第{n}名的选手来自北京队\n" for n in range(9))
    write_folders(tmp_path, [(c, n, results if n in (1, 7) else text) for c, n, text in DOCUMENTS])
    assert len(read(tmp_path)) == 60


@pytest.mark.parametrize(
    "side_file", ["stopwords.txt", "label_map.csv", "labels.json", "stop/停用词.txt", "train.log"]
)
@pytest.mark.parametrize(
    "layout", ["a file each", "a table each", "a file each in a wrapper", "train and answer"]
)
def test_a_stop_list_or_label_map_is_no_part_of_the_corpus(tmp_path, layout, side_file):
    for category, own in CATEGORIES.items():
        for name, content in LAYOUTS[layout](category, own).items():
            write(tmp_path / name, content)
    write(tmp_path / side_file, "epoch 1, loss 0.5\n" * 30)
    assert sorted((category, text.strip()) for category, text in read(tmp_path)) == EXPECTED


def test_a_column_of_annotators_does_not_replace_the_names(tmp_path):
    for number, (c, own) in enumerate(CATEGORIES.items()):
        write(
            tmp_path / f"{c}.csv",
            table(["正文", "标注人"], rows=[(text, "甲乙"[number % 2]) for _, _, text in own]),
        )
    with pytest.raises(LanmuError, match="--category-from name"):
        read(tmp_path)


def test_a_test_part_without_labels_gives_way_to_the_dev_part(lanmu):
    for name, frame in {"train": FRAME[::2], "dev": FRAME[1::4], "test": FRAME[["text"]]}.items():
        write(f"clue/{name}.json", frame.to_json(orient="records", lines=True))
    summary = lanmu.json("segment", "clue")
    assert summary["test_documents"] == 15
    assert any("test.json has no categories" in note for note in summary["notes"])


def test_files_that_are_named_by_part_and_category(tmp_path):
    for c, own in CATEGORIES.items():
        write(tmp_path / f"train_{c}.txt", lines("{text}", own[:9]))
        write(tmp_path / f"{c}.test.txt", lines("{text}", own[9:]))
    assert sorted(read(tmp_path)) == EXPECTED


def test_answer_beside_test_is_not_more_test_documents(lanmu):
    write_folders("c/train", DOCUMENTS[::2])
    write_folders("c/test", DOCUMENTS[1::4])
    write_folders("c/answer", DOCUMENTS[1::4])
    found = lanmu.json("segment", "c")
    assert found["test_documents"] == len(DOCUMENTS[1::4])
    assert any("Not read" in note and "answer" in note for note in found["notes"])
