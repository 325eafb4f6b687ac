import re
from pathlib import Path

import pytest

from invented import articles, body, reprint
from lanmu import tag
from lanmu.base.workers import Workers
from lanmu.segment.store import DocumentSet
from lanmu.tagger.documents import Preparation, tag_documents
from lanmu.tools.passages import recurring_passages
from support import LIST, write, write_folders


def test_credits_that_give_a_category_away_are_listed(lanmu):
    documents = articles(20, credit="\n版权所有不得转载\n（{n}日由<{c}>值班编辑）")
    shown = lanmu("run", write_folders("c", documents)).out
    found = lanmu.json("run")["boilerplate"]
    assert sorted((one["category"], one["documents"], re.sub(r"\d", "", one["text"])) for one in found) == [
        ("a", 16, "日由<甲组>值班编辑"),
        ("b", 16, "日由<乙部>值班编辑"),
        ("c", 16, "日由<丙室>值班编辑"),
    ]
    page = Path("work/report.html").read_text("utf-8")
    assert "日由<甲组>值班编辑" in shown
    assert "日由&lt;甲组&gt;值班编辑" in page


def test_reprints_and_test_documents_give_no_passage(lanmu):
    train = articles(10)
    write_folders(
        "c/train",
        train
        + [("a", 100 + n, reprint(train[0][2], "同")) for n in range(9)]
        + [("a", 200 + n, f"{train[1][2]}{n}") for n in range(9)],
    )
    write_folders("c/test", articles(10, start=300, credit="（{c}值班编辑）"))
    assert lanmu.json("run", "c")["boilerplate"] == []


def test_a_stop_list_edit_does_not_search_again(lanmu, monkeypatch):
    before = lanmu.json("run", write_folders("c", articles(12, credit="（{c}值班编辑）")))["boilerplate"]
    write(LIST, "编辑")
    with monkeypatch.context() as patch:
        patch.setattr("lanmu.workspace.stages.recurring_passages", lambda *_: pytest.fail("It searched."))
        assert lanmu.json("run")["boilerplate"] == before != []
    assert lanmu.json("run", write_folders("c", articles(12)))["boilerplate"] == []


def test_articles_with_no_passage_at_all(lanmu):
    documents = [(c, n, "。".join(body(c, n).replace("。", ""))) for c, n, _ in articles(6)]
    assert lanmu.json("run", write_folders("c", documents), "--pos", "all")["boilerplate"] == []


@pytest.mark.parametrize("form", ["{} ", "{}/n "])
def test_text_that_is_segmented_or_tagged_already(lanmu, form):
    documents = [
        (c, n, "".join(form.format(word) for word, _ in tag(text)))
        for c, n, text in articles(15, credit="（{c}值班编辑）")
    ]
    found = lanmu.json("run", write_folders("c", documents), "--pos", "all")["boilerplate"]
    assert sorted(one["text"].replace(" ", "") for one in found) == sorted(
        ["甲组值班编辑", "乙部值班编辑", "丙室值班编辑"]
    )


def test_a_passage_of_every_article_does_not_give_the_largest_category_away(lanmu):
    documents = [(c, n, text) for c, n, text in articles(50, credit="（本报记者报道）") if c == "a" or n < 4]
    assert lanmu.json("run", write_folders("c", documents))["boilerplate"] == []


def test_articles_of_nothing_but_full_stops():
    batch = tag_documents(["。" * (100 + n) for n in range(10)], Preparation())
    assert recurring_passages(DocumentSet.of(batch), ["a"], Workers(1)) == []
