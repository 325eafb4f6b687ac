import json
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import lanmu as package
from support import csv_rows, dictionary, process, sample_documents, write


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def open_report(browser):
    """Opens work/report.html, and afterwards checks that it raised no error and fetched nothing."""
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    page, trouble = context.new_page(), []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url.endswith("report.html") or trouble.append(request.url))

    def opened():
        page.goto(Path("work/report.html").resolve().as_uri())
        return page

    yield opened
    context.close()
    assert trouble == []


def test_choosing_a_cell_lists_its_documents(lanmu, open_report):
    report = lanmu.json("run", "--models", "nb,sum")
    page, rows = open_report(), csv_rows("work/predictions.csv")
    assert f"{100 * report['models']['nb']['accuracy']:.2f}%" in page.inner_text("#overall")
    for name in ("nb", "sum"):
        page.get_by_role("button", name=name, exact=True).click()
        wrong = Counter(
            (row["category"], row[name]) for row in rows if row[name] not in ("", row["category"])
        )
        for (true, taken), count in wrong.most_common(2):
            page.get_by_role("button", name=f"{true} taken for {taken}: {count}").press("Enter")
            listed = page.locator(".cell:visible")
            ids = [row["id"] for row in rows if (row["category"], row[name]) == (true, taken)]
            assert listed.locator("li").count() == count and all(one in listed.inner_text() for one in ids)
            marked = listed.locator("mark").all_inner_texts()
            assert marked and set(marked) <= dictionary().keys()


def test_highlighted_words_are_those_that_misled(lanmu, open_report):
    train = "".join(f"体育\t球队和球员{n}\n健康\t医生和医院{n}\n" for n in range(9))
    write("c/train.tsv", train)
    write("c/test.tsv", "体育\t球队的医生去了医院\n健康\t医生\n")
    lanmu("run", "c", "--models", "nb")
    assert open_report().locator("#mistakes mark").all_inner_texts() == ["医生", "医院"]


def test_ticked_words_are_copied_as_lines(lanmu, open_report):
    write("stopwords/stopword.txt", "")
    lanmu("run")
    page = open_report()
    boxes = [page.locator(".words input").first, page.locator(".suggested input").first]
    boxes[0].press("Space")
    boxes[1].check()
    page.click("#copy")
    words = [box.get_attribute("value") for box in boxes]
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.splitlines() == words and words[1] == lanmu.json("suggest")[0]["word"]
    write("stopwords/stopword.txt", copied)
    lanmu("run")
    assert not dictionary().keys() & set(words)
    assert f"Stop words added: {', '.join(sorted(words))}" in open_report().inner_text("#overall")


def test_markup_stays_text(lanmu, open_report):
    script, image = "<script>alert(1)</script>", '"><img src=x onerror=alert(2)>'
    rows = [
        {"id": f"{image}{n}", "label": script if c == "IT" else c, "text": f"{script}{text[:40]}{image}"}
        for c, n, text in sample_documents()
    ]
    lanmu("run", write("news.json", json.dumps(rows)), "--pos", "all")
    page = open_report()
    for cell in page.locator(".heat button:visible").all()[:3]:
        cell.click()
    assert page.locator("script").count() == 1 and page.locator("img").count() == 0
    assert script in page.inner_text("#categories") and "</script>" in page.inner_text("#mistakes")


def test_200_categories_stay_small_and_readable(lanmu, open_report):
    chance = np.random.default_rng(0)
    words = sorted(
        {word for _, _, text in sample_documents() for word, tag in package.tag(text) if tag == "n"}
    )
    labels = np.arange(4000) % 200
    picks = np.c_[
        labels[:, None] * 5 + chance.integers(0, 25, (4000, 4)), chance.integers(0, 1100, (4000, 60))
    ]
    texts = ("，".join(words[at % len(words)] for at in row) for row in picks)
    write("news.tsv", "".join(f"很长的栏目名称{c}\t{text}\n" for c, text in zip(labels, texts, strict=True)))
    shown = process("run", "news.tsv", "--models", "nb,cnb,sum,direct,nb-idf").stdout
    assert len(shown.splitlines()) < 60 and b"weakest of 200" in shown
    assert Path("work/report.txt").read_text("utf-8").count("%\n") >= 200
    assert Path("work/report.html").stat().st_size < 2_000_000
    page = open_report()
    assert "16 of 200 categories" in page.inner_text("#confusions")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
