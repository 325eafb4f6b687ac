import re
from pathlib import Path

from invented import articles, body, reprint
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
    assert "日由<甲组>值班编辑" in shown and "日由&lt;甲组&gt;值班编辑" in page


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
        patch.delattr("lanmu.workspace.reports.recurring_passages")
        assert lanmu.json("run")["boilerplate"] == before != []
    assert lanmu.json("run", write_folders("c", articles(12)))["boilerplate"] == []


def test_articles_with_no_passage_at_all(lanmu):
    documents = [(c, n, "。".join(body(c, n).replace("。", ""))) for c, n, _ in articles(6)]
    assert lanmu.json("run", write_folders("c", documents), "--pos", "all")["boilerplate"] == []
