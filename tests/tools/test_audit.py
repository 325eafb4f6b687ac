import openpyxl
import pytest

from filling import WRONG, mislabelled_rows, sheet_rows, write_corpus
from invented import WORDS, articles, body, reprint
from lanmu import Workspace
from lanmu.tools.audit.audit import similar_names
from support import HEALTH, SPORTS, snapshot, write_folders


@pytest.mark.parametrize("model", ["svm", "cnb"])
def test_wrong_labels_come_first_with_the_right_suggestion_and_its_words(lanmu, model):
    lanmu("segment", write_corpus(mislabelled_rows()))
    before = snapshot()
    audit = lanmu.json("audit", "--model", model)
    assert {(one["id"], one["category"], one["suggested"]) for one in audit["labels"]} == {
        (f"{c}{n}", wrong, c) for (c, n), wrong in WRONG.items()
    }
    chances = [one["label_confidence"] for one in audit["labels"]]
    assert chances == sorted(chances)
    for one in audit["labels"]:
        start = 1000 + 150 * "abc".index(one["suggested"])
        assert len(set(one["words"]) & set(WORDS[start : start + 150])) >= 4
    assert snapshot() == before
    assert len(lanmu.json("audit", "--top", "2", "--model", model)["labels"]) == 2


def test_reprints_cannot_vouch_for_each_others_wrong_label(lanmu):
    story = body("a", "story", on_subject=0.3)
    rows = [(f"{c}{n}", c, text) for c, n, text in articles(30, on_subject=0.3)]
    write_corpus(rows + [(f"copy{n}", "b", reprint(story, n)) for n in range(6)])
    audit = lanmu.json("audit", "news.csv")
    assert (
        sorted(one["id"] for one in audit["labels"]) == audit["reprints"][0] == [f"copy{n}" for n in range(6)]
    )


def test_every_other_finding(lanmu):
    rows = [(f"{c}{n}", c, text) for c, n, text in articles(40, credit="（责任编辑：{c}）", on_subject=0.3)]
    names = {"a": "体育", "b": "财经", "c": "健康"}
    rows = [
        (name, "体育新闻" if c == "a" and int(name[1:]) % 3 == 0 else names[c], text)
        for name, c, text in rows
    ]
    rows += [("twin", "健康", rows[50][2]), ("same1", "健康", rows[100][2]), ("same2", "健康", rows[100][2])]
    write_corpus([*rows, ("blank", "财经", " "), ("stub", "财经", "详见")])
    audit = lanmu.json("audit", "news.csv")
    assert (audit["reprints"], audit["disputed_reprints"]) == (
        [["b11", "twin"], ["c21", "same1", "same2"]],
        1,
    )
    assert {"text": "责任编辑：乙部", "category": "财经"}.items() <= next(
        p for p in audit["boilerplate"] if p["category"] == "财经"
    ).items()
    assert audit["similar_names"] == [["体育新闻", "体育"]]
    assert [{pair["category"], pair["taken_for"]} for pair in audit["confused"]] == [{"体育新闻", "体育"}]
    assert (audit["thin_categories"], audit["empty"], audit["short"]) == (
        {"体育新闻": 13},
        ["blank"],
        ["stub"],
    )
    printed = lanmu("audit", "--output", "fixes.csv")
    assert "--rename" in printed.err
    assert "体育新闻=体育" in printed.err
    assert "Empty documents: 1 (blank)" in printed.out
    problems = {row["id"]: row["problem"] for row in sheet_rows("fixes.csv")}
    assert (problems["blank"], problems["stub"]) == ("empty", "very short")
    assert "reprint group 1" in problems["b11"]


@pytest.mark.parametrize(
    ("names", "pairs"),
    [
        ("sport sports world", [("sport", "sports")]),
        ("finnance finance it politics", [("finnance", "finance")]),
        ("news_story news_stock news_car news_edu", []),
        ("topic1 topic2 topic12 other", []),
        ("国内 国际 国际新闻 文化 文学", [("国际", "国际新闻")]),
    ],
)
def test_names_that_nearly_match(names, pairs):
    assert similar_names({name: size for size, name in enumerate(names.split())}) == pairs


def test_the_sheet_has_the_text_and_a_drop_down_and_replaces_nothing(lanmu):
    rows = mislabelled_rows()
    rows[2] = ("=1+1", "b", "=" + rows[2][2])
    result = Workspace().audit(write_corpus(rows), output="fixes.xlsx")
    assert result.sheet_rows == len(result.table()) == 4
    workbook = openpyxl.load_workbook("fixes.xlsx")
    assert {cell.data_type for row in workbook["audit"].iter_rows() for cell in row} == {"s", "n"}
    assert next(row for row in sheet_rows("fixes.xlsx") if row["id"] == "=1+1")["text"] == rows[2][2]
    (rule,) = workbook["audit"].data_validations.dataValidation
    assert (str(rule.sqref), rule.formula1) == ("F1:F5", "'lanmu choices'!$A$1:$A$5")
    assert [row[0] for row in workbook["lanmu choices"].values] == ["(keep)", "a", "b", "c", "(drop)"]
    assert "will not overwrite" in lanmu.error("audit", "--output", "fixes.xlsx")
    assert ".xlsx or .csv" in lanmu.error("audit", "--output", "fixes.txt")


def test_a_tiny_corpus_and_a_sheet_inside_the_corpus(lanmu):
    write_folders(
        "news",
        [("a", 1, HEALTH), ("a", 2, "患者看病"), ("b", 1, SPORTS), ("b", 2, "球队"), ("c", 1, "银行")],
    )
    assert lanmu.json("audit", "news")["thin_categories"] == {"a": 2, "b": 2, "c": 1}
    assert "into the corpus" in lanmu.error("audit", "--output", "news/a/fixes.csv")
