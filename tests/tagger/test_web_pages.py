import pytest

from benchmarks.pages import LAYOUTS, TEASERS, page
from lanmu.tagger.documents import Preparation, tag_documents
from lanmu.tagger.web_pages import article_text, is_html
from support import DOCUMENTS, outcome, sample_documents, table, write, write_folders


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_page_gives_its_article_without_scripts_or_menus(layout):
    article = sample_documents(1)[0][2]
    text = article_text(page(article, layout, seed=0))
    assert all(line.strip() in text for line in article.splitlines())
    assert not any(furniture in text for furniture in ("登录", "宋体", "招聘", "二维码", *TEASERS))


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("<p>央行<b>下调</b><a href='/x'>利率</a></p><script>var a = '登录'</script>", "央行下调利率"),
        ("<p>若 a<b 且 c>d，则 x<y</p>", "若 a<b 且 c>d，则 x<y"),
        ("第一段<br>用<script>标签写第二段", "第一段\n用<script>标签写第二段"),
    ],
)
def test_html_in_a_cell(cell, text):
    assert is_html(cell)
    assert article_text(cell) == text


@pytest.mark.parametrize("text", ["市盈率<10的股票，涨幅>5%", "读<红楼梦>", "if a<b and c>d"])
def test_plain_text_keeps_its_brackets(text):
    (pairs,) = tag_documents([text], Preparation()).pairs()
    assert "".join(word for word, _ in pairs) == text


def test_pages_and_cells_give_the_dictionary_of_their_text(lanmu):
    lanmu("run", write_folders("plain", DOCUMENTS), "--work", "expected")
    for c, n, text in DOCUMENTS:
        write(f"pages/{c}/{n}.html", page(text, "semantic", n), "gb18030")
    write(
        "cells.csv",
        table(["label", "text"], rows=[(c, f"<div><p>{text}</p></div>") for c, _, text in DOCUMENTS]),
    )
    for corpus in ("pages", "cells.csv"):
        assert "whose text was taken out: 60" in lanmu("run", corpus).out
        assert outcome() == outcome("expected")
        assert [row["confidence"] for row in lanmu.json_lines("predict", "pages/it/1.html")] == [
            row["confidence"] for row in lanmu.json_lines("predict", "plain/it/1.txt")
        ]
