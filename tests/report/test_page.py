import json
import random
import re
import zlib
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect

import lanmu as package
from browsers import everywhere
from invented import WORDS
from lanmu import Workspace
from lanmu.base.messages import tr
from support import csv_rows, dictionary, process, sample_documents, write


@pytest.fixture
def open_report(open_page):
    return lambda: open_page(Path("work/report.html").resolve().as_uri())


@everywhere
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
            page.get_by_role(
                "button", name=tr("{category} taken for {answer}", category=true, answer=taken) + f": {count}"
            ).press("Enter")
            listed = page.locator(".cell:visible")
            ids = [row["id"] for row in rows if (row["category"], row[name]) == (true, taken)]
            assert listed.locator("li").count() == count
            assert all(one in listed.inner_text() for one in ids)
            marked = listed.locator("mark").all_inner_texts()
            expect(listed.locator("li").first).to_be_in_viewport()
            assert marked
            assert set(marked) <= dictionary().keys()


def test_highlighted_words_are_those_that_misled(lanmu, open_report):
    train = "".join(f"体育\t球队和球员{n}\n健康\t医生和医院{n}\n" for n in range(9))
    write("c/train.tsv", train)
    write("c/test.tsv", "体育\t球队的医生去了医院\n健康\t医生\n")
    lanmu("run", "c", "--models", "nb")
    assert open_report().locator("#mistakes mark").all_text_contents() == ["医生", "医院"]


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
    assert copied.splitlines() == words
    assert words[1] == lanmu.json("suggest")[0]["word"]
    write("stopwords/stopword.txt", copied)
    lanmu("run")
    assert not dictionary().keys() & set(words)
    assert f"Stop words added: {', '.join(sorted(words))}" in open_report().inner_text("#overall")


@everywhere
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
    assert page.locator("script").count() == 1
    assert page.locator("img").count() == 0
    assert script in page.inner_text("#categories")
    assert "</script>" in page.text_content("#mistakes")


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
    assert len(shown.splitlines()) < 60
    assert b"weakest of 200" in shown
    assert Path("work/report.txt").read_text("utf-8").count("%\n") >= 200
    assert Path("work/report.html").stat().st_size < 2_000_000
    page = open_report()
    assert "16 of 200 categories" in page.inner_text("#confusions")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def twenty_categories():
    """Unequal ones. The last is tiny and always wrong, so no large confusion would put it on the map."""
    chance = random.Random(0)

    def rows(category, count, subject):
        texts = ("，".join(chance.choices(WORDS[5 * subject : 5 * subject + 14], k=8)) for _ in range(count))
        return "".join(f"international-affairs{category}\t{text}\n" for text in texts)

    write("c/train.tsv", "".join(rows(c, 100 - 4 * c, c) for c in range(20)))
    write("c/test.tsv", "".join(rows(c, 60 - 2 * c, c) for c in range(19)) + rows(19, 1, 0) * 3)
    return "c"


@everywhere
def test_the_weakest_are_marked_and_mapped_and_the_page_fits(lanmu, open_report, setting):
    lanmu("run", twenty_categories(), "--models", "nb")
    page = open_report()
    assert page.locator(".bars .weak").count() == page.locator(".heat .weak").count() == 5
    row = page.locator(".heat tr", has=page.locator("th.weak", has_text="affairs19"))
    row.locator("button").click()
    assert page.locator(".cell:visible li").count() == 1  # Its three documents are copies.
    assert re.search(r"2 (more copies|份副本)", page.inner_text(".cell:visible"))
    lines = "th => { const r = new Range(); r.selectNode(th.firstChild); return r.getClientRects().length }"
    assert page.locator(".bars tbody th").first.evaluate(lines) == 1
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    red = int(re.search(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0])
    assert (red < 100) == setting.is_phone


def test_a_cell_quotes_all_that_fit_each_with_the_word_that_misled_most(lanmu, open_report):
    write("c/train.tsv", "".join(f"体育\t球队和球员{n}\n健康\t医生医生医生和医院{n}\n" for n in range(9)))
    write("c/test.tsv", "".join(f"体育\t{'医院，' * 2}{'的，' * 200}{'医生，' * 3}{n}\n" for n in range(60)))
    lanmu("run", "c", "--models", "nb")
    items = open_report().locator(".cell li").all_text_contents()
    assert len(items) == 60
    assert all("misled by 医生" in item and "医生，医生" in item for item in items)


@everywhere
def test_no_tick_survives_a_reload_or_going_back(lanmu, open_report, setting):
    lanmu("run")
    page = open_report()
    boxes = page.locator(".words input")
    words = [boxes.nth(number).get_attribute("value") for number in (0, 1)]
    for number in (0, 1):
        boxes.nth(number).check()
    Workspace().add_stop_words(words)
    lanmu("run")
    page.reload()
    assert boxes.first.get_attribute("value") not in words
    expect(page.locator("input:checked")).to_have_count(0)
    if setting.browser == "firefox":  # Playwright cannot follow it back.
        return
    boxes.first.check()
    page.goto(write("work/other.html", "<p>").resolve().as_uri())
    page.go_back()
    expect(page.locator("#basket")).to_be_attached()
    expect(page.locator("input:checked")).to_have_count(0)


@everywhere
def test_the_keyboard_moves_in_the_map_and_focus_stays_clear_of_the_bar(lanmu, open_report):
    lanmu("run", "--models", "nb")
    page = open_report()
    page.locator('.heat [tabindex="0"]').focus()
    for key in ("ArrowUp", "ArrowLeft", "ArrowDown", "ArrowRight", "ArrowRight", "ArrowLeft", "ArrowLeft"):
        page.keyboard.press(key)
    assert page.evaluate("document.activeElement.id") == "at-nb-1-0"
    page.keyboard.press("Enter")
    expect(page.locator("#nb-1-0 li").first).to_be_in_viewport()
    page.keyboard.press("Escape")
    assert page.evaluate("document.activeElement.id") == "at-nb-1-0"

    page.locator(".words input").first.press("Space")
    for _ in range(45):
        page.keyboard.press("Tab")
        assert page.evaluate(
            "document.activeElement.getBoundingClientRect().bottom <= basket.getBoundingClientRect().top"
        )


@everywhere
def test_compare_puts_its_winner_on_the_page_and_pictures_are_saved(lanmu, open_report, setting, save):
    for word in ("市场", "医院"):
        Workspace().add_stop_words([word])
        lanmu("run", "--models", "nb")
    result = lanmu.json("compare", "--models", "cnb,sum", "--max-words", "5,50,100", "--min-count", "2")
    page = open_report()
    assert f"{result['best']['accuracy']:.2%}" in page.inner_text("#comparison > p >> nth=0")
    assert page.inner_text("pre.best").endswith(f"--models {result['best']['model']}")
    assert page.locator(".plots circle.best").count() == 1
    assert page.inner_text("#comparison code") == "lanmu compare"
    levels = [
        float(text[:-1])
        for text in page.locator("#curves .plots > svg").first.locator("text").all_text_contents()
        if text.endswith("%")
    ]
    assert levels[-1] - levels[0] <= 15
    assert min(row["accuracy"] for row in result["results"]) < levels[0] / 100 - 0.1

    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    for name in ("confusion-nb", "categories", "comparison", "history"):
        files = {
            form: save(page.locator(f"#save-{name}-{form}"), f"{name}.{form}") for form in ("svg", "png")
        }
        picture = ElementTree.fromstring(files["svg"])
        assert picture.find("{*}rect").get("fill") == "#fff"
        assert picture.find("{*}title").text.isascii() == (setting.language == "en")
        assert ("体育" in files["svg"].decode()) == (name in ("confusion-nb", "categories"))
        assert int.from_bytes(files["png"][16:20]) == 3 * int(picture.get("width"))
        assert (
            zlib.decompressobj().decompress(files["png"].partition(b"IDAT")[2], 5)[1:4] == b"\xff\xff\xff"
        )  # the first pixel


def test_the_page_says_all_that_the_terminal_does_about_an_edit(trained, open_report):
    Workspace().add_stop_words(["表示", *list(dictionary())[:30]])
    printed = trained("run").out
    changes, shown = trained.json("run")["changes"], open_report().inner_text("#overall")
    assert next(line.strip() for line in printed.splitlines() if "has no effect" in line) in shown
    assert all(
        name in shown for own in changes["models"].values() for name in own["fixed_ids"] + own["broken_ids"]
    )
    moved = [line.split()[0] for line in printed.splitlines() if re.search(r"% -> [\d.]+% [+-]", line)]
    assert len(moved) > 1
    assert all(re.search(rf"{name}\s+[\d.]+% ->", shown) for name in moved)
