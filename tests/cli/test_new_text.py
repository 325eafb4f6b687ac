import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lanmu.corpus import document
from lanmu.train.models import MODELS
from support import (
    DOCUMENTS,
    FRAME,
    HEALTH,
    SPORTS,
    csv_rows,
    sample_documents,
    snapshot,
    table,
    write,
    write_folders,
)


@pytest.mark.usefixtures("trained")
@pytest.mark.system
def test_every_kind_of_input_gives_the_same_answers(lanmu):
    texts = [HEALTH, "。", SPORTS]
    write("lines.txt", "\r\n".join(texts), "gbk")
    write("table.csv", "日期,内容\n" + "".join(f"1,{text}\n" for text in texts), "utf-8-sig")
    write("one.csv", "text\n" + "\n".join(texts))
    write(
        "rows.jsonl",
        "".join(json.dumps({"id": f"n{n}", "text": text}) + "\n" for n, text in enumerate(texts)),
    )
    write_folders("folder", [("new", n, text) for n, text in enumerate(texts)], "utf-16")
    piped = lanmu.json_lines("predict", stdin="\n".join(texts))
    assert [(row["id"], row["category"]) for row in piped] == [("1", "健康"), ("2", None), ("3", "体育")]
    for arguments in (["--lines", "lines.txt"], ["table.csv"], ["one.csv"], ["folder"], ["rows.jsonl"]):
        rows = lanmu.json_lines("predict", *arguments)
        assert [row["confidence"] for row in rows] == [row["confidence"] for row in piped]
    assert rows[2]["id"] == "n2"
    assert len(lanmu.json_lines("predict", "lines.txt")) == 1


@pytest.mark.parametrize(
    ("lines", "is_hinted"),
    [
        (["央行下调利率", "球队夺得冠军！", "医生建议早睡"], True),
        (["医生建议早睡。"] * 20, True),
        (["医生建议早睡", "医生说，早睡有益健康。", "（完）"], False),
        (["医生建议早睡", "早睡有益健康"], False),
    ],
)
@pytest.mark.usefixtures("trained")
def test_a_file_that_may_be_a_list_gets_a_hint(lanmu, lines, is_hinted):
    write("new.txt", "\n".join(lines))
    assert ("give --lines" in lanmu("predict", "new.txt").err) == is_hinted


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (f"{HEALTH}\n{SPORTS}\n股票涨1,000点，银行和基金\n", ["健康", "体育", "财经"]),
        (f'text\n{HEALTH}\n""\n{SPORTS}\n', ["健康", None, "体育"]),
        ("行号,新闻\n" + "".join(f"{n},{HEALTH}\n" for n in range(3)), ["健康"] * 3),
    ],
)
@pytest.mark.usefixtures("trained")
def test_every_row_of_a_table_gets_its_answer(lanmu, content, expected):
    write("new.csv", content)
    rows = lanmu.json_lines("predict", "*.csv")
    assert [(row["id"], row["category"]) for row in rows] == [
        (f"new.csv:{n}", c) for n, c in enumerate(expected, 1)
    ]


def test_predict_reads_the_column_that_the_model_trained_on(lanmu):
    rows = "".join(f"{c},{HEALTH},{text.split()[-1]}\n" for c, _, text in sample_documents())
    lanmu("run", write("news.csv", "label,text,detail\n" + rows), "--text-column", "detail")
    assert len({row["category"] for row in lanmu.json_lines("predict", "news.csv")}) >= 5


def test_predict_agrees_with_evaluate_over_many_batches(lanmu, monkeypatch):
    monkeypatch.setattr(document, "BATCH_DOCUMENTS", 7)
    lanmu("run", write_folders("c", sample_documents()), "--models", "all")
    tested = csv_rows("work/predictions.csv")
    for name in MODELS.keys() - {"bert"}:
        answers = {
            row["id"]: row["category"] or "" for row in lanmu.json_lines("predict", "c", "--model", name)
        }
        assert [answers[f"c/{row['id']}"] for row in tested] == [row[name] for row in tested]


@pytest.mark.usefixtures("trained")
@pytest.mark.system
def test_output_forms_top_and_min_confidence(lanmu):
    (row,) = lanmu.json_lines("predict", "--top", "9", stdin=HEALTH)
    chances = [entry["confidence"] for entry in row["top"]]
    assert len(chances) == 5
    assert sum(chances) == pytest.approx(1, abs=1e-4)
    assert chances == sorted(chances)[::-1]
    assert lanmu.json_lines("predict", "--min-confidence", "1", stdin=HEALTH)[0]["category"] is None
    lanmu("predict", "--top", "2", "--output", "out.csv", stdin=f"{HEALTH}\n\n")
    first, second = csv_rows("out.csv")
    assert (first["category"], first["category_2"]) == ("健康", row["top"][1]["category"])
    assert set(second.values()) == {"2", ""}
    assert "will not overwrite" in lanmu.error("predict", "--output", "out.csv", stdin=HEALTH)
    assert "健康" in lanmu("predict", stdin=HEALTH).out.splitlines()[1]
    assert "no such file" in lanmu.error("predict", HEALTH)


@pytest.mark.usefixtures("trained")
@pytest.mark.system
def test_a_damaged_file_gets_no_category(lanmu):
    path = write("cut.txt", HEALTH.encode("gbk")[:-1])
    assert lanmu.json_lines("predict", path)[0]["category"] is None
    assert "--encoding" in lanmu("predict", path).err
    assert lanmu.json_lines("predict", path, "--encoding", "gbk")[0]["category"] == "健康"


def test_the_default_model_is_the_best_of_the_current_kinds(lanmu):
    lanmu("train", "--models", "nb,svm")
    assert "Model: svm" in lanmu("predict", stdin=HEALTH).err
    lanmu("train", "--models", "sum,nb")
    assert "Model: nb," in lanmu("predict", stdin=HEALTH).err


def answers(lanmu, *arguments):
    return [(row["id"], row["category"]) for row in lanmu.json_lines("predict", *arguments)]


@pytest.mark.parametrize("name", ["new.csv", "new.xlsx"])
@pytest.mark.parametrize("header", [["text"], ["新闻"], ["news_desc"], ["标题", "正文"]], ids=str)
def test_a_blank_row_shifts_no_answer(trained, name, header):
    rows = [[text] * len(header) if text else [] for text in ("", SPORTS, "", "", HEALTH)]
    if name.endswith("csv"):
        write(name, table(header, rows=rows) + "\r\n")
    else:
        pd.DataFrame([row or [None] * len(header) for row in rows], columns=header).to_excel(
            name, index=False
        )
    expected = [None, "体育", None, None, "健康"]
    assert answers(trained, name) == [(f"{name}:{row}", answer) for row, answer in enumerate(expected, 1)]


def test_a_first_row_that_may_be_a_header_is_not_guessed(trained):
    write("new.csv", f"医院\n{SPORTS}\n{HEALTH}\n")
    assert "--text-column 医院 if it is a header" in trained.error("predict", "new.csv")
    assert len(answers(trained, "new.csv", "--text-column", "医院")) == 2
    assert len(answers(trained, "new.csv", "--text-column", "1")) == 3


def test_a_header_that_comes_again_keeps_its_row(trained):
    write("new.csv", f"text\n{SPORTS}\ntext\n{HEALTH}\n")
    assert [category for _, category in answers(trained, "new.csv")] == ["体育", None, "健康"]


@pytest.mark.parametrize("model", [[], ["--model", "work/models/nb.lanmu"]], ids=["work folder", "file"])
@pytest.mark.parametrize("header", ["label,title,content\n", ""], ids=["header", "no header"])
def test_a_column_that_was_chosen_by_number_is_read_again(lanmu, model, header):
    rows = "".join(f"{c},{text[-60:]},{HEALTH * 30}{n}\n" for c, n, text in DOCUMENTS)
    lanmu("run", write("news.csv", header + rows), "--text-column", "2", "--min-count", "1")
    right = [
        answer == c
        for (_, answer), (c, _, _) in zip(answers(lanmu, "news.csv", *model), DOCUMENTS, strict=True)
    ]
    assert np.mean(right) > 0.8


@pytest.mark.parametrize("command", ["predict", "explain"])
def test_without_a_trained_model_nothing_is_created(lanmu, command):
    assert "no model has been trained" in lanmu.error(command, stdin=HEALTH)
    assert not list(Path().iterdir())
    lanmu("segment")
    assert "no model has been trained" in lanmu.error(command, stdin=HEALTH)
    lanmu("run")
    before = snapshot()
    assert "wrok: no model" in lanmu.error(command, "--work", "wrok", stdin=HEALTH)
    assert snapshot() == before
    assert not Path("wrok").exists()


def test_a_repeated_option_is_named(trained):
    result = trained("predict", "--model", "nb-idf", "--model", "nb", stdin=HEALTH)
    assert "--model is given more than once" in result.err
    assert "Model: nb," in result.err


@pytest.mark.system
def test_files_that_are_passed_over_are_named(trained):
    for name in (
        "a.txt",
        ".b.txt",
        "README.txt",
        "说明.txt",
        "old/c.txt.bak",
        *(f"{n}.jpg" for n in range(30)),
    ):
        write(f"new/{name}", HEALTH)
    result = trained("predict", "new", "--json")
    assert len(result.out.splitlines()) == 1
    assert all(
        name in result.err for name in (".b.txt", "README.txt", "说明.txt", "c.txt.bak", "0.jpg", "18 more")
    )


def test_a_key_that_first_appears_late_is_read(trained):
    records = [{"title": "今日"}] * 2500 + [{"title": "今日", "content": SPORTS, "note": "x"}]
    result = trained("predict", write("new.jsonl", "\n".join(map(json.dumps, records))), "--json")
    assert json.loads(result.out.splitlines()[-1])["category"] == "体育"
    assert "Columns not read: note" in result.err


@pytest.mark.parametrize(
    "pattern",
    ["{text}\t7", "体育\t{text}", "__label__x {text}", "{text} 7", "<doc><content>{text}</content></doc>"],
)
def test_labelled_lines_need_no_option(trained, pattern):
    write(
        "new.txt",
        "".join(
            pattern.format(text=f"{text}，第{n}篇") + "\n" for n in range(5) for text in (HEALTH, SPORTS)
        ),
    )
    assert [category for _, category in answers(trained, "new.txt")] == ["健康", "体育"] * 5


def test_an_article_with_commas_and_tabs_is_one_document(trained):
    write("a.txt", "".join(f"\t{HEALTH},第{n}次{SPORTS}\n" for n in range(8)))
    assert len(answers(trained, "a.txt")) == 1


@pytest.mark.parametrize("header", ["label,text\n", ""])
def test_the_trained_columns_place_is_not_forced_on_another_table(lanmu, header):
    lanmu("run", write("news.csv", header + table(None, rows=FRAME.to_numpy())), "--min-count", "1")
    write("new.csv", "新闻,首发媒体名称\n" + "".join(f"{HEALTH}第{n}次,{n}号日报\n" for n in range(5)))
    assert [category for _, category in answers(lanmu, "new.csv")] == ["health"] * 5
